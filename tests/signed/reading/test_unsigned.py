"""`signed.read(unsigned=True)`, on files with and without signs."""

import io
import itertools
import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

from explorer import export, signed
from explorer.presentation.network_methods import list_network_sentences

NAMES = ["Ann", "Bo", "Cy", "Di", "Ed"]
PAIRS = [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (1, 4)]


def read_content(content, name="ties.txt", **options):
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    file.name = name
    return signed.read(file, **{"unsigned": True} | options)


def format_rows(template, labels=NAMES):
    return "".join(
        template.format(labels[u], labels[v], index=index, weight=index % 5 + 1) + "\n"
        for index, (u, v) in enumerate(PAIRS)
    )


def collect_pairs(net):
    return {frozenset(pair) for pair in net.edges().to_numpy()[:, :2].tolist()}


def assert_graph(net, labels=NAMES, isolated_labels=()):
    assert collect_pairs(net) == {frozenset([labels[u], labels[v]]) for u, v in PAIRS}
    assert set(net.labels) == {*labels, *isolated_labels}
    assert net.n_negative == 0


def build_graph():
    graph = nx.Graph([(NAMES[u], NAMES[v]) for u, v in PAIRS])
    graph.add_node("Flo")
    return graph


@pytest.mark.parametrize("labels", [NAMES, "01234", "12345", "abcde"], ids="".join)
@pytest.mark.parametrize(
    ("header", "template"),
    [
        *(("", f"{{0}}{delimiter}{{1}}") for delimiter in [",", ";", "\t", "|", " ", "   ", ", "]),
        *((f"{names}\n", "{0},{1}") for names in ["from,to", "name1,name2", "V1,V2", "head,tail"]),
        ("# A graph\n# FromNodeId\tToNodeId\n", "{0}\t{1}"),
        ("% sym unweighted\n", "{0} {1}"),
        ("Friendships of one class\n\nfrom,to\n", "{0},{1}"),
        ("", "{0} {1} {{}}"),
        ("", "{0} {1} {{'weight': {weight}}}"),
        ("", "{0} {1} {weight}"),
        ("", "{0};{1};{weight},5"),
        ("", "{0},{1},2020-01-0{weight}"),
        ("", "{0} {1} {weight} 128924191{index}"),
        ("", "{0} {1}\t{weight}"),
        ("", "{0} pp {1}"),
        ("from,to,rating\n", "{0},{1},{weight}"),
        ("who,whom,emails,calls\n", "{0},{1},{weight},2"),
        ("date,name1,name2\n", "2020-01-0{weight},{0},{1}"),
        (",source,target\n", "{index},{0},{1}"),
        (",0,1\n", "{index},{0},{1}"),
        ("Source,Target,Type,Id,Label,Weight\n", "{0},{1},Undirected,{index},e{index},1"),
        ("Source,Target,Type,Id,Label\n", "{0},{1},Undirected,{index},"),
        ("from,to,reciprocated\n", "{0},{1},False"),
    ],
)
def test_read_gives_a_positive_edge_for_each_row(header, template, labels):
    # A first row 0,1 may also be the header that pandas writes.
    answers = {"header": False} if labels == "01234" and not header else {}
    net = read_with_answers(header + format_rows(template, labels), answers)
    assert_graph(net, labels)
    assert net.attrs["unsigned"] is True


@pytest.mark.parametrize("delimiter", ",;\t")
def test_read_keeps_spaces_in_labels(delimiter):
    labels = [f"{name} de Lee" for name in NAMES]
    assert_graph(read_content(format_rows(f"{{0}}{delimiter}{{1}}", labels)), labels)


@pytest.mark.parametrize(
    ("text", "edge_count"),
    [
        ("x,y\na,b\nb,c\n", 3),
        ("n1,n2\nn3,n4\nn4,n5\n", 3),
        ("a,b\nc,d\ni,j\nk,l\nk,m\n", 5),
        ("Ann,Bo\nBo,Cy\n\nDi,Ed\n", 3),
        ("1 2\n0 1\n2 0\n", 3),
        ("Ann,Bo\n", 1),
        ("#a,#b\n#b,c\nc,#a\n", 3),
        ("Ann,Bo\n" + "".join(f"n{index},n{index + 1}\n" for index in range(400)) + "Bo,n1\n", 402),
    ],
    ids=lambda value: str(value)[:20],
)
def test_read_skips_no_edge_as_a_header_or_note(text, edge_count):
    assert read_content(text).n_edges == edge_count


