from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from explorer import strauss
from explorer.core.stop import Stop, Stopped
from explorer.strauss import Model
from tests.strauss.reference import compute_independent_free_energy, enumerate_free_energy
from tests.support.waiting import wait_until

RANDOM_MATRIX = np.random.default_rng(2).uniform(-2, 4, (6, 6))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "alpha", "replica"),
    [
        (Model(7), 1.2, 0),
        (Model(6, sigma=2), 1, 3),
        (Model.from_matrix(RANDOM_MATRIX + RANDOM_MATRIX.T), 1.5, 0),
        (Model(6, theta=-1), -1.5, 0),
        (Model(3), 2, 0),
    ],
    ids=["two wells", "replica", "cost matrix", "negative alpha", "minimum n"],
)
def test_free_energy_matches_enumeration_within_standard_errors(model, alpha, replica):
    expected = enumerate_free_energy(model, alpha, replica)
    tables = [
        strauss.estimate_free_energy(model, alpha, sweeps=300, replica=replica, seed=seed)
        for seed in range(20)
    ]
    residuals = np.array([table.free_energy - expected for table in tables])
    errors = np.array([table.error for table in tables])
    assert abs(residuals).max() < 0.1
    # With eight runs, z has about Student's distribution, whose root mean square is 1.2.
    assert 0.7 < np.sqrt(np.mean((residuals / errors) ** 2)) < 1.5
    assert (abs(residuals.mean(axis=0)) < 4 * errors.mean(axis=0) / np.sqrt(len(tables))).all()


@pytest.mark.slow
@pytest.mark.parametrize("n", [64, 65, 100])
def test_free_energy_matches_poisson_binomial_at_zero_alpha(n):
    model = Model(n)
    table = strauss.estimate_free_energy(model, 0, sweeps=1, seed=1)
    residuals = table.free_energy - compute_independent_free_energy(model.compute_pair_costs())
    assert table.attrs["converged"]
    assert (residuals.abs() < 5 * table.error).all()
    assert residuals.abs().max() < 1


@pytest.mark.slow
def test_free_energy_counts_triangles_in_two_word_rows():
    model, alpha = Model(70, theta=1, sigma=0), 0.03
    table = strauss.estimate_free_energy(model, alpha, runs=4, sweeps=1, seed=1)
    expected = strauss.mean_field(model, alpha).p.item()
    assert table.p @ np.exp(-table.free_energy) == pytest.approx(expected, abs=0.005)


def test_free_energy_table_is_normalized_and_records_settings():
    model = Model(5)
    table = strauss.estimate_free_energy(model, 0.5, runs=6, sweeps=50, replica=2, seed=3)
    assert table.columns.tolist() == ["link_count", "p", "free_energy", "error"]
    assert table.link_count.tolist() == list(range(11))
    np.testing.assert_allclose(table.p, np.linspace(0, 1, 11))
    assert np.exp(-table.free_energy).sum() == pytest.approx(1)
    settings = {"alpha": 0.5, "runs": 6, "sweeps": 50, "replica": 2, "seed": 3, "converged": True}
    assert table.attrs.items() >= (model.attrs | settings).items()


@pytest.mark.slow
def test_unconverged_rows_are_nan_with_warning():
    with pytest.warns(UserWarning, match=r"not converged from p = .* than sweeps=4") as caught:
        table = strauss.estimate_free_energy(Model(50), 0.3, sweeps=4, seed=1)
    assert caught[0].filename == __file__
    assert not table.attrs["converged"]
    assert table.free_energy.isna().equals(table.error.isna())
    assert table.free_energy.iloc[[0, 600, -1]].isna().tolist() == [False, True, False]


def test_free_energy_depends_on_recorded_seed_and_not_on_n_jobs():
    def estimate_table(**arguments):
        return strauss.estimate_free_energy(Model(8), 0.5, sweeps=50, **arguments)

    table = estimate_table(n_jobs=1)
    seed = table.attrs["seed"]
    pd.testing.assert_frame_equal(estimate_table(seed=seed, n_jobs=3), table, check_exact=True)
    assert not estimate_table(seed=seed ^ 1).equals(table)


def test_stream_ends_with_table_of_estimate_free_energy():
    arguments = {"runs": 6, "sweeps": 800, "replica": 1, "seed": 1}
    tables = list(strauss.free_energy_stream(Model(8), 0.5, **arguments))
    expected = strauss.estimate_free_energy(Model(8), 0.5, **arguments)
    pd.testing.assert_frame_equal(tables[-1], expected, check_exact=True)
    assert tables[-1].attrs == expected.attrs
    assert [table.attrs["done"] for table in tables] == [1 / 16, 1 / 4, 1]
    assert tables[0].error.mean() > tables[-1].error.mean()


def test_stop_cancels_running_scan():
    stop = Stop()
    with ThreadPoolExecutor() as executor:
        future = executor.submit(
            strauss.estimate_free_energy, Model(), 0.1, sweeps=10**6, seed=1, stop=stop
        )
        try:
            wait_until(lambda: stop.stages)
        finally:
            stop.request()
        with pytest.raises(Stopped):
            future.result()


def test_stop_cancels_stream_between_tables():
    stop = Stop()
    stream = strauss.free_energy_stream(Model(5), 0.5, sweeps=50, seed=1, stop=stop)
    next(stream)
    stop.request()
    with pytest.raises(Stopped):
        next(stream)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model": Model(101)}, r"model\.n must be at most 100 .* got 101"),
        ({"alpha": np.nan}, "alpha must be a finite"),
        ({"runs": 2}, "runs must be at least 4"),
        ({"runs": 5}, "runs must be even.* got 5"),
        ({"sweeps": 0}, "sweeps must be at least 1"),
        ({"replica": -1}, "replica must be at least 0"),
    ],
)
def test_free_energy_and_stream_reject_invalid_arguments(arguments, message):
    arguments = {"model": Model(5), "alpha": 0.5} | arguments
    with pytest.raises(ValueError, match=message):
        strauss.estimate_free_energy(**arguments)
    with pytest.raises(ValueError, match=message):
        next(strauss.free_energy_stream(**arguments))


def test_alpha_at_which_graph_freezes_is_refused():
    with pytest.raises(ValueError, match="alpha must be at least -5"):
        strauss.estimate_free_energy(Model(7), -20)
