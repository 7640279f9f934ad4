"""The panel's background work: functions of `Parameters` that return data.

Simulations are shared between visitors. A mean-field curve is not, as a slider must never wait for
another visitor. The live view's chain keeps state between frames, and is in `live_chain`.
"""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from explorer import strauss
from explorer.core.array_types import Array
from explorer.core.jobs import pause_other_jobs
from explorer.core.result_files import get_result_path
from explorer.core.shared_results import get_shared_result, stream_shared_result
from explorer.core.stop import Stop
from explorer.panels.strauss.parameters import (
    LOOP_POINT_COUNT,
    PREVIEW_POINT_COUNT,
    SLIDER_RANGES,
    Parameters,
)
from explorer.presentation.strauss_plots import label_family_curves
from explorer.strauss.simulation.hysteresis import stream_preview_scan
from explorer.strauss.theory.equations import get_equations

# The α axis extends to include α, but at most by this factor, so that the loop remains legible.
MAX_AXIS_EXTENSION = 3
_TAIL_POINT_COUNT = 16

type Interval = tuple[float, float]  # of `strauss.coexistence`
type Tail = dict[str, Array]  # alpha, p, q and r of the dense branch beyond the end of a curve


class Branches(NamedTuple):
    """The mean-field curve of `model`, and the range of α over which to plot it."""

    model: strauss.Model
    curve: pd.DataFrame
    tail: Tail
    interval: Interval | None
    axis_max_alpha: float


class FamilyCurves(NamedTuple):
    """The mean-field curves of `Parameters.family`, in its order."""

    curves: dict[str, pd.DataFrame]  # by label
    tails: list[Tail]
    intervals: dict[strauss.Model, Interval | None]
    axis_max_alpha: float


class LoopSnapshot(NamedTuple):
    """The hysteresis loop so far, and the coarse preview that is drawn until it is complete."""

    loop: pd.DataFrame | None  # of `strauss.sweep_stream`
    preview: pd.DataFrame | None  # only for drawing: it is never reported, exported or cached


class Metastability(NamedTuple):
    """The mean-field roots at α, and runs from the empty and the full graph."""

    roots: pd.DataFrame
    comparison: strauss.StartComparison
    interval: Interval | None


class SelfConsistency(NamedTuple):
    """The right side of the equation for q, and its roots."""

    curve: pd.DataFrame
    roots: pd.DataFrame
    interval: Interval | None


class PhaseDiagram(NamedTuple):
    """The coexistence regions and the path of the critical point."""

    regions: list[pd.DataFrame]  # at the model's σ, and then at σ = 0 if that differs
    critical_path: pd.DataFrame


@lru_cache(maxsize=256)
def compute_axis_max_alpha(n: int, theta: float) -> float:
    """Return the end of an α axis that holds the transition at every σ of the slider."""
    # The end of `alpha_range` falls and then rises with σ, so its maximum is at a limit of σ.
    sigmas = SLIDER_RANGES["sigma"].minimum, SLIDER_RANGES["sigma"].maximum
    models = [strauss.Model(n, theta=theta, sigma=sigma) for sigma in sigmas]
    return max(float(strauss.alpha_range(model)[-1]) for model in models)


@pause_other_jobs()
def compute_branches(model: strauss.Model) -> Branches:
    """Compute the mean-field curve, and its tail up to the longest α axis."""
    axis_max_alpha = compute_axis_max_alpha(model.n, model.theta)
    curve = strauss.branches(model)
    tail = _compute_tail(model, curve, MAX_AXIS_EXTENSION * axis_max_alpha)
    return Branches(model, curve, tail, strauss.coexistence(model), axis_max_alpha)


def _compute_tail(model: strauss.Model, curve: pd.DataFrame, max_alpha: float) -> Tail:
    """Continue `curve` to at least `max_alpha`. A longer `curve` would resolve the loop worse."""
    equations = get_equations(model)
    # The field is αq, which is at most α.
    fields = np.geomspace(curve.alpha.iloc[-1] * curve.q.iloc[-1], max_alpha, _TAIL_POINT_COUNT)
    alphas = equations.solve_alpha(fields)
    densities = equations.evaluate_right_sides(alphas, fields)
    return {"alpha": alphas, **dict(zip(strauss.QUANTITIES, densities.T, strict=True))}


