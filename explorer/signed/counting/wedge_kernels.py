"""Counts of triangle, square and squareZ motifs from wedges, without enumerating them.

A wedge is a path u - v - w. Count the wedges between one pair of endpoints by their four sign
types: pp, pm, mp and mm (p is plus and m is minus). Any two wedges form a square, so the square
motif counts are quadratic in these four. If u - w is an edge, each wedge also forms a triangle,
and each two form a squareZ with the chord u - w.

Signs are one uint64 for each arc, in which bit i is set if the edge is negative in sample i.
"""

from typing import Any

import numpy as np

from explorer.core.array_types import Array
from explorer.core.jit.decorators import inline, kernel
from explorer.core.jit.intrinsics import is_stop_requested
from explorer.core.jit.simd import (
    LANE_COUNT,
    add_to_row,
    broadcast,
    count_pairs,
    select_lanes,
    unpack_bits,
    widen,
)
from explorer.signed.counting.adjacency import DegreeOrderedAdjacency, prefetch_neighbor_list
from explorer.signed.counting.wedge_lists import WedgeLists, append_wedges, load_wedges

# The signs that each row of `sums` counts, starting at u: seven 4-cycles, then two wedges.
RIM_SIGNS = ("++++", "+++-", "++--", "+--+", "+-+-", "+---", "----", "++", "--")
ROW_COUNT = len(RIM_SIGNS)
SQUARE_ROW_COUNT = ROW_COUNT - 2

MAX_UINT8_WEDGES = 255  # counts of this many wedges fit in 8 bits, and their products in 16
MAX_PARTIAL_SUM = 2**16 - 1


@inline
def _count_sign_types(wedges: Array, begin: int, end: int, sums: Array) -> tuple[Any, ...]:
    """Return pp, pm, mp and mm for `wedges[begin:end]`, in lanes of the dtype of `sums`.

    `wedges` is a uint64 array with a row of two sign words for each wedge. The range has at most
    `MAX_UINT8_WEDGES` rows.
    """
    first_negative = broadcast(0)
    second_negative = broadcast(0)
    mm = broadcast(0)
    for index in range(np.uint64(begin), np.uint64(end)):
        first_negative += unpack_bits(wedges[index, 0])
        second_negative += unpack_bits(wedges[index, 1])
        mm += unpack_bits(wedges[index, 0] & wedges[index, 1])
    pm = second_negative - mm
    mp = first_negative - mm
    pp = broadcast(end - begin) - first_negative - pm
    return widen(pp, sums), widen(pm, sums), widen(mp, sums), widen(mm, sums)


@inline
def compute_rim_counts(type_counts: tuple[Any, ...]) -> tuple[Any, ...]:
    """Return the count of each of `RIM_SIGNS`, given pp, pm, mp and mm as lanes or integers."""
    pp, pm, mp, mm = type_counts
    mixed = pm + mp
    return (
        count_pairs(pp),
        pp * mixed,
        pp * mm,
        count_pairs(pm) + count_pairs(mp),
        pm * mp,
        mm * mixed,
        count_pairs(mm),
        pp,
        mm,
    )


@inline
def _add_rim_counts(
    sums: Array, type_counts: tuple[Any, ...], has_chord: bool, chord_signs: Any
) -> None:
    """Add to `sums` the count of each of `RIM_SIGNS`, given pp, pm, mp and mm."""
    rim_counts = compute_rim_counts(type_counts)
    for row in range(ROW_COUNT if has_chord else SQUARE_ROW_COUNT):
        add_to_row(sums, row, rim_counts[row])
        if has_chord:
            add_to_row(sums, ROW_COUNT + row, select_lanes(chord_signs, rim_counts[row]))


@inline
def flush_partial_sums(partial_sums: Array, sums: Array) -> None:
    """Add the uint16 `partial_sums` to the int64 `sums` of the same shape, and zero them."""
    for row in range(len(sums)):
        for lane in range(LANE_COUNT):
            sums[row, lane] += partial_sums[row, lane]
            partial_sums[row, lane] = 0


@inline
def add_wedge_group(
    wedges: Array,
    begin: Any,
    end: Any,
    has_chord: bool,
    chord_signs: Any,
    partial_sums: Array,
    sums: Array,
    remaining_capacity: int,
) -> int:
    """Count the motifs formed by `wedges[begin:end]`, which share both endpoints.

    A small group is added to the uint16 `partial_sums`, and a large one to the int64 `sums`.
    `remaining_capacity` is the amount that can be added to `partial_sums` without overflow. Returns
    its new value.
    """
    wedge_count = end - begin
    if wedge_count <= MAX_UINT8_WEDGES:
        max_increment = (wedge_count * (wedge_count + 1)) >> 1
        if max_increment > remaining_capacity:
            flush_partial_sums(partial_sums, sums)
            remaining_capacity = MAX_PARTIAL_SUM
        type_counts = _count_sign_types(wedges, begin, end, partial_sums)
        _add_rim_counts(partial_sums, type_counts, has_chord, chord_signs)
        return int(remaining_capacity - max_increment)

    pp = pm = mp = mm = widen(broadcast(0), sums)
    for chunk_begin in range(begin, end, MAX_UINT8_WEDGES):
        chunk_end = min(chunk_begin + MAX_UINT8_WEDGES, end)
        chunk_counts = _count_sign_types(wedges, chunk_begin, chunk_end, sums)
        pp += chunk_counts[0]
        pm += chunk_counts[1]
        mp += chunk_counts[2]
        mm += chunk_counts[3]
    _add_rim_counts(sums, (pp, pm, mp, mm), has_chord, chord_signs)
    return remaining_capacity


