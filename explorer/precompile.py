"""Compiling every kernel, and computing the default views, ahead of time."""

import contextlib
import io
from pathlib import Path

import ipywidgets
import nbformat
import numpy as np

from explorer import signed, strauss
from explorer.core.stop import Stop
from explorer.panels.dashboard import TABS
from explorer.panels.framework.panel import Panel
from explorer.panels.strauss.panel import StraussPanel
from explorer.server.notebook_files import list_lessons
from explorer.signed.nulls.hash_swaps import swap_in_hash_set
from explorer.strauss.fitting.fit_chain import MIN_SPARSE_NODES, FitChain

_UNSHARED_LESSON = "5-your-own-network"  # the results for a user's network are not shared
_PANEL_TIMEOUT_SECONDS = 3600


def prepare_class() -> None:
    """Compile the kernels, and store the results of the tabs' defaults, guides and lessons.

    It downloads nothing: a lesson uses a generated network in place of a missing dataset.
    """
    compile_kernels()
    panels = [panel_class() for panel_class in TABS.values()]
    panels += [
        panel_class(**step.settings)
        for panel_class in TABS.values()
        for step in panel_class.guide_steps + panel_class.directed_guide_steps
    ]
    for lesson in list_lessons():
        if lesson.stem != _UNSHARED_LESSON:
            panels += _run_lesson(lesson)
    for panel in panels:
        if isinstance(panel, StraussPanel):
            panel.apply(playing=False)
    for panel in panels:
        with contextlib.closing(panel):
            _wait_for_views(panel)


def _run_lesson(path: Path) -> list[Panel]:
    """Run the code of a lesson, and return the panels that it creates."""
    widgets: list[ipywidgets.Widget] = []
    namespace: dict[str, object] = {}
    ipywidgets.Widget.on_widget_constructed(widgets.append)
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            for cell in nbformat.read(path, as_version=4).cells:  # type: ignore[no-untyped-call]
                if cell.cell_type == "code":
                    exec(cell.source, namespace)
    finally:
        ipywidgets.Widget.on_widget_constructed(None)
    return [widget for widget in widgets if isinstance(widget, Panel)]


def _wait_for_views(panel: Panel) -> None:
    panel.wait(_PANEL_TIMEOUT_SECONDS)
    if isinstance(panel, StraussPanel):
        for _title, view in panel.controls["view"].options:
            panel.apply(view=view)
            panel.wait(_PANEL_TIMEOUT_SECONDS)


def compile_kernels() -> None:
    """Run each feature once on a tiny input, which fills numba's disk cache."""
    _compile_signed_kernels()
    _compile_strauss_kernels()


def _compile_signed_kernels() -> None:
    signed.sb_rewired(30)
    signed.node_copying(30)
    signed.layout(signed.ec_reference(30))
    net = signed.toy().flip(0)
    for null in signed.NULLS:
        signed.compare(net, null, samples=1, seed=1, progress=False)
    signed.instances(signed.load("toy-directed", directed=True), "030T +0 +0 0+")
    signed.compare(signed.planted_factions(9), "sign-shuffle", samples=1, progress=False)
    signed.census(net, families="triangle")
    signed.exact_triangles(net)
    signed.find_factions(net)
    signed.compare_nodes(net, samples=1, progress=False)
    signed.instances(net, "triangle +--")
    signed.instances(net, "square ++--")
    _compile_specialized_kernels()


def _compile_specialized_kernels() -> None:
    """Run the kernels that only a dense or a large network selects."""
    dense = signed.from_observations(np.random.default_rng(1).normal(size=(50, 150)))
    signed.census(dense)
    signed.census(dense, families="triangle")
    signed.randomize(dense, "stp-exact", seed=1)
    signed.compare(signed.sb_reference(3000), "sign-shuffle", samples=256, progress=False)
    for node_count in 10_000, 300_000:  # rewiring in hash sets of 16-bit and of 32-bit tags
        endpoints = np.arange(node_count - 4, node_count, dtype=np.int32)
        counts = np.zeros(2, np.int64)
        swap_in_hash_set(endpoints, 0, 1, counts, np.ones(4, np.uint64), Stop())


def _compile_strauss_kernels() -> None:
    for node_count in 6, 70:  # adjacency rows of one word, and of several
        model = strauss.Model(node_count)
        strauss.sweep(model, [0.1], replicas=1, sweeps=10, burn_in=1, seed=1)
        strauss.simulate(model, 0.1, sweeps=10, burn_in=1, seed=1)
    strauss.mean_field(model, 0.1)
    strauss.branches(strauss.Model())
    strauss.critical_point()
    strauss.mean_field_free_energy(model, 0.1)
    strauss.estimate_free_energy(strauss.Model(4), 0.1, runs=4, seed=1, progress=False)
    fit = strauss.fit_model("florentine", sweeps=1000, seed=1, progress=False)
    fit.check_goodness(samples=40, seed=1, progress=False)
    FitChain(strauss.Model(MIN_SPARSE_NODES, theta=5, sigma=0)).record_scores(
        0, 1, Stop(), np.zeros(1)
    )
