import math

import numpy as np
import pytest

from explorer.strauss import Model


def test_models_with_equal_disorder_seed_rescale_the_same_costs():
    standard_costs = Model(theta=0, sigma=1).compute_pair_costs()
    np.testing.assert_allclose(Model(theta=1, sigma=2).compute_pair_costs(), 1 + 2 * standard_costs)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n": 2}, "n must be at least 3"),
        ({"n": 5001}, "n must be at most 5,000"),
        ({"n": 50.5}, "n must be an integer"),
        ({"sigma": -0.1}, "sigma must be at least 0"),
        ({"theta": math.nan}, "theta must be a finite"),
    ],
)
def test_model_rejects_invalid_parameters(arguments, message):
    with pytest.raises(ValueError, match=message):
        Model(**arguments)


@pytest.mark.parametrize(
    ("costs", "message"),
    [
        (np.ones((3, 4)), r"costs must be a square matrix; got shape \(3, 4\)"),
        (np.ones((2, 2)), "costs must have from 3 to 5,000 rows, one for each node; got 2"),
        ([["a"] * 3] * 3, "costs must be a square matrix of numbers"),
        (np.full((3, 3), 1 + 5j), "costs must contain real"),
        (np.tri(4), r"costs must be symmetric; got 0.0 at \[0, 1\] and 1.0 at \[1, 0\]"),
        (np.full((4, 4), math.nan), "costs must contain finite"),
        (np.full((4, 4), 1e6), "costs must lie between -500 and 500; got 1000000.0"),
    ],
)
def test_from_matrix_rejects_invalid_costs(costs, message):
    with pytest.raises(ValueError, match=message):
        Model.from_matrix(costs)


def test_from_matrix_repr_says_that_it_holds_costs():
    text = repr(Model.from_matrix([[0, 1, 0], [1, 0, 1], [0, 1, 0]]))
    assert "3 × 3 matrix of link costs, not of links: theta=0.666667, sigma=0.471405" in text
    assert "strauss.fit_model" in text
