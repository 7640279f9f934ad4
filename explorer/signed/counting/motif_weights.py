"""The matrices that turn each kernel's rows of sums into motif counts.

Each is an int64 array of shape (rows of sums, patterns), multiplied by `WEIGHT_SCALE`.
"""

import functools
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from explorer.core.array_types import Array
from explorer.signed.counting import clique_kernels, square_kernels, triangle_kernels, wedge_kernels
from explorer.signed.counting.pattern_set import PatternSet

WEIGHT_SCALE = 6  # the common denominator of all weights, so that they are integers
_SQUARE_RIM_LENGTH = 4


@functools.cache
def build_positive_map(patterns: PatternSet) -> Array:
    """Return the matrix that moves each pattern's count to the all-positive one of its family."""
    return np.array(
        [
            [other.family == each.family and "-" not in other.signs for other in patterns.values()]
            for each in patterns.values()
        ],
        np.int64,
    )


def _build_sign_weights(patterns: PatternSet, family: str, row_signs: list[str]) -> Array:
    """Return the weights of rows that each count one sign string of `family`."""
    columns = [patterns.find_index(family, signs) for signs in row_signs]
    return WEIGHT_SCALE * np.eye(len(patterns), dtype=np.int64)[columns]


def _build_feature_weights(
    patterns: PatternSet, family: str, compute_features: Callable[..., tuple[Any, ...]]
) -> Array:
    """Return the weights of the rows that `feature_batch.write_sums` writes."""
    columns = []
    features = []
    for column, pattern in enumerate(patterns.values()):
        if pattern.family == family:
            columns.append(column)
            features.append([*compute_features(*(sign == "-" for sign in pattern.signs)), 1])
    weights = np.zeros((len(columns), len(patterns)), np.int64)
    weights[:, columns] = np.rint(WEIGHT_SCALE * np.linalg.inv(features))
    return weights


@functools.cache
def build_rim_weights(patterns: PatternSet) -> Array:
    """Return the weights for the 4-cycles in `RIM_SIGNS`."""
    rims = wedge_kernels.RIM_SIGNS[: wedge_kernels.SQUARE_ROW_COUNT]
    return _build_sign_weights(patterns, "square", list(rims))


@functools.cache
def build_square_weights(patterns: PatternSet) -> Array:
    """Return the weights for `square_kernels.sum_over_squares`."""
    feature_weights = _build_feature_weights(patterns, "square", square_kernels.compute_features)
    return np.vstack([build_rim_weights(patterns), feature_weights])


@functools.cache
def build_dense_square_weights(patterns: PatternSet) -> Array:
    """Return the weights for `dense_kernels.sum_over_squares`."""
    return build_rim_weights(patterns) // 2  # a square is found from both diagonals


@functools.cache
def build_clique_weights(patterns: PatternSet) -> Array:
    """Return the weights for `clique_kernels.sum_over_cliques`."""
    return _build_feature_weights(patterns, "squareX", clique_kernels.compute_features)


@functools.cache
def build_dense_clique_weights(patterns: PatternSet) -> Array:
    """Return the weights for `dense_kernels.sum_over_cliques`."""
    signings = itertools.product("+-", repeat=6)
    row_signs = [ab + bc + cd + ad + ac + bd for ab, ac, bc, ad, bd, cd in signings]
    return _build_sign_weights(patterns, "squareX", row_signs)


@functools.cache
def build_triangle_weights(patterns: PatternSet) -> Array:
    """Return the weights for `triangle_kernels.sum_over_triangles`."""
    return _build_feature_weights(patterns, "triangle", triangle_kernels.compute_features)


@functools.cache
def build_dense_triangle_weights(patterns: PatternSet) -> Array:
    """Return the weights for `dense_kernels.sum_over_triangles`."""
    return _build_sign_weights(patterns, "triangle", ["+++", "++-", "+--", "---"])


@functools.cache
def build_edge_weights(patterns: PatternSet) -> Array:
    """Return the weights for either `sum_over_edges`."""
    # The kernel sums each rim twice: over all chords, and then over the negative chords.
    coefficients_by_chord = {"+": (1, -1), "-": (0, 1)}
    weights = np.zeros((2, wedge_kernels.ROW_COUNT, len(patterns)), np.int64)
    for row, rim in enumerate(wedge_kernels.RIM_SIGNS):
        family = "squareZ" if len(rim) == _SQUARE_RIM_LENGTH else "triangle"
        if family not in patterns.families:
            continue
        for chord, coefficients in coefficients_by_chord.items():
            # A triangle with three equal signs is found from each of its edges.
            multiplicity = 3 if rim == chord + chord else 1
            column = patterns.find_index(family, rim + chord)
            weights[:, row, column] += np.multiply(coefficients, WEIGHT_SCALE // multiplicity)
    return weights.reshape(-1, len(patterns))
