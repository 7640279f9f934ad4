"""The exact mean and standard deviation of the triangle counts, without sampling.

STP
    Edge e is negative independently with probability p. Write its indicator as p + d, where d has
    mean 0 and variance v = pq, and q = 1 - p. The indicator that a triangle has k negative edges is

        the coefficient of t^k in the product, over its edges, of q + pt + d(t - 1).

    Distinct products of d's are uncorrelated, and two triangles share at most one edge. So only
    the terms with a single d must be summed over triangles before they are squared.
Sign shuffle
    The probability that given edges have given signs is hypergeometric. The second moment then
    needs only the numbers of triangles and of pairs that share an edge. It is computed with exact
    fractions, because the variance is a small difference of large terms.

Arrays of four moments are indexed by k, the number of negative edges.
"""

import functools
import math
from fractions import Fraction

import numpy as np
import pandas as pd

from explorer.core.array_types import Array
from explorer.core.interrupts import interruptible
from explorer.core.jit.decorators import kernel
from explorer.core.jit.intrinsics import is_stop_requested
from explorer.core.progress import shows_progress
from explorer.core.stop import Stop
from explorer.signed.counting.adjacency import (
    DegreeOrderedAdjacency,
    build_adjacency,
    estimate_clique_costs,
)
from explorer.signed.counting.patterns import PATTERNS
from explorer.signed.network import SignedNetwork, merge_network_attrs, validate_network
from explorer.signed.nulls.stp import stp_probabilities

EXACT_NULLS = ("stp", "sign-shuffle")

_TRIANGLES = PATTERNS.select_families("triangle")


@shows_progress
@interruptible
def exact_triangles(
    net: SignedNetwork, null: str = "stp", *, progress: bool = True, stop: Stop | None = None
) -> pd.DataFrame:
    """Compute the exact null moments and z scores of the four triangle counts.

    Parameters
    ----------
    net : SignedNetwork
        The network.
    null : {"stp", "sign-shuffle"}, default "stp"
        The null model. The others have no closed form.
    progress : bool, default True
        Whether a long run shows a progress bar.
    stop : Stop, optional
        Cancels the run from another thread.

    Returns
    -------
    pandas.DataFrame
        `observed`, `mean`, `sd` and `z`, indexed by pattern name. `z` is NaN where `sd` is 0.

    Raises
    ------
    ValueError
        If `null` is any other null model.

    Examples
    --------
    >>> from explorer import signed
    >>> table = signed.exact_triangles(signed.toy(), "sign-shuffle")
    >>> int(table.observed["triangle ++-"]), bool(table.z["triangle ++-"] < -2)
    (0, True)
    """
    validate_network(net, "exact_triangles")
    if null not in EXACT_NULLS:
        raise ValueError(
            f"null must be one of {', '.join(EXACT_NULLS)} for exact moments; got {null!r}."
        )
    stop = stop or Stop()
    adjacency = build_adjacency(net.n_nodes, net.source, net.target)

    # With probabilities of 0 and 1, the expected counts are the observed ones.
    observed, sums = _compute_expected_counts(adjacency, net.negative.astype(float), stop)
    if null == "stp":
        probabilities = np.array(stp_probabilities(net, stop=stop), float)
        mean, sums = _compute_expected_counts(adjacency, probabilities, stop)
        variance = _compute_stp_variance(probabilities, sums)
    else:
        triangles_per_edge = sums[:, :3].sum(axis=1).astype(np.int64)
        mean, variance = _compute_shuffle_moments(net, triangles_per_edge)

    sd = np.sqrt(variance)
    z = np.divide(observed - mean, sd, out=np.full(len(sd), np.nan), where=sd > 0)
    table = pd.DataFrame({"observed": observed.astype(np.int64), "mean": mean, "sd": sd, "z": z})
    table = table.iloc[[pattern.signs.count("-") for pattern in _TRIANGLES.values()]]
    table.index = pd.Index(list(_TRIANGLES), name="pattern")
    table.attrs = merge_network_attrs(net, {"null": null, "method": "exact"})
    return table


def _compute_expected_counts(
    adjacency: DegreeOrderedAdjacency, p: Array, stop: Stop
) -> tuple[Array, Array]:
    """Return the mean counts for independent signs, and the `sums` of `_sum_opposite_edges`."""
    node_count = len(adjacency.node)
    sums = np.zeros((len(p), 4))
    get_costs = functools.partial(estimate_clique_costs, adjacency, 3)
    with stop.track("summing over triangles", node_count, get_costs) as counter:
        _sum_opposite_edges(adjacency, p, np.full(node_count, -1), sums, stop.flag, counter)
    stop.check()
    from_positive_edges = np.append((1 - p) @ sums[:, :3], 0)
    from_negative_edges = np.append(0, p @ sums[:, :3])
    return (from_positive_edges + from_negative_edges) / 3, sums  # each triangle has three edges


