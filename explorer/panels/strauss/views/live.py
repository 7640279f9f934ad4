"""An animation of one chain, which keeps its graph while the sliders move."""

import functools
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ipywidgets import Widget

from explorer import strauss
from explorer.core.cpu_budget import get_update_interval
from explorer.core.stop import Stop
from explorer.panels.framework import widgets
from explorer.panels.framework.context import ViewContext
from explorer.panels.strauss.live_chain import (
    MAX_HISTORY_ROWS,
    ChainParameters,
    Frame,
    compute_frame,
)
from explorer.panels.strauss.parameters import Parameters
from explorer.panels.strauss.views.base import View
from explorer.panels.strauss.views.live_player import LivePlayer
from explorer.panels.strauss.views.plot import Plot
from explorer.presentation.strauss_plots import CHAIN_TRACE

IDLE_TIMEOUT_SECONDS = 300.0
SWEEPS_PER_FRAME = 25
_SWEEPS_PER_BALL_FRAME = 2  # a fall from the barrier takes about ten sweeps
_MIN_FRAME_SECONDS = 0.11
_MAX_CPU_FRACTION = 0.03  # of one core; a large network gets fewer frames
_FRAME_OVERHEAD_SECONDS = 0.0003  # the CPU time of a frame besides its sweeps
# A message costs more than a frame, so each carries the frames of this period.
_BATCH_SECONDS = 1.0
# Stretches both periods while another view is selected, and only the main plot shows the chain.
_UNSELECTED_SLOWDOWN = 3
_MIN_DENSE_Q = 0.9


class _Batch(NamedTuple):
    """Consecutive frames with equal parameters, which the page plays at a fixed interval."""

    frames: list[Frame]
    interval_seconds: float = _MIN_FRAME_SECONDS


