"""Kernels that find the instances of one pattern.

They visit each triangle, 4-clique or 4-cycle once, in order of degree, and prune a branch of the
search as soon as its signs cannot match the pattern.

A *code* holds the signs of an instance: bit i is set if the family's edge i is negative. The edges
are ab, bc, ca for a triangle, and ab, bc, cd, da, ac, bd otherwise. A *path code* holds the signs
of a two-step path from a, in bits 0 and 1.

An array `sign_from_a` is int8 of shape (n_nodes,). It holds the sign bit of the edge from a to each
node, or `NO_EDGE`. The same holds for `sign_from_b`.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from explorer.core.array_types import Array
from explorer.core.jit.decorators import inline, kernel
from explorer.core.jit.intrinsics import is_stop_requested
from explorer.signed.counting.adjacency import DegreeOrderedAdjacency

NO_EDGE = -1
END_OF_LIST = -1
PATH_CODE_COUNT = 4

# A row of `matches` is the nodes a, b, c, d and then the code.
CODE_COLUMN = 4
MATCH_COLUMN_COUNT = 5

# A row of `paths` is the nodes b and c of a path a - b - c, and the next row of its linked list.
PATH_COLUMN_COUNT = 3
_MIDDLE_NODE, _END_NODE, _NEXT_PATH = range(PATH_COLUMN_COUNT)


@register_jitable  # also callable from Python, on an array of codes
def split_cycle_code(code: Any) -> tuple[Any, Any]:
    """Return the path codes of a - b - c and of a - d - c."""
    cd_bit = (code >> 2) & 1
    da_bit = (code >> 3) & 1
    return code & 0b11, da_bit | (cd_bit << 1)


@inline
def _mark_neighbors(sign_from: Array, neighbor: Array, signs: Array, begin: int, end: int) -> None:
    """Write the sign of each arc in range(begin, end) to `sign_from`, at the node it points to."""
    for arc in range(begin, end):
        sign_from[neighbor[arc]] = signs[arc]


@inline
def _unmark_neighbors(sign_from: Array, neighbor: Array, begin: int, end: int) -> None:
    """Reset the entries that `_mark_neighbors` wrote to `NO_EDGE`."""
    for arc in range(begin, end):
        sign_from[neighbor[arc]] = NO_EDGE


@inline
def _append_match(matches: Array, row: int, a: int, b: int, c: int, d: int, code: int) -> int:
    """Write one row of `matches`, and return the new number of matches."""
    matches[row, 0] = a
    matches[row, 1] = b
    matches[row, 2] = c
    matches[row, 3] = d
    matches[row, CODE_COLUMN] = code
    return row + 1


@inline
def _has_edge(start: Array, neighbor: Array, u: int, v: int) -> bool:
    """Return whether v is in the sorted adjacency list of u, by binary search."""
    low = np.int64(start[u])
    high = np.int64(start[u + 1])
    while low < high:
        middle = (low + high) // 2
        if neighbor[middle] < v:
            low = middle + 1
        else:
            high = middle
    return bool(low < start[u + 1] and neighbor[low] == v)


@inline
def _append_four_cliques(
    adjacency: DegreeOrderedAdjacency,
    signs: Array,
    is_clique_allowed: Array,
    sign_from_a: Array,
    sign_from_b: Array,
    triangle: tuple[int, int, int],
    path_code: int,
    matches: Array,
    match_count: int,
) -> int:
    """Append the matches that extend the triangle abc, and return the new `match_count`."""
    start, higher, neighbor = adjacency[:3]
    a, b, c = triangle
    for cd in range(higher[c], start[c + 1]):
        d = neighbor[cd]
        # `NO_EDGE` makes the code negative.
        code = (
            path_code
            | (signs[cd] << 2)
            | (sign_from_a[d] << 3)
            | (sign_from_a[c] << 4)
            | (sign_from_b[d] << 5)
        )
        if code >= 0 and is_clique_allowed[code]:
            match_count = _append_match(matches, match_count, a, b, c, d, code)
            if match_count == len(matches):
                break
    return match_count


@kernel
def find_cliques(
    adjacency: DegreeOrderedAdjacency,
    signs: Array,
    clique_size: int,
    is_triangle_allowed: Array,
    is_clique_allowed: Array,
    sign_from_a: Array,
    sign_from_b: Array,
    matches: Array,
    stop_flag: Array,
    progress_counter: Array,
) -> int:
    """Find triangles a < b < c or 4-cliques a < b < c < d, and return the number of matches.

    Parameters
    ----------
    adjacency : DegreeOrderedAdjacency
    signs : int8 array of shape (2 * n_edges,)
        For each arc, 1 if it is negative and 0 otherwise.
    clique_size : {3, 4}
    is_triangle_allowed : bool array of shape (8,)
        For each code of abc, whether it can be part of a match.
    is_clique_allowed : bool array of shape (64,)
        For each code of abcd, whether it is a match.
    sign_from_a, sign_from_b : int8 arrays of shape (n_nodes,)
        Work arrays, filled with `NO_EDGE` on entry.
    matches : int64 array of shape (limit, MATCH_COLUMN_COUNT)
        Written. The search ends when it is full. For a triangle, d equals c.
    stop_flag : uint8 array of shape (1,)
        If it is set, the kernel returns early.
    progress_counter : float64 array of shape (1,)
        Written: the current node.
    """
    start, higher, neighbor = adjacency[:3]
    match_count = 0
    for a in range(len(higher)):
        progress_counter[0] = a
        _mark_neighbors(sign_from_a, neighbor, signs, higher[a], start[a + 1])
        for ab in range(higher[a], start[a + 1]):
            if is_stop_requested(stop_flag):
                return match_count
            b = neighbor[ab]
            _mark_neighbors(sign_from_b, neighbor, signs, higher[b], start[b + 1])
            for bc in range(higher[b], start[b + 1]):
                c = neighbor[bc]
                path_code = signs[ab] | (signs[bc] << 1)
                triangle_code = path_code | (sign_from_a[c] << 2)
                if sign_from_a[c] == NO_EDGE or not is_triangle_allowed[triangle_code]:
                    continue
                if clique_size == 3:
                    match_count = _append_match(matches, match_count, a, b, c, c, triangle_code)
                else:
                    match_count = _append_four_cliques(
                        adjacency,
                        signs,
                        is_clique_allowed,
                        sign_from_a,
                        sign_from_b,
                        (a, b, c),
                        path_code,
                        matches,
                        match_count,
                    )
                if match_count == len(matches):
                    return match_count
            _unmark_neighbors(sign_from_b, neighbor, higher[b], start[b + 1])
        _unmark_neighbors(sign_from_a, neighbor, higher[a], start[a + 1])
    return match_count


@inline
def _collect_paths(
    adjacency: DegreeOrderedAdjacency,
    signs: Array,
    a: int,
    chord_sign: int,
    is_induced: bool,
    sign_from_a: Array,
    list_heads: Array,
    paths: Array,
) -> int:
    """Store the paths a - b - c in a linked list for each c and path code, and return their number.

    With a chord ac, a is its higher endpoint. With none, a is the highest node of the square. The
    arrays are as in `find_cycles`; `list_heads` and `paths` are written.
    """
    start, higher, neighbor = adjacency[:3]
    path_count = 0
    for first_arc in range(start[a], higher[a]):
        v = neighbor[first_arc]
        if chord_sign != NO_EDGE and signs[first_arc] != chord_sign:
            continue
        for second_arc in range(start[v], start[v + 1]):
            w = neighbor[second_arc]
            if chord_sign != NO_EDGE:  # a - v is the chord, and w must be a common neighbor
                if sign_from_a[w] == NO_EDGE:
                    continue
                b = w
                c = v
                path_code = sign_from_a[w] | (signs[second_arc] << 1)
            else:
                if w >= a:
                    break
                if is_induced and sign_from_a[w] != NO_EDGE:
                    continue
                b = v
                c = w
                path_code = signs[first_arc] | (signs[second_arc] << 1)
            next_path = list_heads[c, path_code]
            paths[path_count, _MIDDLE_NODE] = b
            paths[path_count, _END_NODE] = c
            paths[path_count, _NEXT_PATH] = next_path
            list_heads[c, path_code] = path_count
            path_count += 1
    return path_count


@inline
def _append_cycles(
    adjacency: DegreeOrderedAdjacency,
    is_induced: bool,
    paths: Array,
    abc_nodes: tuple[int, int, int],
    adc_path: int,
    code: int,
    matches: Array,
    match_count: int,
) -> int:
    """Append the cycles that a - b - c forms with each path in the list that starts at `adc_path`.

    Returns the new `match_count`.
    """
    start, _, neighbor = adjacency[:3]
    a, b, c = abc_nodes
    while adc_path >= 0:
        d = paths[adc_path, _MIDDLE_NODE]
        if not (is_induced and _has_edge(start, neighbor, b, d)):
            match_count = _append_match(matches, match_count, a, b, c, d, code)
            if match_count == len(matches):
                break
        adc_path = paths[adc_path, _NEXT_PATH]
    return match_count


@kernel
def find_cycles(
    adjacency: DegreeOrderedAdjacency,
    signs: Array,
    codes: Array,
    chord_sign: int,
    is_induced: bool,
    sign_from_a: Array,
    list_heads: Array,
    paths: Array,
    matches: Array,
    stop_flag: Array,
    progress_counter: Array,
) -> int:
    """Find squares or squareZs, as paths a - b - c and a - d - c, and return the number of matches.

    Parameters
    ----------
    adjacency : DegreeOrderedAdjacency
    signs : int8 array of shape (2 * n_edges,)
        For each arc, 1 if it is negative and 0 otherwise.
    codes : int64 array of shape (code_count,)
        The codes to search for.
    chord_sign : {0, 1, NO_EDGE}
        The sign bit of the chord ac of a squareZ, or `NO_EDGE` for a square.
    is_induced : bool
        Whether to reject an instance whose nodes have any further edge.
    sign_from_a : int8 array of shape (n_nodes,)
        A work array, filled with `NO_EDGE` on entry.
    list_heads : int64 array of shape (n_nodes, PATH_CODE_COUNT)
        A work array, filled with `END_OF_LIST` on entry: the first row of `paths` for each c and
        path code.
    paths : int64 array of shape (2 * n_edges, PATH_COLUMN_COUNT)
        A work array.
    matches : int64 array of shape (limit, MATCH_COLUMN_COUNT)
        Written. The search ends when it is full.
    stop_flag : uint8 array of shape (1,)
        If it is set, the kernel returns early.
    progress_counter : float64 array of shape (1,)
        Written: the current node.
    """
    start, higher, neighbor = adjacency[:3]
    match_count = 0
    for a in range(len(higher)):
        progress_counter[0] = a
        if is_stop_requested(stop_flag):
            return match_count
        _mark_neighbors(sign_from_a, neighbor, signs, start[a], start[a + 1])
        path_count = _collect_paths(
            adjacency, signs, a, chord_sign, is_induced, sign_from_a, list_heads, paths
        )
        for path in range(path_count):
            c = paths[path, _END_NODE]
            for code in codes:
                abc_code, adc_code = split_cycle_code(code)
                abc_path = list_heads[c, abc_code]
                while abc_path >= 0:
                    if is_stop_requested(stop_flag):
                        return match_count
                    b = paths[abc_path, _MIDDLE_NODE]
                    next_path = paths[abc_path, _NEXT_PATH]
                    # Within one list, pair each path only with the later ones.
                    adc_path = next_path if abc_code == adc_code else list_heads[c, adc_code]
                    match_count = _append_cycles(
                        adjacency,
                        is_induced,
                        paths,
                        (a, b, c),
                        adc_path,
                        code,
                        matches,
                        match_count,
                    )
                    if match_count == len(matches):
                        return match_count
                    abc_path = next_path
            # Clear the lists, so that c is processed once and they are empty for the next a.
            for path_code in range(PATH_CODE_COUNT):
                list_heads[c, path_code] = END_OF_LIST
        _unmark_neighbors(sign_from_a, neighbor, start[a], start[a + 1])
    return match_count
