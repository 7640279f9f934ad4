"""The mean-field phase boundaries: coexistence interval, equal-area α and critical point.

The turning points of α along the solution curve bound the coexistence interval, and meet at the
critical point. As d ln Z / dα is the number of triangles, the sparse and the dense state are
equally likely at the α* for which ∫ (α − α*) dr = 0 along the curve from one to the other.
"""

import functools
import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import interpolate, optimize

from explorer.core.progress import shows_progress
from explorer.core.provenance import attach_metadata
from explorer.core.stop import Stop
from explorer.core.validation import validate_float
from explorer.strauss.model import MAX_THETA, Model
from explorer.strauss.theory.equations import Equations, get_equations

# In a coexistence interval narrower than this, rounding error exceeds the areas.
_MIN_RELATIVE_WIDTH = 1e-7
_INTERVAL_MARGIN = 1e-4  # a fraction of the interval, excluded at each end, where two roots merge
_MAX_NEWTON_ITERATIONS = 50
_NEWTON_TOLERANCE = 1e-6  # a fraction of the interval
_DIAGRAM_POINT_COUNT = 25


class CriticalPoint(NamedTuple):
    """The point at which the coexistence interval closes, as `critical_point` returns it.

    Attributes
    ----------
    alpha : float
        The reward for a triangle.
    theta : float
        The mean cost of a link.
    q : float
        The density of two-stars.

    Examples
    --------
    >>> alpha, theta, q = critical_point(n=50, sigma=1.0)
    >>> round(theta, 3)
    0.972
    """

    alpha: float
    theta: float
    q: float


def coexistence(model: Model) -> tuple[float, float] | None:
    """Find the interval of α in which the sparse and the dense state are both stable.

    Parameters
    ----------
    model : Model
        The model. Only its `n`, `theta` and `sigma` are used.

    Returns
    -------
    tuple of float or None
        The α at which the dense branch ends and the α at which the sparse branch ends, or None if
        there is no hysteresis loop.

    Examples
    --------
    >>> [round(alpha, 3) for alpha in coexistence(Model(n=50, theta=2.0, sigma=1.0))]
    [0.116, 0.223]
    """
    return get_equations(model).coexistence_interval


def compute_branch_threshold(model: Model) -> float | None:
    """Return a q that separates the sparse and the dense branch, or None if there is no loop."""
    equations = get_equations(model)
    fields = equations.turning_fields
    return float(np.mean(fields / equations.solve_alpha(fields))) if len(fields) else None


def equal_area(model: Model) -> float | None:
    """Find the α at which the sparse and the dense state are equally likely.

    Parameters
    ----------
    model : Model
        The model. Only its `n`, `theta` and `sigma` are used.

    Returns
    -------
    float or None
        The α given by Maxwell's equal-area rule, or None if there is no hysteresis loop.

    Examples
    --------
    >>> round(equal_area(Model(n=50, theta=2.0, sigma=1.0)), 3)
    0.135
    """
    equations = get_equations(model)
    interval = equations.coexistence_interval
    if interval is None:
        return None
    width = interval[1] - interval[0]
    if width < _MIN_RELATIVE_WIDTH * interval[1]:
        return sum(interval) / 2
    low = interval[0] + _INTERVAL_MARGIN * width
    high = interval[1] - _INTERVAL_MARGIN * width

    min_log_field, _ = _find_stable_log_fields(equations, low)
    _, max_log_field = _find_stable_log_fields(equations, high)
    antiderivatives = _integrate_along_curve(equations, min_log_field, max_log_field)

    # Newton's method: α* is the mean of α over r between the two states.
    alpha = low
    for _ in range(_MAX_NEWTON_ITERATIONS):
        at_sparse, at_dense = antiderivatives(_find_stable_log_fields(equations, alpha))
        area, r_difference = at_dense - at_sparse
        previous_alpha = alpha
        alpha = np.clip(area / r_difference, low, high)
        if abs(alpha - previous_alpha) < _NEWTON_TOLERANCE * (high - low):
            break
    return float(alpha)


def _find_stable_log_fields(equations: Equations, alpha: float) -> tuple[float, float]:
    """Return ln g of the sparse and of the dense state."""
    roots = equations.find_roots(alpha, include_unstable=False)
    return math.log(alpha * roots[0].q), math.log(alpha * roots[-1].q)


def _integrate_along_curve(
    equations: Equations, min_log_field: float, max_log_field: float
) -> interpolate.PPoly:
    """Return a spline that maps ln g to the pair ∫ α dr, ∫ dr."""
    span = max_log_field - min_log_field
    point_count = 30 + int(span * 4 * (2 + equations.theta) / (1 + equations.sigma))
    log_fields = np.linspace(min_log_field, max_log_field, point_count)
    fields = np.exp(log_fields)
    alphas = equations.solve_alpha(fields)
    r = equations.evaluate_right_sides(alphas, fields)[:, 2]
    r_slope = interpolate.CubicSpline(log_fields, r)(log_fields, nu=1)
    integrands = np.stack([alphas * r_slope, r_slope], axis=1)
    return interpolate.CubicSpline(log_fields, integrands).antiderivative()


