"""The rewiring null models, and the number of swap attempts for each sample.

The paper makes 40 attempts per edge, which is sufficient where the acceptance rate is high.
Otherwise a pilot run starts chains at the network, and doubles their length until the number of
edges that differ from the network's has stopped growing. The pilot has a fixed seed, so its result
depends only on the network.
"""

import numpy as np

from explorer.core.array_types import Array
from explorer.core.seeding import create_rng
from explorer.core.stop import Stop
from explorer.signed.edge_keys import pack_edge_keys
from explorer.signed.network import SignedNetwork
from explorer.signed.nulls.sampler import CANNOT_MOVE, NOT_MIXED, GraphSampler, SampledEdges
from explorer.signed.nulls.swaps import swap_edges

ATTEMPTS_PER_EDGE = 40
MAX_ATTEMPTS = 2**26  # for each sample, unless that is below _ALWAYS_ALLOWED_FACTOR
_ALWAYS_ALLOWED_FACTOR = 4  # times the paper's number of attempts
_MAX_DOUBLINGS = 10

# At this rate, 40 attempts per edge move each edge 12 times. Below it, the pilot runs.
_MIN_ACCEPTANCE_RATE = 0.15
_PROPOSAL_COUNT = 512  # for estimating the acceptance rate

_PILOT_ATTEMPTS_PER_ROUND = 2**24  # summed over the chains
_MIN_CHAIN_COUNT = 4
_MAX_CHAIN_COUNT = 32
_MIN_ACCEPTED_SWAPS = 10  # per chain and round; with fewer, zero growth is no evidence of mixing
_GROWTH_RELATIVE_TOLERANCE = 0.02
_GROWTH_STANDARD_ERRORS = 3  # added to that tolerance


class RewireSampler(GraphSampler):
    """The sampler of `rewire`, which swaps the endpoints of any two edges.

    Attributes
    ----------
    attempts : int
        The number of swap attempts for each sample.
    """

    is_within_sign = False

    def __init__(self, net: SignedNetwork, stop: Stop) -> None:
        super().__init__(net, stop)
        self.attempt_count = ATTEMPTS_PER_EDGE * net.n_edges
        if _estimate_acceptance_rate(net, self.is_within_sign) < _MIN_ACCEPTANCE_RATE:
            factor, self.defect = _run_pilot(net, self.is_within_sign, stop)
            self.attempt_count *= factor
            if factor > 1:
                self.attrs["attempts_per_edge"] = ATTEMPTS_PER_EDGE * factor

    def sample_edges(self, rng: np.random.Generator, stop: Stop) -> SampledEdges:
        return swap_edges(self.net, self.attempt_count, self.is_within_sign, rng, stop)

    def attempt_move(
        self, current: SignedNetwork, rng: np.random.Generator, stop: Stop
    ) -> SignedNetwork:
        """Attempt one double-edge swap."""
        return swap_edges(current, 1, self.is_within_sign, rng, stop).build_network(current)


class SignedRewireSampler(RewireSampler):
    """The sampler of `signed-rewire`, whose swaps within one sign keep the signed degrees."""

    is_within_sign = True


def _isin_sorted(keys: Array, sorted_keys: Array) -> Array:
    """Return ``np.isin(keys, sorted_keys)``, by binary search."""
    mask: Array = sorted_keys.take(np.searchsorted(sorted_keys, keys), mode="clip") == keys
    return mask


