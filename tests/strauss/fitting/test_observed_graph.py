import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from explorer import signed, strauss

GRAPH = nx.florentine_families_graph()
GRAPH.add_node("Pucci")
MATRIX = nx.to_numpy_array(GRAPH)
NEGATIVE_EDGES = [("Pucci", "Medici"), ("Strozzi", "Medici")]
SIGNED_EDGES = [(*edge, 1) for edge in GRAPH.edges] + [(*edge, -1) for edge in NEGATIVE_EDGES]
SIGNED_MATRIX = MATRIX - nx.to_numpy_array(
    nx.compose(nx.create_empty_copy(GRAPH), nx.Graph(NEGATIVE_EDGES))
)
UNSIGNED_CSV = "source,target\n" + "".join(f"{u},{v}\n" for u, v in GRAPH.edges) + "Pucci\n"
SIGNED_CSV = "source,target,sign\n" + "".join(f"{u},{v},{sign}\n" for u, v, sign in SIGNED_EDGES)


def build_graph(edges, graph_class=nx.Graph, attribute="weight"):
    graph = graph_class()
    graph.add_nodes_from(GRAPH)
    graph.add_weighted_edges_from(edges, weight=attribute)
    return graph


def build_weighted_graph(weight, extra_edges=(), graph_class=nx.Graph):
    return build_graph([*((*edge, weight) for edge in GRAPH.edges), *extra_edges], graph_class)


# Each input form, and its number of negative ties.
INPUT_FORMS = {
    "name": ("florentine", 0),
    "networkx": (GRAPH, 0),
    "fractional weights": (build_weighted_graph(0.25), 0),
    "NaN weights": (build_weighted_graph(np.nan), 0),
    "zero weight": (build_weighted_graph(3, [("Pucci", "Medici", 0)]), 0),
    "negative weights": (build_graph(SIGNED_EDGES), 2),
    "sign attribute": (build_graph(SIGNED_EDGES, attribute="sign"), 2),
    "positive signs only": (build_graph(SIGNED_EDGES[:-2], attribute="sign"), 0),
    "self-loops": (build_weighted_graph(1, [("Pucci", "Pucci", 1), ("Medici", "Medici", -1)]), 0),
    "multigraph": (build_graph(2 * SIGNED_EDGES, nx.MultiGraph), 2),
    "multigraph with signs": (build_graph(2 * SIGNED_EDGES, nx.MultiGraph, "sign"), 2),
    "conflicting weights": (
        build_weighted_graph(1, [("Pucci", "Medici", 1), ("Pucci", "Medici", -1)], nx.MultiGraph),
        0,
    ),
    "float array": (MATRIX, 0),
    "boolean array": (MATRIX > 0, 0),
    "weighted array with diagonal": (2.5 * MATRIX + np.eye(16), 0),
    "signed array": (SIGNED_MATRIX, 2),
    "list": (MATRIX.astype(int).tolist(), 0),
    "DataFrame": (nx.to_pandas_adjacency(GRAPH), 0),
    "DataFrame with reordered columns": (nx.to_pandas_adjacency(GRAPH).iloc[:, ::-1], 0),
    "sparse array": (sparse.csr_array(SIGNED_MATRIX), 2),
    "sparse matrix": (sparse.coo_matrix(MATRIX), 0),
    "SignedNetwork": (signed.from_edges(SIGNED_EDGES), 2),
    "directed SignedNetwork": (
        signed.from_edges(
            SIGNED_EDGES + [(v, u, sign) for u, v, sign in SIGNED_EDGES[::2]], directed=True
        ),
        2,
    ),
}


def assert_fits_florentine_families(graph, negative_count):
    fit = strauss.fit_model(graph, method="mple", sweeps=1000, seed=1)
    counts = [fit.attrs[name] for name in ("n", "link_count", "triangle_count", "negative_ties")]
    assert counts == [16, 20, 3, negative_count]
    assert nx.is_isomorphic(nx.from_numpy_array(fit.adjacency), GRAPH)
    assert ("Negative ties" in repr(fit)) == (negative_count > 0)


@pytest.mark.parametrize(("graph", "negative_count"), INPUT_FORMS.values(), ids=INPUT_FORMS)
def test_every_input_form_gives_same_graph(graph, negative_count):
    assert_fits_florentine_families(graph, negative_count)


@pytest.mark.parametrize(
    ("text", "negative_count"), [(UNSIGNED_CSV, 0), (SIGNED_CSV, 2)], ids=["unsigned", "signed"]
)
def test_file_gives_same_graph_as_path_string_or_file_object(tmp_path, text, negative_count):
    path = tmp_path / "marriages.csv"
    path.write_text(text)
    for file in path, str(path), io.BytesIO(text.encode()):
        assert_fits_florentine_families(file, negative_count)


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        ("karat", "graph must be a file or one of florentine, karate; got 'karat'"),
        ("", "graph must be a file or one of florentine, karate; got ''"),
        (nx.DiGraph(GRAPH), "graph must be undirected"),
        (nx.path_graph(2), "graph must have from 3 to 5,000 nodes; got 2"),
        (nx.empty_graph(5001), "graph must have from 3 to 5,000 nodes; got 5,001"),
        (sparse.eye_array(10**6), "got 1,000,000"),
        (sparse.coo_array((3, 10**12)), r"graph must be a square matrix; got shape \(3, 1"),
        (signed.from_edges([(1, 2, 1)]), "got 2"),
        (np.ones((3, 4)), r"graph must be a square matrix; got shape \(3, 4\)"),
        (np.tri(4), "graph must be symmetric"),
        (np.full((4, 4), np.nan), "graph must contain finite"),
        (pd.DataFrame(SIGNED_EDGES), "looks like a list of edges"),
        (None, "graph must be a square matrix"),
    ],
)
def test_fit_rejects_invalid_graph(graph, message):
    with pytest.raises(ValueError, match=message):
        strauss.fit_model(graph)
