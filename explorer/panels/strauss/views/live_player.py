"""The widget that plays frames of the live chain in the page, from one message for each batch."""

from collections.abc import Sequence
from typing import Any

import ipywidgets
import numpy as np
import traitlets
from scipy.spatial.distance import squareform

from explorer.core.array_types import Array
from explorer.core.templating import render_template
from explorer.panels.framework.frontend import EventWidget, read_static_file
from explorer.panels.framework.terms import mark_terms
from explorer.panels.strauss.live_chain import Frame
from explorer.panels.strauss.views.mark_group import detach_coordinates, pack_floats
from explorer.panels.strauss.views.plot import render_legend
from explorer.presentation import palette
from explorer.presentation.strauss_plots import LINK, QUANTITY_LABELS, SeriesStyle

MAX_GRAPH_NODES = 80  # a larger network is always drawn as a matrix
_NEGATIVE_COST_LINK = SeriesStyle("thick", palette.RISING, "with a negative cost")
_READOUT_LABELS = (*QUANTITY_LABELS.values(), "Flips accepted", "Sweeps")


class LivePlayer(EventWidget):
    """The live chain's picture and readout. Its script also sets the data of three marks.

    The state is complete, so a page that missed earlier batches can draw it. A table is sent as
    float32, column by column. Bits follow `numpy.triu_indices(n, 1)`, least significant first.

    Attributes
    ----------
    batch : dict
        The frames to play. It is empty if there is no state to show on the main plot.
    trail : bytes
        A table of α and density. Each frame gives its range of rows.
    negative_cost_bits : bytes
        Whether each pair's cost is negative.
    ground : bytes
        A table of p and the height of the ball, if `set_ball_mark` has been called.
    is_idle : bool
        Whether to say that the chain rests.
    """

    _esm = read_static_file("marks.js") + read_static_file("live_player.js")
    _css = read_static_file("strauss.css")  # the style sheet of the whole panel
    _markup = traitlets.Unicode().tag(sync=True)
    _marks = traitlets.Tuple().tag(sync=True, **ipywidgets.widget_serialization)
    batch = traitlets.Dict().tag(sync=True)
    trail = traitlets.Bytes().tag(sync=True)
    negative_cost_bits = traitlets.Bytes().tag(sync=True)
    _ball_marks = traitlets.Tuple().tag(sync=True, **ipywidgets.widget_serialization)
    ground = traitlets.Bytes().tag(sync=True)
    is_idle = traitlets.Bool().tag(sync=True)

    def __init__(self, *, point_mark: Any, trail_mark: Any, trace_mark: Any) -> None:
        markup = render_template(
            "strauss/live_player.html.j2",
            link_color=LINK.color,
            negative_cost_color=_NEGATIVE_COST_LINK.color,
            readout_labels=_READOUT_LABELS,
            max_graph_nodes=MAX_GRAPH_NODES,
            legend=render_legend(LINK, _NEGATIVE_COST_LINK),
        )
        super().__init__(_markup=mark_terms(markup), _marks=(point_mark, trail_mark, trace_mark))
        detach_coordinates(*self._marks)

    def play_frames(
        self, frames: Sequence[Frame], interval_seconds: float, quantity: str, drawing: str | None
    ) -> None:
        """Replace the batch with consecutive `frames` that have equal parameters.

        `drawing` is "graph" or "matrix", or None to send only what the main plot shows.
        """
        trail, trail_ranges = _merge_windows(
            [frame.select_trail("alpha", quantity) for frame in frames]
        )
        frame_states: list[dict[str, Any]] = [
            {
                "density": frame.get_latest(quantity),
                "p": frame.get_latest("p"),
                "trail_range": trail_range,
            }
            for frame, trail_range in zip(frames, trail_ranges, strict=True)
        ]
        batch = {
            "alpha": frames[0].parameters.alpha,
            "interval_ms": max(round(1000 * interval_seconds), 1),
            "frames": frame_states,
        }
        with self.hold_sync():
            if drawing is not None:
                history, history_ranges = _merge_windows(
                    [frame.select_history("sweep", quantity) for frame in frames]
                )
                history[:, 0] -= history[0, 0]  # float32 cannot hold a large sweep count
                for state, frame, row_range in zip(
                    frame_states, frames, history_ranges, strict=True
                ):
                    state.update(history_range=row_range, readout=_format_readout(frame))
                batch |= _describe_pictures(frames, drawing) | {"history": pack_floats(history.T)}
                self.negative_cost_bits = _pack_bits(frames[0].negative_cost_mask)
            self.trail = pack_floats(trail.T)
            self.batch = batch

    def set_ball_mark(self, mark: Any) -> None:
        """Also show each frame as a point of `mark`, at its p on the curve of `set_ground`."""
        detach_coordinates(mark)
        self._ball_marks = (mark,)

    def set_ground(self, p: Array, heights: Array) -> None:
        """Set the curve on which the ball lies."""
        self.ground = pack_floats([p, heights])

    def clear_frames(self) -> None:
        """Remove the state from the main plot. The picture and the readout stay."""
        self.batch = {}


def _merge_windows(windows: Sequence[Array]) -> tuple[Array, list[tuple[int, int]]]:
    """Return one table that contains all `windows`, and the range of rows of each.

    Consecutive windows share their rows where one repeats or slides by a row.
    """
    parts: list[Array] = []
    ranges = []
    previous = windows[0][:0]
    end = 0
    for window in windows:
        if not np.array_equal(window, previous):
            overlap = window[:-1]
            is_sliding = np.array_equal(overlap, previous[len(previous) - len(overlap) :])
            parts.append(window[-1:] if is_sliding else window)
            end += len(parts[-1])
        ranges.append((end - len(window), end))
        previous = window
    return np.concatenate(parts), ranges


def _describe_pictures(frames: Sequence[Frame], drawing: str) -> dict[str, Any]:
    node_count = frames[0].parameters.model.n
    is_too_large_for_graph = node_count > MAX_GRAPH_NODES
    link_masks = [squareform(frame.adjacency, checks=False) for frame in frames]
    return {
        "node_count": node_count,
        "is_matrix": drawing == "matrix" or is_too_large_for_graph,
        "is_too_large_for_graph": is_too_large_for_graph,
        "link_bits": b"".join(map(_pack_bits, link_masks)),
    }


def _pack_bits(mask: Array) -> bytes:
    return np.packbits(mask, bitorder="little").tobytes()


def _format_readout(frame: Frame) -> list[str]:
    """Return a text for each of `_READOUT_LABELS`."""
    return [
        *(f"{frame.get_latest(name):.3f}" for name in QUANTITY_LABELS),
        "–" if frame.acceptance is None else f"{frame.acceptance:.1%}",
        f"{frame.get_latest('sweep'):,.0f}",
    ]
