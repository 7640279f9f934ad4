"""Balance measured on closed walks, after Estrada and Benzi.

With A the signed adjacency matrix and U the unsigned one, exp(A)ᵢᵢ sums the signs of the closed
walks from node i, with the weight 1 / k! for length k, and exp(U)ᵢᵢ sums the weights alone. Their
ratio is 1 if every walk is balanced, and approaches 0 as the signs cancel. Both exponentials
overflow on a dense network, so they are handled as logarithms.
"""

import math

import numpy as np
import pandas as pd
import scipy.sparse
from scipy.sparse.csgraph import connected_components

from explorer.core.array_types import Array
from explorer.core.interrupts import interruptible
from explorer.core.stop import Stop
from explorer.signed.network import SignedNetwork, build_node_table, validate_network
from explorer.signed.scores import spectra
from explorer.signed.scores.conflict import is_balanced_by_node

_TRACE_TOLERANCE = 1e-8  # the most that the omitted eigenvalues can add, relative to the trace
_MAX_EIGENVALUE_COUNT = 128
_TAYLOR_NORM = 2
_TAYLOR_TERM_COUNT = 24  # for that norm, the remainder is below the rounding error
_SPARSE_BLOCK_WIDTH = 32  # the columns of a sparse product, so that they stay in the cache
# The ratio of two rows' norms up to which no entry that matters underflows while squaring.
_MAX_LOG_NORM_RATIO = 1000


class WalkBalance:
    """The walk balance of `net` and of its samples, of which most share its unsigned matrix."""

    def __init__(self, net: SignedNetwork, stop: Stop, *, is_log: bool) -> None:
        self._net = net
        self._is_log = is_log
        self._unsigned_log_trace = _compute_log_trace(abs(net.adjacency()), stop)

    def compute_score(self, sample: SignedNetwork, stop: Stop) -> float:
        """Return the walk balance of `sample`, or its logarithm."""
        matrix = sample.adjacency()
        unsigned_log_trace = self._unsigned_log_trace
        if sample.source is not self._net.source or sample.n_nodes != self._net.n_nodes:
            unsigned_log_trace = _compute_log_trace(abs(matrix), stop)
        log_ratio = 0.0
        if not is_balanced_by_node(sample).all():
            log_ratio = min(_compute_log_trace(matrix, stop) - unsigned_log_trace, 0.0)
        return log_ratio if self._is_log else math.exp(log_ratio)


@interruptible
def compute_walk_balance(
    net: SignedNetwork, *, log: bool = False, stop: Stop | None = None
) -> float:
    """Compute tr exp(A) / tr exp(U), which is 1 for a balanced network and otherwise less.

    Parameters
    ----------
    net : SignedNetwork
        An undirected network.
    log : bool, default False
        Whether to return the natural logarithm. On a dense network the ratio can round to 0.
    stop : Stop, optional
        Cancels the computation from another thread.

    Returns
    -------
    float
        The walk balance, to a relative error of 1e-8.

    Raises
    ------
    ValueError
        If `net` has over 4,000 nodes, and its 128 largest eigenvalues do not give that accuracy.

    Examples
    --------
    >>> from explorer import signed
    >>> triangle = signed.from_edges([("a", "b", 1), ("b", "c", 1), ("a", "c", -1)])
    >>> round(signed.compute_walk_balance(triangle), 4)
    0.6858
    """
    validate_network(net, "compute_walk_balance")
    if is_balanced_by_node(net).all():
        return 0.0 if log else 1.0
    stop = stop or Stop()
    return WalkBalance(net, stop, is_log=log).compute_score(net, stop)


@interruptible
def compute_local_balance(net: SignedNetwork, *, stop: Stop | None = None) -> pd.Series:
    """Compute exp(A)ᵢᵢ / exp(U)ᵢᵢ, the balance of the closed walks from each node.

    Parameters
    ----------
    net : SignedNetwork
        An undirected network.
    stop : Stop, optional
        Cancels the computation from another thread.

    Returns
    -------
    pandas.Series
        A value from 0 to 1 for each label.

    Raises
    ------
    ValueError
        If a connected component is unbalanced and has over 4,000 nodes, or if its values of
        exp(U)ᵢᵢ span a factor of over exp(2,000), which takes a node of degree over 2,000.

    Examples
    --------
    >>> from explorer import signed
    >>> net = signed.from_edges([("a", "b", 1), ("b", "c", 1), ("a", "c", -1), ("c", "d", 1)])
    >>> signed.compute_local_balance(net).round(2).to_dict()
    {'a': 0.68, 'b': 0.68, 'c': 0.73, 'd': 0.98}
    """
    validate_network(net, "compute_local_balance")
    stop = stop or Stop()
    matrix = net.adjacency().astype(float)
    _, component_ids = connected_components(matrix, directed=False)
    nodes = np.flatnonzero(~is_balanced_by_node(net))
    components = pd.Series(nodes).groupby(component_ids[nodes]).indices.values()
    log_ratios = np.zeros(net.n_nodes)
    for indices in sorted(components, key=len, reverse=True):  # so that a refusal comes first
        members = nodes[indices]
        block = spectra.convert_to_dense(matrix[members][:, members], "Local balance")
        log_ratios[members] = _compute_log_diagonal(block, stop) - _compute_log_diagonal(
            abs(block), stop
        )
    balances = np.exp(np.minimum(log_ratios, 0))
    return build_node_table(net, {"local_balance": balances}, net.attrs)["local_balance"]


