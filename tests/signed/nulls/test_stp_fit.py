import itertools

import numpy as np
import pytest
import scipy.optimize

from explorer import signed
from explorer.signed.nulls import stp_fit
from tests.support import reference


@pytest.mark.parametrize("seed", range(15))
def test_stp_fit_is_maximum_entropy_solution(seed):
    net = reference.build_random_network(seed, 10, 0.2 + seed / 25, 0.3)
    p = signed.stp_probabilities(net)
    incidence = np.array([(net.source == u) | (net.target == u) for u in range(10)], float)
    degrees = incidence @ net.negative
    np.testing.assert_allclose(incidence @ p, degrees, atol=1e-9)

    def compute_feasible_range(edge):
        """Return the width of the interval of probabilities that the degrees allow."""
        cost = np.eye(net.n_edges)[edge]
        constraints = {"A_eq": incidence, "b_eq": degrees, "bounds": (0, 1)}
        minimum = scipy.optimize.linprog(cost, **constraints).x[edge]
        maximum = scipy.optimize.linprog(-cost, **constraints).x[edge]
        return maximum - minimum

    is_free = np.array([compute_feasible_range(edge) > 1e-6 for edge in range(net.n_edges)])
    assert np.array_equal((p > 0) & (p < 1), is_free)
    if is_free.any():  # the log odds are a sum of one parameter for each endpoint
        log_odds = np.log(p[is_free] / (1 - p[is_free]))
        design_matrix = incidence.T[is_free]
        parameters = np.linalg.lstsq(design_matrix, log_odds)[0]
        np.testing.assert_allclose(design_matrix @ parameters, log_odds, atol=1e-8)


def test_stp_fit_converges_on_nearly_forced_network():
    flipped_pairs = [(0, 1), (148, 149)]
    edges = [
        (u, v, -1 if (u + v > 149) != ((u, v) in flipped_pairs) else 1)
        for u, v in itertools.combinations(range(150), 2)
    ]
    net = reference.build_network(edges)
    p = signed.stp_probabilities(net)
    np.testing.assert_allclose(net.sum_by_node(p), net.sum_by_node(net.negative), rtol=1e-9)


def test_stp_fit_raises_at_iteration_limit(monkeypatch):
    monkeypatch.setattr(stp_fit, "_MAX_ITERATIONS", 2)
    with pytest.raises(ArithmeticError, match=r"in 2 Newton iterations: .* tolerance 1e-10"):
        signed.stp_probabilities(reference.build_random_network(1, 20, 0.5))


@pytest.mark.parametrize(
    ("dataset", "expected_count"),
    [("congress", 276), ("bitcoin-alpha", 4317), ("bitcoin-otc", 7578)],
)
def test_free_edge_counts_of_real_networks(data_directory, dataset, expected_count):
    assert stp_fit.compute_free_edge_mask(signed.load(dataset)).sum() == expected_count
