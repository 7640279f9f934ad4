"""Counts of the square motifs, from the wedges that share both endpoints.

Most such groups of wedges are small, and their squares are enumerated. A large group is counted by
sign type, as in `wedge_kernels`.

Signs are one uint64 for each arc, in which bit i is set if the edge is negative in sample i.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from explorer.core.array_types import Array
from explorer.core.jit.decorators import inline, kernel, subroutine
from explorer.core.jit.intrinsics import is_stop_requested
from explorer.core.jit.simd import LANE_COUNT
from explorer.signed.counting.adjacency import DegreeOrderedAdjacency, prefetch_neighbor_list
from explorer.signed.counting.feature_batch import (
    BATCH_SIZE,
    VECTOR_COUNT,
    FeatureBatch,
    add_features,
    allocate_batch,
    load_signs,
    store_features,
    write_sums,
)
from explorer.signed.counting.wedge_kernels import (
    MAX_PARTIAL_SUM,
    SQUARE_ROW_COUNT,
    add_wedge_group,
    flush_partial_sums,
)
from explorer.signed.counting.wedge_lists import WedgeLists, append_wedges, load_wedges

_FEATURE_COUNT = 5
_EDGE_COUNT = 4
_AB, _BC, _CD, _DA = range(_EDGE_COUNT)  # the rows of `batch.signs`

_LARGE_GROUP_SIZE = 5  # wedges; from here on, counting by sign type is faster than enumerating
_FIRST_LARGE_END = _LARGE_GROUP_SIZE + 1
_FIRST_GROUP_ROW = 2  # row 1 of `wedges` receives the wedges that are in no group
_ONE = np.uint64(1)


@register_jitable  # also callable from Python, where the census derives its weights from it
def compute_features(ab: Any, bc: Any, cd: Any, da: Any) -> tuple[Any, ...]:
    """Return five bits whose sums, with the number of squares, determine the six counts."""
    has_one_double = (ab & cd) ^ (bc & da)  # a double is a pair of opposite negative edges
    is_odd = ab ^ bc ^ cd ^ da
    return has_one_double, is_odd, has_one_double & is_odd, (ab ^ cd) & (bc ^ da), ab & bc & cd & da


@subroutine
def _flush_batch(batch: FeatureBatch, square_count: Any) -> None:
    for index in range(VECTOR_COUNT):
        features = compute_features(
            load_signs(batch, _AB, index),
            load_signs(batch, _BC, index),
            load_signs(batch, _CD, index),
            load_signs(batch, _DA, index),
        )
        store_features(batch, index, features)
    add_features(batch, square_count)


@inline
def _append_squares(
    wedges: Array, ends: Array, size: int, batch: FeatureBatch, square_count: Any
) -> Any:
    """Append the squares of the groups of `size` wedges, and return the new `square_count`.

    `size` is a constant at each call, so that the loops within a group are unrolled.
    """
    row = np.uint64(ends[size - 1])
    while row < ends[size]:
        if square_count > BATCH_SIZE - size * (size - 1) // 2:
            _flush_batch(batch, square_count)
            square_count = np.uint64(0)
        for first in range(np.uint64(size)):
            for second in range(first):
                batch.signs[_AB, square_count] = wedges[row + first, 0]
                batch.signs[_BC, square_count] = wedges[row + first, 1]
                batch.signs[_CD, square_count] = wedges[row + second, 1]
                batch.signs[_DA, square_count] = wedges[row + second, 0]
                square_count += _ONE
        row += np.uint64(size)
    return square_count


@inline
def _count_wedges(
    adjacency: DegreeOrderedAdjacency, u: int, lower_end: Array, cursors: Array, group_nodes: Array
) -> Any:
    """Count in `cursors` the wedges u - v - w at each w. Return the number of `group_nodes`."""
    start, higher, neighbor = adjacency[:3]
    group_count = np.uint64(0)
    for uv in range(start[u], higher[u]):
        prefetch_neighbor_list(adjacency, uv, start, neighbor)
        v = neighbor[uv]
        for vw in range(start[v], lower_end[v]):
            w = neighbor[vw]
            wedge_count = cursors[w]
            cursors[w] = wedge_count + 1
            group_nodes[group_count] = w
            group_count += np.uint64(wedge_count == 1)
    return group_count


@inline
def _assign_rows(cursors: Array, group_nodes: Array, group_count: Any, ends: Array) -> Any:
    """Replace each group's size in `cursors` by its first row, sorting the small groups by size.

    Writes `ends` as `_group_wedges` describes, and returns its length.
    """
    for size in range(_FIRST_LARGE_END):
        ends[size] = 0
    for index in range(group_count):
        size = cursors[group_nodes[index]]
        ends[min(size, np.uint32(_LARGE_GROUP_SIZE))] += size
    row = np.uint32(_FIRST_GROUP_ROW)
    for size in range(_FIRST_LARGE_END):
        ends[size], row = row, np.uint32(row + ends[size])
    end_count = np.uint64(_FIRST_LARGE_END)
    for index in range(group_count):
        w = group_nodes[index]
        size = cursors[w]
        region = min(size, np.uint32(_LARGE_GROUP_SIZE))
        row = ends[region]
        cursors[w] = row
        ends[region] = ends[end_count] = row + size
        end_count += np.uint64(size >= _LARGE_GROUP_SIZE)
    return end_count


@inline
def _sort_wedges(
    adjacency: DegreeOrderedAdjacency,
    signs: Array,
    u: int,
    lower_end: Array,
    cursors: Array,
    wedges: Array,
) -> None:
    """Write the two sign words of each wedge u - v - w to the row `cursors[w]`, and advance it.

    A single wedge forms no square. Its cursor is still 1, and is reset to 0.
    """
    start, higher, neighbor = adjacency[:3]
    for uv in range(start[u], higher[u]):
        prefetch_neighbor_list(adjacency, uv, start, signs)
        v = neighbor[uv]
        uv_signs = signs[uv]
        for vw in range(start[v], lower_end[v]):
            w = neighbor[vw]
            row = cursors[w]
            vw_signs = signs[vw]
            wedges[row, 0] = uv_signs
            wedges[row, 1] = vw_signs
            cursors[w] = (row + 1) * (row > 1)  # branchless


class _Workspace(NamedTuple):
    # The arcs of v in range(start[v], lower_end[v]) point to nodes below the current u.
    lower_end: Array
    # For each w: first the number of wedges that end at w, then the next free row of its group.
    cursors: Array
    group_nodes: Array  # each w with at least two wedges
    ends: Array
    wedges: Array


@register_jitable
def _allocate_workspace(adjacency: DegreeOrderedAdjacency) -> _Workspace:
    n_nodes = len(adjacency.higher)
    return _Workspace(
        adjacency.start.copy(),
        np.zeros(n_nodes, np.uint32),
        np.zeros(n_nodes + 1, np.uint32),
        np.zeros(n_nodes + _FIRST_LARGE_END + 1, np.uint32),
        np.empty((len(adjacency.neighbor) + _FIRST_GROUP_ROW, 2), np.uint64),
    )


@subroutine
def _group_wedges(
    adjacency: DegreeOrderedAdjacency, signs: Array, u: int, workspace: _Workspace
) -> Any:
    """Write the `wedges` from u, grouped by their other endpoint. Call it for each u in order.

    The groups of k wedges end at row `ends[k]`, for k up to `_LARGE_GROUP_SIZE`, which includes all
    larger ones. The end of each of those follows. Returns the number of entries of `ends`.
    """
    lower_end, cursors, group_nodes, ends, wedges = workspace
    group_count = _count_wedges(adjacency, u, lower_end, cursors, group_nodes)
    end_count = _assign_rows(cursors, group_nodes, group_count, ends)
    _sort_wedges(adjacency, signs, u, lower_end, cursors, wedges)
    for index in range(group_count):
        cursors[group_nodes[index]] = 0
    for arc in range(adjacency.start[u], adjacency.start[u + 1]):
        lower_end[adjacency.neighbor[arc]] += 1
    return end_count


def count_max_ends(n_nodes: int, wedge_count: int) -> int:
    """Return a bound on the entries of `ends`, summed over all nodes."""
    return n_nodes * _FIRST_LARGE_END + wedge_count // _LARGE_GROUP_SIZE


@kernel
def list_square_wedges(
    adjacency: DegreeOrderedAdjacency, lists: WedgeLists, stop_flag: Array
) -> bool:
    """Write each node's results of `_group_wedges` to `lists`. Return False unless all fit."""
    workspace = _allocate_workspace(adjacency)
    arcs = np.arange(len(adjacency.neighbor)).view(np.uint64)
    for u in range(len(adjacency.higher)):
        end_count = np.int64(_group_wedges(adjacency, arcs, u, workspace))
        wedges = workspace.wedges[_FIRST_GROUP_ROW : workspace.ends[_LARGE_GROUP_SIZE]]
        if is_stop_requested(stop_flag) or not append_wedges(lists, u, wedges):
            return False
        first_end = lists.end_starts[u]
        for index in range(end_count):
            lists.ends[first_end + index] = workspace.ends[index]
        lists.end_starts[u + 1] = first_end + end_count
    return True


