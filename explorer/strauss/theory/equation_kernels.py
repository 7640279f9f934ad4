"""Kernels that evaluate and solve the mean-field equations, which `equations` states.

An average over a cost is a quadrature sum. `costs` holds its nodes, and `weights` its weights,
which sum to 1. Both are float64 arrays of shape (m,), as is the work array `u`.
"""

import math

import numpy as np

from explorer.core.array_types import Array
from explorer.core.jit.decorators import inline, kernel

_MAX_EXPONENT = 600.0  # the upper bound on α in the solver; exp overflows above 709
_MAX_NEWTON_ITERATIONS = 200
_NEWTON_STEP_TOLERANCE = 1e-9  # the remaining error is about the square of the last step
_TILT_BISECTION_COUNT = 60
_TILT_TOLERANCE = 1e-6  # relative to q
_BISECTION_PERIOD = 6  # one iteration in this many bisects, so that the bracket always shrinks


@inline
def _fill_link_probabilities(reward: float, costs: Array, weights: Array, u: Array) -> float:
    """Write L(reward − θ) to `u`, and return its average."""
    mean = 0.0
    for m in range(len(costs)):
        u[m] = 1 / (1 + math.exp(costs[m] - reward))
        mean += weights[m] * u[m]
    return min(mean, 1.0)


@inline
def _fill_field_probabilities(
    n: int, field: float, costs: Array, weights: Array, u: Array
) -> float:
    """Write each uₘ at this field to `u`, and return p."""
    p = _fill_link_probabilities((n - 2) * field, costs, weights, u)
    _fill_link_probabilities((n - 3) * field, costs, weights, u)
    return p


@inline
def _compute_two_star_density(
    alpha: float, p: float, u: Array, weights: Array
) -> tuple[float, float]:
    """Return the right side of the equation for q, and its derivative in α at a fixed field."""
    closed_weight = p * math.exp(alpha)
    odds_factor = 1 - p + closed_weight  # 1 + c
    q = 0.0
    slope = 0.0
    for a in range(len(u)):
        for b in range(a + 1):
            product = u[a] * u[b]
            probability = odds_factor * product / (odds_factor * product + (1 - product))
            ordering_count = 1 if a == b else 2
            term = ordering_count * weights[a] * weights[b] * probability
            q += term
            slope += term * (1 - probability)
    return min(q, 1.0), slope * closed_weight / odds_factor


@inline
def _fill_triangle_densities(exp_alphas: Array, u: Array, weights: Array, sums: Array) -> None:
    """Write the right side of the equation for r at k fields to `sums[0]`.

    `exp_alphas` has shape (k,), `u` (m, k) and `sums` (3, k), all float64. The innermost loops run
    over the fields, so that they vectorize without reordering a sum.
    """
    r, partial_sums, terms = sums[0], sums[1], sums[2]
    field_count = len(exp_alphas)
    for index in range(field_count):
        r[index] = 0.0
    # The term is symmetric, so take a ≥ b ≥ c and multiply by the number of orderings.
    for a in range(len(u)):
        for b in range(a + 1):
            for index in range(field_count):
                partial_sums[index] = terms[index] = 0.0
            # After this loop, `terms` is for c = b, and `partial_sums` covers c < b.
            for c in range(b + 1):
                weight = weights[c]
                for index in range(field_count):
                    partial_sums[index] += terms[index]
                    product = u[a, index] * u[b, index] * u[c, index]
                    exp_alpha = exp_alphas[index]
                    terms[index] = (
                        weight * exp_alpha * product / (exp_alpha * product + (1 - product))
                    )
            sum_factor, term_factor = (3, 1) if a == b else (6, 3)
            for index in range(field_count):
                total = sum_factor * partial_sums[index] + term_factor * terms[index]
                r[index] += weights[a] * weights[b] * total


