import itertools

import numpy as np
import pytest
from scipy import signal, stats
from scipy.special import expit

from explorer import strauss
from explorer.strauss import Model
from explorer.strauss.theory.landscape import find_wells


@pytest.mark.parametrize(
    ("model", "alpha"),
    [
        (Model(), 0.05),
        (Model(), 0.15),
        (Model(sigma=0), 0.12),
        (Model(sigma=2), 0.15),
        (Model(sigma=3), 0.16),
        (Model(500), 0.013),
    ],
)
def test_extrema_lie_at_mean_field_roots(model, alpha):
    curve = strauss.mean_field_free_energy(model, alpha)
    roots = strauss.mean_field(model, alpha)
    resolution = curve.p.diff().max()
    p, free_energy = curve[["p", "free_energy"]].to_numpy()[1:-1].T
    # The equations omit this term of Stirling's series for the binomial coefficient.
    free_energy = free_energy - np.log(p * (1 - p)) / 2
    minima, _ = signal.find_peaks(-free_energy)
    maxima, _ = signal.find_peaks(free_energy)
    np.testing.assert_allclose(p[minima], roots.p[roots.stable], atol=resolution)
    np.testing.assert_allclose(p[maxima], roots.p[~roots.stable], atol=resolution)


@pytest.mark.parametrize(("n", "theta"), list(itertools.product((3, 50, 100, 500), (-1, 0, 2))))
def test_free_energy_is_binomial_without_interaction_or_disorder(n, theta):
    model = Model(n, theta=theta, sigma=0)
    curve = strauss.mean_field_free_energy(model, 0)
    expected = -stats.binom.logpmf(curve.link_count, model.n_pairs, expit(-theta))
    # Above 100 nodes the normalization is a quadrature over a subset of the link counts.
    np.testing.assert_allclose(curve.free_energy, expected, atol=1e-5 if n <= 100 else 0.01)


@pytest.mark.parametrize("n", [3, 50, 5000])
def test_free_energy_is_finite_at_parameter_limits(n):
    for theta, sigma, alpha in itertools.product((-50, 2, 50), (0, 20), (-100, 0.1, 100)):
        model = Model(n, theta=theta, sigma=sigma)
        curve = strauss.mean_field_free_energy(model, alpha)
        assert np.isfinite(curve.free_energy).all()
        assert curve.p.iloc[[0, -1]].tolist() == [0, 1]
        assert len(curve) <= 5000


@pytest.mark.parametrize(
    ("curve", "min_depth", "expected"),
    [
        ([3, 1, 4, 2, 5], 0, (1, 2, 3)),
        ([0, 2, 1], 0, (0, 1, 2)),
        ([0, 1, 0.5, 6, 2, 3], 0, (0, 3, 4)),
        ([3, 1, 4, 2, 5], 2, None),
        ([3, 1, 1, 2], 0, None),
        ([1, 2, 3], 0, None),
    ],
)
def test_find_wells_returns_deepest_pair_of_minima(curve, min_depth, expected):
    assert find_wells(np.array(curve, float), min_depth) == expected
