"""The networks that one visitor can select: the named datasets, and the user's own."""

import functools
import itertools
import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

from explorer.core.templating import render_template
from explorer.core.validation import validate_choice
from explorer.panels.components.dataset_names import (
    USER_DATASET,
    count_flipped_edges,
    has_arc_rows,
    parse_flips,
    split_flips,
)
from explorer.panels.components.network_file import NetworkFile
from explorer.panels.components.shared_datasets import load_shared_dataset
from explorer.panels.framework import widgets
from explorer.panels.framework.status import render_notices
from explorer.presentation.network_methods import format_count
from explorer.presentation.network_titles import USER_PREFIX
from explorer.signed.datasets.registry import DATASETS
from explorer.signed.network import SignedNetwork, validate_network
from explorer.signed.nulls.registry import DIRECTED_NULLS, NULLS, Null, get_nulls

MAX_USER_NETWORKS = 8
MAX_USER_BYTES = 500_000_000  # Binder gives a user 1 to 2 GB
_MAX_CACHED_NETWORKS = 8
_MAX_EDITED_NETWORKS = 8


class StoreFullError(ValueError):
    """The store cannot take a network until the user removes another."""


class UserNetwork(NamedTuple):
    """One of the user's networks."""

    network: SignedNetwork
    code: str  # the Python expression that gives the network as the user supplied it
    byte_count: int  # counted against MAX_USER_BYTES
    file: NetworkFile | None = None  # if it was uploaded
    directed_network: SignedNetwork | None = None  # if `network` is the undirected form of it


class StoreObserver(Protocol):
    """What a store calls when its networks or the chosen one change. `name` is a dataset name."""

    def on_dataset_chosen(self, name: str) -> None:
        """Select the dataset that the user has chosen elsewhere, which is among the options."""

    def update_dataset_options(self) -> None:
        """Offer the store's current titles, without changing the selection."""

    def on_user_network_added(self, name: str) -> None:
        """Handle a new network, which is already among the options."""

    def on_user_network_replaced(self, name: str, *, has_same_edges: bool) -> None:
        """Handle a new version of a network."""

    def on_user_network_invalidated(self, name: str) -> None:
        """Discard any saved settings for the network, which is being replaced or removed."""

    def on_user_network_removing(self, name: str) -> None:
        """Deselect a network, which is still in the store."""


