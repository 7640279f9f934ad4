"""Labels, series styles and plot data that the Strauss panel and the Strauss figures share.

Labels are plain Unicode. Each renderer substitutes its own notation for the symbols that it draws
badly, such as `SYMBOLS["theta"]`.
"""

import statistics
from typing import Literal, NamedTuple

import pandas as pd

from explorer import strauss
from explorer.core.array_types import Array
from explorer.core.validation import validate_choice
from explorer.presentation import palette
from explorer.strauss.simulation import hysteresis_summary

SYMBOLS = {"n": "N", "theta": "θ̄", "sigma": "σ", "alpha": "α", "cost": "θᵢⱼ"}

ALPHA_LABEL = "α, the reward for a triangle"
THETA_LABEL = "θ̄, the mean cost of a link"
COST_LABEL = "θᵢⱼ, the link's own cost"
OCCUPANCY_LABEL = "Share of time present"
ASSUMED_Q_LABEL = "q assumed"
RESULTING_Q_LABEL = "q that results"
PHASE_LABELS = ("sparse", "dense")
QUANTITY_LABELS = {name: f"{name}, {meaning}" for name, meaning in strauss.QUANTITIES.items()}

DENSITY_LIMITS = (-0.03, 1.03)  # the margin keeps markers at 0 and 1 inside the axes
COEXISTENCE_OPACITY = 0.12

type Shape = Literal[
    "line", "thick", "dashed", "dotted", "area", "dot", "ring", "up", "down", "diamond"
]


class SeriesStyle(NamedTuple):
    """The appearance and the legend label of one series, independent of the plotting library."""

    shape: Shape
    color: str
    label: str


# Density against α.
STABLE_BRANCH = SeriesStyle("line", palette.THEORY, "Mean field, stable")
UNSTABLE_BRANCH = SeriesStyle("dashed", palette.THEORY, "Mean field, unstable")
COEXISTENCE = SeriesStyle("area", palette.THEORY, "Coexistence")
EQUAL_AREA = SeriesStyle("dashed", palette.MUTED, "Equally likely")
DIRECTIONS = {
    "up": SeriesStyle("up", palette.RISING, "Metropolis up"),
    "down": SeriesStyle("down", palette.FALLING, "Metropolis down"),
}
BETWEEN_BRANCHES = SeriesStyle("dot", palette.MUTED, "Between branches")
MEDIAN_JUMP = SeriesStyle("dotted", palette.MUTED, "Median jump")

# The self-consistency equation and the backbone.
MEAN_FIELD = SeriesStyle("line", palette.THEORY, "Mean field")
DIAGONAL = SeriesStyle("line", palette.MUTED, "The two agree")
STABLE_ROOT = SeriesStyle("dot", palette.FOREGROUND, "Stable solution")
UNSTABLE_ROOT = SeriesStyle("ring", palette.FOREGROUND, "Unstable solution")
LINK_OCCUPANCY = SeriesStyle("dot", palette.RISING, "Metropolis, one pair each")

# The phase diagram.
CRITICAL_POINT = SeriesStyle("diamond", palette.MUTED, "Critical point")
REGION_COLORS = (palette.THEORY, palette.MUTED, *palette.SERIES[:4])

# A single chain.
CHAIN_TRACE = SeriesStyle("line", palette.THEORY, "Density")
LINK = SeriesStyle("line", palette.THEORY, "Link")


class Jump(NamedTuple):
    """The median α at which replicas changed branch, and the α at which that branch ends."""

    alpha: float
    branch_end: float


class LoopSummary(NamedTuple):
    """A hysteresis loop as arrays, which are several times faster to draw than tables."""

    columns: hysteresis_summary.Columns  # of `strauss.loop_summary`
    direction_masks: dict[str, Array]  # the rows of each of `DIRECTIONS`
    between_mask: Array  # the rows that lie between the branches
    jumps: dict[str, Jump]  # for each direction in which a replica changed branch


class HysteresisSeries(NamedTuple):
    """One direction of a hysteresis loop. The tables hold rows of `strauss.loop_summary`."""

    on_branch: pd.DataFrame
    between_branches: pd.DataFrame
    jump: Jump | None  # None if no replica changed branch


def format_density_label(quantity: str) -> str:
    """Return the axis label of `quantity`, or raise ValueError unless it is p, q or r."""
    validate_choice("quantity", quantity, strauss.QUANTITIES)
    return f"{quantity}, the density of {strauss.QUANTITIES[quantity]}"


def create_critical_path_style(min_sigma: float, max_sigma: float) -> SeriesStyle:
    """Return the style of a `strauss.critical_path` over [min_sigma, max_sigma]."""
    label = f"The critical point (◆) as σ grows from {min_sigma:g} to {max_sigma:g}"
    return SeriesStyle("dotted", palette.FOREGROUND, label)


def label_family_curves(family: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Split a `strauss.branch_family` into curves, labeled by the parameters that vary."""
    names = ["n", "theta", "sigma"]
    varying_names = [name for name in names if family[name].nunique() > 1] or ["sigma"]
    return {
        ", ".join(f"{SYMBOLS[name]} = {curve[name].iloc[0]:g}" for name in varying_names): curve
        for _, curve in family.groupby(names, sort=False)
    }


def summarize_hysteresis_loop(loop: pd.DataFrame) -> LoopSummary:
    """Return the points and the median jumps of a `strauss.sweep`."""
    runs = hysteresis_summary.extract_columns(loop)
    columns = hysteresis_summary.average_replicas(runs)
    replica_jumps = hysteresis_summary.list_jumps(runs, loop.attrs)
    jumps = {}
    for direction in DIRECTIONS:
        if rows := [row for row in replica_jumps if row.direction == direction]:
            median_alpha = statistics.median(row.alpha for row in rows)
            jumps[direction] = Jump(float(median_alpha), rows[0].branch_end)
    direction_masks = {direction: columns["direction"] == direction for direction in DIRECTIONS}
    return LoopSummary(columns, direction_masks, columns["branch"] == "between", jumps)


def select_preview_rows(
    preview: pd.DataFrame, loop: pd.DataFrame | None, direction: str
) -> pd.DataFrame:
    """Return the rows of `preview` in `direction` that the partial `loop` has yet to replace.

    The last replaced row is included, so that a line through the rows starts within `loop`.
    """
    rows = preview[preview.direction == direction]
    if loop is None:
        return rows
    replaced_count = rows.alpha.isin(loop.alpha[loop.direction == direction]).sum()
    return rows[:0] if replaced_count == len(rows) else rows[max(replaced_count - 1, 0) :]


def split_hysteresis_loop(loop: pd.DataFrame) -> dict[str, HysteresisSeries]:
    """Return the points and the median jump of a `strauss.sweep`, for each of `DIRECTIONS`."""
    summary = summarize_hysteresis_loop(loop)
    table = pd.DataFrame(summary.columns)
    return {
        direction: HysteresisSeries(
            on_branch=table[mask & ~summary.between_mask],
            between_branches=table[mask & summary.between_mask],
            jump=summary.jumps.get(direction),
        )
        for direction, mask in summary.direction_masks.items()
    }
