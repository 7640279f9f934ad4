"""The choice of how many samples count only their triangles, before the run of all patterns.

A seed gives the same samples whichever patterns are counted, so that run repeats the triangle pass.
The pass therefore pays only where counting the four-node patterns costs more than sampling.
"""

from collections.abc import Iterable

from explorer.signed.counting.adjacency import (
    build_adjacency,
    estimate_clique_costs,
    estimate_path_costs,
)
from explorer.signed.inference.exact_moments import EXACT_NULLS
from explorer.signed.network import SignedNetwork
from explorer.signed.nulls.registry import Null

SHORT_PASS_SAMPLES = 128  # the fewest whole blocks that give a verdict
MIN_EDGES = 10_000  # with fewer, the cost cannot be much above _MIN_COST
# Costs are in the units of `estimate_clique_costs`. Sampling takes time in proportion to the edges.
_MIN_COST = 1e8
_PATH_COST = 4
_MIN_COST_PER_EDGE_FOR_CHAINS = 2000  # Slashdot has about 900, and Epinions 2,900
_MIN_COST_PER_EDGE_IF_DENSE = 10_000  # the 114th House has about 45,000
_MAX_SHORT_PASS_FRACTION = 0.25  # of the requested samples


def plan_triangle_passes(
    network: SignedNetwork, nulls: Iterable[Null], sample_count: int
) -> dict[str, int]:
    """Return the samples of each null's pass, out of `sample_count`. A null without one is omitted.

    `network` must be undirected.
    """
    adjacency = build_adjacency(network.n_nodes, network.source, network.target)
    cost = estimate_clique_costs(adjacency, 4).sum()
    cost += _PATH_COST * estimate_path_costs(adjacency).sum()
    if cost < _MIN_COST:
        return {}
    cost_per_edge = cost / network.n_edges
    counts = {null.name: _choose_sample_count(null, cost_per_edge, sample_count) for null in nulls}
    return {name: count for name, count in counts.items() if count}


def _choose_sample_count(null: Null, cost_per_edge: float, sample_count: int) -> int:
    if null.keeps_topology and cost_per_edge >= _MIN_COST_PER_EDGE_IF_DENSE:
        return sample_count
    if null.name in EXACT_NULLS:  # these draw their signs directly, with no Markov chain
        is_counting_slower = True
    elif null.keeps_topology:
        is_counting_slower = cost_per_edge >= _MIN_COST_PER_EDGE_FOR_CHAINS
    else:
        is_counting_slower = cost_per_edge >= _MIN_COST_PER_EDGE_IF_DENSE
    is_short = _MAX_SHORT_PASS_FRACTION * sample_count >= SHORT_PASS_SAMPLES
    return SHORT_PASS_SAMPLES if is_counting_slower and is_short else 0
