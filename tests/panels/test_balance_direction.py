"""The balance test on directed networks, and on correlations of raw variables."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from explorer import signed
from explorer.panels import BalancePanel, Dashboard
from explorer.panels.balance.finding import describe_finding
from explorer.panels.balance.parameters import BalanceParameters
from explorer.panels.balance.snapshot import Snapshot
from explorer.presentation import z_scores
from explorer.signed.nulls.registry import get_nulls
from tests.panels.balance_actions import find_cell, get_histogram, get_row_cells, pick_cell
from tests.panels.upload_actions import parse_view
from tests.support.panel_exports import read_excel, run_generated_code, save_download
from tests.support.waiting import wait_for_panel

POSITIVE_CYCLE = "030C +0 +0 +0"
DEFAULT_PATTERN = "030T +0 0- 0-"
HIERARCHY = signed.load("hierarchy", directed=True)
FACTIONS = signed.load("factions", directed=True)
RANDOM_SIGNS = signed.randomize(FACTIONS, "sign-shuffle", seed=1)
TRIAD_SETTINGS = {
    "dataset": "factions",
    "counting": "graphlet",
    "families": "120D",
    "null": "stp-in-out",
    "pattern": "120D ++ 0- -0",
}


def build_correlations(factor_strength):
    rng = np.random.default_rng(0)
    factor = rng.normal(size=(30, 1)) * rng.choice([-1, 1], 20)
    data = rng.normal(size=(30, 20)) + factor_strength * factor
    return signed.from_observations(data, threshold=0.2)


def open_panel(**settings):
    panel = BalancePanel(**{"samples": 200} | settings)
    wait_for_panel(panel)
    return panel


def list_options(panel, name):
    return [value for _, value in panel.controls[name].options]


def get_finding(network, null, **settings):
    counting = "motif" if network.directed else "graphlet"
    parameters = BalanceParameters(
        "own", null, "all", counting, False, 200, 1, "", network.directed, get_nulls(network)
    )
    parameters = replace(parameters, **settings)
    options = parameters.compare_options | {"progress": False}
    results = {each: signed.compare(network, each, **options) for each in parameters.nulls}
    return describe_finding(parameters, Snapshot(results), "X")


@pytest.mark.parametrize(
    "settings",
    [{"dataset": FACTIONS}, {"dataset": "factions"}, {"dataset": "slashdot", "directed": True}],
)
def test_direction_opens_on_semicycles_unless_counting_is_given(settings):
    panel = BalancePanel(shown=False, **settings)
    expected = {"directed": True, "counting": "motif", "pattern": DEFAULT_PATTERN}
    assert expected.items() <= panel.settings.items()
    assert list_options(panel, "null") == list(signed.DIRECTED_NULLS)
    assert list_options(panel, "families") == ["all", "030T", "030C"]
    panel = BalancePanel(shown=False, counting="graphlet", **settings)
    assert list_options(panel, "families") == ["all", *signed.TRIADS.families]


def test_direction_switch_replaces_settings_that_no_longer_apply():
    panel = BalancePanel(shown=False, dataset="slashdot", null="rewire", families="square")
    panel.controls["directed"].value = True
    assert (panel.settings["null"], panel.settings["families"]) == ("stp-exact", "all")
    panel.apply(**TRIAD_SETTINGS)
    panel.controls["counting"].value = "motif"
    assert (panel.settings["families"], panel.settings["pattern"]) == ("all", DEFAULT_PATTERN)
    panel.controls["directed"].value = False
    assert panel.settings == panel.defaults | {"dataset": "factions"}
    assert list_options(panel, "null") == list(signed.NULLS)
    panel.apply(directed=True, null="stp")
    panel.controls["dataset"].value = "toy"
    assert panel.settings == panel.defaults | {"dataset": "toy", "null": "stp"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"null": "rewire", "dataset": "factions"}, "null='rewire' .* with directed=True"),
        ({"null": "stp-in-out"}, "null='stp-in-out' .* with directed=False"),
        ({"null": "permutation"}, "null='permutation' does not apply to dataset='sb-reference'"),
        ({"directed": True, "dataset": "toy"}, "'toy', which has no direction"),
        ({"families": "120D", "dataset": "factions"}, "families"),
        ({"pattern": "triangle +++", "dataset": "factions"}, "pattern"),
        ({"pattern": POSITIVE_CYCLE}, "pattern"),
    ],
)
def test_apply_rejects_setting_that_does_not_apply(settings, message):
    with pytest.raises(ValueError, match=message):
        BalancePanel(shown=False).apply(**settings)


@pytest.mark.slow
def test_settings_restore_in_any_order():
    panel = BalancePanel(shown=False)
    encoded = TRIAD_SETTINGS | {"directed": "1"}
    expected = panel.defaults | TRIAD_SETTINGS | {"directed": True}
    for items in itertools.islice(itertools.permutations(encoded.items()), 0, None, 11):
        assert panel.restore_settings(dict(items)) == []
        assert panel.settings == expected
        panel.apply(**panel.defaults)
        panel.apply(**dict(items))
        assert panel.settings == expected


@pytest.mark.slow
@pytest.mark.parametrize("tab", ["balance", "growth"])
@pytest.mark.parametrize(
    "settings",
    [TRIAD_SETTINGS, {"dataset": "factions"}, {"dataset": "factions", "directed": False}],
)
def test_link_restores_direction_of_shown_or_hidden_tab(tab, settings):
    dashboard = Dashboard(f"tab={tab}")
    dashboard["balance"].apply(samples=10, **settings)
    copy = Dashboard("tab=growth")
    assert copy.restore(dashboard.state) == []
    assert copy["balance"].settings == dashboard["balance"].settings
    dashboard.close()
    copy.close()


@pytest.mark.slow
def test_link_reports_null_that_does_not_apply():
    dashboard = Dashboard("tab=growth")
    link = "tab=growth&balance.null=rewire&balance.directed=1&dataset=factions"
    assert dashboard.restore(link) == ["balance.null"]
    assert dashboard["balance"].settings["counting"] == "motif"
    dashboard.close()


@pytest.mark.parametrize("network", [FACTIONS, build_correlations(0)])
def test_link_omits_settings_that_need_user_network(network):
    encoded = BalancePanel(shown=False, dataset=network, seed=5).encode_settings()
    panel = BalancePanel(shown=False)
    assert panel.restore_settings(encoded) == []
    assert panel.settings == panel.defaults | {"seed": 5}


def test_notice_names_replaced_null_until_next_change():
    panel = BalancePanel(shown=False, dataset="slashdot", null="rewire")
    panel.controls["directed"].value = True
    panel.set_shown(False)
    assert parse_view(panel.null_notice).text.strip() == (
        "Rewire does not apply with direction, so this tab now shows STP exact."
    )
    panel.apply(null="stp-in-out")
    assert not panel.null_notice.value
    panel.controls["directed"].value = False
    assert "STP in-out does not apply without direction" in panel.null_notice.value
    panel.apply(null="rewire")
    panel.apply(directed=True, null="stp")
    assert not panel.null_notice.value


@pytest.mark.slow
def test_directed_guide_notices_match_panel():
    panel = BalancePanel()
    expected = [("BBBBBB", "frequent"), ("SSSSSS", "rare"), ("S", "could be chance")]
    for index, (marks, remark) in enumerate(expected):
        panel.guide.start_step(index, panel.directed_guide_steps)
        table = parse_view(wait_for_panel(panel).table)
        assert "".join(cell.text for cell in table.select(".te-theory")) == marks
        assert panel.settings["pattern"] == POSITIVE_CYCLE
        assert get_row_cells(panel, POSITIVE_CYCLE)["Compared with chance"].startswith(remark)
    assert "z = −16.7" in table.text


@pytest.mark.slow
def test_constant_count_has_one_tick_and_narrow_bar():
    panel = open_panel(dataset="toy-directed")
    assert panel.detail.observed_line.x[0] > 0
    panel.apply(pattern=POSITIVE_CYCLE)
    assert get_histogram(wait_for_panel(panel)) == {0: 200}
    assert list(panel.detail._figure.axes[0].tick_values) == [0]
    assert np.ptp(panel.detail._padding_line.x) >= 8 * np.ptp(panel.detail.histogram.x)


@pytest.mark.slow
def test_verdict_is_from_semicycles_whatever_table_shows():
    panel = open_panel(dataset="toy-directed", null="sign-shuffle")
    finding = panel.context.finding.value
    remark = "from all 12 semicycles, not from the rows below"
    assert remark not in parse_view(panel.table).text
    for counting, family in ("motif", "030C"), ("graphlet", "all"), ("graphlet", "300"):
        panel.apply(counting=counting, families=family)
        assert wait_for_panel(panel).context.finding.value == finding
        assert remark in parse_view(panel.table).text


def test_replacing_user_network_updates_options():
    panel = BalancePanel(shown=False, dataset=FACTIONS.to_undirected(), null="rewire")
    panel.apply(dataset=FACTIONS)
    assert (panel.settings["directed"], panel.settings["null"]) == (True, "stp-exact")
    panel.apply(dataset=replace(build_correlations(0), name=FACTIONS.name))
    assert (panel.settings["directed"], panel.settings["null"]) == (False, "permutation")


@pytest.mark.slow
@pytest.mark.parametrize(("dataset", "theory"), [("hierarchy", "status"), ("factions", "balance")])
def test_table_leads_with_disputed_semicycles_and_their_theory(dataset, theory):
    panel = open_panel(dataset=dataset, null="sign-shuffle")
    rows = parse_view(panel.table).select("tr[data-key]")
    assert sorted(row["data-key"] for row in rows) == sorted(signed.SEMICYCLES)
    for index, row in enumerate(rows):
        pattern = signed.SEMICYCLES[row["data-key"]]
        symbols = [cell.text for cell in row.select(".te-prediction")]
        assert symbols == ["↓↑"[pattern.balanced], "↓↑"[pattern.status_consistent]]
        is_disputed = pattern.balanced != pattern.status_consistent
        assert is_disputed == (index < 6) == ("te-disputed" in row["class"])
        assert (f"sides with {theory}" in row.text) == is_disputed
        assert row.select_one(".te-theory").text == theory[0].upper() * is_disputed
    assert "ignores mutual ties" in parse_view(panel.caption).text
    panel.details_checkbox.value = True
    assert "Formula z" not in get_row_cells(panel, POSITIVE_CYCLE)

    counts = signed.census(signed.load(dataset, directed=True), counting="motif")
    consistent = sum(counts[name] for name, p in signed.SEMICYCLES.items() if p.status_consistent)
    scores = parse_view(panel.scores.widget).text
    assert f"Status-consistent {consistent / counts.sum():.1%}" in scores
    assert "Frustration" not in scores


@pytest.mark.slow
def test_side_by_side_cell_shows_its_samples_and_directed_instances():
    panel = open_panel(dataset="factions", counting="graphlet", side_by_side=True)
    pattern = "120D ++ 0- -0"
    expected = signed.compare(FACTIONS, "stp-in-out", samples=200, seed=1)
    z = z_scores.format_score(expected.table.loc[pattern, "z"])
    assert find_cell(panel, pattern, "STP in-out").text.startswith(z)
    pick_cell(panel, pattern, "STP in-out")
    assert list(get_histogram(panel).values()) == expected.histogram(pattern)[0].tolist()

    table = parse_view(panel.detail.instance_table)
    signs = [-1 if "−" in heading.text else 1 for heading in table.select("th")]
    arcs = zip(FACTIONS.source, FACTIONS.target, strict=True)
    edge_signs = dict(zip(arcs, FACTIONS.sign, strict=True))
    rows = [row.select("td") for row in table.select("tr:has(td)")]
    assert len(rows) == expected.table.loc[pattern, "observed"] > 0
    for cells in rows:
        assert [edge_signs[tuple(map(int, cell.text.split("→")))] for cell in cells] == signs


@pytest.mark.slow
def test_directed_downloads_and_code_reproduce_view(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    panel = open_panel(dataset="hierarchy", null="stp-in-out")
    expected = panel.snapshot.results["stp-in-out"].table
    files = save_download(panel, "Z-score table")
    for table in pd.read_csv(files["csv"]), read_excel(files["xlsx"]):
        assert table["status_consistent"].tolist() == expected["status_consistent"].tolist()
        assert table["z"].tolist() == pytest.approx(expected["z"].tolist())
    for download in panel.list_downloads():
        assert all(file.getvalue() for file in save_download(panel, download.title).values())
    assert panel.list_file_name_parts()[:4] == ["hierarchy", "directed", "stp-in-out", "semicycle"]

    assert run_generated_code(panel)["result"].table.equals(expected)
    scores = parse_view(panel.scores.widget).select("b")
    printed = capsys.readouterr().out.splitlines()[-1].split()
    assert [f"{float(share):.1%}" for share in printed] == [score.text for score in scores]
    assert (tmp_path / "z-scores.pdf").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("network", "null", "expected"),
    [
        (FACTIONS, "stp-exact", "evidence of balance, not status: taken together, the 6"),
        (HIERARCHY, "sign-shuffle", "evidence of status, not balance: taken together, the 6"),
        (HIERARCHY, "stp-exact", "evidence of status, mainly through its signed degrees. "),
        (RANDOM_SIGNS, "stp-in-out", "no clear evidence of balance or status"),
    ],
)
def test_finding_names_planted_theory(network, null, expected):
    finding = get_finding(network, null)
    assert f"X gives {expected}" in finding
    assert ("ignores mutual ties" in finding) == (null != "stp-exact")
    assert ("choose Sign shuffle" in finding) == ("degrees" in expected)
    assert "z = -" not in finding


@pytest.mark.slow
def test_finding_reports_balance_beyond_ranking_degrees():
    factions, hierarchy = (
        generate(150, density=0.3, noise=0)
        for generate in (signed.planted_factions, signed.planted_hierarchy)
    )
    follows_status = np.random.default_rng(1).random(factions.n_edges) < 0.6
    mixture = factions.with_signs(np.where(follows_status, hierarchy.negative, factions.negative))
    assert "what they leave unexplained leans to balance" in get_finding(mixture, "stp-exact")


@pytest.mark.slow
def test_finding_compares_directed_nulls():
    finding = get_finding(HIERARCHY, "stp", side_by_side=True)
    assert finding.startswith("The semicycles of X give evidence of status. ")
    assert "so STP in-out, STP and STP exact cannot confirm it" in finding
    assert get_finding(FACTIONS, "stp", side_by_side=True).startswith(
        "Every null model agrees: the semicycles of X give evidence of balance. "
    )
    assert "Sign shuffle and STP in-out ignore mutual ties" in finding


@pytest.mark.slow
def test_finding_reports_when_stp_exact_overturns_theory():
    finding = get_finding(signed.load("toy-directed", directed=True), "stp", samples=1000)
    assert "not status: taken together, the 6 semicycles" in finding
    assert "side with balance (z = +3.6, P = 0.004). But" in finding
    assert finding.endswith("STP exact gives no clear evidence of balance or status.")


def test_finding_gives_no_directed_verdict_without_evidence():
    assert get_finding(FACTIONS, "sign-shuffle", samples=20).startswith("Too few samples")
    one_sign = FACTIONS.with_signs(np.zeros(FACTIONS.n_edges, bool))
    assert get_finding(one_sign, "sign-shuffle") == "No verdict: the network has one sign only."


@pytest.mark.slow
@pytest.mark.parametrize(
    ("factor_strength", "expected"),
    [(0, "that is no evidence of structure."), (1, "its variables are related.")],
)
def test_observations_open_on_permutation(factor_strength, expected):
    network = build_correlations(factor_strength)
    panel = open_panel(dataset=network)
    assert panel.settings["null"] == "permutation"
    assert list_options(panel, "null") == [*signed.NULLS, "permutation"]
    finding = parse_view(panel.context.finding).text.strip()
    counts = signed.census(network)
    assert f"has {counts['triangle +++'] + counts['triangle +--']:,} balanced triangles" in finding
    assert finding.endswith(expected)
    assert not parse_view(panel.table).select(".te-against")


@pytest.mark.slow
@pytest.mark.parametrize("null", ["permutation", "stp-exact"])
def test_correlation_caveat_is_absent_only_under_permutation(null):
    panel = open_panel(dataset=build_correlations(1), null=null, families="triangle")
    figure = panel.list_downloads()[1].create_result()
    texts = [
        parse_view(panel.context.finding).text,
        parse_view(panel.table).text,
        panel.generate_methods().paragraph,
        save_download(panel, "Z-score table")["tex"].getvalue().decode(),
        " ".join(figure.get_supxlabel().split()),
    ]
    assert ["by construction" in text for text in texts] == [null != "permutation"] * len(texts)


@pytest.mark.slow
def test_finding_of_every_null_on_correlations_is_that_of_permutation():
    finding = get_finding(build_correlations(1), "stp", side_by_side=True, families="triangle")
    assert finding.startswith("Under permutation, X has")
    assert finding.endswith("The other null models give no verdict on correlations.")
