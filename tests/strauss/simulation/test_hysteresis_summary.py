import numpy as np
import pytest

from explorer import strauss
from explorer.strauss import Model


@pytest.mark.slow
def test_loop_summary_averages_only_replicas_on_one_branch(default_scan):
    summary = strauss.loop_summary(default_scan)
    scan_points = summary.groupby(["direction", "alpha"])
    assert (scan_points.replicas.sum() == 6).all()
    assert scan_points.branch.nunique().max() > 1
    assert set(summary.replicas[summary.branch == "between"]) == {1}

    keys = ["direction", "alpha", "branch"]
    on_branch = default_scan[default_scan.branch != "between"]
    expected = on_branch.groupby(keys).q.agg(["mean", "sem", np.ptp]).dropna()
    actual = summary[summary.replicas > 1].set_index(keys).loc[expected.index]
    np.testing.assert_allclose(actual[["q", "q_error"]], expected[["mean", "sem"]], atol=1e-12)
    assert expected.ptp.max() < 0.25


def test_loop_summary_separates_distant_replicas_without_mean_field_loop():
    table = strauss.sweep(Model(theta=0), [0.01], replicas=3, seed=1).query("direction == 'up'")
    summary = strauss.loop_summary(table.assign(q=[0.9, 0.1, 0.2]))
    assert summary.q.tolist() == pytest.approx([0.15, 0.9])
