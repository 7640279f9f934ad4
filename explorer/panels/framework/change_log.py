"""Which traits have changed since a page read the state of their widgets."""

from collections.abc import Callable, Iterable
from typing import Any

import traitlets
from ipywidgets import Widget


class ChangeLog:
    """Records the revision in which each trait of some widgets last changed.

    It calls `on_change` after each change.
    """

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self.revision = 0
        self._first_revisions: dict[Widget, int] = {}
        self._change_revisions: dict[tuple[Widget, str], int] = {}

    def start_revision(self, widgets: Iterable[Widget]) -> int:
        """Start a revision, observe `widgets` from now on, and return the revision's number."""
        self.revision += 1
        for widget in widgets:
            if widget not in self._first_revisions:
                self._first_revisions[widget] = self.revision
                widget.observe(self._record_change, type=traitlets.All)  # a new layout too
        return self.revision

    def list_changes(self, widget: Widget, revision: int | None) -> list[str]:
        """List the synced traits that may have changed since `revision` began, or for None all."""
        names = _list_synced_names(widget)
        if revision is None or self._first_revisions.get(widget, revision + 1) > revision:
            return [name for name in names if name == "_dom_classes" or not name.startswith("_")]
        return [name for name in names if self._change_revisions.get((widget, name), 0) >= revision]

    def _record_change(self, change: Any) -> None:
        # Reading a trait for the first time also notifies, but only a new widget is news.
        if change["type"] == "change" or isinstance(change["value"], Widget):
            self._change_revisions[change["owner"], change["name"]] = self.revision
            self._on_change()


def list_widgets(root: Widget, is_included: Callable[[Widget], bool]) -> list[Widget]:
    """List `root` and the widgets that it refers to, without descending into an excluded one."""
    widgets: dict[Widget, None] = {}
    pending: list[Any] = [root]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            pending += value.values()
        elif isinstance(value, list | tuple):
            pending += value
        elif isinstance(value, Widget) and value not in widgets and is_included(value):
            widgets[value] = None
            pending += [getattr(value, name) for name in _list_synced_names(value)]
    return list(widgets)


def _list_synced_names(widget: Widget) -> list[str]:
    """List the synced traits that have a value. Reading another could create a layout."""
    return [name for name in widget.keys if widget.trait_has_value(name)]
