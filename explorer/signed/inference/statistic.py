"""The interface of a statistic, and the statistic that counts patterns."""

from collections.abc import Hashable
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pandas as pd

from explorer.core.array_types import Array
from explorer.core.jit.simd import LANE_COUNT
from explorer.core.stop import Stop
from explorer.signed.counting.pattern_set import PatternSet
from explorer.signed.counting.triad_kernels import build_graph
from explorer.signed.counting.wedge_index import index_wedges
from explorer.signed.network import SignedNetwork
from explorer.signed.nulls.sampler import SampleBlock

_MIN_SAMPLES_FOR_INDEX = 4 * LANE_COUNT  # fewer do not repay `index_wedges`


@runtime_checkable
class Statistic(Protocol):
    """A vector-valued function of a network.

    Threads share one instance, so `evaluate` must not modify it. On a cluster it is pickled.
    """

    @property
    def index(self) -> pd.Index:
        """The label of each component."""

    @property
    def cache_key(self) -> Hashable:
        """A picklable value that identifies `evaluate` and its parameters, or None for no cache."""

    def evaluate(self, block: SampleBlock, stop: Stop) -> Array:
        """Return an array of shape (block.sample_count, len(index)), for each sample in `block`.

        The dtype is integer or floating point. A long computation should call `stop.check()` at
        intervals.
        """


def validate_statistic(statistic: object) -> Statistic:
    """Return `statistic`, or raise ValueError unless it implements `Statistic`."""
    if not isinstance(statistic, Statistic):
        raise ValueError(
            "statistic must be a name or a function, or have index, cache_key and "
            f"evaluate(block, stop); got {type(statistic).__name__}."
        )
    if not pd.api.types.is_list_like(statistic.index) or not len(statistic.index):
        raise ValueError(f"statistic.index must be a sequence of labels; got {statistic.index!r}.")
    return statistic


class MotifCounts:
    """The motif counts of `patterns`, as a `Statistic` for samples of `net`.

    Graphlet counts are derived from these afterwards, so that both countings share cache entries.
    `sample_count` is the number of samples to come, and affects only the speed.
    """

    def __init__(self, net: SignedNetwork, patterns: PatternSet, sample_count: int = 0) -> None:
        self.index = pd.Index(list(patterns), name="pattern")
        self.cache_key = ("motif counts", patterns.name, tuple(patterns))
        self._net = net
        self._patterns = patterns
        self._adjacency: Any = build_graph(patterns, net.n_nodes, net.source, net.target)
        self._needs_index = sample_count >= _MIN_SAMPLES_FOR_INDEX and not patterns.directed

    def evaluate(self, block: SampleBlock, stop: Stop) -> Array:
        sign_words = block.sign_words & np.uint64(2**block.sample_count - 1)  # may skip the rest
        counts = self._patterns.count_motifs(self._get_adjacency(block, stop), sign_words, stop)
        return counts[: block.sample_count]

    def _get_adjacency(self, block: SampleBlock, stop: Stop) -> Any:
        if block.source is self._net.source and block.target is self._net.target:
            # The first full block builds the index. Other threads go on without it meanwhile.
            if self._needs_index and block.sample_count == LANE_COUNT:
                self._needs_index = False
                self._adjacency = index_wedges(self._adjacency, self._patterns.families, stop)
            return self._adjacency
        # A user's null model may change the number of nodes.
        node_count = 1 + int(max(block.source.max(initial=0), block.target.max(initial=0)))
        return build_graph(self._patterns, node_count, block.source, block.target)
