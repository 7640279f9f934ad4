"""A Metropolis chain that keeps its graph while α and the costs change."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from scipy.spatial.distance import squareform

from explorer.core.array_types import Array, allocate_aligned_zeros
from explorer.core.interrupts import interruptible
from explorer.core.jit.xoshiro import create_xoshiro_state
from explorer.core.progress import shows_progress
from explorer.core.seeding import create_rng, resolve_seed
from explorer.core.stop import Stop
from explorer.core.validation import validate_choice, validate_integer
from explorer.strauss.model import (
    DYNAMICS_STREAM,
    Model,
    compute_densities,
    extract_upper_triangle,
    validate_alpha,
)
from explorer.strauss.observed_graph import convert_graph, is_graph_object
from explorer.strauss.simulation import metropolis_kernel

if TYPE_CHECKING:  # networkx is slow to import
    import networkx as nx

MAX_SWEEPS = 10_000_000
_MIN_STEPS_FOR_THREAD = 2_000_000  # a shorter run ends too soon to need Ctrl-C handling
_MAX_EXPONENT = 700  # beyond exp(±700), no cost can change the outcome of a step
_START_LINK_PROBABILITIES = {"empty": 0.0, "half": 0.5, "full": 1.0}


class Trace(NamedTuple):
    """A row of p, q, r after each sweep, and the fraction of proposed flips that were accepted."""

    densities: Array
    acceptance: float


class Chain:
    """A graph that evolves by Metropolis steps.

    A chain is not thread-safe.

    Parameters
    ----------
    model : Model
        The number of nodes and the link costs.
    start : {"empty", "half", "full"}, networkx.Graph or array_like, default "empty"
        The initial graph: a name, a graph with n nodes, or an adjacency matrix. In "half", each
        link is present with probability 0.5. A graph's nodes are taken in its own order, unless
        they are the numbers 0 to n − 1. Its links are its positive ties, as in `fit_model`.
    seed : int, optional
        The seed of the dynamics. By default a random seed is drawn, and stored as `seed`.
    replica : int, default 0
        The index of the draw of the costs.
    segment_index : int, default 0
        The index of this chain among those that continue one run. Each pair of `replica` and
        `segment_index` has an independent random stream under one `seed`.

    Examples
    --------
    The graph stays dense when α returns to the coexistence interval.

    >>> chain = Chain(Model(n=50), start="empty", seed=1)
    >>> _ = chain.advance(0.3, sweeps=100)
    >>> _ = chain.advance(0.15, sweeps=100)
    >>> chain.to_networkx().number_of_edges() > 1100
    True
    """

    def __init__(
        self,
        model: Model,
        *,
        start: Any = "empty",
        seed: int | None = None,
        replica: int = 0,
        segment_index: int = 0,
    ) -> None:
        self.model = model
        self.replica = replica
        self.seed = resolve_seed(seed)
        self.set_model(model)
        rng = create_rng(self.seed, DYNAMICS_STREAM, replica, segment_index)
        self._rng_state = create_xoshiro_state(rng)
        self._endpoints = metropolis_kernel.pack_endpoints(model.n)
        self._rows = metropolis_kernel.pack_rows(_create_initial_adjacency(model, start, rng))
        self._triangle_count = np.array([self.tabulate_pairs()[1] @ np.arange(model.n) // 3])

    def __copy__(self) -> Self:
        """Return a chain that continues independently, from the same graph and random state."""
        chain = object.__new__(type(self))
        vars(chain).update(vars(self))
        chain._rows = allocate_aligned_zeros(len(self._rows), self._rows.dtype)
        chain._rows[:] = self._rows
        chain._triangle_count = self._triangle_count.copy()
        chain._rng_state = self._rng_state.copy()
        return chain

    @property
    def adjacency(self) -> Array:
        """The current graph, as a new boolean matrix."""
        return metropolis_kernel.unpack_rows(self._rows, self.model.n)

    @property
    def densities(self) -> Array:
        """The densities p, q and r of the current graph."""
        degrees = self.adjacency.sum(axis=1)
        link_count = degrees.sum() / 2
        two_star_count = (degrees * (degrees - 1)).sum() / 2
        return compute_densities(self.model.n, link_count, two_star_count, self._triangle_count[0])

    def tabulate_pairs(self) -> Array:
        """Count the node pairs of the current graph by their link and their common neighbors.

        Returns
        -------
        int64 array of shape (2, n)
            Entry [0, c] counts the unlinked pairs with c common neighbors, and [1, c] the linked.

        Examples
        --------
        >>> Chain(Model(n=3), start="full").tabulate_pairs().tolist()
        [[0, 0, 0], [0, 3, 0]]
        """
        pair_counts = np.zeros((2, self.model.n), np.int64)
        metropolis_kernel.tabulate_pairs(self._rows, self._endpoints, pair_counts)
        return pair_counts

    def set_model(self, model: Model) -> None:
        """Replace the model, and keep the current graph.

        Parameters
        ----------
        model : Model
            The model whose costs apply to later steps.

        Raises
        ------
        ValueError
            If `model` has a different number of nodes.

        Examples
        --------
        >>> chain = Chain(Model(), seed=1)
        >>> chain.set_model(Model(theta=-30))
        >>> chain.advance(0, sweeps=30).densities[-1].tolist()
        [1.0, 1.0, 1.0]
        """
        if model.n != self.model.n:
            raise ValueError(f"model.n must equal the chain's n={self.model.n}; got {model.n}.")
        self.model = model
        self._exp_costs = np.exp(model.compute_pair_costs(self.replica))

    def advance(
        self, alpha: float, *, sweeps: int = 1, progress: bool = True, stop: Stop | None = None
    ) -> Trace:
        """Run Metropolis sweeps from the current graph.

        Parameters
        ----------
        alpha : float
            The reward for a triangle.
        sweeps : int, default 1
            The number of sweeps, of n(n − 1)/2 steps each.
        progress : bool, default True
            Whether to show a progress bar during a long computation.
        stop : Stop, optional
            Cancels the computation from another thread.

        Returns
        -------
        Trace
            `densities`, an array with a row of p, q, r after each sweep, and `acceptance`, the
            fraction of proposed flips that were accepted.

        Raises
        ------
        Stopped
            If `stop` is requested. The chain remains valid, and can be advanced again.

        Examples
        --------
        >>> Chain(Model(), seed=1).advance(0.1, sweeps=10).densities.shape
        (10, 3)
        """
        step_count = validate_integer("sweeps", sweeps, 0, MAX_SWEEPS) * self.model.n_pairs
        stop = stop or Stop()
        if step_count < _MIN_STEPS_FOR_THREAD:
            return self.run_sweeps(alpha, sweeps, stop, progress_counter=np.zeros(1))
        return self._run_with_progress(alpha, sweeps, progress=progress, stop=stop)

    @shows_progress
    @interruptible
    def _run_with_progress(self, alpha: float, sweeps: int, *, progress: bool, stop: Stop) -> Trace:
        with self.track_sweeps(sweeps, stop) as progress_counter:
            return self.run_sweeps(alpha, sweeps, stop, progress_counter)

    def track_sweeps(self, sweeps: int, stop: Stop) -> AbstractContextManager[Array]:
        """Open a progress stage, whose counter several calls of `run_sweeps` may share.

        Parameters
        ----------
        sweeps : int
            The total number of sweeps in the stage.
        stop : Stop
            The token to whose `stages` the stage is added.

        Returns
        -------
        context manager
            It yields the `progress_counter` argument of `run_sweeps`.

        Examples
        --------
        >>> chain = Chain(Model(n=10), seed=1)
        >>> stop = Stop()
        >>> with chain.track_sweeps(4, stop) as progress_counter:
        ...     _ = chain.run_sweeps(0.1, 2, stop, progress_counter)
        ...     stop.stages[0].fraction
        0.5
        """
        return stop.track("simulating", sweeps * self.model.n_pairs)

    def run_sweeps(self, alpha: float, sweeps: int, stop: Stop, progress_counter: Array) -> Trace:
        """Run sweeps on the calling thread. Unlike `advance`, it displays no progress bar.

        Parameters
        ----------
        alpha : float
            The reward for a triangle.
        sweeps : int
            The number of sweeps, of n(n − 1)/2 steps each.
        stop : Stop
            Cancels the computation from another thread.
        progress_counter : float64 array of shape (1,)
            Incremented by the number of steps.

        Returns
        -------
        Trace
            As for `advance`.

        Raises
        ------
        Stopped
            If `stop` is requested.

        Examples
        --------
        >>> chain = Chain(Model(n=10), seed=1)
        >>> chain.run_sweeps(0.1, 2, Stop(), np.zeros(1)).densities.shape
        (2, 3)
        """
        sweep_counts = np.zeros((sweeps, metropolis_kernel.COLUMN_COUNT), np.int64)
        metropolis_kernel.run_sweeps(
            self._rows,
            self._triangle_count,
            self._endpoints,
            self._exp_costs,
            compute_exp_rewards(self.model.n, alpha),
            self._rng_state,
            stop.flag,
            progress_counter,
            sweep_counts,
        )
        stop.check()
        link_counts, two_star_counts, triangle_counts, accepted_counts, step_counts = sweep_counts.T
        densities = compute_densities(self.model.n, link_counts, two_star_counts, triangle_counts)
        acceptance = accepted_counts.sum() / max(int(step_counts.sum()), 1)
        return Trace(densities, float(acceptance))

    def to_networkx(self) -> nx.Graph:
        """Convert the current graph to networkx.

        Returns
        -------
        networkx.Graph
            A graph on the nodes 0 to n − 1. Each edge has its cost as the attribute `theta`.

        Examples
        --------
        >>> graph = Chain(Model(n=3, theta=2.0, sigma=0.0), start="full").to_networkx()
        >>> graph.edges[0, 1]
        {'theta': 2.0}
        """
        attrs = self.model.attrs | {"seed": self.seed, "replica": self.replica}
        return build_networkx_graph(
            self.adjacency, self.model.compute_cost_matrix(self.replica), attrs
        )


def compute_exp_rewards(n: int, alpha: float) -> Array:
    """Return exp(αc) for each number c of common neighbors."""
    rewards = validate_alpha(alpha) * np.arange(n)
    return np.asarray(np.exp(np.clip(rewards, -_MAX_EXPONENT, _MAX_EXPONENT)))


def build_networkx_graph(adjacency: Array, costs: Array, attrs: dict[str, Any]) -> nx.Graph:
    """Build a graph with the graph attributes `attrs`, and each edge's cost as `theta`."""
    import networkx as nx

    graph = nx.Graph(**attrs)
    graph.add_nodes_from(range(len(adjacency)))
    i, j = np.nonzero(np.triu(adjacency))
    edges = zip(i.tolist(), j.tolist(), costs[i, j].tolist(), strict=True)
    graph.add_weighted_edges_from(edges, weight="theta")
    return graph


