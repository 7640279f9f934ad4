"""Motif counts of the undirected patterns, in 64 signings of one graph.

Each pass has two kernels, and uses the one that is estimated to be faster. The general one counts
all signings in one traversal, and the dense one counts each in turn. For one signing of a sparse
graph, `tally_kernel` replaces two passes. All give the same counts.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from explorer.core.array_types import Array
from explorer.core.jit.simd import LANE_COUNT
from explorer.core.stop import Stop
from explorer.signed.counting import (
    clique_kernels,
    dense_kernels,
    kernel_costs,
    motif_weights,
    square_kernels,
    tally_kernel,
    triangle_kernels,
    wedge_kernels,
)
from explorer.signed.counting.adjacency import (
    DegreeOrderedAdjacency,
    estimate_clique_costs,
    estimate_path_costs,
)
from explorer.signed.counting.pattern_set import PatternSet


class _Kernel(NamedTuple):
    function: Callable[..., None]
    # Returns an int64 array of shape (rows of sums, patterns), multiplied by `WEIGHT_SCALE`.
    build_weights: Callable[[PatternSet], Array]


class _Pass(NamedTuple):
    label: str  # of the progress stage
    general: _Kernel
    dense: _Kernel
    needs_higher_neighbors: bool  # in the dense kernel's rows
    dense_cost_exponent: int  # node u takes the dense kernel a time of about u to this power
    estimate_node_costs: Callable[[DegreeOrderedAdjacency], Array]  # of the general kernel
    estimate_cycles: kernel_costs.CostModel


def count_motifs(
    patterns: PatternSet, adjacency: DegreeOrderedAdjacency, sign_words: Array, stop: Stop
) -> Array:
    """Implement `PatternSet.count_motifs` for triangle, squareX, squareZ and square."""
    arc_signs = sign_words.take(adjacency.edge)
    # The lanes from this one on have no negative edge, as in the census of one network.
    lane_count = max(1, int(np.bitwise_or.reduce(sign_words)).bit_length())
    scaled_counts = np.zeros((LANE_COUNT, len(patterns)), np.int64)
    general_passes = {}
    for family, each in _select_passes(patterns).items():
        if kernel_costs.is_dense_faster(each.estimate_cycles, adjacency, lane_count):
            scaled_counts += _run_dense(each, patterns, adjacency, arc_signs, lane_count, stop)
        else:
            general_passes[family] = each
    if lane_count == 1 and general_passes.keys() >= {"square", "squareZ"} and _can_tally(adjacency):
        del general_passes["square"], general_passes["squareZ"]
        has_clique_edge = np.zeros(len(adjacency.node), bool)
        scaled_counts += _run_tallies(patterns, adjacency, arc_signs, has_clique_edge, stop)
        # Only the clique pass remains, which reads each node's arcs from `higher` on.
        higher = np.where(has_clique_edge, adjacency.higher, adjacency.start[1:])
        adjacency = adjacency._replace(higher=higher)
    for each in general_passes.values():
        scaled_counts += _run_general(each, patterns, adjacency, arc_signs, stop)
    stop.check()
    return scaled_counts // motif_weights.WEIGHT_SCALE


def _select_passes(patterns: PatternSet) -> dict[str, _Pass]:
    families = set(patterns.families)
    if "squareZ" in families:  # its pass also counts the triangles
        families.discard("triangle")
    return {family: each for family, each in _PASSES.items() if family in families}


def _run_general(
    kernel_pass: _Pass,
    patterns: PatternSet,
    adjacency: DegreeOrderedAdjacency,
    arc_signs: Array,
    stop: Stop,
) -> Array:
    weights = kernel_pass.general.build_weights(patterns)
    sums = np.zeros((len(weights), LANE_COUNT), np.int64)
    get_costs = functools.partial(kernel_pass.estimate_node_costs, adjacency)
    with stop.track(kernel_pass.label, len(adjacency.node), get_costs) as counter:
        kernel_pass.general.function(adjacency, arc_signs, sums, stop.flag, counter)
    scaled_counts: Array = sums.T @ weights
    return scaled_counts


def _run_dense(
    kernel_pass: _Pass,
    patterns: PatternSet,
    adjacency: DegreeOrderedAdjacency,
    arc_signs: Array,
    lane_count: int,
    stop: Stop,
) -> Array:
    weights = kernel_pass.dense.build_weights(patterns)
    sums = np.zeros((lane_count, len(weights)), np.int64)
    n_nodes = len(adjacency.node)
    row_ends = adjacency.start[1:] if kernel_pass.needs_higher_neighbors else adjacency.higher

    def get_costs() -> Array:
        return np.tile(
            np.arange(n_nodes, dtype=float) ** kernel_pass.dense_cost_exponent, lane_count
        )

    with stop.track(kernel_pass.label, lane_count * n_nodes, get_costs) as counter:
        for lane in range(lane_count):
            rows = np.zeros((n_nodes, (n_nodes + 63) // 64, 2), np.uint64)
            dense_kernels.pack_rows(adjacency, row_ends, arc_signs, lane, rows)
            kernel_pass.dense.function(rows, sums[lane], stop.flag, counter)
    return _append_positive_lanes(patterns, sums @ weights)


def _can_tally(adjacency: DegreeOrderedAdjacency) -> bool:
    return bool(
        len(adjacency.neighbor) >= 2 * kernel_costs.MIN_EDGES_FOR_TALLIES
        and adjacency.start[-2] - adjacency.start[-3] <= tally_kernel.MAX_DEGREE
    )


def _run_tallies(
    patterns: PatternSet,
    adjacency: DegreeOrderedAdjacency,
    arc_signs: Array,
    has_clique_edge: Array,
    stop: Stop,
) -> Array:
    sums = np.zeros((3, wedge_kernels.ROW_COUNT), np.int64)
    get_costs = functools.partial(estimate_path_costs, adjacency)
    with stop.track("counting square and squareZ", len(adjacency.node), get_costs) as counter:
        tally_kernel.sum_over_tallies(
            adjacency, arc_signs, sums, has_clique_edge, stop.flag, counter
        )
    scaled_counts = sums[:2].reshape(1, -1) @ motif_weights.build_edge_weights(patterns)
    scaled_counts += sums[2, : wedge_kernels.SQUARE_ROW_COUNT] @ motif_weights.build_rim_weights(
        patterns
    )
    return _append_positive_lanes(patterns, scaled_counts)


def _append_positive_lanes(patterns: PatternSet, counts: Array) -> Array:
    """Extend the counts of the first lanes by those of the lanes that have no negative edge."""
    all_counts = np.empty((LANE_COUNT, len(patterns)), np.int64)
    all_counts[: len(counts)] = counts
    all_counts[len(counts) :] = counts[0] @ motif_weights.build_positive_map(patterns)
    return all_counts


_PASSES = {
    "square": _Pass(
        label="counting square",
        general=_Kernel(square_kernels.sum_over_squares, motif_weights.build_square_weights),
        dense=_Kernel(dense_kernels.sum_over_squares, motif_weights.build_dense_square_weights),
        needs_higher_neighbors=True,
        dense_cost_exponent=1,
        estimate_node_costs=estimate_path_costs,
        estimate_cycles=kernel_costs.estimate_square_cycles,
    ),
    "squareX": _Pass(
        label="counting squareX",
        general=_Kernel(clique_kernels.sum_over_cliques, motif_weights.build_clique_weights),
        dense=_Kernel(dense_kernels.sum_over_cliques, motif_weights.build_dense_clique_weights),
        needs_higher_neighbors=False,
        dense_cost_exponent=3,
        estimate_node_costs=functools.partial(estimate_clique_costs, size=4),
        estimate_cycles=kernel_costs.estimate_clique_cycles,
    ),
    "squareZ": _Pass(
        label="counting triangle and squareZ",
        general=_Kernel(wedge_kernels.sum_over_edges, motif_weights.build_edge_weights),
        dense=_Kernel(dense_kernels.sum_over_edges, motif_weights.build_edge_weights),
        needs_higher_neighbors=True,
        dense_cost_exponent=1,
        estimate_node_costs=estimate_path_costs,
        estimate_cycles=kernel_costs.estimate_edge_cycles,
    ),
    "triangle": _Pass(
        label="counting triangle",
        general=_Kernel(triangle_kernels.sum_over_triangles, motif_weights.build_triangle_weights),
        dense=_Kernel(dense_kernels.sum_over_triangles, motif_weights.build_dense_triangle_weights),
        needs_higher_neighbors=False,
        dense_cost_exponent=2,
        estimate_node_costs=estimate_path_costs,
        estimate_cycles=kernel_costs.estimate_triangle_cycles,
    ),
}
