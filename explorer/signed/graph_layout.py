"""Node positions for drawing a signed network.

The layout follows Davidson and Harel: simulated annealing minimizes an energy in which edges
attract and nodes repel. In a small network, the energy also penalizes edge crossings and nodes that
lie near other nodes' edges. Each faction is confined to its own range of x.

The kernels take the network as `graph`, a tuple of four int64 arrays that they only read:

    offsets     (n_nodes + 1,)   CSR row offsets into `neighbors`
    neighbors   (2 * n_edges,)   CSR column indices
    source      (n_edges,)       the lower endpoint of each edge
    target      (n_edges,)       the upper endpoint of each edge
"""

import functools
import math

import numpy as np

from explorer.core.array_types import Array
from explorer.core.jit.decorators import inline, kernel, subroutine
from explorer.core.seeding import create_rng
from explorer.core.validation import validate_integer
from explorer.signed.network import SignedNetwork, validate_network
from explorer.signed.partition.frustration_index import frustration

MAX_LAYOUT_NODES = 2000
_MAX_CACHED_LAYOUTS = 32

# The range of x is divided between the factions in proportion to their sizes, within these limits.
_MIN_FACTION_WIDTH = 0.25
_MAX_FACTION_WIDTH = 0.75
_FACTION_MARGIN = 0.07  # half the width of the empty strip between the factions

# The amount of work.
_MAX_EDGES_FOR_CROSSING_PENALTY = 160  # with more, crossings are unavoidable and slow to count
_MAX_PAIR_EVALUATIONS = 60_000_000  # of nodes and edges, over all runs
_MIN_SWEEPS = 30
_MAX_SWEEPS = 400
_MAX_RUNS = 12

# The annealing schedule.
_FINAL_TEMPERATURE = 0.02  # it decreases geometrically from 1
_MAX_STEP_SIZE = 0.3
_LONG_STEP_PERIOD_SWEEPS = 8
_ACCEPTANCE_SCALE = 3

# The energy.
_REPULSION_WEIGHT = 0.5
_REPULSION_SOFTENING = 1e-9  # keeps the energy of coincident nodes finite
_CROSSING_WEIGHT = 5
_CROSSING_TOLERANCE = 1e-12
_PROXIMITY_WEIGHT = 8
_SQUARED_PROXIMITY_RANGE = 0.09  # in units of 1 / n_nodes, the area per node

_Graph = tuple[Array, Array, Array, Array]


def layout(net: SignedNetwork, *, side: Array | None = None, seed: int = 1) -> Array:
    """Compute node positions, with the two factions side by side.

    Parameters
    ----------
    net : SignedNetwork
        A network of at most 2,000 nodes. For a larger one, draw a `neighbourhood`.
    side : array_like of shape (n_nodes,), optional
        0 for a node on the left, and any other value for one on the right. The default is the
        partition that `frustration` finds.
    seed : int, default 1
        The random seed. Equal arguments give equal positions.

    Returns
    -------
    array of shape (n_nodes, 2)
        The (x, y) of each node in the unit square, in the order of `net.labels`.

    Raises
    ------
    ValueError
        If `net` has too many nodes, or `side` has the wrong shape.

    Examples
    --------
    >>> from explorer import signed
    >>> x = signed.layout(signed.toy())[:, 0]
    >>> bool(x[::2].max() < x[1::2].min())
    True
    """
    validate_network(net, "layout", allows_directed=True)
    net = net.to_undirected("negative")
    if net.n_nodes > MAX_LAYOUT_NODES:
        raise ValueError(
            f"{net.name} has {net.n_nodes:,} nodes, and at most {MAX_LAYOUT_NODES:,} can be laid "
            "out. Draw the neighbourhood of one node instead."
        )
    side = frustration(net, time_limit=0).side if side is None else np.asarray(side)
    if side.shape != (net.n_nodes,):
        raise ValueError(
            f"side must have one value for each of the {net.n_nodes:,} nodes; "
            f"got shape {side.shape}."
        )
    seed = validate_integer("seed", seed, 0)
    return _compute_layout(net, (side != 0).tobytes(), seed).copy()


