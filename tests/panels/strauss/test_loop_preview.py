import threading

import numpy as np
import pandas as pd
import pytest

from explorer import strauss
from explorer.core.stop import Stop, Stopped
from explorer.panels import StraussPanel
from explorer.panels.strauss import parameters as parameters_module
from explorer.panels.strauss import tasks
from explorer.panels.strauss.parameters import Parameters
from explorer.presentation.strauss_plots import select_preview_rows, summarize_hysteresis_loop
from tests.panels.upload_actions import parse_view
from tests.support.strauss_panel import extract_text
from tests.support.waiting import wait_for_panel, wait_until

pytestmark = pytest.mark.usefixtures("empty_cache")


@pytest.fixture(scope="module")
def create_parameters():
    panel = StraussPanel(shown=False)
    defaults = dict(panel.settings)
    panel.close()
    return lambda **settings: Parameters.from_settings(defaults | settings)


@pytest.fixture
def always_preview(monkeypatch):
    monkeypatch.setattr(parameters_module, "_MAX_STEPS_WITHOUT_PREVIEW", 0)


def list_snapshots(parameters):
    return list(tasks.stream_hysteresis_loop(parameters, Stop()))


@pytest.mark.parametrize(
    ("settings", "has_preview"),
    [
        ({}, False),
        ({"n": 70}, False),
        ({"n": 71}, True),
        ({"n": 500}, True),
        ({"sweeps": 5000}, True),
        ({"n": 500, "sweeps": 10, "burn_in": 0, "replicas": 1}, False),
        ({"n": 200, "sweeps": 10, "burn_in": 0, "replicas": 20}, True),
    ],
)
def test_preview_length_depends_on_step_count(create_parameters, settings, has_preview):
    parameters = create_parameters(**settings)
    length = parameters.preview_length
    assert (length is not None) == has_preview
    if has_preview:
        assert 52 * sum(length) * parameters.model.n_pairs <= 4e7
        assert sum(length) <= sum(parameters.loop_length)
        assert length.burn_in >= length.sweeps


def test_short_loop_has_no_preview(create_parameters, quick_settings):
    snapshots = list_snapshots(create_parameters(**quick_settings))
    assert all(snapshot.preview is None for snapshot in snapshots)
    assert snapshots[-1].loop.attrs["done"] == 1


@pytest.mark.parametrize("n", [200, 500])
def test_preview_jumps_near_ends_of_mean_field_branches(create_parameters, n):
    parameters = create_parameters(n=n)
    snapshots = tasks.stream_hysteresis_loop(parameters, Stop())
    assert next(snapshots).preview.attrs["done"] < 1
    loop, preview = next(each for each in snapshots if each.preview.attrs["done"] == 1)
    snapshots.close()
    assert loop is None
    alphas = strauss.alpha_range(parameters.model)[::2].tolist()
    assert preview.alpha.tolist() == alphas + alphas[::-1]
    jumps = summarize_hysteresis_loop(preview).jumps
    assert set(jumps) == {"up", "down"}
    for jump in jumps.values():
        assert abs(jump.alpha - jump.branch_end) <= 2 * alphas[1]


@pytest.mark.usefixtures("always_preview")
def test_loop_after_preview_equals_sweep_and_is_cached(create_parameters, quick_settings):
    parameters = create_parameters(**quick_settings)
    expected = strauss.sweep(parameters.model, **parameters.loop_options)
    first, *_, partial, last = list_snapshots(parameters)
    assert first.loop is None
    assert partial.loop.attrs["done"] < 1
    assert partial.preview.attrs["done"] == 1
    [cached] = list_snapshots(parameters)
    for loop, preview in (last, cached):
        assert preview is None
        pd.testing.assert_frame_equal(loop, expected, check_exact=True)
        assert loop.attrs == expected.attrs


def test_stop_cancels_preview_and_caches_nothing(create_parameters, empty_cache):
    stop = Stop()
    snapshots = tasks.stream_hysteresis_loop(create_parameters(n=500), stop)
    next(snapshots)
    stop.request()
    with pytest.raises(Stopped):
        next(snapshots)
    assert list(empty_cache.rglob("results/*")) == []


@pytest.mark.parametrize(
    ("row_count", "expected_up", "expected_down"),
    [
        (0, [0, 2, 4], [4, 2, 0]),
        (2, [0, 2, 4], [4, 2, 0]),
        (3, [2, 4], [4, 2, 0]),
        (5, [], [4, 2, 0]),
        (9, [], [2, 0]),
        (10, [], []),
    ],
)
def test_select_preview_rows_drops_replaced_rows(row_count, expected_up, expected_down):
    def create_scan(alphas):
        directions = np.repeat(["up", "down"], len(alphas))
        return pd.DataFrame({"direction": directions, "alpha": alphas + alphas[::-1]})

    preview = create_scan([0, 2, 4])
    loop = create_scan([0, 1, 2, 3, 4])[:row_count] if row_count else None
    assert select_preview_rows(preview, loop, "up").alpha.tolist() == expected_up
    assert select_preview_rows(preview, loop, "down").alpha.tolist() == expected_down


def list_preview_swatches(panel):
    entries = parse_view(panel.branches_view.legend).select(".te-legend > span")
    swatches = [entry.rect for entry in entries if "Coarse preview" in entry.text]
    return [(swatch["fill"], float(swatch["opacity"])) for swatch in swatches]


@pytest.mark.usefixtures("always_preview")
def test_panel_marks_preview_and_reports_nothing_from_it(quick_settings, monkeypatch):
    can_start_loop = threading.Event()
    sweep_stream = strauss.sweep_stream

    def stream_delayed_sweep(*arguments, **options):
        wait_until(can_start_loop.is_set)
        return sweep_stream(*arguments, **options)

    monkeypatch.setattr(strauss, "sweep_stream", stream_delayed_sweep)
    panel = StraussPanel(**quick_settings)
    view = panel.branches_view.hysteresis_view
    try:
        wait_until(lambda: len(view.preview_lines["down"].x) == 26)
        with panel.context.lock:
            assert list_preview_swatches(panel) == [
                (line.colors[0], line.opacities[0]) for line in view.preview_lines.values()
            ]
            assert "coarse preview" in extract_text(view.widget.value)
            assert view.loop is None
            assert not any(len(line.x) for line in view.jump_lines.values())
            with pytest.raises(ValueError, match="still running"):
                panel.list_downloads()[0].create_result()
            sparse_q = view.preview_lines["up"].y[0]
            panel.apply(quantity="p")
            assert view.preview_lines["up"].y[0] > 2 * sparse_q
        can_start_loop.set()
        wait_for_panel(panel)
        assert not any(len(line.x) for line in view.preview_lines.values())
        assert not list_preview_swatches(panel)
        assert "Metropolis jumps" in extract_text(view.widget.value)
    finally:
        can_start_loop.set()
        panel.close()
