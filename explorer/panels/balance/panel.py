"""The controls of the balance test, and their connections to its tasks and views."""

import functools
from collections.abc import Callable
from dataclasses import replace

from ipywidgets import Widget

from explorer.panels.balance import exports, z_table
from explorer.panels.balance.finding import describe_finding, is_finding_final
from explorer.panels.balance.guide import DIRECTED_GUIDE_STEPS, GUIDE_STEPS
from explorer.panels.balance.pattern_detail import PatternDetail
from explorer.panels.balance.progress import render_progress
from explorer.panels.balance.settings import MAX_SAMPLES, BalanceSettings
from explorer.panels.balance.snapshot import Snapshot
from explorer.panels.balance.tasks import stream_comparisons
from explorer.panels.components.balance_scores import BalanceScores
from explorer.panels.components.dataset_title import format_dataset_title
from explorer.panels.framework import widgets
from explorer.panels.framework.export_bar import Download
from explorer.presentation.methods import Methods, describe_comparisons
from explorer.signed.inference.result_tables import UNBIASED_NULL
from explorer.signed.network import SignedNetwork

_SAMPLE_INCREMENT = 1000  # for each click on *More samples*


class BalancePanel(BalanceSettings):
    """A panel that compares one network's pattern counts with those of a null model.

    Parameters
    ----------
    dataset : str or SignedNetwork, default "sb-reference"
        A name in `signed.DATASETS`, or a network.
    directed : bool, optional
        Whether to use the direction of the edges, and test balance against status. The default is
        True for a directed network and for the generated directed datasets.
    null : str, optional
        A name in `signed.NULLS`, or with direction in `signed.DIRECTED_NULLS`. The default is
        "stp-exact", or "permutation" for a network from `signed.from_observations`. With "stp", the
        panel also samples "stp-exact" to check it.
    families : str, default "all"
        The patterns to test: "all", "triangle", "squareX", "squareZ" or "square", or with direction
        a family such as "030T".
    counting : {"graphlet", "motif"}, optional
        Whether a pattern must have exactly its edges, the default, or at least its edges. With
        direction these are the 96 closed triads and, by default, the 12 semicycles.
    side_by_side : bool, default False
        Whether to show every null model. `null` then selects the histogram and the verdicts.
    samples : int, default 1000
        The number of samples of each null model, from 10 to 20,000.
    seed : int, default 1
        The random seed of the samples.
    pattern : str, optional
        The pattern whose histogram and instances are shown. The default is "triangle ++-", or with
        direction "030T +0 0- 0-".
    dataset_store : DatasetStore, optional
        A store of networks to share with other panels. By default the panel has its own.
    guidance : bool, default True
        Whether to show the finding and the *Try this* guide. Each family's verdict always shows.

    Examples
    --------
    >>> from explorer.panels import BalancePanel
    >>> panel = BalancePanel(dataset="toy", null="sign-shuffle", samples=100)
    >>> panel.wait()
    >>> panel.snapshot.results["sign-shuffle"].n_samples
    100
    >>> panel.apply(dataset="factions")
    >>> panel.wait()
    >>> panel.snapshot.results["sign-shuffle"].theory
    'balance'
    """

    title = "Balance test"
    question = "Are balanced patterns more common than chance? That depends on what chance means."
    guide_steps = GUIDE_STEPS
    directed_guide_steps = DIRECTED_GUIDE_STEPS

    def build_body(self) -> list[Widget]:
        self._create_controls()
        self.stop_button = widgets.create_button("Stop")
        self.more_button = widgets.create_button("More samples")
        self.context.on_click(self.stop_button, self._stop_sampling)
        self.context.on_click(self.more_button, self._continue_sampling)

        self.snapshot = Snapshot()
        self._runner = self.context.create_runner()
        self._time_left = ""
        self.details_checkbox = widgets.create_checkbox("Show details")
        self.context.on_change(self.details_checkbox, lambda: self._draw_snapshot(self.snapshot))
        self.heading = widgets.create_html()
        self.progress = widgets.create_html().add_class("te-progress")
        self.table = z_table.ZTable(self.context)
        self.caption = widgets.create_note()
        self.detail = PatternDetail(self.context)
        self.scores = BalanceScores(self.context)

        main_names = ("dataset", "directed", "null", "families", "counting", "side_by_side")
        main_controls = [self.controls[name] for name in main_names]
        advanced_row = widgets.create_row(self.controls["samples"], self.controls["seed"])
        top_row = widgets.create_row(self.heading, self.details_checkbox).add_class(
            "te-balance-top"
        )
        table_card = widgets.create_card("", top_row, self.progress, self.table, self.caption)
        side_column = widgets.create_stack(
            self.detail.histogram_card,
            self.detail.instance_list,
            self.scores.widget.add_class("te-note"),
        )
        columns = widgets.create_columns(table_card, side_column, width_ratios=(1.9, 1))
        return [
            widgets.create_row(*main_controls, self.stop_button, self.more_button),
            columns.add_class("te-balance-views"),
            widgets.Collapsible("Advanced", advanced_row),
        ]

    def refresh_views(self, changed: set[str]) -> None:
        parameters = self._get_parameters()
        load_network = self._get_loader()
        self.heading.value = z_table.render_heading(parameters, self._dataset_title)
        widgets.set_visible(self.controls["counting"], parameters.depends_on_counting)
        if changed & {"dataset", "directed"}:
            self.scores.show_scores(load_network)
        if changed & {"dataset", "directed", "counting", "pattern"}:
            self.detail.show_instances(load_network, parameters)
        if changed & {"dataset", "directed", "counting", "seed"}:
            self.snapshot = Snapshot()
        elif "families" in changed:
            self.snapshot = self.snapshot.select_for_families(parameters)
        if changed <= ({"pattern", "null"} if parameters.side_by_side else {"pattern"}):
            self._draw_snapshot(self.snapshot)
        else:
            self._start_sampling()

    def list_downloads(self) -> list[Download]:
        return exports.list_downloads(self._get_parameters, lambda: self.snapshot, self._get_loader)

    def generate_code(self) -> str:
        parameters = self._get_parameters()
        return exports.generate_code(
            parameters,
            self.snapshot,
            load_code=self.dataset_store.get_load_code(
                parameters.dataset, directed=parameters.directed
            ),
            scores_code=self.scores.code,
            has_details=self.details_checkbox.value,
        )

    def generate_methods(self) -> Methods | None:
        results = self.snapshot.list_sampled_results()
        return describe_comparisons(results) if results else None

    def list_file_name_parts(self) -> list[str]:
        parts = exports.list_file_name_parts(self._get_parameters(), self.snapshot)
        return [*super().list_file_name_parts(), *parts]

    @property
    def shows_stp_exact(self) -> bool:
        return UNBIASED_NULL in self._get_parameters().nulls

    @property
    def _dataset_title(self) -> str:
        return format_dataset_title(self.dataset_store, self.settings["dataset"])

    def _get_loader(self) -> Callable[[], SignedNetwork]:
        return self.dataset_store.get_loader(self.settings["dataset"], directed=self.uses_direction)

    def _start_sampling(self) -> None:
        parameters = self._get_parameters()
        reusable = self.snapshot.select_reusable(parameters)
        load_network = self._get_loader()
        self._time_left = ""
        self._draw_snapshot(reusable)
        self._runner.start_stream(
            functools.partial(stream_comparisons, load_network, parameters, reusable),
            self._draw_snapshot,
            on_error=self._stop_sampling,
            draw_time_left=self._draw_progress,
        )

    def _stop_sampling(self) -> None:
        self._runner.cancel()
        self._draw_snapshot(replace(self.snapshot, running_null=None))

    def _continue_sampling(self) -> None:
        """Resume a stopped run, or request more samples after a finished one."""
        parameters = self._get_parameters()
        if not self.snapshot.list_unfinished_nulls(parameters):
            self.apply(samples=min(parameters.samples + _SAMPLE_INCREMENT, MAX_SAMPLES))
        elif self.status.errors:  # if the dataset failed to load, the other views failed too
            self.mark_changed("dataset")
        else:
            self._start_sampling()

    def _draw_progress(self, time_left: str) -> None:
        self._time_left = time_left
        self.progress.value = render_progress(
            self._get_parameters(),
            self.snapshot,
            time_left,
            has_details=self.details_checkbox.value,
        )

    def _draw_snapshot(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        parameters = self._get_parameters()
        has_details = self.details_checkbox.value
        self.table.value = z_table.render_table(parameters, snapshot, has_details=has_details)
        self._draw_progress(self._time_left)
        self.caption.value = z_table.render_caption(parameters, snapshot, has_details=has_details)

        is_idle = snapshot.running_null is None
        if self.has_guidance:
            finding = describe_finding(parameters, snapshot, self._dataset_title)
            self.context.show_finding(
                finding, is_pending=not is_finding_final(parameters, snapshot)
            )
        is_finished = not snapshot.list_unfinished_nulls(parameters)
        if is_idle and is_finished:
            self.scores.add_lower_bound()
        self.stop_button.disabled = is_idle
        self.more_button.description = "Continue" if is_idle and not is_finished else "More samples"
        is_at_limit = is_finished and parameters.samples == MAX_SAMPLES
        self.more_button.disabled = is_at_limit or not is_idle

        self.detail.draw_samples(parameters, snapshot, has_details=has_details)
        self.context.update_code()
