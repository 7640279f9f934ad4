"""The base class of panels that select a signed network."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar

from ipywidgets import Widget

from explorer.panels.components.dataset_names import (
    count_flipped_edges,
    is_user_dataset,
    join_flips,
    lists_dataset,
    split_flips,
)
from explorer.panels.components.dataset_store import DatasetStore
from explorer.panels.components.null_notice import NullNotice
from explorer.panels.framework import widgets
from explorer.panels.framework.panel import Panel
from explorer.signed.network import SignedNetwork
from explorer.signed.nulls.registry import DEFAULT_NULL, PERMUTATION


class NetworkPanel(Panel):
    """A panel whose networks come from a `DatasetStore`, which it observes.

    Selecting a dataset, or flipping its edges, selects that in the store's other panels.

    Parameters
    ----------
    dataset_store : DatasetStore, optional
        A store to share with other panels. By default the panel has its own.
    **settings
        As for `Panel`. `dataset` may be a dataset's name or a `SignedNetwork`.
    """

    # The settings that hold dataset names, separated by commas.
    dataset_settings: ClassVar[frozenset[str]] = frozenset({"dataset", "datasets"})
    # Links omit these settings while a user's network is selected.
    network_specific_settings: ClassVar[tuple[str, ...]] = ("dataset",)
    # These settings are the user's work on one network, and mean nothing for another.
    edit_settings: ClassVar[tuple[str, ...]] = ()

    def __init__(self, *, dataset_store: DatasetStore | None = None, **settings: Any) -> None:
        self.dataset_store = dataset_store or DatasetStore()
        self.null_notice = NullNotice()
        self._shared_lock = self.dataset_store.lock
        self._reported_name: str | None = None  # the selection that the store last learnt of
        self._superseded_name = ""  # while the store replaces it with the latest flips
        self._is_updating_options = False
        self._is_direction_given = False  # while it is, a new dataset does not turn direction on
        self._is_silent = True
        super().__init__(**self._store_networks(settings))
        self._reported_name = self.selected_name
        self._is_silent = False
        self.dataset_store.observers.append(self)

    @property
    def selected_name(self) -> str | None:
        """The dataset name of the selected network with its flips, if the panel selects one."""
        settings = self.settings
        if "flips" not in settings:
            return settings.get("dataset")
        # A panel that is not shown has yet to drop the previous dataset's flips.
        has_stale_flips = self._changed_names & {"dataset", "flips"} == {"dataset"}
        return join_flips(settings["dataset"], "" if has_stale_flips else settings["flips"])

    @property
    def shows_user_network(self) -> bool:
        """Whether one of the user's networks is selected."""
        return is_user_dataset(self.settings.get("dataset", ""))

    @property
    def has_direction(self) -> bool:
        """Whether the selected network has a direction that the panel could use."""
        return self.dataset_store.has_direction(self.settings["dataset"])

    @property
    def uses_direction(self) -> bool:
        """Whether the setting `directed` is on, and the selected network has a direction."""
        return bool(self.settings.get("directed")) and self.has_direction

    def apply(self, **settings: Any) -> None:
        """Set controls by name, as `Panel.apply` does. `dataset` may be a `SignedNetwork`."""
        with self.batch_updates(), self._keep_direction(is_given="directed" in settings):
            settings = self._store_networks(settings)
            base_name, flips = split_flips(str(settings.get("dataset")))
            if flips and self._edits_network:
                settings |= {"dataset": base_name, "flips": flips}
                self.mark_changed("flips")  # or a change of dataset would drop equal flips
            super().apply(**settings)
            self.null_notice.discard_replacements(settings)

    def restore_settings(self, encoded: Mapping[str, str]) -> list[str]:
        """Apply `encoded` settings to this panel alone, as a link may give each tab a dataset."""
        with self._update_silently(), self._keep_direction(is_given=True):
            return super().restore_settings(encoded)

    def close(self) -> None:
        if hasattr(self, "dataset_store") and self in self.dataset_store.observers:
            self.dataset_store.observers.remove(self)
        super().close()

    def encode_settings(self) -> dict[str, str]:
        """Return the settings as text, without any that describe the user's network."""
        omitted = self.network_specific_settings if self.shows_user_network else ()
        encoded = super().encode_settings()
        return {name: text for name, text in encoded.items() if name not in omitted}

    def list_notices(self) -> list[Widget]:
        return [self.dataset_store.notice, self.null_notice, *super().list_notices()]

    def list_file_name_parts(self) -> list[str]:
        if not self.selected_name:
            return []
        name, flips = split_flips(self.selected_name)
        if entry := self.dataset_store.user_networks.get(name):
            name = entry.network.name
        parts = [name, "directed"] if self.uses_direction else [name]
        flip_count = count_flipped_edges(flips)
        return [*parts, f"{flip_count}-flipped"] if flip_count else parts

    def create_dataset_dropdown(self, default: str) -> Any:
        """Create the widget for `controls["dataset"]`."""
        return widgets.create_dropdown("Dataset", self._get_option_titles(), default, width=210)

    def create_direction_switch(self) -> Any:
        """Create the widget for `controls["directed"]`. It is shown only if `has_direction`."""
        return widgets.create_checkbox("Use direction")

    def update_dataset_options(self) -> None:
        """Offer the store's current titles, without changing the selection."""
        self._set_options(self.controls["dataset"], self._get_option_titles())

    def update_null_options(self, *, is_new_network: bool) -> None:
        """Offer the null models that apply in `controls["null"]`, and replace one that does not."""
        dropdown, previous = self.controls["null"], self.controls["null"].value
        nulls = self.dataset_store.get_nulls(self.settings["dataset"], directed=self.uses_direction)
        name = previous
        if previous not in nulls:
            self.null_notice.record_replacement("null", previous, directed=self.uses_direction)
            name = DEFAULT_NULL
        # Permutation is the only valid test of correlations.
        if PERMUTATION.name in nulls and (is_new_network or name != previous):
            name = PERMUTATION.name
        self._set_options(dropdown, {key: null.title for key, null in nulls.items()}, name)
        if name != previous:
            self.mark_changed("null")

    def _set_options(self, dropdown: Any, titles: Mapping[str, str], value: str = "") -> None:
        """Replace the options of one of `controls`, and select `value` or else the same name."""
        with self.context.lock:
            self._is_updating_options = True  # setting `options` selects the first for a moment
            try:
                widgets.set_options(dropdown, titles, value or dropdown.value)
            finally:
                self._is_updating_options = False

    def on_batch_end(self) -> None:
        self.guide.set_directed(self.uses_direction)
        super().on_batch_end()
        self.null_notice.update_text(self.settings)
        if "directed" in self.controls:
            widgets.set_visible(self.controls["directed"], self.has_direction)
        previous_name, name = self._reported_name, self.selected_name
        if not name or name == previous_name:
            return
        self._reported_name = name
        if previous_name and not self._is_silent:
            self._superseded_name = previous_name if self._is_edit(previous_name, name) else ""
            self.dataset_store.choose_dataset(name, edited_from=self._superseded_name)
            self._superseded_name = ""
        self.update_dataset_options()

    def on_dataset_chosen(self, name: str) -> None:
        """Select the dataset that the user has chosen in another panel."""
        if self.selected_name not in (name, None):
            with self._update_silently():
                self._reset_edits()
                self.apply(dataset=name)

    def on_user_network_added(self, name: str) -> None:
        """Handle a new network, before the store chooses it."""

    def on_user_network_replaced(self, name: str, *, has_same_edges: bool) -> None:
        """Refresh the views if the network is selected. Edits stay if its edges are the same."""
        with self._update_silently():
            if self.settings["dataset"] != name:
                return
            if not has_same_edges:
                self._reset_edits()
            for setting_name in "dataset", *self.edit_settings:
                self.mark_changed(setting_name)

    def on_user_network_invalidated(self, name: str) -> None:
        """Keep the guide from restoring settings that were made for the network."""
        self.guide.discard_undo(
            lambda settings: any(
                lists_dataset(settings.get(key), name) for key in self.dataset_settings
            )
        )

    def on_user_network_removing(self, name: str) -> None:
        """Return to the default dataset if the network is selected."""
        with self._update_silently():
            if self.settings["dataset"] == name:
                self._reset_edits()  # first, or a node's label would reach the share link
                self.apply(dataset=self.defaults["dataset"])

    @property
    def _edits_network(self) -> bool:
        """Whether the flips are a setting of their own, instead of a part of `dataset`."""
        return "flips" in self.edit_settings

    def _is_edit(self, previous_name: str, name: str) -> bool:
        """Return whether `name` replaces the option `previous_name`, as a later edit of it."""
        return self._edits_network and split_flips(name)[0] == split_flips(previous_name)[0]

    @contextmanager
    def _update_silently(self) -> Iterator[None]:
        """Batch changes that are not the user's choice, so that no other panel follows them."""
        with self.context.lock:
            was_silent, self._is_silent = self._is_silent, True
            try:
                with self.batch_updates():
                    yield
            finally:
                self._is_silent = was_silent

    @contextmanager
    def _keep_direction(self, *, is_given: bool) -> Iterator[None]:
        was_given = self._is_direction_given
        self._is_direction_given = was_given or is_given
        try:
            yield
        finally:
            self._is_direction_given = was_given

    def _get_option_titles(self) -> dict[str, str]:
        titles = self.dataset_store.get_titles()
        # The panel that edits shows its current flips in the drawing, and not as an option.
        for name in (self.selected_name or "", self._superseded_name):
            if self._edits_network and split_flips(name)[1]:
                titles.pop(name, None)
        return titles

    def _on_control_change(self, name: str, change: Any) -> None:
        if self._is_updating_options:
            return
        if name == "dataset" and self._edits_network and split_flips(change["new"])[1]:
            self.apply(dataset=change["new"])
            return
        with self.batch_updates():
            super()._on_control_change(name, change)
            may_switch = "directed" in self.controls and not self._is_direction_given
            if (
                name == "dataset"
                and may_switch
                and self.dataset_store.prefers_direction(change["new"])
            ):
                self.apply(directed=True)

    def _reset_edits(self) -> None:
        self.apply(**{name: self.defaults[name] for name in self.edit_settings})

    def _store_networks(self, settings: dict[str, Any]) -> dict[str, Any]:
        """Put the networks of `settings` into the store, and return it with only their names."""
        dataset_names = {}
        for setting_name, value in settings.items():
            if isinstance(value, SignedNetwork):
                dataset_names[setting_name] = self.dataset_store.set_user_network(value)
            elif setting_name in self.dataset_settings:
                for name in str(value).split(","):
                    if split_flips(name)[1]:
                        self.dataset_store.offer_dataset(name)
        return settings | dataset_names
