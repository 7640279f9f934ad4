"""The default pattern set: the 35 signed patterns on three and four nodes.

    a - b        A name lists the signs of the rim ab, bc, cd, da and then of the chords ac, bd.
    | X |        Of all node orders, it uses the one that is smallest in ASCII order.
    d - c

Importing this module does not load numba.
"""

from collections.abc import Iterable
from typing import Any

from explorer.core.array_types import Array
from explorer.core.stop import Stop
from explorer.core.validation import validate_choice
from explorer.signed.counting.directed_patterns import SEMICYCLES, TRIADS
from explorer.signed.counting.pattern_set import Edges, Pattern, PatternSet, enumerate_patterns

__all__ = ["COUNTINGS", "FAMILIES", "PATTERNS", "Pattern", "PatternSet"]

COUNTINGS = ("graphlet", "motif")

_RIM = ((0, 1), (1, 2), (2, 3), (3, 0))
FAMILIES: dict[str, Edges] = {
    "triangle": ((0, 1), (1, 2), (2, 0)),
    "squareX": (*_RIM, (0, 2), (1, 3)),
    "squareZ": (*_RIM, (0, 2)),
    "square": _RIM,
}


def _count_motifs(patterns: PatternSet, adjacency: Any, sign_words: Array, stop: Stop) -> Array:
    from explorer.signed.counting.undirected_motifs import count_motifs  # loads numba

    return count_motifs(patterns, adjacency, sign_words, stop)


PATTERNS = PatternSet(
    name="undirected",
    definitions=tuple(
        pattern
        for family, edges in FAMILIES.items()
        for pattern in enumerate_patterns(family, edges)
    ),
    counter=_count_motifs,
    joint_families=(("triangle", "squareZ", "square"),),
)
"""The 35 undirected patterns, family by family, with the balanced ones first."""


def get_patterns(
    directed: bool, counting: str, families: str | Iterable[str] | None = None
) -> PatternSet:
    """Return the default patterns in `families`: of `PATTERNS`, `TRIADS` or `SEMICYCLES`."""
    validate_choice("counting", counting, COUNTINGS)
    directed_patterns = TRIADS if counting == "graphlet" else SEMICYCLES
    return (directed_patterns if directed else PATTERNS).select_families(families)


def get_triangle_patterns(directed: bool) -> PatternSet:
    """Return the 4 triangles, or the 12 semicycles. Count either as motifs."""
    return SEMICYCLES if directed else PATTERNS.select_families("triangle")


def get_pattern(name: str) -> Pattern:
    """Return the undirected or directed pattern called `name`."""
    return PATTERNS[name] if name in PATTERNS else TRIADS[name]
