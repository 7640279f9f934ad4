"""Adjacency matrices in text files and worksheets, with or without labels."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from explorer.core.array_types import Array
from explorer.signed.reading.column_names import ENDPOINT_ROLES
from explorer.signed.reading.edge_table import EdgeTable
from explorer.signed.reading.matrix_tables import (
    SYMMETRY_TOLERANCE,
    build_text_matrix_table,
    create_default_labels,
)
from explorer.signed.reading.options import ReadOptions
from explorer.signed.reading.sign_codes import BOOLEAN_CODES, SignCodes
from explorer.signed.reading.tabular.cell_types import is_total_label, is_unit_or_missing
from explorer.signed.reading.tabular.header_detection import is_recognized_header
from explorer.signed.reading.tabular.matrix_errors import (
    check_for_malformed_matrix,
    create_label_error,
)
from explorer.signed.reading.tabular.matrix_labels import (
    are_node_numbers,
    are_serial_labels,
    count_common_labels,
    describe_unmatched_labels,
    match_columns_to_rows,
)
from explorer.signed.reading.tabular.notes import format_notes
from explorer.signed.reading.tabular.rows import (
    HEAD_ROW_COUNT,
    MIN_EDGE_COLUMNS,
    CellGrid,
    Row,
    trim_trailing_blanks,
)

_MAX_MARGIN_COLUMNS = 20  # blank columns beside a matrix
_MIN_WIDTH_WITH_EDGE_HEADER = 6  # a narrower table with edge-list column names is an edge list
_ROWS_PER_INVALID_CELL = 4  # a few invalid cells are tolerated, so that the error can name them


class _LabeledMatrix(NamedTuple):
    entries: Array  # of str; from the last rows of the grid
    labels: list[str]
    has_top_row: bool  # whether a row of column labels is above the entries
    column_labels: list[str] | None = None  # of a two-mode matrix


def parse_adjacency_matrix(grid: CellGrid, options: ReadOptions) -> EdgeTable | None:
    """Return the edges of the matrix in `grid`, or None if it holds an edge list."""
    if options.requested_columns:  # only an edge list has columns to select
        return None
    header = grid.layout.header.cells if grid.layout.header else []
    is_narrow = grid.layout.width < _MIN_WIDTH_WITH_EDGE_HEADER
    if header[:2] == list(ENDPOINT_ROLES) or (is_narrow and is_recognized_header(header, options)):
        return None
    if options.unsigned and grid.layout.width < MIN_EDGE_COLUMNS <= len(grid.cells):
        return None
    find_matrix = _find_two_mode_matrix if options.two_mode else _find_square_matrix
    detection_options = replace(options, signs=BOOLEAN_CODES) if options.unsigned else options
    if matrix := find_matrix(grid, detection_options):
        return _build_table(matrix, grid, options)
    if not options.two_mode:
        check_for_malformed_matrix(grid, options)
    return None


def is_matrix_header(column_labels: list[str], rows_below: list[Row]) -> bool:
    """Return whether the rows start with these labels, as they do below a # in the corner."""
    row_labels = [row.cells[0] for row in rows_below[: len(column_labels)]]
    return (
        len(column_labels) >= MIN_EDGE_COLUMNS
        and len(row_labels) >= min(len(column_labels), HEAD_ROW_COUNT)
        and count_common_labels(column_labels, row_labels) == len(row_labels)
    )


def _get_cells_and_row_above(grid: CellGrid, min_width: int) -> tuple[Array, list[str]]:
    """Return the cells as text, and the row above them, without a blank left margin."""
    cells = grid.cells.astype(str).to_numpy(object)
    preamble = grid.layout.preamble
    row = grid.layout.header or (preamble[-1] if preamble else None)
    row_above = trim_trailing_blanks(row.cells) if row else []
    while cells.shape[1] > min_width and not any(cells[:, 0]) and not any(row_above[:1]):
        cells = cells[:, 1:]
        row_above = row_above[1:]
    return cells, row_above


def _find_square_matrix(grid: CellGrid, options: ReadOptions) -> _LabeledMatrix | None:
    row_count = len(grid.cells)
    if not row_count - 1 <= grid.layout.width <= row_count + _MAX_MARGIN_COLUMNS:
        return None
    cells, row_above = _get_cells_and_row_above(grid, row_count)
    codes = options.codes
    has_header = grid.layout.header is not None
    if options.header is False:
        return _match_at_most_one_label_axis([], cells, codes, has_header=False)
    # The column labels may be in the first row, or in the row above it.
    first_row = [] if options.header else trim_trailing_blanks(list(cells[0]))
    return (
        _match_both_label_axes(first_row, cells[1:], options)
        or _match_both_label_axes(row_above, cells, options)
        or _match_at_most_one_label_axis(row_above, cells, codes, has_header=has_header)
        or _match_column_numbers(first_row, cells[1:], codes)
    )


