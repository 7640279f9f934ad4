import itertools
from dataclasses import replace

import pytest

from explorer import signed
from explorer.panels import BalancePanel
from explorer.panels.balance.finding import describe_finding
from explorer.panels.balance.parameters import BalanceParameters
from explorer.panels.balance.snapshot import Snapshot
from explorer.panels.balance.z_table import render_table
from explorer.panels.components.axis_ticks import compute_count_ticks
from tests.panels.balance_actions import find_cell, get_histogram, get_row_cells, pick_cell
from tests.panels.upload_actions import get_text, parse_view
from tests.support import planted
from tests.support.waiting import wait_for_panel

PARAMETERS = BalanceParameters(
    dataset="own",
    null="stp-exact",
    families="triangle",
    counting="graphlet",
    side_by_side=False,
    samples=200,
    seed=1,
    pattern="triangle ++-",
)
TWO_FACTIONS = planted.build_factions([15, 15], density=0.5, flip_probability=0.03)
RANDOM_SIGNS = planted.build_factions([15, 15], density=0.5, flip_probability=0.5)
BIPARTITE = signed.from_edges(
    [(u, v, (-1) ** (u + v)) for u, v in itertools.product(range(8), range(8, 16))]
)


def get_finding(network, **settings):
    parameters = replace(PARAMETERS, **settings)
    options = parameters.compare_options | {"progress": False}
    results = {null: signed.compare(network, null, **options) for null in parameters.nulls}
    return describe_finding(parameters, Snapshot(results), "X")


def test_finding_reports_planted_balance_with_its_counts():
    row = signed.compare(TWO_FACTIONS, samples=200, seed=1).table.loc["triangle ++-"]
    assert get_finding(TWO_FACTIONS) == (
        "Under STP exact, X gives evidence of strong balance: the triangle ++− occurs "
        f"{row['observed']} times, where chance gives about {row['mean']:.1f}."
    )


@pytest.mark.parametrize(
    ("network", "settings", "expected"),
    [
        (RANDOM_SIGNS, {}, "no clear evidence of balance: the triangle ++− is not significantly"),
        (TWO_FACTIONS.with_signs(~TWO_FACTIONS.negative), {}, "evidence against balance"),
        (planted.build_factions([6] * 5), {}, "X gives evidence of weak balance"),
        (signed.sb_reversed(), {"null": "sign-shuffle"}, "and the unbalanced −−− is frequent"),
        (TWO_FACTIONS, {"samples": 50}, "Too few samples for a verdict"),
        (planted.build_factions([6]), {}, "No verdict: the network has one sign only."),
        (planted.build_nested(12, 0), {}, "No verdict: the null cannot change this network"),
        (signed.from_matrix(planted.build_noise_correlations()), {}, "No verdict: the weights"),
        (BIPARTITE, {}, "No verdict: X has none of the selected patterns."),
        (BIPARTITE, {"families": "all"}, "of the 6 kinds of square differ significantly"),
        (TWO_FACTIONS, {"families": "squareZ"}, "X gives evidence of balance"),
        (RANDOM_SIGNS, {"families": "squareZ"}, "no clear evidence of balance: none of the 14"),
        (TWO_FACTIONS, {"side_by_side": True}, "agrees: the triangles of X give evidence of"),
        (RANDOM_SIGNS, {"side_by_side": True}, "agrees: the triangles of X give no clear"),
    ],
)
def test_finding_matches_planted_structure(network, settings, expected):
    assert expected in get_finding(network, **settings)


def test_finding_discounts_negligible_effect():
    network = planted.build_factions([200, 200], flip_probability=0.38)
    assert "no clear evidence of balance: the triangle ++− is barely" in get_finding(
        network, null="sign-shuffle"
    )


def test_finding_discounts_result_that_stp_exact_overturns():
    results = {
        null: signed.compare(network, null, **PARAMETERS.compare_options)
        for null, network in [("stp", TWO_FACTIONS), ("stp-exact", RANDOM_SIGNS)]
    }
    finding = describe_finding(replace(PARAMETERS, null="stp"), Snapshot(results), "X")
    assert finding.endswith("looks rare, but STP exact does not confirm it.")
    table = render_table(replace(PARAMETERS, null="stp"), Snapshot(results))
    count = len(results["stp"].overturned_by(results["stp-exact"]))
    assert f"But STP exact overturns {count} of the significant results (†)." in table


def test_finding_reports_unfinished_runs():
    result = signed.compare(TWO_FACTIONS, samples=128, seed=1, families="triangle")
    stopped = Snapshot({"stp-exact": result})
    running = replace(stopped, running_null="stp-exact")
    assert describe_finding(PARAMETERS, running, "X").startswith("Comparing X with")
    assert describe_finding(PARAMETERS, stopped, "X").endswith("(stopped early).")
    assert describe_finding(PARAMETERS, Snapshot(), "X").startswith("No verdict on X")
    assert describe_finding(replace(PARAMETERS, side_by_side=True), stopped, "X") == (
        "The triangles of X give no verdict under rewire, sign shuffle, signed rewire and STP; "
        "evidence of balance under STP exact (stopped early)."
    )


