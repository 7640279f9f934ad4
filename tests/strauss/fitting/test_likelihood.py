import math

import numpy as np
import pytest

from explorer import strauss
from tests.strauss.reference import list_classes, maximize_exact_likelihood


def compute_z_scores(adjacency, counts, seeds, sweeps):
    """Check that each fit reaches the maximum, and return its residuals over `mc_error`."""
    expected, expected_errors = maximize_exact_likelihood(len(adjacency), counts)
    z = []
    for seed in seeds:
        fit = strauss.fit_model(adjacency, sweeps=sweeps, seed=seed)
        assert fit.attrs["estimator"] == "mle", (counts, seed)
        table = fit.table
        np.testing.assert_allclose(table.error, expected_errors, rtol=0.2)
        z.append((table.estimate - expected) / table.mc_error)
    return z


@pytest.mark.slow
@pytest.mark.parametrize("n", [4, 5, 6, 7])
def test_likelihood_matches_enumeration_for_every_class(n):
    z = [
        compute_z_scores(adjacency, counts, [2 * index, 2 * index + 1], sweeps=5000)
        for index, (counts, adjacency) in enumerate(list_classes(n, has_maximum=True))
    ]
    assert np.abs(z).max() < 4.5
    assert np.sqrt(np.mean(np.square(z))) < 1 + 3 / math.sqrt(np.size(z))


@pytest.mark.slow
@pytest.mark.parametrize("counts", [(3, 1), (13, 13), (15, 20), (16, 20), (17, 21)], ids=str)
def test_search_reaches_maximum_between_two_phases(counts):
    graphs = {tuple(key): graph for key, graph in list_classes(7, has_maximum=True)}
    assert np.abs(compute_z_scores(graphs[counts], counts, range(1, 9), sweeps=None)).max() < 4.5


@pytest.mark.slow
def test_fit_is_degenerate_for_every_class_without_maximum():
    graphs = [graph for (m, t), graph in list_classes(6, has_maximum=False) if t > 0 and m < 15]
    assert len(graphs) == 3
    for graph in graphs:
        fit = strauss.fit_model(graph, sweeps=2000, seed=1)
        assert fit.degenerate
        assert np.isnan(fit.alpha_error)
        assert "every lower α makes it likelier" in fit.verdict


def test_likelihood_matches_ergm_on_florentine_families():
    fit = strauss.fit_model("florentine", seed=1)
    # The reference has Monte Carlo error of its own, of about 0.02.
    assert [fit.theta, fit.alpha] == pytest.approx([1.69, 0.18], abs=0.04)
    assert [fit.theta_error, fit.alpha_error] == pytest.approx([0.32, 0.56], rel=0.1)


@pytest.mark.slow
def test_monte_carlo_error_matches_spread_over_seeds():
    tables = [strauss.fit_model("florentine", sweeps=2000, seed=seed).table for seed in range(100)]
    spread = np.std([table.estimate for table in tables], axis=0, ddof=1)
    errors = np.mean([table.mc_error for table in tables], axis=0)
    np.testing.assert_allclose(spread, errors, rtol=0.22)  # three standard errors of the spread
