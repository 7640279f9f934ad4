"""The simulated hysteresis loop, drawn on the main plot."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from explorer.core.templating import render_template
from explorer.panels.framework import widgets
from explorer.panels.framework.context import ViewContext
from explorer.panels.framework.plotting import clear_marks, set_mark_data, set_vertical_lines
from explorer.panels.framework.terms import mark_terms
from explorer.panels.strauss import tasks
from explorer.panels.strauss.parameters import LOOP_POINT_COUNT, Parameters
from explorer.panels.strauss.views.base import TaskView, debounce_task
from explorer.panels.strauss.views.mark_group import MarkGroup
from explorer.panels.strauss.views.plot import Plot
from explorer.presentation import palette, strauss_plots
from explorer.presentation.strauss_plots import (
    BETWEEN_BRANCHES,
    DIRECTIONS,
    LoopSummary,
    SeriesStyle,
)

_ERROR_BAR = SeriesStyle("line", palette.MUTED, "Standard error")
_DIRECTION_LABELS = {"up": "Simulation, α rising", "down": "Simulation, α falling"}
# bqplot cycles through these. The directions alternate, with gaps that show the mean-field curve.
_THINNED_OPACITIES = {"up": [1, 0, 0, 0, 0, 0], "down": [0, 0, 0, 1, 0, 0]}
_RUNNING_NOTE = mark_terms("Metropolis is taking α up and back down…")
_PREVIEW_LABELS = {"up": "Coarse preview, α rising", "down": "Coarse preview, α falling"}
_PREVIEW_OPACITY = 0.3  # equal to that of the legend's "area" swatch
_PREVIEW_NOTE = mark_terms("The pale lines are a coarse preview. Metropolis is refining it…")


class HysteresisView(TaskView):
    """Metropolis points, which are streamed onto `plot` after a drag.

    A long loop starts as `preview_lines`, which recede as the points arrive.
    `widget` and `details_note` describe the marks. `on_draw` is called when they have changed.
    """

    def __init__(self, context: ViewContext, plot: Plot, *, on_draw: Callable[[], None]) -> None:
        super().__init__(context)
        self._snapshot = tasks.LoopSnapshot(None, None)
        self._context = context
        self._on_draw = on_draw
        self._quantity = "q"
        self._is_shortened = False
        self.preview_lines = {
            direction: plot.add_line(
                style._replace(shape="line"), width=9, opacities=[_PREVIEW_OPACITY]
            )
            for direction, style in DIRECTIONS.items()
        }
        self.jump_lines = {
            direction: plot.add_line(style._replace(shape="line"))
            for direction, style in DIRECTIONS.items()
        }
        self.jump_heads = {
            direction: plot.add_points(style, size=130) for direction, style in DIRECTIONS.items()
        }
        self.error_bars = plot.add_line(_ERROR_BAR, width=1)
        self.between_points = plot.add_points(BETWEEN_BRANCHES, size=16)
        self.branch_points = {
            direction: plot.add_points(style, size=40) for direction, style in DIRECTIONS.items()
        }
        self._main_marks = [
            *self.preview_lines.values(),
            *self.jump_lines.values(),
            *self.jump_heads.values(),
            *self.branch_points.values(),
        ]
        self._detail_marks = [self.error_bars, self.between_points]
        self.marks = MarkGroup(*self._main_marks, *self._detail_marks)
        self.widget = widgets.create_note().add_class("te-loop")
        self.details_note = widgets.create_note()

    @property
    def loop(self) -> pd.DataFrame | None:
        """The table of `strauss.sweep` so far, which holds no row of the preview."""
        return self._snapshot.loop

    def set_layers(self, *, is_visible: bool, has_details: bool) -> None:
        """Show the jumps and a subset of the points, or with `has_details` every mark."""
        for mark in self._main_marks:
            mark.visible = is_visible
        for mark in self._detail_marks:
            mark.visible = has_details
        for direction, mark in self.branch_points.items():
            with mark.hold_sync():
                mark.opacities = [1] if has_details else _THINNED_OPACITIES[direction]
                mark.default_size = 18 if has_details else 40

    def list_styles(self) -> list[SeriesStyle]:
        """List the legend entries of the visible marks."""
        styles = [DIRECTIONS[name]._replace(label=text) for name, text in _DIRECTION_LABELS.items()]
        if self._snapshot.preview is not None:
            styles += [
                SeriesStyle("area", DIRECTIONS[name].color, label)
                for name, label in _PREVIEW_LABELS.items()
            ]
        for mark, style in ((self.error_bars, _ERROR_BAR), (self.between_points, BETWEEN_BRANCHES)):
            if mark.visible and len(mark.x):
                styles.append(style)
        return styles

    def update(self, parameters: Parameters) -> None:
        has_quantity_changed = parameters.quantity != self._quantity
        self._quantity = parameters.quantity
        self._is_shortened = parameters.is_loop_shortened
        super().update(parameters)
        if has_quantity_changed:
            self._draw_snapshot(self._snapshot)

    def get_dependency_key(self, parameters: Parameters) -> object:
        return parameters.model, parameters.loop_options

    def start_task(self, parameters: Parameters) -> None:
        clear_marks(*self._main_marks, *self._detail_marks)
        self.details_note.value = ""
        self._draw_snapshot(tasks.LoopSnapshot(None, None))
        task = debounce_task(tasks.stream_hysteresis_loop, parameters)
        self._runner.start_stream(task, self._draw_snapshot)

    def _draw_snapshot(self, snapshot: tasks.LoopSnapshot) -> None:
        self._snapshot = snapshot
        loop, preview = snapshot
        self._draw_preview(preview, loop)
        if loop is None:
            self.marks.send_coordinates()
            self.widget.value = self._get_running_note()
        else:
            self._draw_loop(loop)
        self._on_draw()

    def _draw_preview(self, preview: pd.DataFrame | None, loop: pd.DataFrame | None) -> None:
        if preview is None:
            clear_marks(*self.preview_lines.values())
            return
        for direction, line in self.preview_lines.items():
            rows = strauss_plots.select_preview_rows(preview, loop, direction)
            set_mark_data(line, rows.alpha, rows[self._quantity])

    def _draw_loop(self, loop: pd.DataFrame) -> None:
        summary = strauss_plots.summarize_hysteresis_loop(loop)
        alpha = summary.columns["alpha"]
        density = summary.columns[self._quantity]
        for direction, mark in self.branch_points.items():
            mask = summary.direction_masks[direction] & ~summary.between_mask
            set_mark_data(mark, alpha[mask], density[mask])
            self._draw_jump(summary, direction)

        mask = summary.between_mask
        set_mark_data(self.between_points, alpha[mask], density[mask])
        error = np.nan_to_num(summary.columns[f"{self._quantity}_error"])  # an unknown has no bar
        low, high = (density - error)[~mask], (density + error)[~mask]
        set_vertical_lines(self.error_bars, alpha[~mask], low, high)

        self.marks.send_coordinates()
        self._draw_notes(loop, summary)

    def _draw_jump(self, summary: LoopSummary, direction: str) -> None:
        """Draw an arrow at the median jump, across the densities within two steps of α."""
        line, head = self.jump_lines[direction], self.jump_heads[direction]
        if (jump := summary.jumps.get(direction)) is None:
            clear_marks(line, head)
            return
        alpha = summary.columns["alpha"]
        is_near = abs(alpha - jump.alpha) < 2 * np.diff(np.unique(alpha)).min()
        density = summary.columns[self._quantity][is_near & summary.direction_masks[direction]]
        low, high = density.min(), density.max()
        set_vertical_lines(line, jump.alpha, low, high)
        set_mark_data(head, [jump.alpha], [(low + high) / 2])

    def _get_running_note(self) -> str:
        return _RUNNING_NOTE if self._snapshot.preview is None else _PREVIEW_NOTE

    def _draw_notes(self, loop: pd.DataFrame, summary: LoopSummary) -> None:
        if (done_fraction := loop.attrs["done"]) < 1:
            self.widget.value = self._get_running_note() + f" {done_fraction:.0%}."
            return
        note = render_template(
            "strauss/hysteresis_note.html.j2",
            jumps=summary.jumps,
            has_single_branch=(summary.columns["branch"] == "single").all(),
            is_shortened=self._is_shortened,
            sweep_count=loop.attrs["sweeps"],
        )
        self.widget.value = mark_terms(note)
        max_alpha = summary.columns["alpha"].max()
        details = render_template(
            "strauss/hysteresis_details.html.j2",
            jumps=summary.jumps,
            max_alpha=max_alpha,
            alpha_step=max_alpha / (LOOP_POINT_COUNT - 1),
        )
        self.details_note.value = mark_terms(details)
        self._context.update_code()
