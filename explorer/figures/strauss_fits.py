"""Figures of a fit of the Strauss model to an observed graph."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from explorer.figures.base import ResultFigure
from explorer.figures.strauss_parts import (
    BAND_OPACITY,
    convert_to_mathtext,
    draw_region,
    get_line_options,
)
from explorer.figures.validation import validate_not_empty, validate_result, validate_table
from explorer.presentation import strauss_landscapes, strauss_plots
from explorer.presentation.strauss_landscapes import (
    OBSERVED_DISTRIBUTION,
    SIMULATED_MEAN,
    SIMULATED_RANGE,
)
from explorer.presentation.strauss_methods import describe_estimator, get_graph_credit
from explorer.strauss.fitting.fit import METHOD_TITLES, Fit

_FIGURE_SIZE_INCHES = (7.4, 3.3)
_LEGEND_HEIGHT_RATIO = 0.001  # the legend hangs below an empty row of the grid
_MAX_MARKED_POINTS = 40
_MAX_DISTANCE_TICKS = 4
_NO_PATH_OFFSET = 0.3  # as a fraction of the longest distance


def fit_figure(fit: Fit) -> ResultFigure:
    """Plot the estimate on the phase diagram, and the observed density on its landscape.

    Parameters
    ----------
    fit : strauss.Fit
        A result of `strauss.fit_model`. The caption is its verdict, which says if it is degenerate.

    Returns
    -------
    matplotlib.figure.Figure
        Its `attrs` are those of `fit`.

    Examples
    --------
    >>> from explorer import strauss
    >>> fit_figure(strauss.fit_model("karate", seed=1)).get_suptitle()
    'Karate club: degenerate fit'
    """
    validate_result("fit", fit, Fit, "strauss.fit_model")
    labels = [
        (strauss_plots.ALPHA_LABEL, convert_to_mathtext(strauss_plots.THETA_LABEL)),
        (strauss_plots.format_density_label("p"), strauss_landscapes.RELATIVE_FREE_ENERGY_LABEL),
    ]
    figure, (phase_axes, landscape_axes) = _create_figure(fit.attrs, labels)
    _draw_estimate(phase_axes, fit)

    landscape = strauss_landscapes.compute_fit_landscape(fit)
    curve = landscape.curve
    landscape_axes.plot(curve.p, curve.free_energy, **get_line_options(strauss_plots.MEAN_FIELD))
    options = get_line_options(strauss_landscapes.OBSERVED_DENSITY, marker="s")
    landscape_axes.plot(fit.p, landscape.observed_free_energy, **options)
    landscape_axes.set(xlim=landscape.p_limits, ylim=landscape.free_energy_limits)
    landscape_axes.locator_params(axis="x", nbins=5)

    _add_legend(figure, [phase_axes, landscape_axes])
    figure.set_caption(filter(None, [fit.verdict, landscape.offscreen_note]))
    return figure


def goodness_figure(table: pd.DataFrame) -> ResultFigure:
    """Plot the observed degrees, shared partners and distances over those of simulated graphs.

    Parameters
    ----------
    table : pandas.DataFrame
        A result of `Fit.check_goodness`.

    Returns
    -------
    matplotlib.figure.Figure
        Its `attrs` are those of `table`.

    Examples
    --------
    >>> from explorer import strauss
    >>> table = strauss.fit_model("florentine", seed=1).check_goodness(seed=1)
    >>> [axes.get_xlabel() for axes in goodness_figure(table).axes[:3]]
    ['Degree', 'Shared partners', 'Distance']
    """
    validate_table(
        "table", table, "Fit.check_goodness", "statistic", "value", "observed", attrs=["network"]
    )
    validate_not_empty("table", table)
    distributions = dict(list(table.groupby("statistic", sort=False)))
    labels = [strauss_landscapes.GOODNESS_LABELS[str(name)] for name in distributions]
    figure, all_axes = _create_figure(table.attrs, labels)
    for axes, rows in zip(all_axes, distributions.values(), strict=True):
        is_finite = rows.value < math.inf
        _draw_distribution(axes, rows[is_finite])
        if not is_finite.all():
            _draw_unreachable_pairs(axes, rows[~is_finite], rows.value[is_finite].max())
    figure.align_xlabels(all_axes)
    _add_legend(figure, all_axes[:1])
    sample_note = f"{table.attrs['samples']:,} graphs were simulated at the estimate."
    figure.set_caption([f"{sample_note} {describe_estimator(table.attrs)}"])
    return figure


def _create_figure(
    attrs: Mapping[Any, Any], labels: Sequence[tuple[str, str]]
) -> tuple[ResultFigure, list[Axes]]:
    """Create a row of axes, one for each x and y label, under the graph's title."""
    figure = ResultFigure(*_FIGURE_SIZE_INCHES, attrs)
    title, _ = get_graph_credit(attrs)
    outcome = "degenerate fit" if attrs["degenerate"] else METHOD_TITLES[attrs["method"]]
    figure.set_heading(f"{title}: {outcome}")
    grid = figure.add_gridspec(2, len(labels), height_ratios=[1, _LEGEND_HEIGHT_RATIO])
    return figure, [
        figure.add_labeled_axes(grid[0, index], x=x, y=y) for index, (x, y) in enumerate(labels)
    ]


