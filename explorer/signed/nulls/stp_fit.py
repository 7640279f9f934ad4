"""The fit of the STP model, in which edge ij is negative with probability 1 / (1 + exp(θᵢ + θⱼ)).

θ is chosen so that every node keeps its negative degree on average. Many of its components
diverge, which makes the paper's iteration converge very slowly. Here a graph search first finds
the edges whose signs are forced, and Newton's method fits the remaining *free* edges.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse
from scipy.sparse.csgraph import connected_components

from explorer.core.array_types import Array
from explorer.core.jit.decorators import inline, kernel
from explorer.core.jit.intrinsics import is_stop_requested
from explorer.core.stop import Stop
from explorer.signed.network import SignedNetwork

_TOLERANCE = 1e-10  # on the relative error of each node's expected negative degree
_MAX_ITERATIONS = 200
_TYPICAL_ITERATIONS = 12  # for the estimate of the remaining time
_MAX_STEP_SIZE = 4  # the largest change of any θ in one iteration
_MAX_LINE_SEARCH_STEPS = 30
_MAX_OVERSHOOT = 0.5  # the negative slope allowed after a step, relative to the slope before it
_MAX_SOLVER_TOLERANCE = 0.1
_MAX_SOLVER_ITERATIONS_PER_NODE = 10


class FreeEdges(NamedTuple):
    """The edges whose signs are not forced, with their nodes renumbered from 0."""

    edge_indices: Array  # (edge_count,) indices in the network
    endpoints: Array  # (edge_count, 2) uint32
    node_count: int


def compute_free_edge_mask(net: SignedNetwork) -> Array:
    """Return a mask of the edges whose signs the signed degrees do not force.

    Give each node u a copy u′. A positive edge uv adds the arcs u → v′ and v → u′, and a negative
    one their reverses, so that cycles are walks of alternating sign, along which signs can change.
    """
    n = net.n_nodes
    originals = np.concatenate([net.source, net.target])
    copies = np.concatenate([net.target, net.source]) + n
    is_negative = np.tile(net.negative, 2)
    tails = np.where(is_negative, copies, originals)
    heads = np.where(is_negative, originals, copies)
    graph = scipy.sparse.csr_array((np.ones(len(tails)), (tails, heads)), shape=(2 * n, 2 * n))
    _, component_labels = connected_components(graph, connection="strong")
    is_free: Array = component_labels[net.source] == component_labels[net.target + n]
    return is_free


def extract_free_edges(net: SignedNetwork) -> FreeEdges:
    """Return the subgraph of the free edges."""
    edge_indices = np.flatnonzero(compute_free_edge_mask(net))
    endpoints = np.stack([net.source[edge_indices], net.target[edge_indices]], axis=1)
    has_free_edge = np.bincount(endpoints.ravel(), minlength=net.n_nodes) > 0
    node_indices = (np.cumsum(has_free_edge) - 1).astype(np.uint32)
    return FreeEdges(edge_indices, node_indices[endpoints], int(has_free_edge.sum()))


def fit_probabilities(net: SignedNetwork, stop: Stop) -> Array:
    """Return each edge's probability of being negative, which is 0 or 1 unless it is free."""
    probabilities = net.negative.astype(float)
    edge_indices, endpoints, node_count = extract_free_edges(net)
    if len(edge_indices):
        with stop.track("fitting STP", _TYPICAL_ITERATIONS) as counter:
            probabilities[edge_indices] = _maximize_likelihood(
                endpoints, node_count, probabilities[edge_indices], stop, counter
            )
    return probabilities


