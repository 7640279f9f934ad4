"""Counts of the triangles alone, which visit each triangle once.

Signs are one uint64 for each arc, in which bit i is set if the edge is negative in sample i.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from explorer.core.array_types import Array
from explorer.core.jit.decorators import kernel, subroutine
from explorer.core.jit.intrinsics import is_stop_requested
from explorer.signed.counting.adjacency import DegreeOrderedAdjacency
from explorer.signed.counting.feature_batch import (
    BATCH_SIZE,
    VECTOR_COUNT,
    FeatureBatch,
    add_features,
    add_three_bits,
    allocate_batch,
    load_signs,
    store_features,
    write_sums,
)
from explorer.signed.counting.wedge_kernels import collect_wedges, mark_arcs

_FEATURE_COUNT = 3
_EDGE_COUNT = 3


@register_jitable  # also callable from Python, where the census derives its weights from it
def compute_features(ab: Any, bc: Any, ca: Any) -> tuple[Any, ...]:
    """Return three bits whose sums, with the number of triangles, determine the four counts."""
    low, high = add_three_bits(ab, bc, ca)
    return low, high, low & high


@subroutine
def _flush_batch(batch: FeatureBatch, triangle_count: Any) -> None:
    for index in range(VECTOR_COUNT):
        features = compute_features(
            load_signs(batch, 0, index), load_signs(batch, 1, index), load_signs(batch, 2, index)
        )
        store_features(batch, index, features)
    add_features(batch, triangle_count)


@kernel
def sum_over_triangles(
    adjacency: DegreeOrderedAdjacency,
    signs: Array,
    sums: Array,
    stop_flag: Array,
    progress_counter: Array,
) -> None:
    """Sum the `compute_features` of the triangles w < u < v, each from its middle node u.

    Parameters
    ----------
    adjacency : DegreeOrderedAdjacency
    signs : uint64 array of shape (2 * n_edges,)
        The sign word of each arc.
    sums : int64 array of shape (4, LANE_COUNT)
        Written: a row for each feature, and then the number of triangles.
    stop_flag : uint8 array of shape (1,)
        If it is set, the kernel returns early and `sums` is incomplete.
    progress_counter : float64 array of shape (1,)
        Written: the current node.
    """
    start, higher, neighbor = adjacency[:3]
    n_nodes = len(higher)
    upper_start = higher.copy()  # each node's first arc to a node above the current u
    arc_from_u = np.zeros(n_nodes, np.uint32)
    common_arcs = np.zeros(n_nodes + 1, np.uint32)
    wedges = np.zeros((n_nodes, 2), np.uint64)
    batch = allocate_batch(_EDGE_COUNT, _FEATURE_COUNT)
    triangle_count = np.uint64(0)

    for u in range(n_nodes):
        progress_counter[0] = u
        if is_stop_requested(stop_flag):
            return
        mark_arcs(adjacency, u, arc_from_u, True)
        for chord in range(start[u], higher[u]):
            upper_start[neighbor[chord]] += 1
            chord_signs = signs[chord]
            wedge_count = collect_wedges(
                adjacency, signs, chord, upper_start, arc_from_u, common_arcs, wedges
            )
            for index in range(np.uint64(wedge_count)):
                batch.signs[0, triangle_count] = wedges[index, 0]
                batch.signs[1, triangle_count] = wedges[index, 1]
                batch.signs[2, triangle_count] = chord_signs
                triangle_count += np.uint64(1)
                if triangle_count == BATCH_SIZE:
                    _flush_batch(batch, triangle_count)
                    triangle_count = np.uint64(0)
        mark_arcs(adjacency, u, arc_from_u, False)
    _flush_batch(batch, triangle_count)
    write_sums(batch, sums)
