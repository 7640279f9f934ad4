"""Drawing the series styles of `presentation.strauss_plots` with bqplot and HTML."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup, escape

from explorer.core.array_types import Array
from explorer.panels.framework import lazy_plots, plotting, widgets
from explorer.panels.framework.terms import mark_terms
from explorer.presentation import palette
from explorer.presentation.strauss_plots import DENSITY_LIMITS, SYMBOLS, SeriesStyle

BACKGROUND_COLOR = "var(--te-background)"
_FOREGROUND_COLOR = "var(--te-foreground)"
_LINE_STYLES = {"line": "solid", "dashed": "dashed", "dotted": "dotted"}
_MAX_SHORT_PLOT_HEIGHT = 200  # in pixels; a plot up to this height has fewer ticks
_MIN_ABBREVIATED = 10_000  # a longer tick label would overlap the axis label
_MAX_CURVE_POINTS = 240
_MAX_Y_BINS = 5
_MAX_X_BINS = 5  # more labels would overlap on a phone


class Plot:
    """A figure of densities, to which a view adds marks from back to front in its constructor.

    `height` is in pixels.
    """

    def __init__(self, x_label: str, y_label: str, *, height: int) -> None:
        y_min, y_max = DENSITY_LIMITS
        self.x_scale = lazy_plots.LinearScale(min=0, max=1, allow_padding=False)
        self.y_scale = lazy_plots.LinearScale(min=y_min, max=y_max, allow_padding=False)
        self.figure = plotting.create_figure(
            [], self.x_scale, self.y_scale, x_label=x_label, y_label=y_label, height=height
        )
        self.x_axis, self.y_axis = self.figure.axes
        tick_count = 3 if height <= _MAX_SHORT_PLOT_HEIGHT else 6
        self.y_axis.tick_values = np.linspace(0, 1, tick_count)
        self.x_axis.tick_format = ",~g"
        self.x_axis.tick_values = plotting.compute_ticks(0, 1, _MAX_X_BINS)

    def set_x_range(
        self, minimum: float, maximum: float, max_bins: int = _MAX_X_BINS, *, integer: bool = False
    ) -> None:
        """Set the limits of the x axis, with ticks that fit the narrowest page."""
        _set_range(self.x_axis, minimum, maximum, max_bins, integer)

    def set_y_range(self, minimum: float, maximum: float) -> None:
        """Set the limits of a y axis that is not a density."""
        self.y_axis.tick_format = "~s" if max(-minimum, maximum) >= _MIN_ABBREVIATED else "~g"
        _set_range(self.y_axis, minimum, maximum, _MAX_Y_BINS, False)

    def add_mark(self, mark_class: type, color: str, **options: Any) -> Any:
        """Add and return an empty mark. `options` go to `mark_class`."""
        scales = {"x": self.x_scale, "y": self.y_scale}
        mark = mark_class(scales=scales, colors=[resolve_color(color)], **options)
        self.figure.marks = [*self.figure.marks, mark]
        return mark

    def add_line(self, style: SeriesStyle, *, width: float = 2, **options: Any) -> Any:
        """Add and return an empty line."""
        line_style = _LINE_STYLES[style.shape]
        return self.add_mark(
            lazy_plots.Lines, style.color, line_style=line_style, stroke_width=width, **options
        )

    def add_area(self, style: SeriesStyle, *, opacity: float, edge_width: float = 0) -> Any:
        """Add and return an empty filled polygon."""
        return self.add_mark(
            lazy_plots.Lines,
            style.color,
            stroke_width=edge_width,
            fill="inside",
            fill_colors=[resolve_color(style.color)],
            fill_opacities=[opacity],
        )

    def add_points(self, style: SeriesStyle, *, size: int, **options: Any) -> Any:
        """Add and return an empty scatter plot."""
        fill_color = style.color
        if style.shape == "ring":
            fill_color = BACKGROUND_COLOR
            options["stroke"] = resolve_color(style.color)
        marker = plotting.MARKERS[style.shape]
        return self.add_mark(
            lazy_plots.Scatter, fill_color, marker=marker, default_size=size, **options
        )


def _set_range(axis: Any, minimum: float, maximum: float, max_bins: int, integer: bool) -> None:
    if (minimum, maximum) == (axis.scale.min, axis.scale.max):
        return
    with axis.scale.hold_sync():
        axis.scale.min, axis.scale.max = minimum, maximum
    axis.tick_values = plotting.compute_ticks(minimum, maximum, max_bins, integer=integer)


def resolve_color(color: str) -> str:
    """Return `color` as CSS, in which the foreground color follows the light or dark theme."""
    return _FOREGROUND_COLOR if color == palette.FOREGROUND else color


def render_label(label: str) -> Markup:
    """Render `label` as HTML, with the bar of θ̄ drawn by CSS. `Markup` is already rendered."""
    if isinstance(label, Markup):
        return label
    return escape(label).replace(SYMBOLS["theta"], widgets.THETA_BAR)


def render_caption(text: str) -> Markup:
    """Render `text` as `render_label` does, with its glossary terms marked."""
    return mark_terms(render_label(text))


def render_legend(*styles: SeriesStyle) -> Markup:
    """Render a legend with an entry for each of `styles`."""
    entries = [
        (style.shape, resolve_color(style.color), render_label(style.label)) for style in styles
    ]
    return mark_terms(plotting.render_legend(*entries))


def set_vertical_band(mark: Any, x_low: float, x_high: float) -> None:
    """Make an area mark cover [x_low, x_high], over the whole height of a density plot."""
    plotting.set_mark_data(mark, [x_low, x_high, x_high, x_low], [-1, -1, 2, 2])


def set_region(mark: Any, region: pd.DataFrame) -> None:
    """Draw the boundary of `region`: down its low-α side, and up its high-α side."""
    descending = region[::-1]
    alphas = np.r_[descending.alpha_low, region.alpha_high]
    plotting.set_mark_data(mark, alphas, np.r_[descending.theta, region.theta])


def thin_curve(x: pd.Series, y: pd.Series) -> tuple[Array, Array]:
    """Return enough points of a curve to draw it, most densely at its ends. It may have gaps."""
    fractions = np.sin(np.linspace(0, np.pi / 2, _MAX_CURVE_POINTS)) ** 2
    # bqplot logs an error for a line that ends in a gap.
    indices = np.unique(np.rint(fractions * np.flatnonzero(y.notna())[-1]).astype(int))
    return x.to_numpy()[indices], y.to_numpy()[indices]


def set_branch_curves(
    stable_mark: Any, unstable_mark: Any, curves: Sequence[pd.DataFrame], quantity: str
) -> None:
    """Draw the stable and the unstable parts of tables from `strauss.branches`."""
    arrays = [
        np.column_stack([curve[name].to_numpy(float) for name in ("alpha", quantity, "stable")])
        for curve in curves
    ]
    row_count = max(map(len, arrays))  # all lines of one mark must have the same length
    padded = np.stack([rows.take(range(row_count), axis=0, mode="clip") for rows in arrays])
    alpha, density, stable = np.moveaxis(padded, -1, 0)
    for mark, gap_mask in ((stable_mark, stable == 0), (unstable_mark, stable == 1)):
        gap_mask[:, -1] = False  # bqplot logs an error for a line that ends in a gap
        plotting.set_mark_data(mark, alpha, np.where(gap_mask, np.nan, density))
