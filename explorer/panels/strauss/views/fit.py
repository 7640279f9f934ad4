"""The card that fits the model to an observed graph."""

from functools import partial
from typing import Any

from ipywidgets import Widget

from explorer.core.templating import render_template
from explorer.panels.framework import widgets
from explorer.panels.framework.context import ViewContext
from explorer.panels.framework.status import Status
from explorer.panels.framework.terms import mark_terms
from explorer.panels.strauss import fit_tasks
from explorer.panels.strauss.fit_tasks import FitResult, FitSettings
from explorer.panels.strauss.graph_selector import NO_GRAPH, GraphSelector
from explorer.panels.strauss.parameters import MAX_ALPHA, SLIDER_RANGES
from explorer.panels.strauss.views.fit_plots import FitPlots, GoodnessPlots
from explorer.panels.strauss.views.plot import render_caption, render_label
from explorer.presentation.number_formats import format_number

_INTRODUCTION = mark_terms(
    "Which cost and reward would make a real network? σ is held at 0, as one network says next to "
    "nothing about it. Networks that you add on the dashboard's Data tab are listed too."
)
_PARAMETER_LABELS = {"theta": "θ̄, cost", "alpha": "α, reward"}
_HEADINGS = ("Parameter", "Estimate", "± s.e.", "95% interval")
_APPLY_TITLE = "Set the sliders to the estimate"
_OUT_OF_RANGE_TITLE = "The estimate is beyond the sliders"
_DECIMALS = 3


class FitView:
    """The verdict, the estimates and their plots, for the graph of `selector`.

    With `has_sliders` it is a titled card, whose button moves the panel's sliders to the estimate.
    """

    def __init__(
        self,
        context: ViewContext,
        selector: GraphSelector,
        method_control: Widget,
        *,
        has_sliders: bool,
    ) -> None:
        self.status = Status()
        self.runner = context.create_runner(status=self.status)
        self._context = context
        self._selector = selector
        self.settings: FitSettings | None = None  # of the latest task
        self.result: FitResult | None = None
        self.plots: tuple[FitPlots, GoodnessPlots] | None = None  # created for the first graph
        self.apply_button = widgets.create_button(_APPLY_TITLE)
        context.on_click(self.apply_button, lambda: context.apply(**self._get_slider_settings()))
        buttons = [self.apply_button] if has_sliders else []
        self.control_row = widgets.create_row(selector.control, method_control, *buttons)
        self.verdict = widgets.create_note().add_class("te-verdict").add_class("te-fit-verdict")
        self.table = widgets.create_html()
        self._body = widgets.create_stack(self.table)
        title = "Fit the model to a real network" if has_sliders else ""
        children = self.control_row, self.status, self.verdict, self._body
        self.widget = widgets.create_card(title, *children).add_class("te-fit")

    def update(self, settings: FitSettings) -> None:
        """Start a new fit if `settings` have changed."""
        if settings == self.settings:
            return
        self.settings = settings
        self.result = None
        self.table.value = ""
        widgets.set_visible(self.apply_button, False)
        widgets.set_visible(self._body, settings.graph != NO_GRAPH)
        if settings.graph == NO_GRAPH:
            self.runner.cancel()
            self.status.clear_errors()
            self.verdict.value = _INTRODUCTION
            return
        if self.plots is None:
            self.plots = FitPlots(), GoodnessPlots()
            self._body.children += tuple(plots.widget for plots in self.plots)
        for plots in self.plots:
            plots.clear_data()
        self.verdict.value = "Fitting…"
        load_graph = self._selector.get_loader(settings.graph)
        task = partial(fit_tasks.stream_fit, load_graph, settings.method, settings.seed)
        self.runner.start_stream(task, self._draw_result, on_error=self._draw_failure)

    def _draw_failure(self) -> None:
        self.verdict.value = ""
        widgets.set_visible(self._body, False)

    def _draw_result(self, result: FitResult) -> None:
        assert self.plots
        fit_plots, goodness_plots = self.plots
        self.result = result
        if not self.table.value:  # the second update adds only the goodness
            self.verdict.value = render_caption(result.fit.verdict)
            self.table.value = _render_table(result)
            fit_plots.draw_fit(result)
            is_in_range = bool(self._get_slider_settings())
            self.apply_button.disabled = not is_in_range
            self.apply_button.description = _APPLY_TITLE if is_in_range else _OUT_OF_RANGE_TITLE
            widgets.set_visible(self.apply_button, True)
        if result.goodness is not None:
            goodness_plots.draw_table(result.goodness)
        self._context.update_code()

    def _get_slider_settings(self) -> dict[str, Any]:
        """Return the settings of the estimate, or none if it is beyond the sliders' reach."""
        if self.result is None:
            return {}
        fit = self.result.fit
        values = {"n": fit.model.n, "theta": round(fit.theta, 2), "sigma": 0}
        is_in_range = 0 <= fit.alpha <= MAX_ALPHA and all(
            SLIDER_RANGES[name].minimum <= value <= SLIDER_RANGES[name].maximum
            for name, value in values.items()
        )
        settings = values | {"alpha": round(fit.alpha, 4), "view": "landscape", "zoom": True}
        return settings if is_in_range else {}


def _render_table(result: FitResult) -> str:
    rows = []
    for row in result.fit.table.to_dict("records"):
        estimate, error, low, high = (
            format_number(row[name], _DECIMALS) for name in ("estimate", "error", "low", "high")
        )
        errors = [error, f"{low} to {high}"] if row["error"] > 0 else ["none", "none"]
        rows.append([render_label(_PARAMETER_LABELS[row["parameter"]]), estimate, *errors])
    return render_template(
        "strauss/fit_table.html.j2", headings=_HEADINGS, rows=rows, attrs=result.fit.attrs
    )
