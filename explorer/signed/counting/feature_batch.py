"""Sums of bit features over many subgraphs, for 64 samples at once.

A kernel that enumerates subgraphs appends their edges' sign words to a batch. A bitwise function of
those words gives a few *features* that determine the pattern. Carry-save adders then count the set
bits of each feature in each lane, at about one instruction for each word.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from explorer.core.array_types import Array
from explorer.core.jit.decorators import inline, subroutine
from explorer.core.jit.simd import (
    LANE_COUNT,
    VECTOR_WORD_COUNT,
    add_to_row,
    broadcast,
    load_words,
    store_words,
    unpack_bits,
)

_DIGIT_COUNT = 6
VECTOR_COUNT = 1 << _DIGIT_COUNT
BATCH_SIZE = VECTOR_COUNT * VECTOR_WORD_COUNT


class FeatureBatch(NamedTuple):
    """The buffers of one kernel call.

    Attributes
    ----------
    signs : uint64 array of shape (edge_count, BATCH_SIZE)
        A column of sign words for each subgraph.
    features : uint64 array of shape (feature_count, BATCH_SIZE)
    digits : uint64 array of shape (feature_count, _DIGIT_COUNT * VECTOR_WORD_COUNT)
        The low binary digits of each feature's sums, as one vector for each digit.
    carries : int64 array of shape (feature_count, LANE_COUNT)
        The rest of the sums, in units of 2 ** _DIGIT_COUNT.
    subgraph_count : int64 array of shape (1,)
    """

    signs: Array
    features: Array
    digits: Array
    carries: Array
    subgraph_count: Array


@register_jitable
def allocate_batch(edge_count: int, feature_count: int) -> FeatureBatch:
    """Allocate a batch whose sums are zero."""
    return FeatureBatch(
        np.zeros((edge_count, BATCH_SIZE), np.uint64),
        np.zeros((feature_count, BATCH_SIZE), np.uint64),
        np.zeros((feature_count, _DIGIT_COUNT * VECTOR_WORD_COUNT), np.uint64),
        np.zeros((feature_count, LANE_COUNT), np.int64),
        np.zeros(1, np.int64),
    )


@register_jitable
def add_three_bits(x: Any, y: Any, z: Any) -> tuple[Any, Any]:
    """Return the low and the high bit of x + y + z, bitwise: a full adder."""
    return x ^ y ^ z, (x & y) | ((x ^ y) & z)


@inline
def load_signs(batch: FeatureBatch, edge: int, index: int) -> Any:
    """Return vector number `index` of the sign words of `edge`."""
    return load_words(batch.signs, edge * VECTOR_COUNT + index)


@inline
def store_features(batch: FeatureBatch, index: int, features: tuple[Any, ...]) -> None:
    """Write vector number `index` of each feature."""
    for row in range(len(features)):
        store_words(batch.features, row * VECTOR_COUNT + index, features[row])


@inline
def _add_four(words: Array, index: int, ones: Any, twos: Any) -> tuple[Any, Any, Any]:
    """Add four vectors from `index` on to two digits. Return those, and the carry."""
    ones, left = add_three_bits(load_words(words, index), load_words(words, index + 1), ones)
    ones, right = add_three_bits(load_words(words, index + 2), load_words(words, index + 3), ones)
    twos, carry = add_three_bits(left, right, twos)
    return ones, twos, carry


@inline
def _add_eights(words: Array, vector_count: int, digits: Array, level: int) -> None:
    """Add the vectors to three `digits` from `level` on, and replace each eight by their carry."""
    ones = load_words(digits, level)
    twos = load_words(digits, level + 1)
    fours = load_words(digits, level + 2)
    for index in range(vector_count // 8):
        ones, twos, left = _add_four(words, 8 * index, ones, twos)
        ones, twos, right = _add_four(words, 8 * index + 4, ones, twos)
        fours, carry = add_three_bits(left, right, fours)
        store_words(words, index, carry)
    store_words(digits, level, ones)
    store_words(digits, level + 1, twos)
    store_words(digits, level + 2, fours)


@subroutine
def add_features(batch: FeatureBatch, subgraph_count: Any) -> None:
    """Add the first `subgraph_count` columns of `batch.features` to the sums, overwriting them."""
    batch.subgraph_count[0] += np.int64(subgraph_count)
    for row in range(len(batch.features)):
        words = batch.features[row]
        digits = batch.digits[row]
        for column in range(subgraph_count, np.uint64(BATCH_SIZE)):
            words[column] = 0
        _add_eights(words, VECTOR_COUNT, digits, 0)
        _add_eights(words, VECTOR_COUNT // 8, digits, 3)
        add_to_row(batch.carries, row, _count_vector_bits(words, 0))


@inline
def _count_vector_bits(words: Array, index: int) -> Any:
    """Return lanes that count how many words of vector number `index` have each bit set."""
    counts = broadcast(0)
    for offset in range(VECTOR_WORD_COUNT):
        counts += unpack_bits(words[index * VECTOR_WORD_COUNT + offset])
    return counts


@subroutine
def write_sums(batch: FeatureBatch, sums: Array) -> None:
    """Write a row of the int64 `sums` for each feature, and then the number of subgraphs."""
    feature_count = len(batch.features)
    for row in range(feature_count):
        for lane in range(LANE_COUNT):
            sums[row, lane] = batch.carries[row, lane]
        for level in range(_DIGIT_COUNT - 1, -1, -1):
            for lane in range(LANE_COUNT):
                sums[row, lane] *= 2
            add_to_row(sums, row, _count_vector_bits(batch.digits[row], level))
    for lane in range(LANE_COUNT):
        sums[feature_count, lane] = batch.subgraph_count[0]
