"""Networks whose structure is known by construction."""

import itertools

import numpy as np

from explorer import signed


def from_upper_triangle(matrix):
    """Build a network from the signs of the entries above the diagonal."""
    upper = np.triu(np.sign(matrix), 1)
    return signed.from_matrix(upper + upper.T)


def build_factions(sizes, density=1, flip_probability=0, seed=0):
    """Build factions of the given sizes, with positive edges within and negative edges between."""
    rng = np.random.default_rng(seed)
    factions = np.repeat(np.arange(len(sizes)), sizes)
    shape = (len(factions), len(factions))
    is_flipped = rng.random(shape) < flip_probability
    is_present = rng.random(shape) < density
    is_positive = (factions[:, None] == factions) != is_flipped
    return from_upper_triangle(np.where(is_positive, 1, -1) * is_present)


def build_nested(node_count, noise, density=1):
    """Build a network whose signs are those of the sum of two node scores, plus noise."""
    rng = np.random.default_rng(0)
    shape = (node_count, node_count)
    scores = rng.normal(size=node_count)
    weights = scores[:, None] + scores + noise * rng.normal(size=shape)
    return from_upper_triangle(weights * (rng.random(shape) < density))


def build_centered_one_factor(node_count):
    """Build a network from the signs of one-factor correlations minus their mean."""
    rng = np.random.default_rng(0)
    observation_count = 2000
    factor = rng.normal(size=(observation_count, 1))
    loadings = rng.uniform(0.2, 2, node_count)
    noise = rng.normal(size=(observation_count, node_count))
    correlations = np.corrcoef((factor * loadings + noise).T)
    return from_upper_triangle(correlations - correlations[np.triu_indices(node_count, 1)].mean())


def build_clique_with_ring(clique_size, reach):
    """Build a clique joined by two edges to a ring lattice, in two factions.

    Each ring node is linked to the next `reach` nodes.
    """
    ring_size = 300
    ring = [(i, (i + step) % ring_size) for i in range(ring_size) for step in range(1, reach + 1)]
    clique = itertools.combinations(range(ring_size, ring_size + clique_size), 2)
    pairs = [*ring, *clique, (0, ring_size), (ring_size // 2, ring_size + 1)]
    return signed.from_edges([(u, v, (-1) ** (u + v)) for u, v in pairs])


def build_ring_of_cliques():
    """Build a ring of twenty 6-cliques with random signs."""
    rng = np.random.default_rng(0)
    clique_size = 6
    node_count = 20 * clique_size
    offsets = range(0, node_count, clique_size)
    clique_pairs = list(itertools.combinations(range(clique_size), 2))
    pairs = [(offset + u, offset + v) for offset in offsets for u, v in clique_pairs]
    pairs += [(offset, (offset + clique_size + 1) % node_count) for offset in offsets]
    return signed.from_edges([(u, v, rng.choice([-1, 1])) for u, v in pairs])


def build_noise_correlations(seed=0, variable_count=50, observation_count=100):
    """Return the sample correlation matrix of independent normal variables."""
    data = np.random.default_rng(seed).normal(size=(variable_count, observation_count))
    return np.corrcoef(data)
