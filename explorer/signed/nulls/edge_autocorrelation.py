"""The lag-one autocorrelation of edge signs, in every region of a graph.

Over a set of edges it is 1 - C / V, where C is the mean number of them that differ between
consecutive samples, and the *variability* V is the mean number between any two samples. The
standard error of C is estimated from pairs of samples at a long lag, so it accounts for edges that
always flip together.

The regions are each node's edges, their averages over random walks of a few steps, and each
component. A small region detects a large autocorrelation, and a large region a small one.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy.sparse
from scipy.special import stdtrit

from explorer.core.array_types import Array
from explorer.core.jit.decorators import kernel
from explorer.core.jit.intrinsics import count_trailing_zeros
from explorer.signed.nulls.free_graph import FreeGraph

_WALK_LENGTHS = (1, 2, 4)
_FAMILYWISE_ERROR_RATE = 0.01  # over all the regions of one kind
_LENIENT_MARGIN_DIVISOR = 3

# The columns of a region's sums: C, V, a lower bound on the variance of C, and from _LONG_LAG on,
# the number of differing edges in each pair of samples at a long lag.
_CONSECUTIVE, _VARIABILITY, _MIN_VARIANCE, _LONG_LAG = range(4)


class PilotSamples(NamedTuple):
    """Consecutive samples of the signs of a `FreeGraph`."""

    sign_words: Array  # (block_count, edge_count) uint64
    block_size: int  # the number of samples in each word


class AutocorrelationBounds(NamedTuple):
    """For each node, lower bounds on the highest autocorrelation of a region that contains it."""

    strict: Array  # with a Bonferroni correction for the number of regions
    lenient: Array  # with a third of that margin


def compute_variability(graph: FreeGraph, samples: PilotSamples) -> Array:
    """Return V for the edges of each node."""
    sample_count = len(samples.sign_words) * samples.block_size
    negative_counts = np.bitwise_count(samples.sign_words).sum(axis=0, dtype=float)
    differing_pair_counts = 2 * negative_counts * (sample_count - negative_counts)
    return graph.sum_by_node(differing_pair_counts / (sample_count * (sample_count - 1)))


def estimate_autocorrelation(
    graph: FreeGraph, samples: PilotSamples, variability: Array, was_slow: Array
) -> AutocorrelationBounds:
    """Bound the autocorrelation around each node.

    `variability` is the result of `compute_variability` for the same samples. The nodes in the
    mask `was_slow` form a separate region in each component.
    """
    pair_count = len(samples.sign_words) * (samples.block_size - 1)
    strict = np.zeros(graph.node_count)
    lenient = np.zeros(graph.node_count)
    node_sums = _compute_node_sums(graph, samples, variability)
    for sums, region_indices in _iterate_regions(graph, node_sums, was_slow):
        v = sums[:, _VARIABILITY]
        scale = np.divide(1, v, out=np.zeros_like(v), where=v > 0)
        autocorrelation = (v - sums[:, _CONSECUTIVE]) * scale
        variance = np.maximum(sums[:, _LONG_LAG:].var(axis=1, ddof=1), sums[:, _MIN_VARIANCE])
        standard_error = np.sqrt(variance / pair_count) * scale
        critical_value = -stdtrit(pair_count - 1, _FAMILYWISE_ERROR_RATE / len(sums))
        strict_margin = critical_value * standard_error
        lenient_margin = critical_value / _LENIENT_MARGIN_DIVISOR * standard_error
        np.maximum(strict, (autocorrelation - strict_margin)[region_indices], out=strict)
        np.maximum(lenient, (autocorrelation - lenient_margin)[region_indices], out=lenient)
    return AutocorrelationBounds(strict, lenient)


def _compute_node_sums(graph: FreeGraph, samples: PilotSamples, variability: Array) -> Array:
    """Return a row of sums for the edges of each node."""
    words, block_size = samples
    changes = (words ^ (words >> np.uint64(1))) & np.uint64(2 ** (block_size - 1) - 1)
    change_rates = np.bitwise_count(changes).mean(axis=0) / (block_size - 1)
    sums = np.zeros((graph.node_count, _LONG_LAG + len(words) * block_size), np.float32)
    sums[:, _CONSECUTIVE] = graph.sum_by_node(change_rates)
    sums[:, _VARIABILITY] = variability
    sums[:, _MIN_VARIANCE] = sums[:, _VARIABILITY] / 2  # as if the edges were independent

    lag = block_size // 2 - 1
    rotated_words = (words >> np.uint64(lag)) | (words << np.uint64(block_size - lag))
    differences = (words ^ rotated_words) & np.uint64(2**block_size - 1)
    _count_bits_by_node(graph.endpoints, differences, block_size, sums)
    return sums


def _iterate_regions(
    graph: FreeGraph, node_sums: Array, was_slow: Array
) -> Iterator[tuple[Array, Array | slice]]:
    """Yield, for each kind of region, a row of sums for each region and each node's row index."""
    region_indices = 2 * graph.component_labels + was_slow
    membership = scipy.sparse.csr_array(
        (np.ones(graph.node_count), (region_indices, np.arange(graph.node_count)))
    )
    yield membership @ node_sums, region_indices
    yield node_sums, slice(None)

    weights = (1 / (graph.degrees + 1)).astype(np.float32)
    sums = node_sums
    for walk_length in range(1, max(_WALK_LENGTHS) + 1):
        sums = (sums + graph.adjacency @ sums) * weights[:, None]
        sums[:, _MIN_VARIANCE] *= weights
        if walk_length in _WALK_LENGTHS:
            yield sums, slice(None)


@kernel
def _count_bits_by_node(endpoints: Array, words: Array, block_size: int, sums: Array) -> None:
    """Add 1 at both endpoints of an edge, in the column of each set bit of its words.

    Parameters
    ----------
    endpoints : uint32 array of shape (edge_count, 2)
    words : uint64 array of shape (block_count, edge_count)
    sums : float32 array of shape (node_count, _LONG_LAG + block_count * block_size)
        Updated.
    """
    for block in range(len(words)):
        for edge in range(len(endpoints)):
            word = words[block, edge]
            while word:
                column = _LONG_LAG + block * block_size + np.int64(count_trailing_zeros(word))
                sums[endpoints[edge, 0], column] += 1
                sums[endpoints[edge, 1], column] += 1
                word &= word - np.uint64(1)
