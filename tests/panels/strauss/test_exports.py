import io
import json
import re
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from explorer import export, strauss
from explorer.panels import StraussPanel
from tests.support.panel_exports import run_generated_code
from tests.support.strauss_panel import extract_text
from tests.support.waiting import wait_for_panel

NODE_COUNT = 12
DOWNLOAD_SETTINGS = [
    {},
    pytest.param({"theta": 0, "sigma": 0, "quantity": "p"}, marks=pytest.mark.slow),
]


def create_downloads(panel, kind, settings):
    """Apply `settings`, run one live sweep, and return the results of one kind by title."""
    wait_for_panel(panel, graph="florentine", n=NODE_COUNT, **settings)
    panel.live_view.step_button.click()
    wait_for_panel(panel)
    prefix = f"{kind}: "
    return {
        download.title.removeprefix(prefix): download.create_result()
        for download in panel.list_downloads()
        if download.title.startswith(prefix)
    }


def compute_expected_tables(panel):
    parameters = panel.get_parameters()
    model = parameters.model
    alpha = parameters.alpha
    loop = panel.branches_view.hysteresis_view.loop
    run_options = {"sweeps": 100, "burn_in": 100, "seed": 1}
    fit = strauss.fit_model("florentine", seed=1)
    return {
        "branches": strauss.branches(model),
        "Metropolis by replica": loop,
        "Metropolis averages": strauss.loop_summary(loop),
        "jumps": strauss.jumps(loop),
        "roots": strauss.mean_field(model, alpha),
        "empty and full starts": strauss.compare_starts(model, alpha, **run_options).table,
        "self-consistency": strauss.self_consistency(model, alpha),
        "effect of sigma": strauss.branch_family([model]),
        "phase diagram": strauss.phase_diagram(model.n, sigma=model.sigma),
        "critical points": strauss.critical_path(model.n),
        "backbone": strauss.backbone(model, alpha, **run_options),
        "free energy, simulated": strauss.estimate_free_energy(model, alpha, seed=1),
        "free energy, mean field": strauss.mean_field_free_energy(model, alpha),
        "transition": strauss.locate_transitions([model], seed=1),
        "live trace": panel.live_view.frame.trace,
        "fit": fit.table,
        "goodness of fit": fit.check_goodness(seed=1),
    }


