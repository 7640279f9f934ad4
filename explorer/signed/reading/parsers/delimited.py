"""Edge lists and matrices as delimited text."""

import contextlib
import io
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from explorer.core.csv_conventions import VERSION_COLUMN
from explorer.signed.reading.edge_table import EdgeTable
from explorer.signed.reading.encoding import decode_text
from explorer.signed.reading.options import ReadOptions
from explorer.signed.reading.tabular.adjacency_matrix import is_matrix_header
from explorer.signed.reading.tabular.delimiter_detection import (
    CommentFilter,
    detect_delimiter,
    detect_width,
    sample_lines,
)
from explorer.signed.reading.tabular.edge_list import parse_grid
from explorer.signed.reading.tabular.header_detection import detect_layout, is_recognized_header
from explorer.signed.reading.tabular.notes import find_notes_below
from explorer.signed.reading.tabular.rows import (
    ADJACENCY_LIST_HINT,
    HEAD_ROW_COUNT,
    CellGrid,
    Row,
    TableLayout,
    collect_cells,
)
from explorer.signed.reading.tabular.tokenizer import (
    DOS_END_OF_FILE,
    WHITESPACE,
    Line,
    has_comment_prefix,
    iter_lines,
    tokenize_lines,
)
from explorer.signed.reading.tabular.triangular_matrix import parse_triangular_matrix

ROW_LABEL = "Line"

_TAIL_BYTES = 1 << 14  # searched for notes
_COMMENT_CHARACTERS = "#% \t"
_PLAIN_CHARACTERS = bytes(range(ord("!"), ord("~") + 1)).translate(None, b'"#%')
_KONECT_PATTERN = re.compile(rb"% (sym|asym|bip) \w+\s")
_KONECT_DIRECTIONS = {b"sym": False, b"asym": True}
_INTERIOR_BOM_PATTERN = re.compile(r"\ufeff(?<=[\r\n].)")  # where two files were concatenated
_LEADING_ZERO_PATTERN = re.compile(rb"0(?<!\d0)\d")


def parse_delimited(content: bytes, options: ReadOptions) -> EdgeTable:
    """Parse an edge list or a matrix, detecting its delimiter, comments, notes and header."""
    text = _DelimitedText(content, options)
    if text.commented_header:
        options = replace(options, header=text.commented_header.number)
    head = text.read_head()
    notes = text.remove_notes_below(head)
    head = [row for row in head if not notes or row.number < notes[0].number]
    if table := parse_triangular_matrix(head, text.iter_rows(), notes, options, ROW_LABEL):
        return table

    layout = detect_layout(
        head, options, ROW_LABEL, is_space_delimited=text.delimiter == WHITESPACE
    )
    if text.delimiter == "," and layout.header is None:
        _check_decimal_commas(head)
    if options.header is None:
        layout = _add_commented_header(layout, text, options)
    cells = _parse_with_pandas(text.content, layout, text.delimiter)
    if cells is None:
        lines = text.iter_data_lines(layout.first_row_number)
        rows = tokenize_lines(lines, text.delimiter, strip=not layout.has_export_marker)
        if options.unsigned:  # a lone label is an isolated node
            padding = [""] * (layout.width - 1)
            rows = ((number, row + padding if len(row) == 1 else row) for number, row in rows)
        hint = ADJACENCY_LIST_HINT if options.unsigned else ""
        cells = collect_cells(rows, layout.width, ROW_LABEL, hint)
    table = parse_grid(CellGrid(cells, layout, notes, ROW_LABEL, layout.has_export_marker), options)
    if match := _KONECT_PATTERN.match(text.content):
        directed = _KONECT_DIRECTIONS.get(match[1])
        return replace(table, directed=directed, is_two_mode=directed is None)
    return table


def iter_text_rows(content: bytes, options: ReadOptions, *, strict: bool) -> Iterator[Row]:
    """Yield the cells of every line that is not blank, including comments."""
    text = _DelimitedText(content, options)
    rows = tokenize_lines(iter_lines(text.content), text.delimiter, strict=strict)
    return itertools.starmap(Row, rows)