@kernel
def sum_over_squares(
    adjacency: DegreeOrderedAdjacency,
    signs: Array,
    sums: Array,
    stop_flag: Array,
    progress_counter: Array,
) -> None:
    """Count square motifs, each once, from the wedges u - v - w that start at its highest node u.

    Parameters
    ----------
    adjacency : DegreeOrderedAdjacency
    signs : uint64 array of shape (2 * n_edges,)
        The sign word of each arc.
    sums : int64 array of shape (SQUARE_ROW_COUNT + 6, LANE_COUNT)
        Written, and zero on entry: the counts of the 4-cycles in `RIM_SIGNS` in the large groups,
        then each feature of the other squares, and then their number.
    stop_flag : uint8 array of shape (1,)
        If it is set, the kernel returns early and `sums` is incomplete.
    progress_counter : float64 array of shape (1,)
        Written: the current node.
    """
    workspace = _allocate_workspace(adjacency)
    wedges = workspace.wedges
    lists = adjacency.square_wedges
    batch = allocate_batch(_EDGE_COUNT, _FEATURE_COUNT)
    square_count = np.uint64(0)
    rim_sums = sums[:SQUARE_ROW_COUNT]
    partial_sums = np.zeros((SQUARE_ROW_COUNT, LANE_COUNT), np.uint16)
    remaining_capacity = MAX_PARTIAL_SUM

    for u in range(len(adjacency.higher)):
        progress_counter[0] = u
        if is_stop_requested(stop_flag):
            return
        if len(lists.starts):
            load_wedges(lists, u, signs, wedges[_FIRST_GROUP_ROW:])
            ends = lists.ends[lists.end_starts[u] : lists.end_starts[u + 1]]
        else:
            ends = workspace.ends[: _group_wedges(adjacency, signs, u, workspace)]
        square_count = _append_squares(wedges, ends, 2, batch, square_count)
        square_count = _append_squares(wedges, ends, 3, batch, square_count)
        square_count = _append_squares(wedges, ends, 4, batch, square_count)
        begin = np.int64(ends[_LARGE_GROUP_SIZE - 1])
        for index in range(_FIRST_LARGE_END, len(ends)):
            end = np.int64(ends[index])
            remaining_capacity = add_wedge_group(
                wedges, begin, end, False, np.uint64(0), partial_sums, rim_sums, remaining_capacity
            )
            begin = end
    flush_partial_sums(partial_sums, rim_sums)
    _flush_batch(batch, square_count)
    write_sums(batch, sums[SQUARE_ROW_COUNT:])