@pytest.mark.parametrize(
    ("view_name", "mark_name", "coordinate", "variable", "columns"),
    [
        ("consistency", "curve_line", "y", "crossing", ["right_side"]),
        pytest.param("pins", "stable_lines", "x", "family", ["alpha"], marks=pytest.mark.slow),
        pytest.param(
            "phases",
            "current_region",
            "x",
            "regions",
            ["alpha_low", "alpha_high"],
            marks=pytest.mark.slow,
        ),
        ("backbone", "simulated_points", "x", "links", ["cost"]),
    ],
)
def test_generated_code_reproduces_plotted_data(
    panel, view_name, mark_name, coordinate, variable, columns, *, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    wait_for_panel(
        panel, view=view_name, theta=1.8, sigma=0.7, n=30, seed=5, disorder_seed=3, pins="50_2_0"
    )
    namespace = run_generated_code(panel)

    branches_view = panel.branches_view
    loop = branches_view.hysteresis_view.loop
    pd.testing.assert_frame_equal(namespace["loop"], loop, check_exact=True)
    np.testing.assert_array_equal(branches_view.stable_line.x.ravel(), namespace["curve"].alpha)
    assert f"{namespace['roots'].q[0]:.5f}" in panel.metastability_view.table.value

    view = panel.get_side_view(view_name)
    plotted = getattr(getattr(view, mark_name), coordinate)
    table = namespace[variable][0] if variable == "regions" else namespace[variable]
    assert np.size(plotted) > 40
    assert np.isin(plotted, table[columns]).all()

    output = capsys.readouterr().out
    assert "..." not in output
    assert extract_text(panel.metastability_view.verdict.value) in output
    assert strauss.loop_summary(loop).to_string() in output
    printed = np.array(re.findall(r"\d+\.?\d*(?:e-\d+)?", output), float)
    displayed = (panel.metastability_view.table, branches_view.hysteresis_view.widget, view.note)
    text = " ".join(extract_text(widget.value.replace("<td>", " <td>")) for widget in displayed)
    numbers = re.findall(r"(\d+\.(\d+))(%?)", text)
    assert len(numbers) > 15
    for number, decimals, percent in numbers:
        differences = abs(printed * (100 if percent else 1) - float(number))
        # Half of the last displayed digit, and half of the last printed one.
        assert differences.min() <= 0.5 * 10.0 ** -len(decimals) + 0.5e-6 * (
            100 if percent else 1
        ), number
    assert [path.read_bytes()[:4] for path in tmp_path.glob("strauss-*.pdf")] == [b"%PDF"] * 2


def test_methods_describe_only_finished_simulations(panel):
    paragraph, bibtex = panel.generate_methods()
    assert "N = 50 nodes" in paragraph
    assert "the empty and the full graph" in paragraph
    assert "each link was present" not in paragraph
    assert "Babaee" in bibtex
    with panel.context.lock:  # blocks all drawing
        panel.apply(n=20, view="backbone")
        assert "Metropolis" not in panel.generate_methods().paragraph
    paragraph = wait_for_panel(panel).generate_methods().paragraph
    assert "N = 20 nodes" in paragraph
    assert "each link was present" in paragraph


def test_file_name_parts_carry_model_and_seeds():
    panel = StraussPanel(shown=False, theta=-0.5, seed=4, disorder_seed=3)
    assert panel.list_file_name_parts() == [
        "strauss",
        "n-50",
        "theta-minus-0.5",
        "sigma-1",
        "alpha-0.15",
        "seed-4",
        "disorder-seed-3",
    ]


@pytest.mark.parametrize("settings", DOWNLOAD_SETTINGS, ids=str)
def test_table_downloads_round_trip_through_csv(panel, settings):
    tables = create_downloads(panel, "Table", settings)
    expected_tables = compute_expected_tables(panel)
    assert list(tables) == list(expected_tables)
    for title, table in tables.items():
        assert table.attrs["model"] == "strauss"
        saved = pd.read_csv(io.BytesIO(export.to_bytes(table, "csv")))
        expected = expected_tables[title]
        pd.testing.assert_frame_equal(
            saved[expected.columns], expected, check_dtype=False, rtol=1e-12, atol=1e-15, obj=title
        )
        assert (saved["meta_model"] == "strauss").all()


@pytest.mark.slow
@pytest.mark.parametrize("settings", DOWNLOAD_SETTINGS, ids=str)
def test_figure_downloads_plot_tables_and_record_settings(panel, settings):
    figures = create_downloads(panel, "Figure", settings)
    tables = compute_expected_tables(panel)
    quantity = panel.settings["quantity"]
    expected_y_values = {
        "branches and Metropolis": tables["branches"][quantity],
        "effect of sigma": tables["effect of sigma"][quantity],
        "phase diagram": tables["critical points"].theta,
        "self-consistency": tables["self-consistency"].right_side,
        "backbone": tables["backbone"].simulated,
        "free energy": tables["free energy, simulated"].free_energy,
        "live network": tables["live trace"][quantity],
        "fit": tables["fit"].estimate[:1],
        "goodness of fit": tables["goodness of fit"].query("statistic == 'degree'").observed,
    }
    assert list(figures) == list(expected_y_values)
    for title, figure in figures.items():
        y_values = np.concatenate([line.get_ydata() for line in figure.axes[0].lines])
        assert np.isin(expected_y_values[title], y_values.astype(float)).all(), title
        assert figure.attrs["model"] == "strauss"
        svg = ElementTree.fromstring(export.to_bytes(figure, "svg"))
        metadata = json.loads(svg.findtext(".//{http://purl.org/dc/elements/1.1/}description"))
        assert metadata.items() >= figure.attrs.items()


@pytest.mark.parametrize("settings", DOWNLOAD_SETTINGS, ids=str)
def test_network_download_round_trips_through_graphml_and_csv(panel, settings):
    [network] = create_downloads(panel, "Network", settings).values()
    assert network.attrs["model"] == "strauss"
    from_graphml = nx.parse_graphml(export.to_bytes(network, "graphml"), int)
    assert from_graphml.graph["model"] == "strauss"

    edges = pd.read_csv(io.BytesIO(export.to_bytes(network, "csv")))
    assert (edges["meta_model"] == "strauss").all()
    from_csv = nx.empty_graph(NODE_COUNT)
    from_csv.add_edges_from(edges[["source", "target"]].dropna().to_numpy(int))

    for graph in (from_graphml, from_csv):
        adjacency = nx.to_numpy_array(graph, range(NODE_COUNT), dtype=bool)
        np.testing.assert_array_equal(adjacency, panel.live_view.frame.adjacency)