def _match_both_label_axes(
    top_row: list[str], rows: Array, options: ReadOptions
) -> _LabeledMatrix | None:
    """Match a matrix with row and column labels, and put its columns in the order of its rows."""
    codes = options.codes
    row_labels = list(rows[:, 0])
    node_count = len(row_labels)
    entries = _crop_to_square(rows[:, 1:])
    corner_cells = top_row[:-node_count]
    column_labels = top_row[-node_count:]
    if entries is None or len(top_row) not in (node_count, node_count + 1):
        return None
    if any(map(codes.is_sign, corner_cells)):
        return None
    # An unlabeled symmetric matrix also has a first row that equals its first column.
    if not all(_can_be_labels(labels, codes) for labels in (row_labels, column_labels)):
        return None
    if (column_order := match_columns_to_rows(column_labels, row_labels)) is not None:
        return _LabeledMatrix(entries[:, column_order], row_labels, True)
    return _match_unequal_label_axes(
        column_labels, row_labels, entries, options, has_blank_corner=corner_cells == [""]
    )


def _match_unequal_label_axes(
    column_labels: list[str],
    row_labels: list[str],
    entries: Array,
    options: ReadOptions,
    *,
    has_blank_corner: bool,
) -> _LabeledMatrix | None:
    """Match a matrix that has serial numbers on one axis, or raise ValueError for other labels."""
    codes = options.codes
    node_count = len(row_labels)
    if not _is_weight_matrix(entries, codes) or not (has_blank_corner or node_count > 2):
        return None
    common_count = count_common_labels(column_labels, row_labels)
    if _has_one_mode_structure(entries, codes):
        if are_serial_labels(column_labels):
            return _LabeledMatrix(entries, row_labels, True)
        if are_serial_labels(row_labels) and not common_count:
            return _LabeledMatrix(entries, column_labels, True)
    cause = describe_unmatched_labels(column_labels, row_labels)
    if 2 * common_count >= node_count:
        raise ValueError(cause)
    if has_blank_corner and node_count > MIN_EDGE_COLUMNS:
        raise create_label_error(cause, options)
    return None


def _match_at_most_one_label_axis(
    row_above: list[str], cells: Array, codes: SignCodes, *, has_header: bool
) -> _LabeledMatrix | None:
    """Match a matrix with no labels, only column labels, or only row labels."""
    node_count = len(cells)
    entries = _crop_to_square(cells)
    if entries is not None and _is_weight_matrix(entries, codes):
        if len(row_above) == node_count and (has_header or node_count > MIN_EDGE_COLUMNS):
            return _LabeledMatrix(entries, row_above, True)
        return _LabeledMatrix(entries, create_default_labels(node_count), False)

    row_labels = list(cells[:, 0])
    if has_header or len(set(row_labels)) != node_count:
        return None
    has_numbers = any(map(codes.is_sign, row_labels))
    if has_numbers and not (are_node_numbers(row_labels) and node_count > 2):
        return None
    entries = _crop_to_square(cells[:, 1:])
    if entries is not None and _is_weight_matrix(entries, codes):
        return _LabeledMatrix(entries, row_labels, False)
    return None


def _match_column_numbers(
    top_row: list[str], rows: Array, codes: SignCodes
) -> _LabeledMatrix | None:
    """Match a matrix whose only labels are numbers above it, which resemble an edge."""
    entries = _crop_to_square(rows)
    if entries is None or len(top_row) != len(rows) or not are_node_numbers(top_row):
        return None
    could_be_edges = len(rows) <= MIN_EDGE_COLUMNS and all(map(str.isdecimal, rows[:, :2].flat))
    if (could_be_edges and not are_serial_labels(top_row)) or not _is_weight_matrix(entries, codes):
        return None
    return _LabeledMatrix(entries, top_row, True)


