"""The pilot run that chooses the moves between two samples of `stp-exact`.

It first finds how many worms flip each free edge three times. It then draws samples, measures their
autocorrelation in every region of the network, and adds moves where that is too high: local moves
at the slow nodes or more worms in their component, whichever is less work. The pilot has a fixed
seed, so the schedule depends only on the network. A nearly complete graph is first tried with
trades alone (`trade_chain`).

The unit of work is one step of a worm. A *spacing* is the target number of flips between two
samples.
"""

from typing import NamedTuple

import numpy as np

from explorer.core.array_types import Array
from explorer.core.jit.simd import LANE_COUNT
from explorer.core.jit.xoshiro import create_xoshiro_state
from explorer.core.seeding import create_rng
from explorer.core.stop import Stop
from explorer.signed.nulls.chain_arrays import NO_WORMS, Schedule
from explorer.signed.nulls.edge_autocorrelation import (
    PilotSamples,
    compute_variability,
    estimate_autocorrelation,
)
from explorer.signed.nulls.free_graph import FreeGraph, SignChain
from explorer.signed.nulls.sampler import CANNOT_MOVE, NOT_MIXED
from explorer.signed.nulls.trade_chain import sample_by_trades
from explorer.signed.nulls.worm_kernels import ACCEPTED_STEPS, STEPS, WORMS

# The initial schedule.
FLIPS_PER_EDGE = 3.0
_EXTRA_FLIPS = 400  # added to the spacing; a negligible cost even on a small network
_MIN_WORM_COUNT = 12  # in each component, so that it is unlikely to stay almost unchanged
_MAX_WORM_LENGTH_SPACINGS = 4
_MIN_ACCEPTED_FRACTION = 0.6  # of the worms' steps; below it, a component uses local moves

# The measurement of worm lengths.
_MEASUREMENT_SPACINGS = (1, 2, 3, 6, 12, 24, 60)  # the cumulative step limit of each stage
_MIN_MEASUREMENT_SPACINGS = 3  # always run
_SUFFICIENT_WORM_COUNT = 300  # ends the measurement of a component after that minimum
_MAX_LOW_ACCEPTANCE_SPACINGS = 12  # for a component below _CLEARLY_LOW_ACCEPTED_FRACTION
_CLEARLY_LOW_ACCEPTED_FRACTION = 0.2

# The work of a local move is a constant plus a term in the node's degree.
_LOCAL_MOVE_BASE_WORK = 60
_LOCAL_MOVE_WORK_PER_EDGE = 0.5
MAX_WORK_FACTOR = 32  # the limit on the work between two samples, in spacings
_WORK_ALLOWANCE = 10_000  # added to the spacing, so that a small network gets a larger multiple
_EXHAUSTED_WORK_FRACTION = 0.99  # of the limit

# The rounds that measure autocorrelation and add moves.
MAX_AUTOCORRELATION = 0.1  # above it, the chain is reported as not mixed
_TRIGGER_AUTOCORRELATION = 0.03
_TARGET_AUTOCORRELATION = 0.01
_MAX_EXTRAPOLATED_AUTOCORRELATION = 0.3  # limits the growth of the schedule in one round
_MAX_ROUNDS = 8
_FIRST_ROUND_WORK = 1_000_000
_LATER_ROUND_WORK = 4_000_000
_LONG_WORM_ACCEPTED_FRACTION = 0.95  # below it, the first round is as long as the later ones
_MIN_ROUND_SAMPLES = 16
_MAX_ROUND_SAMPLES = 8 * LANE_COUNT
_SAFETY_FACTOR = 1.5  # on local moves, for autocorrelation that the last round could not detect
_MIN_MOBILE_VARIABILITY = 0.5  # the mean number of a node's edges that differ between two samples

# Trades alone. Above this degree any three nodes have a common neighbor, so 4-cycles generate every
# longer even cycle.
_MIN_TRADE_DEGREE_FRACTION = 2 / 3
_MIN_TRADE_NODES = 32  # below it, worms are as fast
_TRADE_FACTORS = (1, 2, 4)
_TRADE_ROUND_SAMPLES = 32


