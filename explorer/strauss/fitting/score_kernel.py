"""Metropolis sweeps that also record the score of the pseudolikelihood.

The score has a mean of exactly zero under the model, and follows the link and triangle counts
closely. As a control variate it removes most of the Monte Carlo error of their means.
"""

import numpy as np

from explorer.core.array_types import Array
from explorer.core.jit.decorators import kernel
from explorer.core.jit.intrinsics import is_stop_requested
from explorer.strauss.simulation.metropolis_kernel import (
    COLUMN_COUNT,
    run_sweeps,
    tabulate_pairs,
)

SWEEPS_PER_RECORD = 2  # about one autocorrelation time, and a record costs half a sweep


@kernel
def record_scores(
    rows: Array,
    triangle_count: Array,
    endpoints: Array,
    exp_costs: Array,
    exp_rewards: Array,
    rng_state: Array,
    stop_flag: Array,
    progress_counter: Array,
    records: Array,
) -> None:
    """Run `SWEEPS_PER_RECORD` sweeps for each row of `records`.

    Parameters
    ----------
    rows, triangle_count, endpoints, exp_costs, exp_rewards, rng_state, stop_flag, progress_counter
        As in `run_sweeps`. All costs are equal.
    records : float64 array of shape (k, 4)
        Zero on entry. Written: the links, the triangles, and the sums over the pairs of s − p and
        of c (s − p). There s is the link, c its common neighbors, and p its probability given c.
    """
    n = len(exp_rewards)
    sweep_counts = np.zeros((SWEEPS_PER_RECORD, COLUMN_COUNT), np.int64)
    pair_counts = np.zeros((2, n), np.int64)
    for record in records:
        run_sweeps(
            rows,
            triangle_count,
            endpoints,
            exp_costs,
            exp_rewards,
            rng_state,
            stop_flag,
            progress_counter,
            sweep_counts,
        )
        if is_stop_requested(stop_flag):
            return
        tabulate_pairs(rows, endpoints, pair_counts)
        write_record(pair_counts, triangle_count, exp_costs, exp_rewards, record)


@kernel
def write_record(
    pair_counts: Array, triangle_count: Array, exp_costs: Array, exp_rewards: Array, record: Array
) -> None:
    """Write one row of the `records` of `record_scores`, and zero the graph's `pair_counts`."""
    record[1] = triangle_count[0]
    for common_count in range(len(exp_rewards)):
        unlinked, linked = pair_counts[0, common_count], pair_counts[1, common_count]
        pair_counts[0, common_count] = pair_counts[1, common_count] = 0
        reward = exp_rewards[common_count]
        residual = linked - (linked + unlinked) * (reward / (reward + exp_costs[0]))
        record[0] += linked
        record[2] += residual
        record[3] += common_count * residual
