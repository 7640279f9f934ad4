"""Titles above a table and notes below it, which are skipped and reported."""

import re
from collections.abc import Callable

from explorer.signed.reading.options import ReadOptions
from explorer.signed.reading.sign_codes import SignCodes
from explorer.signed.reading.tabular.cell_types import (
    collect_cell_values,
    has_only_stray_years,
    is_total_label,
    is_word,
    list_columns,
)
from explorer.signed.reading.tabular.label_patterns import is_prose
from explorer.signed.reading.tabular.rows import (
    CellGrid,
    Row,
    create_field_count_error,
    find_modal_width,
    trim_trailing_blanks,
)

MAX_NOTE_ROWS = 30  # below a table


def find_notes_below(rows: list[Row], options: ReadOptions) -> list[Row]:
    """Return the last of `rows` that are notes. `rows` may omit the middle of a long table."""
    width = find_modal_width(len(row.cells) for row in rows if len(row.nonempty_cells) > 1)
    first_index = max(1, len(rows) - MAX_NOTE_ROWS)

    def is_note(index: int, is_detached: bool) -> bool:
        return _is_note(rows[index], rows[:index], width, options, is_detached=is_detached)

    note_index = len(rows)
    for index in range(first_index, len(rows)):
        follows_blank_row = rows[index].number > rows[index - 1].number + 1
        if follows_blank_row and all(is_note(later, True) for later in range(index, len(rows))):
            note_index = index
            break
    while note_index > first_index and is_note(note_index - 1, False):
        note_index -= 1
    return rows[note_index:]


def _is_note(
    row: Row, rows_above: list[Row], width: int, options: ReadOptions, *, is_detached: bool
) -> bool:
    """Return whether the row starts with a new word, and does not have the form of an edge."""
    first_cell, *other_cells = row.nonempty_cells
    if not is_word(first_cell):
        return False
    cells_above = collect_cell_values(rows_above)
    if first_cell.endswith(":") or "=" in other_cells[:1]:  # "Source: field notes" or "N = 4"
        return not any(is_word(cell) and cell in cells_above for cell in other_cells[:1])
    if options.unsigned and not other_cells:
        return is_prose(first_cell, cells_above, is_detached=is_detached)
    codes = options.codes
    has_words = any(codes.decode_cell(cell) is None for cell in other_cells)
    has_sign = any(map(codes.is_sign, other_cells))
    if not other_cells or (is_total_label(first_cell) and not has_words):
        has_note_form = True
    elif len(trim_trailing_blanks(row.cells, width)) != width:
        has_note_form = has_words and (is_detached or not has_sign)
    elif not cells_above.isdisjoint(other_cells):
        has_note_form = False
    elif has_sign:
        columns = list_columns(rows_above, width)
        has_note_form = has_words and has_only_stray_years(row.cells[:width], columns)
    else:
        has_note_form = is_detached and not options.unsigned
    return has_note_form and first_cell not in cells_above


def format_notes(notes: list[Row]) -> dict[int, str]:
    """Return the text of each note, by row number."""
    return {row.number: " ".join(row.nonempty_cells) for row in notes}


def check_notes(
    grid: CellGrid, row_count: int, collect_labels: Callable[[], set[str]], codes: SignCodes
) -> None:
    """Raise ValueError if a row that was skipped may be a malformed edge."""
    layout = grid.layout
    titles = [] if layout.is_header_requested else layout.titles
    suspects = [row for row in titles if len(row.nonempty_cells) > 1] + grid.notes_below
    if not suspects:
        return
    labels = collect_labels()
    for row in suspects:
        cells = row.nonempty_cells
        if row.number > layout.first_row_number:
            tokens = re.split(r"[\s,;|]+", " ".join(cells))  # it may have another delimiter
            is_signed_edge = (
                len(tokens) == layout.width
                and any(token in labels and is_word(token) for token in tokens[:2])
                and any(map(codes.is_sign, tokens[2:]))
            )
            is_edge = cells[0] in labels or labels.issuperset(tokens[:2]) or is_signed_edge
        elif len(cells) == 2 and all(map(str.isdecimal, cells)):
            n, m = map(int, cells)
            is_plausible_size = row_count in (n, m) or (n >= len(labels) and 2 * m >= row_count)
            is_edge = not is_plausible_size and not labels.isdisjoint(cells)
        else:
            is_signed_edge = codes.is_sign(cells[-1]) and not labels.isdisjoint(cells[:-1])
            if is_signed_edge and layout.header and len(cells) == layout.width:
                raise ValueError(
                    f"{grid.row_label} {row.number} looks like an edge, but is above the header "
                    f"in {grid.row_label.lower()} {layout.header.number}. "
                    "Move the header to the top."
                )
            is_edge = labels.issuperset(cells[:2]) or (is_signed_edge and layout.header is None)
        if is_edge:
            raise create_field_count_error(grid.row_label, row.number, len(cells), layout.width)