class Spacing(NamedTuple):
    """The result of the pilot."""

    schedule: Schedule
    defect: str = ""  # the value of `Sampler.defect`
    trade_count: int = 0  # if positive, trades replace `schedule` after its first run in a block


def choose_spacing(graph: FreeGraph, stop: Stop) -> Spacing:
    """Run the pilot."""
    chain = SignChain(graph, create_xoshiro_state(create_rng(0)), stop)
    tuner = _ScheduleTuner(graph, chain, stop)
    initial_schedule = tuner.schedule
    if not graph.node_count:
        return Spacing(initial_schedule, CANNOT_MOVE)
    if not tuner.has_long_worms and (trade_count := _choose_trade_count(graph, chain, tuner, stop)):
        return Spacing(initial_schedule, trade_count=trade_count)

    was_slow = np.zeros(graph.node_count, bool)
    for round_index in range(_MAX_ROUNDS):
        is_long_round = round_index > 0 or tuner.has_long_worms
        work = _LATER_ROUND_WORK if is_long_round else _FIRST_ROUND_WORK
        sample_count = int(np.clip(work / tuner.work, _MIN_ROUND_SAMPLES, _MAX_ROUND_SAMPLES))
        samples = _draw_samples(chain, tuner.schedule, sample_count, stop)
        variability = compute_variability(graph, samples)
        bounds = estimate_autocorrelation(graph, samples, variability, was_slow)

        # In a component where the strict bound finds a slow region, the lenient bound suffices.
        has_slow_region = graph.sum_by_component(bounds.strict > _TRIGGER_AUTOCORRELATION) > 0
        is_slow = bounds.lenient > _TRIGGER_AUTOCORRELATION
        is_slow &= has_slow_region[graph.component_labels]
        if round_index == 0:
            is_slow |= _find_unvisited_nodes(graph, chain, tuner, variability, stop)
        was_slow |= is_slow
        if not (is_slow.any() and tuner.add_moves(is_slow, bounds.lenient)):
            break

    if bounds.strict.max() > MAX_AUTOCORRELATION:
        return Spacing(initial_schedule, NOT_MIXED)  # more work would not make the samples usable
    return Spacing(tuner.final_schedule, "" if variability.any() else CANNOT_MOVE)


def _choose_trade_count(
    graph: FreeGraph, chain: SignChain, tuner: _ScheduleTuner, stop: Stop
) -> int:
    """Return a number of trades that mixes every region of a nearly complete graph, or else 0."""
    degree_fraction = graph.degrees.min() / graph.node_count
    if graph.node_count < _MIN_TRADE_NODES or degree_fraction <= _MIN_TRADE_DEGREE_FRACTION:
        return 0
    initial_words = chain.sample_sign_words(tuner.schedule, 1, np.zeros(1))
    rng_state = create_xoshiro_state(create_rng(0, 1))
    for factor in _TRADE_FACTORS:
        # An edge is in 4 / node_count of the trades, each of which halves its autocorrelation. So
        # this count gives exp(-2 FLIPS_PER_EDGE), as the worms do.
        trade_count = int(factor * FLIPS_PER_EDGE * graph.node_count / degree_fraction)
        with stop.track("measuring autocorrelation", _TRADE_ROUND_SAMPLES) as counter:
            words = sample_by_trades(
                graph, initial_words, trade_count, _TRADE_ROUND_SAMPLES, 0, rng_state, stop, counter
            )
        samples = PilotSamples(words[None], _TRADE_ROUND_SAMPLES)
        variability = compute_variability(graph, samples)
        no_nodes = np.zeros(graph.node_count, bool)
        bounds = estimate_autocorrelation(graph, samples, variability, no_nodes)
        if (
            bounds.strict.max() <= _TRIGGER_AUTOCORRELATION
            and variability.min() >= _MIN_MOBILE_VARIABILITY
        ):
            return trade_count
    return 0


def _draw_samples(
    chain: SignChain, schedule: Schedule, sample_count: int, stop: Stop
) -> PilotSamples:
    """Draw about `sample_count` samples, in blocks of equal size."""
    block_count = (sample_count + LANE_COUNT - 1) // LANE_COUNT
    block_size = sample_count // block_count
    with stop.track("measuring autocorrelation", block_count * block_size) as counter:
        words = [chain.sample_sign_words(schedule, block_size, counter) for _ in range(block_count)]
    return PilotSamples(np.array(words), block_size)


