import itertools

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from explorer import signed
from explorer.signed import graph_layout


def compute_clearance(net, positions):
    """Return the minimum distance from a node to an edge that is not incident to it."""
    clearance = np.inf
    for u, v in zip(net.source, net.target, strict=True):
        offsets = np.delete(positions, [u, v], axis=0) - positions[u]
        direction = positions[v] - positions[u]
        fractions = np.clip(offsets @ direction / (direction @ direction), 0, 1)
        distances = np.linalg.norm(offsets - fractions[:, None] * direction, axis=1)
        clearance = min(clearance, distances.min())
    return clearance


def count_crossings(net, positions):
    def is_separating(edge, other_edge):
        a, b = positions[list(edge)]
        return np.prod([np.linalg.det([b - a, positions[node] - a]) for node in other_edge]) < 0

    edge_pairs = itertools.combinations(zip(net.source, net.target, strict=True), 2)
    return sum(
        is_separating(first, second) and is_separating(second, first)
        for first, second in edge_pairs
        if set(first).isdisjoint(second)
    )


def test_layout_of_toy_has_no_crossings_or_overlaps():
    toy = signed.toy()
    positions = signed.layout(toy)
    assert count_crossings(toy, positions) == 0
    assert compute_clearance(toy, positions) > 0.05
    assert pdist(positions).min() > 0.15


@pytest.mark.parametrize("n", [8, 20, 200])
@pytest.mark.parametrize("seed", range(3))
def test_layout_separates_factions_and_nodes(n, seed):
    net = signed.ec_reference(n, p=0.35, q=0.5, seed=seed)
    positions = signed.layout(net)
    side = signed.frustration(net).side
    assert (positions.min(), positions.max()) == (0, 1)
    assert positions[side == 0, 0].max() + 0.1 < positions[side == 1, 0].min()
    assert pdist(positions).min() > 0.2 / np.sqrt(n)
    if n <= 20:
        assert compute_clearance(net, positions) > 0.02


def test_layout_is_reproducible_and_returns_copy():
    first = signed.layout(signed.toy())
    expected = first.copy()
    first[:] = 0
    assert np.array_equal(signed.layout(signed.toy()), expected)
    graph_layout._compute_layout.cache_clear()
    assert np.array_equal(signed.layout(signed.toy()), expected)


@pytest.mark.parametrize("nodes", [[], [0], [0, 1], [0, 5, 7]])
def test_layout_of_tiny_network_is_in_unit_square(nodes):
    positions = signed.layout(signed.toy().subnetwork(np.isin(np.arange(12), nodes)))
    assert positions.shape == (len(nodes), 2)
    assert np.all((positions >= 0) & (positions <= 1))


def test_layout_rejects_large_network_and_invalid_side():
    with pytest.raises(ValueError, match="neighbourhood"):
        signed.layout(signed.sb_reference())
    with pytest.raises(ValueError, match="each of the 12 nodes"):
        signed.layout(signed.toy(), side=[0, 1])


def test_neighbourhood_alternates_signs_and_prefers_triangles():
    hub_edges = [("hub", f"positive{i}", 1) for i in range(9)] + [("hub", "negative", -1)]
    net = signed.from_edges([*hub_edges, ("positive6", "positive8", 1), ("negative", "distant", 1)])

    def select_labels(limit):
        return set(net.labels[signed.neighbourhood(net, "hub", limit=limit)])

    assert select_labels(1) == {"hub"}
    assert select_labels(4) == {"hub", "negative", "positive6", "positive8"}
    assert select_labels(99) == set(net.labels) - {"distant"}
    with pytest.raises(ValueError, match="no node called"):
        signed.neighbourhood(net, "unknown")
