"""The choice of the graph to fit: a classic graph, a small signed dataset, or the user's own."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from explorer import signed, strauss
from explorer.panels.components.dataset_store import DatasetStore
from explorer.panels.framework import widgets
from explorer.strauss.observed_graph import convert_graph

NO_GRAPH = "none"
_DATASET_NAMES = ("tribes", "sampson", "congress", "senate-114")  # real, and small enough to fit


class GraphSelector:
    """The `control` of the setting `graph`, whose options follow a `DatasetStore`.

    `on_replacement` is called when the selected network has a new version, and `on_invalidation`
    with the name of any that is replaced or removed. `batch_updates` is the panel's, which hides
    the values that the control has while its options change.
    """

    def __init__(
        self,
        store: DatasetStore,
        on_replacement: Callable[[], None],
        on_invalidation: Callable[[str], None],
        batch_updates: Callable[[], AbstractContextManager[None]],
    ) -> None:
        self._batch_updates = batch_updates
        self._store = store
        self._on_replacement = on_replacement
        self._on_invalidation = on_invalidation
        self.control = widgets.create_dropdown("Network", self._list_titles(), width=250)
        store.observers.append(self)

    def add_graph(self, graph: Any) -> str:
        """Store a `graph` of `strauss.fit_model`, and return its value of the setting."""
        if not isinstance(graph, signed.SignedNetwork):
            adjacency, attrs = convert_graph(graph)
            graph = signed.from_matrix(adjacency.astype(int), name=attrs["network"])
        return self._store.set_user_network(graph, "graph")

    def get_loader(self, name: str) -> Callable[[], Any]:
        """Return a function that gives the argument `graph` of `strauss.fit_model`."""
        return (lambda: name) if name in strauss.GRAPH_TITLES else self._store.get_loader(name)

    def get_load_code(self, name: str) -> str:
        """Return the same argument as a Python expression, or "" for `NO_GRAPH`."""
        if name == NO_GRAPH:
            return ""
        return f'"{name}"' if name in strauss.GRAPH_TITLES else self._store.get_load_code(name)

    def close(self) -> None:
        """Stop observing the store."""
        if self in self._store.observers:
            self._store.observers.remove(self)

    def update_dataset_options(self) -> None:
        with self._batch_updates():
            widgets.set_options(self.control, self._list_titles(), self.control.value)

    def on_dataset_chosen(self, name: str) -> None:
        """Keep the selection, as most of the other tabs' datasets are too large to fit."""

    def on_user_network_added(self, name: str) -> None:
        """Keep the selection."""

    def on_user_network_replaced(self, name: str, *, has_same_edges: bool) -> None:
        if name == self.control.value:
            self._on_replacement()

    def on_user_network_invalidated(self, name: str) -> None:
        self._on_invalidation(name)

    def on_user_network_removing(self, name: str) -> None:
        if name == self.control.value:
            self.control.value = NO_GRAPH

    def _list_titles(self) -> dict[str, str]:
        titles = self._store.get_titles()
        return {
            NO_GRAPH: "Choose a network…",
            **{name: titles[name] for name in self._store.user_networks},
            **strauss.GRAPH_TITLES,
            **{name: f"{titles[name]}, positive ties" for name in _DATASET_NAMES},
        }
