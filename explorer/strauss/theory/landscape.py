"""The mean-field free energy of the link count, and the wells of a free-energy curve.

An external field h on every link makes any density p a solution of the mean-field equations. As it
multiplies P(m) by exp(hm), the slope of F(m) = −ln P(m) at that density is h. So the curve has its
extrema at the roots of the equations, where h = 0.
"""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.interpolate import CubicSpline
from scipy.special import betaln, logit, logsumexp

from explorer.core.array_types import Array
from explorer.core.provenance import attach_metadata
from explorer.strauss.model import Model, validate_alpha
from explorer.strauss.theory.equations import get_equations

_MAX_ROWS = 5000
_REWARD_COUNT = 121
_MIN_DENSITY = 1e-10  # nearer to 0 or 1, the logit of a density is too inexact


class Wells(NamedTuple):
    """The indices of two minima of a curve, and of the maximum between them."""

    sparse: int
    top: int
    dense: int


def mean_field_free_energy(model: Model, alpha: float) -> pd.DataFrame:
    """Compute the free energy of each link count in the mean field.

    The mean field spreads the links evenly over the nodes, so it overestimates the barrier.

    Parameters
    ----------
    model : Model
        The model. Only its `n`, `theta` and `sigma` are used.
    alpha : float
        The reward for a triangle. The mean field is unreliable for α < 0.

    Returns
    -------
    pandas.DataFrame
        Columns `link_count`, `p` and `free_energy`, which is −ln P(link_count). Above 100 nodes the
        rows are at most 5,000 of the link counts.

    Examples
    --------
    >>> curve = mean_field_free_energy(Model(), 0.15)
    >>> round(float(curve.p[curve.free_energy.idxmin()]), 2)
    0.99
    """
    alpha = validate_alpha(alpha)
    pair_count = model.n_pairs
    link_counts = np.arange(pair_count + 1)
    if len(link_counts) > _MAX_ROWS:  # the wells of a large network are close to the ends
        fractions = np.sin(np.linspace(0, math.pi / 2, _MAX_ROWS)) ** 2
        link_counts = np.unique(np.rint(pair_count * fractions).astype(int))
    p = link_counts / pair_count
    # The binomial coefficient is exact, and only the smooth remainder is integrated.
    free_energy = betaln(link_counts + 1, pair_count - link_counts + 1)
    free_energy += pair_count * _integrate_excess_field(model, alpha, p)
    free_energy += logsumexp(-free_energy, b=np.gradient(link_counts))
    columns = {"link_count": link_counts, "p": p, "free_energy": free_energy}
    return attach_metadata(columns, model.attrs | {"alpha": alpha})


def _integrate_excess_field(model: Model, alpha: float, densities: Array) -> Array:
    """Return ∫ (h − logit p) dp at each of `densities`, up to a constant."""
    # These rewards are closest where p changes fastest.
    scale = math.hypot(1, model.sigma / 1.7)
    rewards = model.theta + scale * np.sinh(np.linspace(-3.2, 3.2, _REWARD_COUNT))
    p, fields = get_equations(model).solve_tilted(alpha, rewards)
    is_interior = np.minimum(p, 1 - p) > _MIN_DENSITY
    p, fields = p[is_interior], fields[is_interior]
    excess_field = CubicSpline(p, fields - logit(p))
    clipped = np.clip(densities, p[0], p[-1])  # beyond that range the field is nearly constant
    tails = excess_field(clipped) * (densities - clipped)
    return np.asarray(excess_field.antiderivative()(clipped) + tails)


def find_wells(free_energy: Array, min_depth: float = 0.0) -> Wells | None:
    """Return the two wells whose shallower one is deepest, or None if it is at most `min_depth`."""
    left_minima = np.minimum.accumulate(free_energy)
    right_minima = np.minimum.accumulate(free_energy[::-1])[::-1]
    depths = free_energy - np.maximum(left_minima, right_minima)
    top = int(depths.argmax())
    if not depths[top] > min_depth:
        return None
    return Wells(int(free_energy[:top].argmin()), top, top + int(free_energy[top:].argmin()))
