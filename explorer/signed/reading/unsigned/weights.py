"""Finding the weight column of a table that has no signs, and the rows that it makes edges."""

import re
from typing import Any

import numpy as np
import pandas as pd

from explorer.core.array_types import Array
from explorer.signed.reading.column_names import (
    ColumnRoles,
    create_ambiguous_column_error,
    find_column,
    infer_column_role,
    normalize_name,
)
from explorer.signed.reading.column_profiles import is_metadata_column, is_time_column
from explorer.signed.reading.number_parsing import normalize_cell
from explorer.signed.reading.options import ReadOptions
from explorer.signed.reading.sign_codes import BOOLEAN_CODES, DecodedColumn, SignCodes

_CODES = SignCodes(BOOLEAN_CODES)
_WEIGHT_NAME_PATTERN = re.compile(r"w|n|count|freq(uency)?|strength|edge|link(ed)?|connected")
_MIN_SERIAL_ROWS = 4


def list_attribute_columns(rows: pd.DataFrame, columns: ColumnRoles) -> list[Any]:
    """Return the columns other than the endpoints, times and row numbers."""
    return [
        name
        for name in rows
        if name not in columns[:2]
        and (normalize_name(name) == "edge" or not is_metadata_column(rows, name))
    ]


def decode_numbers(column: pd.Series) -> Array:
    """Return each cell as a number, with 1 or 0 for a boolean, and NaN for any other text."""
    cell_indices, cells = pd.factorize(column.astype(str), use_na_sentinel=False)
    numbers: Array = np.array([_CODES.decode_cell(cell) for cell in cells], float)[cell_indices]
    return numbers


def find_weight_column(rows: pd.DataFrame, columns: ColumnRoles, options: ReadOptions) -> Any:
    """Return the weight column, or None. Raise `Ambiguous` if the choice changes the edges."""
    if options.weight is not None:
        return find_column(list(rows), "weight", options.weight)
    time_name = None if options.time is None else find_column(list(rows), "time", options.time)
    numbers = {
        name: values
        for name in list_attribute_columns(rows, columns)
        if name != time_name
        and _can_be_weights(rows[name], name, values := decode_numbers(rows[name]))
    }
    candidates = (
        [name for name in numbers if normalize_name(name) in ("weight", "weights")]
        or list(filter(_has_weight_name, numbers))
        or list(numbers)
    )
    if len(candidates) == 1:
        return candidates[0]
    if any((numbers[name] == 0).any() for name in candidates):
        raise create_ambiguous_column_error("weight", candidates)
    return None


def decode_edge_indicators(rows: pd.DataFrame, weight_name: Any) -> DecodedColumn:
    """Return 1 for each row that is an edge, and 0 for any other.

    A row with no weight is an edge, except among 0 and 1, where it is an unobserved pair.
    """
    numbers = np.ones(len(rows)) if weight_name is None else decode_numbers(rows[weight_name])
    is_binary = set(np.unique(numbers[~np.isnan(numbers)])) == {0, 1}
    indicators = np.asarray(numbers == 1 if is_binary else numbers != 0, float)
    return DecodedColumn(
        indicators, has_known_magnitudes=True, is_recoded=False, scale_question=None
    )


def is_serial(numbers: Array) -> bool:
    """Return whether the numbers are 0, 1, 2 and so on, for long enough to be row numbers."""
    return len(numbers) >= _MIN_SERIAL_ROWS and bool((numbers == np.arange(len(numbers))).all())


def is_boolean_column(column: pd.Series) -> bool:
    """Return whether every cell is a word such as true or no."""
    return all(normalize_cell(cell) in BOOLEAN_CODES for cell in column.unique())


def _has_weight_name(name: Any) -> bool:
    return infer_column_role(name) == "sign" or bool(
        _WEIGHT_NAME_PATTERN.fullmatch(normalize_name(name))
    )


def _can_be_weights(column: pd.Series, name: Any, numbers: Array) -> bool:
    is_number = ~np.isnan(numbers)
    if normalize_name(name) in ("weight", "weights"):
        return bool(is_number.any())
    if not is_number.any() or is_serial(numbers) or is_time_column(column, name):
        return False
    if any(_CODES.decode_cell(cell) is None for cell in column[~is_number].astype(str).unique()):
        return False
    # A flag such as "reciprocated" describes an edge, and does not say whether there is one.
    is_boolean = normalize_cell(column[is_number].iloc[0]) in BOOLEAN_CODES
    return not is_boolean or _has_weight_name(name) or str(name).isdecimal()
