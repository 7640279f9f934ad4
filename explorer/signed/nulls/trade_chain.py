"""The `stp-exact` chain of a nearly complete graph: Curveball trades on a bit matrix.

`worm_kernels` defines a trade. On bit sets it resamples the edges of two nodes at a few cycles for
each, which is about ten times faster than a worm flips them.
"""

from typing import Any

import numpy as np

from explorer.core.array_types import Array
from explorer.core.jit.bit_sets import BIT_MASK, WORD_SHIFT, append_set_bits
from explorer.core.jit.decorators import inline, kernel
from explorer.core.jit.intrinsics import count_trailing_zeros, is_stop_requested, popcount
from explorer.core.jit.xoshiro import XoshiroState, draw_below, draw_word, load_state, store_state
from explorer.core.stop import Stop
from explorer.signed.nulls.free_graph import FreeGraph

_ONE = np.uint64(1)  # numba promotes a mix of uint64 and int64 to a signed or float type


def sample_by_trades(
    graph: FreeGraph,
    initial_words: Array,
    trade_count: int,
    sample_count: int,
    burn_in: int,
    rng_state: Array,
    stop: Stop,
    counter: Array,
) -> Array:
    """Return sign words as `SignChain.sample_sign_words` does, with `trade_count` trades for each.

    The chain starts at the signs in bit 0 of `initial_words`.
    """
    sign_words = initial_words.copy()
    _run_trades(
        graph.endpoints,
        graph.node_count,
        sign_words,
        trade_count,
        sample_count,
        burn_in,
        rng_state,
        stop.flag,
        counter,
    )
    stop.check()
    return sign_words


@inline
def _toggle_bit(words: Array, index: Any, bit: Any) -> None:
    words[index >> WORD_SHIFT] ^= bit << (index & BIT_MASK)


@inline
def _run_trade(
    present: Array, negative: Array, chosen: Array, nodes: Array, state: XoshiroState
) -> XoshiroState:
    """Run a trade between two random nodes. `chosen` and `nodes` are work arrays."""
    state, u = draw_below(state, len(present))
    state, v = draw_below(state, len(present))
    word_count = np.uint64(len(chosen))
    # Each candidate is first chosen for u with probability 0.5. Then a uniform subset of the
    # larger side changes sides, which by symmetry leaves the choice uniform.
    excess = 0
    for word in range(word_count):
        candidates = (negative[u, word] ^ negative[v, word]) & present[u, word] & present[v, word]
        state, random_bits = draw_word(state)
        chosen[word, 0] = candidates & random_bits
        chosen[word, 1] = candidates & ~random_bits
        excess += popcount(chosen[word, 0]) - popcount(candidates & negative[u, word])
    node_count = np.uint64(0)
    for word in range(word_count):
        node_count = append_set_bits(chosen[word, np.int64(excess < 0)], word, nodes, node_count)
    for _ in range(abs(excess)):
        state, index = draw_below(state, node_count)
        for side in range(2):
            _toggle_bit(chosen[:, side], nodes[index], _ONE)
        node_count -= _ONE
        nodes[index] = nodes[node_count]

    for word in range(word_count):
        changed = chosen[word, 0] & ~negative[u, word] | chosen[word, 1] & negative[u, word]
        negative[u, word] ^= changed
        negative[v, word] ^= changed
        while changed:
            row = negative[word << WORD_SHIFT | count_trailing_zeros(changed)]
            changed &= changed - _ONE
            _toggle_bit(row, u, _ONE)
            _toggle_bit(row, v, _ONE)
    return state


@kernel
def _run_trades(
    endpoints: Array,
    node_count: int,
    sign_words: Array,
    trade_count: int,
    sample_count: int,
    burn_in: int,
    rng_state: Array,
    stop_flag: Array,
    counter: Array,
) -> None:
    """Run `trade_count` trades `burn_in` times, and then before each of `sample_count` samples.

    Parameters
    ----------
    endpoints : uint32 array of shape (edge_count, 2)
    sign_words : uint64 array of shape (edge_count,)
        On entry, bit 0 has the initial signs. Written: bit i has those of sample i.
    rng_state : uint64 array of shape (4,)
        Updated.
    stop_flag : uint8 array of shape (1,)
        The kernel returns early once it is set.
    counter : float64 array of shape (1,)
        Incremented after each `trade_count` trades.
    """
    word_count = (node_count + 63) // 64
    present = np.zeros((node_count, word_count), np.uint64)
    negative = np.zeros((node_count, word_count), np.uint64)
    chosen = np.zeros((word_count, 2), np.uint64)  # the candidates negative to u, and to v
    nodes = np.zeros(node_count, np.uint64)
    for edge in range(len(endpoints)):
        for end in range(2):
            u, v = endpoints[edge, end], endpoints[edge, 1 - end]
            _toggle_bit(present[u], v, _ONE)
            _toggle_bit(negative[u], v, sign_words[edge] & _ONE)
        sign_words[edge] = 0

    state = load_state(rng_state)
    for sample_index in range(-burn_in, sample_count):
        for _ in range(trade_count):
            if is_stop_requested(stop_flag):
                return
            state = _run_trade(present, negative, chosen, nodes, state)
        if sample_index >= 0:
            for edge in range(len(endpoints)):
                u, v = endpoints[edge, 0], endpoints[edge, 1]
                bit = negative[u, v >> WORD_SHIFT] >> (v & BIT_MASK) & _ONE
                sign_words[edge] |= bit << np.uint64(sample_index)
        counter[0] += 1
    store_state(rng_state, state)
