"""The transition of a finite network: the α at which its two wells are equally probable."""

import math
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize
from scipy.special import logsumexp

from explorer.core.array_types import Array
from explorer.core.progress import shows_progress
from explorer.core.provenance import attach_metadata
from explorer.core.seeding import resolve_seed
from explorer.core.stop import Stop
from explorer.core.validation import validate_integer
from explorer.strauss.free_energy.estimation import build_table
from explorer.strauss.free_energy.scans import Estimate, ScanPlan, estimate_error, run_scans
from explorer.strauss.model import MAX_ALPHA, Model
from explorer.strauss.theory.equations import get_equations
from explorer.strauss.theory.landscape import Wells, find_wells
from explorer.strauss.theory.phases import equal_area

_MEASUREMENT_NAMES = ("alpha", "alpha_error", "barrier", "barrier_error")
_MAX_REPLICAS = 10_000
_PILOT_FRACTION = 1 / 16
_MAX_PILOTS = 10
_PILOT_TOLERANCE = 0.003  # relative to α; a smaller change is extrapolated to first order
_MAX_ALPHA_FACTOR = 1.5  # of one extrapolation
# A well is significant if it is deeper than both of these.
MIN_WELL_DEPTH = 0.1
_MIN_DEPTH_ERRORS = 3


@dataclass(frozen=True, eq=False)
class Transition:
    """The result of `locate_transition`. A value that has not converged is NaN.

    Attributes
    ----------
    alpha, alpha_error : float
        The α at which the sparse and the dense well are equally probable, and its standard error.
    barrier, barrier_error : float
        The free energy at the top between the wells less that at the bottom of the sparse well, and
        its standard error.
    attrs : dict
        The model's parameters, the settings, and the mean field's `alpha_equal`.
    landscape : pandas.DataFrame
        The table of `estimate_free_energy` at `alpha`.

    Examples
    --------
    >>> locate_transition(Model(n=8, sigma=0), seed=1).table.columns.tolist()[4:]
    ['alpha', 'alpha_error', 'barrier', 'barrier_error', 'alpha_equal', 'status']
    """

    alpha: float
    alpha_error: float
    barrier: float
    barrier_error: float
    attrs: dict[str, Any] = field(repr=False)
    landscape: pd.DataFrame = field(repr=False)

    @property
    def is_converged(self) -> bool:
        """Whether both `alpha` and `barrier` have a value."""
        return not math.isnan(self.alpha + self.barrier)

    @property
    def table(self) -> pd.DataFrame:
        """One row of `locate_transitions`."""
        attrs = {name: value for name, value in self.attrs.items() if name != "alpha_equal"}
        return attach_metadata([_build_row(self.attrs, self)], attrs)


@shows_progress
def locate_transition(
    model: Model,
    *,
    runs: int = 8,
    sweeps: int | None = None,
    replica: int = 0,
    seed: int | None = None,
    n_jobs: int = -1,
    stop: Stop | None = None,
    progress: bool = True,
) -> Transition | None:
    """Find the α at which the finite network is as likely to be sparse as dense.

    Parameters
    ----------
    model, runs, sweeps, replica, seed, n_jobs, stop, progress
        As in `estimate_free_energy`. The model has at most 100 nodes.

    Returns
    -------
    Transition or None
        The transition and its barrier, or None if the free energy has one well.

    Raises
    ------
    ValueError
        If an argument is invalid.

    Warns
    -----
    UserWarning
        If the transition or its barrier has not converged, and is NaN.

    Examples
    --------
    >>> transition = locate_transition(Model(n=12, sigma=0), seed=1)
    >>> round(transition.alpha, 2), round(transition.barrier)
    (0.64, 11)
    """
    plan = ScanPlan.from_arguments(model, runs, sweeps, replica, seed)
    transition = _search_transition(plan, n_jobs, stop or Stop())
    if transition and not transition.is_converged:
        subject = "transition" if math.isnan(transition.alpha) else "barrier"
        warnings.warn(
            f"The {subject} has not converged, so it has no value. "
            f"Try more than sweeps={plan.sweeps}.",
            stacklevel=3,
        )
    return transition


