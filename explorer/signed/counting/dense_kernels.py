"""Motif counts of one signing of a dense graph, from bit sets of neighbors.

The other kernels hold 64 samples in a word. These hold 64 nodes, so that a population count tallies
64 subgraphs of one sample. Each `sum_over_*` kernel takes these arrays:

rows : uint64 array of shape (n_nodes, word_count, 2)
    From `pack_rows`: each node's positive and negative neighbors.
sums : one-dimensional int64 array
    Incremented.
stop_flag : uint8 array of shape (1,)
    If it is set, the kernel returns early and `sums` is incomplete.
progress_counter : float64 array of shape (1,)
    Incremented by 1 for each node.
"""

from typing import Any

import numpy as np

from explorer.core.array_types import Array
from explorer.core.jit.bit_sets import BIT_MASK, WORD_SHIFT, append_set_bits
from explorer.core.jit.decorators import inline, kernel
from explorer.core.jit.intrinsics import count_trailing_zeros, is_stop_requested, popcount
from explorer.signed.counting.adjacency import DegreeOrderedAdjacency
from explorer.signed.counting.wedge_kernels import ROW_COUNT, SQUARE_ROW_COUNT, compute_rim_counts

_ONE = np.uint64(1)  # numba promotes a mix of uint64 and int64 to a signed or float type


@kernel
def pack_rows(
    adjacency: DegreeOrderedAdjacency, row_ends: Array, signs: Array, lane: int, rows: Array
) -> None:
    """Write the bit sets of one sample.

    Parameters
    ----------
    adjacency : DegreeOrderedAdjacency
    row_ends : uint32 array of shape (n_nodes,)
        The end of each node's arcs: `start[1:]` for all neighbors, or `higher` for the lower ones.
    signs : uint64 array of shape (2 * n_edges,)
        The sign word of each arc.
    rows : uint64 array of shape (n_nodes, word_count, 2)
        Written. Must be zero on entry.
    """
    start, _, neighbor = adjacency[:3]
    for u in range(len(rows)):
        arc = np.uint64(start[u])
        while arc < row_ends[u]:
            word = neighbor[arc] >> WORD_SHIFT
            present = negative = np.uint64(0)
            while arc < row_ends[u] and neighbor[arc] >> WORD_SHIFT == word:
                bit_index = neighbor[arc] & BIT_MASK
                present |= _ONE << bit_index
                negative |= (signs[arc] >> np.uint64(lane) & _ONE) << bit_index
                arc += _ONE
            rows[u, word, 0] = present ^ negative
            rows[u, word, 1] = negative


@inline
def _get_bit(rows: Array, u: Any, v: Any, sign: int) -> Any:
    return np.int64(rows[u, v >> WORD_SHIFT, sign] >> (v & BIT_MASK) & _ONE)


@inline
def _count_sign_types(rows: Array, u: Any, w: Any, word_count: Any) -> tuple[Any, ...]:
    """Return pp, pm, mp and mm for the wedges u - v - w with v in the first `word_count` words."""
    pp = pm = mp = mm = 0
    for word in range(word_count):
        pp += popcount(rows[u, word, 0] & rows[w, word, 0])
        pm += popcount(rows[u, word, 0] & rows[w, word, 1])
        mp += popcount(rows[u, word, 1] & rows[w, word, 0])
        mm += popcount(rows[u, word, 1] & rows[w, word, 1])
    return pp, pm, mp, mm


@kernel
def sum_over_triangles(rows: Array, sums: Array, stop_flag: Array, progress_counter: Array) -> None:
    """Count the triangles with 0, 1, 2 and 3 negative edges. `rows` has the lower neighbors."""
    for u in range(np.uint64(len(rows))):
        if is_stop_requested(stop_flag):
            return
        for sign in range(2):
            positive_count = mixed_count = negative_count = 0
            for word in range((u >> WORD_SHIFT) + _ONE):
                bits = rows[u, word, sign]
                while bits:
                    w = word << WORD_SHIFT | count_trailing_zeros(bits)
                    bits &= bits - _ONE
                    pp, pm, mp, mm = _count_sign_types(rows, u, w, word + _ONE)
                    positive_count += pp
                    mixed_count += pm + mp
                    negative_count += mm
            sums[sign] += positive_count
            sums[sign + 1] += mixed_count
            sums[sign + 2] += negative_count
        progress_counter[0] += 1


