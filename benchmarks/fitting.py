"""Fitting the Strauss model, against ergmx, and its free energy through each interface."""

import functools
import statistics
import subprocess
import time
import warnings

import ergmx
import networkx as nx
import numpy as np

from benchmarks.browser import print_latencies, step_sigma, wait_seconds
from benchmarks.direction import COMMAND
from benchmarks.timing import format_duration, format_target, print_header, print_row, time_call
from explorer import strauss
from explorer.precompile import compile_kernels
from explorer.presentation.strauss_landscapes import SIMULATED_LANDSCAPE
from explorer.presentation.strauss_plots import MEAN_FIELD
from tests.browser import harness

SEED_COUNT = 30
MIN_SPEEDUP = 10


def repeat_fit(fit_graph):
    """Return the median time, and the mean and the variance of (θ̄, α) over the seeds."""
    estimates, durations = [], []
    for seed in range(SEED_COUNT):
        start_time = time.perf_counter()
        estimates.append(fit_graph(seed))
        durations.append(time.perf_counter() - start_time)
    return statistics.median(durations), np.mean(estimates, axis=0), np.var(estimates, axis=0)


def measure_against_ergmx(title, graph):
    def fit_with_ergmx(seed):
        coefficients = ergmx.ergm(graph, "edges + triangle", seed=seed, eval_loglik=False).coef
        return -coefficients["edges"], coefficients["triangle"]

    seconds, means, variances = repeat_fit(
        lambda seed: strauss.fit_model(graph, seed=seed, progress=False).table.estimate
    )
    peer_seconds, peer_means, peer_variances = repeat_fit(fit_with_ergmx)
    assert (abs(means - peer_means) < np.sqrt(peer_variances)).all(), (means, peer_means)

    # ergmx gets as many samples as it needs to match our error in α, and is timed again.
    factor = peer_variances[1] / variances[1]
    _, matched_seconds = time_call(
        lambda: ergmx.ergm(
            graph, "edges + triangle", seed=1, eval_loglik=False, samplesize=round(1024 * factor)
        ),
        1,
    )
    speedup = matched_seconds / seconds
    print_row(
        title,
        f"{format_duration(seconds)}, ± {variances[1] ** 0.5:.2g}",
        f"{format_duration(peer_seconds)}, ± {peer_variances[1] ** 0.5:.2g}",
        format_duration(matched_seconds),
        f"{speedup:,.0f}×",
        format_target(f"{MIN_SPEEDUP}×", speedup >= MIN_SPEEDUP),
    )


def measure_other_graphs():
    graphs = {
        "Karate club": nx.karate_club_graph(),
        "Les Misérables": nx.les_miserables_graph(),
        "Random, 200 nodes, p = 0.5": nx.gnp_random_graph(200, 0.5, seed=3),
        "Random, 1,000 nodes, p = 0.01": nx.gnp_random_graph(1000, 0.01, seed=3),
        "Small world, 1,000 nodes": nx.watts_strogatz_graph(1000, 10, 0.1, seed=3),
    }
    options = {"seed": 1, "progress": False}
    for title, graph in graphs.items():
        fit, seconds = time_call(lambda graph=graph: strauss.fit_model(graph, **options), 1)
        _, mple_seconds = time_call(
            lambda graph=graph: strauss.fit_model(graph, method="mple", **options), 1
        )
        _, goodness_seconds = time_call(lambda fit=fit: fit.check_goodness(**options), 1)
        durations = map(format_duration, [seconds, mple_seconds, goodness_seconds])
        print_row(title, "Yes" if fit.degenerate else "No", *durations)


def measure_free_energy(n):
    model = strauss.Model(n)
    alpha = strauss.equal_area(model)
    calls = [
        lambda: strauss.mean_field_free_energy(model, alpha),
        lambda: next(strauss.free_energy_stream(model, alpha, seed=1)),
        lambda: strauss.estimate_free_energy(model, alpha, seed=1, progress=False),
        lambda: strauss.locate_transition(model, seed=1, progress=False),
    ]
    print_row(n, *(format_duration(time_call(call, 1)[1]) for call in calls))


def create_path_expression(style):
    color = "rgb({}, {}, {})".format(*bytes.fromhex(style.color[1:]))
    selector = f'.te-landscape path.line[style*="stroke: {color}"]'
    return f"all('{selector}').map((path) => path.getAttribute('d') ?? '').join('')"


def measure_page():
    print_header("Action at N = 50", "Median", "Slowest", "Target")
    with harness.serve_dashboard() as server, harness.launch_chromium() as browser:
        page = browser.new_page(viewport=harness.PROJECTOR_VIEWPORT)
        page.set_default_timeout(90_000)
        page.goto(f"{server.url}?tab=strauss&strauss.view=landscape")
        for title, style, target in (
            ("σ → mean-field landscape", MEAN_FIELD, 0.15),
            ("σ → first simulated landscape", SIMULATED_LANDSCAPE, 2),
        ):
            expression = create_path_expression(style)
            latencies = []
            for _ in range(7):
                page.get_by_text("The simulation has").wait_for()
                wait_seconds(page)
                latencies.append(step_sigma(page, "ArrowRight", f"{expression} !== ''", expression))
                wait_seconds(page)
            print_latencies(title, latencies, target)


def main():
    compile_kernels()
    warnings.simplefilter("ignore")
    florentine = nx.florentine_families_graph()
    florentine.add_node("Pucci")
    model = strauss.Model(100, theta=2.8, sigma=0)
    print_header("Graph", "`fit_model`", "ergmx", "ergmx at our error", "Faster by", "Target")
    measure_against_ergmx("Florentine families", florentine)
    measure_against_ergmx("100 nodes", strauss.simulate(model, 0.05, seed=1).to_networkx())
    print_header("Graph", "Degenerate", "`mle`", "`mple`", "`check_goodness`")
    measure_other_graphs()
    print_header(
        "N", "Mean field", "First estimate", "`estimate_free_energy`", "`locate_transition`"
    )
    for n in 20, 50, 100:
        measure_free_energy(n)
    print_header("Command", "Time")
    for arguments in "fit karate", "strauss landscape --alpha 0.15":
        run = functools.partial(
            subprocess.run, [COMMAND, *arguments.split()], check=True, capture_output=True
        )
        print_row(f"`{arguments}`", format_duration(time_call(run)[1]))
    measure_page()
