"""Conversion from motif counts, which the kernels compute, to the requested counts.

A graphlet is an induced subgraph, and a motif is any subgraph. So a pattern's graphlet count is its
motif count minus its copies inside denser graphlets on the same nodes. The directed kernel
counts graphlets instead, and a semicycle's motif count is the sum of its copies in them.
"""

import functools
import itertools
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from explorer.core.array_types import Array
from explorer.signed.counting.directed_patterns import SEMICYCLES, TRIADS, build_semicycle_matrix
from explorer.signed.counting.pattern_set import PatternSet, find_subgraphs


class MotifConversion(NamedTuple):
    """The motifs to count, and the map from their counts to the requested ones."""

    motifs: PatternSet
    convert_counts: Callable[[Array], Array]  # acts on the last axis


@functools.cache
def build_motif_conversion(patterns: PatternSet, counting: str) -> MotifConversion:
    """Return the conversion that gives the "graphlet" or "motif" counts of `patterns`."""
    if patterns.directed:
        return _build_directed_conversion(patterns, counting)
    if counting == "motif":
        return MotifConversion(patterns, lambda counts: counts)

    superset = replace(patterns, excluded_families=frozenset())
    _validate_denser_families(superset)
    matrix = _build_graphlet_matrix(superset)[:, [name in patterns for name in superset]]
    required_families = {
        pattern.family for pattern, row in zip(superset.values(), matrix, strict=True) if row.any()
    }
    if len(required_families) > 1:  # smaller shapes then cost little, and runs share cache entries
        node_count = max(pattern.n_nodes for pattern in patterns.values())
        required_families |= {
            each.family for each in superset.values() if each.n_nodes < node_count
        }
    motifs = superset.select_families(required_families)
    weights = matrix[[name in motifs for name in superset]]
    return MotifConversion(motifs, lambda counts: counts @ weights)


def _build_directed_conversion(patterns: PatternSet, counting: str) -> MotifConversion:
    if counting == "graphlet":
        columns = np.flatnonzero([name in patterns for name in TRIADS])
        return MotifConversion(TRIADS, lambda counts: counts[..., columns])
    if not patterns.keys() <= SEMICYCLES.keys():
        raise ValueError(
            f"counting='motif' needs patterns among SEMICYCLES; got {', '.join(patterns.families)}."
        )
    weights = build_semicycle_matrix(TRIADS)[:, [name in patterns for name in SEMICYCLES]]
    return MotifConversion(TRIADS, lambda counts: counts @ weights)


def _validate_denser_families(patterns: PatternSet) -> None:
    """Raise ValueError unless adding any one edge to a family gives another family."""
    shapes = {pattern.family: pattern for pattern in patterns.values()}.values()
    for shape in shapes:
        denser_shapes = [
            other
            for other in shapes
            if other.n_nodes == shape.n_nodes and len(other.edges) == len(shape.edges) + 1
        ]
        for i, j in itertools.combinations(range(shape.n_nodes), 2):
            if (i, j) in shape.edges or (j, i) in shape.edges:
                continue
            edges = (*shape.edges, (i, j))
            if not any(find_subgraphs(other.edges, other.signs, edges) for other in denser_shapes):
                raise ValueError(
                    f"counting='graphlet' needs a family in patterns for {shape.family!r} plus the "
                    f"edge {(i, j)}. Add it, or pass counting='motif'."
                )


@functools.cache
def _build_graphlet_matrix(patterns: PatternSet) -> Array:
    """Return the integer matrix M for which graphlet counts = motif counts @ M."""
    columns = {(each.family, each.signs): index for index, each in enumerate(patterns.values())}
    shapes = {pattern.family: pattern for pattern in patterns.values()}
    copy_counts = np.eye(len(patterns))  # of the column's pattern in the row's
    for row, host in enumerate(patterns.values()):
        for family, shape in shapes.items():
            if shape.n_nodes == host.n_nodes and len(shape.edges) < len(host.edges):
                for signs in find_subgraphs(host.edges, host.signs, shape.edges):
                    copy_counts[row, columns[family, signs]] += 1
    inverse: Array = np.rint(np.linalg.inv(copy_counts)).astype(np.int64)
    return inverse
