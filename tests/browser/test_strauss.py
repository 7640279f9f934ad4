import functools
import re

import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect

from explorer import strauss
from explorer.presentation.palette import FALLING, RISING, THEORY
from tests.browser import audit, harness
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow

ALPHA_SLIDER_MAX = 0.4
ALPHA_SLIDER_STEP = 0.001
PROJECTOR_HEIGHT_PIXELS = 720
TAB_BAR_HEIGHT_PIXELS = 44
PHONE_VIEWPORT = {"width": 390, "height": 844}
VIEW_TITLES = (
    "Landscape",
    "Why three solutions",
    "Effect of σ",
    "Phase diagram",
    "Backbone",
    "Live network",
)


@pytest.fixture(scope="module")
def server():
    with harness.serve_code("from explorer.panels import StraussPanel\nStraussPanel()") as server:
        yield server


@pytest.fixture
def panel_page(page, server):
    page.goto(server.url)
    expect(page.locator(".te-loop")).to_contain_text("Metropolis jumps")
    yield page
    expect(page.locator(".te-error")).to_have_count(0)


def locate_readout(page, symbol):
    slider = page.locator(".widget-slider").filter(has_text=re.compile(f"^{symbol},"))
    return slider.locator(".widget-readout")


def read_slider(page, symbol):
    return float(locate_readout(page, symbol).inner_text())


def drag_alpha(page, alpha):
    harness.drag_slider(page, "α", alpha / ALPHA_SLIDER_MAX)
    # A drag can be off by a step, which the arrow keys correct.
    step_count = round((alpha - read_slider(page, "α")) / ALPHA_SLIDER_STEP)
    key = "ArrowRight" if step_count > 0 else "ArrowLeft"
    for _ in range(abs(step_count)):
        page.locator(".noUi-handle").first.press(key)


def assert_live_state(page, alpha, q_pattern):
    table = page.locator(".te-live table")
    expect(table).to_have_attribute("data-alpha", f"{alpha:g}")
    expect(table).to_have_attribute("data-q", re.compile(q_pattern))
    # Check again after several frames, to exclude a transient state.
    for _ in range(8):
        expect(table).not_to_have_text(table.text_content())
    assert re.match(q_pattern, table.get_attribute("data-q"))


def test_dragging_alpha_up_and_down_shows_hysteresis(panel_page):
    link_counts = []
    for alpha, q_pattern in (
        (0.05, r"^0\.0"),
        (0.15, r"^0\.0"),
        (0.245, r"^(0\.99|1\.0)"),
        (0.15, r"^0\.9"),
    ):
        drag_alpha(panel_page, alpha)
        assert_live_state(panel_page, alpha, q_pattern)
        link_path = panel_page.locator(".te-live-picture path").first.get_attribute("d")
        link_counts.append(link_path.count("M"))
    _, rising_link_count, _, falling_link_count = link_counts
    assert falling_link_count > 4 * rising_link_count
    expect(panel_page.locator(".te-finding")).to_contain_text("Hysteresis: at")


def test_page_draws_curve_and_loop(panel_page):
    model = strauss.Model()
    stable_count = strauss.branches(model).stable.sum()
    point_count = len(strauss.loop_summary(strauss.sweep(model, seed=1)))
    # The live state and the heads of the two arrows are dots too.
    expect(panel_page.locator(".te-branches .dot")).to_have_count(point_count + 3)
    paths = [path.get_attribute("d") for path in panel_page.locator(".te-branches path.line").all()]
    assert stable_count in [len(re.findall("[ML]", path or "")) for path in paths]


def read_preview_state(page):
    """Read the preview's lines, the points and the texts at once, as all of them keep changing."""
    return page.evaluate("""() => {
      const lines = [...document.querySelectorAll(".te-branches path.line")]
        .filter((path) => parseFloat(path.style.strokeWidth) === 9 && path.getAttribute("d"));
      return {
        vertexCounts: Object.fromEntries(
          lines.map((path) => [path.style.stroke, path.getAttribute("d").match(/[ML]/g).length])),
        dotCount: document.querySelectorAll(".te-branches .dot").length,
        text: document.querySelector(".te-branches").parentElement.textContent,
      };
    }""")


def test_long_loop_replaces_coarse_preview_with_points(panel_page):
    rising, falling = (
        "rgb({}, {}, {})".format(*bytes.fromhex(color[1:])) for color in (RISING, FALLING)
    )

    def read_partly_refined_state():
        state = read_preview_state(panel_page)
        vertex_counts = state["vertexCounts"]
        is_partly_refined = falling in vertex_counts and 0 < vertex_counts.get(rising, 0) < 24
        return state if is_partly_refined else None

    locate_readout(panel_page, "N").fill("500")
    locate_readout(panel_page, "N").press("Enter")
    state = wait_until(read_partly_refined_state, interval=0.1)
    assert state["vertexCounts"][falling] == 26
    # The preview has every second α, and its line includes the last one that was replaced.
    replaced_count = 26 - state["vertexCounts"][rising] + 1
    assert state["dotCount"] >= 2 * replaced_count - 1
    assert "Coarse preview" in state["text"]
    assert "Metropolis jumps" not in state["text"]

    panel_page.get_by_role("button", name="Classic Strauss").click()
    expect(panel_page.locator(".te-loop")).to_contain_text("Metropolis jumps")
    wait_until(lambda: not read_preview_state(panel_page)["vertexCounts"])


