"""Degree-ordered adjacency lists, for the kernels that enumerate triangles and squares."""

from typing import Any, NamedTuple

import numpy as np

from explorer.core.array_types import CACHE_LINE_BYTES, Array
from explorer.core.jit.decorators import inline, kernel
from explorer.core.jit.intrinsics import prefetch
from explorer.signed.counting.wedge_lists import NO_WEDGE_LISTS, WedgeLists
from explorer.signed.degree_order import sort_by_degree

_PREFETCH_DISTANCE_ARCS = 4
_PREFETCH_CACHE_LINES = 3


class DegreeOrderedAdjacency(NamedTuple):
    """Sorted adjacency lists in CSR form, with nodes renumbered in order of increasing degree.

    Each edge is stored as two arcs. In this order no node has more than √(2E) higher neighbors,
    which bounds the work at hubs.

    Attributes
    ----------
    start : uint32 array of shape (n_nodes + 1,)
        Node u has the arcs in `range(start[u], start[u + 1])`.
    higher : uint32 array of shape (n_nodes,)
        Each node's first arc to a higher node.
    neighbor : uint32 array of shape (2 * n_edges,)
        The node that each arc points to.
    edge : uint32 array of shape (2 * n_edges,)
        Each arc's edge index in the network.
    node : int64 array of shape (n_nodes,)
        Each renumbered node's index in the network.
    edge_wedges, square_wedges : WedgeLists
        Empty, unless `wedge_index.index_wedges` has filled them.
    """

    start: Array
    higher: Array
    neighbor: Array
    edge: Array
    node: Array
    edge_wedges: WedgeLists = NO_WEDGE_LISTS
    square_wedges: WedgeLists = NO_WEDGE_LISTS


def build_adjacency(n_nodes: int, source: Array, target: Array) -> DegreeOrderedAdjacency:
    """Build the adjacency lists of the simple graph with these edges, given in any order."""
    endpoints = np.empty(2 * len(source), np.uint32)
    endpoints[0::2] = source
    endpoints[1::2] = target
    degrees = np.bincount(endpoints, minlength=n_nodes)
    node_order = sort_by_degree(degrees)
    ranks = np.empty(n_nodes, np.uint32)
    ranks[node_order] = np.arange(n_nodes)
    start = np.concatenate([[0], np.cumsum(degrees[node_order])]).astype(np.uint32)
    adjacency = DegreeOrderedAdjacency(
        start=start,
        higher=np.empty(n_nodes, np.uint32),
        neighbor=np.empty_like(endpoints),
        edge=np.empty_like(endpoints),
        node=node_order,
    )
    _fill_arcs(
        adjacency, ranks.take(endpoints), np.empty_like(endpoints), start.copy(), start.copy()
    )
    return adjacency


@kernel
def _fill_arcs(
    adjacency: DegreeOrderedAdjacency,
    endpoints: Array,
    half_edges: Array,
    next_half_edge: Array,
    next_arc: Array,
) -> None:
    """Write the arrays `higher`, `neighbor` and `edge` of `adjacency`.

    Parameters
    ----------
    adjacency : DegreeOrderedAdjacency
        Its `start` must be complete.
    endpoints : uint32 array of shape (2 * n_edges,)
        The renumbered node of each half-edge. Edge e has the half-edges 2e and 2e + 1.
    half_edges : uint32 array of shape (2 * n_edges,)
        A work array, overwritten with the half-edges grouped by node.
    next_half_edge, next_arc : uint32 arrays of shape (n_nodes + 1,)
        Copies of `start`, overwritten: each node's next free index in `half_edges` and in the arcs.
    """
    start, higher, neighbor, edge = adjacency[:4]
    for half_edge in range(len(endpoints)):
        half_edges[next_half_edge[endpoints[half_edge]]] = half_edge
        next_half_edge[endpoints[half_edge]] += 1
    # Appending each node in turn to its neighbors' lists leaves every list sorted.
    for u in range(len(higher)):
        higher[u] = next_arc[u]
        for index in range(start[u], start[u + 1]):
            v = endpoints[half_edges[index] ^ 1]
            neighbor[next_arc[v]] = u
            edge[next_arc[v]] = half_edges[index] >> 1
            next_arc[v] += 1


def estimate_path_costs(adjacency: DegreeOrderedAdjacency) -> Array:
    """Count, for each node, the two-step paths from it that start with an arc to a lower node."""
    start = adjacency.start.astype(np.int64)
    neighbor_degrees = np.diff(start)[adjacency.neighbor]
    cumulative_degrees = np.concatenate([[0], np.cumsum(neighbor_degrees)])
    costs: Array = cumulative_degrees[adjacency.higher] - cumulative_degrees[start[:-1]]
    return costs


def estimate_clique_costs(adjacency: DegreeOrderedAdjacency, size: int) -> Array:
    """Estimate, up to a factor, the cliques of `size` nodes in which each node is the lowest."""
    higher_degrees = adjacency.start[1:] - adjacency.higher
    costs: Array = higher_degrees.astype(float) ** (size - 1)
    return costs


@inline
def prefetch_neighbor_list(
    adjacency: DegreeOrderedAdjacency, arc: Any, list_starts: Array, arc_values: Array
) -> None:
    """Prefetch the `arc_values` of the node that a later arc than `arc` points to.

    Loading begins at that node's entry in `list_starts`, which is `start` or `higher`. A traversal
    visits many short lists, and would otherwise stall on a cache miss at each.
    """
    neighbor = adjacency.neighbor
    later_arc = min(np.uint64(arc + _PREFETCH_DISTANCE_ARCS), np.uint64(len(neighbor) - 1))
    list_start = np.uint64(list_starts[neighbor[later_arc]])
    for line in range(_PREFETCH_CACHE_LINES):
        offset = np.uint64(line * CACHE_LINE_BYTES // arc_values.itemsize)
        prefetch(arc_values, list_start + offset)
