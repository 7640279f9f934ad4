"""The chain of a fit, whose costs are equal. It runs a large sparse graph with its own kernels."""

import numpy as np

from explorer.core.array_types import Array
from explorer.core.stop import Stop
from explorer.strauss.fitting import score_kernel, sparse_kernel
from explorer.strauss.fitting.distance_kernel import count_distances
from explorer.strauss.simulation.chain import Chain, compute_exp_rewards

MIN_SPARSE_NODES = 200
# Of the steps. A candidate takes about eight times as long as a step of the general kernel.
_MAX_CANDIDATE_FRACTION = 0.1
_MAX_SPARSE_DENSITY = 0.1


class FitChain(Chain):
    """A `Chain` for a model with σ = 0."""

    def _count_degrees(self) -> Array:
        degrees: Array = np.bitwise_count(self._rows).reshape(self.model.n, -1).sum(axis=1)
        return degrees.astype(np.int64)

    def _is_sparse(self, alpha: float | None = None) -> bool:
        """Return whether the sparse kernels are faster, to tabulate or to sweep at `alpha`."""
        n = self.model.n
        if n < MIN_SPARSE_NODES:
            return False
        degrees = self._count_degrees()
        density = degrees.mean() / n
        if alpha is None:
            return bool(density < _MAX_SPARSE_DENSITY)
        max_log_odds = min(max(alpha, 0) * degrees.max() - self.model.theta, 0)
        return bool(density + np.exp(max_log_odds) < _MAX_CANDIDATE_FRACTION)

    def tabulate_pairs(self) -> Array:
        if not self._is_sparse():
            return super().tabulate_pairs()
        pair_counts = np.zeros((2, self.model.n), np.int64)
        sparse_kernel.tabulate_sparse_pairs(self._rows, pair_counts)
        return pair_counts

    def count_statistics(self) -> Array:
        """Return a histogram of n bins for the degrees, the shared partners and the distances."""
        distance_counts = np.zeros(self.model.n, np.int64)
        count_distances(self._rows, distance_counts)
        degree_counts = np.bincount(self._count_degrees(), minlength=self.model.n)
        return np.array([degree_counts, self.tabulate_pairs()[1], distance_counts // 2])

    def skip_sweeps(self, alpha: float, sweeps: int, stop: Stop, progress_counter: Array) -> None:
        """Advance the chain as `run_sweeps` does, but record nothing."""
        if self.model.n < MIN_SPARSE_NODES:
            self.run_sweeps(alpha, sweeps, stop, progress_counter)
            return
        exp_rewards = compute_exp_rewards(self.model.n, alpha)
        for _ in range(sweeps):
            if not self._is_sparse(alpha):
                self.run_sweeps(alpha, 1, stop, progress_counter)
                continue
            sparse_kernel.run_sparse_sweep(
                self._rows,
                self._triangle_count,
                self._exp_costs[0],
                exp_rewards,
                self._rng_state,
                stop.flag,
            )
            stop.check()
            progress_counter[0] += self.model.n_pairs

    def record_scores(
        self, alpha: float, record_count: int, stop: Stop, progress_counter: Array
    ) -> Array:
        """Advance the chain, and return the `records` of `score_kernel.record_scores`."""
        records = np.zeros((record_count, 4))
        exp_rewards = compute_exp_rewards(self.model.n, alpha)
        if self._is_sparse():
            for record in records:
                self.skip_sweeps(alpha, score_kernel.SWEEPS_PER_RECORD, stop, progress_counter)
                score_kernel.write_record(
                    self.tabulate_pairs(),
                    self._triangle_count,
                    self._exp_costs,
                    exp_rewards,
                    record,
                )
            return records
        score_kernel.record_scores(
            self._rows,
            self._triangle_count,
            self._endpoints,
            self._exp_costs,
            exp_rewards,
            self._rng_state,
            stop.flag,
            progress_counter,
            records,
        )
        stop.check()
        return records
