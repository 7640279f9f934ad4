"""Simulating the link and triangle counts at given parameters, from the observed graph."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer.core.array_types import Array
from explorer.core.stop import Stop
from explorer.strauss.fitting.fit_chain import FitChain
from explorer.strauss.fitting.score_kernel import SWEEPS_PER_RECORD
from explorer.strauss.model import MAX_ALPHA, MAX_THETA, Model
from explorer.strauss.theory.landscape import find_wells

BURN_IN_SWEEPS = 20

# A count is near the observed one within this fraction of its distance from the nearer limit.
_RELATIVE_TOLERANCE = 0.1
_VISITED_TAIL_PROBABILITY = 0.001
_TYPICAL_TAIL_PROBABILITY = 0.025  # excludes a rare excursion towards the barrier
# A chain that strays by this many links, and by half of that distance, does not return.
_MIN_ESCAPE_LINKS = 200
_HISTOGRAM_BIN_COUNT = 20
_MIN_PHASE_DEPTH = 1.0
_MIN_ROOT_DIFFERENCE = 3.0  # the square root of a bin's count has a standard deviation of 0.5
_MIN_PHASE_PROBABILITY = 0.01


@dataclass(frozen=True, eq=False)
class Sample:
    """The counts of one run at `parameters`, which are (θ̄, α)."""

    parameters: Array
    counts: Array  # (k, 2): links and triangles
    scores: Array  # (k, 2): control variates, whose expected values are zero
    observed_counts: Array
    max_counts: Array  # of the complete graph

    @cached_property
    def _score_projection(self) -> Array:
        """The (2, k) matrix that gives the coefficients of a regression on the scores."""
        centered = self.scores - self.scores.mean(axis=0)
        return np.asarray(np.linalg.pinv(centered.T @ centered, hermitian=True) @ centered.T)

    @property
    def weights(self) -> Array:
        """Nearly equal weights of the records, which sum to 1 and give the scores a zero mean."""
        return np.asarray(1 / len(self.scores) - self.scores.mean(axis=0) @ self._score_projection)

    @cached_property
    def mean_counts(self) -> Array:
        """The mean link and triangle counts, corrected by the control variates."""
        return np.asarray(np.maximum(self.weights @ self.counts, 0))

    def subtract_scores(self, series: Array) -> Array:
        """Return the part of each row of `series` that the scores do not explain."""
        return np.asarray(series - series @ self._score_projection.T @ self.scores.T)

    def _covers_observed(self, counts: Array, tail_probability: float) -> Array:
        """Return whether each observed count is near the central quantile range of `counts`."""
        tolerance = _RELATIVE_TOLERANCE * np.minimum(
            self.observed_counts, self.max_counts - self.observed_counts
        )
        low, high = np.quantile(counts, [tail_probability, 1 - tail_probability], axis=0)
        return np.asarray(
            abs(self.observed_counts.clip(low, high) - self.observed_counts) <= tolerance
        )

    @cached_property
    def keeps_density(self) -> bool:
        """Whether the chain still visits the observed link count in its last quarter."""
        last_counts = self.counts[3 * len(self.counts) // 4 :]
        return bool(self._covers_observed(last_counts, _VISITED_TAIL_PROBABILITY)[0])

    @property
    def resembles_observed(self) -> bool:
        """Whether it keeps the density, and both observed counts are typical of the whole run."""
        is_typical = self._covers_observed(self.counts, _TYPICAL_TAIL_PROBABILITY).all()
        return self.keeps_density and bool(is_typical)

    @property
    def has_two_phases(self) -> bool:
        """Whether the chain alternates between two separate ranges of link counts."""
        link_counts = self.counts[:, 0].astype(int)
        bin_width = np.ptp(link_counts) // _HISTOGRAM_BIN_COUNT + 1
        histogram = np.bincount((link_counts - link_counts.min()) // bin_width)
        wells = find_wells(-np.log1p(histogram), _MIN_PHASE_DEPTH)
        if wells is None:
            return False
        minor_count = min(histogram[: wells.top].sum(), histogram[wells.top + 1 :].sum())
        sparse_root, top_root, dense_root = np.sqrt(histogram[list(wells)])
        is_significant = min(sparse_root, dense_root) - top_root > _MIN_ROOT_DIFFERENCE
        return bool(is_significant and minor_count > _MIN_PHASE_PROBABILITY * len(link_counts))


class Sampler:
    """Runs independent chains that start from the graph `adjacency`."""

    def __init__(self, adjacency: Array, seed: int, stop: Stop) -> None:
        self.n = len(adjacency)
        self._adjacency = adjacency
        self._seed = seed
        self._stop = stop
        self._chain_count = 0
        self.pair_counts = self._create_chain(0).tabulate_pairs()
        linked_counts = self.pair_counts[1]
        triangle_count = linked_counts @ np.arange(self.n) // 3
        self.observed_counts = np.array([linked_counts.sum(), triangle_count], float)
        self.max_counts = np.array([math.comb(self.n, 2), math.comb(self.n, 3)], float)

    def sample_counts(self, parameters: Array, sweeps: int) -> Sample:
        """Run `sweeps` after a burn-in. A chain that escapes gives only its last counts."""
        theta, alpha = parameters = parameters.clip(
            [-MAX_THETA, -MAX_ALPHA], [MAX_THETA, MAX_ALPHA]
        )
        chain = self._create_chain(theta)
        link_count, pair_count = self.observed_counts[0], self.max_counts[0]
        max_change = _MIN_ESCAPE_LINKS + min(link_count, pair_count - link_count) / 2
        burn_in_count = (BURN_IN_SWEEPS + sweeps // 20) // SWEEPS_PER_RECORD
        total_count = burn_in_count + sweeps // SWEEPS_PER_RECORD
        records = np.empty((0, 4))
        with chain.track_sweeps(total_count * SWEEPS_PER_RECORD, self._stop) as progress_counter:
            while len(records) < total_count:
                block_size = min(len(records) + 1, total_count - len(records))
                block = chain.record_scores(alpha, block_size, self._stop, progress_counter)
                records = np.concatenate([records, block])
                if abs(records[-1, 0] - link_count) > max_change:
                    burn_in_count = len(records) - 1
                    break
        counts, scores = np.hsplit(records[burn_in_count:], 2)
        return Sample(parameters, counts, scores, self.observed_counts, self.max_counts)

    def _create_chain(self, theta: float) -> FitChain:
        self._chain_count += 1
        model = Model(self.n, theta=theta, sigma=0)
        return FitChain(
            model, start=self._adjacency, seed=self._seed, segment_index=self._chain_count
        )
