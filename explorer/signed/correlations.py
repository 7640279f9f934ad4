"""Detection of edge weights that form a correlation matrix or a covariance matrix.

Such a matrix is positive semidefinite, which biases its signs towards balance for any data.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from explorer.core.array_types import Array
from explorer.signed.network import CORRELATION_RECORD

_MAX_TESTED_NODES = 300  # any principal submatrix of a correlation matrix is one too
_MIN_DISTINCT_MAGNITUDES = 3  # two factions with constant weights are also semidefinite
_MIN_NODES_WITHOUT_DIAGONAL = 6  # a smaller matrix is often semidefinite by chance
_MIN_DENSITY_WITHOUT_DIAGONAL = 0.2  # so is a sparse one with small weights

# Limits on the magnitude of the sum of the negative eigenvalues, divided by the trace. They allow
# for missing observations and for small correlations that were set to zero. A positive diagonal
# is evidence of a correlation matrix, so it has the larger limit.
_TOLERANCE_WITH_DIAGONAL = 0.15
_TOLERANCE_WITHOUT_DIAGONAL = 0.05
_MIN_NODES_FOR_TOLERANCE = 20

_FLOAT_TOLERANCE = 1e-6
_SYMMETRY_TOLERANCE = 0.011  # just over one unit in the second decimal
# Rounding the entries to a resolution r shifts an eigenvalue by up to about 0.6 r √n.
_MAX_ROUNDING_SHIFT_FACTOR = 0.7


def is_correlation_matrix(node_count: int, source: Array, target: Array, weight: Array) -> bool:
    """Return whether the entries form a correlation matrix or a covariance matrix.

    `source` and `target` are node indices. The entries may cover the whole matrix or one triangle,
    with or without the diagonal. Zero and NaN entries may be present or absent.
    """
    pair_count = node_count * (node_count - 1) // 2
    is_sparse = len(weight) < _MIN_DENSITY_WITHOUT_DIAGONAL * pair_count
    if is_sparse and np.count_nonzero(source == target) < node_count / 2:
        return False

    matrix = _build_principal_submatrix(node_count, source, target, weight)
    diagonal = _extract_diagonal(matrix)
    np.fill_diagonal(matrix, 0)
    if len(np.unique(np.abs(matrix[matrix != 0]))) < _MIN_DISTINCT_MAGNITUDES:
        return False

    has_diagonal = bool((diagonal > 0).all())
    if has_diagonal:
        standard_deviations = np.sqrt(diagonal)
        matrix /= np.outer(standard_deviations, standard_deviations)
    elif len(matrix) < _MIN_NODES_WITHOUT_DIAGONAL or diagonal.any():
        return False
    if np.abs(matrix).max() > 1 + _FLOAT_TOLERANCE:
        return False
    is_symmetric = np.allclose(matrix, matrix.T, rtol=0, atol=_SYMMETRY_TOLERANCE)
    return is_symmetric and _is_nearly_semidefinite(matrix, has_diagonal)


def select_correlation_record(record: Mapping[str, Any]) -> dict[str, str]:
    """Return the entries of `record` that mark a correlation network.

    An export or a networkx graph stores only the signs, so the detection cannot be repeated on it.
    """
    return {name: value for name, value in CORRELATION_RECORD.items() if record.get(name) == value}


def _build_principal_submatrix(
    node_count: int, source: Array, target: Array, weight: Array
) -> Array:
    """Return the dense matrix on evenly spaced nodes, with each zero filled from the transpose."""
    stride = max(math.ceil(node_count / _MAX_TESTED_NODES), 1)
    size = math.ceil(node_count / stride)
    is_selected = (source % stride == 0) & (target % stride == 0) & np.isfinite(weight)
    matrix = np.zeros((size, size))
    matrix[source[is_selected] // stride, target[is_selected] // stride] = weight[is_selected]
    matrix = np.where(matrix == 0, matrix.T, matrix)
    has_entries = matrix.any(axis=0)  # a constant variable has no correlations
    return matrix[np.ix_(has_entries, has_entries)]


def _extract_diagonal(matrix: Array) -> Array:
    """Return a copy of the diagonal, with rounding errors and blank entries corrected."""
    diagonal = matrix.diagonal().copy()
    # Subtracting the identity matrix leaves rounding errors in place of zeros.
    diagonal[np.abs(diagonal) < _FLOAT_TOLERANCE * np.abs(matrix).max(initial=0)] = 0
    if diagonal.any() and np.allclose(diagonal[diagonal != 0], 1):
        diagonal[:] = 1  # a unit diagonal, possibly with blank entries
    return diagonal


def _is_nearly_semidefinite(off_diagonal: Array, has_diagonal: bool) -> bool:
    """Return whether the identity plus `off_diagonal` is positive semidefinite within tolerance."""
    size = len(off_diagonal)
    eigenvalues = 1 + np.linalg.eigvalsh(off_diagonal)
    negative_fraction = -eigenvalues[eigenvalues < 0].sum() / size
    if has_diagonal:
        return bool(negative_fraction <= _TOLERANCE_WITH_DIAGONAL)
    if size >= _MIN_NODES_FOR_TOLERANCE and negative_fraction <= _TOLERANCE_WITHOUT_DIAGONAL:
        return True
    resolution = 0.1 if np.allclose(off_diagonal, off_diagonal.round(1)) else 0.01
    return bool(eigenvalues[0] >= -_MAX_ROUNDING_SHIFT_FACTOR * resolution * np.sqrt(size))
