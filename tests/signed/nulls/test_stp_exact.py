import itertools

import numpy as np
import pytest
import scipy.stats

from explorer import signed
from explorer.signed.nulls.chain_arrays import NO_WORMS
from explorer.signed.nulls.stp_fit import extract_free_edges
from tests.support import planted, reference
from tests.support.sampling import SIGNIFICANCE_LEVEL, SMALL_GRAPHS, assert_uniform, sample_signings


def create_sampler(net):
    return signed.Randomizer(net, "stp-exact").sampler


def enumerate_states(net):
    signings = reference.enumerate_same_degree_signings(net)
    return [tuple(signing.negative.tolist()) for signing in signings]


@pytest.mark.parametrize("graph_name", SMALL_GRAPHS)
def test_stp_exact_is_uniform_over_signings_with_same_degrees(graph_name):
    net = reference.build_network(SMALL_GRAPHS[graph_name])
    states = enumerate_states(net)
    samples = sample_signings(create_sampler(net), 150)
    assert_uniform(samples, states)
    # Consecutive samples are also independent: all pairs of states are equally frequent.
    pairs = list(zip(samples[::2], samples[1::2], strict=True))
    assert_uniform(pairs, list(itertools.product(states, repeat=2)))


@pytest.mark.parametrize(
    "graph_name",
    [
        "five-clique",
        pytest.param("irregular", marks=pytest.mark.slow),
        "two triangles sharing a node",
    ],
)
@pytest.mark.parametrize("move_type", ["capped worms", "local moves"])
def test_each_move_type_preserves_uniform_distribution(graph_name, move_type):
    net = reference.build_network(SMALL_GRAPHS[graph_name])
    sampler = create_sampler(net)
    if move_type == "capped worms":  # short enough that many are undone
        sampler.schedule = sampler.schedule._replace(
            worm_counts=np.array([150]), max_worm_lengths=np.array([6])
        )
    else:
        node_count = extract_free_edges(net).node_count
        sampler.schedule = sampler.schedule._replace(
            worm_counts=np.array([NO_WORMS]),
            local_move_nodes=np.arange(node_count),
            local_move_counts=np.full(node_count, 30),
        )
    assert_uniform(sample_signings(sampler, 100), enumerate_states(net))


@pytest.mark.slow
def test_trades_match_edge_swaps_on_nested_complete_graph():
    # On a complete graph, the negative edges of stp-exact are a uniform simple graph with the
    # negative degrees, which rewire also samples.
    net = planted.build_nested(40, 0.3)
    assert len(create_sampler(net).schedule.local_move_nodes)
    options = {"samples": 1500, "seed": 1, "families": "triangle"}
    actual = signed.compare(net, "stp-exact", **options).counts["triangle ---"]

    negative_subgraph = signed.from_edges(net.edges().query("sign < 0"))
    expected = signed.compare(negative_subgraph, "rewire", **options).counts["triangle ---"]
    assert scipy.stats.ttest_ind(actual, expected).pvalue > SIGNIFICANCE_LEVEL
    assert scipy.stats.levene(actual, expected).pvalue > SIGNIFICANCE_LEVEL


def test_stp_exact_mixes_small_component():
    large_component = reference.build_random_network(1, 120, 0.5).edges().to_numpy().tolist()
    small_component = [(u + 120, v + 120, sign) for u, v, sign in SMALL_GRAPHS["square"]]
    net = reference.build_network(large_component + small_component)
    last_edge_signs = [signs[-1] for signs in sample_signings(create_sampler(net), 8)]
    states = list(itertools.product([False, True], repeat=2))
    assert_uniform(itertools.pairwise(last_edge_signs), states)


@pytest.mark.slow
def test_stp_exact_has_low_autocorrelation_with_heavy_tailed_worm_lengths(data_directory):
    result = signed.compare(signed.load("bitcoin-alpha"), samples=30_000, seed=1, progress=False)
    assert result.autocorrelation.max() < 0.03  # five standard errors; half the spacing gives 0.04