@inline
def mark_arcs(
    adjacency: DegreeOrderedAdjacency, u: int, arc_from_u: Array, is_marked: bool
) -> None:
    """Write to `arc_from_u`, at each neighbor of u, the index of the arc plus one, or else 0."""
    for arc in range(adjacency.start[u], adjacency.start[u + 1]):
        arc_from_u[adjacency.neighbor[arc]] = (arc + 1) * is_marked


@inline
def collect_wedges(
    adjacency: DegreeOrderedAdjacency,
    signs: Array,
    chord: Any,
    first_arcs: Array,
    arc_from_u: Array,
    common_arcs: Array,
    wedges: Array,
) -> Any:
    """Write to `wedges` the two sign words of each wedge u - v - w, and return their number.

    `chord` is the arc from u to w, which has the shorter list. That list is read from
    `first_arcs[w]` on. `arc_from_u` is from `mark_arcs`, and `common_arcs` is a uint32 work array
    of shape (n_nodes + 1,).
    """
    start, _, neighbor = adjacency[:3]
    prefetch_neighbor_list(adjacency, chord, first_arcs, neighbor)
    prefetch_neighbor_list(adjacency, chord, first_arcs, signs)
    w = neighbor[chord]
    wedge_count = np.uint64(0)
    for arc in range(first_arcs[w], start[w + 1]):  # a branchless filter
        common_arcs[wedge_count] = arc
        wedge_count += np.uint64(arc_from_u[neighbor[arc]] != 0)
    for index in range(wedge_count):
        v = neighbor[common_arcs[index]]
        wedges[index, 0] = signs[np.uint32(arc_from_u[v] - 1)]
        wedges[index, 1] = signs[common_arcs[index]]
    return np.int64(wedge_count)


@kernel
def list_edge_wedges(
    adjacency: DegreeOrderedAdjacency, lists: WedgeLists, stop_flag: Array
) -> bool:
    """Write each arc's results of `collect_wedges` to `lists`. Return False unless all fit."""
    start, higher, neighbor = adjacency[:3]
    arcs = np.arange(len(neighbor)).view(np.uint64)
    arc_from_u = np.zeros(len(higher), np.uint32)
    common_arcs = np.zeros(len(higher) + 1, np.uint32)
    wedges = np.zeros((len(higher), 2), np.uint64)
    for u in range(len(higher)):
        mark_arcs(adjacency, u, arc_from_u, True)
        for arc in range(start[u], start[u + 1]):
            end = 0
            if arc < higher[u]:
                end = collect_wedges(adjacency, arcs, arc, start, arc_from_u, common_arcs, wedges)
            if is_stop_requested(stop_flag) or not append_wedges(lists, arc, wedges[:end]):
                return False
        mark_arcs(adjacency, u, arc_from_u, False)
    return True


@kernel
def sum_over_edges(
    adjacency: DegreeOrderedAdjacency,
    signs: Array,
    sums: Array,
    stop_flag: Array,
    progress_counter: Array,
) -> None:
    """Count triangles and squareZ motifs from the common neighbors of each edge u - w.

    Parameters
    ----------
    adjacency : DegreeOrderedAdjacency
    signs : uint64 array of shape (2 * n_edges,)
        The sign word of each arc.
    sums : int64 array of shape (2 * ROW_COUNT, LANE_COUNT)
        Incremented. The first `ROW_COUNT` rows count `RIM_SIGNS` over all edges u - w, and the
        others over the negative ones.
    stop_flag : uint8 array of shape (1,)
        If it is set, the kernel returns early and `sums` is incomplete.
    progress_counter : float64 array of shape (1,)
        Written: the current node.
    """
    start, higher = adjacency[:2]
    n_nodes = len(higher)
    arc_from_u = np.zeros(n_nodes, np.uint32)
    common_arcs = np.zeros(n_nodes + 1, np.uint32)
    wedges = np.zeros((n_nodes, 2), np.uint64)
    partial_sums = np.zeros(sums.shape, np.uint16)
    remaining_capacity = MAX_PARTIAL_SUM

    for u in range(n_nodes):
        progress_counter[0] = u
        if is_stop_requested(stop_flag):
            return
        mark_arcs(adjacency, u, arc_from_u, True)
        for chord in range(start[u], higher[u]):
            if len(adjacency.edge_wedges.starts):
                end = load_wedges(adjacency.edge_wedges, chord, signs, wedges)
            else:
                end = collect_wedges(
                    adjacency, signs, chord, start, arc_from_u, common_arcs, wedges
                )
            if end:
                remaining_capacity = add_wedge_group(
                    wedges, 0, end, True, signs[chord], partial_sums, sums, remaining_capacity
                )
        mark_arcs(adjacency, u, arc_from_u, False)
    flush_partial_sums(partial_sums, sums)
