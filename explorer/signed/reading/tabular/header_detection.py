"""Detecting a table's titles, header and first data row in a text file or worksheet.

A row with conventional column names is the header. Otherwise the first row that is as wide as the
table is compared with the rows below it: a header's words do not recur, and stand above numbers.
"""

import enum
import re

from explorer.core.csv_conventions import VERSION_COLUMN
from explorer.core.formatting import format_value_list
from explorer.signed.reading.column_names import ENDPOINT_ROLES, infer_column_role
from explorer.signed.reading.errors import Ambiguous
from explorer.signed.reading.options import ReadOptions
from explorer.signed.reading.sign_codes import BOOLEAN_CODES, SignCodes
from explorer.signed.reading.tabular.cell_types import (
    collect_cell_values,
    has_only_stray_years,
    is_number,
    is_word,
    list_columns,
)
from explorer.signed.reading.tabular.label_patterns import are_column_names, has_label_pattern
from explorer.signed.reading.tabular.rows import (
    MIN_EDGE_COLUMNS,
    Row,
    TableLayout,
    find_modal_width,
    trim_trailing_blanks,
)

_MAX_HEADER_SEARCH_ROWS = 20
_MIN_ROWS_FOR_COMPARISON = 3  # fewer rows do not show what is usual for a column
_BUILTIN_CODES = SignCodes()
_BOOLEAN_SIGN_CODES = SignCodes(BOOLEAN_CODES)
# These are more often a rare or mistyped sign than the name of a column.
_CODE_PATTERN = re.compile(
    r"\W+|(neg|pos)\w*\.|neutral|unknown|unclear|mixed|other|both|ambiguous", re.IGNORECASE
)


class _RowKind(enum.Enum):
    EDGE = enum.auto()
    TITLE = enum.auto()
    HEADER = enum.auto()
    UNCLEAR = enum.auto()  # a header or an edge


def detect_layout(
    head: list[Row], options: ReadOptions, row_label: str, *, is_space_delimited: bool = False
) -> TableLayout:
    """Return the layout of a table from its first rows, without comments and blank rows."""
    if not head:
        raise ValueError("The file is empty, or holds only comments.")
    table_rows = [row for row in head if row.number >= (options.header or 0)]
    width = find_modal_width(len(row.cells) for row in table_rows if len(row.nonempty_cells) > 1)
    header_index = _find_named_header(head, options, row_label)
    if not width:
        fields = "two nodes" if options.unsigned else "two nodes and a sign"
        raise ValueError(
            f"The format is unknown: no line has {fields}, "
            "separated by commas, semicolons, tabs, bars or spaces."
        )
    if header_index is None:
        layout = _infer_layout(head, width, options, row_label)
        # pandas writes 0,1,2 on the first line, and seldom with spaces as graph libraries do.
        may_be_header = layout.first_row_number == 1 and not is_space_delimited
        if may_be_header and options.header is None and _is_column_range(head[0].cells):
            return layout._replace(header_question=create_header_question(head[0], row_label))
        return layout
    header = head[header_index]
    width = max(width, len(trim_trailing_blanks(header.cells, width)))
    layout = _create_layout(head, header_index + 1, header, width)
    return layout._replace(is_header_requested=options.header is not None)


def is_recognized_header(cells: list[str], options: ReadOptions) -> bool:
    """Return whether the cells are conventional column names, or include a requested one."""
    if set(ENDPOINT_ROLES) <= set(map(str.casefold, cells)):
        return True
    roles = {infer_column_role(cell) for cell in cells if cell} - {None, "row_number"}
    if roles >= set(ENDPOINT_ROLES):  # the third name may be a sign, as in from,to,positive
        return not any(is_number(cell) or cell in ("+", "-") for cell in cells)
    requested_names = {str(name).casefold() for name in options.requested_columns.values()}
    has_requested_name = any(
        cell.casefold() in requested_names for cell in cells if not cell.isdecimal()
    )
    has_role_names = len(roles) > 1 and len(list(filter(None, cells))) >= MIN_EDGE_COLUMNS
    # User-defined codes are not consulted, because a code such as "trust" may also name a column.
    return (has_requested_name or has_role_names) and not any(map(_BUILTIN_CODES.is_sign, cells))


