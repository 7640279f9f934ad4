"""The Null models tab on directed networks, and on correlations of raw observations."""

import re
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from explorer import export, signed
from explorer.panels import NullModelsPanel
from explorer.panels.dashboard import Dashboard
from explorer.panels.framework.widgets import is_hidden
from explorer.panels.nulls.finding import describe_finding
from explorer.panels.nulls.tasks import count_degrees
from explorer.panels.nulls.verdicts import Verdict
from explorer.presentation.outcomes import Outcome
from tests.panels.nulls_actions import get_text, list_edge_keys, render_pixels, send_event
from tests.support.panel_exports import save_download
from tests.support.waiting import wait_for_panel

TOY = signed.load("toy-directed", directed=True)


@pytest.fixture(scope="module")
def toy_panel():
    with closing(wait_for_panel(NullModelsPanel(dataset="toy-directed"))) as panel:
        yield panel


def list_outcomes(panel):
    return {null: verdict.outcome for null, verdict in panel.sample_grid.verdicts.items()}


def pick_edge(panel, row):
    send_event(panel.sample_grid.original, "pick", list_edge_keys(panel)[row])
    return wait_for_panel(panel).sampling_state.net


def create_correlations(factor_weight):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(40, 12)) + factor_weight * np.outer(rng.normal(size=40), [1, -1] * 6)
    return signed.from_observations(pd.DataFrame(values), threshold=0.1)


def test_count_degrees_counts_mutual_ties_of_one_sign():
    signs = {(u, v): sign for u, v, sign in TOY.edges().itertuples(index=False)}
    degrees = count_degrees(TOY)
    for name, sign in ("positive", 1), ("negative", -1):
        expected = [
            sum(signs.get((u, v)) == signs.get((v, u)) == sign for v in range(9)) for u in range(9)
        ]
        assert degrees[f"{name}_mutual"].tolist() == expected
        assert any(expected)


def test_directed_toy_has_card_for_each_directed_null(toy_panel):
    grid = toy_panel.sample_grid
    assert list(grid.drawings) == list(signed.DIRECTED_NULLS)
    assert len(grid.children) == 3 + len(signed.DIRECTED_NULLS)
    assert get_text(grid.original, ".te-degrees") == "Node 5: in 2+ 3−, out 2+ 2−, mutual 1+ 1−"


def test_directed_cards_draw_changed_arcs_thick():
    changed_nulls = set()  # on so small a network, one sample can equal it
    with closing(NullModelsPanel(dataset="toy-directed")) as panel:
        for seed in 1, 2, 3:
            for null, drawing in wait_for_panel(panel, seed=seed).sample_grid.drawings.items():
                changed_count = signed.randomize(TOY, null, seed=seed).find_changed_edges(TOY).sum()
                assert drawing.value.count('stroke-width="2.9"') == changed_count
                if changed_count:
                    changed_nulls.add(null)
    assert changed_nulls == set(signed.DIRECTED_NULLS)


def test_degrees_are_marked_only_where_null_does_not_keep_them(toy_panel):
    marked = {null: set() for null in signed.DIRECTED_NULLS}
    for node in [*range(9), 5]:
        send_event(toy_panel.sample_grid.original, "pick", f"node-{node}")
        for null, drawing in toy_panel.sample_grid.drawings.items():
            marks = BeautifulSoup(drawing.value, "html.parser").select(".te-degrees mark")
            marked[null] |= {mark.parent.text.split()[0] for mark in marks}
    assert marked["sign-shuffle"] == {"in", "out", "mutual"}
    assert marked["stp-in-out"] == {"mutual"}
    assert marked["stp-exact"] == set()


def test_key_groups_semicycle_counts_by_theory(toy_panel):
    soup = BeautifulSoup(toy_panel.sample_grid.triangle_key.value, "html.parser")
    counts = signed.census(TOY, counting="motif")
    titles = [["Neither", "Only status"], ["Only balance", "Both"]]
    for name, pattern in signed.SEMICYCLES.items():
        cell = soup.select_one(f'[data-tip^="{name.replace("-", "−")}:"]')
        assert int(cell.b.text) == counts[name]
        assert cell.parent["aria-label"] == titles[pattern.balanced][pattern.status_consistent]


