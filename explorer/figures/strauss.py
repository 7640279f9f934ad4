"""Figures of the Strauss model, from the tables of `explorer.strauss`."""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from explorer.core.array_types import Array
from explorer.figures.base import SMALL_FONT_POINTS, ResultFigure
from explorer.figures.strauss_parts import (
    CURVE_MARKERS,
    add_legend,
    create_figure,
    draw_region,
    format_parameters,
    get_line_options,
)
from explorer.figures.validation import validate_not_empty, validate_table
from explorer.presentation import palette, strauss_plots
from explorer.presentation.strauss_plots import SeriesStyle

_MAX_LEGEND_LINE_LENGTH = 26  # a wider legend would shrink the axes
_MAX_VECTOR_POINTS = 5000  # more points are rasterized, to keep SVG and PDF files small
_PHASE_LABEL_POSITIONS = ((0.03, 0.9), (0.85, 0.08))  # in fractions of the axes
_ALPHA_LIMIT_FACTOR = 2.5  # the phase diagram's x limit, as a multiple of the largest alpha_low
# These keep series distinct in grayscale.
_MARKER_SPACING = 0.12  # as a fraction of the axes' diagonal
_REGION_HATCHES = ("", "///", "\\\\\\", "...", "---", "|||")
_JUMP_LINE_STYLES = {"up": ":", "down": "-."}
# Width and height.
_CHAIN_FIGURE_SIZE_INCHES = (7.0, 3.0)


def branches_figure(
    curve: pd.DataFrame, sweep: pd.DataFrame | None = None, *, quantity: str = "q"
) -> ResultFigure:
    """Plot the mean-field branches against α, optionally with a simulated hysteresis loop.

    Parameters
    ----------
    curve : pandas.DataFrame
        A result of `strauss.branches`.
    sweep : pandas.DataFrame, optional
        A result of `strauss.sweep`. Its averages and median jumps are drawn over the curve.
    quantity : {"q", "p", "r"}
        The density on the y axis.

    Returns
    -------
    matplotlib.figure.Figure
        Its `attrs` hold the settings of both tables.

    Raises
    ------
    ValueError
        If `quantity` is unknown.

    Examples
    --------
    >>> from explorer import strauss
    >>> figure = branches_figure(strauss.branches(strauss.Model()), quantity="r")
    >>> figure.axes[0].get_ylabel()
    'r, the density of triangles'
    """
    validate_table("curve", curve, "strauss.branches", "alpha", "branch", "stable")
    if sweep is not None:
        validate_table(
            "sweep", sweep, "strauss.sweep", "alpha", "direction", "replica", attrs=["n"]
        )
    sweep_attrs = {} if sweep is None else sweep.attrs
    attrs = curve.attrs | sweep_attrs | {"quantity": quantity}
    y_label = strauss_plots.format_density_label(quantity)
    figure, axes = create_figure(attrs, strauss_plots.ALPHA_LABEL, y_label)
    _draw_branches(axes, curve, quantity, strauss_plots.STABLE_BRANCH)
    if "alpha_equal" in attrs:
        _add_legend_entry(axes, strauss_plots.UNSTABLE_BRANCH)
        _draw_coexistence(axes, attrs)
    if sweep is not None:
        _draw_hysteresis_loop(axes, sweep, quantity)
    axes.set(xlim=(0, None), ylim=strauss_plots.DENSITY_LIMITS)
    add_legend(figure)
    return figure


