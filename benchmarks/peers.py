"""The package and each peer, side by side. Each row first checks that the results agree."""

import functools
import math
import statistics

import ergmx
import networkit
import networkx as nx
import numpy as np

from benchmarks import plain_census
from benchmarks.house import find_house_file
from benchmarks.timing import format_duration, format_target, print_header, print_row, time_call
from explorer import signed, strauss
from explorer.precompile import compile_kernels
from explorer.signed.cleaning import clean_edges
from explorer.signed.nulls.rewiring import ATTEMPTS_PER_EDGE

SAMPLE_COUNT = 1000
SMALL_DATASETS = ["bitcoin-alpha", "bitcoin-otc"]
LARGE_DATASETS = ["slashdot", "epinions"]
COMPARE_TARGETS = {  # by null, in the order of the datasets
    "stp": (100, 60, 250, 250),
    "sign-shuffle": (60, 60, 150, 150),
    "stp-exact": (50, 20, 30, 20),
}


def print_ratio(title, seconds, peer_seconds, target, note=""):
    ratio = peer_seconds / seconds
    durations = map(format_duration, [seconds, peer_seconds])
    print_row(
        title, *durations, f"{ratio:,.1f}×", format_target(f"{target}×", ratio >= target), note
    )


def run_plain_census(net):
    return plain_census.count_patterns(net.source, net.target, net.sign)


def measure_counting(name):
    net = signed.load(name)
    runs = [run_plain_census(net) for _ in range(3 if name in LARGE_DATASETS else 21)]
    plain_seconds = statistics.median(seconds for _, seconds in runs)
    if name in LARGE_DATASETS:
        counts, seconds = time_call(lambda: signed.census(net), 5)
        assert counts.to_dict() == runs[0][0]
        one_core_seconds = time_call(lambda: signed.census(net, n_jobs=1), 5)[1]
        print_ratio(
            f"`census`, {name}",
            seconds,
            plain_seconds,
            2,
            f"{plain_seconds / one_core_seconds:.1f}× on one core",
        )

    def compute_table(null):
        result = signed.compare(net, null, samples=SAMPLE_COUNT, seed=1, progress=False)
        return result, result.table

    for null, targets in COMPARE_TARGETS.items():
        (result, _), seconds = time_call(
            functools.partial(compute_table, null), 3 if name in LARGE_DATASETS else 7
        )
        assert (
            result.counts.loc[0].to_dict()
            == run_plain_census(signed.randomize(net, null, seed=1))[0]
        )
        target = targets[(SMALL_DATASETS + LARGE_DATASETS).index(name)]
        note = ""
        if null == "stp-exact":
            max_autocorrelation = result.autocorrelation.max()
            assert max_autocorrelation < 0.1 + 2 / math.sqrt(SAMPLE_COUNT)
            note = f"largest autocorrelation {max_autocorrelation:.3f}"
        print_ratio(
            f"`compare`, {null}, {name}", seconds, SAMPLE_COUNT * plain_seconds, target, note
        )


def build_complete_network(node_count):
    source, target = np.triu_indices(node_count, 1)
    signs = np.random.default_rng(1).choice([-1, 1], len(source))
    return clean_edges(np.arange(node_count), source, target, signs)


def measure_dense_census(title, net):
    expected, plain_seconds = run_plain_census(net)
    counts, seconds = time_call(lambda: signed.census(net, progress=False))
    assert counts.to_dict() == expected
    print_ratio(f"`census`, {title}", seconds, plain_seconds, 10)


