import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from explorer import signed
from explorer.core.stop import Stop
from explorer.panels import BalancePanel
from explorer.panels.balance import triangle_pass, z_table
from explorer.panels.balance.finding import describe_finding, is_finding_final
from explorer.panels.balance.parameters import BalanceParameters
from explorer.panels.balance.progress import render_progress
from explorer.panels.balance.snapshot import Snapshot
from explorer.panels.balance.tasks import stream_comparisons
from explorer.panels.components.shared_datasets import load_shared_dataset
from explorer.signed.inference import runner
from tests.panels.balance_actions import get_histogram, get_row_cells
from tests.panels.upload_actions import get_text
from tests.support import planted
from tests.support.panel_exports import save_download
from tests.support.waiting import wait_for_panel, wait_until

PARAMETERS = BalanceParameters(
    dataset="user",
    null="stp-exact",
    families="all",
    counting="graphlet",
    side_by_side=False,
    samples=200,
    seed=1,
    pattern="triangle ++-",
)
NETWORK = planted.build_factions([10, 10], density=0.6, flip_probability=0.1)


@pytest.fixture
def dense_thresholds(monkeypatch):
    """Make every network count as dense."""
    for name in "MIN_EDGES", "_MIN_COST", "_MIN_COST_PER_EDGE_IF_DENSE":
        monkeypatch.setattr(triangle_pass, name, 0)


@pytest.fixture
def four_node_release(monkeypatch):
    """An event that every count of four-node patterns waits for, even that of the network."""
    release = threading.Event()
    evaluate_batch = runner.evaluate_batch

    def evaluate_when_released(plan, span, stop):
        if len(plan.statistic.index) > 4:
            release.wait(60)
        return evaluate_batch(plan, span, stop)

    monkeypatch.setattr(runner, "evaluate_batch", evaluate_when_released)
    yield release
    release.set()


def list_snapshots(parameters, network=NETWORK, previous=None):
    return list(stream_comparisons(lambda: network, parameters, previous or Snapshot(), Stop()))


def count_row_samples(snapshot, null, pattern):
    return snapshot.select_source(null, pattern).get_sample_count(null)


def plan_passes(network, sample_count=1000):
    return triangle_pass.plan_triangle_passes(network, signed.NULLS.values(), sample_count)


def test_dense_network_gets_whole_passes_unless_null_rewires():
    network = planted.build_factions([100, 100])
    whole = dict.fromkeys(["sign-shuffle", "stp", "stp-exact"], 1000)
    assert plan_passes(network) == whole | {"rewire": 128, "signed-rewire": 128}
    assert plan_passes(network, 200) == dict.fromkeys(whole, 200)


@pytest.mark.slow
def test_large_sparse_network_gets_short_pass_only_where_sampling_is_fast():
    assert plan_passes(signed.load("sb-reference-large")) == {"sign-shuffle": 128, "stp": 128}


@pytest.mark.parametrize("dataset", ["toy", "ec-reference"])
def test_small_network_gets_no_pass(dataset):
    snapshots = list_snapshots(replace(PARAMETERS, samples=10), signed.load(dataset))
    assert snapshots[-1].get_sample_count("stp-exact") == 10
    assert not any(snapshot.triangle_results for snapshot in snapshots)


@pytest.mark.parametrize("null", signed.NULLS)
def test_pass_precedes_and_equals_run_of_all_patterns(dense_thresholds, null):
    snapshots = list_snapshots(replace(PARAMETERS, null=null, samples=512))
    expected = signed.compare(NETWORK, null, samples=512, seed=1)
    pd.testing.assert_frame_equal(
        snapshots[-1].results[null].table, expected.table, check_exact=True
    )
    triangles = next(each for each in snapshots if each.results).triangle_results[null]
    assert triangles.n_samples == (512 if signed.NULLS[null].keeps_topology else 128)
    np.testing.assert_array_equal(triangles.counts, expected.counts.iloc[: triangles.n_samples, :4])


@pytest.mark.slow
@pytest.mark.parametrize("side_by_side", [False, True])
def test_rows_never_lose_samples(dense_thresholds, side_by_side):
    parameters = replace(PARAMETERS, null="stp", side_by_side=side_by_side, samples=512)
    snapshots = list_snapshots(parameters)
    snapshots += list_snapshots(replace(parameters, samples=600), previous=snapshots[-1])
    for null in parameters.nulls:
        for pattern in "triangle ++-", "square ++++":
            counts = [count_row_samples(snapshot, null, pattern) for snapshot in snapshots]
            assert counts == sorted(counts)
            assert counts[-1] == 600


def test_triangle_rows_and_finding_stay_fixed_while_other_rows_fill(dense_thresholds):
    parameters = replace(PARAMETERS, null="stp")
    # Its signed degrees are so unequal that STP exact overturns a triangle.
    network = signed.load("congress")
    snapshots = [
        each for each in list_snapshots(parameters, network) if is_finding_final(parameters, each)
    ]
    assert not snapshots[0].results
    assert "†" in [row["overturned"] for row in snapshots[0].get_rows("stp").values()]
    triangle_markups = {
        z_table.render_table(parameters, each, has_details=True).split("squareX")[0]
        for each in snapshots
    }
    assert len(triangle_markups) == 1
    assert len({describe_finding(parameters, each, "Congress") for each in snapshots}) == 1


def test_short_pass_gives_provisional_finding(dense_thresholds):
    parameters = replace(PARAMETERS, null="rewire", samples=512)
    snapshots = list_snapshots(parameters)
    first = next(each for each in snapshots if each.results)
    assert not is_finding_final(parameters, first)
    assert describe_finding(parameters, first, "It").endswith("(provisional, from 128 samples).")
    assert "provisional" not in describe_finding(parameters, snapshots[-1], "It")


