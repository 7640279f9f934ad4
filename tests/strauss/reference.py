"""Direct, unoptimized implementations of the Strauss model's formulas."""

import functools
import itertools
import math

import numpy as np
from scipy import optimize
from scipy.spatial import ConvexHull
from scipy.spatial.distance import squareform
from scipy.special import expit, logsumexp, softmax

from explorer import strauss


def compute_densities(adjacency):
    """Return p, q and r of one graph."""
    matrix = adjacency.astype(float)
    n = len(matrix)
    degrees = matrix.sum(axis=1)
    ordered_triple_count = n * (n - 1) * (n - 2)
    p = matrix.sum() / (n * (n - 1))
    q = degrees @ (degrees - 1) / ordered_triple_count
    r = (matrix @ matrix * matrix).sum() / ordered_triple_count
    return p, q, r


def evaluate_right_sides(model, alpha, q):
    """Return the right sides of the equations for p, q and r, by Gauss-Hermite quadrature."""
    z, weights = np.polynomial.hermite_e.hermegauss(120 if model.sigma else 1)
    weights = weights / weights.sum()
    costs = model.theta + model.sigma * z
    p = weights @ expit(alpha * (model.n - 2) * q - costs)
    u = expit(alpha * (model.n - 3) * q - costs)
    c = math.expm1(alpha) * p
    pair_products = np.outer(u, u)
    triple_products = np.multiply.outer(pair_products, u)
    q_terms = (1 + c) * pair_products / (1 + c * pair_products)
    r_terms = math.exp(alpha) * triple_products / (1 + math.expm1(alpha) * triple_products)
    return p, weights @ q_terms @ weights, r_terms @ weights @ weights @ weights


def enumerate_free_energy(model, alpha, replica=0):
    """Return −ln P(m) for each link count m, by summing over every graph."""
    probabilities = strauss.exact(model, alpha, replica=replica).probabilities
    return -np.log(np.bincount(np.bitwise_count(np.arange(len(probabilities))), probabilities))


def compute_independent_free_energy(costs):
    """Return −ln P(m) at α = 0, where the link count has a Poisson binomial distribution."""
    log_weights = np.zeros(1)
    for cost in costs:
        log_weights = np.logaddexp(np.r_[log_weights, -np.inf], np.r_[-np.inf, log_weights - cost])
    return logsumexp(log_weights) - log_weights


@functools.cache
def enumerate_classes(n):
    """Return each distinct (links, triangles), its number of graphs, and one adjacency matrix."""
    masks = {pair: 1 << bit for bit, pair in enumerate(itertools.combinations(range(n), 2))}
    graphs = np.arange(2 ** len(masks), dtype=np.uint32)
    keys = 100 * np.bitwise_count(graphs).astype(int)
    for triple in itertools.combinations(range(n), 3):
        mask = sum(masks[pair] for pair in itertools.combinations(triple, 2))
        keys += graphs & mask == mask
    keys, first_graphs, sizes = np.unique(keys, return_index=True, return_counts=True)
    matrices = [squareform(graph >> np.arange(len(masks)) & 1) for graph in first_graphs]
    return np.column_stack(divmod(keys, 100)), sizes, matrices


def list_classes(n, *, has_maximum):
    """Return the counts and a graph of each class whose likelihood has, or lacks, a maximum.

    The maximum is finite exactly when the counts are interior to the convex hull of all counts.
    """
    counts, _, matrices = enumerate_classes(n)
    facets = ConvexHull(counts).equations
    is_interior = (counts @ facets[:, :2].T + facets[:, 2] < -1e-9).all(axis=1)
    return [(counts[i], matrices[i]) for i in np.flatnonzero(is_interior == has_maximum)]


def maximize_exact_likelihood(n, observed_counts):
    """Return the maximum-likelihood (θ̄, α) and its standard errors, by enumeration."""
    counts, sizes, _ = enumerate_classes(n)
    statistics = (counts - observed_counts) * [-1, 1]
    parameters = optimize.minimize(
        lambda x: logsumexp(statistics @ x, b=sizes), [0, 0], jac="3-point", tol=1e-10
    ).x
    probabilities = softmax(statistics @ parameters + np.log(sizes))
    information = np.cov(statistics.T, aweights=probabilities, ddof=0)
    return parameters, np.sqrt(np.linalg.inv(information).diagonal())


def list_pair_statistics(adjacency):
    """Return the link, 0 or 1, and the number of common neighbors of each pair."""
    matrix = adjacency.astype(int)
    pairs = np.triu_indices(len(matrix), 1)
    return matrix[pairs], (matrix @ matrix)[pairs]
