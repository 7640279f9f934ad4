"""The densities at the current α: mean-field roots, and runs from the empty and the full graph."""

import math

from explorer import strauss
from explorer.core.templating import render_template
from explorer.panels.framework import widgets
from explorer.panels.framework.context import ViewContext
from explorer.panels.framework.terms import mark_terms
from explorer.panels.strauss import finding, tasks
from explorer.panels.strauss.parameters import Parameters
from explorer.panels.strauss.views.base import TaskView, debounce_task
from explorer.presentation.strauss_plots import QUANTITY_LABELS, STABLE_BRANCH, UNSTABLE_BRANCH

_TITLE = "The numbers at your α"
_HEADINGS = ("Source", *QUANTITY_LABELS.values(), "Accepted", "τ")
_UNBREAKABLE_EQUALS = "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"
_NOTE = (
    "τ is the autocorrelation time of q in sweeps, and each ± is a standard error that allows for "
    "it, or ? if the run is too short to support one. "
    "These Metropolis runs share one draw of the costs; the mean field averages over all "
    "draws, and the plot's error bars are over its replicas."
)


class MetastabilityView(TaskView):
    """A collapsed table of densities. Its runs also give the panel's finding."""

    def __init__(self, context: ViewContext) -> None:
        super().__init__(context)
        self._context = context
        self.comparison: strauss.StartComparison | None = None
        self.verdict = widgets.create_note().add_class("te-verdict")
        self.table = widgets.create_html().add_class("te-numbers")
        note = widgets.create_note(mark_terms(_NOTE, "sweep", "metropolis"))
        self.widget = widgets.Collapsible(_TITLE, self.verdict, self.table, note)

    def get_dependency_key(self, parameters: Parameters) -> object:
        return parameters.model, parameters.alpha, parameters.run_options

    def start_task(self, parameters: Parameters) -> None:
        self.verdict.value = "Comparing a start from the empty graph with one from the full graph…"
        self.table.value = ""
        self.comparison = None
        self._context.show_finding(
            finding.describe_pending_finding(parameters.alpha), is_pending=True
        )
        task = debounce_task(tasks.compute_metastability, parameters)
        self._runner.start_stream(
            lambda stop: [task(stop)],
            lambda result: self._draw_result(result, parameters.alpha),
            on_error=self._draw_failure,
        )

    def _draw_failure(self) -> None:
        self.verdict.value = ""
        self._context.show_finding(finding.FAILED_FINDING)

    def _draw_result(self, result: tasks.Metastability, alpha: float) -> None:
        self.comparison = result.comparison
        sentence = finding.describe_finding(result, alpha)
        self._context.show_finding(sentence.replace(" = ", _UNBREAKABLE_EQUALS))
        self._context.update_code()
        rows = []
        for root in result.roots.to_dict("records"):
            style = STABLE_BRANCH if root["stable"] else UNSTABLE_BRANCH
            densities = [_format_density(root[name]) for name in QUANTITY_LABELS]
            rows.append([style.label, *densities, "", ""])
        for run in result.comparison.table.to_dict("records"):
            means = [_format_mean(run[name], run[f"{name}_error"]) for name in QUANTITY_LABELS]
            title = f"Run from {run['start']}"
            rows.append([title, *means, f"{run['acceptance']:.2%}", f"{run['tau']:.1f}"])
        table = render_template(
            "strauss/table.html.j2", label=_TITLE, headings=_HEADINGS, rows=rows
        )
        self.table.value = mark_terms(table)
        self.verdict.value = mark_terms(result.comparison.verdict)


def _format_mean(mean: float, error: float) -> str:
    error_text = "?" if math.isnan(error) else _format_density(error)
    return f"{_format_density(mean)} ± {error_text}"


def _format_density(value: float) -> str:
    return f"{value:.5f}"
