"""The moves of the `stp-exact` chain. Each keeps the signed degrees and the uniform distribution.

A *worm* starts at a node, flips one of its negative edges and crosses it. There it flips one of the
other positive edges and crosses that, and continues with alternating signs until it returns to its
start on an edge that it has just made negative. The number of choices at a node never changes, so a
path and its reverse are equally likely. Any two signings differ by such closed trails. A worm that
has not closed within a predetermined length is undone, which keeps that symmetry.

A *trade*, as in the Curveball algorithm, takes two nodes and the common neighbors that are joined
to them with opposite signs, and shuffles which of the two has the negative edge. It mixes nearly
nested networks, where worms do not close.

A *local move* at a node is one trade and one short worm.

`chain_arrays` gives the shapes and dtypes of `table`, `start_distribution`, `schedule` and
`workspace`. `rng_state` is (4,) uint64 and is always updated. `stop_flag` is (1,) uint8.
"""

from typing import Any

import numpy as np

from explorer.core.array_types import Array
from explorer.core.jit.decorators import inline, kernel, subroutine
from explorer.core.jit.intrinsics import (
    count_trailing_zeros,
    is_stop_requested,
    multiply_high,
    prefetch,
)
from explorer.core.jit.xoshiro import XoshiroState, draw_below, draw_word, load_state, store_state
from explorer.signed.nulls.chain_arrays import HalfEdgeTable, Schedule, StartDistribution, Workspace

_BASE_SHORT_WORM_LENGTH = 4  # doubled k times with probability 2^-(k + 1)
_MAX_DOUBLINGS = 7
MAX_SHORT_WORM_LENGTH = _BASE_SHORT_WORM_LENGTH << _MAX_DOUBLINGS
_UNLIMITED = 2**62
_ONE = np.uint64(1)

WORMS, STEPS, ACCEPTED_STEPS = range(3)  # the columns of `totals` in `run_worms`
_MIN_PREFETCHED_SLOTS = 100_000  # fewer fit in the L2 cache


@inline
def _draw_exit(table: HalfEdgeTable, group: Any, word: Any) -> Any:
    """Draw the slot by which a worm will next leave `group`, and return the unused random bits."""
    groups = table.groups
    first_slot = groups[group]["first_slot"]
    size = np.uint64(groups[group + _ONE]["first_slot"] - first_slot)
    slot = first_slot + multiply_high(word, size)
    groups[group]["exit_slot"] = slot
    table.exit_neighbors[group] = table.slots[slot]["neighbor"]
    return word * size


@subroutine
def _swap_slots(table: HalfEdgeTable, first: Any, second: Any) -> None:
    """Exchange two half-edges of one node, and so their signs if they are in different groups."""
    groups, exit_neighbors, slots = table
    left, right = slots[first], slots[second]
    left["neighbor"], right["neighbor"] = right["neighbor"], left["neighbor"]
    left["twin"], right["twin"] = right["twin"], left["twin"]
    left["edge"], right["edge"] = right["edge"], left["edge"]
    slots[slots[first]["twin"]]["twin"] = first
    slots[slots[second]["twin"]]["twin"] = second
    node = slots[slots[first]["twin"]]["neighbor"]
    for group in range(np.uint64(2 * node), np.uint64(2 * node + 2)):
        exit_neighbors[group] = slots[groups[group]["exit_slot"]]["neighbor"]


