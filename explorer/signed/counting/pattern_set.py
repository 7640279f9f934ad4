"""Signed patterns, and sets of them. Importing this module does not load numba.

A *family* is an unsigned shape, given by its edges. A *pattern* is a family with signs, up to
isomorphism. Its canonical signs are the smallest sign string in ASCII order over all node orders.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

from explorer.core.array_types import Array
from explorer.core.stop import Stop
from explorer.core.validation import validate_choice

Edges = tuple[tuple[int, int], ...]

# The second argument is a `DegreeOrderedAdjacency` or a `DyadGraph`, whose modules load numba.
type MotifCounter = Callable[[PatternSet, Any, Array, Stop], Array]


@dataclass(frozen=True)
class Pattern:
    """A small signed graph on the nodes 0 to `n_nodes` - 1. If directed, `edges` are arcs."""

    name: str
    family: str
    signs: str  # canonical; "+" or "-" for each of `edges`
    balanced: bool  # whether every cycle has an even number of negative edges
    edges: Edges = field(repr=False)
    # Whether each semicycle is acyclic once its negative arcs are reversed. None unless directed.
    status_consistent: bool | None = None

    @property
    def directed(self) -> bool:
        return self.status_consistent is not None

    @property
    def n_nodes(self) -> int:
        return _count_nodes(self.edges)


@dataclass(frozen=True, repr=False)
class PatternSet(Mapping[str, Pattern]):
    """An immutable, ordered mapping from name to `Pattern`, with the function that counts them.

    Parameters
    ----------
    name : str
        Identifies `counter` in cache keys, so it must be unique.
    definitions : tuple of Pattern
        The patterns, from `enumerate_patterns`. Graphlet counts are derived from motif counts, so
        they require every family that adds edges to another one on the same nodes.
    counter : callable
        `counter(patterns, adjacency, sign_words, stop)` implements `count_motifs` for this set and
        for each result of `select_families`.
    joint_families : tuple of tuple of str, optional
        Groups of families that `counter` counts in one pass.
    excluded_families : frozenset of str, optional
        The families of `definitions` that are not in the mapping. `select_families` sets it.

    Examples
    --------
    >>> from explorer.signed import PATTERNS
    >>> list(PATTERNS.select_families("triangle"))
    ['triangle +++', 'triangle +--', 'triangle ++-', 'triangle ---']
    """

    name: str
    definitions: tuple[Pattern, ...]
    counter: MotifCounter
    joint_families: tuple[tuple[str, ...], ...] = ()
    excluded_families: frozenset[str] = frozenset()

    @cached_property
    def _patterns_by_name(self) -> dict[str, Pattern]:
        return {
            pattern.name: pattern
            for pattern in self.definitions
            if pattern.family not in self.excluded_families
        }

    def __getitem__(self, name: str) -> Pattern:
        return self._patterns_by_name[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._patterns_by_name)

    def __len__(self) -> int:
        return len(self._patterns_by_name)

    def __hash__(self) -> int:
        return hash((self.name, self.excluded_families))  # cheap, as it runs once for each block

    def __repr__(self) -> str:
        return f"<PatternSet {self.name}: {len(self)} patterns in {', '.join(self.families)}>"

    @cached_property
    def families(self) -> tuple[str, ...]:
        """The family names, in order."""
        return tuple(dict.fromkeys(pattern.family for pattern in self._patterns_by_name.values()))

    @property
    def directed(self) -> bool:
        """Whether the patterns are those of a directed network."""
        return self.definitions[0].directed

    def build_prediction_columns(self) -> dict[str, list[bool]]:
        """Return `balanced` and, if directed, `status_consistent`, as columns of a table."""
        names = ["balanced", "status_consistent"] if self.directed else ["balanced"]
        return {name: [getattr(pattern, name) for pattern in self.values()] for name in names}

    @property
    def passes(self) -> list[tuple[str, ...]]:
        """The families, partitioned into groups that are counted independently of each other."""
        joint = set(itertools.chain.from_iterable(self.joint_families))
        groups: list[tuple[str, ...]] = [
            (family,) for family in self.families if family not in joint
        ]
        for group in self.joint_families:
            if selected := tuple(family for family in group if family in self.families):
                groups.append(selected)
        return groups

    def select_families(self, families: str | Iterable[str] | None) -> PatternSet:
        """Return the subset in `families`, in this set's order. None selects all."""
        if families is None:
            return self
        requested = [families] if isinstance(families, str) else list(families)
        if not requested:
            raise ValueError(f"families must name at least one of {', '.join(self.families)}.")
        for family in requested:
            validate_choice("families", family, self.families)
        omitted = set(self.families) - set(requested)
        return replace(self, excluded_families=self.excluded_families | omitted)

    def resolve_name(self, name: str) -> str:
        """Return the key for `name`, which may contain U+2212 minus signs."""
        name = str(name).replace("−", "-")
        if (triangle_name := f"triangle {name}") in self:
            raise ValueError(
                f"pattern must include its family, as in {triangle_name!r}; got {name!r}."
            )
        return validate_choice("pattern", name, self)

    def find_index(self, family: str, signs: str) -> int:
        """Return the index of the pattern that has `signs`, canonical or not, on its edges."""
        edges = next(pattern.edges for pattern in self.values() if pattern.family == family)
        return list(self).index(_format_name(family, edges, _canonicalize_signs(edges, signs)))

    def count_motifs(self, adjacency: Any, sign_words: Array, stop: Stop) -> Array:
        """Count each pattern as a motif, in 64 signings of one `DegreeOrderedAdjacency`.

        Bit i of the uint64 `sign_words[edge]` is set if the edge is negative in signing i. The
        result is an int64 array of shape (64, len(self)).
        """
        return self.counter(self, adjacency, sign_words, stop)


