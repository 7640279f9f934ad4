"""NumPy's .npy and .npz files, with a dense matrix, a sparse matrix or an array of edges."""

from dataclasses import replace

import numpy as np
import pandas as pd

from explorer.core.array_types import Array
from explorer.core.formatting import format_value_list
from explorer.signed.reading import limits
from explorer.signed.reading.edge_table import EdgeTable
from explorer.signed.reading.errors import Ambiguous
from explorer.signed.reading.options import ReadOptions
from explorer.signed.reading.parsers import numpy_files
from explorer.signed.reading.parsers.numbered_matrix import build_numbered_matrix_table
from explorer.signed.reading.parsers.sheet_selection import find_sheet_name
from explorer.signed.reading.two_mode import create_two_mode_question

_EDGE_COLUMNS = ["source", "target", "sign"]
_UNSIGNED_COLUMNS = ["source", "target", "weight"]


def parse_npy(content: bytes, options: ReadOptions) -> EdgeTable:
    """Parse the array of an .npy file."""
    return _build_array_table(numpy_files.load_npy(content), options)


def parse_npz(content: bytes, options: ReadOptions) -> EdgeTable:
    """Parse a sparse matrix, the array that `options.sheet` selects, or else the only array."""
    names = numpy_files.list_array_names(content)
    if not names:
        if options.sheet is not None:
            raise ValueError(f"sheet does not apply to a sparse matrix; got {options.sheet!r}.")
        return build_numbered_matrix_table(numpy_files.load_sparse_matrix(content), options)
    if options.sheet is None and len(names) > 1:
        question = f"Which of the arrays {format_value_list(names)} holds the edges?"
        raise Ambiguous(question, "sheet", names)
    name = names[0] if options.sheet is None else find_sheet_name(names, options.sheet)
    table = _build_array_table(numpy_files.load_npz_array(content, name), options)
    return replace(table, provenance={**table.provenance, "sheet": name})


def _build_array_table(array: Array, options: ReadOptions) -> EdgeTable:
    if array.ndim != 2 or not array.size:
        raise ValueError(
            f"The array must be a matrix, or have shape (n_edges, 3); got shape {array.shape}."
        )
    has_edge_width = options.min_column_count <= array.shape[1] <= len(_EDGE_COLUMNS)
    if array.dtype.kind == "U" and has_edge_width:
        return _build_edge_table(array, options, has_text_cells=True)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"The array must contain real numbers; got dtype {array.dtype}.")
    if has_edge_width and _is_edge_array(array, options):
        # pandas indexes neither float16 nor a foreign byte order.
        dtype = float if array.dtype.kind == "f" else array.dtype.newbyteorder("=")
        return _build_edge_table(array.astype(dtype), options)
    # A symmetric matrix has two entries for each edge.
    limits.check_edge_count(int(np.count_nonzero(np.abs(array) > 0)) // 2)
    return build_numbered_matrix_table(array, options)


def _is_edge_array(array: Array, options: ReadOptions) -> bool:
    """Return whether the columns of numbers are a source, a target and any sign or weight."""
    if options.requested_columns:
        return True
    endpoints, signs = array[:, :2], array[:, 2:]
    has_node_numbers = np.isfinite(endpoints).all() and (
        (endpoints >= 0).all() and (endpoints % 1 == 0).all() and endpoints.max() > 1
    )
    if not has_node_numbers:
        return False
    has_negative_signs = bool((signs < 0).any())
    if len(array) == array.shape[1]:
        is_adjacency_matrix = np.array_equal(array, array.T) or not array.diagonal().any()
        if options.unsigned and options.two_mode is None:
            return not is_adjacency_matrix
        if has_negative_signs and not is_adjacency_matrix and options.two_mode is None:
            raise Ambiguous(
                "The 3 × 3 array may be three edges or a matrix. If its rows are edges, which "
                "column is the sign? If it is a matrix, pass two_mode=False instead.",
                "sign",
                [_EDGE_COLUMNS[-1]],
            )
        return False
    if not (has_negative_signs or options.unsigned) and options.two_mode is None:
        raise create_two_mode_question(
            f"The array of shape {array.shape} is an edge list, unless it is a matrix whose rows "
            "and columns are different nodes."
        )
    return has_negative_signs or not options.two_mode


def _build_edge_table(
    array: Array, options: ReadOptions, *, has_text_cells: bool = False
) -> EdgeTable:
    limits.check_edge_count(len(array))
    names = (_UNSIGNED_COLUMNS if options.unsigned else _EDGE_COLUMNS)[: array.shape[1]]
    rows = pd.DataFrame(array.astype(object) if has_text_cells else array, columns=names)
    rows.index += 1
    return EdgeTable(rows, has_text_cells=has_text_cells)
