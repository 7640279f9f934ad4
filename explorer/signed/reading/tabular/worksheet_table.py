"""Interpreting a worksheet's rows as an edge list or a matrix."""

import re
from collections.abc import Iterable

from explorer.signed.reading import limits
from explorer.signed.reading.edge_table import EdgeTable
from explorer.signed.reading.options import ReadOptions
from explorer.signed.reading.tabular.adjacency_matrix import is_matrix_header
from explorer.signed.reading.tabular.edge_list import parse_grid
from explorer.signed.reading.tabular.header_detection import detect_layout
from explorer.signed.reading.tabular.notes import MAX_NOTE_ROWS, find_notes_below
from explorer.signed.reading.tabular.rows import HEAD_ROW_COUNT, CellGrid, Row, collect_cells
from explorer.signed.reading.tabular.triangular_matrix import parse_triangular_matrix

ROW_LABEL = "Row"

_COMMENT_PATTERN = re.compile(r"[#%]+ ")


def parse_worksheet_rows(sheet_rows: Iterable[Row], options: ReadOptions) -> EdgeTable:
    """Parse rows that are not blank, and have no trailing blank cells."""
    rows = _remove_comments(list(sheet_rows), options)
    head_count = HEAD_ROW_COUNT + sum(row.number < options.header for row in rows if options.header)
    width = max((len(row.cells) for row in rows[:head_count]), default=0)
    # One cell in a distant column widens every row, so a small file can exceed the limit.
    limits.check_object_count(width * len(rows))

    def pad_row(row: Row) -> Row:
        return Row(row.number, row.cells + [""] * (width - len(row.cells)))

    outer_rows = rows[:head_count] + rows[head_count:][-MAX_NOTE_ROWS:]
    notes = find_notes_below([pad_row(row) for row in outer_rows], options)
    del rows[len(rows) - len(notes) :]
    head = [pad_row(row) for row in rows[:head_count]]
    if table := parse_triangular_matrix(head, map(pad_row, rows), notes, options, ROW_LABEL):
        return table
    layout = detect_layout(head, options, ROW_LABEL)
    data_rows = (pad_row(row) for row in rows if row.number >= layout.first_row_number)
    cells = collect_cells(data_rows, width, ROW_LABEL)
    # An exported workbook stores labels as text cells, which need no escaping.
    return parse_grid(CellGrid(cells, layout, notes, ROW_LABEL, has_formula_escapes=False), options)


def _remove_comments(rows: list[Row], options: ReadOptions) -> list[Row]:
    return [
        row
        for index, row in enumerate(rows)
        if not _COMMENT_PATTERN.match(row.cells[0])
        or row.number == options.header
        or is_matrix_header(row.cells[1:], rows[index + 1 : index + 1 + HEAD_ROW_COUNT])
    ]