def _add_legend(figure: ResultFigure, all_axes: Sequence[Axes]) -> None:
    figure.add_legend([item for axes in all_axes for item in axes.get_legend_handles_labels()[0]])


def _draw_estimate(axes: Axes, fit: Fit) -> None:
    phases = strauss_landscapes.compute_fit_phases(fit)
    draw_region(
        axes, phases.region, strauss_plots.COEXISTENCE.color, "", strauss_plots.CRITICAL_POINT.label
    )
    style = strauss_landscapes.ESTIMATE
    (left, right), (bottom, top) = phases.alpha_limits, phases.theta_limits
    if math.isnan(fit.alpha_error):
        axes.plot(fit.alpha, fit.theta, **get_line_options(style))
    else:
        options = get_line_options(style, label=f"{style.label} ± 1 SE", elinewidth=0.8)
        axes.errorbar(fit.alpha, fit.theta, fit.theta_error, fit.alpha_error, **options)
        left = min(left, fit.alpha - fit.alpha_error)
        right = max(right, fit.alpha + fit.alpha_error)
        bottom = min(bottom, fit.theta - fit.theta_error)  # the region is traced only up to `top`
    axes.set(xlim=(left, right), ylim=(bottom, top))
    axes.locator_params(axis="x", nbins=5)


def _draw_distribution(axes: Axes, rows: pd.DataFrame) -> None:
    # A dense graph has a long run of values that no graph takes.
    rows = rows[(rows.observed + rows["mean"]).cumsum() > 0]
    marker = "o" if len(rows) <= _MAX_MARKED_POINTS else ""
    axes.fill_between(
        rows.value,
        rows.low,
        rows.high,
        color=SIMULATED_RANGE.color,
        alpha=BAND_OPACITY,
        linewidth=0,
        label=SIMULATED_RANGE.label,
    )
    for column, style in ("mean", SIMULATED_MEAN), ("observed", OBSERVED_DISTRIBUTION):
        options = get_line_options(style, marker=marker, markersize=3, linewidth=1.2)
        axes.plot(rows.value, rows[column], **options)
    axes.locator_params(integer=True, nbins=5)


def _draw_unreachable_pairs(axes: Axes, row: pd.DataFrame, max_distance: float) -> None:
    """Draw the infinite distance apart from the others, to their right."""
    x = max_distance + max(1, _NO_PATH_OFFSET * max_distance)
    axes.vlines(x, row.low, row.high, color=SIMULATED_RANGE.color, alpha=BAND_OPACITY, linewidth=8)
    for column, style in ("mean", SIMULATED_MEAN), ("observed", OBSERVED_DISTRIBUTION):
        axes.plot([x], row[column], color=style.color, marker="o", markersize=3)
    ticks = np.asarray(MaxNLocator(_MAX_DISTANCE_TICKS, integer=True).tick_values(0, max_distance))
    ticks = ticks[(ticks >= 1) & (ticks <= max_distance)]
    axes.set_xticks([*ticks, x], [*(f"{tick:g}" for tick in ticks), "no\npath"])
