import networkx as nx
import numpy as np
import pytest
from scipy.special import expit

from explorer import strauss
from tests.strauss.reference import list_pair_statistics


def fit_logistic_regression(adjacency):
    """Return (θ̄, α) from Newton's method, with one row for each pair."""
    links, common_counts = list_pair_statistics(adjacency)
    design = np.column_stack([-np.ones(len(links)), common_counts])
    parameters = np.zeros(2)
    for _ in range(50):
        p = expit(design @ parameters)
        parameters += np.linalg.solve(design.T * p * (1 - p) @ design, (links - p) @ design)
    return parameters


@pytest.mark.parametrize(
    "graph",
    [
        nx.karate_club_graph(),
        nx.gnp_random_graph(7, 0.6, seed=1),
        nx.gnp_random_graph(70, 0.9, seed=1),
        nx.watts_strogatz_graph(140, 6, 0.3, seed=1),
    ],
    ids=["karate", "tiny", "dense", "three-word rows"],
)
def test_pseudolikelihood_matches_logistic_regression(graph):
    fit = strauss.fit_model(graph, method="mple", seed=1)
    expected = fit_logistic_regression(nx.to_numpy_array(graph, weight=None))
    np.testing.assert_allclose([fit.theta, fit.alpha], expected, rtol=1e-6)


def test_pseudolikelihood_matches_ergm_on_florentine_families():
    fit = strauss.fit_model("florentine", method="mple", seed=1)
    assert [fit.theta, fit.alpha] == pytest.approx([1.7009355, 0.2208488], abs=1e-6)
    assert fit.table.mc_error.tolist() == [0, 0]


def test_pseudolikelihood_rejects_separable_graph():
    with pytest.raises(ValueError, match=r"no finite maximum\. Try method='mle'"):
        strauss.fit_model(nx.caveman_graph(4, 4), method="mple")