@functools.lru_cache(maxsize=_MAX_CACHED_LAYOUTS)
def _compute_layout(net: SignedNetwork, side_bytes: bytes, seed: int) -> Array:
    """Return the best of several annealing runs. The sides are bytes so that they are hashable."""
    if net.n_nodes < 2:
        return np.full((net.n_nodes, 2), 0.5)
    x_bounds = _compute_x_bounds(np.frombuffer(side_bytes, bool))
    adjacency = net.adjacency()
    graph = (
        adjacency.indptr.astype(np.int64),
        adjacency.indices.astype(np.int64),
        net.source.astype(np.int64),
        net.target.astype(np.int64),
    )
    penalize_crossings = net.n_edges <= _MAX_EDGES_FOR_CROSSING_PENALTY
    run_count, sweep_count = _plan_runs(net.n_nodes, net.n_edges, penalize_crossings)

    rng = create_rng(seed)
    energies = []
    layouts = []
    for _ in range(run_count):
        x = rng.uniform(x_bounds[:, 0], x_bounds[:, 1])
        y = rng.random(net.n_nodes)
        positions = np.column_stack([x, y])
        steps = rng.standard_normal((sweep_count, net.n_nodes, 2))
        thresholds = rng.standard_exponential((sweep_count, net.n_nodes))
        energies.append(
            _anneal_positions(graph, x_bounds, positions, steps, thresholds, penalize_crossings)
        )
        layouts.append(positions)
    return _scale_to_unit_square(layouts[np.argmin(energies)])


def _compute_x_bounds(is_right: Array) -> Array:
    """Return the minimum and maximum x of each node, which keep the two factions apart."""
    x_bounds = np.tile([0.0, 1.0], (len(is_right), 1))
    right_fraction = is_right.mean()
    if 0 < right_fraction < 1:
        boundary = 1 - np.clip(right_fraction, _MIN_FACTION_WIDTH, _MAX_FACTION_WIDTH)
        x_bounds[~is_right, 1] = boundary - _FACTION_MARGIN
        x_bounds[is_right, 0] = boundary + _FACTION_MARGIN
    return x_bounds