def read_with_answers(content, answers, **options):
    """Read `content`, passing an entry of `answers` only after the reader asks for it."""
    try:
        return read_content(content, **options)
    except signed.Ambiguous as question:
        setting = question.setting
    assert setting not in options
    return read_with_answers(content, answers, **options, **{setting: answers[setting]})


@pytest.mark.parametrize("has_index", [False, True])
@pytest.mark.parametrize("has_header", [False, True])
@pytest.mark.parametrize("weights", [None, [1, 2, 3], [-3, 2, 5], [-1, 1]], ids=str)
@pytest.mark.parametrize("first_label", [0, 1])
@pytest.mark.parametrize("delimiter", ",\t")
def test_read_gives_edges_of_unnamed_pandas_table(
    delimiter, first_label, weights, has_header, has_index
):
    for seed in range(4):
        rng = np.random.default_rng(seed)
        pairs = np.array(nx.gnp_random_graph(12, 0.4, seed=seed).edges) + first_label
        table = pd.DataFrame(rng.permutation(pairs) if seed % 2 else pairs)
        if weights:
            table[2] = rng.choice(weights, len(table))
        content = table.to_csv(sep=delimiter, header=has_header, index=has_index)
        columns = dict(zip(["source", "target", "sign"], itertools.count(1 + has_index)))
        answers = columns | {"header": has_header and 1}
        net = read_with_answers(content, answers)
        assert collect_pairs(net) == {frozenset(map(str, pair)) for pair in pairs}


@pytest.mark.parametrize("has_index", [False, True])
@pytest.mark.parametrize("has_header", [False, True])
@pytest.mark.parametrize("labels", [NAMES, range(5)], ids=["names", "numbers"])
def test_read_gives_same_network_for_boolean_matrix(labels, has_header, has_index):
    graph = nx.Graph([(labels[u], labels[v]) for u, v in PAIRS])
    net, expected = (
        read_content(
            nx.to_pandas_adjacency(graph, dtype=dtype).to_csv(header=has_header, index=has_index)
        )
        for dtype in (bool, int)
    )
    assert net.n_edges == len(PAIRS)
    assert collect_pairs(net) == collect_pairs(expected)


def test_read_skips_a_row_of_node_and_edge_counts():
    assert_graph(read_content("5 6\n" + format_rows("{0} {1}", "12345")), "12345")


@pytest.mark.parametrize(
    "text",
    [
        format_rows("{0},{1}") + "Flo\n",
        format_rows("{0} {1}") + "Flo\n",
        format_rows("{0},{1}") + "Flo,\n\nSource: field notes\n",
        "to,from\n" + format_rows("{1},{0}") + ",Flo\n",
        "from,to,note\n" + format_rows("{0},{1},checked") + "Flo,,checked\n",
        "```csv\nfrom,to\n" + format_rows("{0},{1}") + "Flo\n```\n",
        "from,to\nFlo\n" + format_rows("{0},{1}"),
        format_rows("{0},{1},{weight}") + "Flo,Ann,0\n",
        "from,to,tie\n" + format_rows("{0},{1},1") + "Flo,Ann,0\nFlo,Bo,NA\n",
        "from,to,tie\n" + format_rows("{0},{1},yes") + "Flo,Ann,no\n",
        format_rows("{0} {1} {{}}") + "Flo Ann {'weight': 0}\nAnn Bo {'weight': 2}\n",
    ],
)
def test_read_keeps_isolated_nodes(text):
    assert_graph(read_content(text), isolated_labels=["Flo"])


def test_read_keeps_a_numbered_isolated_node_above_the_edges():
    assert_graph(read_content("0\n" + format_rows("{0} {1}", "12345")), "12345", ["0"])


def test_read_adds_the_nodes_of_a_node_table():
    net = read_content(format_rows("{0},{1}"), nodes=pd.DataFrame({"id": [*NAMES, "Flo"]}))
    assert_graph(net, isolated_labels=["Flo"])


