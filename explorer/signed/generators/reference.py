"""Generated networks whose balance is known by construction, after Hao and Kovács.

By Harary's theorem, a network is balanced exactly when its nodes form two factions, with positive
edges within them and negative edges between them. In the toy network and the strong-balance (SB)
reference, the factions are the even and the odd nodes. Every generator numbers its nodes from 0,
and keeps isolated nodes.
"""

__lazy_modules__ = ["explorer.signed.generators.copying"]

from dataclasses import replace

import numpy as np

from explorer.core.array_types import Array
from explorer.core.seeding import create_rng, resolve_seed
from explorer.core.validation import validate_float, validate_integer
from explorer.signed.cleaning import clean_edges
from explorer.signed.cleaning_report import Cleaning
from explorer.signed.generators.copying import MAX_NODES, grow
from explorer.signed.network import SignedNetwork
from explorer.signed.nulls.randomization import randomize

# The toy network is planar, and has many cycles with alternating signs: 39 signings have the same
# signed degrees, so even the most constrained null model nearly always changes it.
_TOY_NODE_COUNT = 12
_TOY_ADJACENCY = {
    0: (1, 4, 6, 8, 10),
    1: (6, 8, 11),
    2: (4, 9, 10),
    3: (9, 10, 11),
    4: (7, 10),
    5: (8, 11),
    6: (10, 11),
    7: (9,),
    10: (9, 11),
}

_MIN_SB_NODES = 4
_POSITIVE_DEGREE_EXPONENT = 2
_NEGATIVE_DEGREE_EXPONENT = 3


def toy() -> SignedNetwork:
    """Return a small balanced network, like that of the paper's Fig. 2.

    Returns
    -------
    SignedNetwork
        12 nodes and 23 edges. Node 0 has mostly positive edges, and node 1 mostly negative ones.

    Examples
    --------
    >>> from explorer import signed
    >>> signed.toy().degrees().loc[[0, 1]].to_numpy().tolist()
    [[4, 1], [1, 3]]
    """
    pairs = np.array([(u, v) for u, neighbors in _TOY_ADJACENCY.items() for v in neighbors])
    return _build_parity_network(_TOY_NODE_COUNT, pairs, "toy")


def sb_reference(n: int = 3000, *, exchange: float = 0.2, seed: int | None = 1) -> SignedNetwork:
    """Generate the paper's strong-balance reference: two equal factions with power-law degrees.

    The positive degrees have the density exponent 2, and the negative degrees 3. The two sequences
    are matched by rank, and then partly shuffled. The edges come from the configuration model,
    without its self-loops and repeated pairs.

    Parameters
    ----------
    n : int, default 3000
        The number of nodes, from 4 to 2,000,000. The paper uses 120,000.
    exchange : float, default 0.2
        The probability that each positive degree is swapped with that of a random node.
    seed : int or None, default 1
        The random seed. None draws a new one, which the network's `attrs` record.

    Returns
    -------
    SignedNetwork
        A balanced network, whose factions are the even and the odd nodes.

    Raises
    ------
    ValueError
        If a parameter is out of range.

    Examples
    --------
    >>> from explorer import signed
    >>> edges = signed.sb_reference(100).edges()
    >>> bool(((edges.source + edges.target) % 2 == (edges.sign < 0)).all())
    True
    """
    n = validate_integer("n", n, _MIN_SB_NODES, MAX_NODES)
    exchange = validate_float("exchange", exchange, 0, 1)
    seed = resolve_seed(seed)
    rng = create_rng(seed)

    positive_degrees = _sample_power_law_degrees(rng, n, _POSITIVE_DEGREE_EXPONENT)
    negative_degrees = _sample_power_law_degrees(rng, n, _NEGATIVE_DEGREE_EXPONENT)
    swap_indices = np.flatnonzero(rng.random(n) < exchange)
    partner_indices = rng.integers(n, size=len(swap_indices))
    for i, j in zip(swap_indices, partner_indices, strict=True):
        positive_degrees[i], positive_degrees[j] = positive_degrees[j], positive_degrees[i]
    nodes = rng.permutation(n).astype(np.int32)

    def shuffle_stubs(degrees: Array, faction: int) -> Array:
        is_member = nodes % 2 == faction
        return rng.permutation(np.repeat(nodes[is_member], degrees[is_member]))

    pairs = []
    for faction in 0, 1:
        first_half, second_half = np.array_split(shuffle_stubs(positive_degrees, faction), 2)
        pairs.append(_pair_stubs(first_half, second_half))
    even_stubs = shuffle_stubs(negative_degrees, 0)
    odd_stubs = shuffle_stubs(negative_degrees, 1)
    pairs.append(_pair_stubs(even_stubs, odd_stubs))
    net = _build_parity_network(n, np.concatenate(pairs), "sb-reference")
    return replace(net, provenance={"n": n, "exchange": exchange, "network_seed": seed})