def _plan_runs(node_count: int, edge_count: int, penalize_crossings: bool) -> tuple[int, int]:
    """Return the numbers of runs and of sweeps per run that `_MAX_PAIR_EVALUATIONS` allows."""
    pairs_per_sweep = node_count**2 + 2 * edge_count
    if penalize_crossings:
        pairs_per_sweep += 6 * edge_count**2 + 3 * edge_count * node_count
    total_sweep_count = _MAX_PAIR_EVALUATIONS // pairs_per_sweep
    run_count = int(np.clip(total_sweep_count // _MAX_SWEEPS, 1, _MAX_RUNS))
    sweep_count = int(np.clip(total_sweep_count, _MIN_SWEEPS, _MAX_SWEEPS))
    return run_count, sweep_count


def _scale_to_unit_square(positions: Array) -> Array:
    """Scale each coordinate to span [0, 1]. A constant coordinate becomes 0.5."""
    extent = np.ptp(positions, axis=0)
    shifted = np.where(extent, positions - positions.min(axis=0), 0.5)
    scaled: Array = shifted / np.where(extent, extent, 1)
    return scaled


@kernel
def _anneal_positions(
    graph: _Graph,
    x_bounds: Array,
    positions: Array,
    steps: Array,
    acceptance_thresholds: Array,
    penalize_crossings: bool,
) -> float:
    """Move one node at a time by Metropolis steps of decreasing size.

    Parameters
    ----------
    graph : tuple of arrays
        See the module docstring.
    x_bounds : float64 array of shape (n_nodes, 2)
        The minimum and maximum x of each node.
    positions : float64 array of shape (n_nodes, 2)
        The initial positions. Overwritten with the final ones.
    steps : float64 array of shape (n_sweeps, n_nodes, 2)
        Standard normal variates for the proposed displacements.
    acceptance_thresholds : float64 array of shape (n_sweeps, n_nodes)
        Standard exponential variates for the acceptance tests.
    penalize_crossings : bool
        Whether the energy includes crossings and the proximity of nodes to edges.

    Returns
    -------
    float
        The sum of the nodes' energies in the last sweep.
    """
    sweep_count, node_count = acceptance_thresholds.shape
    total_energy = 0.0
    for sweep in range(sweep_count):
        temperature = _FINAL_TEMPERATURE ** (sweep / sweep_count)
        energy_scale = _ACCEPTANCE_SCALE * temperature * temperature**0.5
        total_energy = 0.0
        for node in range(node_count):
            x = positions[node, 0]
            y = positions[node, 1]
            old_energy = _compute_node_energy(graph, positions, node, penalize_crossings)
            # A periodic long step lets a node cross an edge that would otherwise trap it.
            is_long_step = (sweep + node) % _LONG_STEP_PERIOD_SWEEPS == 0
            step_size = _MAX_STEP_SIZE if is_long_step else _MAX_STEP_SIZE * temperature
            new_x = x + step_size * steps[sweep, node, 0]
            new_y = y + step_size * steps[sweep, node, 1]
            positions[node, 0] = min(max(new_x, x_bounds[node, 0]), x_bounds[node, 1])
            positions[node, 1] = min(max(new_y, 0.0), 1.0)
            energy = _compute_node_energy(graph, positions, node, penalize_crossings)
            if energy - old_energy > energy_scale * acceptance_thresholds[sweep, node]:
                positions[node, 0] = x
                positions[node, 1] = y
                energy = old_energy
            total_energy += energy
    return total_energy


@subroutine
def _compute_node_energy(
    graph: _Graph, positions: Array, node: int, penalize_crossings: bool
) -> float:
    """Sum the terms of the energy that depend on the position of `node`.

    `positions` is float64 of shape (n_nodes, 2). No array is written.
    """
    offsets, neighbors, source, target = graph
    node_count = len(positions)
    energy = 0.0
    # A small, dense network would collapse if every edge attracted at full strength.
    stiffness = node_count / max(len(source), node_count) if penalize_crossings else 1.0
    for other in range(node_count):
        if other != node:
            squared_distance = _compute_squared_distance(positions, node, other)
            energy += _REPULSION_WEIGHT / (node_count * squared_distance + _REPULSION_SOFTENING)
    for index in range(offsets[node], offsets[node + 1]):
        squared_distance = _compute_squared_distance(positions, node, neighbors[index])
        energy += stiffness * math.sqrt(node_count * squared_distance)
    if not penalize_crossings:
        return energy

    for edge in range(len(source)):
        energy += _compute_proximity_penalty(positions, node, source[edge], target[edge])
    for index in range(offsets[node], offsets[node + 1]):
        neighbor = neighbors[index]
        for other in range(node_count):
            energy += _compute_proximity_penalty(positions, other, node, neighbor)
        for edge in range(len(source)):
            is_crossing = _is_crossing(positions, source[edge], target[edge], node, neighbor)
            energy += _CROSSING_WEIGHT * stiffness**2 * is_crossing  # avoids a branch
    return energy


# The helpers below read `positions`, float64 of shape (n_nodes, 2), at node indices a, b, c and d.


@inline
def _compute_squared_distance(positions: Array, a: int, b: int) -> float:
    dx = positions[a, 0] - positions[b, 0]
    dy = positions[a, 1] - positions[b, 1]
    return float(dx**2 + dy**2)


@inline
def _compute_cross_product(positions: Array, a: int, b: int, c: int) -> float:
    """Return (b − a) × (c − a), which is twice the signed area of the triangle abc."""
    x = positions[a, 0]
    y = positions[a, 1]
    return float(
        (positions[b, 0] - x) * (positions[c, 1] - y)
        - (positions[b, 1] - y) * (positions[c, 0] - x)
    )


@inline
def _is_separating(positions: Array, a: int, b: int, c: int, d: int) -> bool:
    """Return whether c and d lie strictly on opposite sides of the line through a and b."""
    orientation_c = _compute_cross_product(positions, a, b, c)
    orientation_d = _compute_cross_product(positions, a, b, d)
    return orientation_c * orientation_d < -_CROSSING_TOLERANCE


@inline
def _is_crossing(positions: Array, a: int, b: int, c: int, d: int) -> bool:
    """Return whether the segments ab and cd cross. Segments that share an endpoint do not."""
    return _is_separating(positions, a, b, c, d) & _is_separating(positions, c, d, a, b)


@inline
def _compute_proximity_penalty(positions: Array, node: int, a: int, b: int) -> float:
    """Return the penalty for `node` lying close to the edge ab, between its endpoints."""
    squared_length = _compute_squared_distance(positions, a, b)
    squared_distance_a = _compute_squared_distance(positions, node, a)
    squared_distance_b = _compute_squared_distance(positions, node, b)
    if max(squared_distance_a, squared_distance_b) >= squared_length:
        return 0.0
    squared_line_distance = _compute_cross_product(positions, a, b, node) ** 2 / squared_length
    proximity = 1 - squared_line_distance * len(positions) / _SQUARED_PROXIMITY_RANGE
    return _PROXIMITY_WEIGHT * max(proximity, 0.0) ** 2