def _find_two_mode_matrix(grid: CellGrid, options: ReadOptions) -> _LabeledMatrix | None:
    """Match a table with one row for each label, or with only -1, 0 and 1 and no labels."""
    codes = options.codes
    head = grid.cells.iloc[:HEAD_ROW_COUNT].astype(str)
    is_unlabeled = all(is_unit_or_missing(cell, codes) for cell in head.iloc[1:].to_numpy().flat)
    if not is_unlabeled and not head.loc[:, (head != "").any()].iloc[:, 0].is_unique:
        return None
    cells, top_row = _get_cells_and_row_above(grid, MIN_EDGE_COLUMNS)
    first_row = list(cells[0])
    is_first_row_labels = not first_row[0] or are_serial_labels(first_row[1:])
    if grid.layout.header is None and options.header is None and is_first_row_labels:
        top_row, cells = first_row, cells[1:]
    if cells.shape[1] <= MIN_EDGE_COLUMNS and top_row[:1] != [""] and not is_unlabeled:
        return None
    entries = cells if is_unlabeled else cells[:, 1:]
    if 2 * sum(codes.decode_cell(cell) is None for cell in entries[:, 0]) > len(entries):
        return None
    row_count, column_count = entries.shape
    has_top_row = column_count <= len(top_row) <= column_count + 1
    return _LabeledMatrix(
        entries,
        create_default_labels(row_count) if is_unlabeled else list(cells[:, 0]),
        has_top_row,
        top_row[-column_count:] if has_top_row else create_default_labels(column_count),
    )


def _can_be_labels(cells: list[str], codes: SignCodes) -> bool:
    return are_node_numbers(cells) or any(codes.decode_cell(cell) is None for cell in cells)


def _crop_to_square(cells: Array) -> Array | None:
    """Return the cells without a blank right margin, or None if they are not then square."""
    row_count, column_count = cells.shape
    if 2 <= row_count <= column_count and not any(cells[:, row_count:].flat):
        return cells[:, :row_count]
    return None


def _decode_weights(cells: Array, codes: SignCodes) -> Array | None:
    """Return the weights with 0 for a missing one, or None if many cells are not signs."""
    cell_indices, distinct_cells = pd.factorize(cells.ravel())
    distinct_values = [codes.decode_cell(cell) for cell in distinct_cells]
    cell_indices = cell_indices.reshape(cells.shape)
    is_invalid = np.array([value is None for value in distinct_values])[cell_indices]
    np.fill_diagonal(is_invalid, False)
    if is_invalid.sum() > len(cells) // _ROWS_PER_INVALID_CELL:
        return None
    weights: Array = np.nan_to_num(np.array(distinct_values, float))[cell_indices]
    return weights


def _has_one_mode_structure(cells: Array, codes: SignCodes) -> bool:
    """Return whether the square is symmetric or triangular, or has an empty diagonal."""
    weights = _decode_weights(cells, codes)
    if weights is None:
        return False
    is_triangular = not np.triu(weights, 1).any() or not np.tril(weights, -1).any()
    return not weights.diagonal().any() or is_triangular or np.allclose(weights, weights.T)


def _is_weight_matrix(cells: Array, codes: SignCodes) -> bool:
    """Distinguish a square of weights from an edge list with as many rows as columns."""
    weights = _decode_weights(cells, codes)
    if weights is None:
        return False
    has_empty_diagonal = not weights.diagonal().any()
    if len(cells) == 2:
        return has_empty_diagonal
    is_symmetric = np.allclose(weights, weights.T, rtol=SYMMETRY_TOLERANCE, atol=0)
    is_filled = cells != ""
    has_blank_triangle = not np.triu(is_filled, 1).any() or not np.tril(is_filled, -1).any()
    has_negative_endpoints = bool((weights[:, :2] < 0).any(axis=0).all())  # as an edge list
    return has_empty_diagonal or is_symmetric or has_blank_triangle or has_negative_endpoints


def _build_table(matrix: _LabeledMatrix, grid: CellGrid, options: ReadOptions) -> EdgeTable:
    for label in matrix.labels[-1], (matrix.column_labels or matrix.labels)[-1]:
        if is_total_label(label):
            raise ValueError(f"The matrix's last row or column is {label!r}. Delete it.")
    entries = matrix.entries.copy()
    if not options.two_mode:
        # The diagonal is often filled with a placeholder, such as an x or a dash.
        is_placeholder = [
            cell == "-" or options.codes.decode_cell(cell) is None for cell in entries.diagonal()
        ]
        entries[is_placeholder, is_placeholder] = ""
    cells = pd.DataFrame(entries, grid.cells.index[-len(entries) :], dtype=object)
    table = build_text_matrix_table(
        cells, grid.row_label, options, matrix.labels, matrix.column_labels
    )

    layout = grid.layout
    titles = layout.titles
    header_number = layout.header.number if layout.header else None
    if len(entries) < len(grid.cells):
        titles, header_number = layout.preamble, int(grid.cells.index[0])
    elif matrix.has_top_row and header_number is None:
        titles, header_number = titles[:-1], titles[-1].number
    elif not matrix.has_top_row:
        titles, header_number = layout.preamble, None
    note_texts = format_notes([*titles, *grid.notes_below])
    return replace(table, note_texts=note_texts, header_number=header_number)
