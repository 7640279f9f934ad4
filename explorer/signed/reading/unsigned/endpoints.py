"""Inferring the source and target columns of a table that has no sign column."""

from typing import Any

import pandas as pd

from explorer.core.formatting import format_value_list
from explorer.signed.reading.column_names import (
    ENDPOINT_ROLES,
    ColumnRoles,
    create_ambiguous_column_error,
    find_column,
    get_single_candidate,
    infer_column_role,
    match_names,
)
from explorer.signed.reading.column_profiles import (
    MAX_SAMPLE_ROWS,
    has_common_labels,
    is_metadata_column,
    is_time_column,
)
from explorer.signed.reading.options import ReadOptions
from explorer.signed.reading.tabular.cell_types import is_word
from explorer.signed.reading.unsigned.weights import decode_numbers, is_serial


def infer_endpoints(rows: pd.DataFrame, options: ReadOptions) -> ColumnRoles:
    """Return the selected columns, else the named ones, else the leading ones. `sign` is None."""
    names = list(rows)
    requested = {
        role: find_column(names, role, selector)
        for role, selector in options.requested_columns.items()
    }
    if len(set(requested.values())) < len(requested):
        raise ValueError(
            f"source and target must be different columns; got {requested['source']!r} for both."
        )
    matches = {
        role: [requested[role]]
        if role in requested
        else match_names(role, [name for name in names if name not in requested.values()])
        for role in ENDPOINT_ROLES
    }
    if all(matches.values()):
        source, target = (get_single_candidate(role, matches[role]) for role in ENDPOINT_ROLES)
        return ColumnRoles(source, target, None)

    sample = rows.iloc[:: 1 + len(rows) // MAX_SAMPLE_ROWS]
    candidates = _list_candidates(sample, options)
    if requested:
        [(role, name)] = requested.items()
        others = [other for other in candidates if other != name]
        if role == "source":  # an earlier column may be an index, whose numbers are also labels
            others.sort(key=lambda other: names.index(other) < names.index(name))
        linked = [other for other in others if has_common_labels(sample[name], sample[other])]
        pair = (name, (linked or others)[0])
        source, target = pair if role == "source" else pair[::-1]
        return ColumnRoles(source, target, None)
    source, target = _select_pair(sample, candidates)
    if source == names[0] and len(candidates) > len(ENDPOINT_ROLES):
        _check_for_row_numbers(rows, candidates)
    for name in source, target:
        if infer_column_role(name) == "sign" and not has_common_labels(
            sample[source], sample[target]
        ):
            raise ValueError(
                f"The column {str(name)!r} does not seem to hold nodes. Select two of the columns "
                f"{format_value_list(names)} with source and target."
            )
    _check_for_adjacency_list(rows, source, target, candidates)
    return ColumnRoles(source, target, None)


def _list_candidates(sample: pd.DataFrame, options: ReadOptions) -> list[Any]:
    """Return the columns that may hold labels, of which there are at least two."""
    selectors = {"weight": options.weight, "time": options.time}
    reserved = [
        find_column(list(sample), role, selector)
        for role, selector in selectors.items()
        if selector is not None
    ]
    names = [name for name in sample if name not in reserved]
    if len(names) < len(ENDPOINT_ROLES):
        raise ValueError(
            f"An edge list needs two columns of nodes; got {format_value_list(names)}."
        )
    candidates = [name for name in names if not is_metadata_column(sample, name)]
    return candidates if len(candidates) >= len(ENDPOINT_ROLES) else names


def _select_pair(sample: pd.DataFrame, candidates: list[Any]) -> tuple[Any, Any]:
    """Return the first two candidates, unless only the third shares labels with one of them."""
    first, second, *others = candidates
    if not others or has_common_labels(sample[first], sample[second]):
        return first, second
    third = others[0]
    has_middle_relation = _has_words(sample[second]) and (
        _has_words(sample[third]) or sample[second].nunique() < sample[third].nunique()
    )
    if has_middle_relation and has_common_labels(sample[first], sample[third]):
        return first, third  # as in "a pp b"
    if has_common_labels(sample[second], sample[third]):
        if _has_words(sample[third]) or is_time_column(sample[first], first):
            return second, third
        if sample[first].nunique() > 1:  # "t i j" of a contact list, or "i j weight"
            raise create_ambiguous_column_error("source", [first, second])
    return first, second


def _check_for_row_numbers(rows: pd.DataFrame, candidates: list[Any]) -> None:
    """Ask if the rows could be "index i j" as well as "i j weight"."""
    first, second, third, *_ = candidates
    numbers = decode_numbers(rows[first])
    has_row_numbers = is_serial(numbers) or is_serial(numbers - 1)
    if has_row_numbers and has_common_labels(rows[second], rows[third]):
        raise create_ambiguous_column_error("source", [first, second])


def _check_for_adjacency_list(
    rows: pd.DataFrame, source: Any, target: Any, candidates: list[Any]
) -> None:
    """Raise ValueError if further columns hold labels, whose edges would be lost."""
    if len(rows) and all(str(label).endswith(":") for label in rows[source].unique()):
        raise ValueError(
            "Every row starts with a label and a colon, as in an adjacency list. Write one edge "
            "in each row, without the colon."
        )
    labels = {*rows[source].unique(), *rows[target].unique()}
    if any(str(label).startswith(("{}", "{'")) for label in labels):  # an edge's attributes
        raise ValueError(
            "The file looks like networkx's multi-line adjacency list. Write one edge in each "
            "row, as networkx.write_edgelist does."
        )
    columns = {
        name: values
        for name in candidates[candidates.index(target) + 1 :]
        if (values := set(rows[name].unique()) - {""}) and 2 * len(values & labels) > len(values)
    }
    # One full column of small integers is a weight, even if each is also a label.
    unnamed = [name for name in columns if str(name).isdecimal()]
    for name in columns:
        is_ragged = name in unnamed and (rows[name] == "").any()
        if _has_words(rows[name]) or is_ragged or len(unnamed) > 1:
            raise ValueError(
                f"The column {str(name)!r} also holds node labels, as in an adjacency list. Write "
                "one edge in each row, or select the two columns with source and target."
            )


def _has_words(column: pd.Series) -> bool:
    return any(is_word(str(cell)) for cell in column.unique()[:MAX_SAMPLE_ROWS])
