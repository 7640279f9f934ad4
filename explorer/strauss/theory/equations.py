"""The mean-field equations.

With L(x) = 1 / (1 + e⁻ˣ), and ⟨·⟩ an average over θ₁, θ₂, θ₃:

    p = ⟨ L(α (N − 2) q − θ₁) ⟩
    q = ⟨ (1 + c) u₁u₂ / (1 + c u₁u₂) ⟩          uₘ = L(α (N − 3) q − θₘ),  c = (e^α − 1) p
    r = ⟨ e^α u₁u₂u₃ / (1 + (e^α − 1) u₁u₂u₃) ⟩

The *field* g = αq determines p and every uₘ. In the remaining equation, α q(α) = g, the left side
increases with α, so there is one root. Hence α is a function of g > 0 that traces all the branches
in order, and that is well conditioned where q rounds to 0 or 1. The branches end at its turning
points.
"""

import functools
import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize

from explorer.core.array_types import Array
from explorer.strauss.model import Model
from explorer.strauss.theory import equation_kernels

_QUADRATURE_HALF_WIDTH = 7.5  # in standard deviations of the cost
_FIELDS_PER_KERNEL_CALL = 16
_DIFFERENCE_STEP = 1e-4  # in ln g
_GRID_STEP = 0.2  # in ln g
_UNIFORM_BRACKET_COUNT = 32  # for α ≤ 0, where the turning points do not apply
_DOUBLE_ROOT_TOLERANCE = 1e-13  # relative to q


class Root(NamedTuple):
    """A solution of the equation for q."""

    q: float
    is_stable: bool


class SlopeGrid(NamedTuple):
    """Increasing values of ln g, and d ln α / d ln g at each."""

    log_fields: Array
    slopes: Array