def stream_hysteresis_loop(parameters: Parameters, stop: Stop) -> Iterator[LoopSnapshot]:
    """Yield the table of `strauss.sweep` as it grows. A long, uncached one follows a preview."""
    model, options = parameters.model, parameters.loop_options

    def create_stream() -> Iterator[pd.DataFrame]:
        alphas = strauss.alpha_range(model, points=LOOP_POINT_COUNT)
        return strauss.sweep_stream(model, alphas, **options, stop=stop)

    key = ("hysteresis loop", model.attrs, options)
    preview = None
    # The preview precedes the shared result's lock, so that it never delays another visitor's loop.
    if (length := parameters.preview_length) and not get_result_path(key).exists():
        alphas = strauss.alpha_range(model, points=PREVIEW_POINT_COUNT)
        for preview in stream_preview_scan(
            model, alphas, **length._asdict(), seed=parameters.seed, stop=stop
        ):
            yield LoopSnapshot(None, preview)
    for loop in stream_shared_result(key, create_stream, lambda table: table.attrs["done"], stop):
        yield LoopSnapshot(loop, preview if loop.attrs["done"] < 1 else None)


def compute_metastability(parameters: Parameters, stop: Stop | None = None) -> Metastability:
    """Solve the mean field at α, and simulate from the empty and the full graph."""
    model, alpha, options = parameters.model, parameters.alpha, parameters.run_options

    def compute() -> Metastability:
        roots = strauss.mean_field(model, alpha)
        comparison = strauss.compare_starts(model, alpha, **options, stop=stop)
        return Metastability(roots, comparison, strauss.coexistence(model))

    return get_shared_result(("metastability", model.attrs, alpha, options), compute, stop)


def compute_self_consistency(parameters: Parameters) -> SelfConsistency:
    """Evaluate and solve the equation for q at α."""
    return SelfConsistency(
        curve=strauss.self_consistency(parameters.model, parameters.alpha),
        roots=strauss.mean_field(parameters.model, parameters.alpha),
        interval=strauss.coexistence(parameters.model),
    )


def compute_family(parameters: Parameters) -> pd.DataFrame:
    """Compute the mean-field curves of the pinned models and the current one."""
    return strauss.branch_family(parameters.family)


def compute_family_curves(parameters: Parameters) -> FamilyCurves:
    """Compute the curves of `compute_family`, over a range of α that does not depend on σ."""
    models = parameters.family
    axis_max_alpha = max(compute_axis_max_alpha(model.n, model.theta) for model in models)
    curves = label_family_curves(compute_family(parameters))
    tails = [
        _compute_tail(model, curve, axis_max_alpha)
        for model, curve in zip(models, curves.values(), strict=True)
    ]
    intervals = {model: strauss.coexistence(model) for model in models}
    return FamilyCurves(curves, tails, intervals, axis_max_alpha)


def compute_phase_diagram(parameters: Parameters, stop: Stop | None = None) -> PhaseDiagram:
    """Compute the coexistence regions and the critical path for the model's `n`."""
    n = parameters.model.n
    distinct_sigmas = dict.fromkeys([parameters.model.sigma, 0.0])
    regions = [
        get_shared_result(
            ("phase diagram", n, sigma),
            partial(strauss.phase_diagram, n, sigma=sigma, stop=stop),
            stop,
        )
        for sigma in distinct_sigmas
    ]
    compute_path = partial(strauss.critical_path, n, stop=stop)
    return PhaseDiagram(regions, get_shared_result(("critical path", n), compute_path, stop))


def compute_backbone(parameters: Parameters, stop: Stop | None = None) -> pd.DataFrame:
    """Measure the fraction of time for which each link is present at α."""
    model, alpha = parameters.model, parameters.alpha
    options: dict[str, Any] = parameters.run_options | {"start": parameters.start}
    compute = partial(strauss.backbone, model, alpha, **options, stop=stop)
    return get_shared_result(("backbone", model.attrs, alpha, options), compute, stop)


@pause_other_jobs()
def compute_mean_field_landscape(parameters: Parameters) -> pd.DataFrame:
    """Compute the mean field's free energy at α."""
    return strauss.mean_field_free_energy(parameters.model, parameters.alpha)


def stream_landscape(parameters: Parameters, stop: Stop) -> Iterator[pd.DataFrame]:
    """Yield the tables of `strauss.free_energy_stream` at α."""
    model, alpha, seed = parameters.model, parameters.alpha, parameters.seed
    create_stream = partial(strauss.free_energy_stream, model, alpha, seed=seed, stop=stop)
    key = ("free energy", model.attrs, alpha, seed)
    return stream_shared_result(key, create_stream, lambda table: table.attrs["done"], stop)


def compute_landscape(parameters: Parameters) -> pd.DataFrame:
    """Return the last table of `stream_landscape`."""
    *_, table = stream_landscape(parameters, Stop())
    return table


def compute_transition(parameters: Parameters, stop: Stop | None = None) -> pd.DataFrame:
    """Locate the model's transition, as a table with one row."""
    model, seed = parameters.model, parameters.seed
    compute = partial(strauss.locate_transitions, [model], seed=seed, stop=stop)
    return get_shared_result(("transition", model.attrs, seed), compute, stop)