def enumerate_patterns(family: str, edges: Edges) -> tuple[Pattern, ...]:
    """Return every signing of `edges` up to isomorphism, with the balanced ones first.

    Parameters
    ----------
    family : str
        The name of the shape, which starts each pattern's name.
    edges : tuple of (int, int)
        The edges of the shape, on the nodes 0 to n - 1.

    Returns
    -------
    tuple of Pattern
        The family's part of the `definitions` of a `PatternSet`.

    Examples
    --------
    >>> [pattern.name for pattern in enumerate_patterns("wedge", ((0, 1), (1, 2)))]
    ['wedge ++', 'wedge +-', 'wedge --']
    """
    edges = tuple((i, j) for i, j in edges)  # hashable
    signings = {
        _canonicalize_signs(edges, "".join(signs))
        for signs in itertools.product("+-", repeat=len(edges))
    }
    # A signing is balanced if its negative edges are exactly those between two factions.
    balanced = {
        _canonicalize_signs(edges, "".join("+" if side[i] == side[j] else "-" for i, j in edges))
        for side in itertools.product((0, 1), repeat=_count_nodes(edges))
    }
    return tuple(
        Pattern(_format_name(family, edges, signs), family, signs, signs in balanced, edges)
        for signs in sorted(balanced) + sorted(signings - balanced)
    )


def find_subgraphs(host_edges: Edges, host_signs: str, edges: Edges) -> list[str]:
    """Return the canonical signs of each copy of the shape `edges` in a host on the same nodes."""
    return [
        min("".join(host_signs[index] for index in indices) for indices in embeddings)
        for embeddings in _list_copies(host_edges, edges)
    ]


@cache
def _list_copies(host_edges: Edges, edges: Edges) -> list[list[list[int]]]:
    """Return, for each copy and each way to map `edges` onto it, their indices in `host_edges`."""
    index_by_edge = {frozenset(edge): index for index, edge in enumerate(host_edges)}
    embeddings_by_copy = defaultdict(list)
    for order in itertools.permutations(range(_count_nodes(edges))):
        mapped_edges = [frozenset((order[i], order[j])) for i, j in edges]
        if all(edge in index_by_edge for edge in mapped_edges):
            indices = [index_by_edge[edge] for edge in mapped_edges]
            embeddings_by_copy[frozenset(indices)].append(indices)
    return list(embeddings_by_copy.values())


def _canonicalize_signs(edges: Edges, signs: str) -> str:
    [canonical_signs] = find_subgraphs(edges, signs, edges)
    return canonical_signs


def _count_nodes(edges: Edges) -> int:
    return 1 + max(map(max, edges))


def _format_name(family: str, edges: Edges, signs: str) -> str:
    """Group the signs by the number of nodes, which separates a cycle's rim from its chords."""
    groups = itertools.batched(signs, _count_nodes(edges), strict=False)
    return " ".join([family, *map("".join, groups)])
