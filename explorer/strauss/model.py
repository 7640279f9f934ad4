"""The model's parameters and link costs.

A graph with links sᵢⱼ ∈ {0, 1} has probability proportional to exp(−H), where

    H = Σ_{i<j} θᵢⱼ sᵢⱼ − α Σ_{i<j<k} sᵢⱼ sⱼₖ sₖᵢ

The costs θᵢⱼ = θ̄ + σ zᵢⱼ are drawn once, with standard normal zᵢⱼ, and then stay fixed.
"""

import hashlib
import math
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import squareform

from explorer.core.array_types import Array
from explorer.core.seeding import create_rng, resolve_seed
from explorer.core.validation import validate_float, validate_integer

QUANTITIES = {"p": "links", "q": "two-stars", "r": "triangles"}
"""The symbol of each density, and the subgraph that it counts."""

MIN_NODES = 3
MAX_NODES = 5000

# Within these limits, no exponential that affects a result overflows a float64.
MAX_THETA = 50
MAX_SIGMA = 20
MAX_ALPHA = 100
MAX_COST = 500

# The first `create_rng` key. It keeps costs and dynamics independent when their seeds are equal.
DISORDER_STREAM = 0
DYNAMICS_STREAM = 1


@dataclass(frozen=True)
class Model:
    """A heterogeneous Strauss model: the number of nodes and the distribution of link costs.

    Parameters
    ----------
    n : int, default 50
        The number of nodes, from 3 to 5,000.
    theta : float, default 2.0
        The mean cost of a link, θ̄, from −50 to 50.
    sigma : float, default 1.0
        The standard deviation of the costs, σ, from 0 to 20.
    disorder_seed : int, default 0
        The seed of the costs. Models with equal `n` and `disorder_seed` rescale the same draw.

    Raises
    ------
    ValueError
        If a parameter is out of range or not a number.

    Examples
    --------
    >>> Model(n=4, theta=2.0, sigma=0.0).compute_pair_costs().tolist()
    [2.0, 2.0, 2.0, 2.0, 2.0, 2.0]
    """

    n: int = 50
    _: KW_ONLY
    theta: float = 2.0
    sigma: float = 1.0
    disorder_seed: int = 0
    # The costs passed to `from_matrix`, as bytes so that the model is immutable and hashable.
    _cost_bytes: bytes = b""

    def __post_init__(self) -> None:
        validated = {
            "n": validate_integer("n", self.n, MIN_NODES, MAX_NODES),
            "theta": validate_float("theta", self.theta, -MAX_THETA, MAX_THETA),
            "sigma": validate_float("sigma", self.sigma, 0, MAX_SIGMA),
            "disorder_seed": resolve_seed(self.disorder_seed, "disorder_seed"),
        }
        for name, value in validated.items():
            object.__setattr__(self, name, value)

    def __repr__(self) -> str:
        if not self._cost_bytes:
            return (
                f"Model(n={self.n}, theta={self.theta}, sigma={self.sigma}, "
                f"disorder_seed={self.disorder_seed})"
            )
        return (
            f"<Model with a {self.n} × {self.n} matrix of link costs, not of links: "
            f"theta={self.theta:g}, sigma={self.sigma:g}. "
            "To fit an observed network, use strauss.fit_model.>"
        )

    @classmethod
    def from_matrix(cls, costs: ArrayLike) -> Model:
        """Create a model with the given link costs.

        The matrix holds what each link would cost, and not which links exist: an entry of 1 makes
        a link rarer than an entry of 0. For an observed network's adjacency matrix, use
        `fit_model`.

        Simulations use the matrix itself. The mean field uses only its mean and standard deviation.

        Parameters
        ----------
        costs : array_like of shape (n, n)
            The symmetric matrix θᵢⱼ, with entries from −500 to 500. The diagonal is ignored.

        Returns
        -------
        Model
            A model whose `theta` and `sigma` are the mean and standard deviation of the costs.

        Raises
        ------
        ValueError
            If `costs` is not a square, symmetric matrix of real numbers in that range.

        Examples
        --------
        >>> Model.from_matrix([[0, 1, 2], [1, 0, 3], [2, 3, 0]]).theta
        2.0
        """
        pair_costs = extract_upper_triangle("costs", costs).astype(float)
        extreme_cost = pair_costs[np.abs(pair_costs).argmax()]
        if abs(extreme_cost) > MAX_COST:
            raise ValueError(
                f"costs must lie between -{MAX_COST} and {MAX_COST}; got {extreme_cost}."
            )
        return cls(
            np.shape(costs)[0],
            theta=pair_costs.mean(),
            sigma=pair_costs.std(),
            _cost_bytes=pair_costs.tobytes(),
        )

    @property
    def n_pairs(self) -> int:
        """The number of node pairs, which is also the number of Metropolis steps in a sweep."""
        return math.comb(self.n, 2)

    @property
    def attrs(self) -> dict[str, Any]:
        """The metadata that a result records about its model."""
        attrs = {"model": "strauss", "n": self.n, "theta": self.theta, "sigma": self.sigma}
        if self._cost_bytes:
            return attrs | {"costs_sha256": hashlib.sha256(self._cost_bytes).hexdigest()}
        return attrs | {"disorder_seed": self.disorder_seed}

    def compute_pair_costs(self, replica: int = 0) -> Array:
        """Return the cost θᵢⱼ of each node pair.

        Parameters
        ----------
        replica : int, default 0
            The index of an independent draw of the costs. A model from `from_matrix` has the same
            costs in every replica.

        Returns
        -------
        array of shape (n_pairs,)
            The costs, in the order of `numpy.triu_indices(n, 1)`.

        Examples
        --------
        >>> Model(n=4).compute_pair_costs(replica=1).shape
        (6,)
        """
        replica = validate_integer("replica", replica, 0)
        if self._cost_bytes:
            return np.frombuffer(self._cost_bytes)
        rng = create_rng(self.disorder_seed, DISORDER_STREAM, replica)
        return self.theta + self.sigma * rng.standard_normal(self.n_pairs)

    def compute_cost_matrix(self, replica: int = 0) -> Array:
        """Return the costs θᵢⱼ as a matrix.

        Parameters
        ----------
        replica : int, default 0
            The index of an independent draw of the costs.

        Returns
        -------
        array of shape (n, n)
            A symmetric matrix with a zero diagonal.

        Examples
        --------
        >>> Model(n=3, theta=2.0, sigma=0.0).compute_cost_matrix().tolist()
        [[0.0, 2.0, 2.0], [2.0, 0.0, 2.0], [2.0, 2.0, 0.0]]
        """
        return np.asarray(squareform(self.compute_pair_costs(replica)))