def test_page_draws_links_of_stepped_chain(panel_page):
    chain = strauss.Chain(strauss.Model(), seed=1)
    for name in ("Pause", "From empty"):
        panel_page.get_by_role("button", name=name).click()
    sweep_cell = panel_page.locator(".te-live td").last
    expect(sweep_cell).to_have_text("0")
    panel_page.get_by_role("button", name="One sweep").click()
    expect(sweep_cell).to_have_text("1")
    chain.advance(0.15)
    is_negative = chain.model.compute_cost_matrix() < 0
    expected = chain.adjacency * (1 + is_negative)
    expect(panel_page.locator(".te-live td").nth(3)).to_have_text(f"{chain.densities[1]:.3f}")

    *link_paths, node_path = (
        path.get_attribute("d") for path in panel_page.locator(".te-live-picture path").all()
    )
    positions = re.findall(r"\d+ \d+", node_path)
    drawn = np.zeros_like(expected)
    for kind, path in enumerate(link_paths, 1):
        for start, end in re.findall(r"M(\d+ \d+) (\d+ \d+)", path):
            drawn[positions.index(start), positions.index(end)] = kind
    np.testing.assert_array_equal(drawn + drawn.T, expected)

    panel_page.get_by_role("button", name="Matrix").click()
    canvas = panel_page.locator(".te-live-picture canvas")
    expect(canvas).to_be_visible()
    pixels = canvas.evaluate("(c) => [...c.getContext('2d').getImageData(0, 0, 50, 50).data]")
    colors = np.array(
        [[0, 0, 0, 0], *([*bytes.fromhex(color[1:]), 255] for color in (THEORY, RISING))]
    )
    np.testing.assert_array_equal(np.reshape(pixels, (50, 50, 4)), colors[expected])


def measure_ball(page):
    """Return the ball's share of the curve's width, and its distance from the curve in pixels."""
    return page.evaluate("""() => {
      const ball = document.querySelector(".te-landscape .dot")?.getBoundingClientRect();
      const path = [...document.querySelectorAll(".te-landscape path.line")].at(-1);
      if (!ball) return [-1, Infinity];
      const [x, y] = [ball.x + ball.width / 2, ball.y + ball.height / 2];
      const points = Array.from({ length: 1001 }, (_, index) =>
        path.getPointAtLength(path.getTotalLength() * index / 1000)
          .matrixTransform(path.getScreenCTM()));
      const share = (x - points[0].x) / (points[1000].x - points[0].x);
      return [share, Math.min(...points.map((point) => Math.hypot(point.x - x, point.y - y)))];
    }""")


def test_ball_rests_on_simulated_landscape_in_either_well(panel_page):
    panel_page.get_by_role("button", name="Landscape").click()
    expect(panel_page.locator(".te-wells")).to_contain_text("The simulation has two wells")

    def is_ball_on_curve(low, high):
        share, distance = measure_ball(panel_page)  # one reading, as the ball and the curve move
        return low < share < high and distance < 2

    # The chain starts in the sparse well, so each click must move the ball.
    for start, share_limits in {"full": (0.95, 1.01), "empty": (0.12, 0.28)}.items():
        panel_page.get_by_role("button", name=f"From {start}").click()
        wait_until(functools.partial(is_ball_on_curve, *share_limits))


def test_fit_card_reports_degeneracy_and_fits_both_widths(panel_page):
    panel_page.locator(".te-fit select").select_option(label="Karate club")
    expect(panel_page.locator(".te-fit-verdict")).to_contain_text("sits on the barrier")
    expect(panel_page.locator(".te-goodness")).to_contain_text("200 simulated networks")
    for viewport in harness.PROJECTOR_VIEWPORT, PHONE_VIEWPORT:
        panel_page.set_viewport_size(viewport | {"height": 4000})  # bqplot resizes only in view
        panel_page.wait_for_timeout(1500)  # bqplot resizes after a delay
        assert audit.list_layout_faults(panel_page) == []
    panel_page.get_by_role("button", name="Set the sliders to the estimate").click()
    expect(locate_readout(panel_page, "N")).to_have_text("34")

    panel_page.locator(".te-fit select").select_option(label="Florentine families")
    table = panel_page.locator(".te-fit .te-scroll")
    expect(table).to_contain_text("1.67")
    assert table.evaluate("(element) => element.scrollWidth <= element.clientWidth")