def sb_reversed(n: int = 3000, *, exchange: float = 0.2, seed: int | None = 1) -> SignedNetwork:
    """Generate `sb_reference` with every sign reversed, as a control.

    Parameters
    ----------
    n, exchange, seed
        As in `sb_reference`.

    Returns
    -------
    SignedNetwork
        A network in which every triangle is unbalanced.

    Examples
    --------
    >>> from explorer import signed
    >>> signed.sb_reversed(100).n_positive == signed.sb_reference(100).n_negative
    True
    """
    net = sb_reference(n, exchange=exchange, seed=seed)
    return replace(net, negative=~net.negative, name="sb-reversed")


def sb_rewired(n: int = 3000, *, exchange: float = 0.2, seed: int | None = 1) -> SignedNetwork:
    """Generate `sb_reference` randomized by the `rewire` null model, as a control.

    Parameters
    ----------
    n, exchange, seed
        As in `sb_reference`.

    Returns
    -------
    SignedNetwork
        A network with the same total degrees and no factions.

    Examples
    --------
    >>> from explorer import signed
    >>> signed.sb_rewired(100).n_negative == signed.sb_reference(100).n_negative
    True
    """
    net = sb_reference(n, exchange=exchange, seed=seed)
    rewired = randomize(net, "rewire", seed=net.provenance["network_seed"])
    return replace(rewired, name="sb-rewired", provenance=net.provenance)


def ec_reference(
    n: int = 3000, *, p: float = 0.45, q: float = 0.9, seed: int | None = 1
) -> SignedNetwork:
    """Generate the paper's edge-copying reference, which has no unbalanced pattern.

    Each new node links to a random existing node and copies some of its edges; see `grow`.

    Parameters
    ----------
    n : int, default 3000
        The number of nodes, from 3 to 2,000,000. The paper uses 120,000.
    p : float, default 0.45
        The probability of copying each edge.
    q : float, default 0.9
        The probability that the link is positive. A negative link reverses the copied signs.
    seed : int or None, default 1
        The random seed. None draws a new one, which the network's `attrs` record.

    Returns
    -------
    SignedNetwork
        A balanced network.

    Raises
    ------
    ValueError
        If a parameter is out of range, or `n` and `p` produce more than 20 million edges.

    Examples
    --------
    >>> from explorer import signed
    >>> signed.ec_reference(10, p=1.0).n_edges
    45
    """
    return replace(grow("edge-copying", n, p=p, q=q, seed=seed).network, name="ec-reference")


def node_copying(n: int = 3000, *, p: float = 0.45, seed: int | None = 1) -> SignedNetwork:
    """Generate a network in which each new node copies edges of an existing one; see `grow`.

    Parameters
    ----------
    n : int, default 3000
        The number of nodes, from 7 to 2,000,000.
    p : float, default 0.45
        The probability of copying each edge, at least 0.01.
    seed : int or None, default 1
        The random seed. None draws a new one, which the network's `attrs` record.

    Returns
    -------
    SignedNetwork
        The network after the last step.

    Raises
    ------
    ValueError
        If a parameter is out of range, or `n` and `p` produce more than 20 million edges.

    Examples
    --------
    >>> from explorer import signed
    >>> signed.node_copying(50).n_nodes
    50
    """
    return grow("node-copying", n, p=p, seed=seed).network


def _sample_power_law_degrees(rng: np.random.Generator, n: int, exponent: float) -> Array:
    """Return the sorted integer parts of `n` Pareto variates, from 1 to the size of a faction."""
    return np.sort(np.minimum(1 + rng.pareto(exponent - 1, n), n // 2).astype(np.int64))


def _pair_stubs(first_stubs: Array, second_stubs: Array) -> Array:
    """Pair the stubs by index, and drop the excess of the longer array."""
    pair_count = min(len(first_stubs), len(second_stubs))
    return np.column_stack([first_stubs[:pair_count], second_stubs[:pair_count]])


def _build_parity_network(node_count: int, pairs: Array, name: str) -> SignedNetwork:
    """Build a network in which an edge is negative if it joins an even and an odd node."""
    source, target = pairs.T
    signs = 1 - 2 * ((source + target) % 2)
    net = clean_edges(np.arange(node_count), source, target, signs, name=name)
    return replace(net, cleaning=Cleaning())  # the report is only about rows that a user supplied