@inline
def _advance_worm(
    table: HalfEdgeTable, group: Any, head: tuple[Any, ...], word: Any
) -> tuple[tuple[Any, ...], Any, Any]:
    """Enter a node and leave it by the exit of `group`, so that the two edges exchange signs.

    `head` describes the edge that the worm is crossing: the node and the slot at its near end, the
    same at its far end, and its index. Its two twin entries are stale until the next step. Return
    the new `head`, the exit's slot and the unused bits of the random `word`.
    """
    groups, exit_neighbors, slots = table
    previous_node, previous_slot, node, entry_slot, edge = head
    exit_slot = groups[group]["exit_slot"]
    next_node = exit_neighbors[group]
    if len(slots) >= _MIN_PREFETCHED_SLOTS:
        _prefetch_path(table, group, next_node)
    next_slot, next_edge = slots[exit_slot]["twin"], slots[exit_slot]["edge"]
    slots[entry_slot]["neighbor"] = next_node
    slots[entry_slot]["edge"] = next_edge
    slots[exit_slot]["neighbor"] = previous_node
    slots[exit_slot]["twin"] = previous_slot
    slots[exit_slot]["edge"] = edge
    slots[previous_slot]["twin"] = exit_slot
    # The opposite group's exit may be `entry_slot`. A branch would often be mispredicted.
    mask = np.uint32(-np.int32(groups[group ^ _ONE]["exit_slot"] == entry_slot))
    exit_neighbors[group ^ _ONE] ^= (previous_node ^ next_node) & mask
    head = node, entry_slot, next_node, next_slot, next_edge
    return head, exit_slot, _draw_exit(table, group, word)


@inline
def _prefetch_path(table: HalfEdgeTable, group: Any, next_node: Any) -> None:
    """Prefetch along the exits that the worm will take after `next_node`, unless it returns."""
    groups, exit_neighbors, slots = table
    sign = group & _ONE
    later_group = np.uint64(2 * exit_neighbors[np.uint64(2 * next_node) + (sign ^ _ONE)]) + sign
    prefetch(slots, groups[later_group]["exit_slot"])
    prefetch(groups, np.uint64(2 * exit_neighbors[later_group]))


@subroutine
def _run_worm(
    table: HalfEdgeTable,
    start_node: int,
    max_length: int,
    path: Array,
    rng_state: Array,
    stop_flag: Array,
) -> int:
    """Run one worm. Return its length, negated if it was undone.

    While the worm is open, `start_node` has one negative edge fewer, so the boundary between its
    two groups is one slot lower.
    """
    groups, _, slots = table
    negative_group = np.uint64(2 * start_node)
    positive_group = np.uint64(2 * start_node + 1)
    groups[positive_group]["first_slot"] -= 1
    boundary = groups[positive_group]["first_slot"]
    _swap_slots(table, groups[negative_group]["exit_slot"], boundary)
    state, word = draw_word(load_state(rng_state))
    _draw_exit(table, positive_group, word)

    first = slots[boundary]
    head = np.uint32(start_node), boundary, first["neighbor"], first["twin"], first["edge"]
    step_count = np.uint64(0)
    while not is_stop_requested(stop_flag):
        # Cross a positive edge, and then a negative one unless the worm ends.
        state, word = draw_word(state)
        head, path[step_count], word = _advance_worm(table, np.uint64(2 * head[2] + 1), head, word)
        step_count += _ONE
        if head[2] == start_node or step_count + _ONE >= np.uint64(max_length):
            break
        head, path[step_count], _ = _advance_worm(table, np.uint64(2 * head[2]), head, word)
        step_count += _ONE
    _, previous_slot, node, slot, _ = head
    slots[previous_slot]["twin"] = slot
    slots[slot]["twin"] = previous_slot

    is_closed = node == start_node
    if is_stop_requested(stop_flag):
        return 0  # the chain is discarded
    if is_closed:
        _swap_slots(table, slot, boundary)
    else:
        for step in range(np.int64(step_count) - 1, -1, -1):
            slot = slots[slot]["twin"]  # the slot by which that step entered
            _swap_slots(table, slot, path[step])
    groups[positive_group]["first_slot"] += 1
    state, word = draw_word(state)
    _draw_exit(table, positive_group, _draw_exit(table, negative_group, word))
    store_state(rng_state, state)
    return int(np.int64(step_count) + 1) * (1 if is_closed else -1)


@inline
def _draw_neighbor(
    table: HalfEdgeTable, node: Any, state: XoshiroState
) -> tuple[XoshiroState, Any]:
    """Draw uniformly over both signs, so that the choice does not depend on the chain's state."""
    first_slot = table.groups[2 * node]["first_slot"]
    state, offset = draw_below(state, table.groups[2 * node + 2]["first_slot"] - first_slot)
    return state, np.int64(table.slots[first_slot + offset]["neighbor"])


