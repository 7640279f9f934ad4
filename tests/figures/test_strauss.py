import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from explorer import strauss
from explorer.figures.strauss import (
    backbone_figure,
    branches_figure,
    chain_figure,
    consistency_figure,
    family_figure,
    phase_figure,
)
from explorer.strauss import Model


def get_artist(figure, label):
    axes = figure.axes[0]
    artists = [*axes.get_children(), *axes.containers]
    [artist] = [artist for artist in artists if artist.get_label() == label]
    return artist


def get_legend_labels(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def assert_line_data(line, x, y):
    assert_array_equal(line.get_xydata(), np.column_stack([x, y]))


def assert_branch_lines(lines, curve, quantity):
    for line, (_, branch) in zip(lines, curve.groupby("branch"), strict=True):
        assert_line_data(line, branch.alpha, branch[quantity])
        assert line.get_linestyle() == ("-" if branch.stable.all() else "--")


@pytest.mark.parametrize("quantity", ["p", "q", "r"])
def test_branches_figure_plots_branches_and_coexistence(quantity):
    curve = strauss.branches(Model())
    figure = branches_figure(curve, quantity=quantity)
    assert_branch_lines(figure.axes[0].lines[:3], curve, quantity)
    band = get_artist(figure, "Coexistence")
    assert_allclose(band.get_bbox().intervalx, strauss.coexistence(Model()))
    assert set(get_artist(figure, "Equally likely").get_xdata()) == {strauss.equal_area(Model())}
    assert figure.attrs == curve.attrs | {"quantity": quantity}


def test_branches_figure_omits_coexistence_for_single_branch():
    curve = strauss.branches(Model(theta=0.5))
    figure = branches_figure(curve)
    assert_branch_lines(figure.axes[0].lines, curve, "q")
    assert get_legend_labels(figure) == ["Mean field, stable"]


@pytest.mark.parametrize(("direction", "marker"), [("up", "^"), ("down", "v")])
def test_branches_figure_plots_hysteresis_loop(direction, marker):
    loop = strauss.sweep(Model(), replicas=3, sweeps=20, burn_in=0, seed=1)
    figure = branches_figure(strauss.branches(Model()), loop, quantity="r")
    summary = strauss.loop_summary(loop).query("direction == @direction")

    on_branch = summary[summary.branch != "between"]
    points, _, [error_bars] = get_artist(figure, f"Metropolis {direction}").lines
    assert_line_data(points, on_branch.alpha, on_branch.r)
    assert points.get_marker() == marker
    half_lengths = [np.ptp(bar[:, 1]) / 2 for bar in error_bars.get_segments() if len(bar)]
    assert_allclose(half_lengths, on_branch.r_error.dropna(), atol=1e-12)

    between = summary[summary.branch == "between"]
    assert_line_data(get_artist(figure, f"Between branches, {direction}"), between.alpha, between.r)

    median_jump = strauss.jumps(loop).query("direction == @direction").alpha.median()
    assert set(get_artist(figure, f"Median jump {direction}").get_xdata()) == {median_jump}


def test_branches_figure_rejects_unknown_quantity():
    with pytest.raises(ValueError, match="quantity must be one of p, q, r; got 'stable'"):
        branches_figure(strauss.branches(Model()), quantity="stable")


def test_family_figure_plots_each_model_in_own_color():
    family = strauss.branch_family([Model(theta=2), Model(theta=0.5)])
    figure = family_figure(family, quantity="p")
    lines = figure.axes[0].lines
    assert_branch_lines(lines[:3], family[family.theta == 2], "p")
    assert_branch_lines(lines[3:], family[family.theta == 0.5], "p")
    colors = [line.get_color() for line in lines]
    assert colors[0] == colors[1] == colors[2] != colors[3]
    assert get_legend_labels(figure) == [r"$\bar\theta$ = 2", r"$\bar\theta$ = 0.5"]
    assert figure.attrs == {
        "model": "strauss",
        "n": 50,
        "quantity": "p",
        "curves": "θ̄ = 2; θ̄ = 0.5",
    }


def test_phase_figure_plots_regions_critical_points_and_path():
    diagrams = [strauss.phase_diagram(50, sigma=sigma) for sigma in (1, 0)]
    path = strauss.critical_path(50, sigmas=[0, 1])
    figure = phase_figure(diagrams, path)
    *critical_points, path_line = figure.axes[0].lines
    for diagram, critical_point in zip(diagrams, critical_points, strict=True):
        [polygon] = get_artist(figure, f"Coexistence, σ = {diagram.attrs['sigma']:g}").get_paths()
        low_side = set(zip(diagram.alpha_low, diagram.theta, strict=True))
        high_side = set(zip(diagram.alpha_high, diagram.theta, strict=True))
        assert set(map(tuple, polygon.vertices)) == low_side | high_side
        assert_line_data(critical_point, diagram.alpha_low[:1], diagram.theta[:1])
    assert_line_data(path_line, path.alpha, path.theta)
    assert path_line.get_label().endswith("from 0 to 1")
    assert get_legend_labels(phase_figure(diagrams))[-1] == "Critical point"


def test_phase_figure_accepts_single_diagram():
    diagram = strauss.phase_diagram(50, sigma=0)
    figure = phase_figure(diagram)
    assert figure.attrs == {"model": "strauss", "n": 50, "sigmas": "0"}
    assert get_legend_labels(figure) == ["Coexistence, σ = 0", "Critical point"]
    assert_line_data(figure.axes[0].lines[0], diagram.alpha_low[:1], diagram.theta[:1])


def test_consistency_figure_plots_curve_diagonal_and_roots():
    curve = strauss.self_consistency(Model(), 0.15)
    roots = strauss.mean_field(Model(), 0.15)
    figure = consistency_figure(curve, roots)
    assert_line_data(get_artist(figure, "Mean field"), curve.q, curve.right_side)
    assert_line_data(get_artist(figure, "The two agree"), [0, 1], [0, 1])
    assert_line_data(get_artist(figure, "Stable solution"), roots.q[[0, 2]], roots.q[[0, 2]])
    unstable_points = get_artist(figure, "Unstable solution")
    assert_line_data(unstable_points, roots.q[[1]], roots.q[[1]])
    assert unstable_points.get_markerfacecolor() == "white"


@pytest.mark.parametrize(("sigma", "expected_marker"), [(2, ""), (0, "_")])
def test_backbone_figure_plots_simulated_and_predicted_occupancy(sigma, expected_marker):
    links = strauss.backbone(Model(20, sigma=sigma), 0.1, sweeps=50, seed=1)
    figure = backbone_figure(links)
    assert_line_data(get_artist(figure, "Metropolis, one pair each"), links.cost, links.simulated)
    prediction = get_artist(figure, "Mean field")
    assert_line_data(prediction, links.cost, links.predicted)
    assert prediction.get_marker() == expected_marker


def test_chain_figure_plots_trace_and_adjacency():
    run = strauss.simulate(Model(20), 0.1, sweeps=50, seed=1)
    trace_axes, matrix_axes = chain_figure(run.trace, run.adjacency, quantity="p").axes
    assert_line_data(trace_axes.lines[0], np.arange(1, 51), run.trace.p)
    assert_array_equal(matrix_axes.images[0].get_array(), run.adjacency)

    trace = run.trace.assign(sweep=25 * np.arange(50))
    assert_line_data(chain_figure(trace, run.adjacency).axes[0].lines[0], trace.sweep, trace.q)
