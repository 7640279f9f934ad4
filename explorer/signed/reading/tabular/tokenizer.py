"""Splitting text into numbered lines, and lines into cells."""

import csv
import io
import itertools
from collections.abc import Iterable, Iterator

Line = tuple[int, str]  # the 1-based line number and the text

WHITESPACE = " "  # as a delimiter: any run of spaces and tabs
COMMENT_PREFIXES = ("#", "%")
DOS_END_OF_FILE = "\x1a"  # Ctrl-Z, which DOS programs append

_MIN_INLINE_COMMENT_INDEX = 3  # a "#" in the source, target or sign column is a value


def iter_lines(content: bytes, first_number: int = 1) -> Iterator[Line]:
    """Iterate over the lines of UTF-8 `content`, starting at line `first_number`."""
    lines = enumerate(io.TextIOWrapper(io.BytesIO(content), "utf-8", newline=""), 1)
    return itertools.islice(lines, first_number - 1, None)


def has_comment_prefix(text: str) -> bool:
    """Return whether the first character after any whitespace is # or %."""
    return text.lstrip().startswith(COMMENT_PREFIXES)


def tokenize_lines(
    lines: Iterable[Line], delimiter: str, *, strict: bool = True, strip: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Yield the first line number and the cells of each nonempty row.

    With `strict`, invalid quoting raises ValueError. With `strip`, cells lose outer whitespace.
    """
    line_numbers: list[int] = []  # of the current row; a quoted cell may span several lines

    def iter_texts() -> Iterator[str]:
        for line_number, text in lines:
            line_numbers.append(line_number)
            yield text.replace("\t", " ").strip() if delimiter == WHITESPACE else text

    reader = csv.reader(iter_texts(), delimiter=delimiter, skipinitialspace=True, strict=strict)
    try:
        for cells in reader:
            if delimiter == WHITESPACE and "#" in cells[_MIN_INLINE_COMMENT_INDEX:]:
                cells = cells[: cells.index("#", _MIN_INLINE_COMMENT_INDEX)]
            if strip:
                cells = list(map(str.strip, cells))
            if any(cells):
                yield line_numbers[0], cells
            line_numbers.clear()
    except csv.Error as error:
        raise ValueError(
            f"Line {line_numbers[0]} has a stray or unclosed quote ({error})."
        ) from None
