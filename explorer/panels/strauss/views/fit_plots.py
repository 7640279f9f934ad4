"""The plots of a fit: its place in the phase diagram, its landscape, and its goodness."""

import numpy as np
import pandas as pd

from explorer.panels.framework import widgets
from explorer.panels.framework.plotting import clear_marks, set_mark_data
from explorer.panels.strauss import landscape_captions
from explorer.panels.strauss.fit_tasks import FitResult
from explorer.panels.strauss.views.plot import (
    Plot,
    render_caption,
    render_legend,
    set_region,
    thin_curve,
)
from explorer.presentation import strauss_plots
from explorer.presentation.strauss_landscapes import (
    ESTIMATE,
    GOODNESS_LABELS,
    OBSERVED_DENSITY,
    OBSERVED_DISTRIBUTION,
    RELATIVE_FREE_ENERGY_LABEL,
    SIMULATED_MEAN,
    SIMULATED_RANGE,
    pad_limits,
)
from explorer.presentation.strauss_plots import COEXISTENCE, MEAN_FIELD

_MAX_PEAK_RATIO = 2.5


class FitPlots:
    """The estimate on the phase diagram, beside the observed density on its landscape."""

    def __init__(self) -> None:
        self._phases = Plot(strauss_plots.ALPHA_LABEL, strauss_plots.THETA_LABEL, height=240)
        self.region = self._phases.add_area(COEXISTENCE, opacity=0.3, edge_width=1.5)
        self.estimate_point = self._phases.add_points(ESTIMATE, size=110)
        x_label = strauss_plots.format_density_label("p")
        self._landscape = Plot(x_label, RELATIVE_FREE_ENERGY_LABEL, height=240)
        self.curve_line = self._landscape.add_line(MEAN_FIELD)
        self.observed_point = self._landscape.add_points(OBSERVED_DENSITY, size=110)
        self.note = widgets.create_note()
        self.widget = widgets.create_columns(
            widgets.create_stack(
                self._phases.figure, widgets.create_html(render_legend(ESTIMATE, COEXISTENCE))
            ),
            widgets.create_stack(
                self._landscape.figure,
                widgets.create_html(render_legend(OBSERVED_DENSITY, MEAN_FIELD)),
                self.note,
            ),
        )

    def clear_data(self) -> None:
        """Remove the previous fit."""
        clear_marks(self.region, self.estimate_point, self.curve_line, self.observed_point)
        self.note.value = ""

    def draw_fit(self, result: FitResult) -> None:
        """Draw both plots."""
        fit, phases, landscape, _ = result
        self._phases.set_x_range(*phases.alpha_limits)
        self._phases.set_y_range(*phases.theta_limits)
        set_region(self.region, phases.region)
        set_mark_data(self.estimate_point, [fit.alpha], [fit.theta])
        self._landscape.set_x_range(*landscape.p_limits)
        self._landscape.set_y_range(*landscape.free_energy_limits)
        curve = landscape.curve[landscape.curve.p.between(*landscape.p_limits)]
        set_mark_data(self.curve_line, *thin_curve(curve.p, curve.free_energy))
        set_mark_data(self.observed_point, [fit.p], [landscape.observed_free_energy])
        self.note.value = landscape.offscreen_note


class _DistributionPlot(Plot):
    def __init__(self, x_label: str, y_label: str) -> None:
        super().__init__(x_label, y_label, height=190)
        self.range_area = self.add_area(SIMULATED_RANGE, opacity=0.25)
        self.mean_line = self.add_line(SIMULATED_MEAN, width=1.5)
        self.observed_line = self.add_line(OBSERVED_DISTRIBUTION, marker="circle", marker_size=12)

    def draw_rows(self, rows: pd.DataFrame) -> None:
        values = rows["value"].to_numpy()
        self.set_x_range(*pad_limits(values[0], max(values[-1], values[0] + 1)), integer=True)
        # A degenerate model's one peak would flatten the observed counts, so it may be cut off.
        peak = rows.observed.max()
        self.set_y_range(*pad_limits(0, min(max(peak, rows.high.max()), _MAX_PEAK_RATIO * peak)))
        set_mark_data(
            self.range_area, np.r_[values, values[::-1]], np.r_[rows.low, rows.high[::-1]]
        )
        set_mark_data(self.mean_line, values, rows["mean"])
        set_mark_data(self.observed_line, values, rows.observed)


class GoodnessPlots:
    """The three distributions of `Fit.check_goodness`."""

    def __init__(self) -> None:
        self.plots = {name: _DistributionPlot(*labels) for name, labels in GOODNESS_LABELS.items()}
        self.note = widgets.create_note().add_class("te-goodness")
        columns = widgets.create_columns(
            *(widgets.create_stack(plot.figure) for plot in self.plots.values())
        )
        self.widget = widgets.create_stack(
            widgets.create_heading("Do simulated networks look like it?"),
            columns,
            widgets.create_html(
                render_legend(OBSERVED_DISTRIBUTION, SIMULATED_MEAN, SIMULATED_RANGE)
            ),
            self.note,
        )

    def clear_data(self) -> None:
        """Remove the previous fit."""
        for plot in self.plots.values():
            clear_marks(plot.range_area, plot.mean_line, plot.observed_line)
        self.note.value = ""

    def draw_table(self, table: pd.DataFrame) -> None:
        """Draw the finite values of `table`. The caption has the pairs with no path."""
        for name, rows in table[np.isfinite(table["value"])].groupby("statistic"):
            self.plots[str(name)].draw_rows(rows)
        self.note.value = render_caption(landscape_captions.describe_goodness(table))
