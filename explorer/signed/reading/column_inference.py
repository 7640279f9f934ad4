"""Inferring which columns of a table hold the source, the target and the sign.

The caller's selection takes precedence, then the column names, and then the columns' values. If
several candidates remain, `Ambiguous` is raised.
"""

import itertools
import re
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
    normalize_name,
)
from explorer.signed.reading.column_profiles import (
    MAX_SAMPLE_ROWS,
    ColumnProfile,
    has_common_labels,
    is_metadata_column,
    is_time_column,
    profile_column,
)
from explorer.signed.reading.errors import NoSignsError
from explorer.signed.reading.leading_columns import find_leading_endpoints
from explorer.signed.reading.options import ReadOptions
from explorer.signed.reading.sign_codes import SignCodes
from explorer.signed.reading.sign_questions import MAX_CODES

_MAX_PAIRED_COLUMNS = 12  # bounds the quadratic search for two columns with common labels


def infer_columns(
    rows: pd.DataFrame, options: ReadOptions, relation_column: str | None = None
) -> ColumnRoles:
    """Return the column for each role, inferring those that `options` does not select."""
    sample = rows.iloc[:: 1 + len(rows) // MAX_SAMPLE_ROWS]
    assigned = _find_requested_columns(list(rows), options)
    excluded_columns = [relation_column, *_find_attribute_columns(sample, options)]

    def list_unassigned_columns() -> list[Any]:
        return [name for name in rows if name not in (*assigned.values(), *excluded_columns)]

    requested_columns = dict(assigned)
    for role in ENDPOINT_ROLES:
        if role not in assigned and (matches := match_names(role, list_unassigned_columns())):
            assigned[role] = get_single_candidate(role, matches)
    open_roles = [role for role in ENDPOINT_ROLES if role not in assigned]

    if "sign" not in assigned:
        unassigned = list_unassigned_columns()
        candidates = _exclude_metadata_columns(sample, unassigned, min_count=len(open_roles) + 1)
        likely_endpoints = candidates[: len(open_roles)]
        if len(open_roles) == 2 and _has_sign_between_endpoints(sample, candidates, options.codes):
            likely_endpoints = [candidates[0], candidates[2]]
        assigned["sign"] = _infer_sign_column(sample[unassigned], options.codes, likely_endpoints)
    columns = [name for name in rows if name not in excluded_columns or name in assigned.values()]
    if pair := find_leading_endpoints(sample[columns], assigned, requested_columns):
        return ColumnRoles(*pair, assigned["sign"])
    if open_roles:
        endpoints = _infer_endpoint_columns(
            sample, list_unassigned_columns(), assigned["sign"], open_roles
        )
        assigned.update(zip(open_roles, endpoints, strict=True))
    return ColumnRoles(**assigned)


def _has_sign_between_endpoints(sample: pd.DataFrame, names: list[Any], codes: SignCodes) -> bool:
    """Return whether the rows have the form "a activates b" or "1 -0.5 2"."""
    if len(names) < 3:
        return False
    first, middle, last = (sample[name] for name in names[:3])
    if has_common_labels(first, middle) or not has_common_labels(first, last):
        return False
    middle_profile = profile_column(middle, names[1], codes)
    last_profile = profile_column(last, names[2], codes)
    return not last_profile.has_negative_weights and (
        middle_profile.has_negative_weights or not last_profile.is_decodable
    )


def _find_attribute_columns(sample: pd.DataFrame, options: ReadOptions) -> list[Any]:
    """Return the selected time column, and the weight column unless it must be the sign too."""
    names = list(sample)
    columns = [] if options.time is None else [find_column(names, "time", options.time)]
    if options.weight is not None:
        weight_column = find_column(names, "weight", options.weight)
        other_columns = [
            name
            for name in names
            if name not in (weight_column, *columns) and not is_time_column(sample[name], name)
        ]
        if len(other_columns) >= len(ColumnRoles._fields):
            columns.append(weight_column)
    return columns


def _find_requested_columns(names: list[Any], options: ReadOptions) -> dict[str, Any]:
    columns = {
        role: find_column(names, role, requested_column)
        for role, requested_column in options.requested_columns.items()
    }
    if len(set(columns.values())) < len(columns):
        selection = ", ".join(f"{role}={name!r}" for role, name in columns.items())
        raise ValueError(
            f"source, target and sign must be three different columns; got {selection}."
        )
    return columns


def _exclude_metadata_columns(sample: pd.DataFrame, names: list[Any], min_count: int) -> list[Any]:
    """Return `names` without the metadata columns, unless fewer than `min_count` would remain."""
    remaining = [name for name in names if not is_metadata_column(sample, name)]
    return remaining if len(remaining) >= min_count else names


def _infer_endpoint_columns(
    sample: pd.DataFrame, unassigned: list[Any], sign_column: Any, open_roles: list[str]
) -> list[Any]:
    """Return one of the `unassigned` columns for each of `open_roles`."""
    are_both_open = len(open_roles) == 2
    candidates = _exclude_metadata_columns(sample, unassigned, min_count=2 if are_both_open else 0)
    names = list(sample)
    if len(candidates) < len(open_roles):
        raise NoSignsError(
            "An edge list needs three columns: two nodes and a sign; "
            f"got {format_value_list(names)}."
        )
    # Columns after the sign are ignored if enough candidates precede it.
    names_before_sign = names[: names.index(sign_column)]
    candidates_before_sign = [name for name in candidates if name in names_before_sign]
    if len(candidates_before_sign) >= len(open_roles):
        candidates = candidates_before_sign
    if len(candidates) == len(open_roles):
        return candidates

    overlapping_pairs = [
        [first, second]
        for first, second in itertools.combinations(candidates[:_MAX_PAIRED_COLUMNS], 2)
        if has_common_labels(sample[first], sample[second])
    ]
    if not are_both_open or len(overlapping_pairs) != 1:
        raise create_ambiguous_column_error(open_roles[0], candidates)
    return overlapping_pairs[0]


def _can_hold_signs(profile: ColumnProfile, is_likely_endpoint: bool) -> bool:
    if not profile.weights and not profile.unrecognized_words:
        return False
    if profile.has_sign_name:
        return True
    return not profile.has_timestamps and (profile.has_unit_signs or not is_likely_endpoint)


def _infer_sign_column(sample: pd.DataFrame, codes: SignCodes, likely_endpoints: list[Any]) -> Any:
    exact_matches = [name for name in sample if re.fullmatch(r"signs? ?\d*", normalize_name(name))]
    if exact_matches:
        return get_single_candidate("sign", exact_matches)

    profiles = {}
    for name in sample:
        if not is_metadata_column(sample, name):
            profile = profile_column(sample[name], name, codes)
            if _can_hold_signs(profile, name in likely_endpoints):
                profiles[name] = profile
    if not profiles:
        raise NoSignsError(
            "There are no signs: an edge list needs a column of numbers, + and -, or words "
            "besides its two nodes, and a time does not count."
        )
    return _select_sign_column(profiles)


def _is_rival_sign(name: Any, signed_name: Any) -> bool:
    """Return whether `name` suggests signs, not weights, or is in a series with `signed_name`."""
    stem, signed_stem = (normalize_name(text).rstrip("0123456789 ") for text in (name, signed_name))
    return (infer_column_role(name) == "sign" and "weight" not in stem) or "" != stem == signed_stem


def _select_sign_column(profiles: dict[Any, ColumnProfile]) -> Any:
    """Return the only candidate, or the only one with negative weights if other evidence agrees."""
    candidates = {
        name: profile
        for name, profile in profiles.items()
        if profile.is_decodable or 1 < len(profile.unrecognized_words) <= MAX_CODES
    }
    negative_columns = [name for name in candidates if profiles[name].has_negative_weights]
    if len(negative_columns) == 1:
        profile = profiles[negative_columns[0]]
        # A constant column may be only the dash in "a - b 1".
        has_varying_signs = profile.has_unit_signs and len(profile.weights) > 1
        plausible_count = sum(
            candidate.is_decodable or candidate.has_sign_name for candidate in candidates.values()
        )
        has_rival = any(
            _is_rival_sign(name, negative_columns[0])
            for name in candidates
            if name not in negative_columns
        )
        if (has_varying_signs and not has_rival) or profile.has_sign_name or plausible_count == 1:
            return negative_columns[0]
    return get_single_candidate("sign", list(candidates or profiles))
