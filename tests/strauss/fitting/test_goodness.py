import itertools
import math
from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from explorer import strauss
from explorer.core.stop import Stop, Stopped
from explorer.strauss import Model
from explorer.strauss.fitting.fit_chain import FitChain
from explorer.strauss.fitting.goodness import compare_distributions


@pytest.fixture(scope="module")
def florentine_fit():
    return strauss.fit_model("florentine", seed=1)


def count_statistics(graph):
    distances = dict(nx.all_pairs_shortest_path_length(graph))
    return Counter(
        [("degree", degree) for _, degree in graph.degree]
        + [("shared partners", len(nx.common_neighbors(graph, *edge))) for edge in graph.edges]
        + [("distance", distances[u].get(v, math.inf)) for u, v in itertools.combinations(graph, 2)]
    )


@pytest.mark.parametrize(
    "graph",
    [
        nx.karate_club_graph(),
        nx.lollipop_graph(4, 66),
        nx.disjoint_union(nx.wheel_graph(60), nx.cycle_graph(75)),
        nx.gnp_random_graph(70, 0.9, seed=1),
        *(nx.gnp_random_graph(n, 3 / n, seed=1) for n in (64, 65, 128, 129, 200)),
    ],
    ids=lambda graph: f"{len(graph)} nodes, {len(graph.edges)} links",
)
def test_observed_statistics_match_networkx(graph):
    fit = strauss.fit_model(graph, sweeps=1000, seed=1)
    table = fit.check_goodness(samples=40, seed=1)
    observed = table.set_index(["statistic", "value"]).observed
    assert observed[observed > 0].to_dict() == count_statistics(graph)
    totals = table.groupby("statistic")["mean"].sum()
    assert totals["degree"] == pytest.approx(len(graph))
    assert totals["distance"] == pytest.approx(math.comb(len(graph), 2))


def test_summary_matches_networkx_statistics_of_same_chain():
    model, start = Model(12, theta=1, sigma=0), nx.wheel_graph(12)
    table = compare_distributions(
        FitChain(model, start=start, seed=1),
        0.1,
        sample_count=50,
        interval_sweeps=3,
        stop=Stop(),
    )
    chain = FitChain(model, start=start, seed=1)
    chain.advance(0.1, sweeps=20)
    samples = []
    for _ in range(50):
        chain.advance(0.1, sweeps=3)
        samples.append(count_statistics(chain.to_networkx()))
    for row in table.itertuples():
        counts = np.sort([sample[row.statistic, row.value] for sample in samples])
        tail_count = min((counts <= row.observed).sum(), (counts >= row.observed).sum())
        expected = [counts.mean(), counts[1], counts[-2], min(2 * (tail_count + 1) / 51, 1)]
        assert [row.mean, row.low, row.high, row.p_value] == pytest.approx(expected)


def test_random_graph_fits_well():
    fit = strauss.fit_model(nx.gnp_random_graph(60, 0.15, seed=1), sweeps=1000, seed=1)
    table = fit.check_goodness(seed=1)
    assert (table.p_value < 0.05).sum() <= stats.binom.ppf(0.99, len(table), 0.05)


def test_regular_graph_fits_badly_in_degree():
    fit = strauss.fit_model(nx.random_regular_graph(8, 60, seed=1), sweeps=1000, seed=1)
    row = fit.check_goodness(seed=1).set_index(["statistic", "value"]).loc["degree", 8]
    assert not fit.degenerate
    assert row.high < row.observed == 60
    assert row.p_value == 2 / 201


def test_recorded_seed_reproduces_goodness(florentine_fit):
    table = florentine_fit.check_goodness(samples=40)
    repeated = florentine_fit.check_goodness(samples=40, seed=table.attrs["goodness_seed"])
    pd.testing.assert_frame_equal(repeated, table, check_exact=True)


def test_stop_cancels_goodness(florentine_fit):
    stop = Stop()
    stop.request()
    with pytest.raises(Stopped):
        florentine_fit.check_goodness(stop=stop)


@pytest.mark.parametrize(("samples", "message"), [(39, "at least 40"), (10_001, "at most 10,000")])
def test_goodness_rejects_invalid_sample_count(florentine_fit, samples, message):
    with pytest.raises(ValueError, match=f"samples must be {message}"):
        florentine_fit.check_goodness(samples=samples)


@pytest.mark.slow
def test_goodness_rejects_graph_above_node_limit():
    fit = strauss.fit_model(nx.gnp_random_graph(1001, 0.01, seed=1), method="mple", seed=1)
    with pytest.raises(ValueError, match="check_goodness takes a graph of at most 1,000 nodes"):
        fit.check_goodness()


def test_degenerate_fit_does_not_depend_on_when_one_chain_escapes():
    fit = strauss.fit_model("karate", seed=1)
    tables = [fit.check_goodness(seed=seed).set_index(["statistic", "value"]) for seed in range(6)]
    link_means = [table["mean"]["distance", 1] for table in tables]
    # A link count is within 561, so a mean of 200 has a standard deviation below 20.
    assert np.ptp(link_means) < 100
