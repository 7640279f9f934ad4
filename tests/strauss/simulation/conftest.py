import numpy as np
import pytest

from explorer import strauss


@pytest.fixture(scope="session")
def enumerable_model():
    """A model with explicit costs, small enough for `strauss.exact`."""
    costs = np.random.default_rng(2).uniform(-1, 2, (7, 7))
    return strauss.Model.from_matrix((costs + costs.T) / 2)


@pytest.fixture(scope="session")
def default_scan():
    """A hysteresis scan of the default model, with six replicas."""
    return strauss.sweep(strauss.Model(), replicas=6, seed=1)