def compute_densities(n: int, link_count: Any, two_star_count: Any, triangle_count: Any) -> Array:
    """Divide counts by those of the complete graph, and stack p, q, r along a new last axis."""
    triple_count = math.comb(n, 3)
    p = link_count / math.comb(n, 2)
    q = two_star_count / (3 * triple_count)
    r = triangle_count / triple_count
    return np.stack([p, q, r], axis=-1)


def validate_alpha(alpha: object) -> float:
    """Return `alpha` as a float of magnitude at most `MAX_ALPHA`, or raise ValueError."""
    return validate_float("alpha", alpha, -MAX_ALPHA, MAX_ALPHA)


def extract_upper_triangle(name: str, matrix: ArrayLike) -> Array:
    """Validate the symmetric matrix argument `name`, and return its entries above the diagonal."""
    square = _validate_square_matrix(name, matrix)
    upper = squareform(square, checks=False)
    lower = squareform(square.T, checks=False)
    if not (np.isfinite(upper).all() and np.isfinite(lower).all()):
        raise ValueError(f"{name} must contain finite numbers; got NaN or infinity.")
    is_symmetric = np.isclose(upper, lower, rtol=1e-9, atol=1e-12)
    if not is_symmetric.all():
        i, j = np.transpose(np.triu_indices(len(square), 1))[is_symmetric.argmin()]
        raise ValueError(
            f"{name} must be symmetric; got {square[i, j]} at [{i}, {j}] "
            f"and {square[j, i]} at [{j}, {i}]."
        )
    return np.asarray(upper)


def _validate_square_matrix(name: str, matrix: ArrayLike) -> Array:
    try:
        square = np.asarray(matrix)
        if square.dtype.kind not in "biufc":  # neither boolean nor numeric
            square = square.astype(float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a square matrix of numbers: {error}") from None
    if np.iscomplexobj(square):
        raise ValueError(f"{name} must contain real numbers; got dtype {square.dtype}.")
    if square.ndim != 2 or square.shape[0] != square.shape[1]:
        raise ValueError(f"{name} must be a square matrix; got shape {square.shape}.")
    if not MIN_NODES <= len(square) <= MAX_NODES:
        raise ValueError(
            f"{name} must have from {MIN_NODES} to {MAX_NODES:,} rows, one for each node; "
            f"got {len(square):,}."
        )
    return square
