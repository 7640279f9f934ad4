"""The tables of the classroom benchmark."""

import collections
import dataclasses
import math
import statistics

from benchmarks.timing import format_duration, format_target, print_header, print_row

_TABLE_TARGET_SECONDS = 30
_CURVE_TARGET_SECONDS = 0.5
_MEMORY_TARGET_MEGABYTES = 4000
_MAX_MESSAGE_LENGTH = 300


@dataclasses.dataclass
class Run:
    """What one run of a class recorded."""

    students: list
    page_students: list  # those with a Chromium page
    monitors: dict = dataclasses.field(default_factory=dict)  # by phase
    loop_lags: list = dataclasses.field(default_factory=list)
    long_run_progress: dict = dataclasses.field(default_factory=dict)
    errors: list = dataclasses.field(default_factory=list)
    server_log: str = ""

    @property
    def light_students(self):
        return [student for student in self.students if student not in self.page_students]


def print_report(title, run):
    print(f"\n{title}")
    _print_latencies(run)
    _print_totals(run)
    _print_cpu_seconds(run)
    failures = [failure for student in run.students for failure in student.failures]
    for message, count in collections.Counter(failures + run.errors).items():
        print(f"\n{count} × {message[:_MAX_MESSAGE_LENGTH]}")
    if "Traceback" in run.server_log:
        print(f"\nThe end of the server's log:\n{run.server_log[-3000:]}")


def get_percentile(values, percent):
    """Return the nearest-rank percentile, which needs no interpolation with infinity."""
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]


def _format_latency(seconds):
    return format_duration(seconds) if math.isfinite(seconds) else "never"


def _print_distribution(title, seconds, target=""):
    if seconds:
        summary = statistics.median(seconds), get_percentile(seconds, 95), max(seconds)
        print_row(title, len(seconds), *map(_format_latency, summary), target)
    else:
        print_row(title, 0, "", "", "", target)


def _print_latencies(run):
    def collect_latencies(step, students=run.students):
        return [seconds for student in students for seconds in student.latencies[step]]

    tables, curves = collect_latencies("bitcoin table"), collect_latencies("curve")
    table_target = format_target(
        f"slowest {_TABLE_TARGET_SECONDS} s", max(tables) <= _TABLE_TARGET_SECONDS
    )
    curve_target = format_target(
        f"95th percentile {_CURVE_TARGET_SECONDS} s",
        curves and get_percentile(curves, 95) < _CURVE_TARGET_SECONDS,
    )
    print_header("Wait", "Count", "Median", "95th percentile", "Slowest", "Target")
    _print_distribution("Arrival → the link's table", collect_latencies("first table"))
    _print_distribution("Arrival → Bitcoin-Alpha's table", tables, table_target)
    _print_distribution("Open the Strauss tab → curve", collect_latencies("strauss tab"))
    _print_distribution("Move σ → curve", curves, curve_target)
    _print_distribution("The same, light clients", collect_latencies("curve", run.light_students))
    _print_distribution("The same, Chromium", collect_latencies("curve", run.page_students))
    _print_distribution(
        "Move σ → loop, if finished before the next move", collect_latencies("loop")
    )
    _print_distribution("Lag of the benchmark's own event loop", run.loop_lags)


def _print_totals(run):
    print_header("Measure", "Result", "Target")
    superseded_count = sum(student.superseded_loop_count for student in run.students)
    print_row("Loops unfinished at the next move", superseded_count, "")
    for title, count in {
        "Visitors who timed out or failed": sum(bool(each.failures) for each in run.students),
        "Visitors with a stale widget at the end": sum(each.is_stale for each in run.students),
        "Errors on pages": len(run.errors),
        "Tracebacks in the server's log": run.server_log.count("Traceback"),
    }.items():
        print_row(title, count, format_target("0", count == 0))
    megabytes = max(monitor.peak_server_megabytes for monitor in run.monitors.values())
    target = format_target(f"{_MEMORY_TARGET_MEGABYTES:,} MB", megabytes < _MEMORY_TARGET_MEGABYTES)
    print_row("Peak memory (PSS) of the server and kernels", f"{megabytes:,.0f} MB", target)
    megabytes = max(monitor.peak_browser_megabytes for monitor in run.monitors.values())
    print_row("Peak memory (PSS) of Chromium and its driver", f"{megabytes:,.0f} MB", "")
    for name, text in run.long_run_progress.items():
        print_row(f"Progress of {name} at the end", text, "")


def _print_cpu_seconds(run):
    consumers = list(next(iter(run.monitors.values())).cpu_seconds)
    print_header("Phase", "Elapsed", *(f"CPU of {consumer}" for consumer in consumers))
    for phase, monitor in run.monitors.items():
        seconds = [monitor.elapsed_seconds, *monitor.cpu_seconds.values()]
        print_row(phase, *(f"{each:.1f} s" for each in seconds))