def test_network_without_triangles_gets_no_pass(dense_thresholds):
    edges = [(u, v, 1 if (u + v) % 3 else -1) for u in range(4) for v in range(4, 9)]
    snapshots = list_snapshots(PARAMETERS, signed.from_edges(edges))
    assert snapshots[-1].get_sample_count("stp-exact") == 200
    assert not any(snapshot.triangle_results for snapshot in snapshots)


def test_stored_result_is_first_snapshot(dense_thresholds, empty_cache):
    network = load_shared_dataset("tribes", lambda *_: None)
    assert list_snapshots(PARAMETERS, network)[0].triangle_results
    first, *_, last = list_snapshots(PARAMETERS, network)
    assert first.get_sample_count("stp-exact") == 200
    assert not last.triangle_results


@pytest.mark.slow
def test_panel_shows_triangles_before_four_node_census(dense_thresholds, four_node_release):
    panel = wait_for_panel(BalancePanel(dataset=NETWORK, samples=200, families="triangle"))
    panel.apply(families="all")
    wait_until(lambda: "Triangles: 200 samples" in get_text(panel.progress))
    with panel.context.lock:
        triangle_cells = get_row_cells(panel, "triangle ++-")
        assert triangle_cells["Compared with chance"] == "rare"
        square_cells = get_row_cells(panel, "square ++++")
        assert (square_cells["z"], square_cells["Compared with chance"]) == ("…", "pending")
        assert "The evidence" in get_text(panel.table)
        finding = get_text(panel.context.finding)
        assert "gives evidence of" in finding
        assert sum(get_histogram(panel).values()) == 200

    panel.stop_button.click()
    panel.details_checkbox.value = True
    assert get_text(panel.context.finding) == finding
    assert "pending" not in get_text(panel.table).lower()
    assert get_row_cells(panel, "square ++++")["Compared with chance"] == "not counted"
    assert get_text(panel.table).count("Press Continue to count them") == 3
    assert "samples=200, seed=1" in panel.generate_code()
    assert "families='triangle'" in panel.generate_code().replace('"', "'")
    with pytest.raises(ValueError, match="triangle only"):
        save_download(panel, "Z-score table")

    four_node_release.set()
    panel.details_checkbox.value = False
    panel.more_button.click()
    wait_for_panel(panel)
    assert get_row_cells(panel, "triangle ++-") == triangle_cells
    assert get_row_cells(panel, "square ++++")["Expected"]
    assert "not counted" not in get_text(panel.table).lower()
    assert "families" not in panel.generate_code()
    panel.close()


def compare_nulls(sample_counts, **options):
    return {
        null: signed.compare(NETWORK, null, samples=count, seed=1, **options)
        for null, count in zip(["stp", "stp-exact"], sample_counts, strict=False)
    }


def read_progress(parameters, snapshot):
    markup = render_progress(parameters, snapshot, "", has_details=False)
    view = BeautifulSoup(markup, "html.parser")
    return view.text.strip(), int(view.progress["value"])


def test_progress_leads_with_sample_count_of_finding_whether_running_or_stopped():
    parameters = replace(PARAMETERS, null="stp")
    passes = compare_nulls([200, 64], families="triangle")
    snapshot = Snapshot(running_null="stp-exact", triangle_results=passes)
    counts = "Triangles: 200 samples · four-node patterns: 0 of 200"
    expected = f"{counts} · checking with STP exact (triangles: 64 samples)"
    assert read_progress(parameters, snapshot) == (expected, 100)
    assert "provisional, from 200 samples" in describe_finding(parameters, snapshot, "It")
    stopped_text, _ = read_progress(parameters, replace(snapshot, running_null=None))
    assert stopped_text == f"{counts} · stopped before finishing STP exact"
    side_by_side_text, _ = read_progress(replace(parameters, side_by_side=True), snapshot)
    assert side_by_side_text == f"STP · {expected}"


@pytest.mark.parametrize(
    ("sample_counts", "expected"),
    [
        ([64], "Triangles: 128 samples · four-node patterns: 64 of 200"),
        ([128], "128 of 200 samples"),
        (
            [200, 64],
            "200 of 200 samples · checking with STP exact "
            "(triangles: 128 samples, four-node patterns: 64)",
        ),
        ([200, 192], "192 of 200 samples · checking with STP exact"),
    ],
)
def test_progress_separates_counts_only_while_pass_is_ahead(sample_counts, expected):
    results = compare_nulls(sample_counts)
    passes = compare_nulls([128, 128], families="triangle")
    snapshot = Snapshot(results, running_null=list(results)[-1], triangle_results=passes)
    assert read_progress(replace(PARAMETERS, null="stp"), snapshot)[0] == expected


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
def test_triangle_only_reuses_passes_unless_seed_changes(dense_thresholds, monkeypatch, seed):
    panel = wait_for_panel(BalancePanel(dataset=NETWORK, null="stp", samples=200))
    spans = []
    evaluate_batch = runner.evaluate_batch

    def record_batch(plan, span, stop):
        spans.append(span)
        return evaluate_batch(plan, span, stop)

    monkeypatch.setattr(runner, "evaluate_batch", record_batch)
    with panel.context.lock:
        panel.apply(families="triangle", seed=seed)
        assert ("gives evidence of" in get_text(panel.context.finding)) == (seed == 1)
    wait_for_panel(panel)
    assert bool(spans) == (seed != 1)
    for null in "stp", "stp-exact":
        expected = signed.compare(NETWORK, null, samples=200, seed=seed, families="triangle")
        pd.testing.assert_frame_equal(panel.snapshot.results[null].table, expected.table)
    assert save_download(panel, "Z-score table")
    panel.close()
