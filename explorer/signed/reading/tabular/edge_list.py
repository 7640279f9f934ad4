"""Interpreting a grid of cells as an edge list, unless it is an adjacency matrix."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from explorer.core.array_types import Array
from explorer.core.csv_conventions import METADATA_PREFIX, unescape_formula
from explorer.signed.correlations import select_correlation_record
from explorer.signed.reading.column_names import infer_column_role
from explorer.signed.reading.edge_table import EdgeTable
from explorer.signed.reading.options import ReadOptions
from explorer.signed.reading.tabular.adjacency_matrix import parse_adjacency_matrix
from explorer.signed.reading.tabular.cell_types import is_word
from explorer.signed.reading.tabular.header_detection import create_header_question
from explorer.signed.reading.tabular.notes import check_notes, format_notes
from explorer.signed.reading.tabular.rows import (
    HEAD_ROW_COUNT,
    CellGrid,
    Row,
    create_column_names,
    create_field_count_error,
    trim_trailing_blanks,
)
from explorer.signed.reading.tabular.unsigned_rows import (
    check_skipped_rows,
    find_count_row,
    list_leading_nodes,
    starts_with_edge,
)
from explorer.signed.reading.two_mode import create_two_mode_question

_MAX_PLAUSIBLE_WEIGHT = 10  # in a first row above signs of ±1; a larger value is an edge count
_COUNT_PATTERN = re.compile(r"[1-9][0-9]*")
_GEPHI_DIRECTIONS = {"Directed": True, "directed": True, "Undirected": False, "undirected": False}


def parse_grid(grid: CellGrid, options: ReadOptions) -> EdgeTable:
    """Return the edges of the adjacency matrix or the edge list in `grid`."""
    return parse_adjacency_matrix(grid, options) or _parse_edge_list(grid, options)


def _parse_edge_list(grid: CellGrid, options: ReadOptions) -> EdgeTable:
    layout = grid.layout
    rows = grid.cells
    notes = [*layout.titles, *grid.notes_below]
    inferred_header = []
    if layout.header_question and not (options.unsigned and starts_with_edge(grid)):
        raise layout.header_question
    if layout.header:
        rows = _drop_repeated_headers(rows, layout.header.cells)
        is_conventional = any(map(infer_column_role, layout.header.nonempty_cells))
        if not (layout.is_header_requested or is_conventional):
            _check_header_words(rows, layout.header, grid.row_label)
            inferred_header = layout.header.nonempty_cells
    elif size_row := _find_size_row(rows, options, grid.row_label) or (
        options.unsigned and find_count_row(rows, options, grid.row_label)
    ):
        notes.append(size_row)
        rows = rows.iloc[1:]
    names = _build_column_names(rows, grid, options)
    rows = rows.set_axis(names, axis=1)
    if layout.width > options.min_column_count:
        blank_columns = [name for name in rows if name.isdecimal() and (rows[name] == "").all()]
        rows = rows.drop(columns=blank_columns)
    check_notes(grid, len(rows), lambda: _collect_labels(rows.iloc[:, :2]), options.codes)

    node_rows = []
    if options.unsigned:
        labels = _collect_labels(rows.iloc[:, :2]) - {""}
        check_skipped_rows(grid, labels)
        node_rows = list_leading_nodes(grid, labels)
        notes = [row for row in notes if row not in node_rows]
    node_labels = pd.Index([row.nonempty_cells[0] for row in node_rows], dtype=object)

    table = EdgeTable(
        rows,
        grid.row_label,
        nodes=pd.DataFrame(index=node_labels.unique()),
        directed=_read_gephi_directions(rows),
        has_text_cells=True,
        note_texts=format_notes(notes),
        header_number=layout.header.number if layout.header else None,
        inferred_header=inferred_header,
        file_columns=names,
    )
    return _restore_export(table, grid) if layout.has_export_marker else table


def _restore_export(table: EdgeTable, grid: CellGrid) -> EdgeTable:
    """Undo what `explorer.export` added: metadata columns, escapes and rows of isolated nodes."""
    rows = table.rows
    metadata_names = [name for name in rows if name.startswith(METADATA_PREFIX)]
    metadata = {
        name.removeprefix(METADATA_PREFIX): value
        for name in metadata_names
        for value in rows[name].iloc[:1]
    }
    rows = rows.drop(columns=metadata_names)
    if grid.has_formula_escapes:
        rows = rows.map(unescape_formula).rename(columns=unescape_formula)
    is_node = (rows.iloc[:, 1:] == "").all(axis=1)
    return replace(
        table,
        rows=rows[~is_node],
        is_export=True,
        nodes=pd.DataFrame(index=pd.Index(rows.iloc[:, 0][is_node]).unique()),
        directed=metadata.get("directed", "").casefold() == "true",
        provenance=select_correlation_record(metadata),
    )


def _read_gephi_directions(rows: pd.DataFrame) -> Array | None:
    for name in "Type", "type":
        if name in rows and rows[name].isin(_GEPHI_DIRECTIONS).all():
            return np.asarray(rows[name].map(_GEPHI_DIRECTIONS), bool)
    return None


def _drop_repeated_headers(rows: pd.DataFrame, header: list[str]) -> pd.DataFrame:
    """Drop the copies of the header that concatenated files contain."""
    matches = rows
    for column, name in zip(rows, header, strict=False):
        matches = matches[matches[column] == name]
    return rows.drop(matches.index) if len(matches) else rows


def _check_header_words(rows: pd.DataFrame, header: Row, row_label: str) -> None:
    """Ask if a header's own words recur after the rows from which it was detected."""
    if len(rows) < HEAD_ROW_COUNT:
        return
    words = list(filter(is_word, header.cells))
    if any(column.dtype == object and column.isin(words).any() for _, column in rows.items()):
        raise create_header_question(header, row_label)


