"""The triangles on each edge and at each node, from the common neighbors of each edge's endpoints.

Signs are one uint64 for each arc, in which bit i is set if the edge is negative in sample i. A
sample's *deviation* is its count of unbalanced triangles minus the observed count. Only sums of
deviations leave the kernels, so memory does not grow with the number of samples.
"""

from typing import Any

import numpy as np

from explorer.core.array_types import Array
from explorer.core.jit.decorators import inline, kernel
from explorer.core.jit.intrinsics import is_stop_requested
from explorer.core.jit.simd import LANE_COUNT, add_to_row, broadcast, unpack_bits
from explorer.signed.counting.adjacency import DegreeOrderedAdjacency
from explorer.signed.counting.wedge_kernels import MAX_UINT8_WEDGES, collect_wedges, mark_arcs

# The columns of `sums`: deviations, their squares, and the numbers that are negative and positive.
DEVIATION, SQUARE, BELOW, ABOVE = range(4)
SUM_COUNT = 4


@kernel
def count_negative_signs(
    adjacency: DegreeOrderedAdjacency,
    signs: Array,
    counts: Array,
    stop_flag: Array,
    progress_counter: Array,
) -> None:
    """Count the triangles on each edge by their number of negative edges, in sample 0.

    Parameters
    ----------
    adjacency : DegreeOrderedAdjacency
    signs : uint64 array of shape (2 * n_edges,)
        The sign word of each arc, which is 0 or 1.
    counts : int64 array of shape (n_edges, 4)
        Incremented.
    stop_flag : uint8 array of shape (1,)
        If it is set, the kernel returns early and `counts` is incomplete.
    progress_counter : float64 array of shape (1,)
        Written: the current node.
    """
    start, higher, _, edge = adjacency[:4]
    arc_from_u = np.zeros(len(higher), np.uint32)
    common_arcs = np.zeros(len(higher) + 1, np.uint32)
    wedges = np.zeros((len(higher), 2), np.uint64)
    for u in range(len(higher)):
        progress_counter[0] = u
        if is_stop_requested(stop_flag):
            return
        mark_arcs(adjacency, u, arc_from_u, True)
        for chord in range(start[u], higher[u]):
            wedge_count = collect_wedges(
                adjacency, signs, chord, start, arc_from_u, common_arcs, wedges
            )
            for index in range(wedge_count):
                counts[edge[chord], signs[chord] + wedges[index, 0] + wedges[index, 1]] += 1
        mark_arcs(adjacency, u, arc_from_u, False)


@kernel
def sum_unbalanced_deviations(
    adjacency: DegreeOrderedAdjacency,
    signs: Array,
    sample_count: int,
    is_by_node: bool,
    observed: Array,
    sums: Array,
    stop_flag: Array,
) -> None:
    """Add the deviations of a block of samples to `sums`, for each node or for each edge.

    Parameters
    ----------
    adjacency : DegreeOrderedAdjacency
    signs : uint64 array of shape (2 * n_edges,)
        The sign word of each arc.
    sample_count : int
        The number of bits of each word that are samples.
    is_by_node : bool
        Whether the rows of `observed` and `sums` are the network's nodes, instead of its edges.
    observed : int64 array of shape (n_rows,)
        The observed numbers of unbalanced triangles.
    sums : float64 array of shape (n_rows, SUM_COUNT)
        Incremented.
    stop_flag : uint8 array of shape (1,)
        If it is set, the kernel returns early and `sums` is incomplete.
    """
    start, higher, neighbor, edge, node = adjacency[:5]
    arc_from_u = np.zeros(len(higher), np.uint32)
    common_arcs = np.zeros(len(higher) + 1, np.uint32)
    wedges = np.zeros((len(higher), 2), np.uint64)
    # A row for each node, where each triangle arrives by two edges, or one for the current edge.
    counts = np.zeros((len(higher) if is_by_node else 1, LANE_COUNT), np.uint32)
    for u in range(len(higher)):
        if is_stop_requested(stop_flag):
            return
        mark_arcs(adjacency, u, arc_from_u, True)
        for chord in range(start[u], higher[u]):
            wedge_count = collect_wedges(
                adjacency, signs, chord, start, arc_from_u, common_arcs, wedges
            )
            for begin in range(0, wedge_count, MAX_UINT8_WEDGES):
                lanes = broadcast(0)
                for index in range(begin, min(begin + MAX_UINT8_WEDGES, wedge_count)):
                    lanes += unpack_bits(signs[chord] ^ wedges[index, 0] ^ wedges[index, 1])
                add_to_row(counts, u * is_by_node, lanes)
                if is_by_node:
                    add_to_row(counts, neighbor[chord], lanes)
            if wedge_count and not is_by_node:
                _add_deviations(
                    counts[0], 0, sample_count, observed[edge[chord]], sums[edge[chord]]
                )
                counts[0] = 0
        mark_arcs(adjacency, u, arc_from_u, False)
    for u in range(len(higher) * is_by_node):
        _add_deviations(counts[u], 1, sample_count, observed[node[u]], sums[node[u]])


@inline
def _add_deviations(
    counts: Array, shift: int, sample_count: int, observed: Any, sums: Array
) -> None:
    """Add to `sums`, of shape (SUM_COUNT,), the deviations of `counts[:sample_count] >> shift`."""
    total = squares = below_count = above_count = 0
    for lane in range(np.uint64(sample_count)):
        deviation = (np.int64(counts[lane]) >> shift) - observed
        total += deviation
        squares += deviation * deviation
        below_count += deviation < 0
        above_count += deviation > 0
    sums[DEVIATION] += total
    sums[SQUARE] += squares
    sums[BELOW] += below_count
    sums[ABOVE] += above_count
