import contextlib

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from explorer import signed, strauss
from explorer.panels import Dashboard, FitPanel, StraussPanel
from explorer.panels.framework import widgets
from explorer.panels.strauss.landscape_captions import describe_goodness
from tests.support.panel_exports import run_generated_code
from tests.support.strauss_panel import extract_text
from tests.support.waiting import wait_for_panel


def create_network(graph, name="club"):
    return signed.from_matrix(nx.to_numpy_array(graph, weight=None), name=name)


@pytest.mark.parametrize("method", ["mle", "mple"])
def test_card_shows_numbers_of_its_code(panel, method, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    view = wait_for_panel(panel, graph="florentine", method=method, seed=3).fit_view
    namespace = run_generated_code(panel)
    fit = namespace["fit"]
    assert fit.attrs["method"] == method
    assert f"{fit.theta:.3f}" in view.table.value
    assert f"{fit.alpha_error:.3f}" in view.table.value
    pd.testing.assert_frame_equal(namespace["goodness"], view.result.goodness)

    fit_plots, goodness_plots = view.plots
    assert (fit_plots.estimate_point.x[0], fit_plots.estimate_point.y[0]) == (fit.alpha, fit.theta)
    assert fit_plots.observed_point.x.tolist() == [20 / 120]
    assert goodness_plots.plots["degree"].observed_line.y[:7].tolist() == [1, 4, 2, 6, 2, 0, 1]
    assert "Florentine" in panel.generate_methods().paragraph


def test_karate_club_lies_between_well_and_top(panel):
    view = wait_for_panel(panel, graph="karate").fit_view
    assert "The fit is degenerate" in extract_text(view.verdict.value)
    assert view.table.value.count("none") == 4
    plots = view.plots[0]
    p, heights = plots.curve_line.x, plots.curve_line.y
    observed_p = plots.observed_point.x[0]
    assert heights[p < observed_p].min() < plots.observed_point.y[0] < heights[p > observed_p].max()

    view.apply_button.click()
    settings = panel.settings
    assert (settings["n"], settings["sigma"], settings["view"]) == (34, 0, "landscape")
    assert settings["alpha"] == pytest.approx(view.result.fit.alpha, abs=1e-4)


def test_estimate_beyond_sliders_is_not_offered(panel):
    view = wait_for_panel(panel, graph=nx.gnp_random_graph(9, 0.5, seed=1)).fit_view
    assert view.result
    assert view.apply_button.disabled
    assert "beyond the sliders" in view.apply_button.description


@pytest.mark.parametrize(
    ("graph", "message"),
    [(nx.cycle_graph(8), "no triangle"), (nx.cycle_graph(501), "at most 500 nodes")],
)
def test_refusal_shows_in_card_until_next_choice(panel, graph, message):
    wait_for_panel(panel, graph="florentine")
    view = wait_for_panel(panel, graph=graph).fit_view
    assert message in view.status.value
    assert view.result is None
    assert not wait_for_panel(panel, graph="none").fit_view.status.value


def test_download_without_fit_says_where_to_choose(panel):
    downloads = {download.title: download for download in panel.list_downloads()}
    with pytest.raises(ValueError, match="Choose a network"):
        downloads["Table: fit"].create_result()


def test_user_network_is_offered_refitted_and_left_out_of_links(quick_settings):
    dashboard = Dashboard()
    try:
        dashboard.restore("tab=strauss&strauss.graph=karate&strauss.playing=0")
        panel, store = (
            wait_for_panel(dashboard["strauss"], **quick_settings),
            dashboard.dataset_store,
        )
        karate_result = panel.fit_view.result
        name = store.set_user_network(create_network(nx.gnp_random_graph(20, 0.3, seed=1)))
        assert wait_for_panel(panel).fit_view.result is karate_result
        assert "strauss.graph=karate" in dashboard.state

        wait_for_panel(panel, graph=name)
        assert "strauss.graph" not in dashboard.state
        assert "left_out=network" in dashboard.state
        graph = nx.gnp_random_graph(25, 0.3, seed=2)
        store.set_user_network(create_network(graph))
        fit = wait_for_panel(panel).fit_view.result.fit
        np.testing.assert_array_equal(
            fit.table.estimate, strauss.fit_model(graph, seed=1).table.estimate
        )

        store.remove_user_network(name)
        assert wait_for_panel(panel).settings["graph"] == "none"
        assert panel.fit_view.result is None
    finally:
        dashboard.close()


def test_downloads_are_named_after_fit_and_not_sliders(panel):
    wait_for_panel(panel, graph="karate", method="mple", seed=2)
    for download in panel.list_downloads()[-4:]:
        parts = download.list_name_parts(download.create_result())
        assert parts == ["strauss", "karate", "mple", "seed-2"]


def test_fit_panel_has_only_the_fit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with contextlib.closing(FitPanel(graph="florentine", seed=2)) as panel:
        wait_for_panel(panel)
        namespace = run_generated_code(panel)
        assert namespace["fit"].alpha == panel.fit_view.result.fit.alpha
        assert "loop" not in namespace
        assert "Florentine" in panel.generate_methods().paragraph


def test_lesson_panel_hides_card_until_it_has_a_graph(quick_settings):
    with contextlib.closing(StraussPanel(guidance=False, **quick_settings)) as panel:
        assert widgets.is_hidden(wait_for_panel(panel).fit_view.widget)
        assert not widgets.is_hidden(wait_for_panel(panel, graph="karate").fit_view.widget)


def test_goodness_caption_ignores_empty_bins_and_gives_mean_links():
    table = pd.DataFrame(
        [
            ("degree", 1, 4, 0, 0, 0),
            ("degree", 2, 0, 0, 0, 0),
            ("degree", 3, 0, 4, 4, 4),
            ("distance", 1, 2, 6, 6, 6),
            ("distance", np.inf, 0, 0, 0, 0),
        ],
        columns=["statistic", "value", "observed", "mean", "low", "high"],
    )
    table.attrs["samples"] = 200
    assert describe_goodness(table) == (
        "This network has 2 links, and 200 simulated networks have 6 on average. "
        "Its counts are outside the shaded band at 3 of the 3 values that occur."
    )