def _find_unvisited_nodes(
    graph: FreeGraph, chain: SignChain, tuner: _ScheduleTuner, variability: Array, stop: Stop
) -> Array:
    """Return a mask of the nodes around which no sign changed, although local moves change them.

    Such a region has no autocorrelation to measure.
    """
    is_unchanged: Array = variability + graph.adjacency @ variability == 0
    if not is_unchanged.any():
        return is_unchanged
    schedule = tuner.build_schedule(
        worm_counts=np.full(graph.component_count, NO_WORMS),
        local_move_counts=is_unchanged * tuner.base_local_move_counts,
    )
    samples = _draw_samples(chain, schedule, _MIN_ROUND_SAMPLES, stop)
    return is_unchanged & (compute_variability(graph, samples) >= _MIN_MOBILE_VARIABILITY)


class _ScheduleTuner:
    """The current numbers of moves, as floats, and the work that each kind of move takes.

    Arrays about worms have an element for each component, and those about local moves have one
    for each node.
    """

    def __init__(self, graph: FreeGraph, chain: SignChain, stop: Stop) -> None:
        self._graph = graph
        edge_counts = graph.sum_by_component(graph.degrees) / 2
        spacings = edge_counts * (FLIPS_PER_EDGE + _EXTRA_FLIPS / max(1, graph.edge_count))
        self._max_work = MAX_WORK_FACTOR * (spacings.sum() + _WORK_ALLOWANCE)
        self._max_worm_lengths = (_MAX_WORM_LENGTH_SPACINGS * spacings).astype(np.int64)

        totals = _measure_worms(chain, spacings, self._max_worm_lengths, stop)
        accepted_fractions = totals[:, ACCEPTED_STEPS] / totals[:, STEPS]
        mean_lengths = totals[:, STEPS] / totals[:, WORMS]
        self.has_long_worms = bool(accepted_fractions.min(initial=1) < _LONG_WORM_ACCEPTED_FRACTION)
        # Undoing a step takes two more units of work.
        self._work_per_worm = mean_lengths * (3 - 2 * accepted_fractions)
        affordable_counts = _MAX_WORM_LENGTH_SPACINGS * spacings / self._work_per_worm
        self._worm_counts = np.maximum(
            spacings / (mean_lengths * np.maximum(accepted_fractions, _MIN_ACCEPTED_FRACTION)),
            np.minimum(affordable_counts, _MIN_WORM_COUNT),
        )

        # Where worms rarely close, local moves replace them. A count of 0 still gives one worm
        # with probability 0.5, so that every signing remains reachable.
        self._is_local_only = accepted_fractions < _MIN_ACCEPTED_FRACTION
        self._worm_counts[self._is_local_only] = 0
        self._max_worm_lengths[self._is_local_only] = edge_counts[self._is_local_only]
        self.base_local_move_counts = np.ceil(1 + np.log2(1 + graph.mobility))
        self._local_move_counts = (
            self._is_local_only[graph.component_labels] * self.base_local_move_counts
        )
        self._work_per_local_move = (
            _LOCAL_MOVE_BASE_WORK + _LOCAL_MOVE_WORK_PER_EDGE * graph.degrees
        )

    @property
    def schedule(self) -> Schedule:
        """The current schedule."""
        return self.build_schedule(self._worm_counts, self._local_move_counts)

    @property
    def final_schedule(self) -> Schedule:
        """The current schedule, with the safety factor on its local moves."""
        return self.build_schedule(self._worm_counts, self._local_move_counts * _SAFETY_FACTOR)

    @property
    def work(self) -> float:
        """The expected work of the current schedule."""
        return self._compute_work(self._worm_counts, self._local_move_counts)

    def build_schedule(self, worm_counts: Array, local_move_counts: Array) -> Schedule:
        """Round the counts up, and omit the nodes that have no local moves."""
        nodes = np.flatnonzero(local_move_counts)
        return Schedule(
            worm_counts=np.ceil(worm_counts).astype(np.int64),
            max_worm_lengths=self._max_worm_lengths,
            local_move_nodes=nodes,
            local_move_counts=np.ceil(local_move_counts[nodes]).astype(np.int64),
        )

    def add_moves(self, is_slow: Array, autocorrelation: Array) -> bool:
        """Add moves up to the work limit. Return False if the limit was already reached."""
        work = self._compute_work(self._worm_counts, self._local_move_counts * _SAFETY_FACTOR)
        if work >= _EXHAUSTED_WORK_FRACTION * self._max_work:
            return False
        worm_counts, local_move_counts = self._propose_counts(is_slow, autocorrelation)
        added_work = self._compute_work(worm_counts, local_move_counts * _SAFETY_FACTOR) - work
        fraction = min(1, (self._max_work - work) / max(added_work, 1))
        self._worm_counts += fraction * (worm_counts - self._worm_counts)
        self._local_move_counts += fraction * (local_move_counts - self._local_move_counts)
        return True

    def _propose_counts(self, is_slow: Array, autocorrelation: Array) -> tuple[Array, Array]:
        """Return the worm and local move counts that should reach the target autocorrelation."""
        graph = self._graph
        # Autocorrelation decays about exponentially with the number of moves.
        clipped = np.clip(
            autocorrelation, _TRIGGER_AUTOCORRELATION, _MAX_EXTRAPOLATED_AUTOCORRELATION
        )
        node_factors = np.where(is_slow, np.log(_TARGET_AUTOCORRELATION) / np.log(clipped), 1)
        slow_node_counts = np.maximum(graph.sum_by_component(is_slow), 1)
        worm_factors = 1 + graph.sum_by_component(node_factors - 1) / slow_node_counts
        local_move_counts = np.maximum(
            self._local_move_counts * node_factors, is_slow * self.base_local_move_counts
        )

        added_local_work = graph.sum_by_component(
            (local_move_counts - self._local_move_counts) * self._work_per_local_move
        )
        added_worm_work = (worm_factors - 1) * self._worm_counts * self._work_per_worm
        has_cheaper_worms = (added_worm_work < added_local_work) & ~self._is_local_only
        worm_counts = self._worm_counts * np.where(has_cheaper_worms, worm_factors, 1)
        local_move_counts = np.where(
            has_cheaper_worms[graph.component_labels], self._local_move_counts, local_move_counts
        )
        return worm_counts, local_move_counts

    def _compute_work(self, worm_counts: Array, local_move_counts: Array) -> float:
        worm_work = np.where(
            self._is_local_only, self._max_worm_lengths, worm_counts * self._work_per_worm
        )
        return float(worm_work.sum() + local_move_counts @ self._work_per_local_move)