class DatasetStore:
    """Loads and caches networks. A dashboard's panels share one, and its `chosen_name`."""

    def __init__(self) -> None:
        self.notice = widgets.create_html().add_class("te-status")
        # By dataset name, oldest first. It is replaced, never mutated, as other threads read it.
        self.user_networks: dict[str, UserNetwork] = {}
        self.chosen_name: str | None = None  # until the user chooses, each panel has its default
        self.observers: list[StoreObserver] = []
        self.on_choice: Callable[[], None] = lambda: None  # called before the observers learn of it
        # The observers' one lock. With a lock each, two that change each other could deadlock.
        self.lock = threading.RLock()
        self._edited_names: tuple[str, ...] = ()  # the offered names that have flips
        self._load_cached = functools.lru_cache(_MAX_CACHED_NETWORKS)(self._load_with_notice)
        self._locks = {name: threading.Lock() for name in DATASETS}

    @property
    def user_network(self) -> SignedNetwork | None:
        """The user's newest network."""
        return next((entry.network for entry in reversed(self.user_networks.values())), None)

    @property
    def user_byte_count(self) -> int:
        """The memory that counts against `MAX_USER_BYTES`."""
        return sum(entry.byte_count for entry in self.user_networks.values())

    def set_user_network(
        self,
        network: SignedNetwork,
        code: str | None = None,
        *,
        byte_count: int = 0,
        file: NetworkFile | None = None,
    ) -> str:
        """Choose a new network in every panel, or replace one with the same `network.name`.

        Parameters
        ----------
        network : SignedNetwork
            If it is directed, a panel that does not use direction shows `to_undirected()` of it.
        code : str, optional
            The Python expression that gives it. The default is `net`, then `net_2` and so on.
        byte_count : int, default 0
            The memory that removing it would free. That is none if the caller also holds it.
        file : NetworkFile, optional
            The upload that it was read from.

        Returns
        -------
        str
            Its dataset name.

        Raises
        ------
        StoreFullError
            If it would exceed `MAX_USER_NETWORKS` or `MAX_USER_BYTES`.
        """
        validate_network(network, "DatasetStore", allows_directed=True)
        name = self.find_user_dataset(network.name) or self._create_dataset_name()
        previous = self.user_networks.get(name)
        code = code or name.replace(USER_DATASET, "net").replace("-", "_")
        directed_network = network if network.directed else None
        entry = UserNetwork(network.to_undirected(), code, byte_count, file, directed_network)
        entries = self.user_networks | {name: entry}
        _check_capacity(entries, name)
        self.user_networks = entries
        if previous:
            has_same_edges = (previous.directed_network or previous.network) == network
            if previous.file and previous.file is not file:
                # Equal edges can come from other arcs, which only reading both files would show.
                flips = [split_flips(each)[1] for each in self._list_edited_names(name)]
                has_same_edges &= not any(map(has_arc_rows, flips))
            self._report_replacement(name, has_same_edges=has_same_edges)
            return name
        self._update_options()
        for observer in list(self.observers):
            observer.on_user_network_added(name)
        self.choose_dataset(name)
        return name

    def remove_user_network(self, name: str) -> None:
        """Remove the user's network with the dataset name `name` from every panel."""
        self._report_invalidation(name)
        self._remove_datasets([*self._list_edited_names(name), name])

    def offer_dataset(self, name: str) -> None:
        """Add a name with flips to the options. Raise ValueError if `name` is not valid."""
        base_name, flips = split_flips(name)
        validate_choice("dataset", base_name, [*self.user_networks, *DATASETS])
        self.validate_flips(base_name, flips)
        if flips and name not in self._edited_names:
            if len(self._edited_names) == _MAX_EDITED_NETWORKS:
                self._remove_datasets(self._edited_names[:1])
            self._edited_names += (name,)
            self._update_options()

    def validate_flips(self, base_name: str, flips: str) -> None:
        """Raise ValueError if `flips` is malformed, or has arcs that the network lacks."""
        if parse_flips(flips) and has_arc_rows(flips) and not self.has_direction(base_name):
            raise ValueError(f"flips={flips!r} lists arcs, but {base_name!r} has no direction.")

    def choose_dataset(self, name: str, *, edited_from: str = "") -> None:
        """Select `name` in every panel. If it is new, it replaces the option `edited_from`."""
        is_superseded = edited_from in self._edited_names and name not in self._edited_names
        self.offer_dataset(name)
        self.chosen_name = name
        self.notice.value = ""
        self.on_choice()
        for observer in list(self.observers):
            observer.on_dataset_chosen(name)
        if is_superseded:
            self._remove_datasets([edited_from])

    def find_user_dataset(self, network_name: str) -> str | None:
        """Return the dataset name of the user's network whose own name is `network_name`."""
        entries = self.user_networks.items()
        return next((name for name, entry in entries if entry.network.name == network_name), None)

    def get_titles(self) -> dict[str, str]:
        """Return the title of each selectable network, by name."""
        titles = {
            name: USER_PREFIX + item.network.name for name, item in self.user_networks.items()
        }
        titles |= {name: dataset.title for name, dataset in DATASETS.items()}
        edited_titles = {}
        for name in self._edited_names:
            base_name, flips = split_flips(name)
            count = count_flipped_edges(flips)
            subject = format_count(count, "arc") if has_arc_rows(flips) else count
            edited_titles[name] = f"{titles[base_name]}, {subject} flipped"
        counts = Counter(edited_titles.values())
        return {
            name: f"{title} ({split_flips(name)[1]})" if counts[title] > 1 else title
            for name, title in edited_titles.items()
        } | titles

    def has_direction(self, name: str) -> bool:
        """Return whether the network called `name` can be loaded with `directed=True`."""
        base_name, flips = split_flips(name)
        if flips:
            return has_arc_rows(flips) and self.has_direction(base_name)
        if entry := self.user_networks.get(name):
            return bool(entry.directed_network or (entry.file and entry.file.has_direction))
        return name in DATASETS and DATASETS[name].has_direction

    def prefers_direction(self, name: str) -> bool:
        """Return whether choosing the network called `name` should turn direction on."""
        if split_flips(name)[1]:
            return self.has_direction(name)
        if entry := self.user_networks.get(name):
            return entry.directed_network is not None
        return name in DATASETS and DATASETS[name].is_made_for_direction

    def get_nulls(self, name: str, *, directed: bool = False) -> Mapping[str, Null]:
        """Return the null models that apply to the network called `name`, without loading it."""
        if directed:
            return DIRECTED_NULLS
        entry = self.user_networks.get(name)
        return get_nulls(entry.network) if entry else NULLS

    def get_loader(self, name: str, *, directed: bool = False) -> Callable[[], SignedNetwork]:
        """Return a function that loads the network now called `name`. Call it in a task."""
        base_name, flips = split_flips(name)
        self._validate_direction(name, directed)
        if flips:
            load_base = self.get_loader(base_name, directed=has_arc_rows(flips))
            return functools.cache(lambda: _flip_edges(load_base(), parse_flips(flips), directed))
        if not (entry := self.user_networks.get(name)):
            return functools.partial(self._load_dataset, name, directed)
        if directed and entry.file:
            return entry.file.read_directed
        return lambda: (directed and entry.directed_network) or entry.network

    def get_load_code(self, name: str, *, directed: bool = False) -> str:
        """Return the Python expression that gives the network called `name`."""
        base_name, flips = split_flips(name)
        self._validate_direction(name, directed)
        if flips:
            is_directed = has_arc_rows(flips)
            code = self.get_load_code(base_name, directed=is_directed)
            code += f".flip({', '.join(map(str, parse_flips(flips)))})"
        elif not (entry := self.user_networks.get(name)):
            return f'signed.load("{name}"{", directed=True" * directed})'
        elif directed and entry.file:
            return entry.file.format_call("read", directed=True)
        else:
            code, is_directed = entry.code, entry.directed_network is not None
        return code + ".to_undirected()" * (is_directed and not directed)

    def _validate_direction(self, name: str, directed: bool) -> None:
        if directed and not self.has_direction(name):
            raise ValueError(f"directed=True does not apply to {name!r}, which has no direction.")

    def _list_edited_names(self, base_name: str) -> list[str]:
        return [name for name in self._edited_names if split_flips(name)[0] == base_name]

    def _update_options(self) -> None:
        for observer in list(self.observers):
            observer.update_dataset_options()

    def _remove_datasets(self, names: Sequence[str]) -> None:
        if not names:
            return
        if self.chosen_name in names:
            self.chosen_name = None
        for name, observer in itertools.product(names, list(self.observers)):
            observer.on_user_network_removing(name)
        self._edited_names = tuple(name for name in self._edited_names if name not in names)
        self.user_networks = {
            name: entry for name, entry in self.user_networks.items() if name not in names
        }
        self._update_options()

    def _report_invalidation(self, name: str) -> None:
        for observer in list(self.observers):
            observer.on_user_network_invalidated(name)

    def _report_replacement(self, name: str, *, has_same_edges: bool) -> None:
        self._report_invalidation(name)
        edited_names = self._list_edited_names(name)
        if edited_names and not has_same_edges:  # the flipped rows would now be other edges
            if self.chosen_name in edited_names:
                self.choose_dataset(name)
            self._remove_datasets(edited_names)
            title = self.user_networks[name].network.name
            self.notice.value = render_notices(
                [f"{title} was replaced, so your flips of it were taken back."]
            )
        names = [name, *self._list_edited_names(name)]
        for each, observer in itertools.product(names, list(self.observers)):
            observer.on_user_network_replaced(each, has_same_edges=has_same_edges)

    def _create_dataset_name(self) -> str:
        numbered_names = (f"{USER_DATASET}-{number}" for number in itertools.count(2))
        names = itertools.chain([USER_DATASET], numbered_names)
        return next(name for name in names if name not in self.user_networks)

    def _load_dataset(self, name: str, directed: bool) -> SignedNetwork:
        with self._locks[name]:  # concurrent tasks must share one download
            return self._load_cached(name, directed)

    def _load_with_notice(self, name: str, directed: bool) -> SignedNetwork:
        progress_markup = ""

        def show_progress(received_bytes: int, total_bytes: int) -> None:
            nonlocal progress_markup
            self.notice.value = progress_markup = render_template(
                "components/download_notice.html.j2",
                title=DATASETS[name].title,
                received_bytes=received_bytes,
                total_bytes=total_bytes,
            )

        try:
            return load_shared_dataset(name, show_progress, directed=directed)
        finally:
            if self.notice.value == progress_markup:  # any other notice must stay
                self.notice.value = ""


def _flip_edges(network: SignedNetwork, rows: Sequence[int], directed: bool) -> SignedNetwork:
    if max(rows) >= network.n_edges:  # only a link can ask for this
        raise ValueError(
            f"This link flips edge {max(rows)}, but {network.name} has {network.n_edges:,} edges. "
            "Choose another dataset."
        )
    flipped = network.flip(*rows)
    return flipped if directed else flipped.to_undirected()


def _check_capacity(entries: dict[str, UserNetwork], new_name: str) -> None:
    network, _, byte_count, *_ = entries[new_name]
    if len(entries) > MAX_USER_NETWORKS:
        raise StoreFullError(
            f"The limit of {MAX_USER_NETWORKS} networks of your own is reached. "
            f"Remove one on the Data tab to add {network.name}."
        )
    if sum(entry.byte_count for entry in entries.values()) > MAX_USER_BYTES:
        is_too_large = byte_count > MAX_USER_BYTES
        advice = "Read it with signed.read" if is_too_large else "Remove another on the Data tab"
        raise StoreFullError(
            f"{network.name} needs about {byte_count / 1e6:,.0f} MB of memory, which would put "
            f"your networks over the limit of {MAX_USER_BYTES / 1e6:,.0f} MB. {advice}."
        )
