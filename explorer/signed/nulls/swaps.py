"""Double-edge swaps, which turn a - b and c - d into a - d and c - b.

A swap that would create a self-loop or a duplicate edge is rejected, and still counts as an
attempt: only then is the chain uniform over the networks that it can reach. Each edge keeps its
sign. Two kernels give the same result: one stores the edges in a bit matrix, and one in a hash set.
"""

import numpy as np

from explorer.core.jit.xoshiro import create_xoshiro_state
from explorer.core.stop import Stop
from explorer.signed.network import SignedNetwork
from explorer.signed.nulls.hash_swaps import swap_in_hash_set
from explorer.signed.nulls.matrix_swaps import swap_in_matrix
from explorer.signed.nulls.sampler import SampledEdges

MAX_MATRIX_NODES = 8192  # above it, the matrix misses the cache more often than the hash set


def swap_edges(
    net: SignedNetwork,
    attempt_count: int,
    is_within_sign: bool,
    rng: np.random.Generator,
    stop: Stop,
) -> SampledEdges:
    """Return the edges of `net` after `attempt_count` swap attempts.

    If `is_within_sign`, both edges of a swap have the same sign.
    """
    edge_order = np.argsort(net.negative, kind="stable")  # positive edges first
    endpoints = np.stack([net.source, net.target], axis=1).take(edge_order, axis=0).ravel()
    boundary = 2 * net.n_positive if is_within_sign else 0
    rng_state = create_xoshiro_state(rng)
    swap_counts = np.zeros(2, np.int64)
    if net.n_edges:
        run_swaps = swap_in_matrix if net.n_nodes <= MAX_MATRIX_NODES else swap_in_hash_set
        with stop.track("swapping edges", attempt_count, counter=swap_counts):
            endpoints = run_swaps(endpoints, boundary, attempt_count, swap_counts, rng_state, stop)
    attempted, accepted = swap_counts
    return SampledEdges(
        source=endpoints[::2],
        target=endpoints[1::2],
        negative=np.arange(net.n_edges) >= net.n_positive,
        acceptance_rate=float(accepted / attempted) if attempted else np.nan,
    )
