"""Every feature on inputs that nothing was tuned on, through each interface."""

import functools
import io
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import format_duration, print_header, print_row, time_call
from explorer import export, figures, panels, signed, strauss
from explorer.precompile import compile_kernels
from explorer.signed.cleaning import clean_edges
from explorer.signed.counting.adjacency import build_adjacency, estimate_path_costs
from tests.browser.harness import COMMAND


def build_networks():
    rng = np.random.default_rng(1)

    def build_with_random_signs(n, source, target):
        return clean_edges(
            np.arange(n), source, target, np.where(rng.random(len(source)) < 0.25, -1, 1)
        )

    pairs = np.array(np.triu_indices(300, 1))
    leaves = np.arange(1, 100_001)
    spokes = np.concatenate([[0 * leaves, leaves], rng.choice(leaves, (2, 200_000))], axis=1)
    weight = np.arange(50, 1_200_050) ** -0.6  # degrees with a tail like a social network's
    endpoints = rng.choice(len(weight), (2, 7_000_000), p=weight / weight.sum())
    return {
        "Small, 60 nodes": build_with_random_signs(60, *rng.integers(60, size=(2, 200))),
        "Dense, 300 nodes": build_with_random_signs(
            300, *pairs[:, rng.random(pairs.shape[1]) < 0.8]
        ),
        "Hub of 100,000": build_with_random_signs(100_001, *spokes),
        "7 million edges": build_with_random_signs(len(weight), *endpoints),
    }


def format_call_time(function):
    return format_duration(time_call(function, 1)[1])


def compute_layout(net):
    subgraph = net if net.n_nodes <= 300 else net.subnetwork(signed.neighbourhood(net, 0))
    return signed.layout(subgraph)


def run_command(*arguments):
    subprocess.run([COMMAND, *map(str, arguments)], check=True, capture_output=True)


def run_panel_until(panel, condition):
    """Run a panel until `condition` holds, without a browser."""
    while not condition(panel):
        assert not panel.status.value, panel.status.value
        try:
            panel.wait(0.01)
        except TimeoutError:
            continue
    panel.close()
    return panel


def has_samples(panel):
    return any(result.n_samples for result in panel.snapshot.results.values())


def measure_signed_features(directory):
    nets = build_networks()

    def get_numbered_path(net):
        return directory / f"{net.n_nodes}.csv"

    def get_named_path(net):
        return directory / f"{net.n_nodes}-named.csv"

    for net in nets.values():
        edges = net.edges()
        edges.to_csv(get_numbered_path(net), index=False)
        for column in "source", "target":
            edges[column] = "user" + edges[column].astype(str)
        edges.to_csv(get_named_path(net), index=False)

    def create_comparison(null, samples):
        return lambda net: signed.compare(net, null, samples=samples, seed=1, progress=False).table

    features = {
        "`read`, numbered nodes": lambda net: signed.read(get_numbered_path(net)),
        "`read`, named nodes": lambda net: signed.read(get_named_path(net)),
        "Export as an edge list": lambda net: export.to_bytes(net, "csv"),
        "Export as GraphML": lambda net: export.to_bytes(net, "graphml"),
        "`summary`": signed.summary,
        "`census`": signed.census,
        "`stp_probabilities`": signed.stp_probabilities,
        "`exact_triangles`, stp": signed.exact_triangles,
        "`compare`, stp, 128 samples": create_comparison("stp", 128),
        "`compare`, stp-exact, 8 samples": create_comparison("stp-exact", 8),
        "`compare`, rewire, 2 samples": create_comparison("rewire", 2),
        "`frustration`, search alone": lambda net: signed.frustration(net, time_limit=0),
        "`frustration`, 2 s limit": lambda net: signed.frustration(net, time_limit=2),
        "`layout`, whole or a neighbourhood": compute_layout,
        "`instances`, `square ----`": lambda net: signed.instances(net, "square ----"),
        "Command: `balance FILE`, stp, 128 samples": lambda net: run_command(
            "balance", get_numbered_path(net), "--null", "stp", "--samples", 128, "--no-cache"
        ),
    }
    panel_features = {
        "Panel: the data card": lambda net: panels.DataPanel(dataset=net).wait(),
        "Panel: null models, first drawing": lambda net: run_panel_until(
            panels.NullModelsPanel(dataset=net), lambda panel: panel.sampling_state
        ),
        "Panel: balance, stp, first samples": lambda net: run_panel_until(
            panels.BalancePanel(dataset=net, null="stp"), has_samples
        ),
    }
    print_header("Feature", *nets)
    for title, feature in (features | panel_features).items():
        cells = []
        for net in nets.values():
            result, seconds = time_call(lambda feature=feature, net=net: feature(net), 1)
            cells.append(format_duration(seconds))
            if hasattr(result, "wait"):
                result.wait()  # so that cancelled work does not slow the next row
        print_row(title, *cells)


