"""Small networks and goodness-of-fit assertions for the tests of the null models."""

import itertools
from collections import Counter

import numpy as np
from scipy.stats import chisquare

from explorer.core.seeding import create_rng
from explorer.core.stop import Stop

SIGNIFICANCE_LEVEL = 1e-4  # for each statistical test

# Edge lists that are small enough to enumerate every signing.
SMALL_GRAPHS = {
    "square": [(0, 1, 1), (1, 2, -1), (2, 3, 1), (3, 0, -1)],
    "two triangles sharing a node": [
        (0, 1, -1),
        (1, 2, 1),
        (2, 0, -1),
        (0, 3, 1),
        (3, 4, -1),
        (4, 0, 1),
    ],
    "two disjoint squares": [
        (start + i, start + (i + 1) % 4, (-1) ** i) for start in (0, 4) for i in range(4)
    ],
    "five-clique": [
        (u, v, 1 if (v - u) % 5 in (1, 4) else -1) for u, v in itertools.combinations(range(5), 2)
    ],
    "irregular": [
        (0, 1, -1),
        (0, 2, 1),
        (0, 3, -1),
        (0, 4, 1),
        (0, 5, 1),
        (1, 2, -1),
        (1, 3, 1),
        (2, 3, 1),
        (2, 5, -1),
        (3, 4, -1),
        (4, 5, 1),
        (1, 4, 1),
        (5, 6, -1),
    ],
}


def sample_signs(sampler, block_count):
    """Return the negative masks of a `SignSampler`, with shape (block_count, 64, n_edges)."""
    words = np.array(
        [sampler.sample_sign_words(create_rng(1, i), 64, Stop()) for i in range(block_count)]
    )
    lanes = np.arange(64, dtype=np.uint64)[:, None]
    return ((words[:, None, :] >> lanes) & np.uint64(1)).astype(bool)


def sample_signings(sampler, block_count):
    """Return 64 samples for each block, each as a tuple of negative flags."""
    masks = sample_signs(sampler, block_count).reshape(-1, sampler.net.n_edges)
    return [tuple(mask) for mask in masks.tolist()]


def assert_uniform(samples, states):
    """Assert that `samples` covers exactly `states`, and passes a chi-square test of uniformity."""
    counts = Counter(samples)
    assert len(states) > 1
    assert set(counts) == set(states)
    assert chisquare(list(counts.values())).pvalue > SIGNIFICANCE_LEVEL
