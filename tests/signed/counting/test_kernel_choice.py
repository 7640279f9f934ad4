"""Every kernel that the input can select gives the same counts."""

from collections import Counter
from itertools import combinations
from math import comb

import numpy as np
import pytest

from explorer import signed
from explorer.core.stop import Stop, Stopped
from explorer.signed.counting import kernel_costs, wedge_index
from explorer.signed.counting.adjacency import build_adjacency
from explorer.signed.inference import statistic
from tests.support import reference

FAMILY_SETS = [None, *signed.FAMILIES, ["triangle", "square"], ["square", "squareZ"]]


@pytest.fixture
def count_motifs(monkeypatch):
    """Count with one kind of kernel, whatever the estimated costs."""

    def count(kind, net, sign_words, families=None):
        monkeypatch.setattr(kernel_costs, "is_dense_faster", lambda *_: kind == "dense")
        min_tally_edges = 2 if kind == "tallies" else np.inf
        monkeypatch.setattr(kernel_costs, "MIN_EDGES_FOR_TALLIES", min_tally_edges)
        patterns = signed.PATTERNS.select_families(families)
        adjacency = build_adjacency(net.n_nodes, net.source, net.target)
        if kind == "indexed":
            adjacency = index_any_network(monkeypatch, adjacency)
            assert len(adjacency.edge_wedges.starts)
            assert len(adjacency.square_wedges.starts)
        return patterns.count_motifs(adjacency, sign_words, Stop())

    return count


def index_any_network(monkeypatch, adjacency):
    monkeypatch.setattr(wedge_index, "MIN_EDGES", 0)
    monkeypatch.setattr(wedge_index, "_MAX_DENSITY", 1)
    return wedge_index.index_wedges(adjacency, signed.FAMILIES, Stop())


def draw_sign_words(net, lane_count):
    return np.random.default_rng(2).integers(2**lane_count, size=net.n_edges, dtype=np.uint64)


def record_stage_totals(monkeypatch):
    """Return a dict that receives each stage's label and units, which identify its kernel."""
    totals = {}
    track = Stop.track

    def record(stop, label, total, *arguments, **options):
        totals[label] = total
        return track(stop, label, total, *arguments, **options)

    monkeypatch.setattr(Stop, "track", record)
    return totals


@pytest.mark.parametrize("families", FAMILY_SETS, ids=str)
@pytest.mark.parametrize("kind", ["general", "indexed", "dense", "tallies"])
def test_kernels_equal_brute_force(count_motifs, kind, families):
    names = list(signed.PATTERNS.select_families(families))
    for seed, density in enumerate([0.3, 0.6, 0.9, 1]):
        net = reference.build_random_network(seed, 12, density)
        counts = count_motifs(kind, net, net.negative.astype(np.uint64), families)
        for lane, signing in (0, net), (63, net.with_signs(np.zeros(net.n_edges, bool))):
            expected = reference.count_patterns(signing, "motif")
            assert counts[lane].tolist() == [expected[name] for name in names]


@pytest.mark.parametrize("families", [None, "triangle"])
@pytest.mark.parametrize(("node_count", "density"), [(64, 1), (65, 0.7), (129, 0.5), (400, 0.05)])
@pytest.mark.parametrize(
    ("kind", "lane_count"), [("dense", 64), ("dense", 3), ("indexed", 64), ("tallies", 1)]
)
def test_kernels_equal_general_ones(count_motifs, kind, lane_count, node_count, density, families):
    net = reference.build_random_network(1, node_count, density)
    words = draw_sign_words(net, lane_count)
    expected = count_motifs("general", net, words, families)
    assert expected[0].any()
    assert np.array_equal(count_motifs(kind, net, words, families), expected)


def test_tallies_keep_cliques_whose_edges_have_only_two_triangles(count_motifs):
    # Pendant edges vary the degree order of each clique's nodes.
    rng = np.random.default_rng(1)
    edges = [(4 * k + u, 4 * k + v, 1) for k in range(30) for u, v in combinations(range(4), 2)]
    edges += [(node, 120 + leaf, 1) for leaf, node in enumerate(rng.integers(120, size=200))]
    net = reference.build_network(edges)
    counts = count_motifs("tallies", net, net.negative.astype(np.uint64))
    assert dict(zip(signed.PATTERNS, counts[0], strict=True))["squareX ++++ ++"] == 30


@pytest.mark.parametrize("leaf_count", [2**16 - 2, 2**16 - 1, 2**16])
def test_tallies_do_not_overflow_at_two_hubs(leaf_count):
    edges = [(hub, 2 + leaf, -1) for hub in (0, 1) for leaf in range(leaf_count)]
    counts = signed.census(reference.build_network([*edges, (0, 1, 1)]), n_jobs=1)
    expected = {"triangle +--": leaf_count, "squareZ ---- +": comb(leaf_count, 2)}
    assert Counter(counts.to_dict()) == Counter(expected)


def test_index_omits_lists_that_do_not_fit(monkeypatch):
    net = reference.build_random_network(1, 60, 0.4)
    adjacency = build_adjacency(net.n_nodes, net.source, net.target)
    words = draw_sign_words(net, 64)
    expected = signed.PATTERNS.count_motifs(adjacency, words, Stop())
    full = index_any_network(monkeypatch, adjacency)
    edge_count, square_count = len(full.edge_wedges.arcs), len(full.square_wedges.arcs)
    assert edge_count < square_count
    monkeypatch.setattr(wedge_index, "_MAX_PATHS_PER_WEDGE", 10**6)
    for capacity, expected_counts in [
        (edge_count - 1, (0, 0)),
        (edge_count + square_count - 1, (edge_count, 0)),
        (edge_count + square_count, (edge_count, square_count)),
    ]:
        monkeypatch.setattr(wedge_index, "MAX_WEDGES", capacity)
        indexed = index_any_network(monkeypatch, adjacency)
        assert (len(indexed.edge_wedges.arcs), len(indexed.square_wedges.arcs)) == expected_counts
        assert np.array_equal(signed.PATTERNS.count_motifs(indexed, words, Stop()), expected)


def test_compare_indexes_long_run_once_and_keeps_its_counts(monkeypatch):
    indexed = []

    def record_index(*arguments):
        indexed.append(wedge_index.index_wedges(*arguments))
        return indexed[-1]

    monkeypatch.setattr(statistic, "index_wedges", record_index)
    net = signed.load("ec-reference")
    expected = signed.compare(net, "stp", samples=192, seed=1).counts
    assert not indexed
    assert signed.compare(net, "stp", samples=300, seed=1).counts[:192].equals(expected)
    [adjacency] = indexed
    assert len(adjacency.square_wedges.arcs)


def test_input_selects_kernels(monkeypatch):
    totals = record_stage_totals(monkeypatch)
    signed.census(signed.load("ec-reference"))
    assert "counting square and squareZ" in totals
    dense = reference.build_random_network(1, 150, 0.9)
    signed.compare(dense, "sign-shuffle", samples=3, seed=1, n_jobs=1)
    assert totals["counting squareX"] == 3 * dense.n_nodes  # a dense kernel runs for each sample


def test_dense_census_raises_when_stopped():
    stop = Stop()
    stop.request()
    with pytest.raises(Stopped):
        signed.census(reference.build_random_network(1, 150, 0.9), stop=stop)
