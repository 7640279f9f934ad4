"""Exact averages for very small networks, by summing exp(−H) over all 2^(N(N−1)/2) graphs.

Graph k is the graph whose links are the set bits of k, lowest first, in the order of
`numpy.triu_indices(n, 1)`.
"""

from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np
from scipy.spatial.distance import squareform
from scipy.special import logsumexp

from explorer.core.array_types import Array
from explorer.core.validation import validate_integer
from explorer.strauss.model import MIN_NODES, Model, compute_densities, validate_alpha

_MAX_ENUMERATED_NODES = 7


@dataclass(frozen=True, eq=False)
class Exact:
    """The equilibrium averages that `exact` returns.

    Attributes
    ----------
    p, q, r : float
        The mean densities of links, two-stars and triangles.
    log_z : float
        The natural logarithm of the partition function.
    attrs : dict
        The model's parameters, `alpha` and `replica`.
    occupancy : array of shape (n, n)
        The probability of each link.
    probabilities : array of shape (2 ** n_pairs,)
        Entry k is the probability of the graph whose links are the set bits of k, lowest first,
        in the order of `numpy.triu_indices(n, 1)`.

    Examples
    --------
    >>> result = exact(Model(n=3, theta=0.0, sigma=0.0), 0.0)
    >>> result.probabilities.shape, round(float(result.occupancy[0, 1]), 6)
    ((8,), 0.5)
    """

    p: float
    q: float
    r: float
    log_z: float
    attrs: dict[str, Any]
    occupancy: Array = field(repr=False)
    probabilities: Array = field(repr=False)


def exact(model: Model, alpha: float, *, replica: int = 0) -> Exact:
    """Compute equilibrium averages by enumerating every graph.

    Parameters
    ----------
    model : Model
        A model with at most 7 nodes.
    alpha : float
        The reward for a triangle.
    replica : int, default 0
        The index of the draw of the costs.

    Returns
    -------
    Exact
        The mean densities, ln Z, and the probability of each link and of each graph.

    Raises
    ------
    ValueError
        If the model has more than 7 nodes, or `alpha` or `replica` is out of range.

    Examples
    --------
    >>> round(exact(Model(n=4, theta=0.0, sigma=0.0), 0.0).r, 6)
    0.125
    """
    n = validate_integer("n", model.n, MIN_NODES, _MAX_ENUMERATED_NODES)
    alpha = validate_alpha(alpha)
    pair_masks = {pair: 1 << index for index, pair in enumerate(combinations(range(n), 2))}
    total_costs = _sum_link_costs(model.compute_pair_costs(replica))
    two_star_counts, triangle_counts = _count_subgraphs(n, pair_masks)

    log_weights = alpha * triangle_counts - total_costs
    log_z = float(logsumexp(log_weights))
    probabilities = np.exp(log_weights - log_z)
    # After the reshape, the middle axis is the pair's bit.
    occupancy = np.array(
        [probabilities.reshape(-1, 2, mask)[:, 1].sum() for mask in pair_masks.values()]
    )
    p, q, r = compute_densities(
        n, occupancy.sum(), probabilities @ two_star_counts, probabilities @ triangle_counts
    ).tolist()
    attrs = model.attrs | {"alpha": alpha, "replica": replica}
    return Exact(p, q, r, log_z, attrs, squareform(occupancy), probabilities)


def _sum_link_costs(pair_costs: Array) -> Array:
    """Return Σ θᵢⱼ sᵢⱼ for every graph."""
    total_costs = np.zeros(1)
    for cost in pair_costs:
        total_costs = np.concatenate([total_costs, total_costs + cost])
    return total_costs


def _count_subgraphs(n: int, pair_masks: dict[tuple[int, int], int]) -> tuple[Array, Array]:
    """Return the numbers of two-stars and of triangles in every graph."""
    graphs = np.arange(2 ** len(pair_masks), dtype=np.uint32)
    two_star_counts = np.zeros(len(graphs), np.uint8)
    triangle_counts = np.zeros(len(graphs), np.uint8)
    for triple in combinations(range(n), 3):
        triple_mask = sum(pair_masks[pair] for pair in combinations(triple, 2))
        link_counts = np.bitwise_count(graphs & triple_mask)
        two_star_counts += link_counts * (link_counts - 1) // 2
        triangle_counts += link_counts == 3
    return two_star_counts, triangle_counts
