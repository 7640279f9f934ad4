"""The rows and cell grids that text files and worksheets are both read into."""

import itertools
import sys
from array import array
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from explorer.core.csv_conventions import VERSION_COLUMN
from explorer.signed.reading.errors import Ambiguous

ADJACENCY_LIST_HINT = " If the file is an adjacency list, write one edge in each row instead."
HEAD_ROW_COUNT = 300  # the leading rows from which the delimiter and the layout are detected
MIN_EDGE_COLUMNS = 3  # source, target and sign


class Row(NamedTuple):
    """A row's cells, with its 1-based line or row number in the input."""

    number: int
    cells: list[str]

    @property
    def nonempty_cells(self) -> list[str]:
        return [cell for cell in self.cells if cell]


class TableLayout(NamedTuple):
    """Where a table's header and data are."""

    preamble: list[Row]  # the rows above the data: titles, and the header unless it is a comment
    header: Row | None
    first_row_number: int  # of the data
    width: int
    is_header_requested: bool = False
    header_question: Ambiguous | None = None  # to raise unless the table is a matrix

    @property
    def titles(self) -> list[Row]:
        """The rows above the data, other than the header."""
        return [row for row in self.preamble if row is not self.header]

    @property
    def has_export_marker(self) -> bool:
        """Whether the header shows that `explorer.export` wrote the table."""
        return self.header is not None and VERSION_COLUMN in self.header.cells


@dataclass(frozen=True)
class CellGrid:
    """A table's data rows, before they are interpreted as an edge list or a matrix."""

    cells: pd.DataFrame  # indexed by row number
    layout: TableLayout
    notes_below: list[Row]
    row_label: str  # what the index counts, for error messages: "Line" or "Row"
    has_formula_escapes: bool  # whether `escape_formula` was applied to the cells


def collect_cells(
    rows: Iterable[tuple[int, list[str]]], width: int, row_label: str, hint: str = ""
) -> pd.DataFrame:
    """Return the cells indexed by row number. Raise ValueError, with `hint`, for another width."""
    row_numbers = array("q")
    flat_cells: list[str] = []
    for row_number, cells in rows:
        if len(cells) != width:
            cells = trim_trailing_blanks(cells, width)
            if len(cells) != width:
                raise create_field_count_error(row_label, row_number, len(cells), width, hint)
        row_numbers.append(row_number)
        flat_cells.extend(map(sys.intern, cells))  # stores each distinct label once
    values = np.array(flat_cells, dtype=object).reshape(-1, width)
    return pd.DataFrame(values, index=np.asarray(row_numbers), dtype=object, copy=False)


def create_column_names(header: list[str], width: int) -> list[str]:
    """Return the header's names, using the column number for a missing or duplicate one."""
    unique_names: dict[str, None] = {}  # an ordered set
    for column_number, name in itertools.zip_longest(range(1, width + 1), header):
        name = name or str(column_number)
        while name in unique_names:
            name = f"{name} ({column_number})"
        unique_names[name] = None
    return list(unique_names)


def trim_trailing_blanks(cells: list[str], min_width: int = 0) -> list[str]:
    """Return `cells` without its trailing blank cells, keeping at least `min_width`."""
    width = len(cells)
    while width > min_width and not cells[width - 1].strip():
        width -= 1
    return cells[:width]


def find_modal_width(widths: Iterable[int]) -> int:
    """Return the most common width, the largest in a tie, or 0 if there are none."""
    counts = Counter(widths)
    return max(counts, key=lambda width: (counts[width], width), default=0)


def create_field_count_error(
    row_label: str, row_number: int, field_count: int, expected_count: int, hint: str = ""
) -> ValueError:
    """Return the error for a row whose width differs from the table's."""
    noun = "field" if field_count == 1 else "fields"
    return ValueError(
        f"{row_label} {row_number} has {field_count} {noun} where the table has {expected_count}. "
        "Fill it in, quote any label that holds the separator, or make it a comment with '# '."
        + hint
    )