def get_start_label(start: Any) -> str:
    """Return the value that a result's `attrs` records for the argument `start`."""
    return start if isinstance(start, str) else "given"


def _create_initial_adjacency(model: Model, start: Any, rng: np.random.Generator) -> Array:
    if isinstance(start, str):
        validate_choice("start", start, _START_LINK_PROBABILITIES)
        is_linked = rng.random(model.n_pairs) < _START_LINK_PROBABILITIES[start]
    else:
        is_linked = _validate_start_matrix(model, start)
    return np.asarray(squareform(is_linked))


def _convert_start_graph(model: Model, graph: Any) -> Array:
    try:
        adjacency = convert_graph(graph).adjacency
    except ValueError as error:
        raise ValueError(f"start is not a valid graph: {error}") from None
    if len(adjacency) != model.n:
        raise ValueError(f"start must have model.n={model.n} nodes; got {len(adjacency):,}.")
    return adjacency


def _validate_start_matrix(model: Model, start: Any) -> Array:
    """Return the entries of `start` above the diagonal as booleans, or raise ValueError."""
    if is_graph_object(start):
        start = _convert_start_graph(model, start)
    entries = extract_upper_triangle("start", start)
    requirement = f"start must be a {model.n} × {model.n} matrix of zeros and ones"
    if len(entries) != model.n_pairs:
        raise ValueError(f"{requirement}; got shape {np.shape(start)}.")
    is_binary = (entries == 0) | (entries == 1)
    if not is_binary.all():
        raise ValueError(f"{requirement}; got the entry {entries[is_binary.argmin()]}.")
    return entries.astype(bool)
