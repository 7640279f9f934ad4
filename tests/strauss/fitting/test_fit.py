import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from explorer import strauss
from explorer.core.stop import Stop, Stopped
from explorer.strauss import Model


@pytest.mark.slow
@pytest.mark.parametrize("method", ["mle", "mple"])
@pytest.mark.parametrize(("n", "theta", "alpha"), [(30, 1.5, 0.1), (25, 0.5, -0.3)])
def test_intervals_cover_true_parameters_at_nominal_rate(method, n, theta, alpha):
    graph_count = 150
    chain = strauss.Chain(Model(n, theta=theta, sigma=0), seed=1)
    is_covered = []
    for seed in range(graph_count):
        chain.advance(alpha, sweeps=50)
        table = strauss.fit_model(chain.adjacency, method=method, sweeps=1000, seed=seed).table
        if table.error.notna().all():  # an estimate whose chain turns dense has no interval
            is_covered.append((table.low < [theta, alpha]) & (table.high > [theta, alpha]))
    assert len(is_covered) > 0.8 * graph_count
    for count in np.sum(is_covered, axis=0):
        assert stats.binomtest(count, len(is_covered), 0.95).pvalue > 1e-3


def test_fit_reports_counts_model_and_intervals():
    fit = strauss.fit_model("florentine", sweeps=1000, seed=1)
    assert fit.model == Model(16, theta=fit.theta, sigma=0)
    assert fit.p == 20 / 120
    table = fit.table
    assert table.parameter.tolist() == ["theta", "alpha"]
    assert table.estimate.tolist() == [fit.theta, fit.alpha]
    np.testing.assert_allclose(table.high - table.low, 2 * 1.96 * table.error, rtol=1e-4)
    assert table.attrs.items() >= {"method": "mle", "sweeps": 1000, "seed": 1, "sigma": 0}.items()
    assert repr(fit).startswith(
        "florentine: 16 nodes, 20 links and 3 triangles. "
        f"Requested method: maximum likelihood.\n{fit.verdict}"
    )


def test_recorded_seed_reproduces_fit():
    fit = strauss.fit_model("florentine", sweeps=1000)
    repeated = strauss.fit_model("florentine", sweeps=1000, seed=fit.attrs["seed"])
    pd.testing.assert_frame_equal(repeated.table, fit.table, check_exact=True)


def test_stop_cancels_fit():
    stop = Stop()
    stop.request()
    with pytest.raises(Stopped):
        strauss.fit_model("florentine", stop=stop)


@pytest.mark.parametrize(
    ("graph", "arguments", "message"),
    [
        (nx.empty_graph(5), {}, "graph has no link"),
        (nx.complete_graph(5), {}, "graph links every pair"),
        (nx.cycle_graph(5), {}, "graph has no triangle"),
        (nx.cycle_graph(5), {"method": "mple"}, "graph has no triangle"),
        (nx.wheel_graph(1001), {}, "at most 1,000 nodes; got 1,001. Use method='mple'"),
        ("karate", {"method": "ols"}, "method must be"),
        ("karate", {"sweeps": 999}, "sweeps must be at least 1,000"),
        ("karate", {"sweeps": 500_001}, "sweeps must be at most 500,000"),
        ("karate", {"seed": -1}, "seed must"),
    ],
)
def test_fit_rejects_infinite_estimates_and_invalid_arguments(graph, arguments, message):
    with pytest.raises(ValueError, match=message):
        strauss.fit_model(graph, **arguments)


def test_graph_at_bottom_of_its_well_is_not_said_to_sit_on_barrier():
    fit = strauss.fit_model(nx.barabasi_albert_graph(200, 2, 1), method="mple", seed=1)
    assert fit.degenerate
    assert "barrier" not in fit.verdict


@pytest.mark.parametrize("convert", [nx.to_pandas_edgelist, lambda graph: list(graph.edges)])
def test_edge_list_is_refused_with_remedy(convert):
    with pytest.raises(ValueError, match="looks like a list of edges"):
        strauss.fit_model(convert(nx.florentine_families_graph()))
