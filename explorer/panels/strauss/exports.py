"""The panel's downloads, and their file names."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from explorer import export, figures, signed, strauss
from explorer.panels.framework.export_bar import Download
from explorer.panels.strauss import tasks
from explorer.panels.strauss.fit_tasks import FitResult
from explorer.panels.strauss.live_chain import Frame
from explorer.panels.strauss.parameters import Parameters
from explorer.signed.network import SignedNetwork

type _ResultFactory = Callable[[Parameters], Any]

_LOOP_TITLES = (
    "Figure: branches and Metropolis",
    "Table: Metropolis by replica",
    "Table: Metropolis averages",
    "Table: jumps",
)


def list_downloads(
    get_parameters: Callable[[], Parameters],
    get_loop: Callable[[], pd.DataFrame | None],
    get_frame: Callable[[], Frame | None],
    is_loop_running: Callable[[], bool],
) -> list[Download]:
    """Return the panel's downloads. All but the loop and the frame are quick to recompute.

    Parameters
    ----------
    get_parameters : callable
        Returns the current parameters.
    get_loop : callable
        Returns the displayed hysteresis loop, which may be incomplete, or None.
    get_frame : callable
        Returns the displayed frame of the live chain, or None.
    is_loop_running : callable
        Returns whether the hysteresis loop is being simulated.
    """

    def require_loop() -> pd.DataFrame:
        loop = get_loop()
        if loop is None or loop.attrs["done"] < 1:
            raise ValueError("The Metropolis loop is still running. Save it when it has ended.")
        return loop

    def require_frame() -> Frame:
        frame = get_frame()
        if frame is None:
            raise ValueError("The live network has not started yet.")
        return frame

    def create_download(title: str, formats: Sequence[str], factory: _ResultFactory) -> Download:
        def is_pending() -> bool:
            return title in _LOOP_TITLES and is_loop_running()

        return Download(title, formats, lambda: factory(get_parameters()), is_pending)

    groups: list[tuple[str, Sequence[str], Mapping[str, _ResultFactory]]] = [
        ("Figure", export.FIGURE_FORMATS, _list_figure_factories(require_loop, require_frame)),
        ("Table", export.TABLE_FORMATS, _list_table_factories(require_loop, require_frame)),
        (
            "Network",
            export.NETWORK_FORMATS,
            {"live network": lambda _: _create_live_network(require_frame())},
        ),
    ]
    return [
        create_download(f"{kind}: {title}", formats, factory)
        for kind, formats, factories in groups
        for title, factory in factories.items()
    ]


def list_fit_downloads(
    get_result: Callable[[], FitResult | None], is_running: Callable[[], bool]
) -> list[Download]:
    """Return the downloads of the displayed fit."""

    def require_result() -> tuple[strauss.Fit, pd.DataFrame]:
        result = get_result()
        if result is None or result.goodness is None:
            raise ValueError("There is no fit. Choose a network to fit.")
        return result.fit, result.goodness

    downloads: list[tuple[str, Sequence[str], Callable[[], Any]]] = [
        ("Figure: fit", export.FIGURE_FORMATS, lambda: figures.fit_figure(require_result()[0])),
        (
            "Figure: goodness of fit",
            export.FIGURE_FORMATS,
            lambda: figures.goodness_figure(require_result()[1]),
        ),
        ("Table: fit", export.TABLE_FORMATS, lambda: require_result()[0].table),
        ("Table: goodness of fit", export.TABLE_FORMATS, lambda: require_result()[1]),
    ]
    return [Download(*download, is_running, _list_fit_name_parts) for download in downloads]


def _list_fit_name_parts(result: Any) -> list[str]:
    attrs = result.attrs
    return ["strauss", attrs["network"], attrs["method"], f"seed-{attrs['seed']}"]


def list_file_name_parts(parameters: Parameters) -> list[str]:
    """List the model's parameters and seeds. The default disorder seed is left out."""
    model = parameters.model
    values = {"n": model.n, "theta": model.theta, "sigma": model.sigma, "alpha": parameters.alpha}
    return [
        "strauss",
        # A hyphen separates the parts, so it cannot also be a sign.
        *(f"{name}-{'minus-' * (value < 0)}{abs(value):g}" for name, value in values.items()),
        f"seed-{parameters.seed}",
        *([f"disorder-seed-{model.disorder_seed}"] if model.disorder_seed else []),
        *([f"{len(parameters.pins)}-pinned"] if parameters.pins else []),
    ]


