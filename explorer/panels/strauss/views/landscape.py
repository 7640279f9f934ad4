"""The free energy against the link density, with the live chain on it as a ball."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from ipywidgets import Widget

from explorer.panels.framework import widgets
from explorer.panels.framework.context import ViewContext
from explorer.panels.framework.plotting import clear_marks, set_mark_data
from explorer.panels.strauss import landscape_captions, tasks
from explorer.panels.strauss.parameters import Parameters
from explorer.panels.strauss.views.base import TaskView, debounce_task
from explorer.panels.strauss.views.live_player import LivePlayer
from explorer.panels.strauss.views.mark_group import MarkGroup
from explorer.panels.strauss.views.plot import (
    Plot,
    render_caption,
    render_legend,
    thin_curve,
)
from explorer.presentation import palette, strauss_plots
from explorer.presentation.strauss_landscapes import (
    FREE_ENERGY_LABEL,
    RELATIVE_FREE_ENERGY_LABEL,
    SIMULATED_LANDSCAPE,
    pad_limits,
)
from explorer.presentation.strauss_plots import DENSITY_LIMITS, MEAN_FIELD, SeriesStyle
from explorer.strauss.theory.landscape import find_wells

_BALL = SeriesStyle("dot", palette.FOREGROUND, "Live network")
_MEAN_FIELD = MEAN_FIELD._replace(shape="dashed")
_LEGENDS = {
    False: render_legend(_MEAN_FIELD, _BALL),
    True: render_legend(_MEAN_FIELD, SIMULATED_LANDSCAPE, _BALL),
}
_MIN_ZOOMED_HEIGHT = 5.0
_MIN_ZOOMED_WIDTH = 0.04


class _Zoom(NamedTuple):
    """The part of the landscape around its shallower well and the barrier."""

    well_p: float
    p_limits: tuple[float, float]
    height: float


class TransitionView(TaskView):
    """A sentence on the simulated transition, while the setting `transition` is on."""

    def __init__(self, context: ViewContext) -> None:
        super().__init__(context)
        self._context = context
        self.transition: pd.DataFrame | None = None
        self.widget = widgets.create_note().add_class("te-verdict")

    def get_dependency_key(self, parameters: Parameters) -> object:
        return parameters.locates_transition and (parameters.model, parameters.seed)

    def start_task(self, parameters: Parameters) -> None:
        self.transition = None
        self.widget.value = "Locating the transition…" if parameters.locates_transition else ""
        if parameters.locates_transition:
            task = debounce_task(tasks.compute_transition, parameters)
            self._runner.start_task(task, self._draw_transition)
        else:
            self._runner.cancel()

    def _draw_transition(self, table: pd.DataFrame) -> None:
        self.transition = table
        self.widget.value = render_caption(landscape_captions.describe_transition(table))
        self._context.update_code()


class LandscapeView(TaskView):
    """The mean-field curve, which follows a drag, and the simulated one, which is streamed.

    `buttons` control the live chain, which `player` draws as the ball.
    """

    def __init__(
        self,
        context: ViewContext,
        *,
        player: LivePlayer,
        buttons: Sequence[Widget],
        zoom_control: Widget,
        transition_control: Widget,
    ) -> None:
        super().__init__(context)
        self._context = context
        self._player = player
        self._transition_control = transition_control
        self._simulation_runner = context.create_runner()
        self._is_zoomed = False
        self._curve: pd.DataFrame | None = None
        self.simulated: pd.DataFrame | None = None
        self.transition_view = TransitionView(context)

        x_label = strauss_plots.format_density_label("p")
        self.plot = Plot(x_label, FREE_ENERGY_LABEL, height=250)
        self.plot.figure.add_class("te-landscape")
        self.mean_field_line = self.plot.add_line(_MEAN_FIELD)
        self.simulated_line = self.plot.add_line(SIMULATED_LANDSCAPE, width=2.5)
        player.set_ball_mark(self.plot.add_points(_BALL, size=150))
        self._marks = MarkGroup(self.mean_field_line, self.simulated_line)
        self.legend = widgets.create_html()
        self.note = widgets.create_note().add_class("te-wells")
        self.simulation_note = widgets.create_note().add_class("te-landscape-status")
        self.widget = widgets.create_stack(
            self.plot.figure,
            self.legend,
            widgets.create_row(*buttons, zoom_control, transition_control).add_class(
                "te-live-buttons"
            ),
            self.note,
            self.simulation_note,
            self.transition_view.widget,
            self._marks,
        )

    def update(self, parameters: Parameters) -> None:
        widgets.set_visible(self._transition_control, parameters.can_simulate_landscape)
        self.transition_view.update(parameters)
        self.legend.value = _LEGENDS[parameters.can_simulate_landscape]
        super().update(parameters)
        if parameters.is_zoomed != self._is_zoomed:
            self._is_zoomed = parameters.is_zoomed
            self._draw_curves()

    def get_dependency_key(self, parameters: Parameters) -> object:
        return parameters.model, parameters.alpha, parameters.seed

    def start_task(self, parameters: Parameters) -> None:
        self.simulated = None
        self._runner.start_task(
            lambda _stop: tasks.compute_mean_field_landscape(parameters), self._draw_mean_field
        )
        if parameters.can_simulate_landscape:
            self.simulation_note.value = landscape_captions.RUNNING_NOTE
            task = debounce_task(tasks.stream_landscape, parameters)
            self._simulation_runner.start_stream(task, self._draw_simulation)
        else:
            self._simulation_runner.cancel()
            self.simulation_note.value = landscape_captions.TOO_LARGE_NOTE

    def _draw_mean_field(self, curve: pd.DataFrame) -> None:
        self._curve = curve
        self._draw_curves()

    def _draw_simulation(self, table: pd.DataFrame) -> None:
        self.simulated = table
        self.simulation_note.value = landscape_captions.describe_simulation(table)
        self._draw_curves()
        self._context.update_code()

    def _draw_curves(self) -> None:
        if self._curve is None:
            return
        zoom = _find_zoom(self._curve) if self._is_zoomed else None
        p, ground = thin_curve(self._curve.p, _measure_heights(self._curve, zoom))
        set_mark_data(self.mean_field_line, p, ground)
        max_height = ground.max()
        simulated = self.simulated
        if simulated is not None and (heights := _measure_heights(simulated, zoom)).notna().any():
            simulated_p, simulated_heights = thin_curve(simulated.p, heights)
            set_mark_data(self.simulated_line, simulated_p, simulated_heights)
            # The ball follows the simulated curve, and the mean field's shape across a gap in it.
            is_known = ~np.isnan(simulated_heights)
            offsets = simulated_heights - np.interp(simulated_p, p, ground)
            ground = ground + np.interp(p, simulated_p[is_known], offsets[is_known])
        else:
            clear_marks(self.simulated_line)
        if zoom:
            self.plot.set_x_range(*zoom.p_limits)
            self.plot.set_y_range(-zoom.height, 1.5 * zoom.height)
        else:
            self.plot.set_x_range(*DENSITY_LIMITS, max_bins=6)
            self.plot.set_y_range(*pad_limits(0, max(max_height, ground.max())))
        self.plot.y_axis.label = RELATIVE_FREE_ENERGY_LABEL if zoom else FREE_ENERGY_LABEL
        self._marks.send_coordinates()
        self._player.set_ground(p, ground)
        caption = landscape_captions.describe_wells(self._curve, self.simulated)
        self.note.value = render_caption(caption)


def _find_zoom(curve: pd.DataFrame) -> _Zoom | None:
    """Return the zoom for a mean-field curve, or None if it has no barrier."""
    p, free_energy = curve.p.to_numpy(), curve.free_energy.to_numpy()
    if (wells := find_wells(free_energy)) is None:
        return None
    well = max(wells.sparse, wells.dense, key=lambda index: free_energy[index])
    low, high = sorted([p[well], p[wells.top]])
    margin = max(0.7 * (high - low), _MIN_ZOOMED_WIDTH)
    p_limits = max(low - margin, DENSITY_LIMITS[0]), min(high + margin, DENSITY_LIMITS[1])
    height = max(free_energy[wells.top] - free_energy[well], _MIN_ZOOMED_HEIGHT)
    return _Zoom(p[well], p_limits, height)


def _measure_heights(table: pd.DataFrame, zoom: _Zoom | None) -> pd.Series:
    """Return the free energy, relative to the well if zoomed, so that both curves meet there."""
    offset = float(np.interp(zoom.well_p, table.p, table.free_energy)) if zoom else 0
    return table.free_energy - offset
