import math

import networkx as nx
import numpy as np
import pytest

from explorer import signed, strauss
from explorer.core.stop import Stop, Stopped
from explorer.strauss import Model


@pytest.mark.slow
def test_simulate_matches_enumeration_within_standard_errors(enumerable_model):
    run_count = 200
    expected = strauss.exact(enumerable_model, 0.5)
    runs = [
        strauss.simulate(enumerable_model, 0.5, sweeps=4000, seed=seed) for seed in range(run_count)
    ]
    for name in "pqr":
        z = [
            (getattr(run, name) - getattr(expected, name)) / getattr(run, f"{name}_error")
            for run in runs
        ]
        assert abs(np.mean(z)) < 4 / math.sqrt(run_count)
        assert abs(np.std(z) - 1) < 4 / math.sqrt(2 * run_count)
    # Errors that ignored the autocorrelation would therefore fail this test.
    assert min(run.tau for run in runs) > 2


@pytest.mark.parametrize(
    ("model", "alpha", "start"),
    [
        (Model(), 0.05, "empty"),
        (Model(), 0.15, "empty"),
        (Model(), 0.15, "full"),
        (Model(), 0.25, "full"),
        pytest.param(Model(500, theta=0.53, sigma=0), 0.006, "full", marks=pytest.mark.slow),
    ],
)
def test_simulate_replica_mean_matches_mean_field(model, alpha, start):
    options = {"sweeps": 100, "burn_in": 100, "start": start, "seed": 1}
    runs = [strauss.simulate(model, alpha, replica=replica, **options) for replica in range(20)]
    expected_q = strauss.mean_field(model, alpha).q.iloc[0 if start == "empty" else -1]
    assert np.mean([run.q for run in runs]) == pytest.approx(expected_q, abs=0.01)


def test_simulate_uses_separate_seeds_for_disorder_and_dynamics():
    def simulate_q(disorder_seed, seed):
        return strauss.simulate(Model(disorder_seed=disorder_seed), 0.1, sweeps=20, seed=seed).q

    assert simulate_q(1, 1) == simulate_q(1, 1)
    assert len({simulate_q(1, 1), simulate_q(1, 2), simulate_q(2, 1)}) == 3
    unseeded_run = strauss.simulate(Model(disorder_seed=1), 0.1, sweeps=20)
    assert unseeded_run.q == simulate_q(1, unseeded_run.seed)


@pytest.mark.parametrize(("alpha", "theta", "q"), [(100, 50, 1), (0, 50, 0), (0, -50, 1)])
def test_simulate_does_not_overflow_at_parameter_limits(alpha, theta, q):
    with np.errstate(all="raise"):
        run = strauss.simulate(Model(65, theta=theta, sigma=3), alpha, start="full", seed=1)
    assert (run.q, run.q_error, run.tau, run.acceptance) == (q, 0, 1, 0)


def test_simulate_raises_stopped_when_stop_is_requested():
    stop = Stop()
    stop.request()
    with pytest.raises(Stopped):  # the complete run would take hours
        strauss.simulate(Model(500), 0.01, burn_in=10_000_000, stop=stop)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sweeps": 0}, "sweeps must be at least 2"),
        ({"start": "dense"}, "start must be one of"),
        ({"start": np.ones((4, 4))}, r"start must be a 50 × 50 .*; got shape \(4, 4\)"),
        ({"start": np.full((50, 50), 2)}, "zeros and ones; got the entry 2"),
    ],
)
def test_simulate_rejects_invalid_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        strauss.simulate(Model(), 0.1, **arguments)


def test_run_to_networkx_returns_final_graph_with_replica_costs():
    model = Model(20, theta=0)
    run = strauss.simulate(model, 0.01, sweeps=5, seed=1, replica=2)
    graph = run.to_networkx()
    assert nx.density(graph) == pytest.approx(run.trace.p.iloc[-1])
    weights = nx.to_numpy_array(graph, weight="theta")
    np.testing.assert_array_equal(weights, run.adjacency * model.compute_cost_matrix(2))


def test_compare_starts_reports_metastability_only_in_coexistence_interval():
    inside = strauss.compare_starts(Model(), 0.15, seed=1)
    outside = strauss.compare_starts(Model(), 0.05, seed=1)
    assert "is metastable" in inside.verdict
    assert "forgets its start" in outside.verdict
    assert outside.empty.q != outside.full.q
    assert inside.table.start.tolist() == ["empty", "full"]


def test_compare_starts_reports_runs_that_are_too_short():
    assert "too short" in strauss.compare_starts(Model(), 0.05, sweeps=10, seed=1).verdict


def test_compare_starts_gives_verdict_for_frozen_runs():
    assert "forgets its start" in strauss.compare_starts(Model(), 0.5, seed=1).verdict


@pytest.mark.parametrize(
    "graph",
    [
        nx.Graph([(0, 1), (1, 2), (2, 3), (1, 3)]),
        nx.Graph([(3, 1), (2, 3), (1, 2), (1, 0)]),
        nx.Graph([("d", "a"), ("a", "c"), ("c", "b"), ("a", "b")]),
        nx.MultiGraph([(0, 1), (0, 1), (0, 0), (1, 2), (2, 3), (1, 3, {"weight": 2})]),
    ],
    ids=["indices", "unordered indices", "labels", "multigraph with self-loop and weight"],
)
def test_simulate_from_networkx_graph_equals_adjacency_matrix(graph):
    matrix = [[0, 1, 0, 0], [1, 0, 1, 1], [0, 1, 0, 1], [0, 1, 1, 0]]
    np.testing.assert_array_equal(strauss.Chain(Model(4), start=graph).adjacency, matrix)
    actual, expected = (
        strauss.simulate(Model(4, theta=0), 0.5, start=start, sweeps=10, burn_in=0, seed=1)
        for start in (graph, matrix)
    )
    assert (actual.p, actual.q, actual.r) == (expected.p, expected.q, expected.r)
    assert actual.attrs["start"] == "given"


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (nx.path_graph(4, nx.DiGraph), "start is not a valid graph: graph must be undirected"),
        (nx.path_graph(5), r"start must have model\.n=4 nodes; got 5"),
    ],
)
def test_simulate_rejects_invalid_networkx_start(graph, message):
    with pytest.raises(ValueError, match=message):
        strauss.simulate(Model(4), 0.5, start=graph)


def test_start_has_only_positive_ties():
    graph = nx.Graph([(0, 1, {"weight": 2}), (1, 2, {"weight": -1})])
    for start in graph, signed.from_networkx(graph):
        assert list(strauss.Chain(Model(3), start=start).to_networkx().edges) == [(0, 1)]