def _compute_log_trace(matrix: scipy.sparse.csr_array, stop: Stop) -> float:
    """Return ln tr exp(`matrix`), from its largest eigenvalues if those dominate the sum."""
    matrix = matrix.astype(float)
    if not matrix.nnz:
        return math.log(max(matrix.shape[0], 1))
    if not spectra.prefers_dense(matrix):
        log_trace = _sum_dominant_eigenvalues(matrix, stop)
        if log_trace is not None:
            return log_trace
    subject = "The walk balance of a network with no dominant eigenvalues"
    return float(np.logaddexp.reduce(np.linalg.eigvalsh(spectra.convert_to_dense(matrix, subject))))


def _sum_dominant_eigenvalues(matrix: scipy.sparse.csr_array, stop: Stop) -> float | None:
    """Return ln tr exp(`matrix`), or None if its largest eigenvalues do not determine it."""
    node_count = matrix.shape[0]
    margin = math.log(node_count / _TRACE_TOLERANCE)
    # On a small matrix, the dense method is faster than finding many eigenvalues.
    size_factor = (
        1 if node_count > spectra.MAX_DENSE_NODES else node_count / spectra.MAX_DENSE_NODES
    )
    remaining_count = math.ceil(_MAX_EIGENVALUE_COUNT * size_factor**2)
    deflated = spectra.DeflatedMatrix(matrix, stop)
    log_trace = -math.inf
    batch_size = 1
    while remaining_count:
        values, _ = deflated.extract_largest(min(batch_size, remaining_count))
        if not len(values):
            break
        log_trace = float(np.logaddexp.reduce(values, initial=log_trace))
        upper_bound = deflated.estimate_upper_bound()
        if upper_bound + margin < log_trace:
            return log_trace
        # `upper_bound` is never negative, so the final sum would have to exceed `margin`.
        if np.logaddexp(log_trace, upper_bound + math.log(remaining_count)) < margin:
            break
        # A batch that misses copies of an eigenvalue has smaller ones instead, which do not count.
        dominant_count = max(int((values + 1 >= upper_bound).sum()), 1)
        remaining_count -= dominant_count
        batch_size = 2 * dominant_count
    return None


def _compute_log_diagonal(matrix: Array, stop: Stop) -> Array:
    """Return ln exp(`matrix`)ᵢᵢ, from the row norms of exp(`matrix` / 2).

    Eigenvectors would not do: far from a dense core, their rounding error outweighs a node's own
    walks. Scaling and squaring keeps the relative accuracy of each entry.
    """
    norm_bound = math.sqrt((abs(matrix) @ abs(matrix).sum(axis=1)).max())
    squaring_count = max(math.ceil(math.log2(norm_bound / 2 / _TAYLOR_NORM)), 0)
    power = _sum_taylor_series(matrix / 2 ** (squaring_count + 1), stop)
    log_scale = 0.0
    for _ in range(squaring_count):
        stop.check()
        # The largest entry becomes about 1e300, which leaves the most range for the smallest.
        scale = 1e150 / np.abs(power).max()
        power *= scale
        power = power @ power.T
        log_scale = 2 * (log_scale - math.log(scale))
    norms = np.hypot.reduce(power, axis=1)
    if not norms.min() or np.ptp(np.log(norms)) > _MAX_LOG_NORM_RATIO:
        raise ValueError(
            "Local balance is limited to components in which the nodes' closed walks differ in "
            f"weight by a factor of at most exp({2 * _MAX_LOG_NORM_RATIO:,}). This one has a long "
            "path from a dense core; remove the path with net.subnetwork."
        )
    log_diagonal: Array = 2 * (np.log(norms) + log_scale)
    return log_diagonal


def _sum_taylor_series(matrix: Array, stop: Stop) -> Array:
    """Return exp(`matrix`) by Horner's method. It is symmetric, with a norm up to _TAYLOR_NORM."""
    is_sparse = np.count_nonzero(matrix) < matrix.size / 50
    factor = scipy.sparse.csr_array(matrix) if is_sparse else matrix
    width = _SPARSE_BLOCK_WIDTH if is_sparse else len(matrix)
    exponential = np.empty_like(matrix)
    for start in range(0, len(matrix), width):
        nodes = np.arange(start, min(start + width, len(matrix)))
        columns = np.zeros((len(matrix), len(nodes)))
        for order in range(_TAYLOR_TERM_COUNT, -1, -1):
            stop.check()
            columns[nodes, nodes - start] += 1 / math.factorial(order)
            if order:
                columns = factor @ columns
        exponential[nodes] = columns.T
    return exponential
