"""Styled bqplot figures, legends outside them, and updating their marks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from markupsafe import Markup
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from explorer.core.templating import render_template
from explorer.panels.framework import lazy_plots, lazy_widgets

# The bqplot marker for each point shape that `explorer.presentation` names.
MARKERS = {
    "dot": "circle",
    "ring": "circle",
    "up": "triangle-up",
    "down": "triangle-down",
    "diamond": "diamond",
}


def create_figure(
    marks: Sequence[Any],
    x_scale: Any,
    y_scale: Any,
    *,
    x_label: str,
    y_label: str,
    height: int = 300,
    x_format: str | None = None,
    y_format: str | None = None,
) -> Any:
    """Create a figure that fills the width of its container. `height` is in pixels."""
    x_axis = lazy_plots.Axis(
        scale=x_scale, label=x_label, tick_format=x_format, label_offset="34px"
    )
    y_axis = lazy_plots.Axis(
        scale=y_scale, label=y_label, tick_format=y_format, label_offset="42px", side="left"
    )
    unit_scale = lazy_plots.LinearScale(min=0, max=1, allow_padding=False)  # no mark uses it
    return lazy_plots.Figure(
        scale_x=unit_scale,
        scale_y=unit_scale,
        marks=list(marks),
        axes=[x_axis, y_axis],
        fig_margin={"top": 8, "right": 16, "bottom": 42, "left": 56},
        layout=lazy_widgets.Layout(height=f"{height}px", width="auto"),
        max_aspect_ratio=100,
        min_aspect_ratio=0.01,
        padding_y=0.02,
        display_toolbar=False,
    ).add_class("te-plot")


def render_legend(*entries: tuple[str, str, str]) -> Markup:
    """Render a legend from (swatch, color, label) entries.

    A swatch is one of line, thick, dashed, dotted, dot, ring, up, down and area.
    """
    return render_template("framework/legend.html.j2", entries=entries)


def compute_ticks(low: float, high: float, max_bins: int, *, integer: bool = False) -> list[float]:
    """Return round `tick_values` in [low, high]. bqplot's `num_ticks` gives unrounded ones."""
    ticks = MaxNLocator(max_bins, steps=[1, 2, 5, 10], integer=integer).tick_values(low, high)
    return [float(tick) for tick in ticks if low <= tick <= high]


def set_mark_data(mark: Any, x: ArrayLike, y: ArrayLike) -> None:
    """Set both coordinates of `mark` in one message."""
    with mark.hold_sync():
        mark.x = np.asarray(x, float)
        mark.y = np.asarray(y, float)


def clear_marks(*marks: Any) -> None:
    """Remove all points from `marks`."""
    for mark in marks:
        set_mark_data(mark, [], [])


def set_vertical_lines(mark: Any, x: ArrayLike, low: ArrayLike = -1, high: ArrayLike = 2) -> None:
    """Draw a segment from `low` to `high` at each `x`, as one line with NaN gaps."""
    x_values, lows, highs = np.broadcast_arrays(np.atleast_1d(x), low, high)
    gaps = np.full(len(x_values), np.nan)
    y_values = np.column_stack([lows, highs, gaps]).ravel()
    set_mark_data(mark, np.repeat(x_values, 3)[:-1], y_values[:-1])
