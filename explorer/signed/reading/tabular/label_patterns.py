"""Telling node labels from column names and prose, where no sign marks a row as an edge."""

import re
from collections.abc import Iterable

from explorer.signed.reading.column_names import infer_column_role, normalize_name
from explorer.signed.reading.tabular.cell_types import is_total_label

_NAME_PATTERN = re.compile(
    r"(name|label|node|vertex|actor|person|member|character|author|family|gene|protein|friend"
    r"|parent|child|head|tail|start|end|origin|left|right|first|second|follower|followee|von|nach)s?"
    r"( id| name)?"
)
_SUFFIX_PATTERN = re.compile(r"(.+?)(?: ?[012]| [abijxy])")  # as in name1, or gene_a
_MIN_PROSE_WORDS = 3


def has_label_pattern(cell: str, labels: Iterable[str]) -> bool:
    """Return whether a label differs from `cell` only in its digits, or both are one letter."""
    return _extract_pattern(cell) in map(_extract_pattern, labels)


def are_column_names(cells: list[str]) -> bool:
    """Return whether the cells have familiar names, or two are a series such as name1, name2."""
    names = list(map(normalize_name, cells))
    stems = [match[1] for name in names if (match := _SUFFIX_PATTERN.fullmatch(name))]
    familiar_count = sum(
        bool(infer_column_role(name) or _NAME_PATTERN.fullmatch(name)) for name in names if name
    )
    return len(set(stems)) < len(stems) or 2 * familiar_count > len(names) or familiar_count > 1


def is_prose(cell: str, labels: Iterable[str], *, is_detached: bool = False) -> bool:
    """Return whether a row's only cell is a title or a note, and not an isolated node."""
    word_count = len(cell.split())
    if is_total_label(cell) or re.search(r":( |$)| = |^```|^sep=|^[-=_*]+$", cell):
        return True
    is_longer = word_count > max((len(label.split()) for label in labels), default=0)
    return is_longer and (is_detached or word_count >= _MIN_PROSE_WORDS or cell[0].isdecimal())


def _extract_pattern(cell: str) -> str:
    if len(cell) == 1 and cell.isalpha():
        return "A" if cell.isupper() else "a"
    return re.sub(r"\d+", "0", cell)
