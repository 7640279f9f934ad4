import itertools

import numpy as np
import pytest
import scipy.stats

from explorer import signed
from explorer.signed.nulls import spacing
from explorer.signed.nulls.chain_arrays import NO_WORMS
from tests.support import planted, reference
from tests.support.sampling import (
    SIGNIFICANCE_LEVEL,
    SMALL_GRAPHS,
    assert_uniform,
    sample_signings,
    sample_signs,
)


def create_sampler(net):
    return signed.Randomizer(net, "stp-exact").sampler


def build_uneven_network(node_count, density):
    """Build a network whose negative degrees range from about 15% to 85% of the degrees."""
    rng = np.random.default_rng(1)
    scores = np.linspace(-2, 2, node_count)
    return reference.build_network(
        [
            (u, v, 1 if scores[u] + scores[v] > rng.logistic() else -1)
            for u, v in itertools.combinations(range(node_count), 2)
            if rng.random() < density
        ]
    )


@pytest.mark.parametrize(
    "edges",
    [
        SMALL_GRAPHS["five-clique"],
        [
            (u, v, -1 if (u, v) in {(0, 1), (0, 2), (0, 3), (1, 4), (2, 5)} else 1)
            for u, v in itertools.combinations(range(6), 2)
        ],
    ],
    ids=["five-clique", "uneven six-clique"],
)
def test_trades_alone_are_uniform_on_complete_graph(edges):
    net = reference.build_network(edges)
    sampler = create_sampler(net)
    sampler.trade_count = 100
    sampler.schedule = sampler.schedule._replace(
        worm_counts=np.array([NO_WORMS]), local_move_counts=0 * sampler.schedule.local_move_counts
    )
    signings = reference.enumerate_same_degree_signings(net)
    states = [tuple(signing.negative.tolist()) for signing in signings]
    assert_uniform(sample_signings(sampler, 100), states)


def test_worms_before_each_block_reach_signings_that_trades_cannot():
    net = reference.build_network([(node, (node + 1) % 6, (-1) ** node) for node in range(6)])
    sampler = create_sampler(net)
    sampler.trade_count = 10
    first_signs = sample_signs(sampler, 200)[:, 0, 0]
    assert_uniform(first_signs.tolist(), [False, True])


@pytest.mark.parametrize(("node_count", "density"), [(64, 1), (130, 0.9)])
def test_trades_keep_degrees_and_match_worms(monkeypatch, node_count, density):
    net = build_uneven_network(node_count, density)
    assert create_sampler(net).trade_count
    assert signed.randomize(net, seed=1).degrees().equals(net.degrees())
    options = {"samples": 1024, "seed": 1, "families": ["triangle", "square"], "counting": "motif"}
    actual = signed.compare(net, **options)
    assert actual.autocorrelation.max() < 4 / np.sqrt(1024)

    monkeypatch.setattr(spacing, "_MIN_TRADE_NODES", np.inf)
    assert not create_sampler(net).trade_count
    expected = signed.compare(net, **options).counts
    for pattern, counts in actual.counts.items():
        assert scipy.stats.ttest_ind(counts, expected[pattern]).pvalue > SIGNIFICANCE_LEVEL
        assert scipy.stats.levene(counts, expected[pattern]).pvalue > SIGNIFICANCE_LEVEL


def test_trade_samples_do_not_depend_on_sample_count():
    net = build_uneven_network(64, 1)
    expected = signed.compare(net, samples=70, seed=7, families="triangle").counts
    assert signed.compare(net, samples=9, seed=7, families="triangle").counts.equals(expected[:9])


@pytest.mark.parametrize(
    "net",
    [
        planted.build_nested(100, 0.3),
        planted.build_clique_with_ring(60, 2),
        planted.build_factions([100], 0.5, 0.5),
    ],
    ids=["nested", "clique with ring", "half of all pairs"],
)
def test_network_that_trades_may_not_mix_keeps_worms(net):
    assert not create_sampler(net).trade_count
