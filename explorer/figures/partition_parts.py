"""The heading, caption, colors and node markers that the figures of a partition share."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.lines import Line2D

from explorer.core.array_types import Array
from explorer.figures.base import ResultFigure
from explorer.figures.validation import validate_result
from explorer.presentation import palette
from explorer.presentation.network_methods import format_count
from explorer.presentation.network_titles import format_network_title
from explorer.presentation.node_categories import NODE_STYLES
from explorer.presentation.partition_text import FRUSTRATED_DEFINITION, describe_optimum
from explorer.signed.partition.factions import Partition

MAX_LABEL_WIDTH_INCHES = 1.1
MAX_LABELED_NODES = 120

_LEGEND_MARKER_POINTS = 6


def validate_partition(partition: Partition) -> None:
    """Raise ValueError unless `partition` is a result of `find_factions` that has nodes."""
    validate_result("partition", partition, Partition, "signed.find_factions")
    if not partition.net.n_nodes:
        raise ValueError(f"partition must have at least one node; {partition.net.name!r} has 0.")


def add_heading_and_caption(
    figure: ResultFigure, partition: Partition, sentences: Iterable[str], color_by: str | None
) -> None:
    """Name the network, and follow `sentences` with the frustration and its bound."""
    factions = format_count(partition.faction_count, "faction")
    suffix = "" if color_by is None else f", nodes by {color_by}"
    figure.set_heading(f"{format_network_title(partition.attrs)}: {factions}{suffix}")
    figure.set_caption(
        [" ".join([*sentences, FRUSTRATED_DEFINITION, describe_optimum(partition.attrs)])]
    )


def blend_with_white(color: str, strength: float) -> str:
    """Return an opaque tint of `color`, from white at `strength` 0 to `color` at 1."""
    red, green, blue = (1 - strength * (1 - channel) for channel in to_rgb(color))
    return to_hex((red, green, blue))


def draw_node_markers(axes: Axes, points: Array, style_indices: Array, size: float) -> None:
    """Draw a marker of `size` points, in the color and shape of its style, at each of `points`."""
    for index in np.unique(style_indices):
        axes.plot(*points[style_indices == index].T, zorder=4, **_get_marker_options(index, size))


def create_style_handles(titles: Mapping[int, str]) -> list[Line2D]:
    """Create a legend handle for each title, by its index into `NODE_STYLES`."""
    return [
        Line2D([], [], label=title, **_get_marker_options(index, _LEGEND_MARKER_POINTS))
        for index, title in titles.items()
    ]


def select_spaced_indices(positions: Array, min_distance: float) -> list[int]:
    """Return the indices of ascending `positions` at which labels do not collide."""
    indices: list[int] = []
    for index, position in enumerate(positions):
        if not indices or position - positions[indices[-1]] >= min_distance:
            indices.append(index)
    return indices


def _get_marker_options(style_index: int, size: float) -> dict[str, Any]:
    color, marker, _ = NODE_STYLES[style_index]
    return {
        "color": color,
        "marker": marker,
        "markersize": size,
        "markeredgecolor": palette.FOREGROUND,
        "markeredgewidth": size / 15,
        "linestyle": "none",
    }