@kernel
def sum_over_edges(rows: Array, sums: Array, stop_flag: Array, progress_counter: Array) -> None:
    """Compute the `sums` of `wedge_kernels.sum_over_edges`. `rows` has all neighbors."""
    for u in range(np.uint64(len(rows))):
        if is_stop_requested(stop_flag):
            return
        for w in range(u):
            is_negative = _get_bit(rows, u, w, 1)
            if is_negative | _get_bit(rows, u, w, 0):
                rim_counts = compute_rim_counts(
                    _count_sign_types(rows, u, w, np.uint64(rows.shape[1]))
                )
                for row in range(ROW_COUNT):
                    sums[row] += rim_counts[row]
                    sums[ROW_COUNT + row] += is_negative * rim_counts[row]
        progress_counter[0] += 1


@kernel
def sum_over_squares(rows: Array, sums: Array, stop_flag: Array, progress_counter: Array) -> None:
    """Count the 4-cycles in `RIM_SIGNS`, once for each diagonal. `rows` has all neighbors."""
    for u in range(np.uint64(len(rows))):
        if is_stop_requested(stop_flag):
            return
        for w in range(u):
            rim_counts = compute_rim_counts(_count_sign_types(rows, u, w, np.uint64(rows.shape[1])))
            for row in range(SQUARE_ROW_COUNT):
                sums[row] += rim_counts[row]
        progress_counter[0] += 1


@inline
def _add_fourth_nodes(
    common: Array, column: Array, third_nodes: Array, node_count: Any, sums: Array, first_row: Any
) -> None:
    """Count the edges cd from the first `node_count` of `third_nodes` to the nodes d of one word.

    `common` has those d for each of the four sign types, and `column` that word of every row.
    """
    pp, pm, mp, mm = common[0], common[1], common[2], common[3]
    ppp = ppm = pmp = pmm = mpp = mpm = mmp = mmm = 0
    for index in range(node_count):
        positive = column[third_nodes[index], 0]
        negative = column[third_nodes[index], 1]
        ppp += popcount(pp & positive)
        ppm += popcount(pp & negative)
        pmp += popcount(pm & positive)
        pmm += popcount(pm & negative)
        mpp += popcount(mp & positive)
        mpm += popcount(mp & negative)
        mmp += popcount(mm & positive)
        mmm += popcount(mm & negative)
    counts = ppp, ppm, pmp, pmm, mpp, mpm, mmp, mmm
    for row in range(len(counts)):
        sums[first_row + row] += counts[row]


@inline
def _add_cliques(
    rows: Array,
    columns: Array,
    a: Any,
    b: Any,
    ab: Any,
    common: Array,
    third_nodes: Array,
    sums: Array,
) -> None:
    """Count the cliques below the edge ab. The arguments are variables of `sum_over_cliques`."""
    last_word = np.int64(b >> WORD_SHIFT)
    for word in range(last_word + 1):
        for sign_type in range(4):
            common[word, sign_type] = rows[a, word, sign_type >> 1] & rows[b, word, sign_type & 1]
    for sign_type in range(4):
        node_count = np.uint64(0)
        for word in range(last_word, -1, -1):  # descending, as c must be above d
            node_count = append_set_bits(common[word, sign_type], word, third_nodes, node_count)
            first_row = 32 * ab + 8 * sign_type
            _add_fourth_nodes(common[word], columns[word], third_nodes, node_count, sums, first_row)


@kernel
def sum_over_cliques(rows: Array, sums: Array, stop_flag: Array, progress_counter: Array) -> None:
    """Count the 4-cliques a > b > c > d by their signs. `rows` has the lower neighbors.

    The bits of an index of `sums` are the signs ab, ac, bc, ad, bd and cd, from the highest down.
    """
    n_nodes, word_count, _ = rows.shape
    columns = np.empty((word_count, n_nodes, 2), np.uint64)  # the inner loop reads one column
    for index in np.ndindex(rows.shape):
        columns[index[1], index[0], index[2]] = rows[index]
    common = np.empty((word_count, 4), np.uint64)  # the lower neighbors of a and b, by sign type
    third_nodes = np.empty(n_nodes, np.uint32)
    for a in range(np.uint64(n_nodes)):
        for b in range(a):
            ab = _get_bit(rows, a, b, 1)
            if not ab | _get_bit(rows, a, b, 0):
                continue
            if is_stop_requested(stop_flag):
                return
            _add_cliques(rows, columns, a, b, ab, common, third_nodes, sums)
        progress_counter[0] += 1
