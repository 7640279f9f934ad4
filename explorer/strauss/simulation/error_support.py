"""Tests of whether a run is long enough to support its standard errors.

A standard error assumes that a run with another seed would sample the same state. That fails if
the run has few independent samples, if it jumped late in its burn-in, or if it is in a free-energy
well that other runs of its length would leave. A run that stays in its well gives no evidence of
the last case, so the distance to the barrier is taken from the mean field.
"""

import functools
import math

import numpy as np

from explorer.core.array_types import Array
from explorer.strauss.model import QUANTITIES, Model
from explorer.strauss.theory.equations import Equations, Root, get_equations

_MIN_INDEPENDENT_SAMPLES = 30
_MIN_CHANGE_COUNT = 40  # sweeps that change the quantity; with fewer, its mean is skewed
_EQUILIBRATION_FRACTION = 0.25  # of the burn-in; any jump must occur within it
_MIN_JUMP_SIZE = 0.1  # in q
_MIN_JUMP_DEVIATIONS = 8  # in standard deviations of q
_MAX_ESCAPE_PROBABILITY = 1e-4
_MAX_TAU_CORRECTION_FACTOR = 5
_MIN_GLASSY_DISTANCE = 0.02  # in q, from the nearest root
_FROZEN_TOLERANCE = 1e-15  # in q


def find_supported_errors(
    model: Model, alpha: float, burn_in_q: Array, series: Array, tau: Array
) -> Array:
    """Return, for each of p, q and r, whether the run supports its standard error.

    `series` has a row of p, q, r for each measured sweep, and `tau` has the autocorrelation time of
    each column. `burn_in_q` is q after each burn-in sweep.
    """
    q = series[:, 1]
    equations = get_equations(model)
    roots = _get_cached_roots(equations, alpha)
    if not np.ptp(series, axis=0).any():
        # An error of 0 is correct only if no link can ever change.
        is_at_root = any(abs(root.q - q[0]) < _FROZEN_TOLERANCE for root in roots)
        return np.full(len(QUANTITIES), is_at_root)

    # A short run underestimates its autocorrelation time, especially near the critical point. With
    # the factor 2 the prediction dominates there, so the test does not select for low estimates.
    predicted_tau = min(
        2 * _predict_tau(equations, alpha, q), _MAX_TAU_CORRECTION_FACTOR * tau.max()
    )
    independent_count = len(series) / max(tau.max(), predicted_tau)
    is_stationary = (
        independent_count >= _MIN_INDEPENDENT_SAMPLES
        and not _has_late_jump(burn_in_q, q)
        and not _is_glassy(alpha, roots, q)
        and not _is_escape_likely(roots, q, independent_count)
    )
    change_counts = np.count_nonzero(np.diff(series, axis=0), axis=0)
    is_supported: Array = is_stationary & (change_counts >= _MIN_CHANGE_COUNT)
    return is_supported


@functools.lru_cache(maxsize=1024)
def _get_cached_roots(equations: Equations, alpha: float) -> list[Root]:
    return equations.find_roots(alpha)


def _predict_tau(equations: Equations, alpha: float, q: Array) -> float:
    """Return the mean field's relaxation time in sweeps, from its slope over the range of `q`."""
    bounds = np.clip(q.mean() + np.array([-2, 2]) * q.std(), 0, 1)
    width = np.diff(bounds)[0]
    rise = np.diff(equations.evaluate_q(alpha, bounds))[0]
    return float(width / (width - rise)) if width > rise else math.inf


def _has_late_jump(burn_in_q: Array, q: Array) -> bool:
    late_q = burn_in_q[math.ceil(_EQUILIBRATION_FRACTION * len(burn_in_q)) :]
    threshold = max(_MIN_JUMP_SIZE, _MIN_JUMP_DEVIATIONS * q.std())
    return bool(np.any(np.abs(late_q - q.mean()) > threshold))


def _is_glassy(alpha: float, roots: list[Root], q: Array) -> bool:
    """Return whether the run has frozen into one of many nearly bipartite graphs.

    That occurs under a strong penalty for triangles. The mean field has no such state, so the
    distance from its roots detects it.
    """
    distance = min(abs(root.q - q.mean()) for root in roots)
    return bool(alpha < 0 and distance > max(_MIN_GLASSY_DISTANCE, 2 * q.std()))


def _is_escape_likely(roots: list[Root], q: Array, independent_count: float) -> bool:
    """Return whether a run of this length with another seed could leave the sampled state."""
    if len(roots) < 3:
        # A run far from the only root is in the slow transient just beyond the end of a branch.
        threshold = max(2 * _MIN_JUMP_SIZE, _MIN_JUMP_DEVIATIONS * q.std())
        return bool(abs(q.mean() - roots[0].q) > threshold)
    sparse_q = roots[0].q
    barrier_q = roots[1].q
    dense_q = roots[-1].q
    if q.min() < (sparse_q + barrier_q) / 2 and q.max() > (barrier_q + dense_q) / 2:
        return False  # the run visited both wells, so its autocorrelation time includes the jumps
    # The angle arcsin(√p), with q = p², has the same variance at every density.
    angles = np.arcsin(q**0.25)
    barrier_angle = math.asin(barrier_q**0.25)
    # A cubic well whose maximum is d standard deviations away has a barrier of height d² / 6.
    required_height = math.log(independent_count / _MAX_ESCAPE_PROBABILITY)
    return bool((barrier_angle - angles.mean()) ** 2 < 6 * required_height * angles.var())