def family_figure(family: pd.DataFrame, *, quantity: str = "q") -> ResultFigure:
    """Plot the mean-field branches of several models. Unstable branches are dashed.

    Parameters
    ----------
    family : pandas.DataFrame
        A result of `strauss.branch_family`.
    quantity : {"q", "p", "r"}
        The density on the y axis.

    Returns
    -------
    matplotlib.figure.Figure
        Its `attrs` hold the labels of the curves, and `n` and `theta` if all models share them.

    Raises
    ------
    ValueError
        If `quantity` is unknown.

    Examples
    --------
    >>> from explorer import strauss
    >>> family = strauss.branch_family(strauss.Model(sigma=sigma) for sigma in (0, 2))
    >>> family_figure(family).attrs["curves"]
    'σ = 0; σ = 2'
    """
    validate_table("family", family, "strauss.branch_family", "n", "theta", "sigma", "branch")
    validate_not_empty("family", family)
    curves = strauss_plots.label_family_curves(family)
    shared_parameters = {
        name: family[name].tolist()[0] for name in ("n", "theta") if family[name].nunique() == 1
    }
    attrs = family.attrs | shared_parameters | {"quantity": quantity, "curves": "; ".join(curves)}
    y_label = strauss_plots.format_density_label(quantity)
    figure, axes = create_figure(attrs, strauss_plots.ALPHA_LABEL, y_label)
    colors = cycle([*palette.SERIES, palette.FOREGROUND])
    for (label, curve), color, marker in zip(
        curves.items(), colors, cycle(CURVE_MARKERS), strict=False
    ):
        style = strauss_plots.STABLE_BRANCH._replace(color=color, label=label)
        markers = {"marker": marker, "markersize": 4, "markevery": _MARKER_SPACING}
        _draw_branches(axes, curve, quantity, style, **markers)
    axes.set(xlim=(0, family.alpha.max()), ylim=strauss_plots.DENSITY_LIMITS)
    add_legend(figure)
    return figure


def phase_figure(
    diagrams: pd.DataFrame | Sequence[pd.DataFrame], path: pd.DataFrame | None = None
) -> ResultFigure:
    """Plot coexistence regions in the (α, θ̄) plane.

    Parameters
    ----------
    diagrams : pandas.DataFrame or sequence of pandas.DataFrame
        One or more results of `strauss.phase_diagram`, all for the same `n`.
    path : pandas.DataFrame, optional
        A result of `strauss.critical_path`.

    Returns
    -------
    matplotlib.figure.Figure
        Its `attrs` hold `n` and the σ of each region.

    Examples
    --------
    >>> from explorer import strauss
    >>> phase_figure([strauss.phase_diagram(50, sigma=0)]).attrs
    {'model': 'strauss', 'n': 50, 'sigmas': '0'}
    """
    if not isinstance(diagrams, Sequence):
        diagrams = [diagrams]
    if not diagrams:
        raise ValueError("diagrams must contain at least one phase diagram; got none.")
    for diagram in diagrams:
        validate_table(
            "diagrams", diagram, "strauss.phase_diagram", "theta", "alpha_low", attrs=["n", "sigma"]
        )
        validate_not_empty("diagrams", diagram)
    if path is not None:
        validate_table("path", path, "strauss.critical_path", "sigma", "alpha", "theta")
    sigmas = ", ".join(f"{diagram.attrs['sigma']:g}" for diagram in diagrams)
    attrs = {"model": "strauss", "n": diagrams[0].attrs["n"], "sigmas": sigmas}
    figure, axes = create_figure(attrs, strauss_plots.ALPHA_LABEL, strauss_plots.THETA_LABEL)
    for diagram, color, hatch in zip(
        diagrams, cycle(strauss_plots.REGION_COLORS), cycle(_REGION_HATCHES), strict=False
    ):
        draw_region(axes, diagram, color, hatch)
    if path is None:
        _add_legend_entry(axes, strauss_plots.CRITICAL_POINT)
    else:
        style = strauss_plots.create_critical_path_style(path.sigma.min(), path.sigma.max())
        label = textwrap.fill(style.label, _MAX_LEGEND_LINE_LENGTH)
        axes.plot(path.alpha, path.theta, **get_line_options(style, label=label))
    axes.set_xlim(0, _ALPHA_LIMIT_FACTOR * max(diagram.alpha_low.max() for diagram in diagrams))
    axes.set_ylim(0, max(diagram.theta.max() for diagram in diagrams))
    for (x, y), label in zip(_PHASE_LABEL_POSITIONS, strauss_plots.PHASE_LABELS, strict=True):
        axes.text(x, y, label, transform=axes.transAxes, fontsize=SMALL_FONT_POINTS, style="italic")
    add_legend(figure)
    return figure


