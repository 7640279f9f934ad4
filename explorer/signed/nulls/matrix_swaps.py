"""Double-edge swaps on a bit matrix, for a network whose node codes fit in 16 bits.

The matrix is a packed lower triangle, so an edge is a bit in the row of its higher code. Codes grow
with the degree, so the rows of the hubs hold most edges and stay in the cache. The diagonal is set,
so a self-loop counts as a duplicate.

Each batch of proposals is first *prepared* with vector instructions, from the edges as they are
before the batch. The few proposals whose edges an earlier one has changed are prepared again.
"""

from typing import Any

import numpy as np

from explorer.core.array_types import Array
from explorer.core.jit.decorators import inline, kernel, subroutine
from explorer.core.jit.intrinsics import is_stop_requested, prefetch
from explorer.core.jit.xoshiro import load_state, store_state
from explorer.core.stop import Stop
from explorer.signed.degree_order import sort_by_degree
from explorer.signed.nulls.swap_proposals import ACCEPTED, ATTEMPTED, propose_swap

_BATCH_SIZE = 64
_PREFETCH_DISTANCE = 8
# A batch is one flat uint32 array of rows, as only constant offsets let its loop vectorize.
_ROW_COUNT = 16
(
    _FIRST,  # the half-edges at a and at c
    _SECOND,
    _FIRST_EDGE,  # their entries of `edges`
    _SECOND_EDGE,
    _FIRST_INDEX,  # the indices of those entries
    _SECOND_INDEX,
    _FIRST_CHANGE,  # what the swap XORs into them
    _SECOND_CHANGE,
    _AD,  # the word of the matrix for each of four edges
    _CB,
    _AB,
    _CD,
) = range(0, 12 * _BATCH_SIZE, _BATCH_SIZE)
_MASK = 4 * _BATCH_SIZE  # the offset from an edge's word to the mask of its bit

_ONE = np.uint32(1)
_WORD_SHIFT = np.uint32(5)
_BIT_MASK = np.uint32(31)
_CODE_BITS = np.uint32(16)


def swap_in_matrix(
    endpoints: Array,
    boundary: int,
    attempt_count: int,
    swap_counts: Array,
    rng_state: Array,
    stop: Stop,
) -> Array:
    """Return the result of `hash_swaps.swap_in_hash_set`."""
    nodes = sort_by_degree(np.bincount(endpoints)).astype(np.int32)
    codes = np.empty(len(nodes), "<u2")
    codes[nodes] = np.arange(len(nodes))
    edges = codes.take(endpoints).view("<u4")
    _run_swaps(len(nodes), edges, boundary, attempt_count, swap_counts, rng_state, stop.flag)
    stop.check()
    return nodes.take(edges.view("<u2"))


@inline
def _locate_bit(u: Any, v: Any) -> tuple[Any, Any]:
    """Return the word of the matrix that has the edge u - v, and the mask of its bit."""
    row = np.uint32(max(u, v))
    bit_index = np.uint32((np.uint32(row * np.uint32(row + _ONE)) >> _ONE) + min(u, v))
    return np.uint32(bit_index >> _WORD_SHIFT), np.uint32(_ONE << (bit_index & _BIT_MASK))


@inline
def _read_nodes(edge: Any, half_edge: Any) -> tuple[Any, Any]:
    """Return the code at `half_edge`, and the other code of its entry `edge`."""
    low, high = np.uint32(np.uint16(edge)), np.uint32(edge >> _CODE_BITS)
    return (high, low) if half_edge & _ONE else (low, high)


@inline
def _shift_to_partner(value: Any, half_edge: Any) -> Any:
    """Shift a 16-bit `value` to the half of an entry that is not that of `half_edge`."""
    return value if half_edge & _ONE else np.uint32(value << _CODE_BITS)


@inline
def _prepare_proposal(batch: Array, index: int) -> None:
    """Write the other rows of one column of `batch` from its first four."""
    first, second = batch[_FIRST + index], batch[_SECOND + index]
    a, b = _read_nodes(batch[_FIRST_EDGE + index], first)
    c, d = _read_nodes(batch[_SECOND_EDGE + index], second)
    batch[_FIRST_INDEX + index] = first >> _ONE
    batch[_SECOND_INDEX + index] = second >> _ONE
    batch[_AD + index], batch[_AD + _MASK + index] = _locate_bit(a, d)
    batch[_CB + index], batch[_CB + _MASK + index] = _locate_bit(c, b)
    batch[_AB + index], batch[_AB + _MASK + index] = _locate_bit(a, b)
    batch[_CD + index], batch[_CD + _MASK + index] = _locate_bit(c, d)
    batch[_FIRST_CHANGE + index] = _shift_to_partner(np.uint32(b ^ d), first)
    batch[_SECOND_CHANGE + index] = _shift_to_partner(np.uint32(b ^ d), second)


