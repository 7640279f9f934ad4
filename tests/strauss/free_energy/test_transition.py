import math

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, signal

from explorer import strauss
from explorer.core.stop import Stop, Stopped
from explorer.strauss import Model
from tests.strauss.reference import enumerate_free_energy


def enumerate_transition(model, replica, initial_alpha):
    """Return the α at which both sides of the top are equally probable, and the barrier there."""
    curve = enumerate_free_energy(model, initial_alpha, replica)
    peaks, properties = signal.find_peaks(curve, prominence=0)
    top = peaks[properties["prominences"].argmax()]

    def compute_log_odds(alpha):
        probabilities = np.exp(-enumerate_free_energy(model, alpha, replica))
        return math.log(probabilities[top + 1 :].sum() / probabilities[:top].sum())

    alpha = optimize.newton(compute_log_odds, initial_alpha)
    curve = enumerate_free_energy(model, alpha, replica)
    return alpha, curve[top] - curve[:top].min()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "replica"), [(Model(7, sigma=0), 0), (Model(6, theta=3), 2), (Model(4), 0)]
)
def test_transition_matches_enumeration_within_standard_errors(model, replica):
    transitions = [
        strauss.locate_transition(model, sweeps=300, replica=replica, seed=seed)
        for seed in range(15)
    ]
    table = pd.concat([transition.table for transition in transitions])
    expected = enumerate_transition(model, replica, table.alpha.mean())
    residuals = table[["alpha", "barrier"]].to_numpy() - expected
    z = residuals / table[["alpha_error", "barrier_error"]].to_numpy()
    assert np.sqrt((z**2).mean(axis=0)) == pytest.approx([1.2, 1.2], abs=0.7)
    expected_curve = enumerate_free_energy(model, transitions[0].alpha, replica)
    np.testing.assert_allclose(transitions[0].landscape.free_energy, expected_curve, atol=0.1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("n", "sweeps", "alpha", "alpha_equal", "barrier"),
    [
        (12, 500, 0.6355, 0.6201, 10.5),
        (20, 100, 0.3529, 0.3500, 31.4),
        (30, 30, 0.2269, 0.2261, 75),
        (50, 8, 0.1323, 0.1322, 221),
    ],
)
def test_transition_matches_flat_histogram_reference(n, sweeps, alpha, alpha_equal, barrier):
    transition = strauss.locate_transition(Model(n, sigma=0), sweeps=sweeps, seed=1)
    assert transition.alpha == pytest.approx(alpha, abs=1e-4)
    assert transition.attrs["alpha_equal"] == pytest.approx(alpha_equal, abs=1e-4)
    assert transition.barrier == pytest.approx(barrier, rel=0.01)


@pytest.mark.parametrize("model", [Model(8, theta=0), Model(20, sigma=4), Model(3, theta=-3)])
def test_transition_is_none_with_one_phase(model):
    assert strauss.locate_transition(model, sweeps=20, seed=1) is None


def test_unconverged_barrier_is_nan_with_warning():
    with pytest.warns(UserWarning, match="barrier has not converged.* than sweeps=3") as caught:
        transition = strauss.locate_transition(Model(30, theta=8, sigma=2), sweeps=3, seed=1)
    assert caught[0].filename == __file__
    assert np.isnan([transition.barrier, transition.barrier_error]).all()
    assert not transition.is_converged
    assert transition.table.status.item() == "not converged"


def test_locate_transitions_matches_single_calls_for_any_n_jobs():
    models = [Model(8, theta=3), Model(8, theta=0)]
    table = strauss.locate_transitions(iter(models), sweeps=100, seed=1, n_jobs=3)
    expected = strauss.locate_transition(models[0], sweeps=100, seed=1, n_jobs=1).table
    pd.testing.assert_frame_equal(table[:1], expected, check_exact=True)
    assert table.status.tolist() == ["converged", "one phase"]
    assert table.loc[1, "alpha":"barrier_error"].isna().all()
    assert table.attrs["n"] == 8
    assert "theta" not in table.attrs


def test_transition_functions_reject_invalid_models():
    with pytest.raises(ValueError, match=r"model\.n must be at most 100"):
        strauss.locate_transition(Model(101))
    with pytest.raises(ValueError, match=r"model\.n must be at most 100"):
        strauss.locate_transitions([Model(5), Model(101)])
    with pytest.raises(ValueError, match="models must contain at least one"):
        strauss.locate_transitions([])


def test_stop_cancels_transition_functions():
    stop = Stop()
    stop.request()
    with pytest.raises(Stopped):
        strauss.locate_transition(Model(8), stop=stop)
    with pytest.raises(Stopped):
        strauss.locate_transitions([Model(8)], stop=stop)


def test_locate_transitions_repeats_only_models_with_random_costs():
    models = [Model(6, sigma=0), Model(6, sigma=0.5)]
    table = strauss.locate_transitions(models, replicas=2, sweeps=100, seed=1)
    assert table[["sigma", "replica"]].to_numpy().tolist() == [[0, 0], [0.5, 0], [0.5, 1]]
    assert (
        table.alpha[2] == strauss.locate_transition(models[1], replica=1, sweeps=100, seed=1).alpha
    )
    assert abs(table.alpha[2] - table.alpha[1]) > 10 * table.alpha_error[1]
