"""The first start with no compiled kernels, and memory use against Binder's limit."""

import compileall
import statistics
import subprocess
import sys
import tempfile
import time

import psutil

import explorer
from benchmarks.browser import open_page
from benchmarks.processes import get_resident_megabytes
from benchmarks.timing import format_duration, format_target, print_header, print_row, time_call
from explorer import panels, signed
from explorer.panels.dashboard import TABS
from explorer.precompile import compile_kernels
from tests.browser import harness


def measure_peak_megabytes(*arguments):
    discard_output = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen([harness.COMMAND, *arguments], **discard_output)
    peak = 0
    while process.poll() is None:
        peak = max(peak, get_resident_megabytes(process))
        time.sleep(0.01)
    assert process.returncode == 0
    return peak


def measure_command_start():
    """Alternate the command with the imports of its libraries, so that both see the same host."""
    compileall.compile_dir(explorer.__path__[0], quiet=1)  # as pip does, and has for the libraries
    commands = (
        [sys.executable, "-c", "import numba, pandas, scipy.sparse"],
        [harness.COMMAND, "balance", "toy", "--no-cache"],
    )
    durations = [
        [
            time_call(lambda c=command: subprocess.run(c, check=True, capture_output=True), 1)[1]
            for command in commands
        ]
        for _ in range(15)
    ]
    import_seconds, seconds = map(statistics.median, zip(*durations, strict=True))
    ratio = seconds / import_seconds
    print_row(
        "`triad-explorer balance toy`; importing numba, pandas and scipy.sparse",
        f"{format_duration(seconds)}; {format_duration(import_seconds)}: {ratio:.2f}×",
        format_target("1.3×", ratio <= 1.3),
    )


def measure_default_overview():
    start_seconds = time.process_time()
    panel = panels.OverviewPanel()
    panel.wait()
    seconds = time.process_time() - start_seconds
    assert not panel.status.value, panel.status.value
    panel.close()
    title = "CPU for the default Overview, with an empty cache"
    print_row(title, format_duration(seconds), format_target("10 s", seconds < 10))


def main():
    print_header("Measure", "Result", "Target")
    with harness.launch_chromium() as browser:
        with tempfile.TemporaryDirectory() as empty_directory:
            start_time = time.perf_counter()
            with harness.serve_dashboard(env={"NUMBA_CACHE_DIR": empty_directory}) as server:
                open_page(browser, server.url)[0].close()
                print_row(
                    "First start ever → usable page",
                    format_duration(time.perf_counter() - start_time),
                    "45 s",
                )

        compile_kernels()
        measure_command_start()
        measure_default_overview()
        with harness.serve_dashboard("--preheat", "0") as server:
            page, _ = open_page(browser, server.url)
            page.wait_for_timeout(3000)
            [kernel] = server.list_kernels()
            print_row(
                "Kernel of the default dashboard",
                f"{get_resident_megabytes(kernel):.0f} MB",
                "400 MB",
            )
            for panel in TABS.values():
                harness.open_tab(page, panel.title)
                page.wait_for_timeout(4000)
            print_row(
                "The same after every tab was opened",
                f"{get_resident_megabytes(kernel):.0f} MB",
                "400 MB",
            )
            print_row("The server itself", f"{get_resident_megabytes(server.process):.0f} MB", "")

            harness.open_tab(page, "Balance test")
            harness.select_option(page, "Dataset", "Epinions")
            peak = 0
            progress = page.locator(".te-progress:visible")
            page.wait_for_timeout(500)
            while "1,000 of 1,000" not in progress.inner_text():
                peak = max(peak, get_resident_megabytes(kernel))
            print_row("The same kernel's peak, testing Epinions", f"{peak:.0f} MB", "1,000 MB")

    peaks = [
        measure_peak_megabytes(
            "balance",
            "epinions",
            "--null",
            name,
            "--samples",
            "256" if null.keeps_topology else "8",
        )
        for name, null in signed.NULLS.items()
    ]
    print_row("`triad-explorer balance epinions`, worst null", f"{max(peaks):.0f} MB", "1,000 MB")
