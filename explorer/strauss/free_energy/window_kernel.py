"""The kernel of successive umbrella sampling (Virnau and Müller 2004) in the link count.

Window m confines the Metropolis chain to m or m + 1 links, and multiplies the odds x of a link by a
bias that makes the two counts about equally frequent. The distribution at each count is unchanged.
For any constant w and y = wx, detailed balance gives Bennett's estimator

    w P(m + 1) / P(m) = (M − m) ⟨y / (1 + y)⟩ / ((m + 1) ⟨1 / (1 + y)⟩),

where M is the number of pairs. The first mean is over the absent links at m, and the second over
the present links at m + 1. Every such proposal contributes, whether it is accepted or not.
"""

import math
from typing import Any

import numpy as np

from explorer.core.array_types import Array
from explorer.core.jit.decorators import inline, kernel
from explorer.core.jit.intrinsics import is_stop_requested
from explorer.strauss.simulation.metropolis_kernel import (
    BLOCK_SIZE,
    count_common_neighbors,
    draw_proposals,
    flip_link,
    get_link,
)

# The rows of `sums`. Its columns are the window's lower and upper link count.
_SUM_COUNT = 4
_STEPS, _TRIANGLES, _PROPOSALS, _PROBABILITY = range(_SUM_COUNT)

_MAX_LOG_BIAS = 700.0
_MIN_ODDS = 1e-150  # the odds are clipped to this and its inverse, so that no mean is 0 or NaN
_MAX_EXTRA_BLOCKS = 2000  # a window that takes longer has odds beyond the range of a float64


@inline
def _apply_proposals(
    rows: Array,
    row_words: int,
    state: Array,
    exp_rewards: Array,
    inverse_exp_costs: Array,
    bias: float,
    reference: float,
    proposed_nodes: Array,
    thresholds: Array,
    sums: Array,
) -> None:
    """Accept or reject one block of proposals, and add them to `sums`.

    `state` holds the level, which is 0 at the lower link count and 1 at the upper, and the number
    of triangles. `reference` is the constant w.
    """
    level, triangle_count = np.uint64(state[0]), state[1]
    # Each sum is kept over both levels and over the upper one, so that no step branches.
    upper_steps = triangle_sum = upper_triangle_sum = np.int64(0)
    proposal_count = upper_proposal_count = np.int64(0)
    lower_probability = upper_probability = 0.0
    for step in range(BLOCK_SIZE):
        i = np.uint64(proposed_nodes[2 * step])
        j = np.uint64(proposed_nodes[2 * step + 1])
        old_link = get_link(rows, row_words, i, j)
        is_allowed = np.uint64(old_link == level)  # any other flip would leave the window
        common_count = count_common_neighbors(rows, row_words, i, j)
        reward = exp_rewards[np.uint64(common_count)]
        odds = min(max(reward * reference * inverse_exp_costs[i, j], _MIN_ODDS), 1 / _MIN_ODDS)
        absence_probability = 1 / (1 + odds)
        is_removal = np.int64(is_allowed & level)
        upper_steps += np.int64(level)
        triangle_sum += triangle_count
        upper_triangle_sum += np.int64(level) * triangle_count
        proposal_count += np.int64(is_allowed)
        upper_proposal_count += is_removal
        lower_probability += (np.int64(is_allowed) - is_removal) * odds * absence_probability
        upper_probability += is_removal * absence_probability

        threshold = thresholds[np.uint64(step) + old_link * np.uint64(BLOCK_SIZE)]
        flip = is_allowed & (old_link ^ np.uint64(reward * bias > threshold))
        flip_link(rows, row_words, i, j, flip)
        triangle_count += np.int64((level ^ flip) - level) * common_count
        level ^= flip
    sums[_STEPS, 0] += BLOCK_SIZE - upper_steps
    sums[_STEPS, 1] += upper_steps
    sums[_TRIANGLES, 0] += triangle_sum - upper_triangle_sum
    sums[_TRIANGLES, 1] += upper_triangle_sum
    sums[_PROPOSALS, 0] += proposal_count - upper_proposal_count
    sums[_PROPOSALS, 1] += upper_proposal_count
    sums[_PROBABILITY, 0] += lower_probability
    sums[_PROBABILITY, 1] += upper_probability
    state[0], state[1] = level, triangle_count


