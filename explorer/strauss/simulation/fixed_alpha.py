"""Metropolis runs at a fixed α, and their time averages."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from explorer.core.array_types import Array
from explorer.core.autocorrelation import compute_time_average
from explorer.core.interrupts import interruptible
from explorer.core.progress import shows_progress
from explorer.core.provenance import attach_metadata
from explorer.core.seeding import resolve_seed
from explorer.core.stop import Stop
from explorer.core.validation import validate_integer
from explorer.strauss.model import QUANTITIES, Model, validate_alpha
from explorer.strauss.simulation.chain import (
    MAX_SWEEPS,
    Chain,
    build_networkx_graph,
    get_start_label,
)
from explorer.strauss.simulation.error_support import find_supported_errors

if TYPE_CHECKING:  # networkx is slow to import
    import networkx as nx

MEASUREMENT_NAMES = ("p", "q", "r", "p_error", "q_error", "r_error", "tau", "acceptance")
"""The numeric fields of `Run`, in the order that `measure_chain` returns them."""

# Two runs are in different states if their difference in q exceeds both of these.
_MIN_METASTABLE_DIFFERENCE = 0.02
_MIN_METASTABLE_STANDARD_ERRORS = 5

_MIN_AUTOCORRELATION_TIMES = 20  # a shorter run may still be drifting


def validate_run_lengths(sweeps: int, burn_in: int) -> dict[str, int]:
    """Return `sweeps` and `burn_in` as ints keyed by name, or raise ValueError."""
    return {
        "sweeps": validate_integer("sweeps", sweeps, 2, MAX_SWEEPS),
        "burn_in": validate_integer("burn_in", burn_in, 0, MAX_SWEEPS),
    }


def measure_chain(
    chain: Chain, alpha: float, *, sweeps: int, burn_in: int, stop: Stop
) -> tuple[list[float], Array]:
    """Run the burn-in and then the measured sweeps.

    Returns the values of `MEASUREMENT_NAMES`, and the (sweeps, 3) time series of p, q and r.
    """
    with chain.track_sweeps(burn_in + sweeps, stop) as progress_counter:
        burn_in_q = chain.run_sweeps(alpha, burn_in, stop, progress_counter).densities[:, 1]
        series, acceptance = chain.run_sweeps(alpha, sweeps, stop, progress_counter)
    means, errors, taus = compute_time_average(np.ascontiguousarray(series.T))
    errors[~find_supported_errors(chain.model, alpha, burn_in_q, series, taus)] = np.nan
    return [*means.tolist(), *errors.tolist(), float(taus[1]), acceptance], series


@dataclass(frozen=True, eq=False)
class Run:
    """The time averages that `simulate` returns.

    Attributes
    ----------
    p, q, r : float
        The mean densities of links, two-stars and triangles.
    p_error, q_error, r_error : float
        Their standard errors, corrected for autocorrelation. An error is NaN if the run is too
        short to support it.
    tau : float
        The autocorrelation time of q, in sweeps.
    acceptance : float
        The fraction of proposed flips that were accepted.
    attrs : dict
        The model's parameters and the run's settings.
    model : Model
        The simulated model.
    adjacency : array of shape (n, n)
        The final graph, which can be the `start` of another run.

    Examples
    --------
    >>> run = simulate(Model(), 0.1, sweeps=100, seed=1)
    >>> run.seed, run.trace.shape
    (1, (100, 3))
    """

    p: float
    q: float
    r: float
    p_error: float
    q_error: float
    r_error: float
    tau: float
    acceptance: float
    attrs: dict[str, Any]
    model: Model = field(repr=False)
    adjacency: Array = field(repr=False)
    _series: Array = field(repr=False)

    @property
    def seed(self) -> int:
        """The seed of the dynamics."""
        return int(self.attrs["seed"])

    @property
    def trace(self) -> pd.DataFrame:
        """A table of p, q and r after each measured sweep."""
        return attach_metadata(dict(zip(QUANTITIES, self._series.T, strict=True)), self.attrs)

    def to_networkx(self) -> nx.Graph:
        """Convert the final graph to networkx.

        Returns
        -------
        networkx.Graph
            A graph on the nodes 0 to n − 1. Each edge has its cost as the attribute `theta`.

        Examples
        --------
        >>> simulate(Model(n=20), 0.1, sweeps=10, seed=1).to_networkx().number_of_nodes()
        20
        """
        costs = self.model.compute_cost_matrix(self.attrs["replica"])
        return build_networkx_graph(self.adjacency, costs, self.attrs)


@shows_progress
@interruptible
def simulate(
    model: Model,
    alpha: float,
    *,
    sweeps: int = 1000,
    burn_in: int = 200,
    start: Any = "empty",
    seed: int | None = None,
    replica: int = 0,
    progress: bool = True,
    stop: Stop | None = None,
) -> Run:
    """Estimate the densities p, q and r at one α by Metropolis sampling.

    Parameters
    ----------
    model : Model
        The number of nodes and the link costs.
    alpha : float
        The reward for a triangle.
    sweeps : int, default 1000
        The number of measured sweeps, of n(n − 1)/2 steps each.
    burn_in : int, default 200
        The number of sweeps to discard before those.
    start : {"empty", "half", "full"}, networkx.Graph or array_like, default "empty"
        The initial graph, as in `Chain`.
    seed : int, optional
        The seed of the dynamics, which does not affect the costs. By default a random seed is drawn
        and recorded.
    replica : int, default 0
        The index of the draw of the costs.
    progress : bool, default True
        Whether to show a progress bar during a long computation.
    stop : Stop, optional
        Cancels the computation from another thread.

    Returns
    -------
    Run
        The time averages, their standard errors and the final graph.

    Raises
    ------
    ValueError
        If an argument is invalid.

    Examples
    --------
    >>> run = simulate(Model(n=50, theta=2.0, sigma=1.0), 0.15, start="full", seed=1)
    >>> round(run.q, 1), run.q_error < 0.001
    (1.0, True)
    """
    alpha = validate_alpha(alpha)
    run_lengths = validate_run_lengths(sweeps, burn_in)
    chain = Chain(model, start=start, seed=seed, replica=replica)
    measurements, series = measure_chain(chain, alpha, **run_lengths, stop=stop or Stop())
    attrs = {
        **model.attrs,
        "alpha": alpha,
        **run_lengths,
        "start": get_start_label(start),
        "replica": replica,
        "seed": chain.seed,
    }
    return Run(
        **dict(zip(MEASUREMENT_NAMES, measurements, strict=True)),
        attrs=attrs,
        model=model,
        adjacency=chain.adjacency,
        _series=series,
    )


@dataclass(frozen=True, eq=False)
class StartComparison:
    """Two runs with the same costs and different initial graphs, from `compare_starts`.

    Attributes
    ----------
    empty, full : Run
        The runs from the empty graph and from the complete graph.

    Examples
    --------
    >>> compare_starts(Model(), 0.15, seed=1).table[["start", "q"]].round(1)
       start    q
    0  empty  0.0
    1   full  1.0
    """

    empty: Run
    full: Run

    @property
    def is_metastable(self) -> bool:
        """Whether the two values of q differ by more than five standard errors and than 0.02.

        A run with no standard error counts as one sample.
        """
        error = math.hypot(_estimate_q_error(self.empty), _estimate_q_error(self.full))
        threshold = max(_MIN_METASTABLE_STANDARD_ERRORS * error, _MIN_METASTABLE_DIFFERENCE)
        return abs(self.empty.q - self.full.q) > threshold

    @property
    def is_equilibrated(self) -> bool:
        """Whether each run lasted at least 20 autocorrelation times."""
        return all(
            run.attrs["sweeps"] >= _MIN_AUTOCORRELATION_TIMES * run.tau
            for run in (self.empty, self.full)
        )

    @property
    def verdict(self) -> str:
        """A sentence that says whether the result depends on the initial graph."""
        values = (
            f"q = {self.empty.q:.3f} from the empty graph and {self.full.q:.3f} from the full one"
        )
        if self.is_metastable:
            return f"The state is metastable: the network remembers its start, with {values}."
        if not self.is_equilibrated:
            return f"The runs are too short to tell if the start matters: {values}."
        return f"The network forgets its start: {values}."

    @property
    def table(self) -> pd.DataFrame:
        """A table with a row of measurements for each run."""
        rows = [
            {"start": run.attrs["start"]} | {name: getattr(run, name) for name in MEASUREMENT_NAMES}
            for run in (self.empty, self.full)
        ]
        attrs = {name: value for name, value in self.empty.attrs.items() if name != "start"}
        return attach_metadata(rows, attrs | {"metastable": self.is_metastable})

    def __repr__(self) -> str:
        return f"{self.verdict}\n{self.table.to_string(index=False)}"


def _estimate_q_error(run: Run) -> float:
    """Return the standard error of q or, if that is NaN, the standard deviation of one sample."""
    return float(run.trace.q.std()) if math.isnan(run.q_error) else run.q_error


@shows_progress
@interruptible
def compare_starts(
    model: Model,
    alpha: float,
    *,
    sweeps: int = 1000,
    burn_in: int = 200,
    seed: int | None = None,
    progress: bool = True,
    stop: Stop | None = None,
) -> StartComparison:
    """Test for metastability by simulating from the empty and from the complete graph.

    Parameters
    ----------
    model : Model
        The number of nodes and the link costs.
    alpha : float
        The reward for a triangle.
    sweeps : int, default 1000
        The number of measured sweeps in each run.
    burn_in : int, default 200
        The number of sweeps to discard before those.
    seed : int, optional
        The seed of the run from the empty graph. The other run uses `seed + 1`, because two chains
        on one random stream would coalesce. By default a random seed is drawn and recorded.
    progress : bool, default True
        Whether to show a progress bar during a long computation.
    stop : Stop, optional
        Cancels the computation from another thread.

    Returns
    -------
    StartComparison
        The two runs, and a `verdict`.

    Examples
    --------
    >>> compare_starts(Model(), 0.15, seed=1).is_metastable
    True
    """
    seed = resolve_seed(seed)
    stop = stop or Stop()
    seeds = {"empty": seed, "full": seed + 1}
    runs = {
        start: simulate(
            model, alpha, sweeps=sweeps, burn_in=burn_in, start=start, seed=seeds[start], stop=stop
        )
        for start in stop.iterate("comparing starts", list(seeds))
    }
    return StartComparison(empty=runs["empty"], full=runs["full"])
