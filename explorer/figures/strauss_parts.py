"""The axes, legends and series that the figures of the Strauss model share."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from explorer.figures.base import SMALL_FONT_POINTS, ResultFigure
from explorer.presentation import strauss_plots
from explorer.presentation.strauss_plots import SYMBOLS, SeriesStyle, Shape

CURVE_MARKERS = "os^DvPX"  # these keep series distinct in grayscale

_SHAPE_OPTIONS: dict[Shape, dict[str, Any]] = {
    "line": {"linestyle": "-"},
    "dashed": {"linestyle": "--"},
    "dotted": {"linestyle": ":"},
    "dot": {"linestyle": "", "marker": "o"},
    "ring": {"linestyle": "", "marker": "o", "markerfacecolor": "white"},
    "up": {"linestyle": "", "marker": "^"},
    "down": {"linestyle": "", "marker": "v"},
    "diamond": {"linestyle": "", "marker": "D"},
}
BAND_OPACITY = 0.25
_FIGURE_SIZE_INCHES = (6.6, 3.7)


def convert_to_mathtext(label: str) -> str:
    """Replace the symbols that have a combining bar or subscripts with mathtext."""
    label = label.replace(SYMBOLS["theta"], r"$\bar\theta$")
    return label.replace(SYMBOLS["cost"], r"$\theta_{ij}$")


def format_parameters(attrs: Mapping[Any, Any]) -> str:
    """Return those of N, θ̄, σ and α that `attrs` has, as mathtext."""
    names = [name for name in ("n", "theta", "sigma", "alpha") if name in attrs]
    return convert_to_mathtext(",  ".join(f"{SYMBOLS[name]} = {attrs[name]:.4g}" for name in names))


def get_line_options(style: SeriesStyle, **overrides: Any) -> dict[str, Any]:
    """Return the keyword arguments of `Axes.plot` for `style`."""
    options = {"color": style.color, "label": convert_to_mathtext(style.label)}
    return options | _SHAPE_OPTIONS[style.shape] | overrides


def create_figure(
    attrs: Mapping[Any, Any], x_label: str, y_label: str
) -> tuple[ResultFigure, Axes]:
    """Create a figure with one axes, whose title has the parameters in `attrs`."""
    figure = ResultFigure(*_FIGURE_SIZE_INCHES, attrs)
    axes = figure.add_labeled_axes(x=convert_to_mathtext(x_label), y=convert_to_mathtext(y_label))
    axes.set_title(format_parameters(attrs), fontsize=SMALL_FONT_POINTS)
    return figure, axes


def add_legend(figure: ResultFigure) -> None:
    """Add a legend of every labeled series, to the right of the axes."""
    figure.legend(loc="outside right center", fontsize=SMALL_FONT_POINTS, frameon=False)


def draw_region(
    axes: Axes, diagram: pd.DataFrame, color: str, hatch: str, point_label: str = ""
) -> None:
    """Draw the coexistence region of a `strauss.phase_diagram`, and its critical point."""
    sigma = diagram.attrs["sigma"]
    axes.fill_betweenx(
        diagram.theta,
        diagram.alpha_low,
        diagram.alpha_high,
        facecolor=(color, BAND_OPACITY),
        edgecolor=color,
        hatch=hatch,
        label=f"{strauss_plots.COEXISTENCE.label}, σ = {sigma:g}",
        zorder=1 + sigma / 100,  # a larger σ gives a narrower region, which goes in front
    )
    options = get_line_options(
        strauss_plots.CRITICAL_POINT, color=color, label=point_label, zorder=3
    )
    axes.plot(diagram.alpha_low.iloc[0], diagram.theta.iloc[0], **options)
