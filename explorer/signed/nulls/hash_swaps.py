"""Double-edge swaps on a hash set of the edges, for any network.

An edge's tag is its lower node code, and its bucket is the top bits of both codes times an odd
number. That product is a bijection, so the two identify the edge. A bucket has 16 tags, and a
lookup is one vector comparison. Proposals are drawn ahead, and their buckets prefetched.
"""

from typing import Any, NamedTuple

import numpy as np

from explorer.core.array_types import Array, allocate_aligned_zeros
from explorer.core.jit.decorators import inline, kernel
from explorer.core.jit.intrinsics import is_stop_requested, prefetch
from explorer.core.jit.tag_rows import ROW_WIDTH, contains_tag, insert_tag, remove_tag
from explorer.core.jit.xoshiro import load_state, store_state
from explorer.core.stop import Stop
from explorer.signed.nulls.swap_proposals import ACCEPTED, ATTEMPTED, propose_swap

MAX_LOAD_FACTOR = 3  # the mean number of edges in a bucket, which affects only the speed
SHORT_TAG_BITS = 16
_BATCH_SIZE = 1024
_PREFETCH_DISTANCE = 12  # attempts, for the buckets; twice that for the endpoints
_GOLDEN_RATIO_BITS = 0x9E3779B97F4A7C15
_ONE = np.uint64(1)


class _EdgeSet(NamedTuple):
    """The buckets, and the constants of `_locate_edge`."""

    buckets: Array  # (bucket_count, 16) uint16 or uint32
    lower_factor: np.uint64
    higher_factor: np.uint64
    shift: np.uint64