@subroutine
def _find_candidates(
    table: HalfEdgeTable, u_group: int, v_group: int, workspace: Workspace, row: int
) -> int:
    """Write the groups' common neighbors to `candidates` from `row`. Return the next unused row."""
    groups = table.groups
    slots = table.slots
    marks = workspace.marks
    candidates = workspace.candidates
    first_slot = groups[u_group]["first_slot"]
    end_slot = groups[u_group + 1]["first_slot"]
    for slot in range(first_slot, end_slot):
        marks[slots[slot]["neighbor"]] = slot + 1
    for slot in range(groups[v_group]["first_slot"], groups[v_group + 1]["first_slot"]):
        mark = marks[slots[slot]["neighbor"]]
        candidates[row, 0] = mark - 1
        candidates[row, 1] = slot
        row += mark != 0
    for slot in range(first_slot, end_slot):
        marks[slots[slot]["neighbor"]] = 0
    return row


@subroutine
def _run_trade(table: HalfEdgeTable, u: int, workspace: Workspace, rng_state: Array) -> None:
    """Run a trade between `u` and a random node v that is two steps away."""
    state, neighbor = _draw_neighbor(table, u, load_state(rng_state))
    state, v = _draw_neighbor(table, neighbor, state)
    store_state(rng_state, state)
    # The candidates before `boundary` have a negative edge to u, and the others to v.
    boundary = _find_candidates(table, 2 * u, 2 * v + 1, workspace, 0)
    end_row = _find_candidates(table, 2 * u + 1, 2 * v, workspace, boundary) if boundary else 0
    if end_row == boundary:
        return

    # A partial Fisher-Yates shuffle. An exchange across the boundary flips an alternating 4-cycle.
    candidates = workspace.candidates
    for row in range(boundary):
        state, offset = draw_below(load_state(rng_state), end_row - row)
        store_state(rng_state, state)
        other_row = row + np.int64(offset)
        # The slots from u and v to this candidate, x, and to the other candidate, y.
        ux, vx = candidates[row, 0], candidates[row, 1]
        uy, vy = candidates[other_row, 0], candidates[other_row, 1]
        if other_row < boundary:
            candidates[other_row, 0] = ux
            candidates[other_row, 1] = vx
        else:  # x moves to the slots of y
            _swap_slots(table, table.slots[ux]["twin"], table.slots[vx]["twin"])
            _swap_slots(table, table.slots[uy]["twin"], table.slots[vy]["twin"])
            _swap_slots(table, ux, uy)
            _swap_slots(table, vx, vy)


@inline
def _draw_start_node(
    distribution: StartDistribution, component: int, state: XoshiroState
) -> tuple[XoshiroState, Any]:
    """Draw a node of `component` in proportion to its weight, by binary search."""
    low = distribution.offsets[component]
    high = distribution.offsets[component + 1]
    base_weight = distribution.cumulative_weights[low]
    state, weight = draw_below(state, distribution.cumulative_weights[high] - base_weight)
    while high - low > 1:
        middle = (low + high) >> 1
        if distribution.cumulative_weights[middle] - base_weight <= np.int64(weight):
            low = middle
        else:
            high = middle
    return state, np.int64(distribution.nodes[low])


@inline
def _draw_word_in_place(rng_state: Array) -> Any:
    state, word = draw_word(load_state(rng_state))
    store_state(rng_state, state)
    return word


@inline
def _draw_short_worm_length(rng_state: Array) -> int:
    word = _draw_word_in_place(rng_state) | _ONE << np.uint64(_MAX_DOUBLINGS)
    return _BASE_SHORT_WORM_LENGTH << int(np.int64(count_trailing_zeros(word)))


@kernel
def draw_exits(table: HalfEdgeTable, rng_state: Array) -> None:
    """Write every group's exit to `table`. Call this once on a new table, before any move.

    Parameters
    ----------
    table : HalfEdgeTable
        Updated.
    rng_state : uint64 array of shape (4,)
        Updated.
    """
    state = load_state(rng_state)
    for group in range(len(table.exit_neighbors)):
        state, word = draw_word(state)
        _draw_exit(table, np.uint64(group), word)
    store_state(rng_state, state)


