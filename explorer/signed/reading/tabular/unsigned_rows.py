"""The rows of an edge list without signs that are not edges: sizes, titles and isolated nodes."""

import re

import pandas as pd

from explorer.signed.reading.options import ReadOptions
from explorer.signed.reading.tabular.cell_types import is_word
from explorer.signed.reading.tabular.header_detection import create_header_question
from explorer.signed.reading.tabular.label_patterns import has_label_pattern, is_prose
from explorer.signed.reading.tabular.rows import (
    ADJACENCY_LIST_HINT,
    CellGrid,
    Row,
    create_field_count_error,
)


def starts_with_edge(grid: CellGrid) -> bool:
    """Return whether a label of the first row occurs in a different row, as no header's would."""
    rows = grid.cells
    first_row = rows.iloc[0]
    others = rows[(rows != first_row).any(axis=1)]
    words = [cell for cell in first_row.iloc[:2] if is_word(str(cell))]
    return grid.layout.header is None and bool(others.iloc[:, :2].isin(words).any(axis=None))


def find_count_row(rows: pd.DataFrame, options: ReadOptions, row_label: str) -> Row | None:
    """Return the first of two-column rows if it gives the numbers of nodes and edges."""
    row = Row(int(rows.index[0]), list(map(str, rows.iloc[0])))
    if options.header is False or len(row.cells) != 2 or not all(map(str.isdecimal, row.cells)):
        return None
    node_count, edge_count = map(int, row.cells)
    body = rows.iloc[1:]
    if not 0 < edge_count == len(body) or node_count < len(pd.unique(body.to_numpy().ravel())):
        return None
    if edge_count <= node_count:  # both may be labels
        raise create_header_question(row, row_label)
    return row


def list_leading_nodes(grid: CellGrid, labels: set[str]) -> list[Row]:
    """Return the rows above the first edge that are isolated nodes, and not titles."""
    layout = grid.layout
    if layout.header:
        return []
    nodes = []
    for row in layout.titles:
        cell, *other_cells = row.nonempty_cells
        is_detached = layout.titles[-1].number + 1 < layout.first_row_number
        is_count = cell.isdecimal() and int(cell) in (len(labels), len(grid.cells))
        if other_cells or is_count or is_prose(cell, labels, is_detached=True):
            continue
        if has_label_pattern(cell, labels):
            nodes.append(row)
        elif not is_detached and any(map(is_word, labels)):
            raise ValueError(
                f"{grid.row_label} {row.number} has only {cell!r}, which may be a title or an "
                "isolated node. Make it a comment with '# ', or move it below the first edge."
            )
    return nodes


def check_skipped_rows(grid: CellGrid, labels: set[str]) -> None:
    """Raise ValueError for a title, note or lone cell that is made of labels."""
    layout = grid.layout
    titles = [] if layout.is_header_requested else layout.titles
    for row in [*titles, *grid.notes_below]:
        cells = row.nonempty_cells
        is_size_row = len(cells) <= 3 and all(map(str.isdecimal, cells))
        is_size_row = is_size_row and str(len(grid.cells)) in cells
        if len(cells) > 1 and not is_size_row and _are_labels(cells, labels):
            raise create_field_count_error(
                grid.row_label, row.number, len(cells), layout.width, ADJACENCY_LIST_HINT
            )
    is_lone = (grid.cells.iloc[:, 1:] == "").all(axis=1)
    for number, cell in grid.cells.iloc[:, 0][is_lone].items():
        tokens = re.split(r"[\s,;|]+", cell)  # an edge with another delimiter
        if len(tokens) > 1 and labels.issuperset(tokens[:2]):
            raise create_field_count_error(grid.row_label, int(str(number)), 1, layout.width)


def _are_labels(cells: list[str], labels: set[str]) -> bool:
    word_count = sum(cell in labels and is_word(cell) for cell in cells)
    return 2 * word_count >= len(cells) or all(has_label_pattern(cell, labels) for cell in cells)