def critical_point(n: int = 50, *, sigma: float = 1.0) -> CriticalPoint:
    """Find the point at which the hysteresis loop closes.

    Parameters
    ----------
    n : int, default 50
        The number of nodes.
    sigma : float, default 1.0
        The standard deviation of the costs.

    Returns
    -------
    CriticalPoint
        `alpha`, `theta` and `q`. There is a loop for every θ̄ above `theta`, and for none below.

    Raises
    ------
    ValueError
        If `n` or `sigma` is out of range, or there is no critical point with θ̄ ≤ 50.

    Examples
    --------
    >>> [round(value, 3) for value in critical_point(n=50, sigma=1.0)]
    [0.084, 0.972, 0.461]
    """
    model = Model(n, sigma=sigma)  # validates both arguments
    return _find_critical_point(model.n, model.sigma)


@functools.lru_cache(maxsize=1024)
def _find_critical_point(n: int, sigma: float) -> CriticalPoint:
    def compute_min_slope(theta: float) -> float:
        return float(Equations(n, theta, sigma).slope_grid.slopes.min())

    low = 0.0
    high = 1.2 + sigma / 2  # an initial guess, doubled until it brackets the root
    while compute_min_slope(high) > 0:
        if high == MAX_THETA:
            raise ValueError(
                f"There is no critical point with theta at most {MAX_THETA} "
                f"for n={n} and sigma={sigma}."
            )
        low = high
        high = min(2 * high, MAX_THETA)
    theta = optimize.brentq(compute_min_slope, low, high, xtol=1e-9)
    alpha, field = Equations(n, theta, sigma).steepest_solution
    return CriticalPoint(alpha, theta, field / alpha)


@shows_progress
def critical_path(
    n: int = 50,
    *,
    sigmas: Iterable[float] = (0, 0.5, 1, 1.5, 2, 2.5, 3),
    progress: bool = True,
    stop: Stop | None = None,
) -> pd.DataFrame:
    """Find the critical point for each of several values of σ.

    Parameters
    ----------
    n : int, default 50
        The number of nodes.
    sigmas : iterable of float, default (0, 0.5, 1, 1.5, 2, 2.5, 3)
        The standard deviations of the costs.
    progress : bool, default True
        Whether to show a progress bar during a long computation.
    stop : Stop, optional
        Cancels the computation from another thread.

    Returns
    -------
    pandas.DataFrame
        A row for each σ, with columns `sigma`, `alpha`, `theta` and `q`.

    Examples
    --------
    >>> critical_path(50, sigmas=[0, 3]).theta.round(2).tolist()
    [0.82, 1.72]
    """
    stop = stop or Stop()
    rows = []
    for sigma in stop.iterate("finding critical points", list(sigmas)):
        rows.append({"sigma": sigma, **critical_point(n, sigma=sigma)._asdict()})
    return attach_metadata(rows, {"model": "strauss", "n": n})


@shows_progress
def phase_diagram(
    n: int = 50,
    *,
    sigma: float = 1.0,
    theta_max: float = 3.0,
    progress: bool = True,
    stop: Stop | None = None,
) -> pd.DataFrame:
    """Trace the boundary of the coexistence region in the plane of θ̄ and α.

    Parameters
    ----------
    n : int, default 50
        The number of nodes.
    sigma : float, default 1.0
        The standard deviation of the costs.
    theta_max : float, default 3.0
        The largest θ̄.
    progress : bool, default True
        Whether to show a progress bar during a long computation.
    stop : Stop, optional
        Cancels the computation from another thread.

    Returns
    -------
    pandas.DataFrame
        Columns `theta`, `alpha_low` and `alpha_high`. The first row is the critical point. It is
        the only row if the critical point lies above `theta_max`.

    Examples
    --------
    >>> phase_diagram(50, sigma=1.0).iloc[0].round(3).tolist()
    [0.972, 0.084, 0.084]
    """
    theta_max = validate_float("theta_max", theta_max, -MAX_THETA, MAX_THETA)
    stop = stop or Stop()
    critical = critical_point(n, sigma=sigma)
    rows = [(critical.theta, critical.alpha, critical.alpha)]
    # The exponent concentrates the points near the cusp.
    fractions = np.linspace(0, 1, _DIAGRAM_POINT_COUNT)[1:] ** 1.5
    thetas = theta_max - (theta_max - critical.theta) * (1 - fractions)
    for theta in stop.iterate("tracing the region", thetas.tolist()):
        if interval := Equations(n, theta, sigma).coexistence_interval:
            rows.append((theta, *interval))
    table = pd.DataFrame(rows, columns=["theta", "alpha_low", "alpha_high"])
    return attach_metadata(table, {"model": "strauss", "n": n, "sigma": sigma})
