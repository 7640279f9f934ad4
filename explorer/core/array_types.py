"""The array type alias and aligned allocation. Importing it does not load numba."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

CACHE_LINE_BYTES = 64


def allocate_aligned_zeros(size: int, dtype: Any) -> Array:
    """Allocate a flat array that starts on a cache line, so that no vector load spans two."""
    buffer = np.zeros(size + CACHE_LINE_BYTES, dtype)
    offset = -buffer.ctypes.data % CACHE_LINE_BYTES // buffer.itemsize
    return buffer[offset : offset + size]
