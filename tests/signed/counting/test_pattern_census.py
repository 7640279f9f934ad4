import itertools
import subprocess
import sys
from collections import Counter
from math import comb
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from explorer import signed
from explorer.core.stop import Stop, Stopped
from explorer.signed.counting import pattern_census
from explorer.signed.counting.adjacency import build_adjacency
from tests.support import reference

OBSERVED = pd.read_csv(Path(__file__).with_name("observed_counts.csv"), index_col=[0, 1])


def select_nonzero(counts):
    return Counter(counts[counts != 0].to_dict())


def test_families_have_known_sizes_with_balanced_patterns_first():
    by_family = itertools.groupby(signed.PATTERNS.values(), lambda pattern: pattern.family)
    assert [(family, [each.balanced for each in group]) for family, group in by_family] == [
        ("triangle", [True] * 2 + [False] * 2),
        ("squareX", [True] * 3 + [False] * 8),
        ("squareZ", [True] * 5 + [False] * 9),
        ("square", [True] * 4 + [False] * 2),
    ]


@pytest.mark.parametrize("counting", ["graphlet", "motif"])
@pytest.mark.parametrize("seed", range(25))
def test_census_equals_brute_force(seed, counting):
    rng = np.random.default_rng(seed)
    net = reference.build_random_network(seed, int(rng.integers(2, 17)), rng.random(), rng.random())
    assert select_nonzero(signed.census(net, counting=counting)) == reference.count_patterns(
        net, counting
    )


def test_count_motifs_counts_one_signing_per_lane():
    net = reference.build_random_network(1, 11, 0.6)
    sign_words = np.random.default_rng(2).integers(2**64, size=net.n_edges, dtype=np.uint64)
    adjacency = build_adjacency(net.n_nodes, net.source, net.target)
    for lane, row in enumerate(signed.PATTERNS.count_motifs(adjacency, sign_words, Stop())):
        signing = net.with_signs(sign_words >> np.uint64(lane) & np.uint64(1))
        counts = pd.Series(row, list(signed.PATTERNS))
        assert select_nonzero(counts) == reference.count_patterns(signing, "motif")


@pytest.mark.parametrize("has_chord", [True, False])
@pytest.mark.parametrize(
    ("positive_count", "negative_count"), [(255, 0), (0, 256), (200, 55), (70_000, 30_000)]
)
def test_census_does_not_overflow_at_hubs(positive_count, negative_count, has_chord):
    signs = [1] * positive_count + [-1] * negative_count
    edges = [(hub, 2 + i, sign) for hub in (0, 1) for i, sign in enumerate(signs)]
    if has_chord:
        edges.append((0, 1, 1))
    counts = signed.census(reference.build_network(edges))
    name = "squareZ {} +" if has_chord else "square {}"
    assert counts[name.format("++++")] == comb(positive_count, 2)
    assert counts[name.format("++--")] == positive_count * negative_count
    assert counts[name.format("----")] == comb(negative_count, 2)
    triangle_count = len(signs) if has_chord else 0
    assert counts.sum() == comb(len(signs), 2) + triangle_count


def test_census_of_two_faction_clique_wider_than_one_word():
    a = 90
    b = 60  # the faction sizes
    pairs = itertools.combinations(range(a + b), 2)
    net = reference.build_network(
        [(u, v, 1 if (u % 5 < 3) == (v % 5 < 3) else -1) for u, v in pairs]
    )
    assert select_nonzero(signed.census(net)) == {
        "triangle +++": comb(a, 3) + comb(b, 3),
        "triangle +--": comb(a, 2) * b + a * comb(b, 2),
        "squareX ++++ ++": comb(a, 4) + comb(b, 4),
        "squareX ++-- +-": comb(a, 3) * b + a * comb(b, 3),
        "squareX +-+- --": comb(a, 2) * comb(b, 2),
    }


@pytest.mark.parametrize("counting", ["graphlet", "motif"])
@pytest.mark.parametrize("family", signed.FAMILIES)
def test_census_of_one_family_equals_subset_of_full_census(family, counting):
    net = reference.build_random_network(3, 14, 0.5)
    all_counts = signed.census(net, counting=counting)
    family_counts = signed.census(net, counting=counting, families=family)
    assert family_counts.equals(all_counts[all_counts.index.str.startswith(family + " ")])


@pytest.mark.slow
@pytest.mark.parametrize("dataset", OBSERVED.index.levels[0])
def test_census_of_real_networks_matches_reference(data_directory, dataset):
    net = signed.load(dataset)
    for counting in "graphlet", "motif":
        expected = OBSERVED.loc[dataset, counting]
        assert signed.census(net, counting=counting).to_dict() == expected.to_dict()


@pytest.mark.parametrize("families", [None, "triangle", ["triangle", "square"]], ids=str)
@pytest.mark.parametrize("counting", ["graphlet", "motif"])
def test_census_in_parallel_passes_equals_serial_census(monkeypatch, counting, families):
    net = reference.build_random_network(3, 14, 0.5)
    expected = signed.census(net, counting=counting, families=families)
    monkeypatch.setattr(pattern_census, "MIN_EDGES_FOR_THREAD", 0)
    monkeypatch.setattr(pattern_census, "_MIN_EDGES_FOR_PARALLEL_PASSES", 0)
    assert signed.census(net, counting=counting, families=families).equals(expected)


@pytest.mark.slow
def test_importing_patterns_does_not_load_numba():
    code = "import sys, explorer.signed.counting.patterns; assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_census_raises_when_stopped():
    stop = Stop()
    stop.request()
    with pytest.raises(Stopped):
        signed.census(signed.toy(), stop=stop)
