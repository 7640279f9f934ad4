"""Triangle, squareZ and square motifs of one signing of a sparse graph, in one traversal.

With one signing, the wedges between two nodes need no grouping. Their counts pp, pm, mp and mm are
the four 16-bit fields of one word, a *tally*, to which each wedge is added as it is found.
"""

from typing import Any

import numpy as np

from explorer.core.array_types import Array
from explorer.core.jit.decorators import inline, kernel, subroutine
from explorer.core.jit.intrinsics import is_stop_requested
from explorer.signed.counting.adjacency import DegreeOrderedAdjacency, prefetch_neighbor_list
from explorer.signed.counting.wedge_kernels import ROW_COUNT, compute_rim_counts

MAX_DEGREE = 2**16 - 1  # of the second highest node, so that no field overflows
_FIELD_BITS = np.uint64(16)
_ONE = np.uint64(1)
_UNITS = np.uint64(0x0001_0001_0001_0001)  # the lowest bit of each field
_MIN_FLUSH_SIZE = 1024  # tallies


@inline
def _read_field(tally: Any, index: int) -> Any:
    return np.int64(tally >> np.uint64(16 * index) & np.uint64(MAX_DEGREE))


@inline
def _has_two_wedges(tally: Any) -> Any:
    return tally & (tally - _ONE | ~_UNITS) != 0


@subroutine
def _add_tallies(tallies: Array, tally_count: Any, sums: Array) -> None:
    """Add to `sums` the counts of `RIM_SIGNS` in the first `tally_count` of `tallies`."""
    for index in range(tally_count):
        tally = tallies[index]
        rim_counts = compute_rim_counts(
            (
                _read_field(tally, 0),
                _read_field(tally, 1),
                _read_field(tally, 2),
                _read_field(tally, 3),
            )
        )
        for row in range(ROW_COUNT):
            sums[row] += rim_counts[row]


@kernel
def sum_over_tallies(
    adjacency: DegreeOrderedAdjacency,
    signs: Array,
    sums: Array,
    has_clique_edge: Array,
    stop_flag: Array,
    progress_counter: Array,
) -> None:
    """Count `RIM_SIGNS` over all chords, over the negative chords, and once for each square.

    Parameters
    ----------
    adjacency : DegreeOrderedAdjacency
    signs : uint64 array of shape (2 * n_edges,)
        The sign of each arc, which is 1 if it is negative and otherwise 0.
    sums : int64 array of shape (3, ROW_COUNT)
        Incremented.
    has_clique_edge : bool array of shape (n_nodes,)
        Set for each node whose edge to some higher node is in two triangles, as those of a
        4-clique are.
    stop_flag : uint8 array of shape (1,)
        If it is set, the kernel returns early and `sums` is incomplete.
    progress_counter : float64 array of shape (1,)
        Written: the current node.
    """
    start, higher, neighbor = adjacency[:3]
    n_nodes = len(higher)
    lower_end = start.copy()  # the arcs of v from here on point to u and to higher nodes
    tallies = np.zeros(n_nodes, np.uint64)  # of the wedges u - v - w with v and w below u
    reached_nodes = np.zeros(n_nodes + 1, np.uint32)
    # The tally of a wedge u - v - w with v above u and a positive edge vw, or else zero.
    upper_units = np.zeros(n_nodes, np.uint64)
    upper_tallies = np.zeros(n_nodes, np.uint64)  # of those wedges, for each chord of u
    # Finished tallies, in the order of the rows of `sums`.
    pending = np.zeros((3, n_nodes + _MIN_FLUSH_SIZE), np.uint64)
    chord_count = negative_count = pair_count = np.uint64(0)

    for u in range(n_nodes):
        progress_counter[0] = u
        if is_stop_requested(stop_flag):
            return
        for uv in range(higher[u], start[u + 1]):
            upper_units[neighbor[uv]] = _ONE << (np.uint64(32) * signs[uv])
        reached_count = _tally_wedges(
            adjacency, signs, u, lower_end, upper_units, tallies, reached_nodes, upper_tallies
        )
        # Two branchless filters, of the chords with a wedge and of the pairs with two.
        for chord in range(start[u], higher[u]):
            tally = tallies[neighbor[chord]] + upper_tallies[chord - start[u]]
            pending[0, chord_count] = pending[1, negative_count] = tally
            chord_count += np.uint64(tally != 0)
            has_clique_edge[neighbor[chord]] |= _has_two_wedges(tally)
            negative_count += np.uint64(tally != 0) & signs[chord]
        for index in range(reached_count):
            tally = pending[2, pair_count] = tallies[reached_nodes[index]]
            tallies[reached_nodes[index]] = 0
            pair_count += np.uint64(_has_two_wedges(tally))
        for uv in range(higher[u], start[u + 1]):
            upper_units[neighbor[uv]] = 0
            lower_end[neighbor[uv]] += 1

        if max(chord_count, pair_count) >= _MIN_FLUSH_SIZE or u == n_nodes - 1:
            _add_tallies(pending[0], chord_count, sums[0])
            _add_tallies(pending[1], negative_count, sums[1])
            _add_tallies(pending[2], pair_count, sums[2])
            chord_count = negative_count = pair_count = np.uint64(0)


@inline
def _tally_wedges(
    adjacency: DegreeOrderedAdjacency,
    signs: Array,
    u: int,
    lower_end: Array,
    upper_units: Array,
    tallies: Array,
    reached_nodes: Array,
    upper_tallies: Array,
) -> Any:
    """Read the list of each lower neighbor v of u, and return the number of `reached_nodes`.

    An arc from v to a node below u ends a wedge from u. One to a node above u may close a triangle
    on the chord uv, and is added to that chord's entry of `upper_tallies`.
    """
    start, higher, neighbor = adjacency[:3]
    reached_count = np.uint64(0)
    for uv in range(start[u], higher[u]):
        prefetch_neighbor_list(adjacency, uv, start, neighbor)
        prefetch_neighbor_list(adjacency, uv, start, signs)
        v = neighbor[uv]
        unit = _ONE << (np.uint64(32) * signs[uv])
        for vw in range(start[v], lower_end[v]):
            w = neighbor[vw]
            tally = tallies[w]
            tallies[w] = tally + (unit << _FIELD_BITS * signs[vw])
            reached_nodes[reached_count] = w
            reached_count += np.uint64(tally == 0)
        lower_end[v] += 1
        tally = np.uint64(0)
        for arc in range(lower_end[v], start[v + 1]):
            tally += upper_units[neighbor[arc]] << _FIELD_BITS * signs[arc]
        upper_tallies[uv - start[u]] = tally
    return reached_count
