"""Mean-field solutions as tables: the roots at one α, and the branches over all α.

A root is stable when the right side of the equation for q has a slope below 1 there.
"""

import functools
import math
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import pandas as pd

from explorer.core.array_types import Array
from explorer.core.progress import shows_progress
from explorer.core.provenance import attach_metadata
from explorer.core.stop import Stop
from explorer.core.validation import validate_float, validate_integer
from explorer.strauss.model import MAX_ALPHA, QUANTITIES, Model, validate_alpha
from explorer.strauss.theory.equations import Equations, get_equations
from explorer.strauss.theory.phases import coexistence, equal_area

_CURVE_POINT_COUNT = 160
_COARSE_POINT_COUNT = 120  # for estimating the arc length of the curve
_MAX_RANGE_POINTS = 10_000
_DENSE_Q = 0.97  # `alpha_range` extends at least to this density
_RANGE_PADDING_FACTOR = 1.12
_ROUND_MANTISSAS = (1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)


def mean_field(model: Model, alpha: float) -> pd.DataFrame:
    """Find every solution of the mean-field equations at one α.

    Parameters
    ----------
    model : Model
        The model. Only its `n`, `theta` and `sigma` are used.
    alpha : float
        The reward for a triangle, from −100 to 100. The mean field is unreliable for α < 0.

    Returns
    -------
    pandas.DataFrame
        A row for each root, in increasing order of q, with columns `p`, `q`, `r` and `stable`.

    Examples
    --------
    >>> mean_field(Model(n=50, theta=2.0, sigma=1.0), 0.15).round(3)
           p      q      r  stable
    0  0.188  0.036  0.008    True
    1  0.559  0.317  0.185   False
    2  0.990  0.980  0.970    True
    """
    alpha = validate_alpha(alpha)
    equations = get_equations(model)
    roots = equations.find_roots(alpha)
    q = [root.q for root in roots]
    p, _, r = equations.evaluate_right_sides(alpha, np.multiply(alpha, q)).T
    columns = {"p": p, "q": q, "r": r, "stable": [root.is_stable for root in roots]}
    return attach_metadata(columns, model.attrs | {"alpha": alpha})


def self_consistency(model: Model, alpha: float) -> pd.DataFrame:
    """Evaluate the right side of the equation for q, from q = 0 to 1.

    Parameters
    ----------
    model : Model
        The model. Only its `n`, `theta` and `sigma` are used.
    alpha : float
        The reward for a triangle.

    Returns
    -------
    pandas.DataFrame
        Columns `q` and `right_side`. The rows include the roots, at which the two are equal.

    Examples
    --------
    >>> curve = self_consistency(Model(), 0.15)
    >>> curve.q[(curve.right_side - curve.q).abs() < 1e-9].round(3).tolist()
    [0.036, 0.317, 0.98]
    """
    alpha = validate_alpha(alpha)
    equations = get_equations(model)
    root_values = [root.q for root in equations.find_roots(alpha)]
    q = np.union1d(np.linspace(0, 1, _CURVE_POINT_COUNT), root_values)
    columns = {"q": q, "right_side": equations.evaluate_q(alpha, q)}
    return attach_metadata(columns, model.attrs | {"alpha": alpha})


def alpha_range(model: Model, *, points: int = 51) -> Array:
    """Return evenly spaced values of α that span the transition to the dense state.

    Parameters
    ----------
    model : Model
        The model. Only its `n`, `theta` and `sigma` are used.
    points : int, default 51
        The number of values, from 2 to 10,000.

    Returns
    -------
    array of shape (points,)
        Values from 0 to a round number beyond the hysteresis loop and the rise to the dense state.

    Examples
    --------
    >>> alpha_range(Model(), points=6).tolist()
    [0.0, 0.05, 0.1, 0.15, 0.2, 0.25]
    """
    points = validate_integer("points", points, 2, _MAX_RANGE_POINTS)
    return np.linspace(0, _find_alpha_limit(get_equations(model)), points).round(12)


@functools.lru_cache(maxsize=64)  # the curve and the loop of a model each ask for it
def _find_alpha_limit(equations: Equations) -> float:
    fields = np.exp(equations.slope_grid.log_fields)
    alphas = equations.solve_alpha(fields)
    dense_alpha = np.interp(_DENSE_Q, fields / alphas, alphas)
    required_alpha = max(dense_alpha, 3 / equations.n)
    if interval := equations.coexistence_interval:
        required_alpha = max(required_alpha, interval[1])
    return min(_round_up_limit(_RANGE_PADDING_FACTOR * required_alpha), MAX_ALPHA)


def _round_up_limit(value: float) -> float:
    """Return the smallest number at least `value` whose mantissa is in `_ROUND_MANTISSAS`."""
    decade = 10.0 ** math.floor(math.log10(value))
    return next(mantissa * decade for mantissa in _ROUND_MANTISSAS if mantissa * decade >= value)


