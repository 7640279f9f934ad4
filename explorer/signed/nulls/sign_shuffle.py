"""Sign shuffle: a uniform permutation of the signs."""

import numpy as np

from explorer.core.array_types import Array
from explorer.core.jit.decorators import kernel
from explorer.core.jit.intrinsics import is_stop_requested
from explorer.core.jit.xoshiro import create_xoshiro_state, draw_below, load_state
from explorer.core.stop import Stop
from explorer.signed.network import SignedNetwork
from explorer.signed.nulls.sampler import SignSampler


class SignShuffleSampler(SignSampler):
    """The sampler of `sign-shuffle`, which assigns the rarer sign to a random subset of edges."""

    def sample_sign_words(self, rng: np.random.Generator, sample_count: int, stop: Stop) -> Array:
        net = self.net
        words = np.zeros(net.n_edges, np.uint64)
        subset_size = min(net.n_negative, net.n_positive)
        _sample_subsets(words, subset_size, sample_count, create_xoshiro_state(rng), stop.flag)
        stop.check()
        return words if net.n_negative <= net.n_positive else ~words

    def attempt_move(
        self, current: SignedNetwork, rng: np.random.Generator, stop: Stop
    ) -> SignedNetwork:
        """Exchange the signs of two random edges."""
        negative = current.negative.copy()
        if current.n_edges:
            edge_pair = rng.integers(current.n_edges, size=2)
            negative[edge_pair] = negative[edge_pair[::-1]]
        return current.with_signs(negative)


@kernel
def _sample_subsets(
    words: Array, subset_size: int, sample_count: int, rng_state: Array, stop_flag: Array
) -> None:
    """Set each of the lowest `sample_count` bits in a uniform subset of `subset_size` words.

    Parameters
    ----------
    words : uint64 array of shape (n_edges,)
        Written. Must be zero on entry.
    rng_state : uint64 array of shape (4,)
    stop_flag : uint8 array of shape (1,)
    """
    state = load_state(rng_state)
    for lane in range(sample_count):
        bit = np.uint64(1) << np.uint64(lane)
        remaining_count = subset_size
        while remaining_count and not is_stop_requested(stop_flag):
            # This many draws cannot exceed `subset_size`, so the loop condition does not depend
            # on whether the previous draw was a duplicate.
            for _ in range(remaining_count):
                state, edge = draw_below(state, len(words))
                remaining_count -= not words[edge] & bit
                words[edge] |= bit