def swap_in_hash_set(
    endpoints: Array,
    boundary: int,
    attempt_count: int,
    swap_counts: Array,
    rng_state: Array,
    stop: Stop,
) -> Array:
    """Return each half-edge's node after the attempts. `_run_swaps` describes the arguments."""
    # Codes skip the multiples of 2 ** 16, as a tag of zero marks an empty entry.
    codes = (endpoints + 1 + endpoints // (2**SHORT_TAG_BITS - 1)).astype(np.uint32)
    min_bucket_count = len(endpoints) // 2 // MAX_LOAD_FACTOR + 1
    while swap_counts[ATTEMPTED] < attempt_count:
        edge_set = _allocate_edge_set(int(codes.max()), min_bucket_count)
        if _insert_edges(edge_set, codes):
            _run_swaps(edge_set, codes, boundary, attempt_count, swap_counts, rng_state, stop.flag)
        stop.check()
        min_bucket_count = 2 * len(edge_set.buckets)  # if attempts remain, a bucket has overflowed
    nodes: Array = (codes - 1 - (codes >> SHORT_TAG_BITS)).astype(np.int32)
    return nodes


def _allocate_edge_set(max_code: int, min_bucket_count: int) -> _EdgeSet:
    """Allocate the smaller of the sets with 16-bit and with 32-bit tags."""
    code_bits = max_code.bit_length()
    bucket_bits = max(code_bits, (min_bucket_count - 1).bit_length())
    short_bucket_bits = max(bucket_bits, 2 * code_bits - SHORT_TAG_BITS)
    dtype: Any = np.uint32
    if short_bucket_bits <= bucket_bits + 1:
        bucket_bits, dtype = short_bucket_bits, np.uint16
    unused_bits = 64 - 2 * code_bits
    factor = (_GOLDEN_RATIO_BITS >> unused_bits | 1) << unused_bits
    return _EdgeSet(
        buckets=allocate_aligned_zeros(ROW_WIDTH << bucket_bits, dtype).reshape(-1, ROW_WIDTH),
        lower_factor=np.uint64(factor),
        higher_factor=np.uint64((factor << code_bits) % 2**64),
        shift=np.uint64(64 - bucket_bits),
    )


@inline
def _locate_edge(edge_set: _EdgeSet, u: Any, v: Any) -> tuple[Any, Any]:
    """Return the bucket and the tag of the edge between the codes u and v."""
    lower = np.uint64(min(u, v))
    product = lower * edge_set.lower_factor + np.uint64(max(u, v)) * edge_set.higher_factor
    return product >> edge_set.shift, lower


@kernel
def _insert_edges(edge_set: _EdgeSet, codes: Array) -> bool:
    """Insert every edge into the empty `edge_set`. Return False if a bucket overflows."""
    is_complete = True
    for half_edge in range(0, len(codes), 2):
        bucket, tag = _locate_edge(edge_set, codes[half_edge], codes[half_edge + 1])
        is_complete &= insert_tag(edge_set.buckets, bucket, tag)
    return is_complete


@inline
def _read_nodes(codes: Array, first: Any, second: Any) -> tuple[Any, ...]:
    """Return a, b, c and d for the half-edges at a and at c."""
    return codes[first], codes[first ^ _ONE], codes[second], codes[second ^ _ONE]


@inline
def _prefetch_bucket(edge_set: _EdgeSet, u: Any, v: Any) -> None:
    prefetch(edge_set.buckets, _locate_edge(edge_set, u, v)[0] * np.uint64(ROW_WIDTH))


@inline
def _prefetch_swap(edge_set: _EdgeSet, codes: Array, proposals: Array, index: Any) -> None:
    """Prefetch the buckets of a later proposal than `index`, and the codes of a still later one."""
    index += np.uint64(_PREFETCH_DISTANCE)
    a, b, c, d = _read_nodes(codes, proposals[index, 0], proposals[index, 1])
    _prefetch_bucket(edge_set, a, d)
    _prefetch_bucket(edge_set, c, b)
    _prefetch_bucket(edge_set, a, b)
    _prefetch_bucket(edge_set, c, d)
    prefetch(codes, proposals[index + np.uint64(_PREFETCH_DISTANCE), 0])
    prefetch(codes, proposals[index + np.uint64(_PREFETCH_DISTANCE), 1])


@kernel
def _run_swaps(
    edge_set: _EdgeSet,
    codes: Array,
    boundary: int,
    attempt_count: int,
    swap_counts: Array,
    rng_state: Array,
    stop_flag: Array,
) -> None:
    """Attempt swaps up to a total of `attempt_count`, or until a bucket overflows.

    After an overflow `codes` is valid, and the caller must rebuild `edge_set`.

    Parameters
    ----------
    edge_set : _EdgeSet
        Updated.
    codes : uint32 array of shape (2 * n_edges,)
        Updated: the node code of each half-edge.
    boundary : int
        Both half-edges of a swap are below this index, or neither is.
    swap_counts : int64 array of shape (2,)
        Updated: the numbers of attempted and of accepted swaps.
    rng_state : uint64 array of shape (4,)
        Updated.
    stop_flag : uint8 array of shape (1,)
    """
    proposals = np.zeros((_BATCH_SIZE + 2 * _PREFETCH_DISTANCE, 2), np.uint64)
    buckets = edge_set.buckets
    while swap_counts[ATTEMPTED] < attempt_count and not is_stop_requested(stop_flag):
        batch_size = min(_BATCH_SIZE, attempt_count - swap_counts[ATTEMPTED])
        state = load_state(rng_state)
        for index in range(np.uint64(batch_size)):
            state, proposals[index, 0], proposals[index, 1] = propose_swap(
                state, len(codes), boundary
            )

        accepted_count = 0
        for index in range(np.uint64(batch_size)):
            _prefetch_swap(edge_set, codes, proposals, index)
            first = proposals[index, 0]
            second = proposals[index, 1]
            a, b, c, d = _read_nodes(codes, first, second)
            ad = _locate_edge(edge_set, a, d)
            cb = _locate_edge(edge_set, c, b)
            if a == d or c == b or contains_tag(buckets, *ad) | contains_tag(buckets, *cb):
                continue
            codes[first ^ _ONE] = d
            codes[second ^ _ONE] = b
            accepted_count += 1
            remove_tag(buckets, *_locate_edge(edge_set, a, b))
            remove_tag(buckets, *_locate_edge(edge_set, c, d))
            if not (insert_tag(buckets, *ad) and insert_tag(buckets, *cb)):
                # Advance the generator by the used proposals only, so that the result does not
                # depend on when a bucket overflows.
                state = load_state(rng_state)
                for _ in range(index + _ONE):
                    state = propose_swap(state, len(codes), boundary)[0]
                store_state(rng_state, state)
                swap_counts[ATTEMPTED] += np.int64(index) + 1
                swap_counts[ACCEPTED] += accepted_count
                return
        store_state(rng_state, state)
        swap_counts[ATTEMPTED] += batch_size
        swap_counts[ACCEPTED] += accepted_count