@subroutine
def _prepare_batch(batch: Array, size: int, edges: Array, boundary: int, rng_state: Array) -> None:
    """Draw `size` proposals, and prepare every column."""
    state = load_state(rng_state)
    for index in range(size):
        state, first, second = propose_swap(state, 2 * len(edges), boundary)
        batch[_FIRST + index] = first
        batch[_SECOND + index] = second
        batch[_FIRST_EDGE + index] = edges[first >> _ONE]
        batch[_SECOND_EDGE + index] = edges[second >> _ONE]
    store_state(rng_state, state)
    for index in range(_BATCH_SIZE):
        _prepare_proposal(batch, index)


@subroutine
def _apply_batch(batch: Array, size: int, edges: Array, matrix: Array) -> Any:
    """Attempt the first `size` proposals, and return the number accepted."""
    accepted_count = np.uint32(0)
    for index in range(min(size, _BATCH_SIZE)):
        prefetch(matrix, batch[_AD + index + _PREFETCH_DISTANCE])
        prefetch(matrix, batch[_CB + index + _PREFETCH_DISTANCE])
        first_index, second_index = batch[_FIRST_INDEX + index], batch[_SECOND_INDEX + index]
        first_edge, second_edge = edges[first_index], edges[second_index]
        if first_edge != batch[_FIRST_EDGE + index] or second_edge != batch[_SECOND_EDGE + index]:
            batch[_FIRST_EDGE + index] = first_edge
            batch[_SECOND_EDGE + index] = second_edge
            _prepare_proposal(batch, index)

        # A rejected swap is applied with no effect, which is faster than a mispredicted branch.
        ad, ad_mask = batch[_AD + index], batch[_AD + _MASK + index]
        cb, cb_mask = batch[_CB + index], batch[_CB + _MASK + index]
        duplicates = np.uint64(matrix[ad] & ad_mask | matrix[cb] & cb_mask)
        mask = np.uint32((duplicates - np.uint64(1)) >> np.uint64(32))  # all ones if there is none
        edges[first_index] = first_edge ^ (batch[_FIRST_CHANGE + index] & mask)
        edges[second_index] = second_edge ^ (batch[_SECOND_CHANGE + index] & mask)
        matrix[ad] ^= ad_mask & mask
        matrix[cb] ^= cb_mask & mask
        matrix[batch[_AB + index]] ^= batch[_AB + _MASK + index] & mask
        matrix[batch[_CD + index]] ^= batch[_CD + _MASK + index] & mask
        accepted_count = np.uint32(accepted_count - mask)
    return accepted_count


@kernel
def _run_swaps(
    node_count: int,
    edges: Array,
    boundary: int,
    attempt_count: int,
    swap_counts: Array,
    rng_state: Array,
    stop_flag: Array,
) -> None:
    """Attempt `attempt_count` swaps.

    Parameters
    ----------
    edges : uint32 array of shape (n_edges,)
        Updated: the codes of the half-edges 2e and 2e + 1, in the low and the high half of entry e.
    boundary, swap_counts, rng_state, stop_flag
        As in `hash_swaps._run_swaps`.
    """
    matrix = np.zeros(node_count * (node_count + 1) // 64 + 1, np.uint32)
    for code in range(np.uint32(node_count)):
        word, mask = _locate_bit(code, code)
        matrix[word] |= mask
    for edge in edges:
        u, v = _read_nodes(edge, np.uint32(0))
        word, mask = _locate_bit(u, v)
        matrix[word] |= mask

    batch = np.zeros(_ROW_COUNT * _BATCH_SIZE, np.uint32)
    while swap_counts[ATTEMPTED] < attempt_count and not is_stop_requested(stop_flag):
        size = min(_BATCH_SIZE, attempt_count - swap_counts[ATTEMPTED])
        _prepare_batch(batch, size, edges, boundary, rng_state)
        swap_counts[ACCEPTED] += np.int64(_apply_batch(batch, size, edges, matrix))
        swap_counts[ATTEMPTED] += size
