import numpy as np
import pytest
from scipy.special import expit

from explorer import strauss
from explorer.strauss import Model
from tests.strauss.reference import evaluate_right_sides


@pytest.mark.parametrize("alpha", [-1, 0, 0.162, 0.9])
def test_roots_satisfy_reference_equations_at_large_sigma(alpha):
    model = Model(sigma=3)
    step = 1e-5
    for p, q, r, is_stable in strauss.mean_field(model, alpha).itertuples(index=False):
        assert (p, q, r) == pytest.approx(evaluate_right_sides(model, alpha, q), abs=1e-7)
        _, q_below, _ = evaluate_right_sides(model, alpha, q - step)
        _, q_above, _ = evaluate_right_sides(model, alpha, q + step)
        assert is_stable == ((q_above - q_below) / (2 * step) < 1)


@pytest.mark.slow
def test_root_count_matches_sign_changes_on_fine_grid():
    rng = np.random.default_rng(1)
    grid = expit(np.linspace(-12, 12, 2000))
    root_counts = set()
    for _ in range(25):
        model = Model(int(rng.integers(3, 500)), theta=rng.uniform(-1, 3), sigma=0)
        alpha = rng.uniform(0, strauss.alpha_range(model)[-1])
        is_above_diagonal = [evaluate_right_sides(model, alpha, q)[1] > q for q in grid]
        crossing_count = np.count_nonzero(np.diff([True, *is_above_diagonal, False]))
        assert len(strauss.mean_field(model, alpha)) == crossing_count
        root_counts.add(crossing_count)
    assert root_counts == {1, 3}