@kernel
def run_worms(
    table: HalfEdgeTable,
    start_distribution: StartDistribution,
    limits: Array,
    max_worm_lengths: Array,
    totals: Array,
    path: Array,
    rng_state: Array,
    stop_flag: Array,
) -> None:
    """Run worms in each component until its `totals` reach one of its `limits`.

    Parameters
    ----------
    table : HalfEdgeTable
        Updated.
    limits : int64 array of shape (component_count, 2)
        The columns are WORMS and STEPS.
    max_worm_lengths : int64 array of shape (component_count,)
    totals : int64 array of shape (component_count, 3)
        Updated. The columns are WORMS, STEPS and ACCEPTED_STEPS (those that were not undone).
    path : uint32 array of shape (max_worm_length + 3,)
        Overwritten.
    rng_state : uint64 array of shape (4,)
        Updated.
    stop_flag : uint8 array of shape (1,)
        The kernel returns early once it is set.
    """
    for component in range(len(limits)):
        while (
            totals[component, WORMS] < limits[component, WORMS]
            and totals[component, STEPS] < limits[component, STEPS]
            and not is_stop_requested(stop_flag)
        ):
            state, node = _draw_start_node(start_distribution, component, load_state(rng_state))
            store_state(rng_state, state)
            length = _run_worm(table, node, max_worm_lengths[component], path, rng_state, stop_flag)
            totals[component, WORMS] += 1
            totals[component, STEPS] += abs(length)
            totals[component, ACCEPTED_STEPS] += max(length, 0)


@kernel
def run_schedule(
    table: HalfEdgeTable,
    start_distribution: StartDistribution,
    schedule: Schedule,
    workspace: Workspace,
    sign_words: Array,
    burn_in: int,
    sample_count: int,
    rng_state: Array,
    stop_flag: Array,
    counter: Array,
) -> None:
    """Run `schedule` `burn_in` times, and then once before each of `sample_count` samples.

    Parameters
    ----------
    table : HalfEdgeTable
        Updated.
    workspace : Workspace
        Overwritten.
    sign_words : uint64 array of shape (edge_count,)
        Written: bit i is set if the edge is negative in sample i. Must be zero on entry.
    rng_state : uint64 array of shape (4,)
        Updated.
    stop_flag : uint8 array of shape (1,)
        The kernel returns early once it is set.
    counter : float64 array of shape (1,)
        Incremented after each run of the schedule.
    """
    limits = np.empty((len(schedule.worm_counts), 2), np.int64)
    totals = np.empty((len(schedule.worm_counts), 3), np.int64)
    for sample_index in range(-burn_in, sample_count):
        for index in range(len(schedule.local_move_nodes)):
            node = schedule.local_move_nodes[index]
            for _ in range(schedule.local_move_counts[index]):
                if is_stop_requested(stop_flag):
                    return
                _run_trade(table, node, workspace, rng_state)
                max_length = _draw_short_worm_length(rng_state)
                _run_worm(table, node, max_length, workspace.path, rng_state, stop_flag)

        # Add one worm with probability 0.5 to make the chain aperiodic: an isolated 4-cycle has
        # period 2 under a fixed worm count.
        for component in range(len(limits)):
            extra_count = np.int64(_draw_word_in_place(rng_state) & _ONE)
            limits[component, WORMS] = schedule.worm_counts[component] + extra_count
            limits[component, STEPS] = _UNLIMITED
            totals[component, WORMS] = 0
            totals[component, STEPS] = 0
        run_worms(
            table,
            start_distribution,
            limits,
            schedule.max_worm_lengths,
            totals,
            workspace.path,
            rng_state,
            stop_flag,
        )
        if is_stop_requested(stop_flag):
            return

        if sample_index >= 0:
            for node in range(len(table.exit_neighbors) // 2):
                first_slot = table.groups[2 * node]["first_slot"]
                end_slot = table.groups[2 * node + 1]["first_slot"]
                for slot in range(first_slot, end_slot):  # the node's negative half-edges
                    sign_words[table.slots[slot]["edge"]] |= _ONE << np.uint64(sample_index)
        counter[0] += 1