def create_header_question(row: Row, row_label: str) -> Ambiguous:
    """Return the question of whether `row` is the header or the first edge."""
    return Ambiguous(
        f"{row_label} {row.number} may be an edge or a header: "
        f"{format_value_list(row.nonempty_cells)}. Which {row_label.lower()} is the header?",
        "header",
        [row.number, False],
    )


def _find_named_header(head: list[Row], options: ReadOptions, row_label: str) -> int | None:
    """Return the index of the row that `options` selects, or that has conventional names."""
    if options.header is False:
        return None
    if options.header is not None:
        row_numbers = [row.number for row in head]
        if options.header not in row_numbers:
            raise ValueError(
                f"header={options.header}, but {row_label.lower()} {options.header} is blank or "
                "past the end of the file."
            )
        return row_numbers.index(options.header)
    for index, row in enumerate(head[:_MAX_HEADER_SEARCH_ROWS]):
        if not is_recognized_header(row.cells, options):
            continue
        # Nodes may also be called user1 and user2, but node labels usually recur in later rows.
        possible_labels = [
            cell
            for cell in row.nonempty_cells
            if infer_column_role(cell) != "sign" and not cell.isdecimal()
        ]
        cells_below = collect_cell_values(_list_rows_below(head, index))
        if VERSION_COLUMN in row.cells:
            return index
        # Without signs, i,j among edges such as a,b has nothing that marks it as an edge.
        may_be_edge = options.unsigned and _has_label_patterns(row, _list_rows_below(head, index))
        if cells_below.isdisjoint(possible_labels) and not may_be_edge:
            return index
    return None


def _infer_layout(head: list[Row], width: int, options: ReadOptions, row_label: str) -> TableLayout:
    indices = [index for index, row in enumerate(head) if len(row.cells) == width]
    kinds = ((index, _classify_row(head, index, options)) for index in indices)
    table_kinds = ((index, kind) for index, kind in kinds if kind is not _RowKind.TITLE)
    index, kind = next(table_kinds, (indices[0], _RowKind.EDGE))
    row = head[index]
    if kind is _RowKind.EDGE and options.header is None and _follows_r_header(head, index, options):
        return _create_layout(head, index, head[index - 1], width)
    if kind is _RowKind.EDGE or options.header is False:
        return _create_layout(head, index, None, width)
    if kind is _RowKind.UNCLEAR:
        question = create_header_question(row, row_label)
        return _create_layout(head, index, None, width)._replace(header_question=question)

    layout = _create_layout(head, index + 1, row, width)
    next_row = head[index + 1]
    if len(next_row.cells) == width and _has_words_above_signs(head, index + 1, options.codes):
        question = Ambiguous(
            f"{row_label}s {row.number} and {next_row.number} both look like column names. "
            "Which is the header?",
            "header",
            [row.number, next_row.number],
        )
        return layout._replace(header_question=question)
    return layout


def _follows_r_header(head: list[Row], index: int, options: ReadOptions) -> bool:
    """Return whether the rows are numbered from `index` on, below names for their other cells."""
    names = head[index - 1].cells if index else []
    return (
        len(names) + 1 == len(head[index].cells) > options.min_column_count
        and all(map(is_word, names))
        and all(row.cells[0] == str(number) for number, row in enumerate(head[index:], 1))
    )


def _create_layout(head: list[Row], data_index: int, header: Row | None, width: int) -> TableLayout:
    if data_index == len(head):
        raise ValueError("The file has a header, but no edges below it.")
    return TableLayout(head[:data_index], header, head[data_index].number, width)


