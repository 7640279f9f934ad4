"""Breadth-first search from all nodes at once, on adjacency rows that are bit sets."""

import numpy as np

from explorer.core.array_types import Array
from explorer.core.jit.decorators import inline, kernel
from explorer.core.jit.intrinsics import popcount
from explorer.strauss.fitting.sparse_kernel import list_bits


@kernel
def count_distances(rows: Array, distance_counts: Array) -> None:
    """Count the ordered pairs of distinct nodes at each distance.

    Parameters
    ----------
    rows : uint64 array of shape (n * row_words,)
        The graph, from `pack_rows`.
    distance_counts : int64 array of shape (n,)
        Zero on entry. Incremented at each pair's distance, or at 0 if no path joins the pair.
    """
    n = len(distance_counts)
    row_words = len(rows) // n
    # A node's ball has the nodes within the current distance. It is the union of its neighbors'.
    balls = np.zeros((2, n, row_words), np.uint64)  # for even and for odd distances
    for node in range(n):
        balls[0, node, node >> 6] = np.uint64(1) << np.uint64(node & 63)
    sizes = np.ones(n, np.int64)
    is_growing = np.ones(n, np.bool_)
    neighbors = np.empty(n, np.int64)
    for distance in range(1, n):
        previous, current = balls[1 - (distance & 1)], balls[distance & 1]
        for node in range(n):
            for word in range(row_words):
                current[node, word] = previous[node, word]
            size = sizes[node]
            if is_growing[node]:
                degree = list_bits(rows, node * row_words, row_words, neighbors)
                size = _merge_balls(previous, neighbors[:degree], current[node], size)
            is_growing[node] = sizes[node] < size < n
            distance_counts[distance] += size - sizes[node]
            sizes[node] = size
        if not distance_counts[distance]:
            break
    for size in sizes:
        distance_counts[0] += n - size


@inline
def _merge_balls(balls: Array, nodes: Array, ball: Array, size: int) -> int:
    """OR the `balls` of `nodes` into `ball`, which has `size` nodes. Return its new size."""
    for node in nodes:
        size = 0
        for word in range(len(ball)):
            ball[word] |= balls[node, word]
            size += popcount(ball[word])
        if size == len(balls):
            break
    return size