def test_stp_card_says_that_stp_exact_does_not_confirm_it(toy_panel):
    assert [toy_panel.tests[null].theory for null in ("stp", "stp-exact")] == ["balance", "neither"]
    assert "STP exact does not confirm it" in get_text(toy_panel.sample_grid.tests["stp"])


def test_downloads_hold_directed_samples_and_semicycles(toy_panel):
    table = pd.read_csv(save_download(toy_panel, "STP in-out sample")["csv"], comment="#")
    expected = signed.randomize(TOY, "stp-in-out", seed=1).edges()
    assert table[list(expected)].to_numpy().tolist() == expected.to_numpy().tolist()
    files = save_download(toy_panel, "Semicycle z-scores")
    assert set(pd.read_csv(files["csv"], comment="#")["pattern"]) == set(signed.SEMICYCLES)
    assert len(pd.read_csv(save_download(toy_panel, "STP probabilities")["csv"], comment="#")) == 25
    assert toy_panel.list_file_name_parts() == ["toy-directed", "directed", "seed-1"]
    assert "semicycles" in str(toy_panel.generate_methods())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("dataset", "outcome", "ending"),
    [
        ("factions", Outcome.BALANCE, "all 4 null models find evidence of balance."),
        ("hierarchy", Outcome.STATUS, "STP and STP exact keep those, and cannot confirm it."),
    ],
)
def test_planted_network_gets_its_theory(dataset, outcome, ending):
    panel = wait_for_panel(NullModelsPanel(dataset=dataset))
    assert list_outcomes(panel) == dict.fromkeys(signed.DIRECTED_NULLS, outcome)
    assert get_text(panel.context.finding).endswith(ending)
    assert ("all 4" in get_text(panel.context.finding)) == (outcome is Outcome.BALANCE)
    assert not panel.sampling_state.subgraph.is_whole_network


@pytest.mark.slow
def test_random_signs_get_neither_theory():
    panel = wait_for_panel(NullModelsPanel(dataset=signed.planted_factions(40, noise=0.5)))
    assert get_text(panel.context.finding).endswith(
        "all 4 null models find no clear evidence of balance or status."
    )