def _maximize_likelihood(
    endpoints: Array, node_count: int, negative: Array, stop: Stop, counter: Array
) -> Array:
    """Fit the free edges' probabilities by Newton's method. The log-likelihood is concave in θ."""
    source, target = endpoints.T.astype(np.intp)

    def sum_by_node(values: Array) -> Array:
        return np.bincount(source, values, node_count) + np.bincount(target, values, node_count)

    def evaluate_model(theta: Array) -> tuple[Array, Array]:
        """Return the probabilities, and the gradient: expected minus target negative degrees."""
        with np.errstate(over="ignore"):
            probabilities = 1 / (1 + np.exp(theta[source] + theta[target]))
        return probabilities, sum_by_node(probabilities - negative)

    target_negative_degrees = sum_by_node(negative)
    theta = np.log(sum_by_node(1 - negative) / target_negative_degrees) / 2
    probabilities, gradient = evaluate_model(theta)
    for iteration in range(_MAX_ITERATIONS):
        counter[0] = min(iteration, _TYPICAL_ITERATIONS - 1)
        max_relative_error = np.max(np.abs(gradient) / target_negative_degrees)
        if max_relative_error < _TOLERANCE:
            return probabilities

        variances = probabilities * (1 - probabilities)
        rms_error = float(np.sqrt(np.mean(gradient**2)))
        # An inexact solve suffices far from the optimum. A tolerance that falls with the error
        # keeps the convergence superlinear near it.
        tolerance = min(_MAX_SOLVER_TOLERANCE, rms_error**0.5)
        diagonal = sum_by_node(variances)
        step = np.zeros(node_count)
        _solve_newton_step(
            endpoints, variances, diagonal, gradient.copy(), tolerance, step, stop.flag
        )
        stop.check()

        step *= min(1, _MAX_STEP_SIZE / np.abs(step).max())
        for _ in range(_MAX_LINE_SEARCH_STEPS):
            probabilities, trial_gradient = evaluate_model(theta + step)
            # Test the slope along the step: the change in likelihood is below rounding error.
            if np.sum(trial_gradient * step) > -_MAX_OVERSHOOT * np.sum(gradient * step):
                break
            step /= 2
        theta = theta + step
        gradient = trial_gradient
    raise ArithmeticError(
        f"STP fit did not converge in {_MAX_ITERATIONS} Newton iterations: "
        f"maximum relative degree error {max_relative_error:.3g}, tolerance {_TOLERANCE:g}."
    )


@inline
def _compute_dot_product(left: Array, right: Array) -> float:
    total = 0.0
    for index in range(len(left)):
        total += left[index] * right[index]
    return total


@kernel
def _solve_newton_step(
    endpoints: Array,
    variances: Array,
    diagonal: Array,
    residual: Array,
    tolerance: float,
    step: Array,
    stop_flag: Array,
) -> None:
    """Solve H step = gradient by conjugate gradients with a Jacobi preconditioner.

    H is the negated Hessian of the log-likelihood. On a small network, the overhead of each call
    in scipy's solver exceeds the cost of the matrix-vector product.

    Parameters
    ----------
    endpoints : uint32 array of shape (edge_count, 2)
    variances : float64 array of shape (edge_count,)
        p (1 - p) for each edge, which are the off-diagonal entries of H.
    diagonal : float64 array of shape (node_count,)
        The diagonal of H.
    residual : float64 array of shape (node_count,)
        The gradient on entry. Overwritten.
    tolerance : float
        The required norm of the residual, relative to its initial norm.
    step : float64 array of shape (node_count,)
        Written: the solution. Must be zero on entry.
    stop_flag : uint8 array of shape (1,)
    """
    node_count = len(step)
    direction = np.zeros(node_count)
    product = np.zeros(node_count)  # H direction
    preconditioned = np.zeros(node_count)
    squared_norm = 0.0
    target_squared_norm = 0.0
    for iteration in range(_MAX_SOLVER_ITERATIONS_PER_NODE * node_count):
        for node in range(node_count):
            preconditioned[node] = residual[node] / diagonal[node]
        previous_squared_norm = squared_norm
        squared_norm = _compute_dot_product(residual, preconditioned)
        if iteration == 0:
            target_squared_norm = squared_norm * tolerance**2
            previous_squared_norm = squared_norm
        if squared_norm <= target_squared_norm or is_stop_requested(stop_flag):
            return
        beta = squared_norm / previous_squared_norm
        for node in range(node_count):
            direction[node] = preconditioned[node] + beta * direction[node]
            product[node] = 0
        for edge in range(len(variances)):
            term = variances[edge] * (direction[endpoints[edge, 0]] + direction[endpoints[edge, 1]])
            product[endpoints[edge, 0]] += term
            product[endpoints[edge, 1]] += term
        curvature = _compute_dot_product(direction, product)
        if curvature <= 0:  # the residual is only rounding error
            return
        alpha = squared_norm / curvature
        for node in range(node_count):
            step[node] += alpha * direction[node]
            residual[node] -= alpha * product[node]