@kernel
def evaluate_right_sides(
    n: int,
    costs: Array,
    weights: Array,
    alphas: Array,
    fields: Array,
    include_r: bool,
    densities: Array,
) -> None:
    """Evaluate the right sides of the equations at each pair of α and field.

    Parameters
    ----------
    n : int
        The number of nodes.
    costs, weights : float64 arrays of shape (m,)
        The quadrature rule.
    alphas, fields : float64 arrays of shape (k,)
    include_r : bool
        Whether to evaluate r, which takes O(m³) time where q takes O(m²).
    densities : float64 array of shape (k, 3)
        Written: p, q and, if `include_r`, r.
    """
    u = np.empty(len(costs))
    u_by_field = np.empty((len(costs), len(fields)))
    exp_alphas = np.empty(len(fields))
    for index in range(len(fields)):
        p = _fill_field_probabilities(n, fields[index], costs, weights, u)
        densities[index, 0] = p
        densities[index, 1] = _compute_two_star_density(alphas[index], p, u, weights)[0]
        exp_alphas[index] = math.exp(alphas[index])
        for m in range(len(u)):
            u_by_field[m, index] = u[m]
    if include_r:
        sums = np.empty((3, len(fields)))
        _fill_triangle_densities(exp_alphas, u_by_field, weights, sums)
        for index in range(len(fields)):
            densities[index, 2] = min(sums[0, index], 1.0)


@kernel
def compute_residual(q: float, alpha: float, n: int, costs: Array, weights: Array) -> float:
    """Return the right side of the equation for q, less `q`. It is quick to call in a solver.

    `costs` and `weights` are the quadrature rule, as float64 arrays of shape (m,).
    """
    u = np.empty(len(costs))
    p = _fill_field_probabilities(n, alpha * q, costs, weights, u)
    return _compute_two_star_density(alpha, p, u, weights)[0] - q


@kernel
def solve_alphas(n: int, costs: Array, weights: Array, fields: Array, alphas: Array) -> None:
    """Solve α q(α) = g by Newton's method in logarithms, with bisection as a safeguard.

    Parameters
    ----------
    n : int
        The number of nodes.
    costs, weights : float64 arrays of shape (m,)
        The quadrature rule.
    fields : float64 array of shape (k,)
        Positive values of g.
    alphas : float64 array of shape (k,)
        Written: the solution for each field.
    """
    u = np.empty(len(costs))
    for index in range(len(fields)):
        field = fields[index]
        p = _fill_field_probabilities(n, field, costs, weights, u)
        low = field  # as q ≤ 1
        high = _MAX_EXPONENT
        alpha = low
        for iteration in range(_MAX_NEWTON_ITERATIONS):
            q, slope = _compute_two_star_density(alpha, p, u, weights)
            residual = math.log(alpha * q / field)
            step = residual / (1 + alpha * slope / q)
            if residual > 0:
                high = alpha
            else:
                low = alpha
            alpha *= math.exp(-step)
            if abs(step) < _NEWTON_STEP_TOLERANCE:
                break
            if iteration % _BISECTION_PERIOD == _BISECTION_PERIOD - 1 or not low < alpha < high:
                alpha = math.sqrt(low * high)
        alphas[index] = alpha


@kernel
def solve_tilted(
    n: int, costs: Array, weights: Array, alpha: float, rewards: Array, densities: Array
) -> None:
    """Solve for q when an external field brings the total reward of a link to a given value.

    Parameters
    ----------
    n : int
        The number of nodes.
    costs, weights : float64 arrays of shape (m,)
        The quadrature rule.
    alpha : float
        The reward for a triangle.
    rewards : float64 array of shape (k,)
        Values of α (N − 2) q + h, where h is the external field.
    densities : float64 array of shape (k, 2)
        Written: p and q.
    """
    u = np.empty(len(costs))
    for index in range(len(rewards)):
        p = _fill_link_probabilities(rewards[index], costs, weights, u)
        low, high = 0.0, 1.0
        for _ in range(_TILT_BISECTION_COUNT):
            q = (low + high) / 2
            _fill_link_probabilities(rewards[index] - alpha * q, costs, weights, u)
            right_side = _compute_two_star_density(alpha, p, u, weights)[0]
            # For α ≥ 0 the right side decreases with q, so it bounds the root on the other side.
            if right_side > q:
                low, high = q, min(high, right_side) if alpha >= 0 else high
            else:
                low, high = max(low, right_side) if alpha >= 0 else low, q
            if high - low < _TILT_TOLERANCE * high:
                break
        densities[index, 0] = p
        densities[index, 1] = (low + high) / 2
