import itertools

import numpy as np
import pandas as pd
import pytest

from explorer import signed
from explorer.signed.inference import significance
from explorer.signed.inference.verdicts import compute_verdicts
from tests.support import planted

TRIANGLES = signed.PATTERNS.select_families("triangle")


def compute_triangle_verdict(net, null="stp-exact", samples=200):
    result = signed.compare(net, null, samples=samples, seed=1, families="triangle")
    return result.verdicts["triangle"]


@pytest.mark.parametrize("flip_probability", [0, 0.1])
@pytest.mark.parametrize("density", [0.25, 0.5, 1])
@pytest.mark.parametrize(
    "sizes", [[50, 50], [80, 20], [33] * 3, [50, 30, 20], [25] * 4, [20] * 5, [17] * 6], ids=str
)
def test_verdict_is_strong_for_two_factions_and_weak_for_more(sizes, density, flip_probability):
    verdict = compute_triangle_verdict(planted.build_factions(sizes, density, flip_probability))
    assert f"favours {'strong' if len(sizes) == 2 else 'weak'} balance" in verdict


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("faction_count", [2, 3, 5])
def test_verdict_on_small_network_is_never_wrong_theory(faction_count, seed):
    net = planted.build_factions([30 // faction_count] * faction_count, 0.3, 0.1, seed)
    wrong_theory = "weak" if faction_count == 2 else "strong"
    assert f"favours {wrong_theory}" not in compute_triangle_verdict(net)


def test_verdict_on_random_signs_is_neither_theory():
    assert "favours neither" in compute_triangle_verdict(planted.build_factions([20, 20], 0.5, 0.5))


@pytest.mark.parametrize(
    "sizes",
    [[70, 20, 10], [80, 10, 10], [48, 48, 4], pytest.param([140, 40, 20], marks=pytest.mark.slow)],
    ids=str,
)
def test_verdict_detects_small_third_faction_under_noise(sizes):
    assert "favours weak balance" in compute_triangle_verdict(planted.build_factions(sizes, 1, 0.1))


@pytest.mark.parametrize("null", ["sign-shuffle", pytest.param("rewire", marks=pytest.mark.slow)])
@pytest.mark.parametrize("flip_probability", [0.05, 0.1])
def test_verdict_on_unequal_factions_is_not_weak_under_nulls_that_ignore_degrees(
    null, flip_probability
):
    net = planted.build_factions([48, 12], 0.6, flip_probability)
    assert "favours weak" not in compute_triangle_verdict(net, null)


def test_verdict_reports_network_with_one_sign():
    verdict = compute_triangle_verdict(planted.build_factions([40], 0.3), "rewire")
    assert verdict.startswith("No verdict: the network has one sign only.")


def test_verdict_is_weak_for_single_node_third_faction():
    verdict = compute_triangle_verdict(planted.build_factions([25, 25, 1]))
    assert verdict.startswith("The network has no triangle ++-, and 625 of type ---.")
    assert "favours weak balance" in verdict


@pytest.mark.parametrize("density", [0.5, 1])
def test_verdict_reports_collinear_counts(density):
    verdict = compute_triangle_verdict(planted.build_factions([10] * 5, density))
    assert ("one piece of evidence" in verdict) == (density == 1)
    assert "of 4" not in verdict


@pytest.mark.parametrize(
    ("observed", "expected"),
    [
        ([1200, 1200, 400, 400], "favours strong balance."),
        ([1200, 1200, 400, 590], "do not separate them"),
        ([1200, 1200, 400, 850], "weak balance, not strong: triangle ++- is at 40%"),
        ([1200, 1200, 400, 1000], "weak balance, not strong: triangle ++- is at 40%"),
        ([1200, 800, 400, 1200], "+-- is rare and triangle --- is frequent."),
        ([1200, 1200, 1000, 400], "favours neither"),
    ],
)
def test_depletion_ratio_selects_theory(observed, expected):
    samples = np.random.default_rng(0).poisson(1000, (500, 4))
    counts = pd.DataFrame(samples, columns=list(TRIANGLES))
    table = significance.compute_z_table(TRIANGLES, np.array(observed), samples, has_one_sign=False)
    assert expected in compute_verdicts(TRIANGLES, table, counts, edge_count=10)["triangle"]


def test_verdict_requires_100_samples():
    assert compute_triangle_verdict(signed.toy(), samples=99).startswith("Too few samples")


@pytest.mark.parametrize("null", signed.NULLS)
def test_bipartite_network_has_no_triangle_verdict(null):
    rng = np.random.default_rng(0)
    pairs = itertools.product(range(15), range(15, 40))
    net = signed.from_edges([(*pair, rng.choice([-1, 1])) for pair in pairs if rng.random() < 0.4])
    verdicts = signed.compare(net, null, samples=100, seed=1).verdicts
    for family in "triangle", "squareX", "squareZ":
        assert verdicts[family] == f"No verdict: the network has no {family}."
    assert not verdicts["square"].startswith("No verdict")


def test_verdict_on_toy_network_is_balanced_but_too_small():
    verdict = compute_triangle_verdict(signed.toy(), samples=1000)
    assert verdict.startswith("The network has no unbalanced triangle. It is too small")
    assert "favours" not in verdict


def test_count_outside_every_sample_is_significant_and_decides_verdict():
    net = planted.build_factions([6, 6])
    other = net.with_signs(~net.negative)
    result = signed.compare(net, lambda *_: other, samples=200, seed=1, families="triangle")
    assert result.table["significant"].all()
    assert result.table["direction"].tolist() == ["frequent", "frequent", "rare", "rare"]
    assert "favours strong balance" in result.verdicts["triangle"]
    assert result.overturned_by(result) == []
