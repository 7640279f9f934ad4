"""The phase diagram in the (α, θ̄) plane. A click sets both sliders."""

import math

import numpy as np
import pandas as pd

from explorer.core.templating import render_template
from explorer.panels.framework import lazy_plots, widgets
from explorer.panels.framework.context import ViewContext
from explorer.panels.framework.plotting import clear_marks, set_mark_data
from explorer.panels.strauss import tasks
from explorer.panels.strauss.alpha_slider import count_step_decimals
from explorer.panels.strauss.parameters import MAX_ALPHA, SLIDER_RANGES, Parameters
from explorer.panels.strauss.views.base import TaskView, debounce_task
from explorer.panels.strauss.views.plot import Plot, render_caption, render_legend, set_region
from explorer.presentation import palette, strauss_plots
from explorer.presentation.strauss_plots import COEXISTENCE, REGION_COLORS, SeriesStyle

_THETA_RANGE = SLIDER_RANGES["theta"]
_THETA_DECIMALS = 2
# The default end of the α axis, as α (N − 2). In those units the regions barely depend on N.
_SCALED_AXIS_MAX = 20
# The α axis extends to include α, but at most by this factor, so that the regions remain legible.
_MAX_AXIS_EXTENSION = 4
_AXIS_MARGIN_FACTOR = 1.02
# The positions of the labels "sparse" and "dense". x is a fraction of the default α axis.
_PHASE_LABEL_X = np.array([0.03, 0.8])
_PHASE_LABEL_Y = (2.7, 0.0)

_CURRENT_REGION = SeriesStyle("area", REGION_COLORS[0], f"{COEXISTENCE.label} at your σ")
_HOMOGENEOUS_REGION = SeriesStyle("area", REGION_COLORS[1], "at σ = 0")
_CRITICAL_PATH = strauss_plots.create_critical_path_style(
    SLIDER_RANGES["sigma"].minimum, SLIDER_RANGES["sigma"].maximum
)
_CURRENT_SETTING = SeriesStyle("dot", palette.FOREGROUND, "Your setting")
_OUT_OF_RANGE_NOTE = "Your setting lies off this plot, far to the right."


class PhaseDiagramView(TaskView):
    """The coexistence regions at the current σ and at σ = 0, and the critical path."""

    def __init__(self, context: ViewContext) -> None:
        super().__init__(context)
        self._context = context
        self._node_count = 0
        self.plot = Plot(strauss_plots.ALPHA_LABEL, strauss_plots.THETA_LABEL, height=290)
        self.plot.figure.add_class("te-phases")
        self.plot.y_scale.min = _THETA_RANGE.minimum
        self.plot.y_scale.max = _THETA_RANGE.maximum
        self.plot.y_axis.tick_values = np.arange(_THETA_RANGE.minimum, _THETA_RANGE.maximum + 1)

        self.homogeneous_region = self.plot.add_area(
            _HOMOGENEOUS_REGION, opacity=0.15, edge_width=1
        )
        self.current_region = self.plot.add_area(_CURRENT_REGION, opacity=0.3, edge_width=1.5)
        self.critical_path = self.plot.add_line(_CRITICAL_PATH)
        self.critical_points = self.plot.add_points(strauss_plots.CRITICAL_POINT, size=50)
        self.critical_points.colors = [_CURRENT_REGION.color, _HOMOGENEOUS_REGION.color]
        self._phase_labels = self.plot.add_mark(
            lazy_plots.Label,
            palette.MUTED,
            text=list(strauss_plots.PHASE_LABELS),
            default_size=13,
            font_weight="normal",
        )
        # bqplot reports the position of a click only by adding a point there.
        self.setting_point = self.plot.add_points(
            _CURRENT_SETTING, size=110, interactions={"click": "add"}
        )
        self.setting_point.observe(context.wrap_callback(self._on_point_change), "y")

        self.note = widgets.create_note()
        self.out_of_range_note = widgets.create_note(_OUT_OF_RANGE_NOTE)
        self.legend = widgets.create_html()
        self.widget = widgets.create_stack(
            self.plot.figure, self.legend, self.out_of_range_note, self.note
        )

    def update(self, parameters: Parameters) -> None:
        default_max_alpha = _SCALED_AXIS_MAX / (parameters.model.n - 2)
        extension = max(1, math.ceil(_AXIS_MARGIN_FACTOR * parameters.alpha / default_max_alpha))
        is_out_of_range = extension > _MAX_AXIS_EXTENSION
        self.plot.set_x_range(0, default_max_alpha * (1 if is_out_of_range else extension))
        widgets.set_visible(self.out_of_range_note, is_out_of_range)
        set_mark_data(self._phase_labels, default_max_alpha * _PHASE_LABEL_X, _PHASE_LABEL_Y)
        set_mark_data(self.setting_point, [parameters.alpha], [parameters.model.theta])
        super().update(parameters)

    def get_dependency_key(self, parameters: Parameters) -> object:
        return parameters.model.n, parameters.model.sigma

    def start_task(self, parameters: Parameters) -> None:
        clear_marks(self.current_region, self.critical_points)
        if parameters.model.n != self._node_count:
            clear_marks(self.homogeneous_region, self.critical_path)
        self._node_count = parameters.model.n
        other_styles = [_HOMOGENEOUS_REGION] if parameters.model.sigma else []
        self.legend.value = render_legend(
            _CURRENT_REGION, *other_styles, _CRITICAL_PATH, _CURRENT_SETTING
        )
        self.note.value = "Tracing the region…"
        task = debounce_task(tasks.compute_phase_diagram, parameters)
        self._runner.start_task(task, self._draw_diagram)

    def _draw_diagram(self, diagram: tasks.PhaseDiagram) -> None:
        current = diagram.regions[0]
        homogeneous = diagram.regions[-1]
        set_region(self.current_region, current)
        set_region(
            self.homogeneous_region, homogeneous if len(diagram.regions) > 1 else current[:0]
        )
        set_mark_data(self.critical_path, diagram.critical_path.alpha, diagram.critical_path.theta)
        # The first row of a region is its critical point.
        critical_points = pd.concat([region[:1] for region in diagram.regions])
        set_mark_data(self.critical_points, critical_points.alpha_low, critical_points.theta)
        note = render_template(
            "strauss/phase_note.html.j2", alpha=current.alpha_low[0], theta=current.theta[0]
        )
        self.note.value = render_caption(note)

    def _on_point_change(self, _change: object) -> None:
        """Move the sliders to the point that a click has added, if there is one."""
        if len(self.setting_point.y) < 2:
            return
        x = np.clip(self.setting_point.x[-1], 0, MAX_ALPHA)
        y = np.clip(self.setting_point.y[-1], _THETA_RANGE.minimum, _THETA_RANGE.maximum)
        alpha = round(float(x), count_step_decimals(self.plot.x_scale.max))
        theta = round(float(y), _THETA_DECIMALS)
        set_mark_data(self.setting_point, [alpha], [theta])
        self._context.apply(alpha=alpha, theta=theta)
