import io

import networkx as nx
import pytest

from explorer import signed
from tests.support.sample_files import EDGES, read_content


@pytest.mark.parametrize("graph_class", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize(
    "write_graph", [nx.write_graphml, nx.write_gexf, nx.write_gml, nx.write_pajek]
)
def test_read_round_trips_networkx_output(write_graph, graph_class):
    edges = [("007", "7", 0.5), ("7", "NA", -2.0), ("NA", "Zoë Li", 1.0)]
    graph = graph_class()
    graph.add_weighted_edges_from(edges)
    graph.add_node("isolated")
    file = io.BytesIO()
    write_graph(graph, file)
    network = read_content(file.getvalue())
    assert network == signed.from_edges(edges, nodes=["isolated"])
    assert network.cleaning.direction_ignored == graph.is_directed()


def test_read_gml_accepts_parallel_edges_and_unlabeled_nodes():
    edge = "edge [ source 1 target 2 value -1 ]"
    network = read_content(
        f'Creator "a graph [" graph [ node [ id 1 ] node [ id 2 ] {edge} {edge} ]'
    )
    assert network == signed.from_edges([(1, 2, -1)])
    assert network.cleaning.repeats == 1


def test_read_graphml_uses_node_names_and_attribute_defaults():
    network = read_content("""<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
      <key id="n" for="node" attr.name="name" attr.type="string"/>
      <key id="s" for="edge" attr.name="sign" attr.type="int"><default>-1</default></key>
      <graph edgedefault="undirected">
        <node id="n0"><data key="n">a</data></node><node id="n1"><data key="n">b</data></node>
        <node id="n2"><data key="n">c</data></node>
        <edge source="n0" target="n1"><data key="s">1</data></edge><edge source="n1" target="n2"/>
      </graph></graphml>""")
    assert network == signed.from_edges(EDGES[:2])


def test_read_gexf_defaults_missing_weight_to_one():
    net = read_content("""<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2"><graph><nodes>
      <node id="0" label="a"/><node id="1" label="b"/><node id="2" label="c"/></nodes><edges>
      <edge id="0" source="0" target="1"/><edge id="1" source="1" target="2" weight="-1.0"/>
      </edges></graph></gexf>""")
    assert net == signed.from_edges(EDGES[:2])
