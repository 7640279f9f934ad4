"""The proposals of double-edge swaps, which turn a - b and c - d into a - d and c - b.

A proposal is the two half-edges at a and at c. Edge e has the half-edges 2e and 2e + 1.
"""

from typing import Any

import numpy as np

from explorer.core.jit.decorators import inline
from explorer.core.jit.intrinsics import multiply_high
from explorer.core.jit.xoshiro import XoshiroState, draw_word

ATTEMPTED, ACCEPTED = range(2)  # indices in `swap_counts`; a progress counter reads index 0


@inline
def propose_swap(
    state: XoshiroState, half_edge_count: int, boundary: int
) -> tuple[XoshiroState, Any, Any]:
    """Draw two half-edges on the same side of the index `boundary`.

    Both come from one random word: the low bits of the product that selects the first select the
    second.
    """
    state, word = draw_word(state)
    first = multiply_high(word, np.uint64(half_edge_count))
    low_bits = word * np.uint64(half_edge_count)
    if not boundary:
        return state, first, multiply_high(low_bits, np.uint64(half_edge_count))
    # A mask, as a branch would be mispredicted.
    upper_mask = (boundary - 1 - np.int64(first)) >> 63
    side_size = boundary + (upper_mask & (half_edge_count - 2 * boundary))
    offset = multiply_high(low_bits, np.uint64(side_size))
    return state, first, np.uint64(upper_mask & boundary) + offset
