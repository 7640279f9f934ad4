import numpy as np
import pytest

from explorer import signed

SEEDED_GENERATORS = [
    signed.sb_reference,
    signed.sb_reversed,
    signed.sb_rewired,
    signed.ec_reference,
    signed.node_copying,
]
NULL_NAMES = [
    pytest.param(name, marks=pytest.mark.slow) if name.startswith("stp") else name
    for name in signed.NULLS
]


def has_parity_factions(net):
    return np.array_equal((net.source + net.target) % 2 == 1, net.negative)


def test_toy_is_balanced_and_has_extreme_sign_fractions_at_nodes_0_and_1():
    toy = signed.toy()
    degrees = toy.degrees()
    positive_fraction = degrees.positive / degrees.sum(axis=1)
    assert toy.labels.tolist() == list(range(12))
    assert has_parity_factions(toy)
    assert (positive_fraction.idxmax(), positive_fraction.idxmin()) == (0, 1)
    assert signed.census(toy, families="triangle").sum() == 10


@pytest.mark.parametrize("null", NULL_NAMES)
def test_toy_is_changed_by_most_samples_of_each_null(null):
    toy = signed.toy()
    samples = [signed.randomize(toy, null, seed=seed) for seed in range(200)]
    change_counts = [
        abs(sample.adjacency() - toy.adjacency()).count_nonzero() / 2 for sample in samples
    ]
    assert np.mean(np.array(change_counts) >= 4) > 0.9


@pytest.mark.parametrize("generator", SEEDED_GENERATORS)
def test_generator_returns_simple_network_determined_by_seed(generator):
    net = generator(300, seed=5)
    assert net == generator(300, seed=5) != generator(300, seed=6)
    assert (net.n_nodes, net.attrs["n"], net.attrs["network_seed"]) == (300, 300, 5)
    assert np.all(net.source < net.target)
    assert np.all(np.diff(net.source.astype(int) * 300 + net.target) > 0)
    unseeded = generator(50, seed=None)
    assert unseeded == generator(50, seed=unseeded.attrs["network_seed"])
    assert generator().n_nodes == 3000


@pytest.mark.parametrize("generator", SEEDED_GENERATORS)
@pytest.mark.parametrize("n", [2, 10**9, 10.5])
def test_generator_rejects_invalid_n(generator, n):
    with pytest.raises(ValueError, match="n must be"):
        generator(n)


@pytest.mark.slow
def test_sb_reference_matches_published_statistics():
    net = signed.sb_reference(120_000)
    degrees = net.degrees()
    assert has_parity_factions(net)
    assert net.n_edges == pytest.approx(547_868, rel=0.1)
    assert net.n_positive / net.n_edges == pytest.approx(0.82, abs=0.02)
    # A Pareto variable of density exponent 3 is below 2 with probability 3/4.
    assert np.mean(degrees.negative <= 1) == pytest.approx(0.75, abs=0.01)


def test_sb_reference_exchange_reduces_degree_correlation():
    def compute_rank_correlation(exchange):
        return signed.sb_reference(exchange=exchange).degrees().rank().corr().iloc[0, 1]

    assert compute_rank_correlation(0) > compute_rank_correlation(0.2) > compute_rank_correlation(1)


def test_sb_reversed_and_sb_rewired_remove_balance():
    reference = signed.sb_reference()
    reversed_net = signed.sb_reversed()
    rewired = signed.sb_rewired()
    assert (reference.adjacency() + reversed_net.adjacency()).count_nonzero() == 0
    assert rewired.degrees().sum(axis=1).equals(reference.degrees().sum(axis=1))
    assert [signed.balanced_share(net) for net in (reference, reversed_net)] == [1, 0]
    # The expected product of three independent signs is the cube of the mean sign.
    expected_fraction = (1 + rewired.sign.mean() ** 3) / 2
    assert signed.balanced_share(rewired) == pytest.approx(expected_fraction, abs=0.05)


@pytest.mark.slow
def test_ec_reference_matches_published_statistics():
    net = signed.ec_reference(120_000)
    assert net.n_edges == pytest.approx(790_591, rel=0.15)
    assert net.n_positive / net.n_edges == pytest.approx(0.72, abs=0.05)
