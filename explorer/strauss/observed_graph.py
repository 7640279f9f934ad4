"""The forms in which a user brings a graph, converted to an adjacency matrix."""

from __future__ import annotations

import os
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial.distance import squareform

from explorer import signed  # its names load on first use
from explorer.core.array_types import Array
from explorer.strauss.model import MAX_NODES, MIN_NODES, extract_upper_triangle

if TYPE_CHECKING:  # networkx is slow to import
    import networkx as nx

GRAPH_TITLES = {"florentine": "Florentine families", "karate": "Karate club"}
"""The title of each graph that `fit_model` takes by name."""


class ObservedGraph(NamedTuple):
    """A simple undirected graph, and the metadata that says where it came from."""

    adjacency: Array  # bool, with a false diagonal
    attrs: dict[str, Any]


def convert_graph(graph: Any) -> ObservedGraph:
    """Convert the argument `graph` of `fit_model`, or raise ValueError."""
    if isinstance(graph, str) and graph in GRAPH_TITLES:
        return _convert_networkx(_load_named_graph(graph), graph)
    if isinstance(graph, str) and not Path(graph).expanduser().is_file():
        raise ValueError(
            f"graph must be a file or one of {', '.join(GRAPH_TITLES)}; got {graph!r}. "
            "For a signed dataset, pass signed.load(name)."
        )
    if isinstance(graph, str | os.PathLike) or hasattr(type(graph), "read"):
        return _convert_signed(signed.read(graph, unsigned=True))
    if hasattr(type(graph), "is_multigraph"):  # avoids importing networkx
        return _convert_networkx(graph, graph.name or "graph")
    if isinstance(graph, signed.SignedNetwork):
        return _convert_signed(graph)
    if sparse.issparse(graph):
        if graph.shape != (graph.shape[0],) * 2:  # checked before the dense copy is allocated
            raise ValueError(f"graph must be a square matrix; got shape {graph.shape}.")
        _validate_node_count(graph.shape[0])
        graph = graph.toarray()
    elif isinstance(graph, pd.DataFrame) and _has_permuted_columns(graph):
        graph = graph.loc[:, graph.index]
    if _is_edge_list(graph):
        raise ValueError(
            "graph looks like a list of edges, and not a square matrix. Pass networkx.Graph(edges) "
            "or networkx.from_pandas_edgelist(table), with any isolated nodes added."
        )
    entries = extract_upper_triangle("graph", graph)
    attrs = {"network": "matrix", "negative_ties": int((entries < 0).sum())}
    return ObservedGraph(squareform(entries > 0), attrs)


def is_graph_object(value: Any) -> bool:
    """Return whether `value` is a networkx graph or a `SignedNetwork`, without importing either."""
    return hasattr(type(value), "is_multigraph") or hasattr(type(value), "n_negative")


def _is_edge_list(graph: Any) -> bool:
    shape: Any = (
        np.asarray(graph, object).shape if isinstance(graph, list) else getattr(graph, "shape", ())
    )
    return len(shape) == 2 and shape[1] in (2, 3) and shape[0] > shape[1]


def _has_permuted_columns(frame: pd.DataFrame) -> bool:
    """Return whether the columns are the row labels, each once and in any order."""
    labels = set(frame.index)
    return frame.shape == (len(labels), len(labels)) and set(frame.columns) == labels


def _load_named_graph(name: str) -> nx.Graph:
    import networkx as nx

    if name == "karate":
        return nx.karate_club_graph()
    graph = nx.florentine_families_graph()
    graph.add_node("Pucci")  # networkx omits the one family with no marriage
    return graph


def _convert_networkx(graph: nx.Graph, name: str) -> ObservedGraph:
    if graph.is_directed():
        raise ValueError("graph must be undirected; pass graph.to_undirected().")
    _validate_node_count(len(graph))
    edges = list(graph.edges(data=True))
    if any("sign" in data for _, _, data in edges):
        return _convert_signed(signed.from_networkx(graph))
    # Nodes that are indices keep their costs, in whatever order they were added.
    nodes = range(len(graph)) if set(graph) == set(range(len(graph))) else graph
    indices = {node: index for index, node in enumerate(nodes)}
    source, target = (np.array([indices[edge[end]] for edge in edges], int) for end in (0, 1))
    weights = [data.get("weight") for _, _, data in edges]
    values = np.array([weight if isinstance(weight, Real) else 1 for weight in weights], float)
    is_positive, is_negative = (
        _build_adjacency(len(graph), source[mask], target[mask])
        for mask in (~(values <= 0), values < 0)  # an edge whose weight is NaN is still an edge
    )
    # As in a signed network, parallel edges merge, and a pair that has both signs is dropped.
    attrs = {"network": name, "negative_ties": int((is_negative & ~is_positive).sum()) // 2}
    return ObservedGraph(is_positive & ~is_negative, attrs)


def _convert_signed(net: signed.SignedNetwork) -> ObservedGraph:
    _validate_node_count(net.n_nodes)
    source_attrs = {"network": net.name, "cleaning_rows": net.cleaning.rows}
    net = net.to_undirected()
    adjacency = _build_adjacency(net.n_nodes, net.source[~net.negative], net.target[~net.negative])
    return ObservedGraph(adjacency, source_attrs | {"negative_ties": net.n_negative})


def _build_adjacency(node_count: int, source: Array, target: Array) -> Array:
    adjacency = np.zeros((node_count, node_count), bool)
    adjacency[source, target] = adjacency[target, source] = source != target
    return adjacency


def _validate_node_count(node_count: int) -> None:
    if not MIN_NODES <= node_count <= MAX_NODES:
        raise ValueError(
            f"graph must have from {MIN_NODES} to {MAX_NODES:,} nodes; got {node_count:,}."
        )
