"""Detecting input that has signs, or may have, so that no negative edge is read as positive."""

import re
from typing import Any

import numpy as np
import pandas as pd

from explorer.signed.reading.column_names import ColumnRoles, infer_column_role, normalize_name
from explorer.signed.reading.column_profiles import has_common_labels
from explorer.signed.reading.edge_table import EdgeTable
from explorer.signed.reading.options import ReadOptions
from explorer.signed.reading.sign_codes import SignCodes
from explorer.signed.reading.sign_questions import MAX_CODES, MISSING_VALUE_CODES
from explorer.signed.reading.unsigned.weights import (
    decode_numbers,
    find_weight_column,
    list_attribute_columns,
)

_CODES = SignCodes()
_SIGN_NAME_PATTERN = re.compile(
    r"(.* )?(signs?|signed|polarity|sentiment|valence|stance|positive|negative) ?\d*"
)
_NEGATIVE_WORD_PATTERN = re.compile(
    r"\b(enem(y|ies)|enmity|foes?|rival\w*|hostil\w*|hate[sd]?|dislike\w*|distrust\w*|disagree\w*"
    r"|antagon\w*|oppos\w*|against|conflict|inhibit\w*|repress\w*|negative)\b"
)
# Gephi's edge types, Cytoscape's standard interactions, and booleans.
_NEUTRAL_WORDS = frozenset(
    "directed undirected mutual pp pd pr rc cr gl pm mp true false yes no".split()  # noqa: SIM905
)


def has_negative_cells(column: pd.Series) -> bool:
    """Return whether any cell is negative. In free text, a dash is only a placeholder."""
    return bool((decode_numbers(column) < 0).any()) and (
        len(_list_unrecognized_words(column)) <= MAX_CODES
    )


def may_have_signs(table: EdgeTable, columns: ColumnRoles, options: ReadOptions) -> bool:
    """Return whether a column has negative values, the name of a sign, or codes for signs."""
    rows = table.rows
    if table.is_adjacency_matrix:
        entries = rows[columns.sign]
        return bool(
            has_negative_cells(entries)
            or _list_unrecognized_words(entries) - _NEUTRAL_WORDS
            or _has_missing_value_code(entries)
        )
    names = list_attribute_columns(rows, columns)
    if names and _has_negative_relation_as_target(rows, columns):
        return True
    words = {name: _list_unrecognized_words(rows[name]) - _NEUTRAL_WORDS for name in names}
    for name in names:
        has_sign_name = _SIGN_NAME_PATTERN.fullmatch(normalize_name(name))
        if has_sign_name or has_negative_cells(rows[name]) or _has_negative_word(words[name]):
            return True
    code_names = [name for name in names if 1 < len(words[name]) < min(MAX_CODES + 1, len(rows))]
    if table.relation_column in code_names:
        return True
    if (weight_name := find_weight_column(rows, columns, options)) is not None:
        return _has_missing_value_code(rows[weight_name])
    return any(map(_may_name_relations, code_names))


def _list_unrecognized_words(column: pd.Series) -> set[str]:
    cells = column.dropna().astype(str).unique()
    return {cell.casefold() for cell in cells if _CODES.decode_cell(cell) is None}


def _has_negative_relation_as_target(rows: pd.DataFrame, columns: ColumnRoles) -> bool:
    """Return whether the rows have the form "a hates b", with no label that shows it."""
    source, target = rows[columns.source], rows[columns.target]
    return (
        str(columns.target).isdecimal()
        and not has_common_labels(source, target)
        and _has_negative_word(_list_unrecognized_words(target))
    )


def _has_negative_word(words: set[str]) -> bool:
    return len(words) <= MAX_CODES and any(map(_NEGATIVE_WORD_PATTERN.search, words))


def _may_name_relations(name: Any) -> bool:
    return (
        infer_column_role(name) == "sign"
        or str(name).isdecimal()
        or normalize_name(name) in ("interaction", "effect")
    )


def _has_missing_value_code(column: pd.Series) -> bool:
    """Return whether the only value above 1 is a code such as 9, as in a survey's 0/1 matrix."""
    numbers = np.unique(decode_numbers(column))
    codes = numbers[numbers > 1]
    return len(codes) == 1 and codes[0] in MISSING_VALUE_CODES and 1 in numbers