def measure_other_features():
    print_header("Feature", "Small", "Large")
    for generator in (
        signed.sb_reference,
        signed.sb_rewired,
        signed.ec_reference,
        signed.node_copying,
    ):
        durations = [
            format_call_time(lambda n=n, generate=generator: generate(n)) for n in (3000, 120_000)
        ]
        print_row(f"`{generator.__name__}`, 3,000 and 120,000 nodes", *durations)

    models = [strauss.Model(n, theta=1.7, sigma=2.3) for n in (37, 450)]
    features = {
        "`branches`": strauss.branches,
        "`phase_diagram`": lambda model: strauss.phase_diagram(model.n, sigma=model.sigma),
        "`critical_path`": lambda model: strauss.critical_path(model.n),
        "`sweep`, one replica": lambda model: strauss.sweep(model, replicas=1, seed=1),
        "Command: `strauss phase`": lambda model: run_command("strauss", "phase", "--n", model.n),
    }
    for title, feature in features.items():
        print_row(
            f"{title}, N = 37 and 450",
            *(format_call_time(lambda m=m, f=feature: f(m)) for m in models),
        )

    net = signed.load("ec-reference")
    results = [signed.compare(net, seed=1, samples=n, progress=False) for n in (100, 10_000)]
    for format in export.TABLE_FORMATS:
        durations = [
            format_call_time(lambda r=r, f=format: export.to_bytes(r.counts, f)) for r in results
        ]
        print_row(f"Counts as {format}, 100 and 10,000 samples", *durations)
    for format in export.FIGURE_FORMATS:
        durations = [
            format_call_time(
                lambda n=n, f=format: export.to_bytes(figures.fold_changes(*results[:1] * n), f)
            )
            for n in (1, 5)
        ]
        print_row(f"Fig. 3 as {format}, one null and five", *durations)


def measure_scores():
    rng = np.random.default_rng(2)
    nets = {}
    for node_count, edge_count in (80, 500), (2500, 30_000):
        endpoints = rng.integers(node_count, size=(2, edge_count))
        signs = np.where(rng.random(edge_count) < 0.25, -1, 1)
        nets[f"{node_count:,} nodes"] = clean_edges(np.arange(node_count), *endpoints, signs)
    features = {
        "`compute_centrality`, eigenvector": lambda net: signed.compute_centrality(
            net, "eigenvector"
        ),
        "`compute_algebraic_conflict`": signed.compute_algebraic_conflict,
        "`compute_walk_balance`": signed.compute_walk_balance,
        "`compute_local_balance`": signed.compute_local_balance,
        "`compare_edges`": lambda net: signed.compare_edges(net, seed=1, progress=False),
    }
    print_header("Feature", *nets)
    for title, feature in features.items():
        print_row(
            title, *(format_call_time(functools.partial(feature, net)) for net in nets.values())
        )


def measure_growth():
    print_header("Edges", "Two-step paths", "`stp`", "`stp-exact`")
    for node_count in 3000, 30_000:
        net = signed.ec_reference(node_count)
        path_count = estimate_path_costs(build_adjacency(net.n_nodes, net.source, net.target)).sum()
        durations = [
            time_call(functools.partial(signed.compare, net, null, seed=1, progress=False))[1]
            for null in ("stp", "stp-exact")
        ]
        print_row(f"{net.n_edges:,}", f"{path_count:,}", *map(format_duration, durations))


def main():
    compile_kernels()
    panels.DataPanel(dataset="toy").wait()  # imports are no part of any one input's cost
    signed.read(io.BytesIO(b"a,b,-1"))
    with tempfile.TemporaryDirectory() as directory:
        measure_signed_features(Path(directory))
    measure_other_features()
    measure_scores()
    measure_growth()