def test_describe_finding_counts_semicycles_and_names_focused_null():
    counts = {"030T +0 +0 0+": 1000, "030C +0 +0 +0": 30, "030T +0 +0 0-": 4}
    verdicts = {"stp-in-out": Verdict(Outcome.STATUS, "", is_from_degrees=True)}
    finding = describe_finding(
        counts, verdicts, focus="stp-in-out", is_correlation=False, nulls=signed.DIRECTED_NULLS
    )
    assert finding.sentence == (
        "Of 1,034 semicycles, balance allows 1,030 and status 1,000. Against shuffled signs that "
        "is evidence of status, mainly in the signed degrees. STP in-out keeps those, and cannot "
        "confirm it."
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"dataset": "toy-directed", "flips": "d3.12", "moves": 2},
        {"dataset": "factions", "node": "7"},
        {"dataset": create_correlations(0.4), "moves": 1},
    ],
    ids=["flips", "neighborhood", "observations"],
)
def test_generated_code_reproduces_view(settings, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    panel = wait_for_panel(NullModelsPanel(**settings))
    namespace = {"net": settings["dataset"]}
    exec(panel.generate_code(), namespace)
    output = capsys.readouterr().out
    for null in panel.nulls:
        assert namespace["samples"][null] == panel.samples[null].step.network != namespace["net"]
        assert repr(panel.tests[null]) in output
        for count in re.findall(r"Only \w+: ([\d,]+), ", get_text(panel.sample_grid.tests[null])):
            assert re.search(rf"(True|False) +{count.replace(',', '')} ", output)
    expected_figure = panel.list_downloads()[0].create_result()
    export.to_bytes(expected_figure, "pdf")  # as the code did, since each draw refines the layout
    assert render_pixels(namespace["figure"]) == render_pixels(expected_figure)


@pytest.mark.slow
def test_switch_sets_flips_aside_and_their_dataset_restores_them():
    with closing(Dashboard("tab=nulls&dataset=toy-directed")) as dashboard:
        panel, balance = wait_for_panel(dashboard["nulls"]), dashboard["balance"]
        stale_key = list_edge_keys(panel)[0]
        pick_edge(panel, 3)
        assert pick_edge(panel, 12) == TOY.flip(3, 12)
        assert (balance.selected_name, balance.uses_direction) == ("toy-directed~d3.12", True)

        panel.controls["directed"].value = False
        edges = signed.load("toy-directed")
        assert wait_for_panel(panel).sampling_state.net == edges
        assert list(panel.tests.keys() ^ signed.NULLS.keys()) == []
        assert "“Directed toy, 2 arcs flipped”" in dashboard.dataset_store.notice.value
        send_event(panel.sample_grid.original, "pick", stale_key)
        assert pick_edge(panel, 3) == edges.flip(3)
        assert (balance.selected_name, balance.uses_direction) == ("toy-directed~3", False)

        panel.controls["directed"].value = True
        assert wait_for_panel(panel).sampling_state.net == TOY
        panel.controls["dataset"].value = "toy-directed~3"
        assert wait_for_panel(panel).sampling_state.net == edges.flip(3)
        balance.controls["dataset"].value = "toy-directed~d3.12"
        assert wait_for_panel(panel).sampling_state.net == TOY.flip(3, 12)
        panel.toolbar.undo_button.click()
        assert wait_for_panel(panel).sampling_state.net == TOY.flip(3)
        panel.controls["dataset"].value = "toy"
        assert wait_for_panel(panel).sampling_state.net == signed.toy()
        assert is_hidden(panel.controls["directed"])


@pytest.mark.parametrize(
    "settings",
    [
        {"dataset": "toy-directed", "flips": "3", "directed": True},
        {"dataset": "toy-directed", "flips": "d3", "directed": False},
        {"dataset": "toy", "flips": "d3"},
    ],
)
def test_flips_of_other_kind_are_rejected(settings):
    with pytest.raises(ValueError, match=r"flips='d?3'"):
        NullModelsPanel(shown=False).apply(**settings)


def test_focus_offers_only_nulls_that_apply():
    panel = NullModelsPanel(focus="stp-in-out", dataset="toy-directed", shown=False)
    assert [name for _, name in panel.controls["focus"].options] == ["all", *signed.DIRECTED_NULLS]
    panel.apply(directed=False)
    assert panel.settings["focus"] == "all"
    assert get_text(panel.null_notice) == (
        "STP in-out does not apply without direction, so this tab now shows all that do."
    )
    panel.apply(focus="stp")
    assert not panel.null_notice.value
    panel.apply(directed=True)
    assert panel.settings["focus"] == "stp"
    with pytest.raises(ValueError, match="focus"):
        panel.apply(focus="rewire")


@pytest.mark.parametrize(
    "settings",
    [
        {"flips": "d3.12", "focus": "stp-in-out"},
        {"flips": "3", "focus": "rewire"},
        {"directed": False},
    ],
    ids=str,
)
def test_link_restores_direction_flips_and_focus(settings):
    with closing(Dashboard("tab=growth")) as first, closing(Dashboard("tab=growth")) as second:
        first["nulls"].apply(dataset="toy-directed", **settings)
        assert first["nulls"].settings.items() >= settings.items()
        assert second.restore(first.state) == []
        assert second["nulls"].settings == first["nulls"].settings


@pytest.mark.slow
def test_plain_panel_shuffles_directed_network():
    panel = wait_for_panel(NullModelsPanel(dataset="toy-directed", plain=True))
    assert not panel.status.errors
    assert "semicycles" in get_text(panel.sample_grid.tests["sign-shuffle"])
    assert "Changed arrows" in panel.sample_grid.drawings["sign-shuffle"].value


@pytest.mark.slow
@pytest.mark.parametrize(
    ("factor_weight", "outcome"), [(1, Outcome.BALANCE), (0, Outcome.INSUFFICIENT)]
)
def test_only_permutation_judges_observations(factor_weight, outcome):
    panel = wait_for_panel(NullModelsPanel(dataset=create_correlations(factor_weight)))
    no_verdicts = dict.fromkeys(signed.NULLS, Outcome.NO_VERDICT)
    assert list_outcomes(panel) == no_verdicts | {"permutation": outcome}
    assert get_text(panel.context.finding).endswith(f"is a test: it finds {outcome}.")

    pick_edge(panel, 0)  # an edited network has no observations
    assert list_outcomes(panel) == no_verdicts
    assert list(panel.sample_grid.tests) == list(signed.NULLS)
    assert "flipped signs no longer come from the observations" in get_text(panel.context.finding)
    panel.toolbar.undo_button.click()
    assert list_outcomes(wait_for_panel(panel))["permutation"] == outcome
