"""Five minutes of random clicking and dragging, and then: errors, leaks, and stale views."""

import contextlib
import random
import time

from playwright.sync_api import Error, expect

from benchmarks.browser import open_page
from benchmarks.processes import get_resident_megabytes
from benchmarks.timing import print_header, print_row
from explorer.panels.dashboard import TABS
from explorer.precompile import compile_kernels
from tests.browser import harness

DURATION_MINUTES = 5
BUTTON_SELECTOR = ".te-panel button:visible:enabled, .te-panel input[type=checkbox]:visible"
# Two open dialogs. The third gives a correct error, as the sample file is an edge list.
EXCLUDED_BUTTONS = ("Upload", "Save file", "Observations of variables")
# Their tests would take minutes to finish at the end. The Overview's checkboxes still select them.
EXCLUDED_OPTIONS = ("Slashdot", "Epinions", "paper's size")
VIEW_SELECTORS = {
    "Null models": ".te-triangles, .te-semicycles, .te-null h3:visible, .te-original .te-network",
    "Balance test": ".te-z",
    "Strauss model": ".te-loop",
}


def perform_random_action(page, rng):
    def choose_element(selector):
        elements = page.locator(selector)
        # A locator is resolved again at each use, and could then match an excluded button.
        return elements.nth(rng.randrange(max(1, elements.count()))).element_handle()

    kind = rng.choices(["tab", "button", "list", "drag", "pick"], [1, 4, 2, 3, 2])[0]
    if kind == "tab":
        choose_element(".te-tabs button").click()
    elif kind == "button":
        button = choose_element(BUTTON_SELECTOR)
        label = button.evaluate("e => (e.closest('label') ?? e).textContent")
        if not any(word in label for word in EXCLUDED_BUTTONS + EXCLUDED_OPTIONS):
            button.click()
    elif kind == "list":
        select = choose_element("select:visible")
        titles = select.evaluate("e => [...e.options].map((option) => option.textContent)")
        allowed = [
            title
            for title in titles
            if not any(word in title.replace("\xa0", " ") for word in EXCLUDED_OPTIONS)
        ]
        if allowed:
            select.select_option(index=titles.index(rng.choice(allowed)))
    elif kind == "drag":
        handle = choose_element(".noUi-handle:visible")
        handle.hover()
        if not (box := handle.bounding_box()):  # its tab is no longer selected
            return
        page.mouse.down()
        page.mouse.move(box["x"] + rng.uniform(-150, 150), box["y"], steps=6)
        page.mouse.up()
    else:
        choose_element(".te-panel [data-key]:visible").dispatch_event("mousedown")


def wait_for_stable_text(page, selector):
    """Return the view's text, once it has not changed for 8 s."""
    previous_text = None
    while (text := page.locator(selector).all_text_contents()) != previous_text:
        previous_text = text
        page.wait_for_timeout(8000)
    return previous_text


def count_idle_threads(page, kernel, title):
    """Stop the Overview's background sampling, and count the kernel's threads once it is idle."""
    harness.open_tab(page, "Overview")
    with contextlib.suppress(Error):  # it may have finished
        page.get_by_role("button", name="Stop").click(timeout=2000)
    while kernel.cpu_percent(3) > 5:
        pass
    print_row(title, "", f"{get_resident_megabytes(kernel):.0f} MB", kernel.num_threads())
    return kernel.num_threads()


def main():
    compile_kernels()
    rng = random.Random(1)
    errors = []
    print_header("Minute", "Actions", "Kernel memory", "Threads")
    with harness.serve_dashboard("--preheat", "0") as server, harness.launch_chromium() as browser:
        page, _ = open_page(browser, server.url)
        page.on("pageerror", errors.append)
        [kernel] = server.list_kernels()
        for panel in TABS.values():
            harness.open_tab(page, panel.title)
        threads_before = count_idle_threads(page, kernel, "Before, at rest")
        for minute in range(1, DURATION_MINUTES + 1):
            page.set_default_timeout(250)  # a tab may have no control of the chosen kind
            deadline = time.monotonic() + 60
            action_count = 0
            while time.monotonic() < deadline:
                with contextlib.suppress(Error):
                    perform_random_action(page, rng)
                    action_count += 1
                errors += page.locator(".te-error").all_text_contents()
            print_row(
                minute,
                action_count,
                f"{get_resident_megabytes(kernel):.0f} MB",
                kernel.num_threads(),
            )

        # A view matches its controls if a fresh page, opened at its link, shows the same text.
        page.set_default_timeout(60_000)
        page.get_by_role("button", name="Share", exact=True).click()
        for title, selector in VIEW_SELECTORS.items():
            harness.open_tab(page, title)
            page.wait_for_timeout(2000)
            if (resume := page.get_by_role("button", name="Continue")).count():
                resume.click()
            expected_text = wait_for_stable_text(page, selector)
            new_page = browser.new_page(viewport=harness.PROJECTOR_VIEWPORT)
            new_page.goto(page.get_by_role("textbox", name="This view").input_value())
            expect(new_page.locator(selector)).to_have_text(expected_text, timeout=300_000)
            new_page.goto("about:blank")
        threads_after = count_idle_threads(page, kernel, "After, at rest")
        assert not errors, set(map(str, errors))
        assert "Traceback" not in server.log, server.log
        assert threads_after <= threads_before
