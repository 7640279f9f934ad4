"""From a user's action to the changed page, timed by the page's own clock."""

import statistics
import time

from benchmarks.house import find_house_file
from benchmarks.timing import format_duration, format_target, print_header, print_row
from explorer.panels.strauss.parameters import PREVIEW_POINT_COUNT
from explorer.precompile import compile_kernels
from explorer.presentation import palette
from tests.browser import harness

# Starts at the next input event, and ends with the first frame in which `condition` holds.
LATENCY_SCRIPT = """() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const text = (selector) => all(selector).map((each) => each.textContent).join();
  const before = %(expression)s;
  let hasChanged = false;
  window.elapsed = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(`Timeout. Initial value: ${before.slice(0, 200)}`)), 30000);
    const start = (event) => {
      const check = () => {
        const now = %(expression)s;
        hasChanged ||= now !== before;
        if (hasChanged && (%(condition)s)) resolve(performance.now() - event.timeStamp);
        else requestAnimationFrame(check);
      };
      check();
    };
    addEventListener("%(event)s", start, { once: true, capture: true });
  });
}"""
# The mean-field curves, identified by their color and their path length.
CURVE_PATHS = (
    "all('.te-branches path.line').filter((path) => path.style.stroke === 'rgb({}, {}, {})')"
    ".map((path) => path.getAttribute('d')).filter((d) => d?.length > 400).join()"
).format(*bytes.fromhex(palette.THEORY[1:]))
# The number of vertices in the coarse preview's line for falling α, which is computed last.
PREVIEW_VERTEX_COUNT = (
    "all('.te-branches path.line').filter((path) => path.style.stroke === 'rgb({}, {}, {})'"
    " && parseFloat(path.style.strokeWidth) === 9)"
    ".map((path) => path.getAttribute('d')?.match(/[ML]/g)?.length).join()"
).format(*bytes.fromhex(palette.FALLING[1:]))
DRAWING_MARKUP = "all('.te-null .te-network').map((each) => each.innerHTML).join()"
PROGRESS_TEXT = "text('.te-progress') + text('.te-score')"


def measure_latency(page, perform_action, *, event, expression, condition="true"):
    page.evaluate(
        LATENCY_SCRIPT % {"event": event, "expression": expression, "condition": condition}
    )
    perform_action()
    return page.evaluate("window.elapsed") / 1000


def open_page(browser, url):
    page = browser.new_page(viewport=harness.PROJECTOR_VIEWPORT)
    page.set_default_timeout(90_000)
    start_time = time.perf_counter()
    page.goto(url, wait_until="commit")
    page.locator(".te-original [data-key]").first.wait_for(state="attached")
    return page, time.perf_counter() - start_time


def step_sigma(page, key, condition="true", expression=CURVE_PATHS):
    handle = page.locator(".widget-slider").filter(has_text="σ").locator(".noUi-handle")
    return measure_latency(
        page, lambda: handle.press(key), event="keydown", expression=expression, condition=condition
    )


def print_latencies(action, latencies, target):
    median = statistics.median(latencies)
    print_row(
        action,
        format_duration(median),
        format_duration(max(latencies)),
        format_target(format_duration(target), median <= target),
    )


def wait_seconds(page, seconds=1.5):
    page.wait_for_timeout(1000 * seconds)


def measure_null_models_tab(page):
    edges = page.locator(".te-original [data-key]")
    resample_latencies = []
    flip_latencies = []
    for repeat_index in range(9):
        wait_seconds(page)
        click = page.get_by_role("button", name="Resample").click
        resample_latencies.append(
            measure_latency(page, click, event="click", expression=DRAWING_MARKUP)
        )
        wait_seconds(page)
        edge = edges.nth(repeat_index)
        flip_latencies.append(
            measure_latency(
                page, lambda e=edge: e.press("Enter"), event="keydown", expression=DRAWING_MARKUP
            )
        )
    print_latencies("Resample → drawings updated", resample_latencies, 0.15)
    print_latencies("Flip an edge → drawings updated", flip_latencies, 0.15)


def measure_strauss_tab(page):
    harness.open_tab(page, "Strauss model")
    page.get_by_text("Metropolis jumps").wait_for()
    curve_latencies = []
    loop_latencies = []
    for _ in range(9):
        wait_seconds(page)
        curve_latencies.append(step_sigma(page, "ArrowRight"))
        wait_seconds(page)
        loop_latencies.append(
            step_sigma(page, "ArrowRight", "now.includes('jumps')", "text('.te-loop')")
        )
    print_latencies("Slider moved → mean-field curves redrawn", curve_latencies, 0.15)
    print_latencies("Slider released → Metropolis loop complete, N = 50", loop_latencies, 1)


