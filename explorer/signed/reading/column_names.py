"""What a column's name suggests, and finding the column that an option selects."""

import re
from typing import Any, NamedTuple

from explorer.core.formatting import format_value_list
from explorer.signed.reading.errors import Ambiguous

ENDPOINT_ROLES = ("source", "target")
_NODE_PATTERN = "(node|vertex|actor|user|person|id)"
_ROLE_PATTERNS = {  # the first match wins, so "from year" is a time
    "time": (
        r"(.* )?(time|timestamp|datetime|date|year|ts|epoch|created)( .*)?"
        r"|(wave|period|round|session|season|month|week|day)( id| no| number)?"
    ),
    "source": (
        rf"(source|src|from|sender|rater|ego)( .*|id|node.*)?|{_NODE_PATTERN} ?(1|a|from)|u|i"
    ),
    "target": (
        r"(target|tgt|dst|dest|to|receiver|recipient|ratee|alter)( .*|id|node.*)?"
        rf"|{_NODE_PATTERN} ?(2|b|to)|v|j|destination"
    ),
    "sign": (
        r"(.* )?(signs?|weights?|rating|value|score|polarity|sentiment|valence|trust|vote"
        r"|relation|relationship|tie|type|kind)( .*)?"
    ),
    "row_number": r"|id|index|row|no|key|edge|edge id|networkx key|unnamed \d+",
}


class ColumnRoles(NamedTuple):
    """The names of the three columns that define the edges."""

    source: Any
    target: Any
    sign: Any  # None for an edge list that is read with `unsigned`


def infer_column_role(name: Any) -> str | None:
    """Return the role that a name suggests: source, target, time, sign, row_number or None."""
    if ": " in str(name):  # a note, such as "Source: field notes"
        return None
    normalized_name = normalize_name(name)
    if not normalized_name and str(name) not in ("", "#"):
        return None
    for role, pattern in _ROLE_PATTERNS.items():
        if re.fullmatch(pattern, normalized_name):
            return role
    return None


def normalize_name(name: Any) -> str:
    """Convert camelCase, snake_case and punctuation to lowercase words separated by spaces."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def find_column(names: list[Any], role: str, requested_column: str | int) -> Any:
    """Match by exact name, then by case-insensitive name, and then by 1-based number."""
    for name in names:
        if name == requested_column:
            return name
    requested_text = str(requested_column)
    for name in names:
        if str(name).casefold() == requested_text.casefold():
            return name
    if requested_text.isdecimal() and 1 <= int(requested_text) <= len(names):
        return names[int(requested_text) - 1]
    raise ValueError(
        f"{role} must be one of the columns {format_value_list(names)}; got {requested_column!r}."
    )


def match_names(role: str, names: list[Any]) -> list[Any]:
    """Return the names that equal `role` or, if there are none, those that suggest it."""
    matches = [name for name in names if infer_column_role(name) == role]
    exact_matches = [name for name in matches if normalize_name(name) == role]
    return exact_matches or matches


def get_single_candidate(role: str, candidates: list[Any]) -> Any:
    """Return the only candidate, or raise `Ambiguous`."""
    if len(candidates) > 1:
        raise create_ambiguous_column_error(role, candidates)
    return candidates[0]


def create_ambiguous_column_error(role: str, candidates: list[Any]) -> Ambiguous:
    """Return the question of which candidate has `role`."""
    question = f"Which of the columns {format_value_list(candidates)} is the {role}?"
    return Ambiguous(question, role, map(str, candidates))
