"""Figures of the Strauss model's free energy, and of its transition at finite size."""

from itertools import cycle
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from explorer.figures.base import SMALL_FONT_POINTS, ResultFigure
from explorer.figures.strauss_parts import (
    BAND_OPACITY,
    CURVE_MARKERS,
    add_legend,
    create_figure,
    format_parameters,
    get_line_options,
)
from explorer.figures.validation import validate_not_empty, validate_result, validate_table
from explorer.presentation import palette, strauss_plots
from explorer.presentation.strauss_landscapes import FREE_ENERGY_LABEL, SIMULATED_LANDSCAPE
from explorer.presentation.strauss_plots import SYMBOLS, SeriesStyle
from explorer.strauss.free_energy.estimation import describe_convergence

_SCALING_FIGURE_SIZE_INCHES = (7.4, 3.2)
_SIZE_LABEL = "N, the number of nodes"


def landscape_figure(curve: pd.DataFrame, simulated: pd.DataFrame | None = None) -> ResultFigure:
    """Plot the free energy against the density of links.

    Parameters
    ----------
    curve : pandas.DataFrame
        A result of `strauss.mean_field_free_energy`, or of `strauss.estimate_free_energy` alone.
    simulated : pandas.DataFrame, optional
        A result of `strauss.estimate_free_energy`, drawn with a band of one standard error. Rows
        that have not converged are a gap, which the caption explains.

    Returns
    -------
    matplotlib.figure.Figure
        Its `attrs` hold the settings of both tables.

    Raises
    ------
    ValueError
        If both tables are simulated, or `simulated` is not.

    Examples
    --------
    >>> from explorer import strauss
    >>> curve = strauss.mean_field_free_energy(strauss.Model(), 0.15)
    >>> landscape_figure(curve).axes[0].get_ylabel()
    'Free energy, −ln P'
    """
    validate_table("curve", curve, "strauss.mean_field_free_energy", "p", "free_energy")
    if simulated is not None:
        validate_result("simulated", simulated, pd.DataFrame, "strauss.estimate_free_energy")
    if simulated is not None and ("error" in curve or "error" not in simulated):
        raise ValueError(
            "With two tables, curve must be a result of mean_field_free_energy, and simulated one "
            f"of estimate_free_energy; got the columns {list(curve)} and {list(simulated)}."
        )
    if "error" in curve:
        simulated = curve
    attrs = curve.attrs | ({} if simulated is None else simulated.attrs)
    x_label = strauss_plots.format_density_label("p")
    figure, axes = create_figure(attrs, x_label, FREE_ENERGY_LABEL)
    if curve is not simulated:
        differences = {name: value for name, value in curve.attrs.items() if attrs[name] != value}
        label = f"{strauss_plots.MEAN_FIELD.label}\n{format_parameters(differences)}".strip()
        options = get_line_options(strauss_plots.MEAN_FIELD, label=label)
        axes.plot(curve.p, curve.free_energy, **options)
    if simulated is not None:
        _draw_simulated_landscape(axes, simulated)
        if note := describe_convergence(simulated):
            figure.set_caption([note])
    axes.set_xlim(strauss_plots.DENSITY_LIMITS)
    add_legend(figure)
    return figure


