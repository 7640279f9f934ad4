"""Matrix Market files, in coordinate or array format.

`scipy.io.mmread` is not used, because it rejects a leading plus sign.
"""

import io
import itertools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse

from explorer.core.array_types import Array
from explorer.signed.reading import limits
from explorer.signed.reading.edge_table import EdgeTable
from explorer.signed.reading.encoding import decode_text
from explorer.signed.reading.errors import NoSignsError
from explorer.signed.reading.options import ReadOptions
from explorer.signed.reading.parsers.numbered_matrix import build_numbered_matrix_table
from explorer.signed.reading.tabular.tokenizer import DOS_END_OF_FILE, iter_lines

_BANNER_PATTERN = re.compile(
    r"\s*%+\s*matrixmarket\s+matrix\s+(?P<layout>coordinate|array)"
    r"\s+(?P<field>real|double|integer|unsigned-integer|complex|pattern)"
    r"(\s+(?P<symmetry>general|symmetric|skew-symmetric|hermitian)(\s.*)?)?\s*"
)
# What multiplies an entry to give its mirror image. A real Hermitian matrix is symmetric.
_MIRROR_FACTORS = {"general": 0, "symmetric": 1, "hermitian": 1, "skew-symmetric": -1}
_FIELD_DESCRIPTIONS = {1: "one number", 2: "a row and a column", 3: "a row, a column and a number"}
_EXPONENT_TRANSLATION = str.maketrans("dD", "ee")
# Fortran omits the letter of a three-digit exponent, and may write a space for its plus sign.
_BARE_EXPONENT_PATTERN = re.compile(r"([+-])(?<=\d[+-])(?=\d{3})")
_SPACED_EXPONENT_PATTERN = re.compile(r"[eE] (?=\d)")


class _Header(NamedTuple):
    is_coordinate: bool
    is_pattern: bool  # whether the entries have no values
    mirror_factor: int
    shape: tuple[int, int]
    entry_count: int
    last_line_number: int


def parse_matrix_market(content: bytes, options: ReadOptions) -> EdgeTable:
    """Parse a real matrix, after checking the sizes that its header declares."""
    content = decode_text(content, options.encoding).rstrip(DOS_END_OF_FILE).encode()
    header = _parse_header(content, options)
    if header.is_coordinate:
        row, column, values = _read_coordinates(content, header)
    else:
        row, column, values = _read_array(content, header)
    line_numbers = _list_entry_lines(content, header)
    if header.mirror_factor:
        line_numbers = np.concatenate([line_numbers, line_numbers[row != column]])
        row, column, values = _add_mirror_entries(row, column, values, header.mirror_factor)
    matrix = scipy.sparse.coo_array((values, (row, column)), header.shape)
    return build_numbered_matrix_table(matrix, options, line_numbers)


def _parse_header(content: bytes, options: ReadOptions) -> _Header:
    banner_number, banner = next(line for line in iter_lines(content) if line[1].strip())
    match = _BANNER_PATTERN.fullmatch(banner.casefold())
    if not match:
        raise ValueError(
            f"Line {banner_number} must be a Matrix Market banner, such as '%%MatrixMarket matrix "
            f"coordinate real general'; got {banner.strip()[:100]!r}."
        )
    is_pattern = match["field"] == "pattern"
    if is_pattern and not options.unsigned:
        raise NoSignsError("There are no signs: this Matrix Market file holds only a pattern.")
    if match["field"] == "complex":
        raise ValueError("There are no signs: this Matrix Market file holds complex numbers.")
    is_coordinate = match["layout"] == "coordinate"
    mirror_factor = _MIRROR_FACTORS[match["symmetry"] or "general"]

    number, fields = next(_iter_fields(content, banner_number), (banner_number + 1, []))
    if len(fields) != 2 + is_coordinate or not all(
        field.removeprefix("+").isdecimal() for field in fields
    ):
        sizes = "rows, columns and entries" if is_coordinate else "rows and columns"
        raise ValueError(
            f"Line {number} must give the numbers of {sizes}; got {' '.join(fields)[:100]!r}."
        )
    row_count, column_count, *declared_counts = map(int, fields)
    limits.check_declared_node_count(max(row_count, column_count))
    if mirror_factor and row_count != column_count:
        raise ValueError(
            f"A {match['symmetry']} matrix must be square; got {row_count} × {column_count}."
        )
    if is_coordinate:
        entry_count = declared_counts[0]
    elif mirror_factor:  # the lower triangle, with the diagonal unless it is skew-symmetric
        entry_count = row_count * (row_count + mirror_factor) // 2
    else:
        entry_count = row_count * column_count
    limits.check_edge_count(entry_count)
    return _Header(
        is_coordinate, is_pattern, mirror_factor, (row_count, column_count), entry_count, number
    )


