import math

import numpy as np
import pytest
from scipy import stats

from explorer import strauss
from explorer.strauss import Model

SEED_COUNT = 40


def simulate_seeds(model, alpha, **options):
    """Return the arrays of q and of q_error over `SEED_COUNT` runs."""
    runs = [strauss.simulate(model, alpha, seed=seed, **options) for seed in range(SEED_COUNT)]
    return np.array([(run.q, run.q_error) for run in runs]).T


@pytest.mark.parametrize("sweeps", [200, 1000])
def test_error_is_nan_for_short_run_at_critical_point(sweeps):
    critical = strauss.critical_point(50, sigma=1.0)
    _, errors = simulate_seeds(Model(50, theta=critical.theta), critical.alpha, sweeps=sweeps)
    assert np.isnan(errors).all()


@pytest.mark.slow
def test_error_covers_mean_for_long_run_at_critical_point():
    critical = strauss.critical_point(50, sigma=1.0)
    q, errors = simulate_seeds(Model(50, theta=critical.theta), critical.alpha, sweeps=6000)
    covering_count = np.sum(np.abs(q - q.mean()) < 2 * errors)
    assert covering_count >= stats.binom.ppf(0.001, SEED_COUNT, 0.95)


@pytest.mark.slow
def test_error_is_nan_when_only_some_runs_jump():
    model = Model(200)
    alpha = 0.97 * strauss.coexistence(model)[1]
    q, errors = simulate_seeds(model, alpha, sweeps=200, burn_in=100)
    assert q.min() < 0.2 < 0.5 < q.max()
    assert np.isnan(errors).all()


@pytest.mark.parametrize(("alpha", "is_supported"), [(-0.2, True), (-1, False), (-3, False)])
def test_error_is_nan_for_glassy_runs_at_negative_alpha(alpha, is_supported):
    _, errors = simulate_seeds(Model(30, theta=-2.0), alpha)
    assert set(np.isfinite(errors)) == {is_supported}


def test_error_is_finite_far_from_barrier():
    _, errors = simulate_seeds(Model(), 0.15)
    assert np.isfinite(errors).all()


def test_error_is_nan_for_frozen_run():
    run = strauss.simulate(Model(), 0.5, start="full", seed=1)
    assert run.q == 1
    assert math.isnan(run.q_error)
