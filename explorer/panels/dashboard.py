"""The dashboard: every panel under one row of tabs, with a link to the current state."""

from explorer.panels import share_links
from explorer.panels.balance.panel import BalancePanel
from explorer.panels.components.dataset_names import is_user_dataset
from explorer.panels.components.dataset_store import DatasetStore
from explorer.panels.components.network_panel import NetworkPanel
from explorer.panels.data.panel import DataPanel
from explorer.panels.factions.panel import FactionsPanel
from explorer.panels.framework import lazy_widgets, widgets
from explorer.panels.framework.frontend import Page
from explorer.panels.framework.panel import Panel
from explorer.panels.framework.setting_codec import encode_setting
from explorer.panels.framework.status import render_notices
from explorer.panels.growth.panel import GrowthPanel
from explorer.panels.header import Header
from explorer.panels.nulls.panel import NullModelsPanel
from explorer.panels.overview.panel import OverviewPanel
from explorer.panels.periods.panel import TimePanel
from explorer.panels.strauss.panel import StraussPanel

TABS: dict[str, type[Panel]] = {
    "nulls": NullModelsPanel,
    "balance": BalancePanel,
    "overview": OverviewPanel,
    "factions": FactionsPanel,
    "growth": GrowthPanel,
    "time": TimePanel,
    "data": DataPanel,
    "strauss": StraussPanel,
}

_MAX_LISTED_SETTINGS = 8
_MAX_SETTING_NAME_LENGTH = 40
_VERSION_1_NOTICE = (
    "This link was made with version 0.1.0. STP exact has since been improved, so its "
    "sampled numbers now differ within sampling error."
)


