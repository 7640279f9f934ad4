"""Blackman and Vigna's xoshiro256++ generator, for kernels.

The state is stored in a (4,) uint64 array. A kernel loads it into a tuple, which stays in
registers:

    state = load_state(rng_state)
    state, word = draw_word(state)
    store_state(rng_state, state)
"""

from typing import Any

import numpy as np

from explorer.core.array_types import Array
from explorer.core.jit.decorators import inline
from explorer.core.jit.intrinsics import multiply_high

XoshiroState = tuple[Any, Any, Any, Any]


def create_xoshiro_state(rng: np.random.Generator) -> Array:
    """Create a (4,) uint64 state array, seeded from `rng`."""
    return rng.integers(2**64, size=4, dtype=np.uint64)


@inline
def load_state(rng_state: Array) -> XoshiroState:
    """Read the state from a (4,) uint64 array."""
    return rng_state[0], rng_state[1], rng_state[2], rng_state[3]


@inline
def store_state(rng_state: Array, state: XoshiroState) -> None:
    """Write `state` to a (4,) uint64 array."""
    rng_state[0], rng_state[1], rng_state[2], rng_state[3] = state


@inline
def _rotate_left(word: Any, bit_count: int) -> Any:
    return (word << np.uint64(bit_count)) | (word >> np.uint64(64 - bit_count))


@inline
def draw_word(state: XoshiroState) -> tuple[XoshiroState, Any]:
    """Return the next state and a random uint64."""
    s0, s1, s2, s3 = state
    word = _rotate_left(s0 + s3, 23) + s0
    s2 ^= s0
    s3 ^= s1
    return (s0 ^ s3, s1 ^ s2, s2 ^ (s1 << np.uint64(17)), _rotate_left(s3, 45)), word


@inline
def draw_below(state: XoshiroState, bound: Any) -> tuple[XoshiroState, Any]:
    """Return the next state and a uint64 in [0, bound), uniform to within bound / 2**64."""
    state, word = draw_word(state)
    return state, multiply_high(word, np.uint64(bound))