@pytest.mark.parametrize("template", ["{0},{1},{weight}", "{0};{1};{weight},5"])
def test_read_applies_threshold_to_the_weights(template):
    net = read_content(format_rows(template), threshold=4)
    assert sorted(net.edge_attributes["weight"] // 1) == [4, 5]


@pytest.mark.parametrize(
    "write",
    [
        nx.write_graphml,
        nx.write_gexf,
        nx.write_gml,
        nx.write_pajek,
        lambda graph, path: path.write_text(json.dumps(nx.node_link_data(graph))),
        lambda graph, path: nx.to_pandas_adjacency(graph).to_csv(path),
        lambda graph, path: nx.to_pandas_adjacency(graph).to_excel(path, engine="openpyxl"),
    ],
)
@pytest.mark.parametrize("is_weighted", [False, True])
def test_read_accepts_labeled_formats(tmp_path, write, is_weighted):
    graph = build_graph()
    if is_weighted:
        nx.set_edge_attributes(
            graph, dict(zip(graph.edges, [1, 2, 3, 4, 5, 99], strict=True)), "weight"
        )
    write(graph, tmp_path / "graph.xlsx")
    assert_graph(read_content((tmp_path / "graph.xlsx").read_bytes()), isolated_labels=["Flo"])


@pytest.mark.parametrize(
    "write",
    [
        np.save,
        np.savetxt,
        lambda file, matrix: np.save(file, matrix.astype(bool)),
        lambda file, matrix: np.savetxt(file, 3 * matrix, "%d", ","),
        lambda file, matrix: scipy.io.mmwrite(
            file, scipy.sparse.coo_array(matrix), field="pattern"
        ),
    ],
)
def test_read_accepts_unlabeled_matrices(write):
    file = io.BytesIO()
    write(file, nx.to_numpy_array(build_graph()))
    assert_graph(read_content(file.getvalue()), "12345", ["6"])


@pytest.mark.parametrize("weights", [[], [4]])
def test_read_accepts_an_array_of_edges(weights):
    file = io.BytesIO()
    np.save(file, [[*pair, *weights] for pair in PAIRS])
    assert_graph(read_content(file.getvalue()), "01234")


def test_read_accepts_sif_and_pajek_lists():
    sif_text = format_rows("{0} pp {1}") + "Ann pd Bo\nFlo\n"
    assert_graph(read_content(sif_text, "ties.sif"), isolated_labels=["Flo"])
    pajek_text = "*Vertices 6\n*Edgeslist\n1 2 3\n2 3 5\n4 3 5\n"
    assert_graph(read_content(pajek_text), "12345", ["6"])


@pytest.mark.parametrize("header", [["name1", "name2"], False])
def test_read_selects_the_sheet_of_edges(header):
    file = io.BytesIO()
    with pd.ExcelWriter(file, engine="openpyxl") as writer:
        nodes = pd.DataFrame({"name": [*NAMES, "Flo"], "age": range(20, 26)})
        nodes.to_excel(writer, sheet_name="Nodes", index=False)
        edges = pd.DataFrame(list(build_graph().edges))
        edges.to_excel(writer, sheet_name="Ties", header=header, index=False)
    assert_graph(read_content(file.getvalue(), nodes="Nodes"), isolated_labels=["Flo"])


@pytest.mark.parametrize("suffix", export.NETWORK_FORMATS)
def test_read_accepts_an_export(tmp_path, suffix):
    for net in read_content(format_rows("{0},{1},{weight}") + "Flo\n"), signed.toy():
        export.save(net, tmp_path / f"net.{suffix}")
        restored = signed.read(tmp_path / f"net.{suffix}", unsigned=True)
        assert (restored.n_nodes, restored.n_positive, restored.n_negative) == (
            net.n_nodes,
            net.n_positive,
            net.n_negative,
        )


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("a,b,1\nb,c,-1\nc,d,1\nd,a,1\n", {}),
        ("a\tb 1\nb\tc -1\nc\td 1\nd\ta 1\n", {}),
        ("a + b\nb - c\nc + a\n", {}),
        ("from,to,weight,tie\na,b,2,positive\nb,c,3,negative\n", {}),
        ("a b {'weight': 2}\nb c {'weight': -2}\n", {}),
        ("0 1 -1\n1 0 1\n-1 1 0\n", {}),
        ("".join(f"a{index},b,1\n" for index in range(4001)) + "c,b,-1\nd,b,1\n", {}),
        ("a,b,1\nb,c,5\n", {"midpoint": 3}),
        ("a,b,1\nb,c,2\n", {"signs": {1: 1, 2: -1}}),
    ],
    ids=lambda value: str(value)[:20],
)
def test_option_has_no_effect_on_a_signed_file(text, options):
    expected = read_content(text, unsigned=False, **options)
    net = read_content(text, **options)
    assert net.n_negative == 1
    assert net == expected
    assert net.attrs == expected.attrs


