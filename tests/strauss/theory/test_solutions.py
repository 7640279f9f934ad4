import itertools
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from explorer import strauss
from explorer.strauss import Model
from tests.strauss.reference import evaluate_right_sides

REFERENCE_ROOTS = pd.read_csv(Path(__file__).with_name("strauss_roots.csv"))
BOUNDARY_MODELS = [
    Model(n, theta=theta, sigma=sigma)
    for n, theta, sigma in itertools.product((3, 10, 63, 64, 65, 500, 5000), (-1, 0, 3), (0, 3))
]


def test_mean_field_matches_reference_roots():
    groups = REFERENCE_ROOTS.groupby(["n", "theta", "sigma", "alpha"])
    for (n, theta, sigma, alpha), expected in groups:
        actual = strauss.mean_field(Model(n, theta=theta, sigma=sigma), alpha)
        assert actual.stable.tolist() == expected.stable.tolist()
        np.testing.assert_allclose(actual[["p", "q", "r"]], expected[["p", "q", "r"]], atol=1e-6)


def test_mean_field_rejects_nan_alpha():
    with pytest.raises(ValueError, match="alpha must be a finite"):
        strauss.mean_field(Model(), math.nan)


@pytest.mark.parametrize(
    "model", BOUNDARY_MODELS, ids=lambda model: f"{model.n},{model.theta},{model.sigma}"
)
def test_branches_are_continuous_and_agree_with_mean_field(model):
    curve = strauss.branches(model)
    interval = strauss.coexistence(model)
    densities = curve[["p", "q", "r"]]
    assert ((densities > 0) & (densities <= 1)).all(axis=None)
    assert curve.q.diff()[1:].between(-1e-12, 0.05).all()
    assert curve.alpha.iloc[[0, -1]].tolist() == pytest.approx([0, strauss.alpha_range(model)[-1]])
    assert curve.branch.max() == (2 if interval else 0)
    for alpha in (-10, 0, 1e-9, *np.linspace(0, curve.alpha.max(), 7), 100):
        roots = strauss.mean_field(model, alpha)
        assert roots[["p", "q", "r"]].stack().between(0, 1).all()
        is_bistable = interval is not None and interval[0] < alpha < interval[1]
        assert roots.stable.tolist() == ([True, False, True] if is_bistable else [True])
    if interval:
        low, high = interval
        assert strauss.mean_field(model, low).stable.tolist() == [True, False]
        assert strauss.mean_field(model, high).stable.tolist() == [False, True]
    for point in curve[5::40].itertuples():
        assert (strauss.mean_field(model, point.alpha).q - point.q).abs().min() < 1e-6


def test_self_consistency_matches_reference_and_includes_roots():
    curve = strauss.self_consistency(Model(), 0.15)
    for q, right_side in curve[::40].itertuples(index=False):
        assert right_side == pytest.approx(evaluate_right_sides(Model(), 0.15, q)[1], abs=1e-9)
    assert np.isclose(curve.q, curve.right_side, atol=1e-12).sum() == 3