def test_model_sliders_do_not_change_alpha(panel_page):
    for label, fraction in (("N", 0), ("θ", 1), ("σ", 0), ("N", 0.2), ("θ", 0)):
        harness.drag_slider(panel_page, label, fraction)
    expect(panel_page.locator(".te-loop")).to_contain_text("no jump")
    assert read_slider(panel_page, "α") == 0.15
    panel_page.get_by_role("button", name="Critical point").click()
    expect(panel_page.locator(".te-finding")).to_contain_text("0.084")
    expect(locate_readout(panel_page, "α")).to_have_text("0.084")


def test_click_in_phase_diagram_sets_sliders(panel_page):
    panel_page.get_by_role("button", name="Phase diagram").click()
    expect(panel_page.get_by_text("Inside the wedge")).to_be_visible()
    plot_area = panel_page.locator(".te-phases .plotarea_events")
    expect(plot_area).to_have_attribute("width", re.compile(r"^\d{3}"))  # set after it is shown
    box = plot_area.bounding_box()
    # The first point is inside the shaded region, and the second outside.
    for x_fraction, y_fraction in ((0.5, 0.1), (0.1, 0.7)):
        previous_theta = locate_readout(panel_page, "θ").inner_text()
        panel_page.mouse.click(
            box["x"] + x_fraction * box["width"], box["y"] + y_fraction * box["height"]
        )
        expect(locate_readout(panel_page, "θ")).not_to_have_text(previous_theta)
        assert read_slider(panel_page, "θ") == pytest.approx(3 - 4 * y_fraction, abs=0.03)
        assert read_slider(panel_page, "α") == pytest.approx(x_fraction * 20 / 48, abs=0.003)


def test_views_fit_projector_below_tab_bar(panel_page):
    for name in VIEW_TITLES:
        button = panel_page.get_by_role("button", name=name)
        button.click()
        expect(button).to_have_class(re.compile("mod-active"))
        expect(panel_page.locator(".te-plot:visible")).to_have_count(2)
        box = panel_page.locator(".te-columns").bounding_box()
        assert box["y"] + box["height"] <= PROJECTOR_HEIGHT_PIXELS - TAB_BAR_HEIGHT_PIXELS
        assert panel_page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_alpha_changes_only_on_request_when_its_range_changes(panel_page):
    def type_value(symbol, text):
        readout = locate_readout(panel_page, symbol)
        readout.fill(text)
        readout.press("Enter")

    type_value("α", "0.5")
    expect(panel_page.locator(".te-field-error")).to_contain_text("from 0 to 0.4")
    type_value("N", "200")
    panel_page.get_by_role("button", name="Bring α to the loop").click()
    expect(locate_readout(panel_page, "α")).to_have_text("0.040")
    type_value("α", "0.15")
    expect(panel_page.locator(".te-field-error")).to_contain_text("from 0 to 0.1,")

    # This α exceeds the slider's current maximum.
    panel_page.get_by_role("button", name="Classic Strauss").click()
    expect(panel_page.locator(".te-loop")).to_contain_text("up at α = 0.256")
    assert read_slider(panel_page, "α") == 0.15


def test_phone_keeps_sliders_in_view_with_every_side_view(page):
    errors = []
    page.on("console", lambda message: "<rect>" in message.text and errors.append(message.text))
    page.set_viewport_size(PHONE_VIEWPORT)
    with harness.serve_dashboard() as dashboard:
        page.goto(f"{dashboard.url}?tab=strauss&strauss.view=phases")
        expect(page.locator(".te-loop")).to_contain_text("Metropolis jumps")
        for name in VIEW_TITLES:
            button = page.get_by_role("button", name=name)
            button.click()
            expect(button).to_have_class(re.compile("mod-active"))
            figure = page.locator(".te-plot:visible").nth(1)
            figure.evaluate("figure => figure.scrollIntoView({block: 'end'})")
            expect(figure.locator(".tick").first).to_be_attached()
            expect(page.locator(".te-sliders")).to_be_in_viewport(ratio=1)
            assert audit.list_layout_faults(page) == []
        assert page.locator(".te-sliders").bounding_box()["height"] < PHONE_VIEWPORT["height"] / 8
        expect(page.locator(".te-live-picture")).to_be_in_viewport(ratio=1)
    assert errors == []


def test_lab_draws_plots_after_script_load_timeout(page, tmp_path):
    code = "from explorer.panels import StraussPanel\nStraussPanel(sweeps=20, replicas=1)"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "panel.ipynb")
    page.add_init_script(
        "const timeout = AbortSignal.timeout.bind(AbortSignal);"
        "AbortSignal.timeout = (ms) => timeout(ms === 2000 ? 0 : ms);"
    )
    with harness.serve_lab(tmp_path) as lab:
        harness.run_in_lab(page, lab, "panel.ipynb")
        expect(page.locator(".te-live td").last).to_have_text(re.compile(r"^\d{3}"))
        page.get_by_role("button", name="No transition").click()
        expect(page.locator(".te-loop")).to_contain_text("no jump")
        # With no loop, only the curve, its tail, α, the trail and the error bars can remain.
        page.wait_for_function("document.querySelectorAll('.te-branches path.line').length <= 5")
        expect(page.locator(".te-branches .dot").nth(100)).to_be_attached()
