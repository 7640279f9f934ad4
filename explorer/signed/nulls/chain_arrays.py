"""The data structures of the `stp-exact` Markov chain, which `worm_kernels` reads and updates.

Sizes refer to the graph of free edges. Edge e has the half-edges 2e and 2e + 1. Each half-edge
belongs to one endpoint, and its *neighbor* is the other endpoint.
"""

from typing import NamedTuple

import numpy as np

from explorer.core.array_types import Array

NO_WORMS = -1  # in `Schedule.worm_counts`, disables a component, as the kernel adds 0 or 1

# Records, unlike rows, have a stride that is known when a kernel compiles.
_GROUP = np.dtype([("first_slot", np.uint32), ("exit_slot", np.uint32)], align=True)
_SLOT = np.dtype([("neighbor", np.uint32), ("twin", np.uint32), ("edge", np.uint32)], align=True)


class HalfEdgeTable(NamedTuple):
    """The chain's state: the half-edges, stored in consecutive slots by node and sign.

    Group 2u holds node u's negative half-edges, and group 2u + 1 its positive ones. A group's
    *exit* is the slot by which a worm will next leave it. The next exit is drawn as soon as
    the previous one is used, so that a worm's next node does not depend on a load from `slots`.

    Attributes
    ----------
    groups : record array of shape (2 * node_count + 1,)
        Each group's first slot and exit slot. The last is a sentinel.
    exit_neighbors : uint32 array of shape (2 * node_count,)
        The neighbor of each group's exit.
    slots : record array of shape (2 * edge_count,)
        Each half-edge's neighbor, its *twin* (the slot of the other half) and its edge.
    """

    groups: Array
    exit_neighbors: Array
    slots: Array


class StartDistribution(NamedTuple):
    """The distribution of a worm's start node in each connected component.

    Attributes
    ----------
    offsets : int64 array of shape (component_count + 1,)
        Component c has the nodes ``nodes[offsets[c] : offsets[c + 1]]``.
    nodes : int64 array of shape (node_count,)
    cumulative_weights : int64 array of shape (node_count + 1,)
        Element i is the total weight of ``nodes[:i]``.
    """

    offsets: Array
    nodes: Array
    cumulative_weights: Array


class Schedule(NamedTuple):
    """The moves between two samples. Stopping at a number of flips instead would bias them.

    Attributes
    ----------
    worm_counts : int64 array of shape (component_count,)
        The number of worms in each component, to which the kernel adds 0 or 1 at random.
    max_worm_lengths : int64 array of shape (component_count,)
    local_move_nodes : int64 array of shape (local_node_count,)
        The nodes that get local moves.
    local_move_counts : int64 array of shape (local_node_count,)
        The number of local moves at each of those nodes.
    """

    worm_counts: Array
    max_worm_lengths: Array
    local_move_nodes: Array
    local_move_counts: Array


class Workspace(NamedTuple):
    """The temporary buffers of the moves.

    Attributes
    ----------
    path : uint32 array of shape (max_worm_length + 3,)
        The slots by which the current worm left its nodes.
    marks : uint32 array of shape (node_count,)
        During a trade, 1 + the slot that has this node as its neighbor. Otherwise 0.
    candidates : uint32 array of shape (node_count + 1, 2)
        For each common neighbor in a trade, the two slots that lead to it.
    """

    path: Array
    marks: Array
    candidates: Array


def build_half_edge_table(endpoints: Array, negative: Array, node_count: int) -> HalfEdgeTable:
    """Build the table for (edge_count, 2) `endpoints`. `worm_kernels.draw_exits` completes it."""
    nodes = endpoints.ravel()
    group_indices = 2 * nodes.astype(np.int64) + np.repeat(~negative, 2)
    half_edges = np.argsort(group_indices, kind="stable")
    groups = np.zeros(2 * node_count + 1, _GROUP)
    groups["first_slot"][1:] = np.cumsum(np.bincount(group_indices, minlength=2 * node_count))
    slot_indices = np.empty(len(half_edges), np.uint32)
    slot_indices[half_edges] = np.arange(len(half_edges))
    slots = np.empty(len(half_edges), _SLOT)
    slots["neighbor"] = nodes[half_edges ^ 1]
    slots["twin"] = slot_indices[half_edges ^ 1]
    slots["edge"] = half_edges >> 1
    return HalfEdgeTable(
        groups=groups,
        exit_neighbors=np.zeros(2 * node_count, np.uint32),
        slots=slots,
    )


def build_start_distribution(
    weights: Array, component_labels: Array, component_count: int
) -> StartDistribution:
    """Build the distribution in which each node has its integer weight in `weights`."""
    nodes = np.argsort(component_labels, kind="stable")
    return StartDistribution(
        offsets=np.searchsorted(component_labels[nodes], np.arange(component_count + 1)),
        nodes=nodes,
        cumulative_weights=np.concatenate([[0], np.cumsum(weights[nodes])]),
    )


def allocate_workspace(node_count: int, max_worm_length: int) -> Workspace:
    """Allocate the buffers. They are padded, as the kernels write before they test a limit."""
    return Workspace(
        path=np.empty(max_worm_length + 3, np.uint32),
        marks=np.zeros(node_count, np.uint32),
        candidates=np.empty((node_count + 1, 2), np.uint32),
    )