def _list_rows_below(head: list[Row], index: int) -> list[Row]:
    """Return the later rows, except for copies of this one, which concatenated files have."""
    return [row for row in head[index + 1 :] if row.cells != head[index].cells]


def _classify_row(head: list[Row], index: int, options: ReadOptions) -> _RowKind:
    row = head[index]
    rows_below = _list_rows_below(head, index)
    cells_below = collect_cell_values(rows_below)
    is_short = len(row.nonempty_cells) < options.min_column_count
    if is_short and cells_below.isdisjoint(row.nonempty_cells):
        return _RowKind.TITLE  # padded by a spreadsheet
    columns = list_columns(rows_below, len(row.cells))
    words = [cell for cell in row.cells if is_word(cell)]
    if not rows_below:
        may_be_header = (
            options.unsigned
            and words == row.nonempty_cells
            and (not row.cells[0] or are_column_names(words))
        )
        return _RowKind.UNCLEAR if may_be_header else _RowKind.EDGE
    if not words:
        return _classify_numbers(row, columns, options)

    codes = _BOOLEAN_SIGN_CODES if options.unsigned else options.codes
    column_names = _list_words_above_signs(row.cells, columns, codes)
    values = [
        cell
        for cell in row.nonempty_cells
        if cell not in column_names and codes.decode_cell(cell) is not None
    ]
    recurring_words = cells_below.intersection(words)
    if recurring_words:
        return _classify_recurring_words(words, recurring_words, column_names, values)
    if values:
        return _classify_words_and_values(row, columns, column_names, values, options)
    return _classify_new_words(row, rows_below, column_names, options)


def _classify_new_words(
    row: Row, rows_below: list[Row], column_names: list[str], options: ReadOptions
) -> _RowKind:
    """Classify a row that has only words, none of which recurs."""
    if options.unsigned and not column_names:
        return _classify_unsigned_words(row, rows_below, options)
    words = filter(is_word, row.cells)
    cells_below = collect_cell_values(rows_below)
    has_repeats = len(cells_below) < sum(len(other.nonempty_cells) for other in rows_below)
    is_header = column_names or has_repeats or "sign" in map(infer_column_role, words)
    has_code = any(map(_CODE_PATTERN.fullmatch, row.nonempty_cells[len(ENDPOINT_ROLES) :][:1]))
    return _RowKind.HEADER if is_header and not has_code else _RowKind.UNCLEAR


def _has_label_patterns(row: Row, rows_below: list[Row]) -> bool:
    """Return whether a word of the row is written like a cell in its column, as n1 is like n2."""
    columns = list_columns(rows_below, len(row.cells))
    return any(
        is_word(cell) and has_label_pattern(cell, column)
        for cell, column in zip(row.cells, columns, strict=True)
    )


def _classify_unsigned_words(row: Row, rows_below: list[Row], options: ReadOptions) -> _RowKind:
    """Classify words that do not recur, above other words. They may be an isolated edge."""
    if _has_label_patterns(row, rows_below):
        return _RowKind.UNCLEAR if is_recognized_header(row.cells, options) else _RowKind.EDGE
    return _RowKind.HEADER if are_column_names(row.nonempty_cells) else _RowKind.UNCLEAR


def _is_column_range(cells: list[str]) -> bool:
    return cells == [str(number) for number in range(len(cells))]


def _classify_numbers(row: Row, columns: list[list[str]], options: ReadOptions) -> _RowKind:
    """Recognize 0,1,2, which pandas writes for columns that have no names."""
    cells = row.nonempty_cells
    if not _is_column_range(cells) or not columns[0]:
        return _RowKind.EDGE
    has_unit_signs = any(
        all(_BUILTIN_CODES.decode_cell(cell) in (-1, 1) for cell in column)
        for column in columns[len(ENDPOINT_ROLES) :]
    )
    if has_unit_signs or any(all(map(is_word, column)) for column in columns):
        return _RowKind.HEADER
    if not row.cells[0] and any(columns[0]):  # the blank is above pandas' index
        return _RowKind.HEADER
    if options.unsigned and any({"0", "1"}.intersection(column) for column in columns[:2]):
        return _RowKind.EDGE  # most numbered edge lists start with 0 1
    return _RowKind.EDGE if cells[-1] in columns[-1] else _RowKind.UNCLEAR


