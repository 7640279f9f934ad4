"""Independent scans of the link count, and the free energy that they give together.

Half of the scans ascend from the empty graph, and half descend from the complete one. Where the
links can gather into a dense core, the graph lags behind its link count, and the two directions err
in opposite ways. The weights of the empty and the complete graph are known exactly, so the estimate
is reliable from each end up to the link count at which the directions diverge.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import logsumexp

from explorer.core.array_types import Array
from explorer.core.parallel import run_batches
from explorer.core.seeding import resolve_seed
from explorer.core.stop import Stop
from explorer.core.validation import validate_integer
from explorer.strauss.free_energy.window_kernel import scan_windows
from explorer.strauss.model import Model
from explorer.strauss.simulation.chain import MAX_SWEEPS, Chain, compute_exp_rewards
from explorer.strauss.simulation.metropolis_kernel import BLOCK_SIZE

MAX_FREE_ENERGY_NODES = 100

_MAX_DEVIATION = 2.0  # of a converged estimate, and also its greatest standard error
_MIN_RUNS = 4
_MAX_RUNS = 1000
# By default a run has about this many steps, within the two limits on the sweeps in a window.
_DEFAULT_RUN_STEPS = 25_000_000
_MIN_DEFAULT_SWEEPS = 4
_MAX_DEFAULT_SWEEPS = 5000
_MAX_UNCONVERGED_PROBABILITY = 1e-3  # above it, the normalization is unknown


@dataclass(frozen=True)
class ScanPlan:
    """The validated settings of the scans."""

    model: Model
    runs: int
    sweeps: int
    replica: int
    seed: int

    @classmethod
    def from_arguments(
        cls, model: Model, runs: int, sweeps: int | None, replica: int, seed: int | None
    ) -> Self:
        """Validate the arguments of `estimate_free_energy`, and fill in their defaults."""
        if model.n > MAX_FREE_ENERGY_NODES:
            raise ValueError(
                f"model.n must be at most {MAX_FREE_ENERGY_NODES} to simulate the free energy; got "
                f"{model.n:,}. mean_field_free_energy and equal_area take any n."
            )
        if validate_integer("runs", runs, _MIN_RUNS, _MAX_RUNS) % 2:
            raise ValueError(f"runs must be even, as half go in each direction; got {runs}.")
        if sweeps is None:
            sweeps = _DEFAULT_RUN_STEPS // model.n_pairs**2
            sweeps = min(max(sweeps, _MIN_DEFAULT_SWEEPS), _MAX_DEFAULT_SWEEPS)
        return cls(
            model,
            int(runs),
            validate_integer("sweeps", sweeps, 1, MAX_SWEEPS),
            validate_integer("replica", replica, 0),
            resolve_seed(seed),
        )

    @property
    def attrs(self) -> dict[str, Any]:
        """The metadata of a result."""
        settings = {name: getattr(self, name) for name in ("runs", "sweeps", "replica", "seed")}
        return self.model.attrs | settings


class Estimate(NamedTuple):
    """The scans at one α. The last axis of each array is the link count."""

    curves: Array  # −ln P(m) from each run, converged or not
    triangle_means: Array  # from each run
    deviation: Array  # of either direction from the mean of both, since the nearer reliable end

    @property
    def free_energy(self) -> Array:
        """The normalized mean of `curves`."""
        return normalize_curves(self.curves.mean(axis=0))

    @property
    def error(self) -> Array:
        """The standard error of `free_energy`."""
        return estimate_error(self.curves, self.deviation)

    @property
    def is_converged(self) -> Array:
        """Whether the estimate at each link count may be reported."""
        is_converged = np.maximum(self.deviation, self.error) <= _MAX_DEVIATION
        unconverged_probability = np.exp(-self.free_energy[~is_converged]).sum()
        return np.asarray(is_converged & (unconverged_probability < _MAX_UNCONVERGED_PROBABILITY))

    def shift_alpha(self, change: Array | float) -> Estimate:
        """Extrapolate to α + `change`, to first order."""
        return self._replace(curves=normalize_curves(self.curves - change * self.triangle_means))


class _ScanTask(NamedTuple):
    alpha: float
    length_fraction: float
    run_index: int
    round_index: int


class _ScanningChain(Chain):
    def scan(self, task: _ScanTask, sweeps: int, stop: Stop) -> tuple[Array, Array]:
        """Return the slope in each window, and the mean triangle count at each link count."""
        n, pair_count = self.model.n, self.model.n_pairs
        costs = self.model.compute_pair_costs(self.replica)
        is_ascending = not self._rows.any()
        if is_ascending:
            first_slope = -logsumexp(-costs)
        else:
            first_slope = logsumexp(costs - task.alpha * (n - 2))
        # Near either end few proposals stay in the window, so it takes more steps.
        p = (np.arange(pair_count) + 0.5) / pair_count
        step_counts = task.length_fraction * sweeps * pair_count / np.sqrt(4 * p * (1 - p))
        slopes = np.full(pair_count, np.nan)
        triangle_sums = np.zeros((2, pair_count + 1))
        scan_windows(
            self._rows,
            int(self._triangle_count[0]),
            self._endpoints,
            self._exp_costs,
            np.exp(-self.model.compute_cost_matrix(self.replica)),
            compute_exp_rewards(n, task.alpha),
            self._rng_state,
            stop.flag,
            np.ceil(step_counts / BLOCK_SIZE).astype(np.int64),
            is_ascending,
            float(first_slope),
            slopes,
            triangle_sums,
        )
        stop.check()
        return slopes, triangle_sums[1] / np.maximum(triangle_sums[0], 1)


def run_scans(
    plan: ScanPlan,
    alpha: float,
    *,
    length_fraction: float = 1.0,
    round_index: int = 0,
    n_jobs: int,
    stop: Stop,
) -> Estimate:
    """Run the scans of `plan`, shortened to `length_fraction`. Rounds are independent."""
    tasks = [_ScanTask(alpha, length_fraction, index, round_index) for index in range(plan.runs)]
    results = []
    with stop.track("scanning link counts", plan.runs) as progress_counter:
        for result in run_batches(_run_scan, plan, tasks, n_jobs=n_jobs, stop=stop):
            results.append(result)
            progress_counter[0] += 1
    slopes, triangle_means = map(np.array, zip(*results, strict=True))
    total_cost = plan.model.compute_pair_costs(plan.replica).sum()
    complete_graph_energy = total_cost - alpha * math.comb(plan.model.n, 3)
    return Estimate(
        _integrate_slopes(slopes, complete_graph_energy), triangle_means, _measure_deviation(slopes)
    )


def estimate_error(run_values: Array, deviation: Array | float) -> Array:
    """Return the standard error of the mean of the runs, which are along the first axis.

    The lag of the two directions need not cancel, so half of `deviation` is added in quadrature.
    """
    standard_error = run_values.std(axis=0, ddof=1) / np.sqrt(len(run_values))
    return np.asarray(np.hypot(standard_error, deviation / 2))


def normalize_curves(curves: Array) -> Array:
    """Shift free energies, so that exp(−F) sums to 1 along the last axis."""
    return np.asarray(curves + logsumexp(-curves, axis=-1, keepdims=True))


def _run_scan(plan: ScanPlan, task: _ScanTask, stop: Stop) -> tuple[Array, Array]:
    chain = _ScanningChain(
        plan.model,
        start="full" if task.run_index % 2 else "empty",
        seed=plan.seed,
        replica=plan.replica,
        segment_index=task.round_index * _MAX_RUNS + task.run_index,
    )
    return chain.scan(task, plan.sweeps, stop)


def _integrate_slopes(slopes: Array, total: float) -> Array:
    """Sum each run's slopes, and correct them to sum to `total` where the runs differ most."""
    variances = slopes.var(axis=0) + np.finfo(float).tiny
    excesses = slopes.sum(axis=1, keepdims=True) - total
    corrected = slopes - excesses * (variances / variances.sum())
    return normalize_curves(np.cumulative_sum(corrected, axis=1, include_initial=True))


def _measure_deviation(slopes: Array) -> Array:
    """Return half of the greatest gap between the directions, from the end that makes it least."""
    half_gaps = (slopes[::2].mean(axis=0) - slopes[1::2].mean(axis=0)) / 2
    from_empty, from_complete = (
        np.maximum.accumulate(np.abs(np.cumulative_sum(gaps, include_initial=True)))
        for gaps in (half_gaps, half_gaps[::-1])
    )
    return np.asarray(np.minimum(from_empty, from_complete[::-1]))
