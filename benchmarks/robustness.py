"""Networks on which the samplers mix slowly, and how soon long calls respond to Ctrl-C."""

import os
import signal
import threading
import time

from benchmarks.timing import format_duration, print_header, print_row, time_call
from explorer import signed, strauss
from explorer.precompile import compile_kernels
from tests.support import planted

SIGNAL_DELAYS_SECONDS = 0.2, 0.7, 1.5, 3


def time_comparison(net, null):
    options = {"seed": 1, "families": "triangle", "progress": False}
    return time_call(lambda: signed.compare(net, null, **options))


def measure_mixing():
    networks = {
        "Complete, 100 nodes, random signs": planted.build_factions([100], 1, 0.5),
        **{f"Nested, noise {noise}": planted.build_nested(100, noise) for noise in (0.5, 0.3, 0.1)},
        "One-factor correlations less their mean": planted.build_centered_one_factor(100),
        "60-clique joined to a ring of 300": planted.build_clique_with_ring(60, 3),
    }
    print_header("`stp-exact`, 1,000 samples of triangles", "Time", "Largest autocorrelation")
    for name, net in networks.items():
        result, seconds = time_comparison(net, "stp-exact")
        print_row(
            name, format_duration(seconds), result.defect or f"{result.autocorrelation.max():z.2f}"
        )

    print_header("`signed-rewire`, 30 nodes in two factions", "Time", "Attempts for each edge")
    for density in 0.5, 0.8, 0.97:
        result, seconds = time_comparison(
            planted.build_factions([15, 15], density), "signed-rewire"
        )
        print_row(
            f"Density {density}",
            format_duration(seconds),
            result.attrs.get("attempts_per_edge", 40),
        )


def measure_interrupt_latency(function, delay):
    timer = threading.Timer(delay, os.kill, [os.getpid(), signal.SIGINT])
    signal_time = time.perf_counter() + delay
    timer.start()
    try:
        function()
    except KeyboardInterrupt:
        return time.perf_counter() - signal_time
    timer.cancel()
    raise RuntimeError(f"The call ended within {delay} s, before the signal.")


def measure_interrupts():
    dense = planted.build_factions([500, 500])
    large = signed.load("ec-reference-large")
    options = {"seed": 1, "progress": False}
    calls = {
        "`compare`, one job, 1,000 dense nodes": lambda: signed.compare(dense, n_jobs=1, **options),
        "`compare`, `stp-exact` and its pilot, 868,000 edges": lambda: signed.compare(
            large, **options
        ),
        "`compare`, `rewire`, 868,000 edges": lambda: signed.compare(large, "rewire", **options),
        "`simulate`, N = 5,000": lambda: strauss.simulate(strauss.Model(5000), 0.001, **options),
    }
    signal.signal(signal.SIGINT, signal.default_int_handler)
    print_header("Ctrl-C during", "Slowest return")
    for name, function in calls.items():
        latencies = [measure_interrupt_latency(function, delay) for delay in SIGNAL_DELAYS_SECONDS]
        print_row(name, format_duration(max(latencies)))


def main():
    compile_kernels()
    measure_mixing()
    measure_interrupts()
