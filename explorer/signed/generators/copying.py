"""Networks that grow by copying (Hao and Kovács, Fig. 6), with the history of each step.

In each step a new node selects an existing node, its *model*, uniformly at random.

Node copying
    The new node copies each of the model's edges, with its sign, with probability p. If it gets
    no edge, the step is repeated. The node and its model have the same sign to every common
    neighbor, so the squares through them are `++++`, `++--` or `----`, and never `+-+-`.
Edge copying
    The new node first links to the model, positively with probability q. It then copies each of
    the model's edges with probability p, and reverses the sign if the link is negative. That puts
    it in the model's faction or the opposite one, so every cycle stays balanced.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from explorer.core.array_types import Array
from explorer.core.interrupts import interruptible
from explorer.core.jit.decorators import inline, kernel
from explorer.core.jit.intrinsics import is_stop_requested
from explorer.core.jit.xoshiro import (
    XoshiroState,
    create_xoshiro_state,
    draw_below,
    draw_word,
    load_state,
)
from explorer.core.progress import shows_progress
from explorer.core.seeding import create_rng, resolve_seed
from explorer.core.stop import Stop
from explorer.core.validation import validate_choice, validate_float, validate_integer
from explorer.signed.counting.pattern_census import census
from explorer.signed.edge_keys import sort_edges
from explorer.signed.network import SignedNetwork

MAX_NODES = 2_000_000
MAX_EDGES = 20_000_000
MECHANISMS = {"node-copying": "Node copying", "edge-copying": "Edge copying"}
_MIN_NODE_COPYING_PROBABILITY = 0.01  # a step repeats until it copies an edge

# Rows of (newer endpoint, older endpoint, is negative). Node copying creates no new kind of edge,
# so it starts from a positive triangle in which two nodes each have negative edges to a positively
# linked pair. That contains a closed walk of alternating signs, without which the signed degrees
# would determine every sign.
_POSITIVE_TRIANGLE = [(1, 0, 0), (2, 0, 0), (2, 1, 0)]
_MIXED_TRIANGLES = [(3, 0, 1), (4, 0, 1), (4, 3, 0), (5, 1, 1), (6, 1, 1), (6, 5, 0)]
_INITIAL_EDGES = {
    "edge-copying": _POSITIVE_TRIANGLE,
    "node-copying": _POSITIVE_TRIANGLE + _MIXED_TRIANGLES,
}
INITIAL_NODE_COUNTS = {mechanism: rows[-1][0] + 1 for mechanism, rows in _INITIAL_EDGES.items()}

_END_OF_LIST = -1
_INCOMPLETE = -1  # in place of an edge count


class GrowthStep(NamedTuple):
    """The state of a growing network after one step.

    Attributes
    ----------
    network : SignedNetwork
        The network after the step.
    new_node, model : int or None
        The node that was added and the node that it copied. None at step 0.
    copied : bool array of shape (n_edges,)
        Whether each edge of `network` was copied in this step.
    """

    network: SignedNetwork
    new_node: int | None
    model: int | None
    copied: Array


@dataclass(frozen=True, eq=False)
class Growth:
    """The history of a growing network, whose nodes are numbered in order of creation.

    Attributes
    ----------
    mechanism : str
        "node-copying" or "edge-copying".
    provenance : mapping
        The parameters and the seed.
    endpoints : int32 array of shape (n_edges, 2)
        The newer and the older endpoint of each edge, in order of creation.
    negative : bool array of shape (n_edges,)
        Whether each edge is negative.
    model_nodes : int32 array of shape (n_steps,)
        The node that was copied in each step.

    Examples
    --------
    >>> from explorer import signed
    >>> growth = signed.grow("node-copying", 20, seed=1)
    >>> growth.network.n_nodes
    20
    >>> growth.step(growth.n_steps - 1).network.n_nodes
    19
    """

    mechanism: str
    provenance: Mapping[str, Any]
    endpoints: Array = field(repr=False)
    negative: Array = field(repr=False)
    model_nodes: Array = field(repr=False)

    @property
    def n_steps(self) -> int:
        """The number of nodes that were added to the initial network."""
        return len(self.model_nodes)

    @property
    def network(self) -> SignedNetwork:
        """The network after the last step."""
        return self.step(self.n_steps).network

    def step(self, step: int) -> GrowthStep:
        """Return the state after a number of steps.

        Parameters
        ----------
        step : int
            The number of added nodes, from 0 (the initial network) to `n_steps`.

        Returns
        -------
        GrowthStep
            The network, the new node, its model and a mask of the copied edges.

        Examples
        --------
        >>> from explorer import signed
        >>> signed.grow("edge-copying", 10).step(4).new_node
        6
        """
        step = validate_integer("step", step, 0, self.n_steps)
        node_count = INITIAL_NODE_COUNTS[self.mechanism] + step
        new_node = node_count - 1
        edge_count = np.searchsorted(self.endpoints[:, 0], new_node, side="right")
        newer, older = self.endpoints[:edge_count].T
        source, target, negative = sort_edges(newer, older, self.negative[:edge_count])
        provenance = {**self.provenance, "n": node_count}
        net = SignedNetwork(
            np.arange(node_count), source, target, negative, self.mechanism, provenance=provenance
        )
        if step == 0:
            return GrowthStep(net, None, None, np.zeros(edge_count, bool))
        model = int(self.model_nodes[step - 1])
        is_copied = (net.target == new_node) & (net.source != model)
        return GrowthStep(net, new_node, model, is_copied)

    @shows_progress
    def counts(
        self, *, counting: str = "graphlet", progress: bool = True, stop: Stop | None = None
    ) -> pd.DataFrame:
        """Count the patterns after each step. Each step is a full census, so keep histories short.

        Parameters
        ----------
        counting : {"graphlet", "motif"}, default "graphlet"
            The counting convention; see `census`.
        progress : bool, default True
            Whether to show a progress bar during a long computation.
        stop : Stop, optional
            Cancels the computation from another thread.

        Returns
        -------
        pandas.DataFrame
            One row per step, from 0 to `n_steps`, and one column per pattern.

        Examples
        --------
        >>> from explorer import signed
        >>> signed.grow("edge-copying", 5, p=1.0, q=1.0).counts()["triangle +++"].tolist()
        [1, 4, 10]
        """
        stop = stop or Stop()
        steps = stop.iterate("counting each step", range(self.n_steps + 1))
        rows = [census(self.step(step).network, counting=counting, stop=stop) for step in steps]
        table = pd.DataFrame(rows, index=pd.RangeIndex(len(rows), name="step"))
        table.attrs = rows[-1].attrs
        return table


@shows_progress
@interruptible
def grow(
    mechanism: str,
    n: int = 30,
    *,
    p: float = 0.45,
    q: float = 0.9,
    seed: int | None = 1,
    progress: bool = True,
    stop: Stop | None = None,
) -> Growth:
    """Grow a network by copying, and keep its history.

    Parameters
    ----------
    mechanism : {"node-copying", "edge-copying"}
        The growth rule.
    n : int, default 30
        The final number of nodes. With the same seed, a longer history extends a shorter one.
    p : float, default 0.45
        The probability of copying each edge. From 0.5, the mean degree grows without bound.
    q : float, default 0.9
        The probability that the link to the copied node is positive. Only edge copying uses it.
    seed : int or None, default 1
        The random seed. None draws a new one, which each network's `attrs` record.
    progress : bool, default True
        Whether to show a progress bar during a long computation.
    stop : Stop, optional
        Cancels the computation from another thread.

    Returns
    -------
    Growth
        The history, with the methods `step` and `counts`.

    Raises
    ------
    ValueError
        If a parameter is out of range, or `n` and `p` produce more than 20 million edges.

    Examples
    --------
    >>> from explorer import signed
    >>> step = signed.grow("edge-copying", 10, p=1.0).step(1)
    >>> step.new_node, step.network.n_edges, int(step.copied.sum())
    (3, 6, 2)
    """
    validate_choice("mechanism", mechanism, MECHANISMS)
    is_edge_copying = mechanism == "edge-copying"
    n = validate_integer("n", n, INITIAL_NODE_COUNTS[mechanism], MAX_NODES)
    p = validate_float("p", p, 0 if is_edge_copying else _MIN_NODE_COPYING_PROBABILITY, 1)
    q = validate_float("q", q, 0, 1)
    seed = resolve_seed(seed)

    endpoints, negative, model_nodes = _simulate_growth(mechanism, n, p, q, seed, stop or Stop())
    provenance = {"n": n, "copy_probability": p}
    if is_edge_copying:
        provenance["friend_probability"] = q
    provenance["network_seed"] = seed
    return Growth(mechanism, provenance, endpoints, negative, model_nodes)


def _simulate_growth(
    mechanism: str, n: int, p: float, q: float, seed: int, stop: Stop
) -> tuple[Array, Array, Array]:
    """Return the `endpoints`, `negative` and `model_nodes` of a `Growth`."""
    initial_edges = np.array(_INITIAL_EDGES[mechanism], np.int32)
    initial_node_count = INITIAL_NODE_COUNTS[mechanism]
    initial_edge_count = len(initial_edges)
    if _estimate_edge_count(initial_node_count, initial_edge_count, n, p) > MAX_EDGES:
        raise _create_edge_limit_error(n, p)

    capacity = min(n * (n - 1) // 2, MAX_EDGES)  # pages that are never written use no memory
    endpoints = np.empty((capacity, 2), np.int32)
    negative = np.empty(capacity, bool)
    endpoints[:initial_edge_count] = initial_edges[:, :2]
    negative[:initial_edge_count] = initial_edges[:, 2]
    model_nodes = np.empty(n - initial_node_count, np.int32)
    with stop.track("growing", n) as counter:
        edge_count = _add_nodes(
            endpoints=endpoints.ravel(),
            negative=negative,
            edge_count=initial_edge_count,
            model_nodes=model_nodes,
            list_heads=np.full(n, _END_OF_LIST, np.int32),
            next_half_edges=np.empty(2 * capacity, np.int32),
            is_edge_copying=mechanism == "edge-copying",
            p=p,
            q=q,
            rng_state=create_xoshiro_state(create_rng(seed)),
            stop_flag=stop.flag,
            counter=counter,
        )
    stop.check()
    if edge_count == _INCOMPLETE:
        raise _create_edge_limit_error(n, p)
    return endpoints[:edge_count].copy(), negative[:edge_count].copy(), model_nodes


def _estimate_edge_count(
    initial_node_count: int, initial_edge_count: int, n: int, p: float
) -> float:
    """Solve E(m + 1) = E(m) (1 + 2p / m) + 1 for the expected edge count E(n).

    The recurrence is exact for edge copying, and approximate for node copying.
    """
    factors = np.cumprod(np.append(1.0, 1 + 2 * p / np.arange(initial_node_count, n)))
    return float(factors[-1] * (initial_edge_count + np.sum(1 / factors[1:])))


def _create_edge_limit_error(n: int, p: float) -> ValueError:
    return ValueError(
        f"n = {n:,} and p = {p:g} produce more than {MAX_EDGES:,} edges; reduce n or p."
    )


@inline
def _draw_bernoulli(state: XoshiroState, probability: float) -> tuple[XoshiroState, bool]:
    """Return the next state, and True with `probability`, using the top 53 bits of a word."""
    state, word = draw_word(state)
    return state, (word >> np.uint64(11)) < probability * 2.0**53


@kernel
def _add_nodes(
    endpoints: Array,
    negative: Array,
    edge_count: int,
    model_nodes: Array,
    list_heads: Array,
    next_half_edges: Array,
    is_edge_copying: bool,
    p: float,
    q: float,
    rng_state: Array,
    stop_flag: Array,
    counter: Array,
) -> int:
    """Add one node for each entry of `model_nodes`, and append its edges.

    Edge e consists of the half-edges 2e and 2e + 1. Each node has a linked list of its half-edges,
    newest first.

    Parameters
    ----------
    endpoints : int32 array of shape (2 * capacity,)
        The node of each half-edge. Written after the initial edges.
    negative : bool array of shape (capacity,)
        Whether each edge is negative. Written after the initial edges.
    edge_count : int
        The number of initial edges.
    model_nodes : int32 array of shape (n_steps,)
        Output: the model of each new node.
    list_heads : int32 array of shape (n_nodes,)
        Workspace, filled with `_END_OF_LIST` on entry: the newest half-edge of each node.
    next_half_edges : int32 array of shape (2 * capacity,)
        Workspace: the successor of each half-edge in its list.
    is_edge_copying : bool
        Whether each new node links to its model.
    p, q : float
        As in `grow`.
    rng_state : uint64 array of shape (4,)
        The xoshiro state, which is only read.
    stop_flag : uint8 array of shape (1,)
        Nonzero to return early.
    counter : float64 array of shape (1,)
        Output: the current number of nodes.

    Returns
    -------
    int
        The final number of edges, or `_INCOMPLETE` if they may not fit or a stop was requested.
    """
    state = load_state(rng_state)
    initial_node_count = len(list_heads) - len(model_nodes)
    listed_count = 0  # half-edges that are in the linked lists
    for node in range(initial_node_count, len(list_heads)):
        for half_edge in range(listed_count, 2 * edge_count):
            next_half_edges[half_edge] = list_heads[endpoints[half_edge]]
            list_heads[endpoints[half_edge]] = half_edge
        listed_count = 2 * edge_count
        counter[0] = node
        if edge_count + node > len(negative) or is_stop_requested(stop_flag):
            return _INCOMPLETE
        while 2 * edge_count == listed_count:  # until the new node has an edge
            state, model = draw_below(state, node)
            model_nodes[node - initial_node_count] = model
            is_link_positive = True
            if is_edge_copying:
                state, is_link_positive = _draw_bernoulli(state, q)
                endpoints[2 * edge_count] = node
                endpoints[2 * edge_count + 1] = model
                negative[edge_count] = not is_link_positive
                edge_count += 1
            half_edge = list_heads[model]
            while half_edge >= 0:
                state, is_copied = _draw_bernoulli(state, p)
                if is_copied:
                    endpoints[2 * edge_count] = node
                    endpoints[2 * edge_count + 1] = endpoints[half_edge ^ 1]
                    negative[edge_count] = negative[half_edge >> 1] == is_link_positive
                    edge_count += 1
                half_edge = next_half_edges[half_edge]
    return edge_count