def _compute_stp_variance(p: Array, sums: Array) -> Array:
    """Sum the variances of the terms with one, two and three factors d."""
    q = 1 - p
    single = np.diff(sums[:, :3], prepend=0, append=0)
    double = np.column_stack([q, p - 2 * q, q - 2 * p, p])  # (t - 1)² (q + pt)
    triple = np.array([-1, 3, -3, 1])  # (t - 1)³, which is summed once for each edge
    variance: Array = (
        (p * q) @ single**2 + sums[:, 3] @ double**2 + (p * q) @ sums[:, 3] * triple**2 / 3
    )
    return variance


def _compute_shuffle_moments(net: SignedNetwork, triangles_per_edge: Array) -> tuple[Array, Array]:
    """Return the means and variances under a uniform permutation of the signs."""

    def compute_probability(negative_count: int, edge_count: int) -> Fraction:
        """Return the probability of one signing of `edge_count` given edges."""
        negative_choices = math.perm(net.n_negative, negative_count)
        positive_choices = math.perm(net.n_positive, edge_count - negative_count)
        all_choices = math.perm(net.n_edges, edge_count)
        return Fraction(negative_choices * positive_choices, all_choices or 1)

    triangle_count = int(triangles_per_edge.sum()) // 3
    # Ordered pairs of triangles that share an edge (5 edges in all), and that share none (6).
    adjacent_pairs = int(triangles_per_edge @ (triangles_per_edge - 1))
    disjoint_pairs = triangle_count * (triangle_count - 1) - adjacent_pairs
    moments = []
    for k in range(4):
        mean = triangle_count * math.comb(3, k) * compute_probability(k, 3)
        second_moment = mean + disjoint_pairs * math.comb(3, k) ** 2 * compute_probability(2 * k, 6)
        for shared in {max(k - 2, 0), min(k, 1)}:  # 1 if the shared edge is negative, else 0
            signing_count = math.comb(2, k - shared) ** 2
            second_moment += adjacent_pairs * signing_count * compute_probability(2 * k - shared, 5)
        moments.append((float(mean), float(second_moment - mean**2)))
    means, variances = np.transpose(moments)
    return means, variances


@kernel
def _sum_opposite_edges(
    adjacency: DegreeOrderedAdjacency,
    p: Array,
    edge_to_node: Array,
    sums: Array,
    stop_flag: Array,
    counter: Array,
) -> None:
    """For each edge, sum four functions of the other two edges over its triangles.

    Parameters
    ----------
    adjacency : DegreeOrderedAdjacency
        The topology.
    p : float64 array of shape (n_edges,)
        The probability that each edge is negative.
    edge_to_node : int64 array of shape (n_nodes,)
        Scratch space, filled with -1. Written: the edge from the current node to each node.
    sums : float64 array of shape (n_edges, 4)
        Incremented. Columns 0 to 2 sum the probability that so many of the two edges are negative,
        and column 3 sums the product of their variances.
    stop_flag : uint8 array of shape (1,)
        The kernel returns early if it is set.
    counter : float64 array of shape (1,)
        Written: the number of finished nodes.
    """
    start, higher, neighbor, edge = adjacency[:4]
    for u in range(len(higher)):
        counter[0] = u
        if is_stop_requested(stop_flag):
            return
        for arc in range(higher[u], start[u + 1]):
            edge_to_node[neighbor[arc]] = edge[arc]
        for arc in range(higher[u], start[u + 1]):
            v = neighbor[arc]
            for second_arc in range(higher[v], start[v + 1]):
                c = edge_to_node[neighbor[second_arc]]
                if c < 0:
                    continue
                # The triangle has the edges a, b and c.
                a = np.int64(edge[arc])
                b = np.int64(edge[second_arc])
                for _rotation in range(3):
                    both_positive = (1 - p[a]) * (1 - p[b])
                    both_negative = p[a] * p[b]
                    sums[c, 0] += both_positive
                    sums[c, 1] += p[a] * (1 - p[b]) + p[b] * (1 - p[a])
                    sums[c, 2] += both_negative
                    sums[c, 3] += both_positive * both_negative
                    a, b, c = b, c, a
        for arc in range(higher[u], start[u + 1]):
            edge_to_node[neighbor[arc]] = -1
