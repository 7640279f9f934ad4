import io
import json
import math
import re
import threading
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import PIL.Image
import pytest
from bs4 import BeautifulSoup

from explorer import export, signed
from explorer.panels import BalancePanel, OverviewPanel
from explorer.panels.balance import z_table
from explorer.panels.balance.parameters import BalanceParameters
from explorer.panels.balance.snapshot import Snapshot
from explorer.panels.components import dataset_store
from explorer.panels.framework.frontend import InteractiveHTML
from explorer.panels.nulls.sample_grid import SampleGrid
from explorer.panels.overview.heatmap import DatasetResults, HeatMap
from explorer.panels.overview.tasks import OverviewParameters
from explorer.presentation.methods import describe_comparisons
from explorer.presentation.patterns import format_pattern_name
from explorer.presentation.z_scores import compute_z_background
from explorer.signed.datasets.remote_file import RemoteFile
from explorer.signed.inference import runner
from tests.panels.upload_actions import get_text
from tests.support import planted
from tests.support.panel_exports import read_excel, run_generated_code
from tests.support.waiting import wait_for_panel, wait_until


class BatchBlocker:
    """Blocks each batch that starts at or after `first_blocked_sample`, until `release` is set."""

    def __init__(self):
        self.first_blocked_sample = math.inf
        self.release = threading.Event()