def branches(model: Model, *, alpha_max: float | None = None) -> pd.DataFrame:
    """Trace the mean-field solution curve through all of its branches.

    Parameters
    ----------
    model : Model
        The model. Only its `n`, `theta` and `sigma` are used.
    alpha_max : float, optional
        The curve runs from α = 0 to the end of `alpha_range`, or to `alpha_max` if that is larger.

    Returns
    -------
    pandas.DataFrame
        Points in order along the curve, with columns `alpha`, `p`, `q`, `r`, `stable` and `branch`.
        `branch` numbers the parts between turning points, and each turning point is in both of its
        branches. If there is a loop, `attrs` has `alpha_low`, `alpha_high` and `alpha_equal`.

    Examples
    --------
    >>> branches(Model()).groupby("branch").stable.all().tolist()
    [True, False, True]
    """
    equations = get_equations(model)
    last_alpha = alpha_range(model)[-1]
    if alpha_max is not None:
        last_alpha = max(last_alpha, validate_float("alpha_max", alpha_max, 0, MAX_ALPHA))

    branch_fields = _select_branch_fields(equations, last_alpha)
    fields = np.concatenate(branch_fields)
    branch = np.repeat(np.arange(len(branch_fields)), [len(part) for part in branch_fields])
    alphas = np.r_[0.0, equations.solve_alpha(fields[1:])]  # the first field is 0
    densities = equations.evaluate_right_sides(alphas, fields)
    columns = {
        "alpha": alphas,
        **dict(zip(QUANTITIES, densities.T, strict=True)),
        "stable": branch % 2 == 0,
        "branch": branch,
    }
    attrs = model.attrs
    if interval := coexistence(model):
        attrs["alpha_low"], attrs["alpha_high"] = interval
        attrs["alpha_equal"] = equal_area(model)
    return attach_metadata(columns, attrs)


def _select_branch_fields(equations: Equations, last_alpha: float) -> list[Array]:
    """Return the fields at which to evaluate each branch, including both of its endpoints."""
    bounds = [0.0, *equations.turning_fields]
    last_field = last_alpha * equations.find_roots(last_alpha)[-1].q
    last_field = max(last_field, 1.01 * bounds[-1])  # a loop can extend beyond MAX_ALPHA
    bounds.append(last_field)

    # Space the points evenly in arc length, in the plane of α / last_alpha and √q ≈ p.
    first_field = min(math.exp(equations.slope_grid.log_fields[0]), last_field / 100)
    coarse_fields = np.geomspace(first_field, last_field, _COARSE_POINT_COUNT)
    alphas = equations.solve_alpha(coarse_fields)
    distances = np.hypot(np.diff(alphas) / last_alpha, np.diff(np.sqrt(coarse_fields / alphas)))
    # The offset keeps the arc length strictly increasing.
    arc_lengths = np.cumulative_sum(distances + 1e-3, include_initial=True)
    even_lengths = np.linspace(0, arc_lengths[-1], _CURVE_POINT_COUNT)
    fields = np.interp(even_lengths, arc_lengths, coarse_fields)
    return [
        np.r_[low, fields[(low < fields) & (fields < high)], high] for low, high in pairwise(bounds)
    ]


@shows_progress
def branch_family(
    models: Iterable[Model], *, progress: bool = True, stop: Stop | None = None
) -> pd.DataFrame:
    """Trace the `branches` of several models over a common range of α.

    Parameters
    ----------
    models : iterable of Model
        The models. Duplicates are ignored.
    progress : bool, default True
        Whether to show a progress bar during a long computation.
    stop : Stop, optional
        Cancels the computation from another thread.

    Returns
    -------
    pandas.DataFrame
        The concatenated tables of `branches`, with the additional columns `n`, `theta` and `sigma`.

    Raises
    ------
    ValueError
        If `models` is empty.

    Examples
    --------
    >>> family = branch_family(Model(sigma=sigma) for sigma in (0, 1, 2))
    >>> family.groupby("sigma").alpha.max().round(3).tolist()
    [0.4, 0.4, 0.4]
    """
    unique_models = list(dict.fromkeys(models))
    if not unique_models:
        raise ValueError("models must contain at least one Model; got none.")
    stop = stop or Stop()
    alpha_max = max(
        alpha_range(model)[-1] for model in stop.iterate("finding loops", unique_models)
    )
    curves = [
        branches(model, alpha_max=alpha_max).assign(n=model.n, theta=model.theta, sigma=model.sigma)
        for model in stop.iterate("tracing branches", unique_models)
    ]
    return attach_metadata(pd.concat(curves, ignore_index=True), {"model": "strauss"})
