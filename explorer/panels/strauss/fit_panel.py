"""The fit of the model to a graph as a panel, which the Strauss panel extends."""

from typing import Any

from ipywidgets import Widget

from explorer.panels.components.dataset_store import DatasetStore
from explorer.panels.framework import widgets
from explorer.panels.framework.export_bar import Download
from explorer.panels.framework.panel import Panel
from explorer.panels.strauss import code_generation, exports
from explorer.panels.strauss.fit_tasks import FitSettings
from explorer.panels.strauss.graph_selector import GraphSelector
from explorer.panels.strauss.views.fit import FitView
from explorer.presentation.methods import Methods, describe_strauss
from explorer.strauss.fitting.fit import METHOD_TITLES


class FitPanel(Panel):
    """The Strauss model fitted to an observed graph, without the rest of `StraussPanel`.

    Parameters
    ----------
    shown : bool, default True
        A panel that is not shown starts no task until `set_shown` is called.
    dataset_store : DatasetStore, optional
        A store to share with other panels, whose user's networks can then be fitted.
    graph : str or graph, default "none"
        The graph to fit: "florentine", "karate", "tribes", "sampson", "congress", "senate-114", or
        an object that `strauss.fit_model` takes, with at most 500 nodes.
    method : {"mle", "mple"}
        The method of the fit.
    seed : int, default 1
        The seed of the simulations.

    Raises
    ------
    ValueError
        If a setting is unknown, or outside its control's limits.

    Examples
    --------
    >>> panel = FitPanel(graph="karate")
    >>> panel.wait()
    >>> panel.fit_view.result.fit.degenerate
    True
    """

    title = "Fit the Strauss model"
    question = "Which cost and reward would make a real network?"

    def __init__(self, *, dataset_store: DatasetStore | None = None, **options: Any) -> None:
        self.dataset_store = dataset_store or DatasetStore()
        self._shared_lock = self.dataset_store.lock
        super().__init__(**options)

    def build_body(self) -> list[Widget]:
        self.controls["seed"] = widgets.create_seed_input()
        self.create_fit_view(has_sliders=False)
        self.fit_view.control_row.children += (self.controls["seed"],)
        return [self.fit_view.widget]

    def create_fit_view(self, *, has_sliders: bool) -> None:
        """Create `fit_view`, and the controls of the settings `graph` and `method`."""
        self._graph_selector = GraphSelector(
            self.dataset_store, self._refit_graph, self._discard_undo, self.batch_updates
        )
        titles = {name: title.capitalize() for name, title in METHOD_TITLES.items()}
        self.controls["method"] = widgets.create_toggle_buttons("Method", titles)
        self.controls["graph"] = self._graph_selector.control
        self.fit_view = FitView(
            self.context, self._graph_selector, self.controls["method"], has_sliders=has_sliders
        )

    @property
    def shows_user_network(self) -> bool:
        """Whether one of the user's networks is selected."""
        return self.settings["graph"] in self.dataset_store.user_networks

    def apply(self, **settings: Any) -> None:
        """Set controls by name, as `Panel.apply` does. `graph` may be a graph instead of a name."""
        with self.batch_updates():
            if not isinstance(settings.get("graph", ""), str):
                settings["graph"] = self._graph_selector.add_graph(settings["graph"])
            super().apply(**settings)

    def encode_settings(self) -> dict[str, str]:
        """Return the settings as text, without a choice of the user's own network."""
        encoded = super().encode_settings()
        if self.shows_user_network:
            del encoded["graph"]
        return encoded

    def close(self) -> None:
        if hasattr(self, "_graph_selector"):
            self._graph_selector.close()
        super().close()

    def refresh_views(self, changed: set[str]) -> None:
        self.fit_view.update(self._get_fit_settings())

    def list_downloads(self) -> list[Download]:
        view = self.fit_view
        return exports.list_fit_downloads(lambda: view.result, lambda: view.runner.is_busy)

    def generate_code(self) -> str:
        return code_generation.join_lines(self.list_code_lines())

    def list_code_lines(self) -> list[str]:
        """List the lines of `generate_code` that follow its imports."""
        settings = self._get_fit_settings()
        graph_code = self._graph_selector.get_load_code(settings.graph)
        return code_generation.list_fit_lines(settings, graph_code) if graph_code else []

    def generate_methods(self) -> Methods | None:
        if (result := self.fit_view.result) is None:
            return None
        return describe_strauss(result.fit.model, fit=result.fit.table, goodness=result.goodness)

    def _get_fit_settings(self) -> FitSettings:
        return FitSettings(*(self.settings[name] for name in FitSettings._fields))

    def _discard_undo(self, name: str) -> None:
        self.guide.discard_undo(lambda settings: settings["graph"] == name)

    def _refit_graph(self) -> None:
        self.fit_view.settings = None
        self.mark_changed("graph")