@shows_progress
def locate_transitions(
    models: Iterable[Model],
    *,
    runs: int = 8,
    sweeps: int | None = None,
    replicas: int = 1,
    seed: int | None = None,
    n_jobs: int = -1,
    stop: Stop | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Locate the transition of each of several models, as for a study of finite size.

    Parameters
    ----------
    models : iterable of Model
        Models with at most 100 nodes.
    replicas : int, default 1
        The number of draws of the costs for each model with σ > 0. The transition varies between
        draws by far more than its standard error.
    runs, sweeps, seed, n_jobs, stop, progress
        As in `locate_transition`, for each model.

    Returns
    -------
    pandas.DataFrame
        A row for each model and draw: `n`, `theta`, `sigma`, `replica`, the four numbers of a
        `Transition`, and the mean field's `alpha_equal`. `status` is "converged", "not converged"
        or "one phase".

    Raises
    ------
    ValueError
        If `models` is empty, or an argument is invalid.

    Examples
    --------
    >>> locate_transitions([Model(n=8, theta=theta) for theta in (0, 3)], seed=1).status.tolist()
    ['one phase', 'converged']
    """
    seed = resolve_seed(seed)
    replicas = validate_integer("replicas", replicas, 1, _MAX_REPLICAS)
    plans = [
        ScanPlan.from_arguments(model, runs, sweeps, replica, seed)
        for model in models
        for replica in range(replicas if model.sigma and "disorder_seed" in model.attrs else 1)
    ]
    if not plans:
        raise ValueError("models must contain at least one Model; got none.")
    stop = stop or Stop()
    rows = [
        _build_row(_build_attrs(plan), _search_transition(plan, n_jobs, stop))
        for plan in stop.iterate("locating transitions", plans)
    ]
    common_attrs = {
        name: value
        for name, value in plans[0].attrs.items()
        if all(plan.attrs.get(name) == value for plan in plans)
    }
    return attach_metadata(rows, common_attrs)


def _build_attrs(plan: ScanPlan) -> dict[str, Any]:
    return plan.attrs | {"alpha_equal": equal_area(plan.model) or math.nan}


def _build_row(attrs: dict[str, Any], transition: Transition | None) -> dict[str, Any]:
    status = "one phase"
    if transition:
        status = "converged" if transition.is_converged else "not converged"
    return {
        **{name: attrs[name] for name in ("n", "theta", "sigma", "replica")},
        **{name: getattr(transition, name, math.nan) for name in _MEASUREMENT_NAMES},
        "alpha_equal": attrs["alpha_equal"],
        "status": status,
    }


def _search_transition(plan: ScanPlan, n_jobs: int, stop: Stop) -> Transition | None:
    """Approach the transition from the mean field's with short runs, and then measure it."""
    equations = get_equations(plan.model)
    steepest_alpha, steepest_field = equations.steepest_solution
    [(p, _, _)] = equations.evaluate_right_sides(steepest_alpha, steepest_field, include_r=False)
    split = int(np.clip(round(p * plan.model.n_pairs), 1, plan.model.n_pairs - 1))
    alpha = min(equal_area(plan.model) or steepest_alpha, MAX_ALPHA)
    for round_index in range(1, _MAX_PILOTS + 1):
        pilot = run_scans(
            plan,
            alpha,
            length_fraction=_PILOT_FRACTION,
            round_index=round_index,
            n_jobs=n_jobs,
            stop=stop,
        )
        change, split = _equalize_wells(pilot, alpha, split)
        alpha += change
        if abs(change) < _PILOT_TOLERANCE * alpha:
            break
    estimate = run_scans(plan, alpha, n_jobs=n_jobs, stop=stop)
    change, split = _equalize_wells(estimate, alpha, split)
    return _measure_transition(plan, alpha, estimate, change)


def _equalize_wells(estimate: Estimate, alpha: float, split: int) -> tuple[float, int]:
    curve, triangle_means = estimate.curves.mean(axis=0), estimate.triangle_means.mean(axis=0)
    return _equalize_curve(curve, triangle_means, alpha, split)


def _equalize_curve(
    curve: Array, triangle_means: Array, alpha: float, split: int
) -> tuple[float, int]:
    """Return the change of α that makes both sides of the top equally probable, and that top.

    `split` stands in for the top of a curve that has one well.
    """
    change = 0.0
    for _ in range(2):  # the change can move the top
        if wells := find_wells(curve - change * triangle_means, MIN_WELL_DEPTH):
            split = wells.top
        change = _solve_change(curve, triangle_means, alpha, split)
    return change, split


def _solve_change(curve: Array, triangle_means: Array, alpha: float, split: int) -> float:
    def compute_log_odds(change: float) -> float:
        log_weights = change * triangle_means - curve
        return float(logsumexp(log_weights[split + 1 :]) - logsumexp(log_weights[:split]))

    low = alpha / _MAX_ALPHA_FACTOR - alpha
    high = min(alpha * _MAX_ALPHA_FACTOR, MAX_ALPHA) - alpha
    if not compute_log_odds(low) < 0:
        return low
    if not compute_log_odds(high) > 0:
        return high
    return float(optimize.brentq(compute_log_odds, low, high))


def _measure_transition(
    plan: ScanPlan, scanned_alpha: float, estimate: Estimate, change: float
) -> Transition | None:
    alpha = scanned_alpha + change
    shifted = estimate.shift_alpha(change)
    is_converged = shifted.is_converged
    wells = find_wells(shifted.free_energy, MIN_WELL_DEPTH)
    if is_converged.all() and not (wells and _is_significant(shifted, wells)):
        return None
    measurements = dict.fromkeys(_MEASUREMENT_NAMES, math.nan)
    is_located = abs(change) < 3 * _PILOT_TOLERANCE * alpha
    if wells and is_located and is_converged[[wells.sparse, wells.dense]].all():
        runs = zip(estimate.curves, estimate.triangle_means, strict=True)
        # Each run finds its own top, as a near tie between two link counts adds to the error of α.
        changes = np.array([_equalize_curve(*run, scanned_alpha, wells.top)[0] for run in runs])
        measurements |= {"alpha": alpha, "alpha_error": float(estimate_error(changes, 0))}
        if is_converged[wells.top]:
            curves = estimate.shift_alpha(changes[:, None]).curves
            barriers = curves[:, wells.top] - curves[:, wells.sparse]
            measurements["barrier"] = float(barriers.mean())
            deviation = estimate.deviation[wells.top]
            measurements["barrier_error"] = float(estimate_error(barriers, deviation))
    landscape = build_table(plan, alpha, shifted)
    return Transition(**measurements, attrs=_build_attrs(plan), landscape=landscape)


def _is_significant(estimate: Estimate, wells: Wells) -> bool:
    depths = estimate.curves[:, [wells.top]] - estimate.curves[:, [wells.sparse, wells.dense]]
    return bool((depths.mean(axis=0) > _MIN_DEPTH_ERRORS * estimate_error(depths, 0)).all())
