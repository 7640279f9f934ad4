"""The Metropolis kernel.

A step picks a pair uniformly and proposes to flip its link. With c common neighbors, the odds of
the link are x = exp(αc) / exp(θᵢⱼ). For a uniform u, an absent link is added if u < x, and a
present one is removed if u < 1/x. In both cases the link is present afterwards if exp(αc) exceeds
an acceptance threshold that can be drawn in advance: u exp(θᵢⱼ) if the link was absent, and
exp(θᵢⱼ) / u if it was present. Adjacency rows are bit sets, so c is an AND and a popcount.

Each step uses one random 64-bit word. In its 128-bit product with the number of pairs, the upper
half is the pair's index and the lower half is u, with at least 40 random bits.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from scipy.spatial.distance import squareform

from explorer.core.array_types import Array, allocate_aligned_zeros
from explorer.core.jit.bit_sets import BIT_MASK, WORD_SHIFT
from explorer.core.jit.decorators import inline, kernel
from explorer.core.jit.intrinsics import is_stop_requested, multiply_high, popcount
from explorer.core.jit.xoshiro import draw_word, load_state, store_state

BLOCK_SIZE = 1024  # proposals drawn in advance, so that their cache misses overlap
_WORD_BITS = 64
_WORDS_PER_CACHE_LINE = 8
_ENDPOINT_BITS = 16
_ENDPOINT_MASK = 2**_ENDPOINT_BITS - 1

_ONE = np.uint64(1)  # numba promotes a mix of uint64 and int64 to a signed or float type

# The columns of `sweep_counts`.
COLUMN_COUNT = 5
_LINKS, _TWO_STARS, _TRIANGLES, _ACCEPTED, _STEPS = range(COLUMN_COUNT)


def pack_rows(adjacency: Array) -> Array:
    """Pack a boolean (n, n) matrix into a flat uint64 array of n * row_words words.

    A row occupies one word, two words, or a whole number of aligned cache lines.
    """
    n = len(adjacency)
    row_words = math.ceil(n / _WORD_BITS)
    if row_words > 2:
        row_words = _WORDS_PER_CACHE_LINE * math.ceil(row_words / _WORDS_PER_CACHE_LINE)
    rows = allocate_aligned_zeros(n * row_words, "<u8")
    packed = np.packbits(adjacency, axis=1, bitorder="little")
    rows.view(np.uint8).reshape(n, -1)[:, : packed.shape[1]] = packed
    return rows


def unpack_rows(rows: Array, n: int) -> Array:
    """Return the boolean (n, n) matrix that `pack_rows` packed."""
    packed = rows.view(np.uint8).reshape(n, -1)
    return np.unpackbits(packed, axis=1, count=n, bitorder="little").view(bool)


def pack_endpoints(n: int) -> Array:
    """Return a uint32 for each pair i < j, with i in the low 16 bits and j in the high 16 bits."""
    nodes = np.arange(n, dtype=np.uint32)
    return np.asarray(squareform(nodes[:, None] | (nodes << _ENDPOINT_BITS), checks=False))


@intrinsic
def _count_common_bits(_typing_context: Any, rows: Any, offset_i: Any, offset_j: Any) -> Any:
    """Count the bits set in both of two cache lines of `rows`, which start at these word offsets.

    numba does not generate this vector code from a loop.
    """

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        line_type = ir.VectorType(ir.IntType(_WORD_BITS), _WORDS_PER_CACHE_LINE)
        data = context.make_array(signature.args[0])(context, builder, args[0]).data

        def load_line(offset: Any) -> Any:
            address = builder.bitcast(builder.gep(data, [offset]), line_type.as_pointer())
            return builder.load(address, align=8, typ=line_type)

        def call_llvm_intrinsic(name: str, return_type: Any, line: Any) -> Any:
            function_type = ir.FunctionType(return_type, [line_type])
            function = cgutils.get_or_insert_function(builder.module, function_type, name)
            return builder.call(function, [line])

        common_bits = builder.and_(load_line(args[1]), load_line(args[2]))
        counts = call_llvm_intrinsic("llvm.ctpop.v8i64", line_type, common_bits)
        return call_llvm_intrinsic("llvm.vector.reduce.add.v8i64", line_type.element, counts)

    return types.int64(rows, types.uint64, types.uint64), generate_code


@inline
def count_common_neighbors(rows: Array, row_words: int, i: Any, j: Any) -> Any:
    """Count the neighbors that the nodes `i` and `j`, both uint64, have in common."""
    offset_i = i * np.uint64(row_words)
    offset_j = j * np.uint64(row_words)
    count = 0
    if row_words < _WORDS_PER_CACHE_LINE:
        for word in range(row_words):
            count += popcount(rows[offset_i + np.uint64(word)] & rows[offset_j + np.uint64(word)])
    else:
        for word in range(0, row_words, _WORDS_PER_CACHE_LINE):
            count += _count_common_bits(
                rows, offset_i + np.uint64(word), offset_j + np.uint64(word)
            )
    return count


@inline
def _get_word_index(row_words: int, i: Any, j: Any) -> Any:
    return i * np.uint64(row_words) + (j >> WORD_SHIFT if row_words > 1 else np.uint64(0))


@inline
def get_link(rows: Array, row_words: int, i: Any, j: Any) -> Any:
    """Return a uint64 that is 1 if the nodes `i` and `j`, both uint64, are linked, or else 0."""
    return (rows[_get_word_index(row_words, i, j)] >> (j & BIT_MASK)) & _ONE


@inline
def flip_link(rows: Array, row_words: int, i: Any, j: Any, flip: Any) -> None:
    """Flip the link of `i` and `j` if `flip` is 1, and not if it is 0. All three are uint64."""
    index_ij = _get_word_index(row_words, i, j)
    index_ji = _get_word_index(row_words, j, i)
    word_ji = rows[index_ji]
    rows[index_ij] ^= flip << (j & BIT_MASK)
    rows[index_ji] = word_ji ^ (flip << (i & BIT_MASK))


@inline
def convert_to_uniform(word: Any) -> Any:
    """Convert a random uint64 to a uniform float up to 1, which is never 0."""
    return np.int64(word >> _ONE | _ONE) * 2.0**-63


@inline
def draw_proposals(
    rng_state: Array,
    endpoints: Array,
    exp_costs: Array,
    proposals: Array,
    uniform_words: Array,
    thresholds: Array,
    step_count: int,
) -> None:
    """Draw `step_count` pairs, and the two acceptance thresholds of each.

    The first three arrays are as in `run_sweeps`. The others are written.

    Parameters
    ----------
    proposals : uint32 array of shape (BLOCK_SIZE,)
        The packed endpoints of each step's pair.
    uniform_words : uint64 array of shape (BLOCK_SIZE,)
        A work array for the bits of u.
    thresholds : float64 array of shape (2 * BLOCK_SIZE,)
        The first half applies if the link is absent, and the second half if it is present.
    """
    state = load_state(rng_state)
    pair_count = np.uint64(len(endpoints))
    for step in range(step_count):
        state, word = draw_word(state)
        pair_index = multiply_high(word, pair_count)
        proposals[step] = endpoints[pair_index]
        thresholds[step] = exp_costs[pair_index]
        uniform_words[step] = word * pair_count
    store_state(rng_state, state)
    for step in range(step_count):  # a separate loop, so that it vectorizes
        exp_cost = thresholds[step]
        uniform = convert_to_uniform(uniform_words[step])
        thresholds[step] = exp_cost * uniform
        thresholds[BLOCK_SIZE + step] = exp_cost / uniform


@inline
def draw_sweep_length(rng_state: Array, pair_count: int) -> Any:
    """Return `pair_count` steps, varied by ±1 at random to make the chain aperiodic.

    If every flip is accepted, as at α = θ̄ = σ = 0, a fixed even length preserves the parity of the
    link count.
    """
    state, word = draw_word(load_state(rng_state))
    store_state(rng_state, state)
    return pair_count - 1 + popcount(word & np.uint64(0b11))


@inline
def _apply_proposals(
    rows: Array,
    row_words: int,
    reward_bits: Array,
    proposed_nodes: Array,
    threshold_bits: Array,
    step_count: int,
) -> tuple[Any, Any]:
    """Accept or reject each proposal without branching, and update `rows`.

    `reward_bits` and `threshold_bits` are int64 views of `exp_rewards` and `thresholds`.
    `proposed_nodes` is a uint16 view of `proposals`. Returns the number of accepted flips and the
    change in the number of triangles.
    """
    accepted_count = np.int64(0)
    triangle_change = np.int64(0)
    for step in range(step_count):
        i = np.uint64(proposed_nodes[2 * step])
        j = np.uint64(proposed_nodes[2 * step + 1])
        common_count = count_common_neighbors(rows, row_words, i, j)
        old_link = get_link(rows, row_words, i, j)
        threshold = threshold_bits[np.uint64(step) + old_link * np.uint64(BLOCK_SIZE)]
        new_link = np.uint64(reward_bits[np.uint64(common_count)] > threshold)
        flip = old_link ^ new_link
        flip_link(rows, row_words, i, j, flip)
        accepted_count += np.int64(flip)
        triangle_change += np.int64(new_link - old_link) * common_count
    return accepted_count, triangle_change


@kernel
def tabulate_pairs(rows: Array, endpoints: Array, pair_counts: Array) -> None:
    """Count the pairs of a graph by their link and their number of common neighbors.

    Parameters
    ----------
    rows : uint64 array of shape (n * row_words,)
        The graph, from `pack_rows`.
    endpoints : uint32 array of shape (n_pairs,)
        From `pack_endpoints`.
    pair_counts : int64 array of shape (2, n)
        Incremented at [0, c] for each unlinked pair with c common neighbors, and at [1, c] for
        each linked one.
    """
    row_words = len(rows) // pair_counts.shape[1]
    for pair in endpoints:
        i = np.uint64(pair & _ENDPOINT_MASK)
        j = np.uint64(pair >> _ENDPOINT_BITS)
        common_count = np.uint64(count_common_neighbors(rows, row_words, i, j))
        pair_counts[get_link(rows, row_words, i, j), common_count] += 1


@kernel
def run_sweeps(
    rows: Array,
    triangle_count: Array,
    endpoints: Array,
    exp_costs: Array,
    exp_rewards: Array,
    rng_state: Array,
    stop_flag: Array,
    progress_counter: Array,
    sweep_counts: Array,
) -> None:
    """Run one sweep for each row of `sweep_counts`.

    Parameters
    ----------
    rows : uint64 array of shape (n * row_words,)
        Updated: the graph, from `pack_rows`.
    triangle_count : int64 array of shape (1,)
        Updated: the number of triangles in the graph.
    endpoints : uint32 array of shape (n_pairs,)
        From `pack_endpoints`.
    exp_costs : float64 array of shape (n_pairs,)
        exp(θᵢⱼ) for each pair.
    exp_rewards : float64 array of shape (n,)
        exp(αc) for each number c of common neighbors.
    rng_state : uint64 array of shape (4,)
        Updated: the xoshiro256++ state.
    stop_flag : uint8 array of shape (1,)
        If it is set, the kernel returns before the next block of steps.
    progress_counter : float64 array of shape (1,)
        Incremented by the number of steps.
    sweep_counts : int64 array of shape (sweeps, COLUMN_COUNT)
        Zero on entry. Written: the links, two-stars and triangles after each sweep, and the sweep's
        accepted flips and steps.
    """
    row_words = len(rows) // len(exp_rewards)
    proposals = np.empty(BLOCK_SIZE, np.uint32)
    thresholds = np.empty(2 * BLOCK_SIZE)
    uniform_words = np.empty(BLOCK_SIZE, np.uint64)
    proposed_nodes = proposals.view(np.uint16)
    # Positive floats have the same order as their bit patterns, and integers compare faster.
    reward_bits = exp_rewards.view(np.int64)
    threshold_bits = thresholds.view(np.int64)
    for counts in sweep_counts:
        counts[_STEPS] = draw_sweep_length(rng_state, len(endpoints))
        for block_start in range(0, counts[_STEPS], BLOCK_SIZE):
            if is_stop_requested(stop_flag):
                return
            step_count = min(BLOCK_SIZE, counts[_STEPS] - block_start)
            draw_proposals(
                rng_state, endpoints, exp_costs, proposals, uniform_words, thresholds, step_count
            )
            # A constant row width lets the compiler unroll the popcounts.
            if row_words == 1:
                accepted_count, triangle_change = _apply_proposals(
                    rows, 1, reward_bits, proposed_nodes, threshold_bits, step_count
                )
            elif row_words == 2:
                accepted_count, triangle_change = _apply_proposals(
                    rows, 2, reward_bits, proposed_nodes, threshold_bits, step_count
                )
            elif row_words == _WORDS_PER_CACHE_LINE:
                accepted_count, triangle_change = _apply_proposals(
                    rows,
                    _WORDS_PER_CACHE_LINE,
                    reward_bits,
                    proposed_nodes,
                    threshold_bits,
                    step_count,
                )
            else:
                accepted_count, triangle_change = _apply_proposals(
                    rows, row_words, reward_bits, proposed_nodes, threshold_bits, step_count
                )
            counts[_ACCEPTED] += accepted_count
            triangle_count[0] += triangle_change
            progress_counter[0] += step_count

        degree_sum = 0
        ordered_two_star_count = 0
        for node in range(len(exp_rewards)):
            degree = count_common_neighbors(rows, row_words, np.uint64(node), np.uint64(node))
            degree_sum += degree
            ordered_two_star_count += degree * (degree - 1)
        counts[_LINKS] = degree_sum // 2
        counts[_TWO_STARS] = ordered_two_star_count // 2
        counts[_TRIANGLES] = triangle_count[0]