@pytest.mark.slow
def test_guide_notices_match_panel():
    panel = BalancePanel(shown=False)
    panel.guide.start_step(0)
    panel.set_shown(True)
    wait_for_panel(panel)
    shuffled_cells = get_row_cells(panel, "triangle +--")
    assert "The network has no unbalanced triangle." in get_text(panel.table)
    assert shuffled_cells["Compared with chance"] == "rare, against strong balance"
    assert panel.detail.observed_line.x[0] < panel.detail.histogram.x.min() / 2

    panel.guide.start_step(1)
    cells = get_row_cells(wait_for_panel(panel), "triangle +--")
    assert cells["Observed"] == shuffled_cells["Observed"]
    assert cells["Compared with chance"] == "frequent"

    panel.guide.start_step(2)
    wait_for_panel(panel)
    for null in signed.NULLS.values():
        text = find_cell(panel, "triangle +--", null.title).text
        keeps_signed_degrees = null.name in {"signed-rewire", "stp", "stp-exact"}
        assert (text[0], text[-1]) == ("+" if keeps_signed_degrees else "−", "*")
    assert get_text(panel.context.finding) == (
        "The null model matters: the triangles of SB reference give mixed evidence under rewire "
        "and sign shuffle; evidence of balance under signed rewire, STP and STP exact."
    )
    pick_cell(panel, "triangle +++", "Rewire")
    assert panel.guide.step_index == 2


def test_picking_side_by_side_cell_shows_histogram_of_its_null():
    panel = wait_for_panel(BalancePanel(dataset="toy", side_by_side=True, samples=100))
    snapshot = panel.snapshot
    for null in signed.NULLS.values():
        pick_cell(panel, "triangle +--", null.title)
        counts = snapshot.results[null.name].counts["triangle +--"]
        drawn_bars = {count: height for count, height in get_histogram(panel).items() if height}
        assert drawn_bars == counts.value_counts().to_dict()
        assert get_text(panel.detail.heading).endswith(f"against {null.title}")
        assert f"expected {counts.mean():.1f}," in get_text(panel.detail.numbers)
        (tab_stop,) = parse_view(panel.table).select('[data-key][tabindex="0"]')
        assert tab_stop == find_cell(panel, "triangle +--", null.title)
    assert panel.snapshot is snapshot  # so a pick cannot resume a stopped run


def test_details_are_hidden_until_requested():
    panel = wait_for_panel(BalancePanel(dataset="toy", null="stp", samples=100))
    settings = panel.settings

    def list_shown_details():
        views = panel.table, panel.progress, panel.caption, panel.detail.numbers
        text = " ".join(map(get_text, views))
        details = "P family", "Fold", "Formula z", "ormality test", "autocorrelation"
        return [detail for detail in details if detail in text]

    assert list_shown_details() == []
    panel.details_checkbox.value = True
    assert panel.settings == settings
    assert list_shown_details() == ["P family", "Fold", "Formula z", "ormality test"]
    z = signed.exact_triangles(signed.toy(), "stp")["z"]["triangle +--"]
    assert get_row_cells(panel, "triangle +--")["Formula z"] == f"{z:+.1f}"
    wait_for_panel(panel, null="stp-exact")
    assert list_shown_details() == ["P family", "Fold", "ormality test", "autocorrelation"]


def test_terms_are_marked_without_guidance():
    panel = wait_for_panel(BalancePanel(dataset="ec-reference", samples=100, guidance=False))
    views = panel.heading, panel.progress, panel.table, panel.caption
    terms = {term["data-term"] for view in views for term in parse_view(view).select("[data-term]")}
    assert terms >= {
        *("ec", "stp-exact", "graphlet", "motif", "signed-degree", "z", "significant"),
        *("square", "squareX", "squareZ", "balanced", "strong-balance"),
    }


@pytest.mark.parametrize("low", [0, 34_724, 783_730, 123_456_000])
@pytest.mark.parametrize("span", [130, 45_000, 1_770_000, 4_200_000, 3e9])
def test_large_counts_have_at_least_two_ticks(low, span):
    ticks = compute_count_ticks(low, low + span)
    assert low <= ticks[0] < ticks[-1] <= low + span


@pytest.mark.parametrize("low", [-0.5, 9_950, 123_456_000, 98_765_432_000])
@pytest.mark.parametrize("span", [1, 7, 130, 45_000, 3e9])
def test_count_ticks_leave_room_for_their_labels(low, span):
    ticks = compute_count_ticks(low, low + span)
    assert ticks
    for left, right in itertools.pairwise(ticks):
        assert 200 * (right - left) / span > 7.5 * len(f"{right:,.0f}")
