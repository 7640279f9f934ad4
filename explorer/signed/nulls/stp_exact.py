"""Exact STP: uniform over all signings of the topology that keep every node's signed degrees.

The sampler is a Markov chain on the signs of the free edges (`free_graph`). `worm_kernels` has its
moves, `chain_arrays` its data structures, and `spacing` chooses the moves between two samples.
On a nearly complete graph it continues as `trade_chain`.
"""

import numpy as np

from explorer.core.array_types import Array
from explorer.core.jit.xoshiro import create_xoshiro_state
from explorer.core.stop import Stop
from explorer.signed.network import SignedNetwork
from explorer.signed.nulls.chain_arrays import NO_WORMS
from explorer.signed.nulls.free_graph import FreeGraph, SignChain
from explorer.signed.nulls.sampler import SignSampler
from explorer.signed.nulls.spacing import choose_spacing
from explorer.signed.nulls.trade_chain import sample_by_trades

_BURN_IN_SAMPLES = 5  # discarded at the start of each block


class StpExactSampler(SignSampler):
    """The sampler of `stp-exact`. Each block of samples is one chain that starts at the network.

    Attributes
    ----------
    schedule : Schedule
        The moves between two samples.
    trade_count : int
        If positive, a block runs `schedule` once, and then this many trades between two samples.
    """

    def __init__(self, net: SignedNetwork, stop: Stop) -> None:
        super().__init__(net, stop)
        self._graph = FreeGraph(net)
        self.schedule, self.defect, self.trade_count = choose_spacing(self._graph, stop)

    def sample_sign_words(self, rng: np.random.Generator, sample_count: int, stop: Stop) -> Array:
        graph = self._graph
        rng_state = create_xoshiro_state(rng)
        chain = SignChain(graph, rng_state, stop)
        words = -self.net.negative.astype(np.uint64)  # the observed sign, in all 64 lanes
        with stop.track("drawing samples", _BURN_IN_SAMPLES + sample_count) as counter:
            if self.trade_count:
                # Worms can reach every signing, which trades may not unless the graph is complete.
                initial_words = chain.sample_sign_words(self.schedule, 1, np.zeros(1))
                words[graph.edge_indices] = sample_by_trades(
                    graph,
                    initial_words,
                    self.trade_count,
                    sample_count,
                    _BURN_IN_SAMPLES,
                    rng_state,
                    stop,
                    counter,
                )
            else:
                words[graph.edge_indices] = chain.sample_sign_words(
                    self.schedule, sample_count, counter, burn_in=_BURN_IN_SAMPLES
                )
        return words

    def attempt_move(
        self, current: SignedNetwork, rng: np.random.Generator, stop: Stop
    ) -> SignedNetwork:
        """Attempt one worm or, with probability 0.5 if the schedule has any, one local move."""
        worm_counts = np.full_like(self.schedule.worm_counts, NO_WORMS)
        local_move_counts = np.zeros_like(self.schedule.local_move_counts)
        if len(local_move_counts) and rng.random() < 0.5:
            local_move_counts[rng.integers(len(local_move_counts))] = 1
        elif len(worm_counts):
            worm_counts[rng.integers(len(worm_counts))] = 0  # the kernel adds 0 or 1
        schedule = self.schedule._replace(
            worm_counts=worm_counts, local_move_counts=local_move_counts
        )
        chain = SignChain(self._graph, create_xoshiro_state(rng), stop, current.negative)
        words = chain.sample_sign_words(schedule, sample_count=1, counter=np.zeros(1))
        negative = current.negative.copy()
        negative[self._graph.edge_indices] = words
        return current.with_signs(negative)
