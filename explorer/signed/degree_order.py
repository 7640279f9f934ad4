"""The order of nodes by degree, in which kernels renumber them."""

import numpy as np

from explorer.core.array_types import Array


def sort_by_degree(degrees: Array) -> Array:
    """Return the nodes in order of increasing degree, with ties in order of index."""
    # numpy sorts integers of up to 16 bits by radix, which is several times faster.
    return np.argsort(degrees.astype(np.min_scalar_type(degrees.max(initial=0))), kind="stable")
