"""Stored lists of wedges, so that a graph is traversed once for all its signings."""

from typing import Any, NamedTuple

import numpy as np

from explorer.core.array_types import Array
from explorer.core.jit.decorators import inline
from explorer.core.jit.intrinsics import prefetch

_PREFETCH_DISTANCE = 32  # wedges


class WedgeLists(NamedTuple):
    """Lists of wedges, and of the ends of their groups, in CSR form. All arrays are uint32.

    Attributes
    ----------
    starts : array of shape (list_count + 1,)
        Each list's first row of `arcs`. It is empty if nothing is stored.
    arcs : array of shape (wedge_count, 2)
    end_starts : array of shape (list_count + 1,)
        Each list's first entry of `ends`, if its wedges form several groups.
    ends : array of shape (end_count,)
    """

    starts: Array
    arcs: Array
    end_starts: Array
    ends: Array


NO_WEDGE_LISTS = WedgeLists(*(np.zeros(shape, np.uint32) for shape in (0, (0, 2), 0, 0)))


@inline
def append_wedges(lists: WedgeLists, index: Any, wedge_arcs: Array) -> bool:
    """Store the rows of `wedge_arcs` as list `index`, after the last. Return False if full."""
    first_row = np.int64(lists.starts[index])
    if first_row + len(wedge_arcs) > len(lists.arcs):
        return False
    for row in range(len(wedge_arcs)):
        lists.arcs[first_row + row, 0] = wedge_arcs[row, 0]
        lists.arcs[first_row + row, 1] = wedge_arcs[row, 1]
    lists.starts[index + 1] = first_row + len(wedge_arcs)
    return True


@inline
def load_wedges(lists: WedgeLists, index: Any, signs: Array, wedges: Array) -> Any:
    """Write to `wedges` the two sign words of each wedge of a list, and return their number."""
    first_row = np.uint64(lists.starts[index])
    wedge_count = np.uint64(lists.starts[index + 1]) - first_row
    last_row = np.uint64(len(lists.arcs) - 1)
    for row in range(wedge_count):
        later_row = min(first_row + row + np.uint64(_PREFETCH_DISTANCE), last_row)
        prefetch(signs, lists.arcs[later_row, 1])
        wedges[row, 0] = signs[lists.arcs[first_row + row, 0]]
        wedges[row, 1] = signs[lists.arcs[first_row + row, 1]]
    return np.int64(wedge_count)