def count_triangles_by_products(positive, negative):
    """Count +++, +--, ++- and ---. In float32, each row's sum is exact below 4,096 nodes."""
    pp, mm = positive @ positive, negative @ negative
    traces = [
        np.einsum("ij,ij->i", paths, edges).sum(dtype=np.float64)
        for paths, edges in [(pp, positive), (mm, positive), (pp, negative), (mm, negative)]
    ]
    return (np.array(traces) // [6, 2, 2, 6]).tolist()


def measure_dense_triangles():
    net = build_complete_network(500)
    options = {"samples": SAMPLE_COUNT, "seed": 1, "families": "triangle", "progress": False}

    def compute_table():
        result = signed.compare(net, **options)
        return result, result.table

    (result, table), seconds = time_call(compute_table)
    assert result.autocorrelation.max() < 0.1
    matrices = np.zeros((2, net.n_nodes, net.n_nodes), np.float32)
    layers = net.negative.astype(int)
    matrices[layers, net.source, net.target] = matrices[layers, net.target, net.source] = 1
    counts, peer_seconds = time_call(lambda: count_triangles_by_products(*matrices), 101)
    assert counts == table["observed"].tolist()
    title = "`compare`, triangles, stp-exact, complete, 500 nodes"
    note = f"largest autocorrelation {result.autocorrelation.max():.3f}"
    print_ratio(title, seconds, SAMPLE_COUNT * peer_seconds, 2, note)


def measure_rewiring(name):
    net = signed.load(name)
    networkit.setNumberOfThreads(1)
    graph = networkit.Graph(net.n_nodes)
    for u, v in zip(net.source.tolist(), net.target.tolist(), strict=True):
        graph.addEdge(u, v)
    attempt_count = ATTEMPTS_PER_EDGE * net.n_edges
    repeat_count = 3 if name in LARGE_DATASETS else 7

    switchers = [
        networkit.randomization.EdgeSwitching(graph, ATTEMPTS_PER_EDGE, False)
        for _ in range(repeat_count)
    ]
    peer_seconds = statistics.median(time_call(switcher.run, 1)[1] for switcher in switchers)
    peer_acceptance = switchers[0].getNumberOfAffectedEdges() / 2 / attempt_count
    acceptance = signed.compare(net, "rewire", samples=1, seed=1, progress=False).acceptance
    assert abs(acceptance - peer_acceptance) < 0.005  # both attempt the same swaps
    expected_degrees = [
        switchers[0].getGraph().degree(node) for node in range(0, net.n_nodes, net.n_nodes // 9)
    ]

    for null in "rewire", "signed-rewire":
        sample, seconds = time_call(
            functools.partial(signed.randomize, net, null, seed=1), repeat_count
        )
        assert sample.degrees().sum(axis=1).tolist()[:: net.n_nodes // 9] == expected_degrees
        note = f"{format_duration(seconds / attempt_count)} an attempt"
        print_ratio(f"`randomize`, {null}, {name}", seconds, peer_seconds, 20, note)


def measure_metropolis(n, alpha, target):
    model = strauss.Model(n, theta=2.0, sigma=1.0)
    pair_count = math.comb(n, 2)
    sweeps = 50_000_000 // pair_count
    run, seconds = time_call(
        lambda: strauss.simulate(model, alpha, sweeps=sweeps, burn_in=0, seed=1)
    )

    costs = np.zeros((n, n))
    costs[np.triu_indices(n, 1)] = model.compute_pair_costs()
    graph = nx.empty_graph(n)
    graph.graph["costs"] = costs + costs.T
    draw_count = 100
    interval = 30_000
    stats, peer_seconds = time_call(
        lambda: ergmx.simulate(
            graph,
            "edgecov('costs') + triangle",
            [-1, alpha],
            draw_count,
            seed=1,
            output="stats",
            burnin=interval,
            interval=interval,
            triadic_weight=0,
        )
    )
    peer_r = np.asarray(stats)[draw_count // 2 :, 1].mean() / math.comb(n, 3)
    assert math.isclose(run.r, peer_r, rel_tol=0.1), (run.r, peer_r)
    note = f"r = {run.r:.5f} and {peer_r:.5f}"
    print_ratio(
        f"`simulate`, a step, N = {n}",
        seconds / (sweeps * pair_count),
        peer_seconds / (draw_count * interval),
        target,
        note,
    )


def main():
    compile_kernels()
    print_header("Work", "Ours", "Peer", "Ratio", "Target", "Note")
    for name in SMALL_DATASETS + LARGE_DATASETS:
        measure_counting(name)
    for node_count in 300, 1000:
        measure_dense_census(f"complete, {node_count:,} nodes", build_complete_network(node_count))
    if house_path := find_house_file():
        measure_dense_census("114th House", signed.read(house_path))
    measure_dense_triangles()
    for name in "bitcoin-alpha", "slashdot":
        measure_rewiring(name)
    measure_metropolis(50, 0.1, 60)
    measure_metropolis(500, 0.01, 200)