def scaling_figure(transitions: pd.DataFrame) -> ResultFigure:
    """Plot the transition, relative to the equal-area value, and its barrier against N.

    Parameters
    ----------
    transitions : pandas.DataFrame
        A result of `strauss.locate_transitions`. Each σ, and each θ̄ if there are several, is a
        series with bars of one standard error. Several draws of the costs are averaged, and a
        size is left out if any of them has no value.

    Returns
    -------
    matplotlib.figure.Figure
        Its `attrs` hold those of `transitions`, and the labels of the series.

    Examples
    --------
    >>> from explorer import strauss
    >>> models = [strauss.Model(n, sigma=0) for n in (8, 10)]
    >>> scaling_figure(strauss.locate_transitions(models, sweeps=200, seed=1)).attrs["curves"]
    'σ = 0'
    """
    validate_table("transitions", transitions, "strauss.locate_transitions", "n", "barrier")
    validate_not_empty("transitions", transitions)
    names = ["theta", "sigma"] if transitions.theta.nunique() > 1 else ["sigma"]
    series = {
        ", ".join(f"{SYMBOLS[name]} = {rows[name].iloc[0]:g}" for name in names): rows
        for _, rows in transitions.sort_values("n").groupby(names)
    }
    attrs = transitions.attrs | {"curves": "; ".join(series)}
    figure = ResultFigure(*_SCALING_FIGURE_SIZE_INCHES, attrs)
    ratio_axes = figure.add_labeled_axes(1, 2, 1, x=_SIZE_LABEL, y="Transition α / equal-area α")
    barrier_axes = figure.add_labeled_axes(
        1, 2, 2, x=_SIZE_LABEL, y="Barrier in free energy", sharex=ratio_axes
    )
    colors = cycle([*palette.SERIES, palette.FOREGROUND])
    for (label, rows), color, marker in zip(
        series.items(), colors, cycle(CURVE_MARKERS), strict=False
    ):
        style = SeriesStyle("line", color, label)
        options = get_line_options(style, marker=marker, markersize=4, elinewidth=0.8, capsize=2)
        ratios = rows[["alpha", "alpha_error"]].div(rows.alpha_equal, axis=0)
        ratio_axes.errorbar(*_average_draws(rows.n, ratios.alpha, ratios.alpha_error), **options)
        options["label"] = ""
        barrier_axes.errorbar(*_average_draws(rows.n, rows.barrier, rows.barrier_error), **options)
    options = get_line_options(strauss_plots.EQUAL_AREA, label="Equal area", linewidth=1)
    ratio_axes.axhline(1, **options)
    barrier_axes.set_ylim(bottom=0)
    shared_theta = {"theta": attrs["theta"]} if "theta" in attrs else {}
    for axes in ratio_axes, barrier_axes:
        axes.locator_params(axis="x", integer=True, nbins=6)
        axes.set_title(format_parameters(shared_theta), fontsize=SMALL_FONT_POINTS)
    figure.set_caption([" ".join(_list_scaling_notes(transitions))])
    add_legend(figure)
    return figure


def _average_draws(sizes: pd.Series, values: pd.Series, errors: pd.Series) -> list[Any]:
    """Return each size with its mean and error. That of one draw is the simulation's own."""
    groups = values.groupby(sizes)
    means = groups.mean(skipna=False).dropna()
    mean_errors = groups.sem().fillna(errors.groupby(sizes).first())
    return [means.index, means, mean_errors[means.index]]


def _draw_simulated_landscape(axes: Axes, table: pd.DataFrame) -> None:
    axes.plot(table.p, table.free_energy, **get_line_options(SIMULATED_LANDSCAPE))
    axes.fill_between(
        table.p,
        table.free_energy - table.error,
        table.free_energy + table.error,
        color=SIMULATED_LANDSCAPE.color,
        alpha=BAND_OPACITY,
        linewidth=0,
        label="± 1 standard error",
    )


def _list_scaling_notes(transitions: pd.DataFrame) -> list[str]:
    notes = ["Bars are one standard error."]
    if (draw_count := transitions.replica.nunique()) > 1:
        notes.append(f"For σ > 0, a point is the mean of {draw_count} draws of the costs.")
    elif (transitions.sigma > 0).any():
        notes.append("They are for one draw of the costs, and omit the variation between draws.")
    if missing_count := transitions[["alpha", "alpha_equal", "barrier"]].isna().any(axis=1).sum():
        notes.append(
            f"Left out of a panel: {missing_count} of {len(transitions)} results, which have one "
            "phase, no equal-area value, or a value that has not converged."
        )
    return notes
