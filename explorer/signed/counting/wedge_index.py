"""Storing the wedges of a sparse graph that is counted for many blocks of samples.

On such a graph, finding the wedges takes longer than counting their signs.
"""

from collections.abc import Callable, Collection

import numpy as np

from explorer.core.stop import Stop
from explorer.signed.counting.adjacency import DegreeOrderedAdjacency, estimate_path_costs
from explorer.signed.counting.square_kernels import count_max_ends, list_square_wedges
from explorer.signed.counting.wedge_kernels import list_edge_wedges
from explorer.signed.counting.wedge_lists import NO_WEDGE_LISTS, WedgeLists

MAX_WEDGES = 2**24  # of 8 bytes each, for both kinds of list together
MIN_EDGES = 5000  # with fewer, loading the two kernels takes longer than they save
_MAX_DENSITY = 0.1
_MAX_PATHS_PER_WEDGE = 4  # with more paths than this for the capacity, the lists are not tried


def index_wedges(
    adjacency: DegreeOrderedAdjacency, families: Collection[str], stop: Stop
) -> DegreeOrderedAdjacency:
    """Return `adjacency` with the wedge lists that counting `families` reads, where they fit."""
    n_nodes = len(adjacency.node)
    arc_count = len(adjacency.neighbor)
    if not 2 * MIN_EDGES <= arc_count <= _MAX_DENSITY * n_nodes**2:
        return adjacency
    path_count = int(estimate_path_costs(adjacency).sum())  # bounds the wedges of either kind

    def build_lists(kernel: Callable[..., bool], list_count: int, capacity: int) -> WedgeLists:
        if path_count > _MAX_PATHS_PER_WEDGE * capacity:
            return NO_WEDGE_LISTS
        capacity = min(capacity, path_count)
        lists = WedgeLists(  # pages that are never written take no memory
            starts=np.zeros(list_count + 1, np.uint32),
            arcs=np.empty((capacity, 2), np.uint32),
            end_starts=np.zeros(list_count + 1, np.uint32),
            ends=np.empty(count_max_ends(n_nodes, capacity), np.uint32),
        )
        if not kernel(adjacency, lists, stop.flag):
            return NO_WEDGE_LISTS
        return lists._replace(
            arcs=lists.arcs[: lists.starts[-1]], ends=lists.ends[: lists.end_starts[-1]]
        )

    edge_wedges = square_wedges = NO_WEDGE_LISTS
    if "squareZ" in families:
        edge_wedges = build_lists(list_edge_wedges, arc_count, MAX_WEDGES)
    if "square" in families:
        square_wedges = build_lists(list_square_wedges, n_nodes, MAX_WEDGES - len(edge_wedges.arcs))
    return adjacency._replace(edge_wedges=edge_wedges, square_wedges=square_wedges)