def _classify_recurring_words(
    words: list[str], recurring_words: set[str], column_names: list[str], values: list[str]
) -> _RowKind:
    """Classify a row with words that are also labels or codes below it."""
    if column_names and not values:  # the row would be an edge with an invalid sign
        is_named = "sign" in map(infer_column_role, column_names)
        return _RowKind.HEADER if is_named else _RowKind.UNCLEAR
    # A code such as "trust" may also name its column.
    is_code_a_name = {infer_column_role(word) for word in recurring_words} == {"sign"}
    has_new_labels = len(words) - len(recurring_words) >= len(ENDPOINT_ROLES)
    return _RowKind.UNCLEAR if is_code_a_name and has_new_labels else _RowKind.EDGE


def _classify_words_and_values(
    row: Row,
    columns: list[list[str]],
    column_names: list[str],
    values: list[str],
    options: ReadOptions,
) -> _RowKind:
    """Classify a row such as "N = 16", "Tribes of 1954" or "x y 1", whose words do not recur."""
    is_comparable = len(columns[0]) >= _MIN_ROWS_FOR_COMPARISON
    numbered_column_count = sum(
        cell in column_names and all(map(is_number, column))
        for cell, column in zip(row.cells, columns, strict=True)
    )
    has_words_above_labels = is_comparable and numbered_column_count >= len(ENDPOINT_ROLES)
    if has_words_above_labels and not all(value.isdecimal() and int(value) > 1 for value in values):
        return _RowKind.UNCLEAR  # unlike a count, this value could well be a sign
    if has_words_above_labels or has_only_stray_years(row.cells, columns):
        is_requested = not set(map(str, options.requested_columns.values())).isdisjoint(
            value for value in values if len(value) > 2
        )
        is_header = is_requested or len(row.nonempty_cells) > MIN_EDGE_COLUMNS
        return _RowKind.HEADER if is_header else _RowKind.TITLE

    def is_unit_or_word(cell: str) -> bool:
        return not is_number(cell) or _BUILTIN_CODES.decode_cell(cell) in (-1, 0, 1)

    is_outlier = len(values) == 1 and any(
        not is_unit_or_word(cell) and all(map(is_unit_or_word, column))
        for cell, column in zip(row.cells[2:], columns[2:], strict=True)
    )
    return _RowKind.UNCLEAR if is_comparable and is_outlier else _RowKind.EDGE


def _list_words_above_signs(
    cells: list[str], columns: list[list[str]], codes: SignCodes
) -> list[str]:
    """Return the words above mostly numbers, and the unrecognized words above mostly signs."""
    words = []
    for cell, column in zip(cells, columns, strict=True):
        if not is_word(cell):
            continue
        if codes.decode_cell(cell) is None:
            count = sum(map(codes.is_sign, column))
        else:
            is_builtin_word = cell.isalpha() and _BUILTIN_CODES.is_sign(cell)
            count = sum(map(is_number, column)) if is_builtin_word else 0
        if 2 * count > len(list(filter(None, column))):
            words.append(cell)
    return words


def _has_words_above_signs(head: list[Row], index: int, codes: SignCodes) -> bool:
    """Return whether the row has only words that do not recur, and one is above signs."""
    row = head[index]
    rows_below = _list_rows_below(head, index)
    return (
        all(codes.decode_cell(cell) is None for cell in row.nonempty_cells)
        and collect_cell_values(rows_below).isdisjoint(row.cells)
        and bool(
            _list_words_above_signs(row.cells, list_columns(rows_below, len(row.cells)), codes)
        )
    )
