"""Deciding whether the order of each row's two labels can mean anything."""

import numpy as np
import pandas as pd

from explorer.core.array_types import Array
from explorer.signed.edge_keys import pack_edge_keys
from explorer.signed.reading.column_names import ColumnRoles
from explorer.signed.reading.edge_table import EdgeTable


def has_direction(table: EdgeTable, columns: ColumnRoles) -> bool:
    """Return whether the rows may be arcs.

    A format's own declaration decides, as does the symmetry of a matrix. Any other edge list may
    be directed, unless it has one of the two forms in which programs write undirected edges: every
    row also in reverse with the same value, or every pair of labels in sorted order.
    """
    if table.directed is not None:
        return bool(np.any(table.directed))
    rows = table.rows
    endpoints = np.concatenate([rows[columns.source], rows[columns.target]])
    node_indices, labels = pd.factorize(endpoints, use_na_sentinel=False)
    source, target = node_indices.reshape(2, -1)
    texts = pd.Series(labels).map(str)
    is_edge = (source != target) & (texts != "").to_numpy()[target]  # SIF has lone labels
    source, target = source[is_edge], target[is_edge]
    values = (
        np.ones(len(source)) if columns.sign is None else rows[columns.sign].to_numpy()[is_edge]
    )
    return not (_is_sorted(source, target, texts) or _is_symmetric(source, target, values))


def _is_sorted(source: Array, target: Array, texts: pd.Series) -> bool:
    """Return whether the source always precedes the target, or always follows it, in some order."""
    numbers = pd.to_numeric(texts, errors="coerce")
    for sort_keys in texts, texts.str.casefold(), numbers:
        ranks = sort_keys.rank().to_numpy()
        if (ranks[source] < ranks[target]).all() or (ranks[source] > ranks[target]).all():
            return True
    return False


def _is_symmetric(source: Array, target: Array, values: Array) -> bool:
    keys = pack_edge_keys(source, target, directed=True)
    mirror_keys = pack_edge_keys(target, source, directed=True)
    if not np.array_equal(np.sort(keys), np.sort(mirror_keys)):
        return False
    value_indices, _ = pd.factorize(values)
    order, mirror_order = (np.lexsort([value_indices, each]) for each in (keys, mirror_keys))
    return np.array_equal(value_indices[order], value_indices[mirror_order])