class LiveView(View):
    """The live chain's graph, densities and time series.

    The chain runs up to one batch ahead of the page. When a control changes, it continues from the
    displayed frame, and the rest of the batch is discarded.

    Parameters
    ----------
    context : ViewContext
        The panel's context.
    playing_control, drawing_control : ipywidgets.Widget
        The controls of the settings `playing` and `drawing`. The first is not displayed, as the
        chain can also rest while it is set.
    is_visible : callable
        Returns whether the panel is visible. The chain runs only while it is.
    point_mark, trail_mark : bqplot.Mark
        The marks of the main plot that show the chain's state and its trail.
    """

    def __init__(
        self,
        context: ViewContext,
        *,
        playing_control: Widget,
        drawing_control: Widget,
        is_visible: Callable[[], bool],
        point_mark: Any,
        trail_mark: Any,
    ) -> None:
        self._context = context
        self._playing_control = playing_control
        self._drawing_control = drawing_control
        self._is_visible = is_visible

        self._step_runner = context.create_runner()  # computes single frames
        self.animation_runner = context.create_runner(is_awaited=False)
        self._batch: _Batch | None = None
        self._batch_start_time = 0.0
        self._settings_changed = threading.Event()
        self._chain_parameters = ChainParameters(strauss.Model(), alpha=0, seed=0)
        self._quantity = "q"
        self._is_selected = False
        self._is_ball_shown = False
        self._has_been_selected = False
        self._is_animating = False
        self._last_activity_time = 0.0
        self._create_widgets(point_mark, trail_mark)

    @property
    def frame(self) -> Frame | None:
        """The frame that the page displays, judged by the time since its batch was sent."""
        with self._context.lock:
            if self._batch is None:
                return None
            frames, interval_seconds = self._batch
            index = int((time.monotonic() - self._batch_start_time) / interval_seconds)
            return frames[min(index, len(frames) - 1)]

    def update(self, parameters: Parameters) -> None:
        self._quantity = parameters.quantity
        self._is_selected = parameters.view == "live"
        self._is_ball_shown = parameters.view == "landscape"
        self._plot.y_axis.label = parameters.quantity
        # A figure that is first rendered while hidden gets a negative size, and bqplot logs errors.
        self._has_been_selected |= self._is_selected
        self.widget.children = self._children if self._has_been_selected else self._children[:-1]
        # An animation replaces the stale state within a frame, which saves a message.
        if parameters.model != self._chain_parameters.model and not self._is_animating:
            self.player.clear_frames()
        self._chain_parameters = self._chain_parameters._replace(
            model=parameters.model, alpha=parameters.alpha, seed=parameters.seed
        )
        self.update_playback()

    def update_playback(self) -> None:
        """Reset the idle timeout, and animate if `playing` is set and the panel is visible."""
        self._last_activity_time = time.monotonic()
        is_playing = self._playing_control.value
        self.player.is_idle = False
        if not (is_playing and self._is_visible()):
            self.animation_runner.cancel()
            self._set_animating(False)
            if frame := self.frame:
                self._batch = _Batch([frame])
            if self._is_visible():
                self._request_frame(sweep_count=0)
        elif not (self._is_animating and self.animation_runner.is_busy):
            self._step_runner.cancel()
            self._set_animating(True)
            self.animation_runner.start_stream(
                self._stream_batches, self._draw_batch, on_error=lambda: self._set_animating(False)
            )
        self._settings_changed.set()

    def ensure_dense_chain(self) -> None:
        """Restart from the full graph, unless the chain is dense under the current model."""
        frame, parameters = self.frame, self._chain_parameters
        is_current = frame and frame.parameters._replace(alpha=parameters.alpha) == parameters
        if not (frame and is_current and frame.get_latest("q") >= _MIN_DENSE_Q):
            self._restart_chain("full")

    def _set_animating(self, is_animating: bool) -> None:
        self._is_animating = is_animating
        self.play_button.description = "Pause" if is_animating else "Play"

    def _toggle_playback(self) -> None:
        self._context.apply(playing=not self._is_animating)
        self.update_playback()  # `playing` is already set if the chain rests

    def _create_widgets(self, point_mark: Any, trail_mark: Any) -> None:
        self.play_button = widgets.create_button("Play").add_class("te-play")
        self._context.on_click(self.play_button, self._toggle_playback)
        self.step_button = widgets.create_button("One sweep")
        self._context.on_click(self.step_button, self._step_chain)
        self.restart_buttons = {
            start: widgets.create_button(f"From {start}") for start in ("empty", "full")
        }
        for start, button in self.restart_buttons.items():
            self._context.on_click(button, functools.partial(self._restart_chain, start))

        self._plot = Plot("Time in sweeps, up to now", "", height=120)
        self._plot.set_x_range(-MAX_HISTORY_ROWS * SWEEPS_PER_FRAME, 0, max_bins=3)
        trace_mark = self._plot.add_line(CHAIN_TRACE, width=1.5)
        self.player = LivePlayer(
            point_mark=point_mark, trail_mark=trail_mark, trace_mark=trace_mark
        )

        button_row = widgets.create_row(
            self.play_button,
            self.step_button,
            *self.restart_buttons.values(),
            self._drawing_control,
        )
        self._children = (self.player, button_row.add_class("te-live-buttons"), self._plot.figure)
        self.widget = widgets.create_stack(*self._children)

    def _stream_batches(self, stop: Stop) -> Iterator[_Batch | None]:
        """Yield batches until the idle timeout, and then None."""
        # Each batch reads the latest parameters. Restarting the stream for each change during a
        # drag would make the frame rate uneven.
        has_changed = True
        while time.monotonic() - self._last_activity_time < IDLE_TIMEOUT_SECONDS:
            with self._context.lock:
                if stop.requested:  # `check` could pause while the lock is held
                    return
                self._settings_changed.clear()
            # More changes are likely to follow one, and would discard a longer batch.
            batch = self._compute_batch(0 if has_changed else _BATCH_SECONDS, stop)
            yield batch
            start_time = time.monotonic()
            has_changed = self._settings_changed.wait(len(batch.frames) * batch.interval_seconds)
            if has_changed:
                stop.sleep((start_time - time.monotonic()) % _MIN_FRAME_SECONDS)
        yield None

    def _compute_batch(self, duration_seconds: float, stop: Stop) -> _Batch:
        """Compute the frames that fill `duration_seconds`, or at least one."""
        parameters = self._chain_parameters
        slowdown = 1 if self._is_selected or self._is_ball_shown else _UNSELECTED_SLOWDOWN
        sweep_count = _SWEEPS_PER_BALL_FRAME if self._is_ball_shown else SWEEPS_PER_FRAME
        frames = [compute_frame(self.frame, parameters, sweep_count, stop)]
        cost_seconds = frames[0].cpu_seconds + _FRAME_OVERHEAD_SECONDS
        minimum_seconds = max(_MIN_FRAME_SECONDS, cost_seconds / _MAX_CPU_FRACTION)
        interval_seconds = get_update_interval(minimum_seconds, cost_seconds)
        while (len(frames) + 1) * interval_seconds <= duration_seconds:
            frames.append(compute_frame(frames[-1], parameters, sweep_count, stop))
        return _Batch(frames, slowdown * interval_seconds)

    def _request_frame(self, sweep_count: int) -> None:
        previous = self.frame
        parameters = self._chain_parameters
        self._step_runner.start_task(
            lambda stop: _Batch([compute_frame(previous, parameters, sweep_count, stop)]),
            self._draw_batch,
        )

    def _step_chain(self) -> None:
        self._context.apply(playing=False)
        self._request_frame(sweep_count=1)

    def _restart_chain(self, start: str) -> None:
        self._chain_parameters = self._chain_parameters._replace(
            start=start, restart_count=self._chain_parameters.restart_count + 1
        )
        self.update_playback()

    def _draw_batch(self, batch: _Batch | None) -> None:
        if batch is None:
            self._set_animating(False)
            self.player.is_idle = True
            return
        # The parameters may have changed during the sweeps. A stale α is kept, or else a chain with
        # long frames would stand still during a drag.
        parameters = batch.frames[0].parameters
        if parameters._replace(alpha=self._chain_parameters.alpha) != self._chain_parameters:
            # After a restart the displayed state is still valid, and clearing it would flicker.
            if parameters.model != self._chain_parameters.model:
                self.player.clear_frames()
            return
        self._batch = batch
        self._batch_start_time = time.monotonic()
        drawing = self._drawing_control.value if self._is_selected else None
        self.player.play_frames(batch.frames, batch.interval_seconds, self._quantity, drawing)