class Dashboard(lazy_widgets.VBox):
    """All the panels, as tabs.

    `dashboard["balance"]` is that tab's panel. Each is created on first use, so that the page
    opens quickly.

    Parameters
    ----------
    state : str
        A share link, or the `state` of another dashboard.

    Examples
    --------
    >>> dashboard = Dashboard("tab=growth&growth.step=3")
    >>> dashboard["growth"].settings["step"]
    3
    >>> dashboard.close()
    """

    def __init__(self, state: str = "") -> None:
        super().__init__()
        self.add_class("te-app")
        self.dataset_store = DatasetStore()
        self._panels: dict[str, Panel] = {}
        # A link's settings for the tabs that have no panel yet. They are not validated.
        self._pending_settings: dict[str, dict[str, str]] = {}
        self._ignored_names: list[str] = []  # of those settings, until a notice lists them
        self._lock = self.dataset_store.lock
        self.dataset_store.on_choice = self._on_dataset_choice
        self._page = Page(self)
        self._page.on("ready", self._resend_lost_state)

        titles = {tab: panel_class.title for tab, panel_class in TABS.items()}
        self.header = Header(titles, self._on_page_open)
        self.tabs = self.header.tabs
        self.tabs.observe(lambda _change: self._show_selected_tab(), "value")
        self.notice = widgets.create_html().add_class("te-status")
        self.children = [self._page, self.header, self.notice]
        # Voila may have started this kernel for a link. Then no other view is built first.
        self._request_state = share_links.parse_state(share_links.get_request_query())
        if self._request_state.is_empty:
            self.restore(state)
        else:
            self._restore_state(self._request_state, is_lazy=True)

    def __getitem__(self, tab: str) -> Panel:
        with self._lock:
            if tab not in self._panels:
                self._panels[tab] = self._create_panel(tab)
            return self._panels[tab]

    @property
    def state(self) -> str:
        """A query string of the selected tab's settings, and the others' non-default ones."""
        settings = {tab: self._encode_settings(tab) for tab in TABS}
        dataset = self.dataset_store.chosen_name or ""
        return share_links.build_query(
            self.tabs.value,
            settings,
            dataset=None if is_user_dataset(dataset) else dataset,
            omits_network=self._shows_user_network,
        )

    def restore(self, state: str) -> list[str]:
        """Apply a saved state. Settings that it omits return to their defaults.

        Parameters
        ----------
        state : str
            A share link, or the `state` of a dashboard.

        Returns
        -------
        list of str
            The names of the settings that were ignored, as unknown or out of range.

        Examples
        --------
        >>> dashboard = Dashboard("tab=growth")
        >>> dashboard.restore("tab=growth&growth.step=1000")
        ['growth.step']
        >>> dashboard.close()
        """
        return self._restore_state(share_links.parse_state(state), is_lazy=False)

    def close(self) -> None:
        for panel in getattr(self, "_panels", {}).values():
            panel.close()
        super().close()

    @property
    def _shows_user_network(self) -> bool:
        panel = self._panels.get(self.tabs.value)
        return isinstance(panel, NetworkPanel | StraussPanel) and panel.shows_user_network

    def _encode_settings(self, tab: str) -> dict[str, str]:
        if not (panel := self._panels.get(tab)):
            return self._pending_settings.get(tab, {})
        return {
            name: text
            for name, text in panel.encode_settings().items()
            if tab == self.tabs.value or text != encode_setting(panel.defaults[name])
        }

    def _restore_state(self, state: share_links.DashboardState, *, is_lazy: bool) -> list[str]:
        """Apply `state`. If `is_lazy`, another tab's settings wait until its panel is created."""
        selected_tab = state.tab if state.tab in TABS else next(iter(TABS))
        ignored_names = [] if state.tab in (None, selected_tab) else ["tab"]
        with self._lock:
            self._pending_settings = {}
            self._ignored_names = []
            for panel in self._panels.values():
                panel.set_shown(False)  # so that no task starts on partly restored settings
            ignored_names += self._restore_chosen_dataset(state.dataset)
            for tab in {**self._panels, **state.settings}:
                encoded = state.settings.get(tab, {})
                if is_lazy and tab in TABS.keys() - {selected_tab, *self._panels}:
                    self._pending_settings[tab] = encoded
                    continue
                names = self._restore_panel(self[tab], encoded) if tab in TABS else encoded
                ignored_names += [f"{tab}.{name}".rstrip(".") for name in names]
            self.tabs.value = selected_tab
            self._show_selected_tab()
        notices = list(state.notices)
        if state.version == "1" and self[selected_tab].shows_stp_exact:
            notices.append(_VERSION_1_NOTICE)
        self.notice.value = render_notices(notices + _describe_ignored_settings(ignored_names))
        return ignored_names

    def _restore_chosen_dataset(self, name: str | None) -> list[str]:
        """Record a link's chosen dataset, without selecting it. Return its key if it is invalid."""
        self.dataset_store.chosen_name = None
        if name:
            try:
                self.dataset_store.offer_dataset(name)
            except ValueError:
                return ["dataset"]
            self.dataset_store.chosen_name = name
        return []

    def _restore_panel(self, panel: Panel, encoded: dict[str, str]) -> list[str]:
        """Apply `encoded`, and the chosen dataset unless it names one. Return the invalid names."""
        ignored_names = panel.restore_settings(encoded)
        name = self.dataset_store.chosen_name
        if name and isinstance(panel, NetworkPanel) and panel.dataset_settings.isdisjoint(encoded):
            panel.on_dataset_chosen(name)
        return ignored_names

    def _create_panel(self, tab: str) -> Panel:
        panel_class = TABS[tab]
        panel: Panel
        if issubclass(panel_class, NetworkPanel | StraussPanel):
            panel = panel_class(shown=False, dataset_store=self.dataset_store)
        else:
            panel = panel_class(shown=False)
        names = self._restore_panel(panel, self._pending_settings.pop(tab, {}))
        self._ignored_names += [f"{tab}.{name}".rstrip(".") for name in names]
        if isinstance(panel, NetworkPanel):
            for name in self.dataset_store.user_networks:
                panel.on_user_network_added(name)
        for control in panel.controls.values():
            control.observe(lambda _change: self._update_link(), "value")
        return panel

    def _on_dataset_choice(self) -> None:
        with self._lock:
            for tab in list(self._pending_settings):
                if issubclass(TABS[tab], NetworkPanel):
                    self[tab]  # its link's dataset must give way now, and not when it opens
            self._update_link()

    def _on_page_open(self, url: str) -> None:
        state = share_links.parse_state(url)
        if not state.is_empty and state != self._request_state:
            self._restore_state(state, is_lazy=True)

    def _resend_lost_state(self, revision: int | None) -> None:
        with self._lock:
            self._page.resend_lost_state(revision)

    def _show_selected_tab(self) -> None:
        with self._lock:
            selected_panel = self[self.tabs.value]
            for panel in self._panels.values():
                widgets.set_visible(panel, panel is selected_panel)
                panel.set_shown(panel is selected_panel)
            if selected_panel not in self.children:
                self.children = [*self.children, selected_panel]
            notices = _describe_ignored_settings(self._ignored_names)
            self.notice.value = render_notices(notices) if notices else ""
            self._ignored_names = []
            self._update_link()

    def _update_link(self) -> None:
        self.header.show_link(self.state, omits_network=self._shows_user_network)


def _describe_ignored_settings(names: list[str]) -> list[str]:
    """Return a notice that lists `names`, or none if there are none."""
    if not names:
        return []
    listed = ", ".join(name[:_MAX_SETTING_NAME_LENGTH] for name in names[:_MAX_LISTED_SETTINGS])
    if len(names) > _MAX_LISTED_SETTINGS:
        listed += " and more"
    return [f"Ignored in this link, as unknown or out of range: {listed}."]
