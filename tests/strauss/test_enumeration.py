import math

import numpy as np
import pytest

from explorer import strauss
from explorer.strauss import Model
from tests.strauss.reference import compute_densities


def test_exact_matches_direct_sum_over_graphs():
    model = Model(4, theta=0.5, sigma=1.5)
    alpha = 0.9
    i, j = np.triu_indices(4, 1)
    graphs = np.zeros((64, 4, 4))
    graphs[:, i, j] = (np.arange(64)[:, None] >> np.arange(6)) & 1
    graphs += graphs.transpose(0, 2, 1)
    energies = [
        (graph * model.compute_cost_matrix()).sum() / 2
        - alpha * np.trace(graph @ graph @ graph) / 6
        for graph in graphs
    ]
    weights = np.exp(-np.array(energies))
    probabilities = weights / weights.sum()
    densities = [compute_densities(graph) for graph in graphs]

    actual = strauss.exact(model, alpha)

    np.testing.assert_allclose(actual.probabilities, probabilities)
    np.testing.assert_allclose(actual.occupancy, np.tensordot(probabilities, graphs, 1))
    np.testing.assert_allclose([actual.p, actual.q, actual.r], probabilities @ densities)
    assert actual.log_z == pytest.approx(math.log(weights.sum()))


def test_exact_rejects_more_than_seven_nodes():
    with pytest.raises(ValueError, match="n must be at most 7"):
        strauss.exact(Model(8), 0.1)
