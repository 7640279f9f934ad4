"""`MotifCounts`, with the default pattern set and with one that the package does not define."""

import itertools
from collections import Counter

import numpy as np
import pytest

from explorer import figures, signed
from explorer.core.seeding import create_rng
from explorer.signed.counting.pattern_set import PatternSet, enumerate_patterns
from explorer.signed.inference import statistic
from tests.support import reference

NET = reference.build_random_network(1, 12, 0.5)
TRIANGLES = signed.PATTERNS.select_families("triangle")


def count_triad_motifs(patterns, adjacency, sign_words, stop):
    """Count wedges from the signed degrees, and triangles with the package's kernel."""
    arc_starts, arc_edges = adjacency.start, adjacency.edge
    is_negative = (sign_words[arc_edges, None] >> np.arange(64, dtype=np.uint64) & 1).astype(int)
    arcs_by_node = np.split(is_negative, arc_starts[1:-1])
    negative = np.array([arcs.sum(axis=0) for arcs in arcs_by_node])
    positive = np.array([(1 - arcs).sum(axis=0) for arcs in arcs_by_node])
    counts = {
        "wedge ++": (positive * (positive - 1) // 2).sum(axis=0),
        "wedge +-": (positive * negative).sum(axis=0),
        "wedge --": (negative * (negative - 1) // 2).sum(axis=0),
    }
    counts.update(
        zip(TRIANGLES, TRIANGLES.count_motifs(adjacency, sign_words, stop).T, strict=True)
    )
    return np.column_stack([counts[name] for name in patterns])


TRIADS = PatternSet(
    "triads",
    (*enumerate_patterns("wedge", ((0, 1), (1, 2))), *TRIANGLES.values()),
    count_triad_motifs,
)


def count_triads_by_enumeration(net, counting):
    edges = zip(net.source, net.target, net.negative, strict=True)
    sign_by_pair = {(u, v): "-" if is_negative else "+" for u, v, is_negative in edges}
    counts = Counter()
    for nodes in itertools.combinations(range(net.n_nodes), 3):
        pairs = itertools.combinations(nodes, 2)
        signs = sorted(sign_by_pair[pair] for pair in pairs if pair in sign_by_pair)
        if len(signs) == 3:
            counts["triangle " + "".join(signs)] += 1
        if len(signs) == 2 or counting == "motif":
            counts.update("wedge " + "".join(pair) for pair in itertools.combinations(signs, 2))
    return counts


def compare_triads(null, counting="graphlet", patterns=TRIADS, samples=100):
    return signed.compare(NET, null, samples=samples, seed=1, counting=counting, patterns=patterns)


def randomize_signs_or_edges(net, rng):
    if rng.random() < 0.5:
        return net.with_signs(rng.random(net.n_edges) < 0.5)
    return reference.build_random_network(int(rng.integers(1000)), net.n_nodes, 0.4)


@pytest.mark.parametrize("families", [None, "wedge"])
@pytest.mark.parametrize("counting", ["graphlet", "motif"])
def test_custom_pattern_set_matches_enumeration(counting, families):
    patterns = TRIADS.select_families(families)
    result = compare_triads(randomize_signs_or_edges, counting, patterns, samples=20)
    networks = [NET, *(randomize_signs_or_edges(NET, create_rng(1, index)) for index in range(20))]
    rows = [result.table["observed"], *result.counts.to_dict("records")]
    for net, row in zip(networks, rows, strict=True):
        expected = count_triads_by_enumeration(net, counting)
        assert dict(row) == {name: expected[name] for name in patterns}


@pytest.mark.parametrize("null", signed.NULLS)
def test_custom_pattern_set_has_z_table_and_verdicts_by_family(null):
    result = compare_triads(null)
    expected = signed.compare(NET, null, samples=100, seed=1, families="triangle")
    assert result.table.loc[list(TRIANGLES)].equals(expected.table)
    assert list(result.verdicts) == ["wedge", "triangle"]
    assert result.verdicts["triangle"] == expected.verdicts["triangle"]
    first_sample = count_triads_by_enumeration(signed.randomize(NET, null, seed=1), "graphlet")
    assert Counter(result.counts.loc[0].to_dict()) == first_sample


@pytest.mark.parametrize(("null", "expected"), [("stp", 1), ("stp-exact", 1), ("rewire", 151)])
def test_adjacency_is_rebuilt_only_for_new_topology(monkeypatch, null, expected):
    calls = []
    build_graph = statistic.build_graph

    def record_call(*arguments):
        calls.append(arguments)
        return build_graph(*arguments)

    monkeypatch.setattr(statistic, "build_graph", record_call)
    signed.compare(NET, null, samples=150, seed=1)
    assert len(calls) == expected


def test_graphlet_counting_rejects_pattern_set_without_denser_family():
    wedges = PatternSet("wedges", enumerate_patterns("wedge", ((0, 1), (1, 2))), count_triad_motifs)
    with pytest.raises(ValueError, match=r"'wedge' plus the edge \(0, 2\)"):
        compare_triads("stp", "graphlet", wedges)
    expected = count_triads_by_enumeration(NET, "motif")
    actual = compare_triads("stp", "motif", wedges).table["observed"]
    assert actual.to_dict() == {name: expected[name] for name in wedges}


def test_five_node_patterns_are_named_and_drawn():
    def count_zero(patterns, _adjacency, _sign_words, _stop):
        return np.zeros((64, len(patterns)), np.int64)

    cycle = tuple((node, (node + 1) % 5) for node in range(5))
    pentagons = PatternSet("pentagons", enumerate_patterns("pentagon", cycle), count_zero)
    assert (len(pentagons), next(iter(pentagons))) == (8, "pentagon +++++")
    figure = figures.fold_changes(compare_triads("stp", "motif", pentagons))
    labels = [label.get_text().replace("−", "-") for label in figure.axes[0].get_yticklabels()]
    assert labels == list(pentagons)