def _measure_worms(chain: SignChain, spacings: Array, max_worm_lengths: Array, stop: Stop) -> Array:
    """Return the `totals` of `run_worms` for each component.

    A few long worms make most of the steps, so the mean length needs many worms. One that is undone
    can outweigh hundreds of others, so a low accepted fraction needs a longer measurement too.
    """
    totals = np.zeros((len(spacings), 3), np.int64)
    with stop.track("measuring worms", len(_MEASUREMENT_SPACINGS)) as counter:
        for spacing_count in _MEASUREMENT_SPACINGS:
            worm_limits = np.full(len(spacings), np.iinfo(np.int64).max)
            accepted_fractions = totals[:, ACCEPTED_STEPS] / np.maximum(totals[:, STEPS], 1)
            if spacing_count > _MIN_MEASUREMENT_SPACINGS:
                worm_limits[accepted_fractions >= _MIN_ACCEPTED_FRACTION] = _SUFFICIENT_WORM_COUNT
            if spacing_count > _MAX_LOW_ACCEPTANCE_SPACINGS:
                worm_limits[accepted_fractions < _CLEARLY_LOW_ACCEPTED_FRACTION] = 0
            step_limits = (spacing_count * spacings).astype(np.int64)
            chain.run_worms(np.column_stack([worm_limits, step_limits]), max_worm_lengths, totals)
            counter[0] += 1
    return totals