def _find_size_row(rows: pd.DataFrame, options: ReadOptions, row_label: str) -> Row | None:
    """Return the first row if it gives the sizes of the two sides, and the number of edges."""
    row = Row(int(rows.index[0]), [str(cell) for cell in rows.iloc[0] if cell != ""])
    if len(row.cells) != 3 or not all(map(_COUNT_PATTERN.fullmatch, row.cells)):
        return None
    source_count, target_count, edge_count = map(int, row.cells)
    body = rows.iloc[1:]
    is_edge_count = edge_count == len(body) or (
        edge_count > _MAX_PLAUSIBLE_WEIGHT
        and len(body) > _MAX_PLAUSIBLE_WEIGHT
        and _collect_labels(body.iloc[:, [2]]) <= {"-1", "0", "1"}
    )
    if not is_edge_count or not len(body):
        return None
    if source_count == target_count and source_count >= len(_collect_labels(body.iloc[:, :2])):
        return row
    has_two_sides = len(body) > 1 and all(
        pd.to_numeric(body.iloc[:, index], errors="coerce").between(0, count).all()
        for index, count in enumerate([source_count, target_count])
    )
    if has_two_sides and options.two_mode is None:
        raise create_two_mode_question(
            f"{row_label} {row.number} seems to give the sizes of a two-mode network: "
            f"{source_count:,} and {target_count:,} nodes, and {edge_count:,} edges. "
            "Its first two columns may use the same numbers for different nodes."
        )
    return row if has_two_sides and options.two_mode else None


def _collect_labels(columns: pd.DataFrame) -> set[str]:
    return {str(label) for label in pd.unique(columns.to_numpy().ravel())}


def _build_column_names(rows: pd.DataFrame, grid: CellGrid, options: ReadOptions) -> list[str]:
    width = grid.layout.width
    names = _align_header(rows, grid)
    if (
        names
        and not names[0]
        and width > options.min_column_count
        and _is_row_number_column(rows[0])
    ):
        names = ["row", *names[1:]]
    return create_column_names(names, width)


def _align_header(rows: pd.DataFrame, grid: CellGrid) -> list[str]:
    """Return the header's cells from the first column on. Raise ValueError if they do not fit."""
    layout = grid.layout
    if layout.header is None:
        return []
    names = trim_trailing_blanks(layout.header.cells)
    unnamed_cells = rows.iloc[:, len(names) :]
    is_too_short = len(layout.header.cells) < layout.width and (unnamed_cells != "").any(axis=None)
    if is_too_short and len(names) + 1 == layout.width and _is_row_number_column(rows[0]):
        return ["", *names]  # R writes no name above its row numbers
    if is_too_short or len(names) > layout.width:
        raise create_field_count_error(
            grid.row_label, layout.first_row_number, layout.width, len(names)
        )
    return names


def _is_row_number_column(column: pd.Series) -> bool:
    numbers = pd.to_numeric(column, errors="coerce")
    return bool(numbers.is_unique and numbers.is_monotonic_increasing)