def consistency_figure(curve: pd.DataFrame, roots: pd.DataFrame) -> ResultFigure:
    """Plot the right side of the equation for q against the diagonal, and mark the roots.

    Parameters
    ----------
    curve : pandas.DataFrame
        A result of `strauss.self_consistency`.
    roots : pandas.DataFrame
        The result of `strauss.mean_field` for the same model and α.

    Returns
    -------
    matplotlib.figure.Figure
        Its `attrs` are those of `curve`.

    Examples
    --------
    >>> from explorer import strauss
    >>> model = strauss.Model()
    >>> curve = strauss.self_consistency(model, 0.15)
    >>> consistency_figure(curve, strauss.mean_field(model, 0.15)).axes[0].get_xlabel()
    'q assumed'
    """
    validate_table("curve", curve, "strauss.self_consistency", "q", "right_side")
    validate_table("roots", roots, "strauss.mean_field", "q", "stable")
    figure, axes = create_figure(
        curve.attrs, strauss_plots.ASSUMED_Q_LABEL, strauss_plots.RESULTING_Q_LABEL
    )
    axes.plot([0, 1], [0, 1], **get_line_options(strauss_plots.DIAGONAL, linewidth=1))
    axes.plot(curve.q, curve.right_side, **get_line_options(strauss_plots.MEAN_FIELD))
    for is_stable, group in roots.groupby("stable"):
        style = strauss_plots.STABLE_ROOT if is_stable else strauss_plots.UNSTABLE_ROOT
        axes.plot(group.q, group.q, **get_line_options(style))
    add_legend(figure)
    return figure


def backbone_figure(links: pd.DataFrame) -> ResultFigure:
    """Plot the fraction of time for which each link is present, against its cost.

    Parameters
    ----------
    links : pandas.DataFrame
        A result of `strauss.backbone`.

    Returns
    -------
    matplotlib.figure.Figure
        Its `attrs` are those of `links`.

    Examples
    --------
    >>> from explorer import strauss
    >>> links = strauss.backbone(strauss.Model(20), 0.1, sweeps=50, seed=1)
    >>> backbone_figure(links).axes[0].get_ylabel()
    'Share of time present'
    """
    validate_table("links", links, "strauss.backbone", "cost", "simulated", "predicted")
    figure, axes = create_figure(
        links.attrs, strauss_plots.COST_LABEL, strauss_plots.OCCUPANCY_LABEL
    )
    point_options = get_line_options(strauss_plots.LINK_OCCUPANCY, marker=".", markersize=3)
    is_rasterized = len(links) > _MAX_VECTOR_POINTS
    axes.plot(links.cost, links.simulated, rasterized=is_rasterized, **point_options)
    # If all costs are equal the line has zero length, and only a marker is visible.
    marker = "_" if links.cost.nunique() == 1 else ""
    line_options = get_line_options(strauss_plots.MEAN_FIELD, marker=marker)
    axes.plot(links.cost, links.predicted, **line_options)
    axes.axvline(0, color=palette.MUTED, linestyle=":", linewidth=1)
    axes.set_ylim(strauss_plots.DENSITY_LIMITS)
    add_legend(figure)
    return figure