def _list_figure_factories(
    get_loop: Callable[[], pd.DataFrame], get_frame: Callable[[], Frame]
) -> dict[str, _ResultFactory]:
    # `figures` is lazy: the Strauss figures are imported on the first attribute access.
    def create_branches_figure(parameters: Parameters) -> Any:
        curve = strauss.branches(parameters.model)
        return figures.branches_figure(curve, get_loop(), quantity=parameters.quantity)

    def create_family_figure(parameters: Parameters) -> Any:
        return figures.family_figure(tasks.compute_family(parameters), quantity=parameters.quantity)

    def create_phase_figure(parameters: Parameters) -> Any:
        diagram = tasks.compute_phase_diagram(parameters)
        return figures.phase_figure(diagram.regions, diagram.critical_path)

    def create_consistency_figure(parameters: Parameters) -> Any:
        curve, roots, _interval = tasks.compute_self_consistency(parameters)
        return figures.consistency_figure(curve, roots)

    def create_backbone_figure(parameters: Parameters) -> Any:
        return figures.backbone_figure(tasks.compute_backbone(parameters))

    def create_landscape_figure(parameters: Parameters) -> Any:
        curve = tasks.compute_mean_field_landscape(parameters)
        if not parameters.can_simulate_landscape:
            return figures.landscape_figure(curve)
        return figures.landscape_figure(curve, tasks.compute_landscape(parameters))

    def create_chain_figure(parameters: Parameters) -> Any:
        frame = get_frame()
        return figures.chain_figure(frame.trace, frame.adjacency, quantity=parameters.quantity)

    return {
        "branches and Metropolis": create_branches_figure,
        "effect of sigma": create_family_figure,
        "phase diagram": create_phase_figure,
        "self-consistency": create_consistency_figure,
        "backbone": create_backbone_figure,
        "free energy": create_landscape_figure,
        "live network": create_chain_figure,
    }


def _list_table_factories(
    get_loop: Callable[[], pd.DataFrame], get_frame: Callable[[], Frame]
) -> dict[str, _ResultFactory]:
    return {
        "branches": lambda parameters: strauss.branches(parameters.model),
        "Metropolis by replica": lambda _: get_loop(),
        "Metropolis averages": lambda _: strauss.loop_summary(get_loop()),
        "jumps": lambda _: strauss.jumps(get_loop()),
        "roots": lambda parameters: strauss.mean_field(parameters.model, parameters.alpha),
        "empty and full starts": lambda parameters: (
            tasks.compute_metastability(parameters).comparison.table
        ),
        "self-consistency": lambda parameters: tasks.compute_self_consistency(parameters).curve,
        "effect of sigma": tasks.compute_family,
        "phase diagram": lambda parameters: strauss.phase_diagram(
            parameters.model.n, sigma=parameters.model.sigma
        ),
        "critical points": lambda parameters: strauss.critical_path(parameters.model.n),
        "backbone": tasks.compute_backbone,
        "free energy, simulated": tasks.compute_landscape,
        "free energy, mean field": tasks.compute_mean_field_landscape,
        "transition": tasks.compute_transition,
        "live trace": lambda _: get_frame().trace,
    }


def _create_live_network(frame: Frame) -> SignedNetwork:
    """Convert the graph of `frame` to a network in which every edge is positive."""
    network = signed.from_matrix(frame.adjacency.astype(int), name="Strauss live network")
    return dataclasses.replace(network, provenance=frame.attrs)
