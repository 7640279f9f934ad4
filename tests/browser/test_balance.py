import pytest
from playwright.sync_api import expect

from tests.browser import audit, harness

PHONE_VIEWPORT = {"width": 390, "height": 700}


@pytest.fixture(scope="module")
def server():
    code = "from explorer.panels import BalancePanel\nBalancePanel(samples=100)"
    with harness.serve_code(code) as server:
        yield server


def wait_for_finding(page, text):
    expect(page.locator(".te-finding:not(.te-pending)")).to_contain_text(text)


def test_keyboard_selects_histogram_of_side_by_side_cell(page, server):
    page.goto(server.url)
    harness.select_option(page, "Dataset", "Toy network")
    page.get_by_label("All nulls side by side").check()
    wait_for_finding(page, "the triangles of Toy network")
    tab_stop = page.locator('.te-z [data-key][tabindex="0"]')
    tab_stop.focus()
    for key in "ArrowLeft", "ArrowLeft", "ArrowUp", "Enter":
        page.keyboard.press(key)
    heading = page.locator(".te-pattern-card h3")
    expect(heading).to_have_text("triangle +−− (balanced) against Signed rewire")
    expect(tab_stop).to_have_attribute("data-key", "triangle +--|signed-rewire")
    expect(tab_stop).to_be_focused()


def test_phone_shows_whole_row_and_histogram_of_tapped_row(browser, server):
    with browser.new_context(viewport=PHONE_VIEWPORT, has_touch=True) as context:
        page = context.new_page()
        page.goto(server.url)
        wait_for_finding(page, "SB reference")
        frame = page.locator(".te-z-frame")
        assert frame.evaluate("e => e.scrollWidth - e.clientWidth") == 0
        row = page.locator('[data-key="triangle +--"]')
        row.evaluate("e => e.scrollIntoView({ block: 'center' })")
        row.tap()
        card = page.locator(".te-pattern-card")
        expect(card).to_contain_text("triangle +−−")
        expect(card.locator(".te-plot")).to_be_in_viewport(ratio=1)
        row_box = row.bounding_box()
        assert row_box["y"] + row_box["height"] <= card.bounding_box()["y"]

        page.get_by_label("Show details").check()
        expect(page.get_by_role("columnheader", name="P family")).to_be_attached()
        frame.evaluate("e => e.scrollTo(e.scrollWidth, 0)")
        expect(row.get_by_role("rowheader")).to_be_in_viewport(ratio=0.9)
        assert audit.list_axe_violations(page) == []


def test_direction_switch_changes_options_of_other_controls(page, server):
    page.goto(server.url)
    wait_for_finding(page, "SB reference")
    switch = page.get_by_label("Use direction")
    expect(switch).to_be_hidden()
    harness.select_option(page, "Null model", "Rewire")
    harness.select_option(page, "Dataset", "Planted factions")
    wait_for_finding(
        page, "Under STP exact, Planted factions gives evidence of balance, not status"
    )
    expect(switch).to_be_checked()
    expect(page.locator(".te-switch .mod-active")).to_have_text("Semicycles")
    expect(page.locator(".te-z tr[data-key]")).to_have_count(12)
    page.get_by_role("button", name="Closed triads", exact=True).click()
    expect(page.locator(".te-z tr[data-key]")).to_have_count(96)
    harness.select_option(page, "Null model", "STP in-out")
    wait_for_finding(page, "STP in-out ignores mutual ties")

    switch.uncheck()
    expect(page.locator(".te-z tr[data-key]")).to_have_count(35)
    expect(page.locator(".te-switch .mod-active")).to_have_text("Graphlets")
    selected_options = page.locator(".te-row select:visible option:checked")
    expect(selected_options).to_have_text(["Planted factions", "STP exact", "All 35"])


DENSE_PANEL_CODE = """
import pathlib
import numpy as np
from explorer import signed
from explorer.panels import BalancePanel
from explorer.signed.inference import runner

evaluate_batch = runner.evaluate_batch

def evaluate_when_released(plan, span, stop):
    while len(plan.statistic.index) > 4 and not pathlib.Path({release_path!r}).exists():
        stop.sleep(0.02)
    return evaluate_batch(plan, span, stop)

runner.evaluate_batch = evaluate_when_released
rng = np.random.default_rng(1)
edges = [
    (u, v, 1 if (u % 2 == v % 2) == (rng.random() > 0.1) else -1)
    for u in range(160) for v in range(u)
]
BalancePanel(dataset=signed.from_edges(edges), null="sign-shuffle", samples=128)
"""
# One script reads every part, so that all belong to the same frame.
READ_TABLE_SCRIPT = """([progress, scoredPattern]) => {
  const text = (selector) => document.querySelector(selector)?.textContent;
  const score = (pattern) => text(`[data-key="${pattern}"] .te-score`);
  const finding = text(".te-finding:not(.te-pending)");
  const isReady = text(".te-progress")?.includes(progress) && /\\d/.test(score(scoredPattern));
  return finding && isReady && {
    finding, triangle: score("triangle ++-"), square: score("square ++++"),
  };
}"""


def wait_for_table(page, progress, scored_pattern):
    return page.wait_for_function(READ_TABLE_SCRIPT, arg=[progress, scored_pattern]).json_value()


def test_dense_network_shows_triangles_while_four_node_rows_are_pending(page, tmp_path):
    release_path = tmp_path / "release"
    with harness.serve_code(DENSE_PANEL_CODE.format(release_path=str(release_path))) as server:
        page.goto(server.url)
        first = wait_for_table(page, "Triangles: 128 samples", "triangle ++-")
        assert "evidence of strong balance" in first["finding"]
        assert first["triangle"].endswith("*")
        assert first["square"] == "…"

        release_path.touch()
        last = wait_for_table(page, "128 of 128", "squareX ++++ ++")
        assert (last["finding"], last["triangle"]) == (first["finding"], first["triangle"])
        assert last["square"] != "…"
