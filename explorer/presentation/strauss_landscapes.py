"""Labels, styles and plot data of the free energy and of a fit, for the panel and the figures."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from explorer import strauss
from explorer.core.stop import Stop
from explorer.presentation import palette
from explorer.presentation.strauss_plots import SeriesStyle
from explorer.strauss.model import MAX_THETA
from explorer.strauss.theory.landscape import find_wells

FREE_ENERGY_LABEL = "Free energy, −ln P"
RELATIVE_FREE_ENERGY_LABEL = "Free energy above the well"
GOODNESS_LABELS = {
    "degree": ("Degree", "Nodes"),
    "shared partners": ("Shared partners", "Links"),
    "distance": ("Distance", "Pairs"),
}
"""The x and the y label of each statistic of `Fit.check_goodness`."""

SIMULATED_LANDSCAPE = SeriesStyle("line", palette.RISING, "Simulation")
ESTIMATE = SeriesStyle("dot", palette.FOREGROUND, "Estimate")
OBSERVED_DENSITY = SeriesStyle("dot", palette.FOREGROUND, "This network")
OBSERVED_DISTRIBUTION = SeriesStyle("line", palette.FOREGROUND, "This network")
SIMULATED_MEAN = SeriesStyle("dashed", palette.RISING, "Simulated mean")
SIMULATED_RANGE = SeriesStyle("area", palette.RISING, "95% of simulated graphs")

_MARGIN = 0.08  # a fraction of an axis
_MIN_THETA_LIMITS = (-1.0, 3.0)
_THETA_MARGIN = 0.5

type Limits = tuple[float, float]


class FitPhases(NamedTuple):
    """The coexistence region of a fitted model, with axes that hold it and the estimate."""

    region: pd.DataFrame  # of `strauss.phase_diagram`
    alpha_limits: Limits
    theta_limits: Limits


class FitLandscape(NamedTuple):
    """The mean-field free energy at an estimate, enlarged around the observed density."""

    curve: pd.DataFrame  # `p`, and `free_energy` above the bottom of the well nearest that density
    observed_free_energy: float
    p_limits: Limits
    free_energy_limits: Limits
    offscreen_note: str  # says where the curve goes if its other well is outside the limits


def compute_fit_phases(fit: strauss.Fit, stop: Stop | None = None) -> FitPhases:
    """Trace the phase diagram on which to show the estimate."""
    low = min(_MIN_THETA_LIMITS[0], fit.theta - _THETA_MARGIN)
    high = min(max(_MIN_THETA_LIMITS[1], fit.theta + _THETA_MARGIN), MAX_THETA)
    region = strauss.phase_diagram(fit.model.n, sigma=0, theta_max=high, progress=False, stop=stop)
    max_alpha = max(1.5 * fit.alpha, 2 * region.alpha_low.max())
    return FitPhases(region, pad_limits(min(fit.alpha, 0), max_alpha), (low, high))


def compute_fit_landscape(fit: strauss.Fit) -> FitLandscape:
    """Compute the landscape on which to show the observed density."""
    curve = strauss.mean_field_free_energy(fit.model, fit.alpha)
    p, free_energy = curve.p.to_numpy(), curve.free_energy.to_numpy()
    well = top = other_well = int(free_energy.argmin())
    if wells := find_wells(free_energy):
        top = wells.top
        well, other_well = sorted([wells.sparse, wells.dense], key=lambda i: abs(p[i] - fit.p))
    # The other well can be a hundred times deeper, and would flatten the barrier.
    if p[well] + fit.p < 1:
        p_limits = 0.0, min(1, 2 * max(fit.p, p[top], p[well]))
    else:
        p_limits = max(0, 2 * min(fit.p, p[top], p[well]) - 1), 1.0
    heights = free_energy - free_energy[well]
    observed_height = float(np.interp(fit.p, p, heights))
    visible_heights = heights[(p_limits[0] <= p) & (p <= p_limits[1])]
    high = visible_heights.max()
    low = min(max(visible_heights.min(), -high), observed_height)
    offscreen_note = ""
    if not (p_limits[0] <= p[other_well] <= p_limits[1] and heights[other_well] >= low):
        offscreen_note = (
            f"The other well is off the plot, at p = {p[other_well]:.2f} and a free energy of "
            f"{heights[other_well]:,.0f}."
        ).replace("-", "−")
    curve = curve.assign(free_energy=heights)
    return FitLandscape(curve, observed_height, p_limits, pad_limits(low, high), offscreen_note)


def pad_limits(low: float, high: float) -> Limits:
    """Return axis limits that leave room for a marker at `low` and at `high`."""
    margin = _MARGIN * (high - low)
    return float(low - margin), float(high + margin)