@pytest.fixture
def blocker(monkeypatch):
    blocker = BatchBlocker()
    evaluate_batch = runner.evaluate_batch

    def count_batch_when_released(plan, span, stop):
        if span and span[0] >= blocker.first_blocked_sample:
            blocker.release.wait(60)
        return evaluate_batch(plan, span, stop)

    monkeypatch.setattr(runner, "evaluate_batch", count_batch_when_released)
    yield blocker
    blocker.release.set()


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    """The directory in which generated code saves its figures."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run_panel(**settings):
    return wait_for_panel(BalancePanel(**settings))


def parse_table_rows(panel):
    """Return the row element of each pattern, by name."""
    rows = BeautifulSoup(panel.table.value, "html.parser").select("tr[data-key]")
    return {row["data-key"]: row for row in rows}


def parse_number(text):
    return float(text.rstrip("*").replace("−", "-").replace(",", "") or "nan")


def assert_table_reads_back(download, expected):
    """Assert that the file in each format has the columns of `expected`, or its rows in LaTeX."""
    for format in download.formats:
        content = export.to_bytes(download.create_result(), format)
        if format == "tex":
            _, *rows = [line for line in content.decode().splitlines() if " & " in line]
            assert len(rows) == len(expected)
        else:
            read_table = {"csv": pd.read_csv, "xlsx": read_excel}[format]
            actual = read_table(io.BytesIO(content))
            for column in expected:
                expected_values = pytest.approx(expected[column].tolist(), nan_ok=True)
                assert actual[column].tolist() == expected_values


def read_figure_metadata(content, format):
    if format == "png":
        return json.loads(PIL.Image.open(io.BytesIO(content)).info["Description"])
    if format == "svg":
        return json.loads(ElementTree.fromstring(content).findtext(".//{*}description"))
    return json.loads(re.search(rb"/Subject\s*\((\{.*?\})\)", content)[1])


def assert_figure_reads_back(download, expected_metadata):
    for format in download.formats:
        content = export.to_bytes(download.create_result(), format)
        assert expected_metadata.items() <= read_figure_metadata(content, format).items()


@pytest.mark.slow
def test_default_panel_shows_sb_reference_and_code_reproduces_table():
    panel = run_panel()
    result = panel.snapshot.results["stp-exact"]
    assert (result.net.name, result.n_samples) == ("sb-reference", 1000)
    assert format_pattern_name(result.verdicts["triangle"]) in get_text(panel.table)
    assert panel.table.value.count("data-key") == 35
    assert run_generated_code(panel)["result"].table.equals(result.table)


def test_table_cells_match_result():
    panel = run_panel(dataset="toy", null="sign-shuffle", samples=200, families="triangle")
    table = panel.snapshot.results["sign-shuffle"].table
    panel.details_checkbox.value = True
    rows = parse_table_rows(panel)
    assert list(rows) == table.index.tolist()
    tolerances = {
        "observed": 0,
        "mean": 0.05,
        "z": 0.05,
        "fold_change": 0.005,
        "p": 0.0005,
        "p_family": 0.0005,
    }
    for index, (column, tolerance) in enumerate(tolerances.items(), start=1):
        values = [parse_number(row.select("th, td")[index].text) for row in rows.values()]
        assert values == pytest.approx(table[column].tolist(), abs=tolerance)
    assert rows["triangle ++-"]["class"] == ["te-selected", "te-separator"]


def test_formula_z_scores_precede_first_sample(blocker):
    blocker.first_blocked_sample = 0
    panel = BalancePanel(null="sign-shuffle", seed=11)
    wait_until(lambda: ">formula z<" in panel.table.value)
    z = signed.exact_triangles(signed.load("sb-reference"), "sign-shuffle")["z"]["triangle +++"]
    assert f"{z:+.1f}" in panel.table.value
    assert "<b>0 of 1,000 samples" in panel.progress.value
    panel.close()


@pytest.mark.slow
def test_stop_keeps_samples_and_more_button_extends_them(blocker):
    blocker.first_blocked_sample = 128
    panel = BalancePanel(dataset="toy", seed=12)
    wait_until(lambda: panel.snapshot.get_sample_count("stp-exact") == 128)
    panel.stop_button.click()
    blocker.release.set()
    panel.wait()
    assert "128 of 1,000 samples</b> · stopped" in panel.progress.value
    reproduced = run_generated_code(panel)["result"]
    assert reproduced.table.equals(panel.snapshot.results["stp-exact"].table)
    for sample_count in 1000, 2000:
        panel.more_button.click()
        panel.wait()
        expected = signed.compare(signed.toy(), samples=sample_count, seed=12)
        assert panel.snapshot.results["stp-exact"].counts.equals(expected.counts)


def test_changing_dataset_clears_table_immediately(blocker):
    panel = run_panel(dataset="toy", seed=13)
    assert "no unbalanced triangle" in panel.table.value
    blocker.first_blocked_sample = 0
    panel.apply(dataset="ec-reference")
    assert "no unbalanced triangle" not in panel.table.value
    panel.close()


@pytest.mark.slow
def test_stp_table_marks_overturned_rows(data_directory):
    rows = parse_table_rows(run_panel(dataset="bitcoin-alpha", null="stp"))
    assert "† STP exact" in rows["square +-+-"].text
    assert rows["square +-+-"].select_one(".te-significance-mark").text == "†"
    assert "†" not in rows["triangle ++-"].text


def test_failed_download_leaves_other_datasets_usable(monkeypatch):
    def raise_download_error(self, progress):
        raise OSError(f"Could not download {self.url}")

    monkeypatch.setattr(RemoteFile, "fetch", raise_download_error)
    panel = BalancePanel(dataset="congress")
    panel.wait()
    assert panel.status.value.count("Could not download") == 1
    assert panel.stop_button.disabled
    wait_for_panel(panel, dataset="toy")
    assert "1,000 of 1,000" in panel.progress.value


def test_continue_restores_every_view_after_failed_download(monkeypatch):
    def raise_download_error(name, progress, *, directed):
        raise OSError("Could not download it.")

    with monkeypatch.context() as patch:
        patch.setattr(dataset_store, "load_shared_dataset", raise_download_error)
        panel = BalancePanel(dataset="toy", samples=100)
        panel.wait()
    panel.more_button.click()
    wait_for_panel(panel)
    assert "does not occur" in panel.detail.instance_caption.value
    assert "0 (exact)" in panel.scores.widget.value


def test_instance_table_escapes_node_labels():
    network = signed.from_edges([("<i>a", "b", 1), ("b", "c", 1), ("c", "<i>a", -1)])
    markup = run_panel(dataset=network).detail.instance_table.value
    assert "&lt;i&gt;a" in markup
    assert "<i>" not in markup


@pytest.mark.parametrize("side_by_side", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_table_downloads_read_back(side_by_side):
    panel = run_panel(dataset="toy", samples=100, side_by_side=side_by_side, families="square")
    wait_for_panel(panel, pattern="square ++--")
    z_download, _, counts_download, _, instances_download = panel.list_downloads()
    results = panel.snapshot.results
    tables = [results[null].table for null in signed.NULLS if null in results]
    expected_z_table = pd.concat(tables).reset_index()
    assert len(expected_z_table) == 6 * (5 if side_by_side else 1)
    assert_table_reads_back(z_download, expected_z_table[["pattern", "observed", "z", "p"]])
    assert_table_reads_back(counts_download, results["stp-exact"].counts)
    expected_instances = signed.instances(signed.toy(), "square ++--", limit=10_000)
    assert len(expected_instances) > 0
    assert_table_reads_back(instances_download, expected_instances)


@pytest.mark.slow
@pytest.mark.parametrize("side_by_side", [False, True])
def test_figure_downloads_read_back(side_by_side):
    panel = run_panel(dataset="toy", samples=100, side_by_side=side_by_side, families="square")
    _, fold_change_download, _, histogram_download, _ = panel.list_downloads()
    nulls = list(signed.NULLS) if side_by_side else ["stp-exact"]
    assert_figure_reads_back(fold_change_download, {"null": " ".join(nulls), "samples": 100})
    assert_figure_reads_back(histogram_download, {"null": "stp-exact", "pattern": "square ++++"})
    bar_axes = fold_change_download.create_result().axes[::2]
    for axes, null in zip(bar_axes, nulls, strict=True):
        fold_changes = panel.snapshot.results[null].table["fold_change"]
        expected_widths = np.log2(fold_changes[fold_changes > 0]).tolist()
        assert [bar.get_width() for bar in axes.patches] == pytest.approx(expected_widths)


def test_downloads_raise_before_first_sample():
    *sampled_downloads, _ = BalancePanel(shown=False).list_downloads()
    for download in sampled_downloads:
        with pytest.raises(ValueError, match="nothing to save"):
            download.create_result()


@pytest.mark.slow
def test_unfinished_stp_check_marks_nothing_and_is_reported():
    panel = run_panel(dataset="sb-rewired", null="stp", samples=400)
    results = panel.snapshot.results
    assert "†" in panel.table.value
    unfinished = signed.compare(results["stp"].net, samples=128, seed=1)
    assert results["stp"].overturned_by(unfinished)
    panel.snapshot = replace(panel.snapshot, results={**results, "stp-exact": unfinished})
    panel.stop_button.click()
    assert "†" not in panel.table.value
    assert "stopped before finishing STP exact" in panel.progress.value


def test_stp_code_and_download_include_stp_exact():
    panel = run_panel(dataset="toy", null="stp", samples=100)
    namespace = run_generated_code(panel)
    for null, result in panel.snapshot.results.items():
        assert namespace[null.replace("-", "_")].table.equals(result.table)
    content = export.to_bytes(panel.list_downloads()[0].create_result(), "csv")
    assert set(pd.read_csv(io.BytesIO(content))["null"]) == {"stp", "stp-exact"}


def test_stopped_run_exports_its_actual_sample_count(blocker):
    blocker.first_blocked_sample = 128
    panel = BalancePanel(dataset="toy", null="stp", seed=14)
    wait_until(lambda: panel.snapshot.get_sample_count("stp") == 128)
    assert "samples=128" in panel.generate_code()
    panel.stop_button.click()
    blocker.release.set()
    panel.wait()
    assert panel.list_downloads()[0].create_result().attrs["samples"] == 128
    assert "overturned_by" not in panel.generate_code()


@pytest.mark.slow
def test_code_prints_displayed_frustration_bounds(capsys):
    panel = run_panel(dataset="sb-rewired", samples=10, families="triangle")
    run_generated_code(panel)
    bounds = capsys.readouterr().out.splitlines()[-1].partition(" ")[2]
    assert bounds.startswith("between")
    assert f"<b>{bounds}</b>" in panel.scores.widget.value


@pytest.mark.slow
@pytest.mark.parametrize(
    ("network", "reason"),
    [
        (signed.from_matrix(planted.build_noise_correlations()), "the weights are correlations"),
        (planted.build_nested(12, 0), "the null cannot change this network"),
        (planted.build_nested(1000, 0.3, density=0.03), "the chain did not mix"),
    ],
    ids=["correlations", "immobile", "unmixed"],
)
def test_every_tab_explains_missing_verdict(network, reason):
    balance = run_panel(dataset=network, samples=100, families="triangle")
    assert f"No verdict: {reason}" in balance.table.value
    overview = OverviewPanel(
        dataset_store=balance.dataset_store, datasets="own", nulls="stp-exact", samples=100
    )
    overview.wait()
    assert reason in overview.heatmap.value.partition("<table")[0]
    board = SampleGrid(balance.scores.widget)
    board.show_tests(balance.snapshot.results)
    assert reason in board.notes.value


def test_every_tab_marks_count_outside_every_sample():
    network = planted.build_factions([6, 6])
    negated = network.with_signs(~network.negative)
    result = signed.compare(network, lambda *_: negated, samples=100, seed=1)
    results = {"rewire": result}

    balance_parameters = BalanceParameters(**BalancePanel(shown=False, null="rewire").settings)
    table_markup = z_table.render_table(balance_parameters, Snapshot(results))
    heatmap = HeatMap(result.patterns)
    overview_parameters = OverviewParameters(
        datasets=("own",), nulls=("rewire",), counting="graphlet", group="null", samples=100, seed=1
    )
    heatmap.draw_results(overview_parameters, [DatasetResults("Factions", results, "waiting")])
    board = SampleGrid(InteractiveHTML())
    board.show_tests(results)

    for markup in table_markup, heatmap.value, board.tests["rewire"].value:
        text = BeautifulSoup(markup, "html.parser").text
        assert "▲*" in text
        assert "▼*" in text
        assert compute_z_background(-1e6) in markup


@pytest.mark.slow
def test_code_prints_every_row_and_saves_figures(working_directory, capsys):
    panel = run_panel(dataset="ec-reference", null="stp", samples=100, pattern="triangle +--")
    panel.details_checkbox.value = True
    run_generated_code(panel)
    output = capsys.readouterr().out
    assert "..." not in output
    lines = [" ".join(line.split()) for line in output.splitlines()]
    for name, row in parse_table_rows(panel).items():
        observed = row.td.text.replace(",", "")
        assert any(re.match(rf"{re.escape(name)} (True|False) {observed} ", line) for line in lines)
    instance_rows = BeautifulSoup(panel.detail.instance_table.value, "html.parser").select("tr")
    assert len(instance_rows) == 50
    for index, row in enumerate(instance_rows):
        assert f"{index} {row.get_text(' ')}" in lines
    assert str(panel.snapshot.results["stp"].normality("triangle +--")) in lines
    assert {path.name for path in working_directory.iterdir()} == {"z-scores.pdf", "histogram.pdf"}


def test_methods_and_file_name_describe_result():
    assert BalancePanel(shown=False).generate_methods() is None
    panel = run_panel(dataset="toy", null="stp", families="square", samples=100, seed=3)
    expected_parts = ["toy", "stp", "square", "graphlet", "100-samples", "seed-3"]
    assert panel.list_file_name_parts() == expected_parts
    assert panel.generate_methods() == describe_comparisons(list(panel.snapshot.results.values()))
