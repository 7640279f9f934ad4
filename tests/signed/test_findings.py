"""The results of Hao and Kovács, and which of them hold under `stp-exact`. See docs/findings.md."""

import functools

import pytest

from explorer import signed
from explorer.signed.counting.patterns import COUNTINGS, PATTERNS

REAL_DATASETS = ["congress", "bitcoin-alpha", "bitcoin-otc", "slashdot", "epinions"]

load_cached = functools.cache(signed.load)


def compute_table(name, null, samples=1000, **options):
    return signed.compare(load_cached(name), null, samples=samples, seed=1, **options).table


def classify_deviation(table, pattern):
    row = table.loc[pattern]
    if not row.significant:
        return "not significant"
    return "frequent" if row.z > 0 else "rare"


@pytest.mark.parametrize(
    ("null", "expected"),
    [
        pytest.param("rewire", "rare", marks=pytest.mark.slow),
        ("sign-shuffle", "rare"),
        ("stp", "frequent"),
        ("stp-exact", "frequent"),
    ],
)
def test_nulls_that_ignore_signed_degrees_miss_balance_of_sb_reference(null, expected):
    table = compute_table("sb-reference", null, 200, families="triangle")
    assert classify_deviation(table, "triangle +--") == expected


@pytest.mark.slow
@pytest.mark.parametrize("counting", COUNTINGS)
def test_ec_reference_contains_exactly_the_balanced_patterns(counting):
    counts = signed.census(load_cached("ec-reference-large"), counting=counting)
    assert (counts > 0).to_dict() == {name: each.balanced for name, each in PATTERNS.items()}


@pytest.mark.slow
@pytest.mark.usefixtures("data_directory")
class TestRealNetworks:
    @pytest.mark.parametrize("null", ["stp", "stp-exact"])
    @pytest.mark.parametrize("name", REAL_DATASETS)
    def test_triangles_are_strongly_balanced(self, name, null):
        samples = 64 if signed.DATASETS[name].is_large else 1000  # |z| > 20 on those
        z = compute_table(name, null, samples, families="triangle").z
        assert z[["triangle +++", "triangle +--"]].min() > 2
        assert z[["triangle ++-", "triangle ---"]].max() < -2

    @pytest.mark.parametrize("name", REAL_DATASETS)
    def test_effect_sizes_favor_strong_balance(self, name):
        samples = 128 if signed.DATASETS[name].is_large else 1000
        result = signed.compare(
            load_cached(name), "stp", samples=samples, seed=1, families="triangle"
        )
        assert "favours strong balance" in result.verdicts["triangle"]

    @pytest.mark.parametrize(
        ("name", "expected"),
        [("bitcoin-alpha", "strong"), ("bitcoin-otc", "strong"), ("tribes", "weak")],
    )
    def test_default_null_gives_expected_verdict(self, name, expected):
        result = signed.compare(load_cached(name), seed=1, families="triangle")
        assert f"favours {expected} balance" in result.verdicts["triangle"]

    @pytest.mark.parametrize("null", ["stp", "stp-exact"])
    def test_alternating_square_is_rare_in_bitcoin_otc(self, null):
        assert classify_deviation(compute_table("bitcoin-otc", null), "square +-+-") == "rare"

    def test_alternating_square_motif_is_frequent_only_under_stp(self):
        stp = compute_table("bitcoin-otc", "stp", counting="motif")
        exact = compute_table("bitcoin-otc", "stp-exact", counting="motif")
        assert stp.z["square +-+-"] > 2
        assert classify_deviation(exact, "square +-+-") == "rare"

    @pytest.mark.parametrize("null", ["stp", "stp-exact"])
    def test_negative_square_motif_is_rare_in_epinions(self, null):
        table = compute_table("epinions", null, 128, counting="motif", families="square")
        assert classify_deviation(table, "square ----") == "rare"

    def test_two_square_effects_in_bitcoin_alpha_vanish_under_stp_exact(self):
        stp, exact = (compute_table("bitcoin-alpha", null, 4000) for null in ("stp", "stp-exact"))
        assert -2.5 < stp.z["square ----"] < -1.5
        assert abs(exact.z["square ----"]) < 0.5
        assert classify_deviation(stp, "square +-+-") == "frequent"
        assert classify_deviation(exact, "square +-+-") == "not significant"

    def test_unbalanced_triangle_is_frequent_in_epinions_under_signed_rewire(self):
        table = compute_table("epinions", "signed-rewire", 4, families="triangle")
        assert table.z["triangle ++-"] > 2

    def test_stp_samples_give_false_positives_under_stp_but_not_stp_exact(self):
        net = load_cached("bitcoin-alpha")
        draws = {seed: signed.randomize(net, "stp", seed=seed) for seed in range(100, 116)}
        table = signed.overview(draws, ["stp", "stp-exact"], samples=500, seed=1)
        significant_fraction = table.groupby("null").significant.mean()
        z = table[table.pattern == "square +-+-"].groupby("null").z.mean()
        assert significant_fraction["stp"] > 0.05 > significant_fraction["stp-exact"]
        assert z["stp"] > 3
        assert abs(z["stp-exact"]) < 1  # four standard errors