@pytest.mark.parametrize(
    ("text", "setting"),
    [
        ("from,to,sign\na,b,P\nb,c,N\n", "signs"),
        ("from,to,sign\na,b,1\nb,c,0\n", "signs"),
        ("from,to,label\na,b,ally\nb,c,rival\n", "signs"),
        ("a,b,Freund\nb,c,Feind\nc,a,Freund\nc,d,Freund\n", "signs"),
        ("a activates b\nb inhibits c\n", "signs"),
        ("0 1 9 0\n1 0 1 0\n0 1 0 1\n0 0 1 0\n", "signs"),
        ("from,to,like,trust\na,b,1,-1\nb,c,-1,1\n", "sign"),
        ("from,to,marriage,business\na,b,1,0\nb,c,0,1\n", "weight"),
        ("Flo,Gus\n" + format_rows("{0},{1}"), "header"),
        ("name1,name2\n", "header"),
        (",Ann,Bo,Cy\n", "header"),
        ("a likes b\nc hates d\ne likes f\n", "signs"),
        ("u,v\na,b\nb,c\n", "header"),
        ("0,1\n1,2\n2,3\n3,1\n", "header"),
        ("0,1,2\n1,2,5\n2,3,4\n3,1,5\n", "header"),
        ("20 1 2\n20 2 3\n40 3 1\n60 1 4\n", "source"),
    ],
)
def test_read_asks_about_an_ambiguous_file(text, setting):
    with pytest.raises(signed.Ambiguous) as error:
        read_content(text)
    assert error.value.setting == setting


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *(
            ("\n".join(nx.generate_adjlist(graph)), "adjacency list")
            for graph in [
                nx.karate_club_graph(),
                nx.florentine_families_graph(),
                nx.complete_graph("abcde"),
                nx.complete_graph(5),
                nx.cycle_graph(NAMES),
            ]
        ),
        ("\n".join(nx.generate_adjlist(nx.cycle_graph(6))), "Line 1 has 3 fields"),
        ("a b\nb c\nc d\ne a b\n", "Line 4 has 3 fields"),
        ("a b c\nb c d\nc d a\nd a b\n", "adjacency list"),
        (format_rows("{0},{1}") + "Ann;Ed\nBo,Di\n", "Line 7 has 1 field"),
        ("Flo\n" + format_rows("{0},{1}"), "title or an isolated node"),
        ("from,to,weight\na,b,1\nb,,2\n", "Line 3: a node's label is missing"),
        ("Source,Type,Weight\na,Undirected,1\nb,Undirected,2\n", "'Type' does not seem to hold"),
        ("a: b\nb: c\nc: a\n", "adjacency list"),
        ("a,b,0\nb,c,0\n", "has no edge"),
    ],
    ids=lambda value: value[:20],
)
def test_read_rejects_a_malformed_file(text, message):
    with pytest.raises(ValueError, match=message):
        read_content(text)


@pytest.mark.parametrize(
    "text",
    [
        format_rows("{0},{1}"),
        "from,to\n" + format_rows("{0},{1}"),
        format_rows("{0} {1} {{}}"),
        "*Vertices 2\n*Edgeslist\n1 2\n",
        "%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 2\n",
    ],
)
def test_error_for_no_signs_names_the_option(text):
    with pytest.raises(ValueError, match=r"no signs.*unsigned=True"):
        read_content(text, unsigned=False)


def test_read_periods_accepts_the_option():
    file = io.BytesIO(b"from,to,year\na,b,2020\nb,c,2020\na,c,2021\n")
    periods = signed.read_periods(file, unsigned=True)
    assert {year: net.n_positive for year, net in periods.items()} == {2020: 2, 2021: 1}


def test_methods_say_that_the_input_had_no_signs():
    sentence = "The input had no signs, so every edge was taken as positive."
    assert sentence in list_network_sentences(read_content(format_rows("{0},{1}")))
    assert sentence not in list_network_sentences(read_content("a,b,1\nb,c,-1\n"))


def test_boolean_matrix_is_read():
    graph = nx.Graph([(NAMES[u], NAMES[v]) for u, v in PAIRS])
    assert_graph(read_content((nx.to_pandas_adjacency(graph) > 0).to_csv(), "ties.csv"))


@pytest.mark.parametrize("graph", [nx.florentine_families_graph(), nx.cycle_graph(9)])
def test_multiline_adjacency_list_is_refused(graph):
    with pytest.raises(ValueError, match="adjacency list"):
        read_content("\n".join(nx.generate_multiline_adjlist(graph)))
