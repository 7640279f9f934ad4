"""Estimates of the time of each counting kernel, from the number of nodes and the density.

They only choose between two kernels that give equal counts. The constants are processor cycles,
fitted to random graphs. Clustering slows the general kernels more than the dense ones, so a wrong
estimate favors the general kernel.
"""

from collections.abc import Callable
from typing import NamedTuple

from explorer.signed.counting.adjacency import DegreeOrderedAdjacency

MIN_EDGES_FOR_TALLIES = 500  # with fewer, loading their kernel takes longer than it saves
_DENSE_CALL_CYCLES = 50_000  # for each lane, in Python


class Cycles(NamedTuple):
    """The estimated time of the two kernels of one pass."""

    general: float  # for up to 64 samples
    dense: float  # for each sample


type CostModel = Callable[[int, float], Cycles]


def is_dense_faster(
    estimate_cycles: CostModel, adjacency: DegreeOrderedAdjacency, lane_count: int
) -> bool:
    """Return whether the dense kernel should count `lane_count` samples."""
    n_nodes = len(adjacency.node)
    cycles = estimate_cycles(n_nodes, len(adjacency.neighbor) / max(1, n_nodes**2))
    return lane_count * (cycles.dense + _DENSE_CALL_CYCLES) < cycles.general


def estimate_triangle_cycles(n: int, density: float) -> Cycles:
    """Estimate the kernels `sum_over_triangles`."""
    edges = n**2 * density / 2
    return Cycles(edges * n / 3 * density * (2.5 + 8 * density), edges * (n / 50 + 15) + n**2 / 50)


def estimate_edge_cycles(n: int, density: float) -> Cycles:
    """Estimate the kernels `sum_over_edges`."""
    edges = n**2 * density / 2
    return Cycles(
        edges * (n * density * (2.5 + 14 * density) + 150 * min(1, n * density**2)),
        edges * (n / 18 + 50) + n**2 * 2,
    )


def estimate_square_cycles(n: int, density: float) -> Cycles:
    """Estimate the kernels `sum_over_squares`."""
    return Cycles(n**3 / 3 * density**2 * 18, n**2 / 2 * (n / 18 + 20))


def estimate_clique_cycles(n: int, density: float) -> Cycles:
    """Estimate the kernels `sum_over_cliques`."""
    edges = n**2 * density / 2
    triangles = (n * density) ** 3 / 6
    return Cycles(
        triangles * (n / 4 * density**3 * 14 + 30),
        triangles * (n / 40 + 10) + edges * (n + 100) + n**2 * 2,
    )