def _estimate_acceptance_rate(net: SignedNetwork, is_within_sign: bool) -> float:
    """Estimate the fraction of swaps that `net` accepts, for the sign where that is lower."""
    rng = create_rng(0)
    no_sign = np.zeros(1, bool)
    edge_keys = pack_edge_keys(net.source, net.target, no_sign)
    edge_masks = [net.negative, ~net.negative] if is_within_sign else [np.ones(net.n_edges, bool)]
    rates = []
    for edge_mask in edge_masks:
        edge_indices = np.flatnonzero(edge_mask)
        if not len(edge_indices):
            continue
        edge_pairs = rng.choice(edge_indices, (2, _PROPOSAL_COUNT))
        endpoints = np.array([net.source[edge_pairs], net.target[edge_pairs]])
        # Orient each edge at random. The two edges of a pair then exchange their targets.
        sources, targets = np.where(rng.random(edge_pairs.shape) < 0.5, endpoints, endpoints[::-1])
        new_targets = targets[::-1]
        is_loop = sources == new_targets
        is_duplicate = _isin_sorted(pack_edge_keys(sources, new_targets, no_sign), edge_keys)
        rates.append(1 - (is_loop | is_duplicate).any(axis=0).mean())
    return float(min(rates, default=0))


def _run_pilot(net: SignedNetwork, is_within_sign: bool, stop: Stop) -> tuple[int, str]:
    """Return the factor on the paper's number of attempts, and the value of `Sampler.defect`.

    A chain length is sufficient if the distance from `net` does not grow in its second half.
    """
    non_isolated_count = np.count_nonzero(net.sum_by_node(np.ones(net.n_edges)))
    non_edge_count = non_isolated_count * (non_isolated_count - 1) // 2 - net.n_edges
    if net.n_edges < 2 or non_edge_count < 2:  # a swap needs two of each
        return 1, CANNOT_MOVE

    base_attempts = ATTEMPTS_PER_EDGE * net.n_edges
    max_attempts = max(MAX_ATTEMPTS, _ALWAYS_ALLOWED_FACTOR * base_attempts)
    rng = create_rng(0)
    chains = [net] * _MAX_CHAIN_COUNT
    has_moved = False

    def advance_chains(attempt_count: int) -> tuple[Array, float]:
        """Return each chain's number of changed edges by sign, and the mean of accepted swaps."""
        distances = []
        accepted_count = 0.0
        with stop.track("measuring how the swaps mix", len(chains)) as counter:
            for index, chain in enumerate(chains):
                edges = swap_edges(chain, attempt_count, is_within_sign, rng, stop)
                rewired = edges.build_network(net)
                chains[index] = rewired
                changed_signs = rewired.negative[rewired.find_changed_edges(net)]
                distances.append(np.bincount(changed_signs, minlength=2))
                accepted_count += edges.acceptance_rate * attempt_count
                counter[0] += 1
        return np.array(distances), accepted_count / len(chains)

    for doubling_count in range(_MAX_DOUBLINGS + 1):
        half_length = (base_attempts << doubling_count) // 2
        if 2 * half_length > max_attempts:
            break
        chain_count = _PILOT_ATTEMPTS_PER_ROUND // half_length
        del chains[int(np.clip(chain_count, _MIN_CHAIN_COUNT, _MAX_CHAIN_COUNT)) :]
        if doubling_count == 0:  # in later rounds, the chains so far are the first half
            previous_distances, accepted_count = advance_chains(half_length)
            has_moved = accepted_count > 0
        distances, accepted_count = advance_chains(half_length)
        has_moved |= accepted_count > 0
        if accepted_count >= _MIN_ACCEPTED_SWAPS and _has_converged(previous_distances, distances):
            return 1 << doubling_count, ""
        previous_distances = distances
    return 1, NOT_MIXED if has_moved else CANNOT_MOVE


def _has_converged(previous_distances: Array, distances: Array) -> bool:
    """Test whether the (chain_count, 2) distances have stopped growing, for both signs."""
    growth = distances - previous_distances[: len(distances)]
    standard_error = growth.std(axis=0, ddof=1) / np.sqrt(len(growth))
    tolerance = (
        _GROWTH_RELATIVE_TOLERANCE * distances.mean(axis=0)
        + _GROWTH_STANDARD_ERRORS * standard_error
    )
    return bool((growth.mean(axis=0) <= tolerance).all())
