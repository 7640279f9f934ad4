"""Sets of indices that are stored as the bits of uint64 words."""

from typing import Any

import numpy as np

from explorer.core.array_types import Array
from explorer.core.jit.decorators import inline
from explorer.core.jit.intrinsics import count_trailing_zeros

# These are unsigned because numba promotes a mix of uint64 and int64 to a signed or float type.
WORD_SHIFT = np.uint64(6)  # index >> WORD_SHIFT is the word that contains a bit
BIT_MASK = np.uint64(63)  # index & BIT_MASK is the bit within that word
_ONE = np.uint64(1)


@inline
def append_set_bits(bits: Any, word_index: Any, indices: Array, count: Any) -> Any:
    """Append the members of one word to the first `count` of `indices`. Return the new count."""
    while bits:
        indices[count] = np.uint64(word_index) << WORD_SHIFT | count_trailing_zeros(bits)
        bits &= bits - _ONE
        count += _ONE
    return count
