"""The view of the selected pattern: its null histogram, its statistics and its instances."""

import functools
import math
from collections.abc import Callable

import numpy as np
import pandas as pd
from markupsafe import Markup

from explorer.core.templating import render_template
from explorer.panels.balance.parameters import BalanceParameters
from explorer.panels.balance.snapshot import Snapshot
from explorer.panels.balance.tasks import MAX_LISTED_INSTANCES, find_instances
from explorer.panels.balance.z_cells import format_statistics
from explorer.panels.components.axis_ticks import COUNT_FORMAT, compute_count_ticks
from explorer.panels.components.pattern_svg import render_pattern
from explorer.panels.framework import lazy_plots, plotting, widgets
from explorer.panels.framework.context import ViewContext
from explorer.panels.framework.terms import mark_terms
from explorer.presentation import palette
from explorer.presentation.patterns import format_pattern_name
from explorer.signed.counting.patterns import Pattern
from explorer.signed.inference.comparison import Comparison
from explorer.signed.network import SignedNetwork
from explorer.signed.nulls.registry import NULL_TITLES

_GLYPH_SIZE_PIXELS = 26
_DIRECTED_GLYPH_SIZE_PIXELS = 44
_X_PADDING_FRACTION = 0.04
_MIN_X_RANGE = 8  # in counts, so that a single bin is a narrow bar
_MAX_TICK_INTERVALS = 4
_NORMALITY_P_THRESHOLD = 0.05


class PatternDetail:
    """The widgets `histogram_card` and `instance_list`, which describe the selected pattern."""

    def __init__(self, context: ViewContext) -> None:
        self._runner = context.create_runner()
        scales = {"x": lazy_plots.LinearScale(), "y": lazy_plots.LinearScale(min=0)}
        self.histogram = lazy_plots.Lines(
            scales=scales,
            colors=[palette.MUTED],
            fill="inside",
            fill_colors=[palette.MUTED],
            fill_opacities=[0.6],
            stroke_width=1,
        )
        self.observed_line = lazy_plots.Lines(
            scales=scales, colors=[palette.RISING], stroke_width=3
        )
        # A transparent line that widens the x range, so that no mark touches the frame.
        self._padding_line = lazy_plots.Lines(scales=scales, opacities=[0])
        marks = [self.histogram, self.observed_line, self._padding_line]
        self._figure = plotting.create_figure(
            marks,
            scales["x"],
            scales["y"],
            x_label="Count",
            y_label="Samples",
            height=190,
            x_format=COUNT_FORMAT,
            y_format="~s",
        )
        self.heading = widgets.create_html()
        self.legend = widgets.create_html()
        self.numbers = widgets.create_html()
        self.histogram_card = widgets.create_card(
            "", self.heading, self.numbers, self._figure, self.legend
        ).add_class("te-pattern-card")
        self.instance_caption = widgets.create_note()
        self.instance_table = widgets.create_html().add_class("te-scroll")
        self.instance_table.layout.max_height = "112px"
        self.instance_list = widgets.create_stack(self.instance_caption, self.instance_table)

    def show_instances(
        self, load_network: Callable[[], SignedNetwork], parameters: BalanceParameters
    ) -> None:
        """Start the search for the instances of the selected pattern."""
        self.instance_caption.value = ""
        self.instance_table.value = ""
        task = functools.partial(find_instances, load_network, parameters)
        pattern = parameters.patterns[parameters.pattern]
        self._runner.start_task(task, functools.partial(self._draw_instances, pattern))

    def draw_samples(
        self, parameters: BalanceParameters, snapshot: Snapshot, *, has_details: bool
    ) -> None:
        """Draw the samples of the selected pattern and null, and the numbers behind their cell."""
        name = parameters.pattern
        size = _DIRECTED_GLYPH_SIZE_PIXELS if parameters.directed else _GLYPH_SIZE_PIXELS
        heading = render_template(
            "balance/pattern_heading.html.j2",
            glyph=render_pattern(name, size),
            name=format_pattern_name(name),
            pattern=parameters.patterns[name],
            null_title=NULL_TITLES[parameters.null],
        )
        self.heading.value = mark_terms(heading)
        source = snapshot.select_source(parameters.null, name)
        if source.get_sample_count(parameters.null):
            self._draw_histogram(source.results[parameters.null], name)
            self.numbers.value = _render_numbers(parameters, snapshot, has_details=has_details)
        else:
            plotting.clear_marks(self.histogram, self.observed_line)
            self.legend.value = widgets.BLANK_LINE
            self.numbers.value = "No samples yet."

    def _draw_histogram(self, result: Comparison, pattern: str) -> None:
        heights, bin_edges = result.histogram(pattern)
        max_height = heights.max()
        observed = result.table.loc[pattern, "observed"]
        low = min(bin_edges[0], observed)
        high = max(bin_edges[-1], observed)
        margin = max(0, _MIN_X_RANGE - (high - low)) / 2
        padding = margin + _X_PADDING_FRACTION * (high - low)
        outline_y = np.pad(np.repeat(heights, 2), 1)
        plotting.set_mark_data(self.histogram, np.repeat(bin_edges, 2), outline_y)
        plotting.set_mark_data(self.observed_line, [observed, observed], [0, max_height])
        plotting.set_mark_data(self._padding_line, [low - padding, high + padding], [0, 0])
        x_axis, y_axis = self._figure.axes
        ticks = compute_count_ticks(low - margin, high + margin)
        x_axis.tick_values = [tick for tick in ticks if low <= tick <= high] or [float(observed)]
        y_axis.tick_values = plotting.compute_ticks(
            0, max_height, _MAX_TICK_INTERVALS, integer=True
        )
        self.legend.value = plotting.render_legend(
            ("area", palette.MUTED, f"{result.null.title} samples"),
            ("line", palette.RISING, "observed"),
        )

    def _draw_instances(self, pattern: Pattern, instances: pd.DataFrame) -> None:
        self.instance_caption.value = render_template(
            "balance/instance_caption.html.j2",
            instance_count=len(instances),
            is_truncated=len(instances) == MAX_LISTED_INSTANCES,
            pattern=pattern,
        )
        if not instances.empty:
            self.instance_table.value = render_template(
                "balance/instance_table.html.j2",
                columns=instances.columns,
                arcs=list(zip(pattern.edges, pattern.signs, strict=True)) * pattern.directed,
                rows=instances.itertuples(index=False),
            )


def _render_numbers(
    parameters: BalanceParameters, snapshot: Snapshot, *, has_details: bool
) -> Markup:
    normality = {}
    if has_details and snapshot.running_null is None:
        source = snapshot.select_source(parameters.null, parameters.pattern)
        p = source.results[parameters.null].normality(parameters.pattern).p
        normality["normality_p"] = None if math.isnan(p) else p
        normality["is_normal"] = p >= _NORMALITY_P_THRESHOLD
    markup = render_template(
        "balance/pattern_numbers.html.j2",
        cells=format_statistics(parameters, snapshot)[parameters.pattern],
        has_details=has_details,
        **normality,
    )
    return mark_terms(markup, "z", "fold", "p", "p-family")