def measure_coarse_loop(browser, server):
    """Each step of σ cancels the previous loop, so that no loop comes from the cache."""
    page = browser.new_page(viewport=harness.PROJECTOR_VIEWPORT)
    page.goto(f"{server.url}?tab=strauss&strauss.n=500")
    page.get_by_text("Metropolis is refining it").wait_for()
    is_whole = f"now === '{PREVIEW_POINT_COUNT}'"
    latencies = []
    for _ in range(9):
        wait_seconds(page, 3)
        latencies.append(step_sigma(page, "ArrowRight", is_whole, PREVIEW_VERTEX_COUNT))
    page.goto("about:blank")
    page.close()
    print_latencies("Slider released → whole coarse loop, N = 500", latencies, 2)


def measure_dataset_selection(browser, server, dataset, null, condition, seed):
    """Use a new page and a new seed, so that no sample comes from the cache."""
    query = f"tab=balance&balance.dataset=toy&balance.null={null}&balance.seed={seed}"
    page = browser.new_page(viewport=harness.PROJECTOR_VIEWPORT)
    page.goto(f"{server.url}?{query}")
    page.get_by_text("1,000 of 1,000 samples · STP").wait_for()
    wait_seconds(page, 6)  # until the toy network's other tasks have ended
    has_new_count = "/\\d,\\d/.test(text('[data-key=\"triangle +++\"] td:nth-child(2)'))"
    seconds = measure_latency(
        page,
        lambda: harness.select_option(page, "Dataset", dataset),
        event="change",
        expression=PROGRESS_TEXT,
        condition=f"{has_new_count} && {condition}",
    )
    page.goto("about:blank")
    page.close()
    return seconds


def measure_house_selection(browser, server):
    """Upload the House, which is no built-in dataset, and pick it. An upload is never cached."""
    action = "Pick the 114th House, once uploaded → first z-scores"
    if not (path := find_house_file()):
        return
    page = browser.new_page(viewport=harness.PROJECTOR_VIEWPORT)
    page.goto(f"{server.url}?tab=data")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload a network").click()
    chooser.value.set_files(path)
    page.get_by_text("75,180").first.wait_for()  # its edges
    harness.open_tab(page, "Balance test")
    row = '[data-key="triangle +++"]'
    has_new_count = f"/\\d,\\d/.test(text('{row} td:nth-child(2)'))"
    latencies = []
    for _ in range(3):
        harness.select_option(page, "Dataset", "Toy network")
        page.locator(".te-finding:not(.te-pending)", has_text="Toy network").wait_for()
        wait_seconds(page, 6)
        latencies.append(
            measure_latency(
                page,
                lambda: harness.select_option(page, "Dataset", f"Yours: {path.name}"),
                event="change",
                expression=PROGRESS_TEXT,
                condition=f"{has_new_count} && /\\d/.test(text('{row} .te-score'))",
            )
        )
    page.goto("about:blank")
    page.close()
    print_latencies(action, latencies, 2)


def main():
    compile_kernels()
    print_header("Action", "Median", "Slowest", "Target")
    with harness.serve_dashboard() as server, harness.launch_chromium() as browser:
        open_latencies = []
        for _ in range(5):
            time.sleep(7)
            page, seconds = open_page(browser, server.url)
            open_latencies.append(seconds)
            if len(open_latencies) < 5:
                page.close()
        print_latencies("Open the page on a running server → usable", open_latencies, 3)
        wait_seconds(page, 6)
        measure_null_models_tab(page)
        measure_strauss_tab(page)
        page.goto("about:blank")
        measure_coarse_loop(browser, server)

        is_complete = "/1,000 of 1,000|checking/.test(now)"
        has_z_scores = "/\\d/.test(text('[data-key=\"square ++++\"] .te-score'))"
        cases = [
            ("Bitcoin-Alpha", "stp", "all 1,000 samples", is_complete, 1),
            ("Bitcoin-Alpha", "stp-exact", "all 1,000 samples", is_complete, 1),
            ("Slashdot", "stp", "first sampled z-scores", has_z_scores, 3),
            ("Slashdot", "stp-exact", "first z-scores", has_z_scores, 5),
        ]
        for case_index, (dataset, null, outcome, condition, target) in enumerate(cases):
            latencies = [
                measure_dataset_selection(
                    browser, server, dataset, null, condition, 10 * case_index + repeat_index
                )
                for repeat_index in range(3)
            ]
            print_latencies(f"Pick {dataset} with `{null}` → {outcome}", latencies, target)
        measure_house_selection(browser, server)
