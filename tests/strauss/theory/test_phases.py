import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from explorer import strauss
from explorer.strauss import Model

REFERENCE_PHASES = pd.read_csv(Path(__file__).with_name("strauss_phase.csv"))


@pytest.mark.parametrize(
    "row", list(REFERENCE_PHASES.itertuples()), ids=lambda row: f"sigma={row.sigma}"
)
def test_coexistence_and_critical_point_match_reference(row):
    interval = strauss.coexistence(Model(row.n, theta=row.theta, sigma=row.sigma))
    assert interval == pytest.approx((row.alpha_low, row.alpha_high), rel=5e-5)
    expected = (row.critical_alpha, row.critical_theta, row.critical_q)
    assert strauss.critical_point(row.n, sigma=row.sigma) == pytest.approx(expected, rel=5e-5)


def test_critical_point_converges_to_analytic_limit():
    def compute_scaled_point(n):
        alpha, theta, q = strauss.critical_point(n, sigma=0)
        return np.array([alpha * n, theta, q])

    # Richardson extrapolation: the corrections are proportional to 1/N.
    limit = 2 * compute_scaled_point(5000) - compute_scaled_point(2500)
    np.testing.assert_allclose(limit, [27 / 8, 3 / 2 - math.log(2), 4 / 9], rtol=1e-5)


@pytest.mark.parametrize(
    ("n", "sigma", "message"), [(50, -1, "sigma must be at least 0"), (3, 20, "no critical point")]
)
def test_critical_point_rejects_invalid_arguments(n, sigma, message):
    with pytest.raises(ValueError, match=message):
        strauss.critical_point(n, sigma=sigma)


def test_sigma_narrows_coexistence_interval_and_raises_critical_point():
    sigmas = np.linspace(0, 3, 13)
    widths = [np.ptp(strauss.coexistence(Model(sigma=sigma))) for sigma in sigmas]
    assert (np.diff(widths) < 0).all()
    path = strauss.critical_path(50, sigmas=sigmas)
    assert (path[["alpha", "theta"]].diff()[1:] > 0).all(axis=None)


@pytest.mark.parametrize(("n", "sigma"), [(10, 0), (50, 1), (500, 3)])
@pytest.mark.parametrize("distance", [1e-2, 1e-4, 1e-6])
def test_coexistence_interval_opens_just_above_critical_point(n, sigma, distance):
    critical = strauss.critical_point(n, sigma=sigma)
    subcritical = Model(n, theta=critical.theta - distance, sigma=sigma)
    assert strauss.coexistence(subcritical) is None
    assert strauss.equal_area(subcritical) is None

    supercritical = Model(n, theta=critical.theta + distance, sigma=sigma)
    low, high = strauss.coexistence(supercritical)
    assert low < strauss.equal_area(supercritical) < high
    roots = strauss.mean_field(supercritical, (low + high) / 2)
    assert roots.stable.tolist() == [True, False, True]
    assert strauss.branches(supercritical).notna().all(axis=None)


@pytest.mark.parametrize("sigma", [0, 2])
def test_equal_area_gives_both_states_equal_log_z(sigma):
    model = Model(sigma=sigma)
    low, high = strauss.coexistence(model)
    equal_alpha = strauss.equal_area(model)
    nodes, weights = np.polynomial.legendre.leggauss(60)

    def integrate_r(root_index, start, end):
        # This substitution removes the square-root singularities at the ends of a branch.
        angles = np.pi * (nodes + 1) / 2
        alphas = start + (end - start) * (1 - np.cos(angles)) / 2
        r = [strauss.mean_field(model, alpha).r[root_index] for alpha in alphas]
        return (end - start) * np.pi / 4 * (weights * np.sin(angles)) @ r

    log_z_change = (
        integrate_r(0, equal_alpha, high)
        + integrate_r(1, high, low)
        + integrate_r(2, low, equal_alpha)
    )
    assert log_z_change == pytest.approx(0, abs=1e-6)


def test_phase_diagram_rows_are_coexistence_intervals():
    diagram = strauss.phase_diagram(50, sigma=2)
    assert diagram.theta.iloc[[0, -1]].tolist() == [strauss.critical_point(50, sigma=2).theta, 3]
    for theta, low, high in diagram[1::6].itertuples(index=False):
        assert strauss.coexistence(Model(theta=theta, sigma=2)) == pytest.approx((low, high))
    assert len(strauss.phase_diagram(50, sigma=2, theta_max=1)) == 1
