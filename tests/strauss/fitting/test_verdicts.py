import networkx as nx
import numpy as np
import pytest

from explorer import strauss

METHODS = ["mle", "mple"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(5))
def test_karate_club_is_degenerate_on_barrier(method, seed):
    fit = strauss.fit_model("karate", method=method, seed=seed)
    assert (fit.degenerate, fit.metastable, fit.attrs["estimator"]) == (True, False, "mple")
    assert fit.table[["error", "low", "high", "mc_error"]].isna().all(axis=None)
    assert "dense one of about 561. This graph has 78: it sits on the barrier" in fit.verdict


def test_rare_excursion_does_not_make_karate_club_nondegenerate():
    assert all(strauss.fit_model("karate", method="mple", seed=s).degenerate for s in range(50))


@pytest.mark.parametrize(("clique_count", "clique_size"), [(4, 4), (2, 10), (6, 5)])
@pytest.mark.parametrize("seed", range(3))
def test_separate_cliques_are_degenerate(clique_count, clique_size, seed):
    fit = strauss.fit_model(nx.caveman_graph(clique_count, clique_size), seed=seed)
    assert fit.degenerate
    assert fit.verdict.startswith("The fit is degenerate")


def test_fit_that_alternates_between_phases_is_degenerate():
    graph = nx.complete_graph(6)
    graph.add_node(6)
    fit = strauss.fit_model(graph, seed=1)
    assert (fit.degenerate, fit.attrs["estimator"]) == (True, "mle")
    assert "matches this one's 15 links only on average" in fit.verdict


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(3))
def test_florentine_families_are_neither_degenerate_nor_metastable(method, seed):
    fit = strauss.fit_model("florentine", method=method, seed=seed)
    assert (fit.degenerate, fit.metastable, fit.attrs["estimator"]) == (False, False, method)
    assert fit.verdict.startswith("The fit is not degenerate")
    assert "metastable" not in fit.verdict


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("n", "p"), [(30, 0.5), (50, 0.9), (60, 0.3), (100, 0.06)])
def test_random_graphs_are_not_degenerate(method, n, p):
    for seed in range(10):
        graph = nx.gnp_random_graph(n, p, seed=seed)
        fit = strauss.fit_model(graph, method=method, sweeps=1000, seed=seed)
        assert not fit.degenerate, seed
        assert np.isfinite(fit.table.error).all()


def test_pseudolikelihood_is_degenerate_if_its_model_turns_dense():
    graph = nx.gnp_random_graph(30, 0.2, seed=3)
    fit = strauss.fit_model(graph, method="mple", sweeps=1000, seed=3)
    trace = strauss.Chain(fit.model, start=graph, seed=1).advance(fit.alpha, sweeps=5000)
    assert trace.densities[-1, 0] > 0.99
    assert fit.degenerate
    assert not strauss.fit_model(graph, sweeps=1000, seed=3).degenerate


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
def test_sparse_fit_is_metastable_beyond_transition(method):
    outcomes = set()
    for seed in range(10):
        graph = nx.gnp_random_graph(100, 0.05, seed=seed)
        fit = strauss.fit_model(graph, method=method, sweeps=1000, seed=seed)
        expected = fit.alpha > strauss.equal_area(fit.model)
        assert fit.metastable == fit.attrs["metastable"] == expected
        assert ("the sparse phase only, which is metastable" in fit.verdict) == expected
        outcomes.add(fit.metastable)
    assert outcomes == {False, True}
