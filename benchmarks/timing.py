"""Timing calls, and printing Markdown tables."""

import statistics
import time

_UNITS = {"s": 1, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9}


def time_call(function, repeat_count=3):
    """Return the last result of `function`, and the median wall time in seconds."""
    durations = []
    for _ in range(repeat_count):
        start_time = time.perf_counter()
        result = function()
        durations.append(time.perf_counter() - start_time)
    return result, statistics.median(durations)


def format_duration(seconds):
    unit = next((unit for unit, scale in _UNITS.items() if seconds >= scale), "ns")
    value = seconds / _UNITS[unit]
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def format_target(target, is_met):
    return target if is_met else f"{target}, missed"


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*titles):
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))
