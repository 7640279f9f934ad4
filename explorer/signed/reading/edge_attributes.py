"""Collecting each row's weight, time and other attributes from the columns of an `EdgeTable`."""

import re
from typing import Any, NamedTuple

import numpy as np

from explorer.core.array_types import Array
from explorer.signed.attribute_columns import (
    TIME,
    WEIGHT,
    create_unique_name,
    rename_reserved,
)
from explorer.signed.reading.attribute_parsing import convert_attribute, convert_times
from explorer.signed.reading.column_names import (
    ColumnRoles,
    create_ambiguous_column_error,
    find_column,
    infer_column_role,
)
from explorer.signed.reading.column_profiles import is_time_column
from explorer.signed.reading.edge_table import EdgeTable
from explorer.signed.reading.options import ReadOptions
from explorer.signed.reading.sign_codes import DecodedColumn


class EdgeAttributes(NamedTuple):
    """The attributes of the rows, and where they came from."""

    data: dict[str, Array]  # `weight` and `time` first, if there are any
    time_columns: dict[Any, Array]  # each column that may be a time, by its name in the table
    other_columns: dict[Any, Array]  # the remaining columns, except for the weight
    record: dict[str, Any]  # the names of the weight and time columns, for the provenance


def collect_edge_attributes(
    table: EdgeTable, columns: ColumnRoles, decoded: DecodedColumn, options: ReadOptions
) -> EdgeAttributes:
    """Return the attributes. A column keeps its name even if it is also the weight or the time."""
    rows = table.rows
    names = [name for name in rows if name not in columns]
    arrays = {name: convert_attribute(rows[name], is_text=table.has_text_cells) for name in names}

    time_names = [name for name in names if is_time_column(rows[name], name)]
    time_name = _select_time_column(list(rows), time_names, columns, options)
    time_columns = {
        name: convert_times(arrays[name])
        for name in (time_names if options.time is None else [time_name])
    }
    other_columns = {name: arrays[name] for name in names if name not in time_columns}
    weight_name = _select_weight_column(list(rows), other_columns, columns, decoded, options)
    other_columns.pop(weight_name, None)

    data = {}
    is_replaced_as_weight = weight_name is not None and _has_magnitudes(decoded.weights)
    if is_replaced_as_weight or decoded.is_recoded or not decoded.has_known_magnitudes:
        # `weight` would not hold these values.
        sign_cells = convert_attribute(rows[columns.sign], is_text=table.has_text_cells)
        arrays = {columns.sign: sign_cells} | arrays
    if weight_name is not None:
        data[WEIGHT] = arrays[weight_name]
    elif not decoded.has_known_magnitudes:
        data[WEIGHT] = arrays.pop(columns.sign)
    elif _has_magnitudes(decoded.weights) or _is_named(columns.sign, WEIGHT):
        data[WEIGHT] = np.abs(decoded.weights)
    if time_name is not None:
        data[TIME] = time_columns[time_name]

    role_names = {WEIGHT: weight_name, TIME: time_name}
    for name, values in arrays.items():
        roles = [role for role, role_name in role_names.items() if role_name == name]
        if not any(_is_named(name, role) or str(name).isdecimal() for role in roles):
            data[create_unique_name(rename_reserved(str(name)), data)] = values
    record = {role: name for role, name in role_names.items() if name is not None}
    return EdgeAttributes(data, time_columns, other_columns, record)


def _select_time_column(
    all_names: list[Any], candidates: list[Any], columns: ColumnRoles, options: ReadOptions
) -> Any:
    if options.time is not None:
        return _find_attribute_column(all_names, TIME, options.time, reserved=list(columns))
    if TIME in candidates:
        return TIME
    candidates = [name for name in candidates if _is_named(name, TIME)] or candidates
    if len(candidates) > 1 and options.conflicts == "latest":
        raise create_ambiguous_column_error(TIME, candidates)
    return candidates[0] if len(candidates) == 1 else None


def _select_weight_column(
    all_names: list[Any],
    arrays: dict[Any, Array],
    columns: ColumnRoles,
    decoded: DecodedColumn,
    options: ReadOptions,
) -> Any:
    """Return the name of the weight column, or None if the signs' magnitudes are the weights."""
    if options.weight is not None:
        name = _find_attribute_column(all_names, WEIGHT, options.weight, reserved=list(columns[:2]))
        return None if name == columns.sign and not decoded.is_recoded else name
    if matches := [name for name in arrays if _is_named(name, WEIGHT)]:
        return WEIGHT if WEIGHT in matches else matches[0]
    needs_weights = options.threshold is not None or options.conflicts == "sum"
    candidates = [
        name
        for name, values in arrays.items()
        if values.dtype.kind in "iuf" and infer_column_role(name) != "row_number"
    ]
    if needs_weights and candidates and not _has_magnitudes(decoded.weights):
        sign_names = [] if columns.sign is None else [columns.sign]
        raise create_ambiguous_column_error(WEIGHT, [*sign_names, *candidates])
    return None


def _find_attribute_column(
    names: list[Any], role: str, requested_column: str | int, reserved: list[Any]
) -> Any:
    name = find_column(names, role, requested_column)
    if name in reserved:
        raise ValueError(f"{role} must be a column that has no other role; got {name!r}.")
    return name


def _is_named(name: Any, role: str) -> bool:
    return bool(re.fullmatch(f"{role}s?", str(name), re.IGNORECASE))


def _has_magnitudes(weights: Array) -> bool:
    """Return whether any weight is other than -1, 0, 1 or missing."""
    return bool((np.abs(weights - np.sign(weights)) > 0).any())