@inline
def _estimate_slope(sums: Array, log_reference: float, window: int, pair_count: int) -> Any:
    """Return F(m + 1) − F(m) in the window m, or NaN if a level has had no proposal."""
    up = (pair_count - window) * sums[_PROBABILITY, 0] / sums[_PROPOSALS, 0]
    down = (window + 1) * sums[_PROBABILITY, 1] / sums[_PROPOSALS, 1]
    return log_reference + math.log(down) - math.log(up)


@inline
def _exponentiate(log_bias: float) -> float:
    return math.exp(min(max(log_bias, -_MAX_LOG_BIAS), _MAX_LOG_BIAS))


@kernel
def scan_windows(
    rows: Array,
    triangle_count: int,
    endpoints: Array,
    exp_costs: Array,
    inverse_exp_costs: Array,
    exp_rewards: Array,
    rng_state: Array,
    stop_flag: Array,
    block_counts: Array,
    is_ascending: bool,
    first_slope: float,
    slopes: Array,
    triangle_sums: Array,
) -> None:
    """Sample every window in turn, carrying the graph from one to the next.

    Parameters
    ----------
    rows, endpoints, exp_costs, exp_rewards, rng_state, stop_flag : array
        As in `run_sweeps`, for at most 128 nodes. `rows` is the empty graph if `is_ascending`, or
        else the complete graph.
    triangle_count : int
        The number of triangles in `rows`.
    inverse_exp_costs : float64 array of shape (n, n)
        exp(−θᵢⱼ).
    block_counts : int64 array of shape (n_pairs,)
        The least number of blocks of proposals in each window.
    is_ascending : bool
        Whether the link count increases.
    first_slope : float
        An estimate of the slope in the first window.
    slopes : float64 array of shape (n_pairs,)
        NaN on entry. Written: F(m + 1) − F(m), up to a window that the chain cannot cross.
    triangle_sums : float64 array of shape (2, n_pairs + 1)
        Zero on entry. Written: the steps at each link count, and the sum of their triangle counts.
    """
    pair_count = len(endpoints)
    row_words = 1 if len(rows) == len(exp_rewards) else 2  # bounded, so that popcounts unroll
    proposals = np.empty(BLOCK_SIZE, np.uint32)
    thresholds = np.empty(2 * BLOCK_SIZE)
    uniform_words = np.empty(BLOCK_SIZE, np.uint64)
    nodes = proposals.view(np.uint16)
    sums = np.empty((_SUM_COUNT, 2))
    state = np.array([0, triangle_count])
    exit_level = np.int64(is_ascending)
    slope = first_slope
    for index in range(pair_count):
        window = index if is_ascending else pair_count - 1 - index
        log_reference = log_bias = slope
        state[0] = 1 - exit_level
        for level in range(2):
            for row in range(_SUM_COUNT):
                sums[row, level] = 0.0
        block_count = 0
        while block_count < block_counts[window] or state[0] != exit_level or math.isnan(slope):
            if is_stop_requested(stop_flag):
                return
            if block_count > block_counts[window] + _MAX_EXTRA_BLOCKS:
                return
            draw_proposals(
                rng_state, endpoints, exp_costs, proposals, uniform_words, thresholds, BLOCK_SIZE
            )
            bias, reference = _exponentiate(log_bias), _exponentiate(log_reference)
            _apply_proposals(
                rows,
                row_words,
                state,
                exp_rewards,
                inverse_exp_costs,
                bias,
                reference,
                nodes,
                thresholds,
                sums,
            )
            block_count += 1
            slope = _estimate_slope(sums, log_reference, window, pair_count)
            if sums[_STEPS, exit_level] == 0:  # restart the window with a stronger bias
                log_reference = log_bias = log_bias + 2 * exit_level - 1
                sums[_PROPOSALS, 1 - exit_level] = sums[_PROBABILITY, 1 - exit_level] = 0.0
            elif not math.isnan(slope):
                log_bias = slope
        slopes[window] = slope
        for level in range(2):
            triangle_sums[0, window + level] += sums[_STEPS, level]
            triangle_sums[1, window + level] += sums[_TRIANGLES, level]
