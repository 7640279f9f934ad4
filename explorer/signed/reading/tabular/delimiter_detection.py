"""Detecting the delimiter of a text file, and which of its lines are comments."""

import itertools
import re
from collections.abc import Iterable, Iterator

from explorer.core.csv_conventions import VERSION_COLUMN
from explorer.signed.reading.options import ReadOptions
from explorer.signed.reading.tabular.rows import HEAD_ROW_COUNT, MIN_EDGE_COLUMNS, find_modal_width
from explorer.signed.reading.tabular.tokenizer import (
    WHITESPACE,
    Line,
    has_comment_prefix,
    iter_lines,
    tokenize_lines,
)

_DELIMITERS = ("\t", ";", "|", ",", WHITESPACE)  # from least to most likely to occur inside a cell
_TABBED_WEIGHT_PATTERN = re.compile(r"(\S+) +(\S+) *\t[\d.,]+")
_ONLY_DECIMAL_COMMA_PATTERN = re.compile(r"[^,]*|[-+−]?\d+,\d+")  # a token with no other comma


def sample_lines(content: bytes, first_number: int = 1) -> list[Line]:
    """Return the first lines that are not blank and have no comment prefix."""
    data_lines = (
        (number, text)
        for number, text in iter_lines(content, first_number)
        if text.strip() and not has_comment_prefix(text)
    )
    sample = list(itertools.islice(data_lines, HEAD_ROW_COUNT))
    # The sample is empty if every source label is a hashtag.
    return sample or list(itertools.islice(iter_lines(content), HEAD_ROW_COUNT))


def detect_delimiter(sample: list[Line], min_column_count: int = MIN_EDGE_COLUMNS) -> str:
    """Return the first delimiter that splits at least half of the lines into an edge's columns.

    General dialect sniffers do not require three columns, and therefore split at decimal commas.
    """
    if sample and VERSION_COLUMN in sample[0][1]:  # an export's labels may contain any delimiter
        sample = sample[:1]
    if min_column_count < MIN_EDGE_COLUMNS:  # isolated nodes may outnumber the edges
        sample = [line for line in sample if re.search(r"[\s;|,]", line[1].strip())] or sample
    widths = {delimiter: _count_fields(sample, delimiter) for delimiter in _DELIMITERS}
    if find_modal_width(widths[WHITESPACE]) >= MIN_EDGE_COLUMNS:
        tokens = (token for _, text in sample[len(sample) // 2 :] for token in text.split())
        if all(map(_ONLY_DECIMAL_COMMA_PATTERN.fullmatch, tokens)):
            del widths[","]
    if find_modal_width(widths[WHITESPACE]) >= min_column_count:
        are_tabs_padding = len(set(widths[WHITESPACE])) == 1 and len(set(widths["\t"])) > 1
        if are_tabs_padding or (min_column_count < MIN_EDGE_COLUMNS and _has_weight_tabs(sample)):
            del widths["\t"]
    for min_width in min_column_count, MIN_EDGE_COLUMNS - 1:
        for delimiter, row_widths in widths.items():
            wide_row_count = sum(width >= min_width for width in row_widths)
            if row_widths and 2 * wide_row_count >= len(row_widths):
                return delimiter
    return max(widths, key=lambda delimiter: widths[delimiter][-1:])  # by the last row's width


def _has_weight_tabs(sample: list[Line]) -> bool:
    """Return whether a space separates each line's two labels, and a tab only its weight."""
    matches = [_TABBED_WEIGHT_PATTERN.fullmatch(text.strip()) for _, text in sample]
    pairs = [match.groups() for match in matches if match]
    sources = {source for source, _ in pairs}
    return 2 * len(pairs) > len(sample) and any(target in sources for _, target in pairs)


def detect_width(sample: list[Line], delimiter: str) -> int:
    """Return the most common number of fields in a row."""
    return find_modal_width(_count_fields(sample, delimiter))


def _count_fields(sample: list[Line], delimiter: str) -> list[int]:
    return [len(cells) for _, cells in tokenize_lines(sample, delimiter, strict=False)]


class CommentFilter:
    """Distinguishes comments from edges whose first label starts with # or %, such as a hashtag."""

    def __init__(self, content: bytes, delimiter: str, options: ReadOptions, width: int) -> None:
        self._content = content
        self._delimiter = delimiter
        self._options = options
        self._width = width
        self._label_prefix_cache: dict[str, bool] = {}

    def remove_comments(self, lines: Iterable[Line]) -> Iterator[Line]:
        """Yield the other lines. Raise ValueError for one that could be a comment or an edge."""
        return (line for line in lines if not has_comment_prefix(line[1]) or self._is_edge(line))

    def _is_edge(self, line: Line) -> bool:
        line_number, text = line
        match = re.match(r"([#%])\w", text.lstrip())
        if not match:
            return False
        _, cells = next(tokenize_lines([line], self._delimiter, strict=False))
        if len(cells) != self._width or len(cells) < self._options.min_column_count:
            return False
        prefix = match[1]
        if self._is_label_prefix(prefix):
            return True
        has_label = self._options.unsigned and self._occurs_in_data(cells[1])
        if has_label or any(map(self._options.codes.is_sign, cells[2:])):
            raise ValueError(
                f"Line {line_number} could be a comment or an edge. "
                f"Put a space after the {prefix} for a comment, or quote the label."
            )
        return False

    def _occurs_in_data(self, cell: str) -> bool:
        """Return whether `cell` is a field of one of the first lines that are not comments."""
        rows = tokenize_lines(sample_lines(self._content), self._delimiter, strict=False)
        return any(cell in cells[:2] for _, cells in rows)

    def _is_label_prefix(self, prefix: str) -> bool:
        """Return whether a label in the second column starts with `prefix`."""
        if prefix not in self._label_prefix_cache:
            is_whitespace = self._delimiter == WHITESPACE
            delimiter = r"[ \t]" if is_whitespace else re.escape(self._delimiter) + " *"
            second_label = rf'{delimiter}"?{prefix}\w'
            pattern = rf"(?m)^[^\s#%]*{second_label}|^{prefix}\w\S*?{second_label}"
            self._label_prefix_cache[prefix] = bool(re.search(pattern.encode(), self._content))
        return self._label_prefix_cache[prefix]
