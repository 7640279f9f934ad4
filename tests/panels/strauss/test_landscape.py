import numpy as np
import pandas as pd
import pytest

from explorer import strauss
from explorer.panels.strauss.landscape_captions import describe_transition, describe_wells
from tests.support.panel_exports import run_generated_code
from tests.support.strauss_panel import extract_text
from tests.support.waiting import wait_for_panel

NAN = np.nan
MEAN_FIELD_HEIGHTS = [90, 20, 50, 80, 50, 30, 10, 0, 90]


def create_curve(heights, **attrs):
    table = pd.DataFrame({"p": np.linspace(0, 1, len(heights)), "free_energy": heights})
    table.attrs = attrs
    return table


def read_ground(panel):
    return np.frombuffer(panel.live_view.player.ground, "<f4").reshape(2, -1)


@pytest.mark.parametrize(
    ("heights", "expected"),
    [
        (
            [90, 20, 30, 50, 40, 30, 10, 0, 90],
            "sparse network must first climb a barrier of 30, so",
        ),
        (
            [90, 0, 30, 50, 49, 48, 47, 46, 90],
            "dense network must first climb a barrier of 4.0, low",
        ),
        ([90, 0, 30, 50, 40, 30, 10, 0.5, 90], "about equally deep"),
        ([90, 60, 50, 40, 30, 20, 10, 0, 90], "simulation has one well, at p = 0.88"),
        ([90, 60, 50, 40, NAN, 20, 10, 0, 90], "simulation has one well"),
        ([90, 60, 50, NAN, NAN, 20, 10, 0, 90], "mean field has two wells"),
        (
            [90, 20, 30, 50, NAN, 30, 10, 0, 90],
            "mean field has two wells",
        ),  # the top may be missing
        ([NAN] * 9, "mean field has two wells"),
    ],
)
def test_caption_describes_planted_wells(heights, expected):
    caption = describe_wells(create_curve(MEAN_FIELD_HEIGHTS), create_curve(heights, done=1))
    assert expected in caption


def test_mean_field_caption_predicts_no_outcome():
    unfinished = create_curve([1, 0, 1], done=0.25)
    assert describe_wells(create_curve(MEAN_FIELD_HEIGHTS), unfinished).endswith("barrier of 60.")


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ({"status": "one phase"}, "narrow loop"),
        ({"alpha": NAN}, "has no value"),
        ({"barrier": NAN}, "α = 0.25 (equal-area rule: 0.2). The barrier there has not converged"),
        ({"alpha_equal": NAN}, "α = 0.25, where the barrier is 12.00 ± 0.30."),
    ],
)
def test_transition_caption_gives_only_converged_numbers(row, expected):
    values = {"alpha": 0.25, "alpha_equal": 0.2, "barrier": 12, "barrier_error": 0.3, "status": ""}
    assert expected in describe_transition(pd.DataFrame([values | row]))


@pytest.mark.slow
def test_view_code_and_methods_agree(panel, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    wait_for_panel(panel, view="landscape", n=10, alpha=0.7, seed=4, transition=True)
    view = panel.get_side_view("landscape")
    namespace = run_generated_code(panel)
    pd.testing.assert_frame_equal(namespace["simulated"], view.simulated, check_exact=True)
    np.testing.assert_array_equal(view.simulated_line.y, view.simulated.free_energy)
    np.testing.assert_array_equal(view.mean_field_line.y, namespace["theory"].free_energy)
    np.testing.assert_allclose(read_ground(panel)[1], view.simulated.free_energy, rtol=1e-6)

    alpha = float(view.transition_view.transition.alpha[0])
    assert f"alpha={alpha}" in capsys.readouterr().out
    assert f"α = {alpha:.4g}" in extract_text(view.transition_view.widget.value)
    assert "Virnau" in panel.generate_methods().bibtex
    assert (
        not wait_for_panel(panel, transition=False)
        .get_side_view("landscape")
        .transition_view.widget.value
    )


def test_large_network_has_only_mean_field(panel):
    view = wait_for_panel(panel, view="landscape", n=101, transition=True).get_side_view(
        "landscape"
    )
    assert "Above 100 nodes" in view.simulation_note.value
    assert not view.simulated_line.x.size
    assert not view.transition_view.widget.value
    curve = strauss.mean_field_free_energy(strauss.Model(101), 0.15)
    assert np.isin(view.mean_field_line.y, curve.free_energy).all()
    assert "estimate_free_energy" not in panel.generate_code()


@pytest.mark.slow
def test_unconverged_rows_are_a_gap_that_the_ball_can_cross(panel):
    view = wait_for_panel(panel, view="landscape", alpha=0.3).get_side_view("landscape")
    assert "has not converged from p =" in view.simulation_note.value
    assert np.isnan(view.simulated_line.y).any()
    assert np.isfinite(read_ground(panel)).all()


def test_zoom_fills_plot_with_barrier_and_ends_with_it(panel):
    view = wait_for_panel(panel, view="landscape", n=101, alpha=0.09, zoom=True).get_side_view(
        "landscape"
    )
    x, y = view.mean_field_line.x, view.mean_field_line.y
    roots = strauss.mean_field(strauss.Model(101), 0.09).p
    assert view.plot.x_scale.min < roots[0] < roots[1] < view.plot.x_scale.max < 0.9
    assert np.interp(roots[0], x, y) == pytest.approx(0, abs=0.1)
    assert 0.5 < np.interp(roots[1], x, y) / view.plot.y_scale.max < 1
    wait_for_panel(panel, alpha=0.2)
    assert view.plot.x_scale.max > 1
