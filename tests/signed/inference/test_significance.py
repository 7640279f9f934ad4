import numpy as np
import pytest
from scipy import signal

from explorer.core.autocorrelation import compute_lag_one_autocorrelation
from explorer.signed.counting.patterns import PATTERNS
from explorer.signed.inference import significance

TRIANGLES = PATTERNS.select_families("triangle")


def compute_table(observed, counts):
    return significance.compute_z_table(
        TRIANGLES, np.array(observed), np.array(counts), has_one_sign=False
    )


def test_z_p_and_fold_change_match_definitions():
    rows = compute_table([20, 9, 6, 0], [[9, 9, 5, 0], [11, 11, 5, 0]] * 100)
    sd = np.sqrt(200 / 199)
    np.testing.assert_allclose(rows["z"], [10 / sd, -1 / sd, np.nan, np.nan])
    np.testing.assert_allclose(rows["p"], [1 / 201, 101 / 201, 1 / 201, 1])
    np.testing.assert_allclose(rows["fold_change"], [2, 0.9, 1.2, np.nan])
    assert rows["significant"].tolist() == [True, False, True, False]
    assert rows["direction"].tolist() == ["frequent", "rare", "frequent", ""]
    assert rows["note"].tolist() == ["", "", "outside every sample", "never occurs"]


def test_significance_requires_100_samples():
    counts = [[9] * 4, [11] * 4] * 50
    assert compute_table([20] * 4, counts)["significant"].all()
    rows = compute_table([20] * 4, counts[:99])
    assert rows["significant"].isna().all()
    assert set(rows["note"]) == {"too few samples"}


@pytest.mark.parametrize("seed", range(5))
def test_step_down_p_matches_definition(seed):
    pooled = np.random.default_rng(seed).poisson([0.3, 2, 5, 40], size=(60, 4))
    pooled[0] += seed
    tail_counts = [
        [min((column <= value).sum(), (column >= value).sum()) for value in column]
        for column in pooled.T
    ]
    remaining = sorted(range(4), key=lambda j: tail_counts[j][0])
    expected = {}
    running_maximum = 0
    while remaining:
        threshold = tail_counts[remaining[0]][0]
        is_extreme = [min(tail_counts[j][row] for j in remaining) <= threshold for row in range(60)]
        running_maximum = max(running_maximum, np.mean(is_extreme))
        expected[remaining.pop(0)] = running_maximum
    assert significance.compute_step_down_p(pooled).tolist() == [expected[j] for j in range(4)]


def test_autocorrelation_detects_repeats_and_ignores_block_boundaries():
    values = np.random.default_rng(0).normal(size=(2000, 1))
    assert compute_lag_one_autocorrelation(np.repeat(values, 2, axis=0), 2) == pytest.approx(1)
    assert abs(compute_lag_one_autocorrelation(values, 64)) < 0.1


@pytest.mark.parametrize(("coefficient", "expected"), [(0, False), (0.05, False), (0.4, True)])
def test_is_autocorrelated_detects_only_significant_excess(coefficient, expected):
    noise = np.random.default_rng(0).normal(size=(1000, 35))
    counts = signal.lfilter([1], [1, -coefficient], noise, axis=0)
    counts[:, 0] = np.isin(np.arange(1000), [5, 6])  # a rare pattern, in two consecutive samples
    assert significance.is_autocorrelated(counts, 64, 0.1) == expected
