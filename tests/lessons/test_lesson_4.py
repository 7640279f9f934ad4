import re

import numpy as np
import pytest

from explorer import strauss
from tests.support.lessons import read_lesson_text, run_lesson
from tests.support.strauss_panel import continue_chain, extract_text, list_visible_texts
from tests.support.waiting import wait_for_panel, wait_until

pytestmark = pytest.mark.slow

TEXT = read_lesson_text(4)
ANSWER_WORDS = re.compile("hysteresis|loop|jump|metasta|coexist|mean field|metropolis|narrow", re.I)


@pytest.fixture
def panels():
    with run_lesson(4) as lesson:
        yield [wait_for_panel(panel) for panel in lesson.panels]


def get_band(panel, **settings):
    return wait_for_panel(panel, **settings).branches_view.coexistence_band.x[:2]


def get_jump(panel, direction, **settings):
    view = wait_for_panel(panel, **settings).branches_view.hysteresis_view
    return view.jump_lines[direction].x[0]


def test_first_panel_shows_only_live_network_until_revealed(panels):
    panel = panels[0]
    view = panel.branches_view
    for settings in ({}, {"n": 100, "alpha": 0.05}):
        wait_for_panel(panel, **settings)
        assert not ANSWER_WORDS.search(" ".join(list_visible_texts(panel)))
    visible_marks = [mark for mark in view.plot.figure.marks if mark.visible]
    assert visible_marks == [view.live_trail, view.live_point]

    assert f"press *{panel.reveal_button.description}*" in TEXT
    panel.reveal_button.click()
    texts = list_visible_texts(panel)
    assert {"Why three solutions", "Phase diagram", "Backbone"} <= set(texts)
    assert "Metropolis jumps" in " ".join(texts)
    assert view.stable_line.visible
    assert view.coexistence_band.visible


def test_answers_are_folded(panels):
    prose = re.sub("<details>.*?</details>", "", TEXT.partition("## Exercises")[0])
    assert not ANSWER_WORDS.search(prose)
    assert not re.search("(?i)narrow|shrink|cheapest", " ".join(list_visible_texts(panels[1])))


def test_all_live_networks_run(panels):
    assert "*live network* of 50 people, which is running now" in TEXT
    for panel in panels[:3]:
        wait_until(
            lambda panel=panel: (
                panel.live_view.frame and panel.live_view.frame.get_latest("sweep") > 0
            )
        )
        assert len(panel.live_view.frame.adjacency) == 50


def test_dragging_alpha_traces_loop(panels):
    panel = panels[0]
    alphas = np.linspace(0, panel.alpha_slider.slider.max, 81)
    rising = continue_chain(wait_until(lambda: panel.live_view.frame), alphas)
    falling = continue_chain(rising[-1], alphas[::-1])[::-1]
    fill_index, empty_index = (
        np.argmax([frame.get_latest("q") > 0.5 for frame in frames]) for frames in (rising, falling)
    )
    assert "the dense network holds on long after the point where it formed" in TEXT
    assert 0 < 2 * alphas[empty_index] < alphas[fill_index]

    assert "each link still closes dozens of triangles" in TEXT
    adjacency = falling[empty_index].adjacency.astype(int)
    assert (adjacency @ adjacency)[adjacency == 1].mean() > 24


def test_self_consistency_has_two_stable_crossings_around_an_unstable_one(panels):
    assert "set α near 0.2" in TEXT
    view = wait_for_panel(panels[0], view="consistency", alpha=0.2).get_side_view("consistency")
    (sparse_q, dense_q), (middle_q,) = view.stable_points.x, view.unstable_points.x
    assert sparse_q < 0.1 < middle_q < 0.9 < dense_q


def test_band_shrinks_from_both_sides(panels):
    panel = panels[1]
    (low, high), (new_low, new_high) = get_band(panel), get_band(panel, sigma=2)
    assert low < new_low < new_high < high
    assert f"α = {low:.3f}–{high:.3f} at σ = 0 to {new_low:.3f}–{new_high:.3f} at σ = 2" in TEXT
    assert "The pinned curve stays at σ = 0" in TEXT
    assert panel.get_parameters().pins == (strauss.Model(sigma=0),)


def test_cheap_links_outlast_dear_ones_in_both_states(panels):
    assert "Cheap links exist even in the sparse state" in TEXT
    assert "Dear links drop out of the dense state early" in TEXT
    for start, is_dense in (("empty", False), ("full", True)):
        panel = wait_for_panel(panels[1], sigma=2, view="backbone", start=start)
        occupancy = panel.get_side_view("backbone").links.simulated  # by rising cost
        assert (occupancy.mean() > 0.5) == is_dense
        assert occupancy.iloc[0] > 0.9
        assert occupancy.iloc[-1] < 0.5


def test_critical_points_match_phase_diagram(panels):
    panel = panels[1]
    points = {}
    for sigma in (0, 3, 1):
        view = wait_for_panel(panel, view="phases", sigma=sigma).get_side_view("phases")
        points[sigma] = view.critical_points.x[0], view.critical_points.y[0]
    assert f"At θ̄ ≈ {points[1][1]:.2f} and α ≈ {points[1][0]:.3f}" in TEXT
    assert f"from θ̄ ≈ {points[0][1]:.2f} at σ = 0 to {points[3][1]:.2f} at σ = 3" in TEXT
    assert get_band(panel, theta=0.98).size
    assert not get_band(panel, theta=0.97).size
    assert "no jump" in extract_text(panel.branches_view.hysteresis_view.widget.value)


def test_simulation_jumps_early_and_at_half_alpha_for_double_n(panels):
    panel = panels[1]
    assert "usually jumps before the theory's line ends" in TEXT
    for sigma in (2, 1, 0):
        assert get_jump(panel, "up", sigma=sigma) < get_band(panel)[1]
    small_jump, large_jump = get_jump(panel, "up"), get_jump(panel, "up", n=100)
    assert f"moves from α ≈ {small_jump:.2f} to {large_jump:.2f} as N goes from 50 to 100" in TEXT


def test_barrier_goes_with_alpha_and_with_sigma(panels):
    panel = panels[2]
    view = panel.get_side_view("landscape")
    assert "is about 72 high" in TEXT
    assert "a sparse network must first climb a barrier of 72" in extract_text(view.note.value)
    assert "equally deep, which is near α = 0.13" in TEXT
    assert round(strauss.locate_transition(panel.get_parameters().model, seed=1).alpha, 2) == 0.13
    assert "by α = 0.2 it is gone" in TEXT
    assert "at σ = 3 only one well is left" in TEXT
    for settings in {"alpha": 0.2}, {"alpha": 0.15, "sigma": 3}:
        wait_for_panel(panel, **settings)
        assert "The simulation has one well" in extract_text(view.note.value)


def test_families_fit_and_club_is_degenerate(panels):
    fit = wait_for_panel(panels[3], graph="florentine").fit_view.result.fit
    assert f"at θ̄ ≈ {fit.theta:.1f} and α ≈ {fit.alpha:.2f}" in TEXT
    assert fit.table.low[1] < 0 < fit.table.high[1]
    assert f"so {fit.attrs['triangle_count']} triangles are no evidence" in TEXT
    assert not fit.degenerate

    fit = wait_for_panel(panels[3], graph="karate").fit_view.result.fit
    assert fit.degenerate
    assert "It has {link_count} links and {triangle_count} triangles".format(**fit.attrs) in TEXT
    sparse, dense = re.findall(r"about (\d+)", fit.verdict)
    assert f"at about {sparse} links and at all {dense}" in TEXT
