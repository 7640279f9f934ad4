import copy
import io
from http import HTTPStatus

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from explorer import export, signed, strauss
from explorer.core.version import __version__
from tests.support.sample_files import NET


def round_trip_graphml(graph, **options):
    return nx.read_graphml(io.BytesIO(export.to_bytes(graph, "graphml")), **options)


@pytest.mark.parametrize("format", export.NETWORK_FORMATS)
def test_signed_graph_reads_back_as_network(tmp_path, format):
    path = tmp_path / f"graph.{format}"
    export.save(NET.to_networkx(), path)
    assert signed.read(path) == NET


def test_strauss_graph_keeps_costs_and_metadata():
    graph = strauss.simulate(strauss.Model(12, theta=0.5), 0.1, sweeps=10, seed=3).to_networkx()
    assert graph.number_of_edges() > 0
    actual = round_trip_graphml(graph, node_type=int)
    assert nx.to_dict_of_dicts(actual) == nx.to_dict_of_dicts(graph)
    assert (graph.graph | {"triad_explorer": __version__}).items() <= actual.graph.items()

    table = pd.read_csv(io.BytesIO(export.to_bytes(graph, "csv")))
    rows = table[["source", "target", "theta"]].itertuples(index=False, name=None)
    assert list(rows) == list(graph.edges(data="theta"))
    assert set(table["meta_seed"]) == {3}


def test_graphml_keeps_direction_parallel_edges_and_attributes():
    graph = nx.MultiDiGraph()
    graph.add_node("isolated", faction=np.int64(1), tags=["a"], missing=None)
    graph.add_edges_from([("b", "a", {"weight": 1}), ("b", "a", {"weight": -0.5})])
    original = copy.deepcopy(graph)
    actual = round_trip_graphml(graph)
    assert type(actual) is nx.MultiDiGraph
    assert list(actual.edges(data="weight")) == [("b", "a", 1), ("b", "a", -0.5)]
    assert actual.nodes["isolated"] == {"faction": 1, "tags": "['a']"}
    assert nx.utils.graphs_equal(graph, original)


def test_graph_read_from_graphml_can_be_saved_again():
    graph = round_trip_graphml(NET.to_networkx())
    assert nx.utils.graphs_equal(round_trip_graphml(graph), graph)


def test_csv_escapes_formulas_and_keeps_large_integers():
    graph = nx.Graph([("=a", 2**60 + 1, {"note": "@b"}), (1.5, 2, {"count": 2**60 + 1})])
    table = pd.read_csv(io.BytesIO(export.to_bytes(graph, "csv")), dtype=str).fillna("")
    assert table[["source", "target", "note", "count"]].to_numpy().tolist() == [
        ["'=a", str(2**60 + 1), "'@b", ""],
        ["1.5", "2", "", str(2**60 + 1)],
    ]


@pytest.mark.parametrize(
    ("edges", "format", "message"),
    [
        ([(1, "1")], "csv", "have the label '1'"),
        ([(1, "1")], "graphml", "have the label '1'"),
        ([("a\x0b", "b")], "graphml", "control character"),
        ([("a", "b", {"source": "survey"})], "csv", "edge attribute 'source'"),
        ([("a", "b")], "png", "graphml, csv"),
    ],
)
def test_to_bytes_rejects_graph_that_format_cannot_hold(edges, format, message):
    with pytest.raises(ValueError, match=message):
        export.to_bytes(nx.Graph(edges), format)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([True, 2], [True, 2]),
        ([1, 2.5, "x"], [1.0, 2.5, "x"]),
        ([pd.NA, 1.5], [None, 1.5]),
        ([np.datetime64("2020-01-01", "ns")], ["2020-01-01T00:00:00.000000000"]),
        ([HTTPStatus.OK], [200]),
        ([np.arange(2000) / 3], [str([value / 3 for value in range(2000)])]),
    ],
)
def test_graphml_attribute_values_read_back(values, expected):
    graph = nx.Graph((0, node, {"value": value}) for node, value in enumerate(values, start=1))
    actual = [value for _, _, value in round_trip_graphml(graph).edges(data="value")]
    assert actual == expected
    assert list(map(type, actual)) == list(map(type, expected))


@pytest.mark.parametrize("format", export.NETWORK_FORMATS)
def test_default_attribute_values_are_written_on_each_edge(format):
    graph = nx.Graph([("a", "b", {"sign": -1}), ("b", "c", {})], edge_default={"sign": 1.0})
    actual = signed.read(io.BytesIO(export.to_bytes(graph, format)))
    assert actual == signed.from_edges([("a", "b", -1), ("b", "c", 1)])


def test_csv_records_direction_and_multigraph_keys():
    graph = nx.MultiDiGraph([("b", "a", "trade", {}), ("b", "a", "war", {})])
    table = pd.read_csv(io.BytesIO(export.to_bytes(graph, "csv")))
    assert table[["source", "target", "key", "meta_directed"]].to_numpy().tolist() == [
        ["b", "a", "trade", True],
        ["b", "a", "war", True],
    ]
