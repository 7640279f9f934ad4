"""The Strauss panel's controls, and their connection to its views."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from ipywidgets import Widget

from explorer.panels.framework import lazy_widgets, widgets
from explorer.panels.framework.export_bar import Download
from explorer.panels.framework.guide import GuideStep
from explorer.panels.framework.setting_codec import Setting
from explorer.panels.framework.terms import mark_terms
from explorer.panels.strauss import code_generation, exports
from explorer.panels.strauss.alpha_slider import AlphaSlider
from explorer.panels.strauss.fit_panel import FitPanel
from explorer.panels.strauss.graph_selector import NO_GRAPH
from explorer.panels.strauss.guide_steps import GUIDE_STEPS, RETURN_STEP
from explorer.panels.strauss.parameters import SLIDER_RANGES, Parameters, decode_pins
from explorer.panels.strauss.presets import PRESET_NODE_COUNT, PRESETS
from explorer.panels.strauss.views.backbone import BackboneView
from explorer.panels.strauss.views.base import View
from explorer.panels.strauss.views.branches import BranchesView
from explorer.panels.strauss.views.landscape import LandscapeView
from explorer.panels.strauss.views.live import LiveView
from explorer.panels.strauss.views.metastability import MetastabilityView
from explorer.panels.strauss.views.phase_diagram import PhaseDiagramView
from explorer.panels.strauss.views.pinned_curves import PinnedCurvesView
from explorer.panels.strauss.views.plot import render_label
from explorer.panels.strauss.views.self_consistency import SelfConsistencyView
from explorer.presentation.methods import Methods, describe_strauss
from explorer.presentation.strauss_plots import QUANTITY_LABELS

_DEFAULT_ALPHA = 0.15
_VIEW_TITLES = {
    "live": "Live network",
    "landscape": "Landscape",
    "consistency": "Why three solutions",
    "pins": "Effect of σ",
    "phases": "Phase diagram",
    "backbone": "Backbone",
}
_MODEL_SETTINGS = ("theta", "sigma", "n")
_ADVANCED_SETTINGS = ("sweeps", "burn_in", "replicas", "seed", "disorder_seed")
_ADVANCED_NOTE = (
    "Sweeps and burn-in are for each simulated point of the plot; runs at your α are five times "
    "as long. Each replica draws its own costs, from the disorder seed. Runs that would take "
    "minutes are shortened."
)


class StraussPanel(FitPanel):
    """Linked views of the heterogeneous Strauss model.

    Parameters
    ----------
    shown : bool, default True
        A panel that is not shown starts no task until `set_shown` is called.
    guidance : bool, default True
        Whether to show the finding, the *Try this* guide and the presets, which all give answers.
        If False, the fit is also hidden, unless `graph` is set.
    revealed : bool, default True
        If False, the panel opens with only the live network, its trail and a button that reveals
        the rest, so that a student can trace the loop before seeing it.
    alpha, theta, sigma : float, default 0.15, 2 and 1
        The reward for a triangle, and the mean and standard deviation of the links' costs.
    n : int, default 50
        The number of nodes.
    quantity : {"q", "p", "r"}
        The plotted density.
    view : {"live", "landscape", "consistency", "pins", "phases", "backbone"}
        The view beside the main plot.
    playing : bool, default True
        Whether the live chain runs.
    drawing : {"graph", "matrix"}
        How the live chain is drawn.
    start : {"empty", "full"}
        The initial graph of the backbone's run.
    pins : str, default ""
        Up to six pinned models, each as N_θ̄_σ, such as ``"50_2_0~50_2_1.5"``.
    zoom, transition : bool, default False
        Whether the landscape is enlarged around its barrier, and whether it locates the transition.
    graph, method, dataset_store
        As in `FitPanel`.
    sweeps, burn_in : int, default 200 and 100
        The measured and the discarded sweeps at each point of the hysteresis loop.
    replicas : int, default 4
        The number of draws of the costs in the hysteresis loop.
    seed, disorder_seed : int, default 1 and 0
        The seeds of the dynamics and of the costs.

    Raises
    ------
    ValueError
        If a setting is unknown, or outside its control's limits.

    Examples
    --------
    >>> panel = StraussPanel(shown=False, sigma=0, view="phases")
    >>> panel.settings["sigma"]
    0.0
    """

    title = "Strauss model"
    question = "Links cost, and triangles pay. Can one setting hold two different networks?"
    guide_steps = GUIDE_STEPS

    def __init__(self, *, revealed: bool = True, **options: Any) -> None:
        self._is_initially_revealed = revealed
        super().__init__(**options)

    def build_body(self) -> list[Widget]:
        self.add_class("te-strauss")
        self.alpha_slider = AlphaSlider(_DEFAULT_ALPHA)
        self.controls.update(_create_controls(self.alpha_slider.control))
        self.preset_buttons = {
            title: self._create_preset_button(title, preset) for title, preset in PRESETS.items()
        }
        self._create_views()
        body = self._create_layout()
        self._set_revealed(self._is_initially_revealed)
        return body

    def get_parameters(self) -> Parameters:
        """Return the current settings as `Parameters`."""
        return Parameters.from_settings(self.settings)

    def get_side_view(self, name: str) -> View:
        """Return the view for a value of the setting `view`. Each is created on first use."""
        with self.context.lock:
            if name not in self._side_views:
                view = self._side_views[name] = self._side_view_factories[name]()
                widgets.set_visible(view.widget, name == self.controls["view"].value)
                self._side_card.children += (view.widget,)
            return self._side_views[name]

    def refresh_views(self, changed: set[str]) -> None:
        parameters = self.get_parameters()
        selected_view = self.get_side_view(parameters.view)
        for view in self._side_views.values():
            widgets.set_visible(view.widget, view is selected_view)
        # The live view is updated even when it is hidden, as the main plot shows its state.
        views = [self.branches_view, selected_view, self.live_view, self.metastability_view]
        for view in dict.fromkeys(views):
            view.update(parameters)
        super().refresh_views(changed)
        has_graph = self.settings["graph"] != NO_GRAPH
        widgets.set_visible(self.fit_view.widget, self.has_guidance or has_graph)

    def on_guide_step(self, step: GuideStep) -> None:
        if step is RETURN_STEP:
            self.live_view.ensure_dense_chain()

    def on_visibility_change(self) -> None:
        self.live_view.update_playback()

    def list_downloads(self) -> list[Download]:
        return (
            exports.list_downloads(
                self.get_parameters,
                get_loop=lambda: self.branches_view.hysteresis_view.loop,
                get_frame=lambda: self.live_view.frame,
                is_loop_running=lambda: self.branches_view.hysteresis_view.is_busy,
            )
            + super().list_downloads()
        )

    def list_code_lines(self) -> list[str]:
        return code_generation.list_model_lines(self.get_parameters()) + super().list_code_lines()

    def generate_methods(self) -> Methods:
        parameters = self.get_parameters()
        loop = self.branches_view.hysteresis_view.loop
        comparison = self.metastability_view.comparison
        side_view = self._side_views.get(parameters.view)
        results: dict[str, Any] = {}
        if isinstance(side_view, LandscapeView):
            results["landscape"] = _keep_if_complete(side_view.simulated)
            results["transition"] = side_view.transition_view.transition
        if fit_result := self.fit_view.result:
            results |= {"fit": fit_result.fit.table, "goodness": fit_result.goodness}
        return describe_strauss(
            parameters.model,
            loop=_keep_if_complete(loop),
            starts=None if comparison is None else comparison.table,
            backbone=side_view.links if isinstance(side_view, BackboneView) else None,
            other_models=parameters.pins if parameters.view == "pins" else (),
            **results,
        )

    def list_file_name_parts(self) -> list[str]:
        run_parts = [
            f"{name.replace('_', '-')}-{self.settings[name]}"
            for name in ("sweeps", "burn_in", "replicas")
            if self.settings[name] != self.defaults[name]
        ]
        return exports.list_file_name_parts(self.get_parameters()) + run_parts

    def _set_revealed(self, is_revealed: bool) -> None:
        self.branches_view.set_revealed(is_revealed)
        for widget in (self.controls["view"], self._lower_sections):
            widgets.set_visible(widget, is_revealed)
        widgets.set_visible(self._preset_row, is_revealed and self.has_guidance)
        widgets.set_visible(self.reveal_button, not is_revealed)

    def _create_preset_button(self, title: str, settings: dict[str, Any]) -> Widget:
        button = widgets.create_button(title)
        self.context.on_click(button, lambda: self.apply(n=PRESET_NODE_COUNT, **settings))
        return button

    def _create_views(self) -> None:
        self.branches_view = BranchesView(self.context, self.alpha_slider)
        self.metastability_view = MetastabilityView(self.context)
        self.create_fit_view(has_sliders=True)
        self.live_view = LiveView(
            self.context,
            playing_control=self.controls["playing"],
            drawing_control=self.controls["drawing"],
            is_visible=lambda: self.is_visible,
            point_mark=self.branches_view.live_point,
            trail_mark=self.branches_view.live_trail,
        )
        self._side_views: dict[str, View] = {"live": self.live_view}
        self._side_view_factories: dict[str, Callable[[], View]] = {
            "landscape": lambda: LandscapeView(
                self.context,
                player=self.live_view.player,
                buttons=[self.live_view.play_button, *self.live_view.restart_buttons.values()],
                zoom_control=self.controls["zoom"],
                transition_control=self.controls["transition"],
            ),
            "consistency": lambda: SelfConsistencyView(self.context),
            "pins": lambda: PinnedCurvesView(self.context, self.get_parameters),
            "phases": lambda: PhaseDiagramView(self.context),
            "backbone": lambda: BackboneView(self.context, self.controls["start"]),
        }

    def _create_layout(self) -> list[Widget]:
        model_controls = [self.controls[name] for name in _MODEL_SETTINGS]
        slider_row = widgets.create_row(self.alpha_slider.slider, *model_controls)
        toolbar = widgets.create_stack(
            slider_row.add_class("te-sliders"), self.branches_view.alpha_offer.widget
        )
        self._preset_row = widgets.create_row(
            widgets.create_note("Presets"), *self.preset_buttons.values()
        )
        self.reveal_button = widgets.create_button("Reveal the theory").add_class("te-reveal")
        self.context.on_click(self.reveal_button, lambda: self._set_revealed(True))
        heading_row = widgets.create_row(self.branches_view.heading, self.controls["quantity"])
        main_card = widgets.create_card(
            "", heading_row.add_class("te-card-head"), self.branches_view.widget, self.reveal_button
        )
        self._side_card = widgets.create_card("", self.controls["view"], self.live_view.widget)
        advanced_row = widgets.create_row(*(self.controls[name] for name in _ADVANCED_SETTINGS))
        advanced_note = widgets.create_note(mark_terms(_ADVANCED_NOTE))
        self._lower_sections = widgets.create_stack(
            self.metastability_view.widget,
            widgets.Collapsible("Advanced", advanced_row, advanced_note),
            self.fit_view.widget,
        )
        return [
            toolbar.add_class("te-sticky"),
            self._preset_row.add_class("te-presets"),
            widgets.create_columns(main_card, self._side_card, width_ratios=[1, 1]),
            self._lower_sections,
        ]


def _keep_if_complete(table: pd.DataFrame | None) -> pd.DataFrame | None:
    return table if table is not None and table.attrs["done"] == 1 else None


def _create_controls(alpha_control: Widget) -> dict[str, Any]:
    theta_label = render_label("θ̄, mean cost of a link")
    return {
        "theta": widgets.create_slider(theta_label, 2, *SLIDER_RANGES["theta"]),
        "sigma": widgets.create_slider("σ, spread of the costs", 1, *SLIDER_RANGES["sigma"]),
        "n": widgets.create_slider("N, nodes", 50, *SLIDER_RANGES["n"]),
        "quantity": widgets.create_toggle_buttons("", QUANTITY_LABELS, "q"),
        "playing": lazy_widgets.ToggleButton(True),
        "drawing": widgets.create_toggle_buttons("", {"graph": "Graph", "matrix": "Matrix"}),
        "start": widgets.create_toggle_buttons("", {"empty": "From empty", "full": "From full"}),
        "pins": Setting(decode_pins),
        "transition": widgets.create_checkbox("Locate the transition"),
        "zoom": widgets.create_checkbox("Enlarge the barrier"),
        "sweeps": widgets.create_integer_input("Sweeps", 200, 10, 5000),
        "burn_in": widgets.create_integer_input("Burn-in", 100, 0, 5000),
        "replicas": widgets.create_integer_input("Replicas", 4, 1, 20),
        "seed": widgets.create_seed_input(),
        "disorder_seed": widgets.create_seed_input("Disorder seed", 0),
        "alpha": alpha_control,
        "view": widgets.create_toggle_buttons("", _VIEW_TITLES).add_class("te-views"),
    }
