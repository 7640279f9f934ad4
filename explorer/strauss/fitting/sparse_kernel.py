"""Metropolis sweeps with equal costs that skip the steps which a sparse graph must reject.

Adding a link is accepted if a uniform u is below its odds, which the highest degree bounds. So only
a step that picks a link, or has u below that bound, can change the graph. The number of steps to
the next such *candidate* is geometric. Drawing it gives exactly the chain of `metropolis_kernel`.
"""

import math
from typing import Any

import numpy as np

from explorer.core.array_types import Array
from explorer.core.jit.bit_sets import append_set_bits
from explorer.core.jit.decorators import inline, kernel
from explorer.core.jit.intrinsics import is_stop_requested, multiply_high
from explorer.core.jit.xoshiro import draw_word, load_state, store_state
from explorer.strauss.simulation.metropolis_kernel import (
    convert_to_uniform,
    count_common_neighbors,
    draw_sweep_length,
    flip_link,
    get_link,
)

_ONE = np.uint64(1)


@inline
def list_bits(words: Array, first_word: Any, word_count: int, indices: Array) -> int:
    """Write to `indices` the set bits of `word_count` words, and return their number."""
    count = np.uint64(0)
    for word in range(np.uint64(word_count)):
        count = append_set_bits(words[np.uint64(first_word) + word], word, indices, count)
    return int(np.int64(count))


@inline
def _list_links(rows: Array, links: Array, degrees: Array, neighbors: Array) -> tuple[int, int]:
    """Write `links` and `degrees`. Return the number of links and the highest degree."""
    row_words = len(rows) // len(degrees)
    link_count = max_degree = 0
    for i in range(len(degrees)):
        degrees[i] = list_bits(rows, i * row_words, row_words, neighbors)
        max_degree = max(max_degree, degrees[i])
        for index in range(degrees[i]):
            if neighbors[index] > i:
                links[link_count, 0], links[link_count, 1] = i, neighbors[index]
                link_count += 1
    return link_count, max_degree


@kernel
def run_sparse_sweep(
    rows: Array,
    triangle_count: Array,
    exp_cost: float,
    exp_rewards: Array,
    rng_state: Array,
    stop_flag: Array,
) -> None:
    """Run one sweep.

    Parameters
    ----------
    rows, triangle_count, exp_rewards, rng_state, stop_flag
        As in `metropolis_kernel.run_sweeps`.
    exp_cost : float
        exp(θ) for every pair.
    """
    n = len(exp_rewards)
    row_words = len(rows) // n
    pair_count = n * (n - 1) // 2
    links = np.empty((pair_count, 2), np.uint16)  # pages that are never written take no memory
    degrees = np.empty(n, np.int64)
    # `max_degree` stays a bound if it only grows.
    link_count, max_degree = _list_links(rows, links, degrees, np.empty(n, np.int64))
    step_count = draw_sweep_length(rng_state, pair_count)
    state = load_state(rng_state)
    step = 0.0
    while not is_stop_requested(stop_flag):
        max_odds = min(max(exp_rewards[0], exp_rewards[max_degree]) / exp_cost, 1.0)
        weight = link_count + max_odds * (pair_count - link_count)  # the expected candidate pairs
        state, word = draw_word(state)
        step += 1 + np.floor(math.log(convert_to_uniform(word)) / np.log1p(-weight / pair_count))
        if step > step_count:
            break
        state, word = draw_word(state)
        position = convert_to_uniform(word) * weight
        state, word = draw_word(state)
        if position < link_count:
            index = int(position)
            i, j = np.uint64(links[index, 0]), np.uint64(links[index, 1])
            common_count = count_common_neighbors(rows, row_words, i, j)
            if convert_to_uniform(word) * exp_rewards[common_count] >= exp_cost:
                continue
            link_count -= 1
            links[index, 0], links[index, 1] = links[link_count, 0], links[link_count, 1]
            change = -1
        else:
            threshold = convert_to_uniform(word) * max_odds * exp_cost
            i = j = np.uint64(0)
            while i == j or get_link(rows, row_words, i, j):
                state, word = draw_word(state)
                i = multiply_high(word, np.uint64(n))
                j = multiply_high(word * np.uint64(n), np.uint64(n))
            if threshold >= max(exp_rewards[0], exp_rewards[min(degrees[i], degrees[j])]):
                continue  # without reading the rows
            common_count = count_common_neighbors(rows, row_words, i, j)
            if threshold >= exp_rewards[common_count]:
                continue
            links[link_count, 0], links[link_count, 1] = i, j
            link_count += 1
            change = 1
        flip_link(rows, row_words, i, j, _ONE)
        triangle_count[0] += change * common_count
        degrees[i] += change
        degrees[j] += change
        max_degree = max(max_degree, degrees[i], degrees[j])
    store_state(rng_state, state)


@kernel
def tabulate_sparse_pairs(rows: Array, pair_counts: Array) -> None:
    """Do what `metropolis_kernel.tabulate_pairs` does, in a time that grows with the two-stars."""
    n = pair_counts.shape[1]
    row_words = len(rows) // n
    starts = np.zeros(n + 1, np.int64)
    neighbors = np.empty(n * n, np.uint16)
    for i in range(n):
        starts[i + 1] = starts[i] + list_bits(
            rows, i * row_words, row_words, neighbors[starts[i] :]
        )
    common_counts = np.zeros(n, np.int64)
    reached = np.empty(n + 1, np.int64)
    pair_counts[0, 0] += (n * (n - 1) - starts[n]) // 2
    pair_counts[1, 0] += starts[n] // 2
    for i in range(n):
        reached_count = 0
        for middle in neighbors[starts[i] : starts[i + 1]]:
            index = starts[middle]
            while neighbors[index] < i:  # the list is sorted, and has i
                reached[reached_count] = neighbors[index]
                reached_count += common_counts[neighbors[index]] == 0
                common_counts[neighbors[index]] += 1
                index += 1
        for j in reached[:reached_count]:
            link = get_link(rows, row_words, np.uint64(i), np.uint64(j))
            pair_counts[link, 0] -= 1
            pair_counts[link, common_counts[j]] += 1
            common_counts[j] = 0