class _DelimitedText:
    """A file's content as UTF-8, with its delimiter and its comment convention."""

    def __init__(self, content: bytes, options: ReadOptions) -> None:
        text = _INTERIOR_BOM_PATTERN.sub("", decode_text(content, options.encoding))
        self.content = text.rstrip(DOS_END_OF_FILE).encode()
        self._options = options
        sample = sample_lines(self.content, options.header or 1)
        self.delimiter = detect_delimiter(sample, options.min_column_count)
        self._width = detect_width(sample, self.delimiter)
        self._comment_filter = CommentFilter(self.content, self.delimiter, options, self._width)
        # Exported files have no comments, but a line inside a quoted label may resemble one.
        self._is_exported = any(number == 1 and VERSION_COLUMN in line for number, line in sample)
        self.commented_header = self._find_commented_header(sample)

    def iter_data_lines(self, first_number: int = 1) -> Iterable[Line]:
        """Iterate over the lines that are not comments."""
        lines = iter_lines(self.content, first_number)
        return lines if self._is_exported else self._comment_filter.remove_comments(lines)

    def iter_rows(self) -> Iterator[Row]:
        """Yield the rows that are not comments, with a header that has a comment prefix."""
        first_number = 1
        if self.commented_header:
            first_number = self.commented_header.number + 1
            lines_above = itertools.islice(
                iter_lines(self.content), self.commented_header.number - 1
            )
            yield from self._tokenize(
                line for line in lines_above if not has_comment_prefix(line[1])
            )
            yield self.commented_header
        yield from self._tokenize(self.iter_data_lines(first_number))

    def read_head(self) -> list[Row]:
        """Return the rows from which the layout is detected."""
        return list(
            itertools.islice(self.iter_rows(), HEAD_ROW_COUNT + (self._options.header or 0))
        )

    def read_comment(self, line_number: int) -> list[str]:
        """Return the cells after the prefix of a comment, or nothing for any other line."""
        for _, line in itertools.islice(iter_lines(self.content, line_number), 1):
            if has_comment_prefix(line):
                for row in self._tokenize([(line_number, line.lstrip(_COMMENT_CHARACTERS))]):
                    return row.cells
        return []

    def remove_notes_below(self, head: list[Row]) -> list[Row]:
        """Cut any notes from the end of `content`, and return them."""
        if self._is_exported:
            return []
        start = self.content.rfind(b"\n", 0, max(len(self.content) - _TAIL_BYTES, 0)) + 1
        line_offset = self.content.count(b"\n", 0, start)
        lines = [(line_offset + number, line) for number, line in iter_lines(self.content[start:])]
        tail: list[Row] = []
        with contextlib.suppress(ValueError):  # a stray quote is reported with the data rows
            data_lines = (line for line in lines if not has_comment_prefix(line[1]))
            tail = list(itertools.starmap(Row, tokenize_lines(data_lines, self.delimiter)))
        if not tail:
            return []
        rows = [row for row in head if row.number < tail[0].number] + tail
        if self.commented_header and self.commented_header not in rows:
            rows = sorted([self.commented_header, *rows])
        notes = find_notes_below(rows, self._options)
        if notes:
            kept_lines = (line for number, line in lines if number < notes[0].number)
            self.content = self.content[:start] + "".join(kept_lines).encode()
        return notes

    def _tokenize(self, lines: Iterable[Line]) -> Iterator[Row]:
        return itertools.starmap(Row, tokenize_lines(lines, self.delimiter, strict=False))

    def _find_commented_header(self, sample: list[Line]) -> Row | None:
        """Return a comment that `header` selects, or that has the labels of the matrix below it."""
        header = self._options.header
        if header is False or not sample or not (line_number := header or sample[0][0] - 1):
            return None
        cells = self.read_comment(line_number)
        column_labels = cells[1 - self._width :]
        if is_matrix_header(column_labels, list(self._tokenize(sample))):
            return Row(line_number, ["", *column_labels])
        return Row(line_number, cells) if header and cells else None


