"""Counts of the squareX patterns. These 4-cliques are the only family that must be enumerated.

A clique's six edges form three pairs of opposite edges. Its pattern is determined by how many pairs
have two negative edges and how many have one and, if all three have one, by whether those edges
form a star or a triangle. `compute_features` encodes that in bits, for 64 samples at once.

Signs are one uint64 for each arc, in which bit i is set if the edge is negative in sample i.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from explorer.core.array_types import Array
from explorer.core.jit.bit_sets import BIT_MASK, WORD_SHIFT
from explorer.core.jit.decorators import inline, kernel, subroutine
from explorer.core.jit.intrinsics import count_trailing_zeros, is_stop_requested
from explorer.signed.counting.adjacency import DegreeOrderedAdjacency, prefetch_neighbor_list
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

_FEATURE_COUNT = 10

# The rows of `batch.signs`, one for each edge of the clique abcd.
_EDGE_COUNT = 6
_AB, _BC, _CD, _DA, _AC, _BD = range(_EDGE_COUNT)

_ONE = np.uint64(1)  # numba promotes a mix of uint64 and int64 to a signed or float type


@register_jitable  # also callable from Python, where the census derives its weights from it
def compute_features(ab: Any, bc: Any, cd: Any, da: Any, ac: Any, bd: Any) -> tuple[Any, ...]:
    """Return ten bits whose sums, with the number of cliques, determine the eleven counts."""
    # The numbers of opposite pairs with two negative edges and with one, as two bits each.
    double_low, double_high = add_three_bits(ab & cd, bc & da, ac & bd)
    single_low, single_high = add_three_bits(ab ^ cd, bc ^ da, ac ^ bd)
    is_star = single_low & single_high & (ab ^ ac ^ da)
    return (
        double_low,
        double_high,
        single_low,
        single_high,
        double_low & double_high,
        single_low & single_high,
        double_low & single_low,
        double_high & single_low,
        double_low & single_high,
        is_star,
    )


@subroutine
def _flush_batch(batch: FeatureBatch, clique_count: Any) -> None:
    for index in range(VECTOR_COUNT):
        features = compute_features(
            load_signs(batch, _AB, index),
            load_signs(batch, _BC, index),
            load_signs(batch, _CD, index),
            load_signs(batch, _DA, index),
            load_signs(batch, _AC, index),
            load_signs(batch, _BD, index),
        )
        store_features(batch, index, features)
    add_features(batch, clique_count)


@inline
def _find_max_higher_degree(start: Array, higher: Array) -> Any:
    """Return the largest number of higher neighbors of any node."""
    max_degree = 0
    for node in range(len(higher)):
        max_degree = max(max_degree, np.int64(start[node + 1]) - higher[node])
    return max_degree


@inline
def _select_local_arcs(
    neighbor: Array, begin: Any, end: Any, local_number: Array, local_arcs: Array
) -> Any:
    """Write to `local_arcs` the arcs in range(begin, end) that point to a local node.

    Returns their number. The loop is branchless, so it may also write the next entry.
    """
    arc_count = np.uint64(0)
    for arc in range(begin, end):
        local_arcs[arc_count] = arc
        arc_count += np.uint64(local_number[neighbor[arc]] != 0)
    return arc_count


@inline
def _append_cliques(
    signs: Array,
    first_arc: Any,
    b: Any,
    c: Any,
    row_words: Any,
    local_bits: Array,
    local_signs: Array,
    batch: FeatureBatch,
    clique_count: Any,
) -> Any:
    """Append to `batch` each clique that extends the triangle abc, and flush it when it is full.

    The arguments are the variables of `sum_over_cliques`. Returns the new `clique_count`.
    """
    ab_signs = signs[first_arc + b]
    bc_signs = local_signs[b, c]
    ac_signs = signs[first_arc + c]
    for word in range(c >> WORD_SHIFT, row_words):
        common_bits = local_bits[b, word] & local_bits[c, word]
        while common_bits:
            d = (word << WORD_SHIFT) | count_trailing_zeros(common_bits)
            common_bits &= common_bits - _ONE
            batch.signs[_AB, clique_count] = ab_signs
            batch.signs[_BC, clique_count] = bc_signs
            batch.signs[_AC, clique_count] = ac_signs
            batch.signs[_CD, clique_count] = local_signs[c, d]
            batch.signs[_BD, clique_count] = local_signs[b, d]
            batch.signs[_DA, clique_count] = signs[first_arc + d]
            clique_count += _ONE
            if clique_count == BATCH_SIZE:
                _flush_batch(batch, clique_count)
                clique_count = np.uint64(0)
    return clique_count


@kernel
def sum_over_cliques(
    adjacency: DegreeOrderedAdjacency,
    signs: Array,
    sums: Array,
    stop_flag: Array,
    progress_counter: Array,
) -> None:
    """Sum the `compute_features` of the 4-cliques, visiting each clique a < b < c < d once.

    The higher neighbors of a are the *local* nodes, and b, c and d are indices among them. Their
    edges are stored in a small bit matrix, in which the AND of rows b and c gives every d.

    Parameters
    ----------
    adjacency : DegreeOrderedAdjacency
    signs : uint64 array of shape (2 * n_edges,)
        The sign word of each arc.
    sums : int64 array of shape (11, LANE_COUNT)
        Written: a row for each feature, and then the number of cliques.
    stop_flag : uint8 array of shape (1,)
        If it is set, the kernel returns early and `sums` is incomplete.
    progress_counter : float64 array of shape (1,)
        Written: the current node, plus the completed fraction of its work.
    """
    start, higher, neighbor = adjacency[:3]
    n_nodes = len(higher)
    max_local_count = _find_max_higher_degree(start, higher)
    local_number = np.zeros(n_nodes, np.uint32)  # the local index plus one; zero if not local
    local_arcs = np.zeros(max_local_count + 1, np.uint32)
    local_bits = np.zeros((max_local_count, max_local_count // 64 + 1), np.uint64)
    local_signs = np.zeros((max_local_count, max_local_count), np.uint64)
    batch = allocate_batch(_EDGE_COUNT, _FEATURE_COUNT)
    clique_count = np.uint64(0)

    for a in range(n_nodes):
        first_arc = np.uint64(higher[a])
        local_count = np.uint64(start[a + 1]) - first_arc
        if local_count < 3:
            continue
        row_words = (local_count + BIT_MASK) >> WORD_SHIFT
        for index in range(local_count):
            local_number[neighbor[first_arc + index]] = index + _ONE
            prefetch_neighbor_list(adjacency, first_arc + index, higher, neighbor)
        for done_count in range(local_count):
            if is_stop_requested(stop_flag):
                return
            # On a dense network, one node takes seconds.
            progress_counter[0] = a + (done_count / local_count) ** 3
            b = local_count - _ONE - done_count  # descending, so that row c is complete
            node_b = neighbor[first_arc + b]
            arc_count = _select_local_arcs(
                neighbor, higher[node_b], start[node_b + 1], local_number, local_arcs
            )
            for word in range(row_words):
                local_bits[b, word] = 0
            for index in range(arc_count):
                c = local_number[neighbor[local_arcs[index]]] - _ONE
                local_bits[b, c >> WORD_SHIFT] |= _ONE << (c & BIT_MASK)
                local_signs[b, c] = signs[local_arcs[index]]

            for index in range(arc_count):
                c = local_number[neighbor[local_arcs[index]]] - _ONE
                clique_count = _append_cliques(
                    signs, first_arc, b, c, row_words, local_bits, local_signs, batch, clique_count
                )
        for index in range(local_count):
            local_number[neighbor[first_arc + index]] = 0
    _flush_batch(batch, clique_count)
    write_sums(batch, sums)
