import math

import joblib
import numpy as np
import pandas as pd
import pytest

from explorer import strauss
from explorer.core.cache import BatchCache
from explorer.core.stop import Stop, Stopped
from explorer.strauss import Model
from explorer.strauss.simulation import hysteresis

# Large enough for the scan to be divided into three segments.
SEGMENTED_ARGUMENTS = {
    "model": Model(300),
    "alphas": [0.01, 0.025, 0.06],
    "replicas": 2,
    "sweeps": 300,
    "burn_in": 100,
    "seed": 3,
}


@pytest.fixture(scope="module")
def segmented_scan():
    return strauss.sweep(**SEGMENTED_ARGUMENTS, n_jobs=1)


@pytest.mark.slow
def test_scan_shows_first_order_jumps_and_hysteresis(default_scan):
    on_branch = default_scan[default_scan.branch != "between"]
    for _, runs in on_branch.groupby(["direction", "replica"]):
        assert runs.q.diff().abs().max() > 0.6
    jumps = strauss.jumps(default_scan).set_index("direction")
    assert len(jumps) == 12
    assert jumps.alpha["down"].max() < strauss.equal_area(Model()) < jumps.alpha["up"].min()
    assert jumps.alpha["up"].median() < jumps.branch_end["up"].iloc[0]
    assert jumps.branch_end.unique().tolist() == list(strauss.coexistence(Model()))[::-1]


@pytest.mark.slow
def test_scan_loop_narrows_as_sigma_increases():
    def measure_loop_width(sigma):
        jumps = strauss.jumps(strauss.sweep(Model(sigma=sigma), seed=1))
        return np.ptp(jumps.groupby("direction").alpha.mean())

    assert measure_loop_width(0.1) > measure_loop_width(1) > measure_loop_width(2)


@pytest.mark.slow
def test_scan_has_no_loop_below_critical_theta():
    table = strauss.sweep(Model(theta=0.2), seed=1)
    means = table.pivot_table("q", "alpha", "direction")
    np.testing.assert_allclose(means.up, means.down, atol=0.01)
    assert strauss.jumps(table).empty
    assert set(table.branch) == {"single"}


@pytest.mark.slow
def test_scan_keeps_graph_between_segments(segmented_scan):
    assert segmented_scan.query("alpha == 0.025").branch.tolist() == ["sparse", "dense"] * 2


@pytest.mark.slow
def test_scan_is_independent_of_worker_and_replica_counts(segmented_scan):
    parallel_scan = strauss.sweep(**SEGMENTED_ARGUMENTS, n_jobs=2)
    pd.testing.assert_frame_equal(parallel_scan, segmented_scan, check_exact=True)
    single_replica = strauss.sweep(**(SEGMENTED_ARGUMENTS | {"replicas": 1}))
    expected = segmented_scan[segmented_scan.replica == 0]
    pd.testing.assert_frame_equal(single_replica, expected, check_exact=True)


@pytest.mark.slow
def test_scan_on_dask_cluster_matches_local_scan():
    distributed = pytest.importorskip("distributed")
    model = Model.from_matrix(Model(20).compute_cost_matrix())
    alphas = [0.1, 0.8]
    cluster_options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with (
        distributed.LocalCluster(host="127.0.0.1", **cluster_options) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        actual = strauss.sweep(model, alphas, seed=1)
        assert any(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    pd.testing.assert_frame_equal(actual, strauss.sweep(model, alphas, seed=1), check_exact=True)


@pytest.mark.slow
def test_stopped_scan_resumes_from_cache(segmented_scan, tmp_path, monkeypatch):
    cache = BatchCache(tmp_path)
    stop = Stop()
    stream = strauss.sweep_stream(**SEGMENTED_ARGUMENTS, cache=cache, stop=stop)
    assert [next(stream).attrs["done"] for _ in range(4)] == pytest.approx(np.arange(1, 5) / 6)
    stop.request()
    with pytest.raises(Stopped):
        next(stream)

    simulated_segments = []
    simulate_segment = hysteresis._simulate_segment

    def record_segment(plan, task, stop):
        simulated_segments.append(task.segment_index)
        return simulate_segment(plan, task, stop)

    monkeypatch.setattr(hysteresis, "_simulate_segment", record_segment)
    resumed_scan = strauss.sweep(**SEGMENTED_ARGUMENTS, cache=cache)
    pd.testing.assert_frame_equal(resumed_scan, segmented_scan, check_exact=True)
    assert simulated_segments == [2, 2]


def test_cache_key_distinguishes_cost_matrices_with_equal_moments(tmp_path):
    costs = Model(10).compute_cost_matrix().round()
    cache = BatchCache(tmp_path)
    original = strauss.sweep(Model.from_matrix(costs), [0.1], seed=1, cache=cache)
    permuted = strauss.sweep(Model.from_matrix(costs[::-1, ::-1]), [0.1], seed=1, cache=cache)
    assert not original.equals(permuted)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"alphas": []}, "alphas must contain at least one"),
        ({"alphas": [0.1, math.inf]}, "alpha must be a finite"),
        ({"replicas": 0}, "replicas must be at least 1"),
    ],
)
def test_scan_rejects_invalid_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        strauss.sweep(Model(), **arguments)
