"""The sentences under the free-energy landscape and the goodness of a fit."""

import math

import numpy as np
import pandas as pd

from explorer.strauss.free_energy.estimation import describe_convergence
from explorer.strauss.free_energy.scans import MAX_FREE_ENERGY_NODES
from explorer.strauss.free_energy.transition import MIN_WELL_DEPTH
from explorer.strauss.theory.landscape import find_wells

RUNNING_NOTE = "Simulating every density…"
TOO_LARGE_NOTE = f"Above {MAX_FREE_ENERGY_NODES} nodes only the mean field is drawn."

_MIN_SIMULATED_DEPTH = 0.5  # a shallower well could be noise
_MIN_DEPTH_DIFFERENCE = 1.0
_MIN_LASTING_BARRIER = 10.0  # crossing it takes tens of thousands of sweeps


def describe_wells(curve: pd.DataFrame, simulated: pd.DataFrame | None) -> str:
    """Describe the simulated wells if they have converged, or else those of the mean field."""
    source, table, wells = (
        "mean field",
        curve,
        find_wells(curve.free_energy.to_numpy(), MIN_WELL_DEPTH),
    )
    if simulated is not None and simulated.attrs["done"] == 1:
        filled = simulated.assign(
            free_energy=simulated.free_energy.interpolate(limit_area="inside")
        )
        simulated_wells = find_wells(filled.free_energy.to_numpy(), _MIN_SIMULATED_DEPTH)
        is_missing = simulated.free_energy.isna().to_numpy()
        # An extremum beside a gap could lie in it.
        indices = np.add.outer([0, len(filled) - 1, *(simulated_wells or ())], [-1, 0, 1])
        # The simulation must reach the mean field's top, or a gap could hide the barrier.
        is_top_reached = wells is None or not is_missing[wells.top]
        if is_top_reached and not is_missing.take(indices, mode="clip").any():
            source, table, wells = "simulation", filled, simulated_wells
    p, free_energy = table.p.to_numpy(), table.free_energy.to_numpy()
    if wells is None:
        return (
            f"The {source} has one well, at p = {p[free_energy.argmin()]:.2f}, and no barrier: "
            "the network rolls there from any start."
        )
    sparse, top, dense = free_energy[list(wells)]
    opening = f"The {source} has two wells, at p = {p[wells.sparse]:.2f} and {p[wells.dense]:.2f}"
    barrier = top - max(sparse, dense)
    height = f"{barrier:,.0f}" if barrier >= _MIN_LASTING_BARRIER else f"{barrier:.1f}"
    if abs(sparse - dense) < _MIN_DEPTH_DIFFERENCE:
        return f"{opening}, about equally deep, with a barrier of {height} between them."
    deeper, other = ("sparse", "dense") if sparse < dense else ("dense", "sparse")
    # The mean field overestimates the barrier, so it cannot tell whether the network stays.
    outcome = ""
    if source == "simulation":
        outcome = (
            ", so it stays"
            if barrier >= _MIN_LASTING_BARRIER
            else ", low enough to cross by chance"
        )
    return (
        f"{opening}. The {deeper} one is deeper, but a {other} network must first climb a barrier "
        f"of {height}{outcome}."
    )


def describe_simulation(table: pd.DataFrame) -> str:
    """Give the state of a table of `strauss.free_energy_stream`."""
    if table.attrs["done"] < 1:
        return "Refining the simulation with longer runs…"
    return describe_convergence(table) or (
        f"From {table.attrs['runs']} independent runs, whose standard error is at most "
        f"{table.error.max():.2g}."
    )


def describe_transition(table: pd.DataFrame) -> str:
    """Describe the one row of a table of `strauss.locate_transitions`."""
    [row] = table.to_dict("records")
    if row["status"] == "one phase":
        sentence = "This network has no sharp transition: no α gives it two equally probable wells."
        if math.isnan(row["alpha_equal"]):
            return sentence
        return f"{sentence} It is too small to keep the mean field's narrow loop."
    if math.isnan(row["alpha"]):
        return "The search for the transition has not converged, so it has no value."
    sentence = f"The wells are equally probable at α = {row['alpha']:.4g}"
    if not math.isnan(row["alpha_equal"]):
        sentence += f" (equal-area rule: {row['alpha_equal']:.4g})"
    if math.isnan(row["barrier"]):
        return f"{sentence}. The barrier there has not converged."
    return f"{sentence}, where the barrier is {row['barrier']:.2f} ± {row['barrier_error']:.2f}."


def describe_goodness(table: pd.DataFrame) -> str:
    """Say how many of the counts of `Fit.check_goodness` lie outside the simulated range."""
    occurring = table[(table.observed > 0) | (table.low > 0)]  # an empty bin matches trivially
    outside_count = (~occurring.observed.between(occurring.low, occurring.high)).sum()
    distances = table[table.statistic == "distance"]
    links, unreachable = distances.iloc[0], distances.iloc[-1]
    sentences = [
        f"This network has {links.observed:,} links, and {table.attrs['samples']} simulated "
        f"networks have {links['mean']:,.0f} on average.",
        f"Its counts are outside the shaded band at {outside_count:,} of the {len(occurring):,} "
        "values that occur.",
    ]
    if unreachable.observed or unreachable.high:
        sentences.append(
            f"Pairs with no path between them, which are not drawn: {unreachable.observed:,}, "
            f"against {unreachable['mean']:,.0f} on average."
        )
    return " ".join(sentences)
