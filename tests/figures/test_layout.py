"""No figure clips its text, whatever the names of the network, its nodes and the null model."""

import functools
import io
import itertools
import warnings
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from matplotlib.text import Text

from explorer import figures, signed, strauss
from explorer.figures import text_fitting

NAMES = {
    "short": "toy",
    "long": "W" * 70 + " and enmities among the villages of the upper valley, 1954 to 1968" * 2,
    "non-ASCII": "Kovács Ελλάδα Москва 社交网络の分析 🙂 $\\oops$",
}
MODEL = strauss.Model(20, theta=2.345, sigma=0.678)


def build_network(name):
    edges = signed.toy().edges().replace({"source": {0: name[:50]}})
    return signed.from_edges(edges.astype({"source": str, "target": str}), name=name)


def compare_under_own_null(name, **options):
    null = replace(signed.NULLS["sign-shuffle"], name=name, title=name)
    return signed.compare(build_network(name), null, samples=100, seed=1, **options)


def draw_overview(name, families, group):
    networks = {name: build_network(name), "sb-reference-large": signed.toy()}
    samples = dict.fromkeys(itertools.product(networks, ["stp", "stp-exact"]), 100)
    table = signed.overview(
        networks, ["stp", "stp-exact"], samples=samples | {(name, "stp"): 40}, seed=1
    )
    return figures.overview_figure(table, families, group=group)


def draw_null_models(name, nulls):
    net = build_network(name)
    samples = {null: signed.randomize(net, null, seed=1) for null in nulls}
    return figures.null_models(net, samples | ({name: net} if nulls else {}))


def draw_chain():
    run = strauss.simulate(MODEL, 0.1234, sweeps=50, seed=1)
    return figures.chain_figure(run.trace, run.adjacency)


def build_periods(name):
    net = build_network(name)
    net = replace(net, node_data={name: np.resize([name, "other"], net.n_nodes).astype(object)})
    net = replace(net, provenance={"series": name})
    return {f"{index} {name[:50]}": net.flip(index) for index in range(3)}


def compare_directed(name, counting):
    net = replace(signed.planted_factions(20, density=0.5), name=name)
    return signed.compare(net, counting=counting, samples=100, seed=1)


def find_partition(name):
    return signed.find_factions(next(iter(build_periods(name).values())), 2)


def compare_own_statistic(name):
    null = replace(signed.NULLS["sign-shuffle"], name=name, title=name)
    return signed.compare_statistic(
        build_network(name),
        lambda net: {name: net.sign[0], "tiny": 1e-30},
        null,
        samples=20,
        seed=1,
    )


def fit_named_graph(name):
    graph = nx.karate_club_graph()
    graph.name = name
    return strauss.fit_model(graph, seed=1)


NAMED_FIGURES = {
    "fit_figure": lambda name: figures.fit_figure(fit_named_graph(name)),
    "goodness_figure": lambda name: figures.goodness_figure(
        fit_named_graph(name).check_goodness(samples=40, seed=1)
    ),
    "faction_network": lambda name: figures.faction_network(find_partition(name), color_by=name),
    "block_matrix": lambda name: figures.block_matrix(find_partition(name), color_by=name),
    "block_matrix, densities": lambda name: figures.block_matrix(
        find_partition(name), densities=True
    ),
    "frustration_scan": lambda name: figures.frustration_scan(find_partition(name)),
    "statistic_histogram": lambda name: figures.statistic_histogram(compare_own_statistic(name)),
    "balance_trend": lambda name: figures.balance_trend(
        signed.compare_periods(build_periods(name), samples=100, seed=1)
    ),
    "period_networks": lambda name: figures.period_networks(build_periods(name), color_by=name),
    "fold_changes, semicycles": lambda name: figures.fold_changes(compare_directed(name, "motif")),
    "fold_changes, triads": lambda name: figures.fold_changes(compare_directed(name, "graphlet")),
    "fold_changes": lambda name: figures.fold_changes(
        compare_under_own_null(name, families="triangle")
    ),
    "fold_changes, all nulls": lambda name: figures.fold_changes(
        *(signed.compare(build_network(name), null, samples=100, seed=1) for null in signed.NULLS)
    ),
    "null_histogram": lambda name: figures.null_histogram(
        compare_under_own_null(name), "triangle ++-"
    ),
    "overview_figure": functools.partial(draw_overview, families=["triangle"], group="null"),
    "overview_figure, by dataset": functools.partial(draw_overview, families=None, group="dataset"),
    "null_models": functools.partial(draw_null_models, nulls=signed.NULLS),
    "null_models, no sample": functools.partial(draw_null_models, nulls=[]),
    "degree_correlation": lambda name: figures.degree_correlation(build_network(name)),
    "degree_distribution": lambda name: figures.degree_distribution(build_network(name)),
}
OTHER_FIGURES = {
    "growth_figure": lambda: figures.growth_figure([signed.grow("node-copying", 30)], 12),
    "growth_figure, start": lambda: figures.growth_figure([signed.grow("edge-copying")], 0),
    "branches_figure": lambda: figures.branches_figure(
        strauss.branches(MODEL), strauss.sweep(MODEL, sweeps=20, burn_in=0, seed=1)
    ),
    "family_figure": lambda: figures.family_figure(
        strauss.branch_family(
            strauss.Model(100 + index, theta=2.05 + index / 10, sigma=index / 4)
            for index in range(7)
        )
    ),
    "phase_figure": lambda: figures.phase_figure(
        [strauss.phase_diagram(50, sigma=sigma) for sigma in (1.25, 0)], strauss.critical_path(50)
    ),
    "consistency_figure": lambda: figures.consistency_figure(
        strauss.self_consistency(MODEL, 0.4), strauss.mean_field(MODEL, 0.4)
    ),
    "backbone_figure": lambda: figures.backbone_figure(
        strauss.backbone(MODEL, 0.1, sweeps=50, seed=1)
    ),
    "chain_figure": draw_chain,
    "landscape_figure": lambda: figures.landscape_figure(
        strauss.mean_field_free_energy(MODEL, 0.4),
        strauss.estimate_free_energy(MODEL, 0.4, sweeps=20, seed=1),
    ),
    "scaling_figure": lambda: figures.scaling_figure(
        strauss.locate_transitions(
            [strauss.Model(8, theta=theta, sigma=0.678) for theta in (0, 2.345)], sweeps=50, seed=1
        )
    ),
}


