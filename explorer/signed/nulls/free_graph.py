"""The graph of edges whose signs the signed degrees do not force, and a Markov chain on them."""

import numpy as np
import scipy.sparse
from scipy.sparse.csgraph import connected_components

from explorer.core.array_types import Array
from explorer.core.stop import Stop
from explorer.signed.network import SignedNetwork
from explorer.signed.nulls import worm_kernels
from explorer.signed.nulls.chain_arrays import (
    HalfEdgeTable,
    Schedule,
    Workspace,
    allocate_workspace,
    build_half_edge_table,
    build_start_distribution,
)
from explorer.signed.nulls.stp_fit import extract_free_edges


class FreeGraph:
    """The free edges, with their nodes renumbered from 0. Threads share it, so it is read-only.

    Attributes
    ----------
    edge_indices : int64 array of shape (edge_count,)
        The index of each edge in the network.
    endpoints : uint32 array of shape (edge_count, 2)
    adjacency : float32 sparse array of shape (node_count, node_count)
    component_labels : int32 array of shape (node_count,)
    degrees : integer array of shape (node_count,)
    mobility : float64 array of shape (node_count,)
        k₊ k₋ / (k₊ + k₋), where k₊ and k₋ are the node's signed degrees in this graph.
    initial_table : HalfEdgeTable
        The chain's state for the observed signs.
    start_distribution : StartDistribution
    """

    def __init__(self, net: SignedNetwork) -> None:
        self.edge_indices, self.endpoints, self.node_count = extract_free_edges(net)
        self.edge_count = len(self.edge_indices)
        negative = net.negative[self.edge_indices]
        self.initial_table = build_half_edge_table(self.endpoints, negative, self.node_count)

        upper_triangle = scipy.sparse.csr_array(
            (np.ones(self.edge_count, np.float32), tuple(self.endpoints.T)),
            shape=(self.node_count, self.node_count),
        )
        self.adjacency = upper_triangle + upper_triangle.T
        self.component_count, self.component_labels = connected_components(
            upper_triangle, directed=False
        )
        self.degrees = np.diff(self.adjacency.indptr)

        # Worms from nodes with many edges of each sign close soonest, which keeps the number of
        # flips between two samples near its mean.
        negative_degrees = self.sum_by_node(negative)
        self.mobility = negative_degrees * (1 - negative_degrees / self.degrees)
        start_weights = np.ceil(self.mobility**2).astype(np.int64)
        self.start_distribution = build_start_distribution(
            start_weights, self.component_labels, self.component_count
        )

    def sum_by_node(self, edge_values: Array) -> Array:
        """Sum `edge_values` over the edges of each node."""
        return np.bincount(self.endpoints.ravel(), np.repeat(edge_values, 2), self.node_count)

    def sum_by_component(self, node_values: Array) -> Array:
        """Sum `node_values` over the nodes of each connected component."""
        return np.bincount(self.component_labels, node_values, self.component_count)


class SignChain:
    """A Markov chain on the signs of a `FreeGraph`.

    It starts from the observed signs, or from `negative`, a mask over all edges of the network.
    """

    def __init__(
        self, graph: FreeGraph, rng_state: Array, stop: Stop, negative: Array | None = None
    ) -> None:
        self._graph = graph
        self._rng_state = rng_state
        self._stop = stop
        if negative is None:
            self._table = HalfEdgeTable._make(array.copy() for array in graph.initial_table)
        else:
            self._table = build_half_edge_table(
                graph.endpoints, negative[graph.edge_indices], graph.node_count
            )
        worm_kernels.draw_exits(self._table, rng_state)

    def sample_sign_words(
        self, schedule: Schedule, sample_count: int, counter: Array, *, burn_in: int = 0
    ) -> Array:
        """Discard `burn_in` samples, and return the sign words of the next `sample_count`.

        The result is that of `SignSampler.sample_sign_words`, for the free edges only.
        """
        sign_words = np.zeros(self._graph.edge_count, np.uint64)
        worm_kernels.run_schedule(
            self._table,
            self._graph.start_distribution,
            schedule,
            self._allocate_workspace(schedule.max_worm_lengths),
            sign_words,
            burn_in,
            sample_count,
            self._rng_state,
            self._stop.flag,
            counter,
        )
        self._stop.check()
        return sign_words

    def run_worms(self, limits: Array, max_worm_lengths: Array, totals: Array) -> None:
        """Run worms until `totals` reaches `limits`. See `worm_kernels.run_worms`."""
        worm_kernels.run_worms(
            self._table,
            self._graph.start_distribution,
            limits,
            max_worm_lengths,
            totals,
            self._allocate_workspace(max_worm_lengths).path,
            self._rng_state,
            self._stop.flag,
        )
        self._stop.check()

    def _allocate_workspace(self, max_worm_lengths: Array) -> Workspace:
        max_length = max_worm_lengths.max(initial=worm_kernels.MAX_SHORT_WORM_LENGTH)
        return allocate_workspace(self._graph.node_count, max_length)
