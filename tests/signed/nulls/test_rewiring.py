import itertools

import numba
import numpy as np
import pytest

from explorer import signed
from explorer.core.jit.xoshiro import create_xoshiro_state, draw_word, load_state
from explorer.core.seeding import create_rng
from explorer.core.stop import Stop
from explorer.signed.nulls import hash_swaps, swaps
from explorer.signed.nulls.swaps import swap_edges
from tests.support import reference
from tests.support.sampling import SMALL_GRAPHS, assert_uniform


@pytest.mark.parametrize("null", [pytest.param("rewire", marks=pytest.mark.slow), "signed-rewire"])
def test_rewiring_is_uniform_over_reachable_states(null):
    net = reference.build_network([(0, 1, 1), (1, 2, 1), (3, 4, 1), (0, 5, -1), (2, 3, -1)])
    states = reference.enumerate_reachable_edge_sets(net, is_within_sign=null == "signed-rewire")
    sampler = signed.Randomizer(net, null).sampler
    rng = create_rng(1)
    samples = [sampler.sample_network(rng, Stop()) for _ in range(25 * len(states) + 500)]
    assert_uniform(map(reference.get_edge_set, samples), states)


def test_rewire_rejects_every_swap_on_clique():
    net = reference.build_network(SMALL_GRAPHS["five-clique"])
    assert signed.randomize(net, "rewire", seed=1) == net
    assert signed.compare(net, "rewire", samples=3, seed=1).acceptance == 0
    assert len(list(signed.single_moves(net, "rewire", seed=1))) == 1


def swap_edges_by_definition(net, attempt_count, is_within_sign, rng):
    """Return the half-edges' nodes and the acceptance rate, with Python's sets and integers."""
    order = np.argsort(net.negative, kind="stable")
    nodes = np.stack([net.source[order], net.target[order]], axis=1).ravel().tolist()
    edges = set(map(frozenset, itertools.batched(nodes, 2, strict=True)))
    boundary = 2 * net.n_positive if is_within_sign else 0
    accepted_count = 0
    for word in draw_words(create_xoshiro_state(rng), attempt_count):
        first, low_bits = divmod(int(word) * len(nodes), 2**64)
        side = range(boundary) if first < boundary else range(boundary, len(nodes))
        second = side[low_bits * len(side) >> 64]
        a, b, c, d = (nodes[index] for index in (first, first ^ 1, second, second ^ 1))
        if a != d and c != b and {a, d} not in edges and {c, b} not in edges:
            edges ^= set(map(frozenset, [(a, b), (c, d), (a, d), (c, b)]))
            nodes[first ^ 1], nodes[second ^ 1] = d, b
            accepted_count += 1
    return nodes, accepted_count / attempt_count


@numba.njit
def draw_words(rng_state, count):
    state = load_state(rng_state)
    words = np.empty(count, np.uint64)
    for index in range(count):
        state, words[index] = draw_word(state)
    return words


def assert_swaps_follow_definition(net, is_within_sign):
    expected_nodes, expected_rate = swap_edges_by_definition(
        net, 5001, is_within_sign, create_rng(1)
    )
    actual = swap_edges(net, 5001, is_within_sign, create_rng(1), Stop())
    assert np.stack([actual.source, actual.target], axis=1).ravel().tolist() == expected_nodes
    assert actual.acceptance_rate == expected_rate > 0


@pytest.mark.parametrize("is_within_sign", [False, True])
@pytest.mark.parametrize(("node_count", "density"), [(9, 0.5), (33, 0.8), (150, 0.1)])
def test_matrix_swaps_follow_definition(node_count, density, is_within_sign):
    net = reference.build_random_network(2, node_count, density)
    assert_swaps_follow_definition(net, is_within_sign)


@pytest.mark.parametrize("is_within_sign", [False, True])
@pytest.mark.parametrize("node_count", [9000, 70_000, 300_000])
def test_hash_swaps_follow_definition(node_count, is_within_sign):
    # These nodes have codes around the multiples of 2 ** 16, and so equal 16-bit tags.
    nodes = np.unique((np.arange(0, node_count, 2**16)[:, None] + np.arange(-12, 12)) % node_count)
    small = reference.build_random_network(2, len(nodes), 0.3)
    edges = zip(nodes[small.source], nodes[small.target], small.sign, strict=True)
    assert_swaps_follow_definition(reference.build_network(list(edges), node_count), is_within_sign)


@pytest.mark.parametrize("max_load_factor", [8, 12, 10_000])
def test_hash_swaps_are_unaffected_by_bucket_overflow(monkeypatch, max_load_factor):
    monkeypatch.setattr(swaps, "MAX_MATRIX_NODES", 0)
    monkeypatch.setattr(hash_swaps, "MAX_LOAD_FACTOR", max_load_factor)
    bucket_counts = []
    allocate = hash_swaps._allocate_edge_set
    monkeypatch.setattr(
        hash_swaps,
        "_allocate_edge_set",
        lambda code, count: bucket_counts.append(count) or allocate(code, count),
    )
    assert_swaps_follow_definition(reference.build_random_network(2, 120, 0.14), True)
    assert len(bucket_counts) > 1