def chain_figure(trace: pd.DataFrame, adjacency: Array, *, quantity: str = "q") -> ResultFigure:
    """Plot the time series of a chain beside its final adjacency matrix.

    Parameters
    ----------
    trace : pandas.DataFrame
        Columns p, q and r, such as `Run.trace`. Without a `sweep` column, rows count from 1.
    adjacency : bool array of shape (n, n)
        The final graph, such as `Run.adjacency`.
    quantity : {"q", "p", "r"}
        The density on the y axis.

    Returns
    -------
    matplotlib.figure.Figure
        Its `attrs` hold those of `trace`.

    Raises
    ------
    ValueError
        If `quantity` is unknown.

    Examples
    --------
    >>> from explorer import strauss
    >>> run = strauss.simulate(strauss.Model(20), 0.1, sweeps=50, seed=1)
    >>> [axes.get_xlabel() for axes in chain_figure(run.trace, run.adjacency).axes]
    ['Sweep', 'Node j']
    """
    y_label = strauss_plots.format_density_label(quantity)
    validate_table("trace", trace, "strauss.simulate(...).trace", quantity)
    if np.ndim(adjacency) != 2:
        raise ValueError(
            f"adjacency must be a matrix, such as Run.adjacency; got {type(adjacency).__name__}."
        )
    figure = ResultFigure(*_CHAIN_FIGURE_SIZE_INCHES, trace.attrs | {"quantity": quantity})
    grid = figure.add_gridspec(1, 2, width_ratios=[3, 2])

    trace_axes = figure.add_labeled_axes(grid[0], x="Sweep", y=y_label)
    sweeps = trace.get("sweep", np.arange(len(trace)) + 1)
    trace_axes.plot(sweeps, trace[quantity], **get_line_options(strauss_plots.CHAIN_TRACE))
    title = f"At the end: {format_parameters(trace.attrs)}"
    trace_axes.set_title(title, fontsize=SMALL_FONT_POINTS)
    trace_axes.set_ylim(strauss_plots.DENSITY_LIMITS)

    matrix_axes = figure.add_labeled_axes(grid[1], x="Node j", y="Node i")
    colormap = ListedColormap(["white", strauss_plots.LINK.color])
    matrix_axes.imshow(adjacency, cmap=colormap, vmin=0, vmax=1, interpolation="nearest")
    matrix_axes.locator_params(integer=True)
    return figure


def _add_legend_entry(axes: Axes, style: SeriesStyle) -> None:
    axes.plot([], [], **get_line_options(style))


def _draw_branches(
    axes: Axes, curve: pd.DataFrame, quantity: str, style: SeriesStyle, **overrides: Any
) -> None:
    """Draw each branch of `curve`, with `style` if it is stable. Only the first has a label."""
    for branch_index, branch in curve.groupby("branch"):
        shape = style.shape if branch.stable.all() else strauss_plots.UNSTABLE_BRANCH.shape
        label = style.label if branch_index == 0 else ""
        options = get_line_options(SeriesStyle(shape, style.color, label), **overrides)
        axes.plot(branch.alpha, branch[quantity], **options)


def _draw_coexistence(axes: Axes, attrs: Mapping[Any, Any]) -> None:
    axes.axvspan(
        attrs["alpha_low"],
        attrs["alpha_high"],
        color=strauss_plots.COEXISTENCE.color,
        alpha=strauss_plots.COEXISTENCE_OPACITY,
        linewidth=0,
        label=strauss_plots.COEXISTENCE.label,
    )
    axes.axvline(attrs["alpha_equal"], **get_line_options(strauss_plots.EQUAL_AREA, linewidth=1))


def _draw_hysteresis_loop(axes: Axes, loop: pd.DataFrame, quantity: str) -> None:
    for direction, series in strauss_plots.split_hysteresis_loop(loop).items():
        style = strauss_plots.DIRECTIONS[direction]
        points = series.on_branch
        options = get_line_options(style, markersize=4, elinewidth=0.8)
        axes.errorbar(points.alpha, points[quantity], points[f"{quantity}_error"], **options)
        if not series.between_branches.empty:
            points = series.between_branches
            label = f"{strauss_plots.BETWEEN_BRANCHES.label}, {direction}"
            options = get_line_options(style, label=label, markersize=4, fillstyle="none")
            axes.plot(points.alpha, points[quantity], **options)
        if series.jump is not None:
            label = f"{strauss_plots.MEDIAN_JUMP.label} {direction}"
            options = get_line_options(strauss_plots.MEDIAN_JUMP, color=style.color, label=label)
            options["linestyle"] = _JUMP_LINE_STYLES[direction]
            axes.axvline(series.jump.alpha, **options)
