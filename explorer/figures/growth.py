"""Consecutive steps of the copying mechanisms (Hao and Kovács, Fig. 6)."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from explorer.figures.base import BODY_FONT_POINTS, SMALL_FONT_POINTS, ResultFigure
from explorer.figures.network_drawing import create_sign_handles, draw_network, list_edge_segments
from explorer.figures.validation import validate_result
from explorer.presentation import palette
from explorer.presentation.faction_layout import FactionLayout, compute_faction_layout
from explorer.presentation.growth_events import get_event_verbs
from explorer.signed.generators.copying import MECHANISMS, Growth

_MAX_COLUMNS = 3
_CELL_INCHES = 3
_MIN_WIDTH_INCHES = 6  # the width of the legend
_LEGEND_HEIGHT_INCHES = 0.4

# A dashed edge is negative, so a copied edge is marked by a wide translucent line behind it.
_COPIED_EDGE_STYLE: dict[str, Any] = {
    "color": palette.FALLING,
    "linewidth": 7,
    "alpha": 0.35,
    "linestyle": (0, (1, 0.4)),
}
_OUTLINE_STYLE: dict[str, Any] = {"fillstyle": "none", "linestyle": "none"}
_NEW_NODE_STYLE: dict[str, Any] = _OUTLINE_STYLE | {"color": palette.FALLING, "marker": "o"}
_MODEL_NODE_STYLE: dict[str, Any] = _OUTLINE_STYLE | {"color": palette.THEORY, "marker": "s"}


def growth_figure(histories: Sequence[Growth], step: int) -> ResultFigure:
    """Draw up to three consecutive steps of each growth history.

    Parameters
    ----------
    histories : sequence of Growth
        Results of `signed.grow`. Each is one row.
    step : int
        The step in the last column.

    Returns
    -------
    matplotlib.figure.Figure
        A drawing of each step, which marks the new node, its model and the copied edges.

    Examples
    --------
    >>> from explorer import signed
    >>> figure = growth_figure([signed.grow("edge-copying", n=8, seed=1)], step=1)
    >>> figure.axes[0].get_title()
    'Edge copying: the start'
    """
    validate_result("histories", histories, Sequence, "signed.grow, in a list")
    for growth in histories:
        validate_result("Each of histories", growth, Growth, "signed.grow")
    steps = range(max(step + 1 - _MAX_COLUMNS, 0), step + 1)
    attrs: dict[str, Any] = {"dataset": ", ".join(growth.mechanism for growth in histories)}
    for growth in histories:
        attrs.update(growth.provenance)
    figure = ResultFigure(
        max(_CELL_INCHES * len(steps), _MIN_WIDTH_INCHES),
        _CELL_INCHES * len(histories) + _LEGEND_HEIGHT_INCHES,
        attrs | {"step": step},
    )
    grid = figure.subplots(len(histories), len(steps), squeeze=False)
    for row, growth in zip(grid, histories, strict=True):
        final_layout = compute_faction_layout(growth.network)
        for axes, column_step in zip(row, steps, strict=True):
            _draw_step(axes, growth, column_step, final_layout)

    handles = [
        *create_sign_handles(),
        Line2D([], [], label="copied", **_COPIED_EDGE_STYLE),
        Line2D([], [], label="new node", markersize=9, **_NEW_NODE_STYLE),
        Line2D([], [], label="its model", markersize=9, **_MODEL_NODE_STYLE),
    ]
    figure.legend(
        handles=handles,
        loc="outside lower center",
        ncols=len(handles),
        frameon=False,
        fontsize=SMALL_FONT_POINTS,
    )
    return figure


def _draw_step(axes: Axes, growth: Growth, step: int, final_layout: FactionLayout) -> None:
    net, new_node, model_node, copied_mask = growth_step = growth.step(step)
    layout = final_layout.select_first(net.n_nodes)
    copied_segments = list_edge_segments(net, layout.positions, copied_mask)
    axes.add_collection(LineCollection(copied_segments, **_COPIED_EDGE_STYLE))
    draw_network(axes, net, layout)
    event = "the start"
    if step:
        event = f"{new_node} {get_event_verbs(growth_step)[0]} {model_node}"
        axes.plot(*layout.positions[new_node], markersize=18, **_NEW_NODE_STYLE)
        axes.plot(*layout.positions[model_node], markersize=18, **_MODEL_NODE_STYLE)
    axes.set_title(f"{MECHANISMS[growth.mechanism]}: {event}", fontsize=BODY_FONT_POINTS)