def assert_text_fits(figure, monkeypatch):
    """Assert that each drawn text and legend is inside `figure`, and that no two titles overlap."""
    boxes = {}
    draw_text = Text.draw

    def draw_and_record(text, renderer):
        draw_text(text, renderer)
        if text.get_visible() and text.get_text():
            boxes[text] = text.get_window_extent(renderer)

    with warnings.catch_warnings(action="error"):  # of a missing glyph, or a collapsed layout
        figure.savefig(io.BytesIO(), format="raw")
        figure.set_layout_engine("none")  # its trial positions are not those of the file
        monkeypatch.setattr(Text, "draw", draw_and_record)
        figure.savefig(io.BytesIO(), format="raw")
    assert boxes
    boxes |= {legend: legend.get_window_extent() for legend in figure.legends}
    clipped = [
        artist
        for artist, box in boxes.items()
        if figure.bbox.padded(1).count_contains(box.corners()) < 4
    ]
    assert clipped == []

    titles = [*figure.texts, *figure.legends]
    for axes in figure.axes:
        titles += [axes.title, axes.xaxis.label, axes.yaxis.label, *axes.get_yticklabels()]
    pairs = itertools.combinations([title for title in titles if title in boxes], 2)
    assert [(a, b) for a, b in pairs if boxes[a].fully_overlaps(boxes[b])] == []


def test_every_figure_is_covered():
    assert {key.partition(",")[0] for key in NAMED_FIGURES | OTHER_FIGURES} == set(figures.__all__)


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES.values(), ids=NAMES)
@pytest.mark.parametrize("draw_figure", NAMED_FIGURES.values(), ids=NAMED_FIGURES)
def test_figure_fits_user_names(draw_figure, name, monkeypatch):
    assert_text_fits(draw_figure(name), monkeypatch)


@pytest.mark.slow
@pytest.mark.parametrize("draw_figure", OTHER_FIGURES.values(), ids=OTHER_FIGURES)
def test_figure_fits_its_labels(draw_figure, monkeypatch):
    assert_text_fits(draw_figure(), monkeypatch)


def test_figure_displays_with_escaped_text_alternative():
    bundle = figures.degree_distribution(build_network('"<b>'))._repr_mimebundle_()
    assert 'alt="Figure; &#34;&lt;b&gt;; Nodes; Degree"' in bundle["text/html"]
    assert bundle["image/png"] in bundle["text/html"]


def test_fit_text_wraps_without_loss():
    name = NAMES["long"]
    fitted = text_fitting.fit_text(name, 2, 10)
    assert fitted.width <= 2
    assert "\n" in fitted.text
    assert "".join(fitted.text.split()) == "".join(name.split())


def test_fit_text_substitutes_only_characters_that_no_font_has(monkeypatch):
    monkeypatch.setattr(text_fitting, "_FALLBACK_FAMILIES", ("Not installed",))
    assert text_fitting.fit_text("Ж⌖", 2, 10).text == "Ж[U+2316]"
    monkeypatch.setattr(text_fitting, "_FALLBACK_FAMILIES", ("STIXGeneral",))  # in matplotlib
    assert text_fitting.fit_text("Ж⌖", 2, 10).text == "Ж⌖"


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES.values(), ids=NAMES)
def test_trend_fits_first_label_of_many_periods(name, monkeypatch):
    periods = {f"{index} {name[:50]}": signed.toy().flip(index) for index in range(12)}
    table = signed.compare_periods(periods, samples=100, seed=1)
    assert_text_fits(figures.balance_trend(table), monkeypatch)