def _check_decimal_commas(head: list[Row]) -> None:
    """Reject -0,5 in a comma-separated file, where it would be a zero sign and another column."""
    for row in head:
        if row.cells[2:3] == ["-0"] and len(row.cells) == 4 and row.cells[3].isdecimal():
            raise ValueError(
                f"Line {row.number} has a decimal comma in {','.join(row.cells[2:])}, but commas "
                "also separate the columns. Write decimal points, or separate with semicolons."
            )


def _add_commented_header(
    layout: TableLayout, text: _DelimitedText, options: ReadOptions
) -> TableLayout:
    """Use the comment directly above the data as the header, which SNAP and numpy write there."""
    if layout.header or layout.first_row_number == 1:
        return layout
    line_number = layout.first_row_number - 1
    cells = text.read_comment(line_number)
    if len(cells) == layout.width and is_recognized_header(cells, options):
        return layout._replace(header=Row(line_number, cells), header_question=None)
    return layout


def _parse_with_pandas(content: bytes, layout: TableLayout, delimiter: str) -> pd.DataFrame | None:
    """Parse data that has a complete row on every line, and return None for any other.

    This is many times faster than the tokenizer. But pandas pads short rows and accepts stray
    quotes, which the tokenizer reports.
    """
    preamble = itertools.islice(iter_lines(content), layout.first_row_number - 1)
    body = content[sum(len(text.encode()) for _, text in preamble) :].rstrip()
    valid_quoting_pattern = rf'[^"]*+(?:"[^"]*+"(?![^{delimiter}\r\n"])[^"]*+)*+'
    if b"\0" in body or not re.fullmatch(valid_quoting_pattern.encode(), body):
        return None
    is_integer = _has_only_canonical_integers(body, delimiter)
    try:
        cells = pd.read_csv(
            io.BytesIO(body),
            sep=r"\s+" if delimiter == WHITESPACE else delimiter,
            header=None,
            dtype=np.int64 if is_integer else object,
            na_filter=False,
            skipinitialspace=True,
            low_memory=is_integer,  # without chunking, pandas stores each distinct string once
        )
    except ValueError, OverflowError:
        return None
    if cells.shape != (body.count(b"\n") + 1, layout.width):
        return None
    cells.index += layout.first_row_number
    if is_integer:
        return cells if (cells.dtypes == np.int64).all() else None
    if _has_only_plain_cells(body, delimiter):
        # A short or blank row, which the tokenizer handles, has a blank cell at an end.
        return None if (cells.iloc[:, [0, -1]].to_numpy() == "").any() else cells
    return _strip_cells(cells, layout)


def _has_only_plain_cells(body: bytes, delimiter: str) -> bool:
    """Return whether no cell can have whitespace, a quote or a comment prefix."""
    separators = b"\r\n \t" if delimiter == WHITESPACE else b"\r\n" + delimiter.encode()
    return not body.translate(None, _PLAIN_CHARACTERS + separators)


def _has_only_canonical_integers(body: bytes, delimiter: str) -> bool:
    """Return whether converting the cells to integers and back would preserve their text."""
    other_characters = body.translate(None, b"0123456789-\r\n" + delimiter.encode())
    return not other_characters and b"-0" not in body and not _LEADING_ZERO_PATTERN.search(body)


def _strip_cells(cells: pd.DataFrame, layout: TableLayout) -> pd.DataFrame | None:
    """Strip whitespace in place, or return None if a row may be a comment or incomplete."""
    for column in cells:
        raw_values = cells[column].unique()
        stripped_values = list(map(str.strip, raw_values))
        is_outer_column = column in (0, layout.width - 1)
        if any(map(has_comment_prefix, stripped_values)):
            return None
        if is_outer_column and "" in stripped_values:
            return None
        if stripped_values != list(raw_values) and not layout.has_export_marker:
            replacements = dict(zip(raw_values, stripped_values, strict=True))
            cells[column] = cells[column].map(replacements).astype(object)
    return cells