class Equations:
    """The equations at one N, θ̄ and σ.

    `get_equations` shares instances, so that their cached properties are computed once.
    """

    def __init__(self, n: int, theta: float, sigma: float) -> None:
        self.n = n
        self.theta = theta
        self.sigma = sigma
        # The trapezoid rule. L has poles at θ ± iπ, so this spacing gives an error of about 1e-11.
        points_per_side = math.ceil(max(12.5, 10 * sigma)) if sigma else 0
        z = np.linspace(-_QUADRATURE_HALF_WIDTH, _QUADRATURE_HALF_WIDTH, 2 * points_per_side + 1)
        weights = np.exp(-z * z / 2)
        self._costs = theta + sigma * z
        self._weights = weights / weights.sum()

    def evaluate_right_sides(
        self, alpha: ArrayLike, field: ArrayLike, *, include_r: bool = True
    ) -> Array:
        """Return a row of p, q, r for each field. A row is a solution if αq equals its field."""
        fields = np.array(field, float, ndmin=1)
        alphas = np.full(len(fields), alpha, float)
        densities = np.zeros((len(fields), 3))
        # At a large σ, r takes milliseconds for each field. Short calls keep Ctrl-C responsive.
        chunk_size = _FIELDS_PER_KERNEL_CALL if include_r else len(fields) + 1
        for start in range(0, len(fields), chunk_size):
            chunk = slice(start, start + chunk_size)
            equation_kernels.evaluate_right_sides(
                self.n,
                self._costs,
                self._weights,
                alphas[chunk],
                fields[chunk],
                include_r,
                densities[chunk],
            )
        return densities

    def evaluate_q(self, alpha: float, q: ArrayLike) -> Array:
        """Return the right side of the equation for q, at each value of `q`."""
        return self.evaluate_right_sides(alpha, np.multiply(alpha, q), include_r=False)[:, 1]

    def solve_alpha(self, field: ArrayLike) -> Array:
        """Return, for each positive field, the α whose solution has that field."""
        fields = np.array(field, float, ndmin=1)
        alphas = np.empty(len(fields))
        equation_kernels.solve_alphas(self.n, self._costs, self._weights, fields, alphas)
        return alphas

    def solve_tilted(self, alpha: float, rewards: Array) -> tuple[Array, Array]:
        """Return p, and the external field h that holds it, at each value of α (N − 2) q + h."""
        densities = np.empty((len(rewards), 2))
        equation_kernels.solve_tilted(self.n, self._costs, self._weights, alpha, rewards, densities)
        p, q = densities.T
        return p, rewards - alpha * (self.n - 2) * q

    def compute_log_slope(self, log_field: ArrayLike) -> Array:
        """Return d ln α / d ln g, which is negative on an unstable branch."""
        fields = np.exp(np.add.outer([-_DIFFERENCE_STEP, _DIFFERENCE_STEP], log_field))
        alphas_below, alphas_above = self.solve_alpha(fields.ravel()).reshape(2, -1)
        return np.asarray(np.log(alphas_above / alphas_below) / (2 * _DIFFERENCE_STEP))

    def _compute_scalar_log_slope(self, log_field: float) -> float:
        return float(self.compute_log_slope(log_field)[0])

    @functools.cached_property
    def slope_grid(self) -> SlopeGrid:
        """The log slope on a grid that spans every turning point and includes the minimum slope.

        Including the minimum ensures that a loop is found however narrow it is.
        """
        min_field = 0.1 * self.evaluate_q(0, 0)[0] / self.n
        max_field = (2 * abs(self.theta) + 8 * self.sigma + 10) / max(self.n - 3, 1)
        log_fields = np.arange(math.log(min_field), math.log(max_field), _GRID_STEP)
        slopes = self.compute_log_slope(log_fields)
        estimate = log_fields[slopes.argmin()]
        minimum = optimize.minimize_scalar(
            self._compute_scalar_log_slope,
            bounds=(estimate - _GRID_STEP, estimate + _GRID_STEP),
            options={"xatol": 1e-6},
        )
        index = np.searchsorted(log_fields, minimum.x)
        return SlopeGrid(
            np.insert(log_fields, index, minimum.x), np.insert(slopes, index, minimum.fun)
        )

    @property
    def steepest_solution(self) -> tuple[float, float]:
        """α and the field at the minimum slope, where the sparse state gives way to the dense."""
        log_fields, slopes = self.slope_grid
        field = math.exp(log_fields[slopes.argmin()])
        return float(self.solve_alpha(field)[0]), field

    @functools.cached_property
    def turning_fields(self) -> Array:
        """The fields at the turning points of α: none, or a maximum and then a minimum."""
        log_fields, slopes = self.slope_grid
        turning_log_fields = [
            optimize.brentq(
                self._compute_scalar_log_slope, log_fields[index], log_fields[index + 1], xtol=1e-9
            )
            for index in np.flatnonzero(np.diff(slopes < 0))
        ]
        return np.exp(turning_log_fields)

    @functools.cached_property
    def coexistence_interval(self) -> tuple[float, float] | None:
        """The least and the greatest α at a turning point, or None if there is none."""
        alphas = self.solve_alpha(self.turning_fields)
        return (float(alphas.min()), float(alphas.max())) if len(alphas) else None

    def find_roots(self, alpha: float, *, include_unstable: bool = True) -> list[Root]:
        """Return the solutions of the equation for q, in increasing order."""
        arguments = (float(alpha), self.n, self._costs, self._weights)
        roots = []
        for (low, low_sign), (high, high_sign) in pairwise(self._bracket_roots(alpha)):
            if not (include_unstable or low_sign > 0 > high_sign):
                continue
            if high_sign == 0:
                roots.append(Root(high, is_stable=False))
            elif low_sign == -high_sign:
                q = optimize.brentq(
                    equation_kernels.compute_residual,
                    low,
                    high,
                    args=arguments,
                    xtol=1e-300,
                    rtol=1e-14,
                    maxiter=2000,
                )
                roots.append(Root(q, is_stable=low_sign > 0))
        return roots

    def _bracket_roots(self, alpha: float) -> list[tuple[float, int]]:
        """Return values of q from 0 to 1 that separate the roots, each with the residual's sign."""
        if alpha > 0:
            bounds = self.turning_fields / alpha  # each branch has at most one root
        else:
            bounds = np.linspace(0, 1, _UNIFORM_BRACKET_COUNT + 1)[1:]
        bounds = bounds[bounds < 1]
        residuals = self.evaluate_q(alpha, bounds) - bounds
        signs = np.where(residuals > 0, 1, -1)
        is_tangent = np.abs(residuals) < _DOUBLE_ROOT_TOLERANCE * bounds
        if alpha > 0 and is_tangent.sum() == 1:  # a branch ends here, in a double root of slope 1
            signs[is_tangent] = 0
        # The residual is positive at q = 0 and not positive at q = 1. Fixing these two signs
        # also brackets a root that rounds to 0 or 1.
        return [(0.0, 1), *zip(bounds, signs.tolist(), strict=True), (1.0, -1)]


_get_cached_equations = functools.lru_cache(maxsize=256)(Equations)


def get_equations(model: Model) -> Equations:
    """Return the shared `Equations` for the model's N, θ̄ and σ."""
    return _get_cached_equations(model.n, model.theta, model.sigma)