def _iter_fields(content: bytes, skipped_line_count: int) -> Iterator[tuple[int, list[str]]]:
    """Yield the number and the fields of each line that is not blank or a comment."""
    for number, line in iter_lines(content, skipped_line_count + 1):
        if fields := line.partition("%")[0].split():
            yield number, fields


def _list_entry_lines(content: bytes, header: _Header) -> Array:
    """Return each entry's line number. They are consecutive unless other lines are among them."""
    if content.rstrip().count(b"\n") + 1 == header.last_line_number + header.entry_count:
        return header.last_line_number + 1 + np.arange(header.entry_count)
    return np.fromiter(
        (number for number, _ in _iter_fields(content, header.last_line_number)), int
    )


def _read_coordinates(content: bytes, header: _Header) -> tuple[Array, Array, Array]:
    entries = _read_numbers(content, header, field_count=2 if header.is_pattern else 3)
    indices = entries[:, :2]
    is_valid = (indices >= 1) & (indices <= header.shape) & (indices == np.floor(indices))
    if not is_valid.all():
        lines = _iter_fields(content, header.last_line_number)
        number, fields = next(itertools.islice(lines, int(is_valid.all(axis=1).argmin()), None))
        raise ValueError(
            f"Line {number}: the row must be an integer from 1 to {header.shape[0]}, and the "
            f"column from 1 to {header.shape[1]}; got {fields[0]} and {fields[1]}."
        )
    row, column = indices.astype(np.int32).T - 1
    return row, column, np.ones(len(entries)) if header.is_pattern else entries[:, 2]


def _read_array(content: bytes, header: _Header) -> tuple[Array, Array, Array]:
    """Return the entries, which are listed in column-major order."""
    values = _read_numbers(content, header, field_count=1)[:, 0]
    row_count = header.shape[0]
    if header.mirror_factor:
        column, row = np.triu_indices(row_count, k=int(header.mirror_factor < 0))
    else:
        column, row = np.divmod(np.arange(len(values)), row_count)
    return row, column, values


def _read_numbers(content: bytes, header: _Header, field_count: int) -> Array:
    """Return the data lines as an array of shape (entry_count, field_count)."""
    entries: Any = np.empty((0, field_count))
    if any(_iter_fields(content, header.last_line_number)):
        lines = io.TextIOWrapper(io.BytesIO(content), "utf-8")
        try:
            entries = np.loadtxt(lines, comments="%", skiprows=header.last_line_number, ndmin=2)
        except ValueError:
            entries = None
    if entries is None or entries.shape[1] != field_count:
        numbers = _iter_fortran_numbers(content, header, field_count)
        entries = np.fromiter(numbers, float).reshape(-1, field_count)
    if len(entries) != header.entry_count:
        raise ValueError(
            f"Line {header.last_line_number} declares {header.entry_count:,} entries; "
            f"got {len(entries):,}."
        )
    return np.asarray(entries)


def _iter_fortran_numbers(content: bytes, header: _Header, field_count: int) -> Iterator[float]:
    """Yield each number. This is slower than numpy, but gives the line of an error."""
    for number, fields in _iter_fields(content, header.last_line_number):
        line = " ".join(fields)
        normalized_line = _SPACED_EXPONENT_PATTERN.sub("e+", line.translate(_EXPONENT_TRANSLATION))
        try:
            values = list(map(float, _BARE_EXPONENT_PATTERN.sub(r"e\1", normalized_line).split()))
        except ValueError:
            values = []
        if len(values) != field_count or "_" in line:  # float() would parse 1_2 as 12
            expected = _FIELD_DESCRIPTIONS[field_count]
            raise ValueError(f"Line {number} must have {expected}; got {line[:100]!r}.")
        yield from values


def _add_mirror_entries(
    row: Array, column: Array, values: Array, mirror_factor: int
) -> tuple[Array, Array, Array]:
    # Entries above the diagonal move below it, so that both triangles list duplicates in order.
    values = np.where(row < column, mirror_factor * values, values)
    row, column = np.maximum(row, column), np.minimum(row, column)
    is_mirrored = row != column
    return (
        np.concatenate([row, column[is_mirrored]]),
        np.concatenate([column, row[is_mirrored]]),
        np.concatenate([values, mirror_factor * values[is_mirrored]]),
    )
