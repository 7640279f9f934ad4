"""Inferring which sheet of a workbook holds the edges."""

import itertools
import re

import pandas as pd

from explorer.core.formatting import format_value_list
from explorer.signed.reading.column_names import infer_column_role
from explorer.signed.reading.column_profiles import has_common_labels
from explorer.signed.reading.errors import Ambiguous
from explorer.signed.reading.options import ReadOptions
from explorer.signed.reading.parsers.spreadsheets.worksheet import Worksheet, WorksheetLoaders
from explorer.signed.reading.tabular.rows import HEAD_ROW_COUNT, MIN_EDGE_COLUMNS, Row
from explorer.signed.reading.tabular.worksheet_table import parse_worksheet_rows

_MAX_NOTE_ROWS = 2  # a narrow sheet with no more rows is skipped without parsing
_NODE_SHEET_PATTERN = re.compile(
    r"(nodes?|vertex|vertices|actors?|people)[ _]?(list|table|attributes)?", re.IGNORECASE
)


def infer_sheet(loaders: WorksheetLoaders, options: ReadOptions) -> tuple[str, Worksheet]:
    """Return the name and the cells of the only sheet that may contain edges."""
    nonempty_names = []
    candidates: dict[str, Worksheet | None] = {}
    for name, load_worksheet in loaders.items():
        try:
            worksheet = load_worksheet()
        except ValueError:  # raised again if this sheet is selected
            candidates[name] = None
            continue
        if head := worksheet.read_head(HEAD_ROW_COUNT + (options.header or 0)):
            nonempty_names.append(name)
            if len(loaders) == 1 or _may_contain_edges(name, head, options):
                candidates[name] = None if candidates else worksheet  # several are a question
    names = list(candidates) or nonempty_names
    if not names:
        raise ValueError("The workbook is empty.")
    if len(names) > 1:
        question = f"Which of the sheets {format_value_list(names)} holds the edges?"
        raise Ambiguous(question, "sheet", names)
    return names[0], candidates.get(names[0]) or loaders[names[0]]()


def _may_contain_edges(name: str, head: list[Row], options: ReadOptions) -> bool:
    """Return False for notes and node lists. A malformed edge list remains a candidate."""
    width = max(len(row.nonempty_cells) for row in head)
    has_edge_width = width >= options.min_column_count
    if width < MIN_EDGE_COLUMNS and len(head) <= _MAX_NOTE_ROWS:
        return False
    has_unique_keys = len({row.nonempty_cells[0] for row in head}) == len(head)
    is_named_as_nodes = has_unique_keys and bool(_NODE_SHEET_PATTERN.fullmatch(name))
    try:
        table = parse_worksheet_rows(head, options)
    except ValueError:  # including Ambiguous
        return has_edge_width and not is_named_as_nodes
    rows = table.rows
    if table.is_adjacency_matrix or {"source", "target"} <= set(map(infer_column_role, rows)):
        return True
    if rows.shape[1] < options.min_column_count or is_named_as_nodes:
        return False
    columns = [rows[column_name] for column_name in rows]
    has_linked_columns = any(itertools.starmap(_have_linked_labels, itertools.pairwise(columns)))
    if has_linked_columns or len(columns) < MIN_EDGE_COLUMNS:
        return has_linked_columns
    # The rows "a activates b", and a two-mode edge list, which repeats its labels.
    return _have_linked_labels(columns[0], columns[2]) or (
        not has_unique_keys and any(_has_negative_sign(column, options) for column in columns)
    )


def _have_linked_labels(first: pd.Series, second: pd.Series) -> bool:
    """Return whether a label is in both columns, other than as a node's full and short name."""
    is_different = (first != second).to_numpy()
    return has_common_labels(first[is_different], second[is_different])


def _has_negative_sign(column: pd.Series, options: ReadOptions) -> bool:
    return any(options.codes.decode_cell(cell) == -1 for cell in column.unique())
