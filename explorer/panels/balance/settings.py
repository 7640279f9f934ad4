"""The settings of the balance test, whose options depend on the network and on each other."""

from collections.abc import Mapping
from typing import Any

from explorer.core.validation import validate_choice
from explorer.panels.balance.parameters import ALL_FAMILIES, BalanceParameters
from explorer.panels.components.network_panel import NetworkPanel
from explorer.panels.components.selectors import create_counting_selector, get_counting_titles
from explorer.panels.framework import widgets
from explorer.panels.framework.setting_codec import Setting, encode_setting, sort_settings
from explorer.signed.counting.patterns import PatternSet, get_patterns
from explorer.signed.nulls.registry import DEFAULT_NULL, NULL_TITLES, NULLS, Null

MAX_SAMPLES = 20_000
_DEFAULT_SAMPLES = 1000
_MIN_SAMPLES = 10
# By whether the network is directed. The directed pattern is one on which the theories disagree.
_DEFAULT_COUNTINGS = {False: "graphlet", True: "motif"}
_DEFAULT_PATTERNS = {False: "triangle ++-", True: "030T +0 0- 0-"}
# The options of each depend only on the settings before it.
_NETWORK_SETTINGS = ("dataset", "directed")
_DEPENDENCY_ORDER = (*_NETWORK_SETTINGS, "counting", "families", "pattern", "null")


class BalanceSettings(NetworkPanel):
    """The controls of `BalancePanel`. After every change, their values apply to the network."""

    def apply(self, **settings: Any) -> None:
        """Set controls by name, in any order, as `NetworkPanel.apply` does.

        A setting that is not given returns to its default if it no longer applies. One that is
        given and does not apply, such as `null="rewire"` with direction, raises ValueError.
        """
        settings = sort_settings(settings, _DEPENDENCY_ORDER)
        network = {name: settings.pop(name) for name in _NETWORK_SETTINGS if name in settings}
        with self.batch_updates():
            super().apply(**network)
            if encode_setting(network.get("directed")) == "1" and not self.has_direction:
                raise ValueError(
                    f"directed=True does not apply to dataset={self.settings['dataset']!r}, "
                    "which has no direction."
                )
            for name, value in settings.items():
                if name == "null":
                    self._validate_null(str(value))
                super().apply(**{name: value})

    def restore_settings(self, encoded: Mapping[str, str]) -> list[str]:
        implied = {}
        if "directed" in encoded and self.dataset_store.chosen_name:
            implied["dataset"] = self.dataset_store.chosen_name
        # A dashboard's link omits a hidden tab's default counting, but never a directed pattern.
        if "pattern" in encoded:
            implied["counting"] = self.defaults["counting"]
        return super().restore_settings(sort_settings(implied | dict(encoded), _DEPENDENCY_ORDER))

    def encode_settings(self) -> dict[str, str]:
        encoded = super().encode_settings()
        omitted = [] if self.has_direction else ["directed"]
        if self.shows_user_network:  # the link opens on the default dataset
            omitted += ["directed", "counting", "families", "pattern"] * self.uses_direction
            omitted += ["null"] * (encoded["null"] not in NULLS)
        return {name: text for name, text in encoded.items() if name not in omitted}

    def on_user_network_replaced(self, name: str, *, has_same_edges: bool) -> None:
        with self._update_silently():
            super().on_user_network_replaced(name, has_same_edges=has_same_edges)
            if self.settings["dataset"] == name:
                if not has_same_edges and self.dataset_store.prefers_direction(name):
                    self.apply(directed=True)
                self._update_options(is_new_network=not has_same_edges)

    def _create_controls(self) -> None:
        self._has_directed_options = False
        self.controls.update(
            dataset=self.create_dataset_dropdown("sb-reference"),
            directed=self.create_direction_switch(),
            null=widgets.create_dropdown(
                "Null model", _get_null_titles(NULLS), DEFAULT_NULL, width=140
            ),
            families=widgets.create_dropdown(
                "Patterns", _get_family_titles(get_patterns(False, "graphlet")), width=130
            ),
            counting=create_counting_selector(),
            side_by_side=widgets.create_checkbox("All nulls side by side"),
            samples=widgets.create_integer_input(
                "Samples", _DEFAULT_SAMPLES, _MIN_SAMPLES, MAX_SAMPLES
            ),
            seed=widgets.create_seed_input(),
            pattern=Setting(
                lambda name: validate_choice("pattern", name, self._get_all_patterns()),
                _DEFAULT_PATTERNS[False],
            ),
        )

    def _get_parameters(self) -> BalanceParameters:
        return BalanceParameters(**self.settings, null_models=self._get_null_models())

    def _get_null_models(self) -> Mapping[str, Null]:
        return self.dataset_store.get_nulls(self.settings["dataset"], directed=self.uses_direction)

    def _get_all_patterns(self) -> PatternSet:
        return get_patterns(self.uses_direction, self.settings["counting"])

    def _validate_null(self, name: str) -> None:
        null_models = self._get_null_models()
        if name in NULL_TITLES and name not in null_models:
            raise ValueError(
                f"null={name!r} does not apply to dataset={self.settings['dataset']!r} with "
                f"directed={self.uses_direction}. Use one of {', '.join(null_models)}."
            )

    def _on_control_change(self, name: str, change: Any) -> None:
        if self._is_updating_options:
            return
        with self.batch_updates():
            super()._on_control_change(name, change)
            if name in _DEPENDENCY_ORDER:
                self._update_options(is_new_network=name == "dataset")

    def _update_options(self, *, is_new_network: bool) -> None:
        """Offer what applies to the network, and replace each value that does not."""
        previous = self.settings
        self._is_updating_options = True
        try:
            self._update_counting()
            self._update_patterns()
        finally:
            self._is_updating_options = False
        self.update_null_options(is_new_network=is_new_network)
        for name, value in self.settings.items():
            if value != previous[name]:
                self.mark_changed(name)

    def _update_counting(self) -> None:
        is_directed = self.controls["directed"].value = self.uses_direction
        _set_options(
            self.controls["counting"],
            get_counting_titles(directed=is_directed),
            default=_DEFAULT_COUNTINGS[is_directed],
            resets=is_directed != self._has_directed_options,
        )
        self._has_directed_options = is_directed

    def _update_patterns(self) -> None:
        family_titles = _get_family_titles(self._get_all_patterns())
        _set_options(self.controls["families"], family_titles, default=ALL_FAMILIES)
        patterns = self._get_parameters().patterns
        candidates = self.settings["pattern"], _DEFAULT_PATTERNS[self.uses_direction], *patterns
        self.controls["pattern"].value = next(name for name in candidates if name in patterns)


def _get_null_titles(null_models: Mapping[str, Null]) -> dict[str, str]:
    return {name: null.title for name, null in null_models.items()}


def _get_family_titles(patterns: PatternSet) -> dict[str, str]:
    titles = {family: f"{family} only" for family in patterns.families}
    return {ALL_FAMILIES: f"All {len(patterns)}"} | titles


def _set_options(
    control: Any, titles: Mapping[str, str], *, default: str, resets: bool = False
) -> None:
    """Offer `titles`. The value becomes `default` if it is not among them, or if `resets`."""
    value = control.value if control.value in titles and not resets else default
    widgets.set_options(control, titles, value)
