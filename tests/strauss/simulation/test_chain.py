import itertools
import math

import networkx as nx
import numpy as np
import pytest
from scipy import stats

from explorer import strauss
from explorer.core.jit.xoshiro import create_xoshiro_state
from explorer.core.seeding import create_rng
from explorer.strauss import Model
from tests.strauss.reference import compute_densities, list_pair_statistics

WORD_MODULUS = 2**64


def rotate_left(word, shift):
    return ((word << shift) | (word >> (64 - shift))) % WORD_MODULUS


def generate_xoshiro_words(state):
    """Yield the output of xoshiro256++, computed with Python integers."""
    a, b, c, d = map(int, state)
    while True:
        yield (rotate_left((a + d) % WORD_MODULUS, 23) + a) % WORD_MODULUS
        shifted_b = (b << 17) % WORD_MODULUS
        c ^= a
        d ^= b
        b ^= c
        a ^= d
        c ^= shifted_b
        d = rotate_left(d, 45)


def run_reference_sweep(model, alpha, adjacency, words):
    """Run one sweep in place, from the energy change alone, and return the acceptance rate."""
    pairs = list(itertools.combinations(range(model.n), 2))
    costs = model.compute_cost_matrix()
    step_count = len(pairs) - 1 + (next(words) % 4).bit_count()
    accepted_count = 0
    for word in itertools.islice(words, step_count):
        pair_index, remainder = divmod(word * len(pairs), WORD_MODULUS)
        i, j = pairs[pair_index]
        link_energy = costs[i, j] - alpha * np.count_nonzero(adjacency[i] & adjacency[j])
        energy_change = -link_energy if adjacency[i, j] else link_energy
        if remainder / WORD_MODULUS < math.exp(-energy_change):
            adjacency[i, j] = adjacency[j, i] = not adjacency[i, j]
            accepted_count += 1
    return accepted_count / step_count


@pytest.mark.parametrize(
    "n",
    [
        3,
        50,
        63,
        64,
        65,
        128,
        129,
        pytest.param(500, marks=pytest.mark.slow),
        pytest.param(513, marks=pytest.mark.slow),
    ],
)
@pytest.mark.parametrize("sign", [1, -1])
def test_advance_matches_reference_metropolis_steps(n, sign):
    model = Model(n, theta=0.5 * sign, sigma=1)
    alpha = 3 * sign / n
    adjacency = nx.to_numpy_array(nx.gnp_random_graph(n, 0.5, seed=n), dtype=bool)
    chain = strauss.Chain(model, start=adjacency, seed=5)
    words = generate_xoshiro_words(create_xoshiro_state(create_rng(5, 1, 0, 0)))
    for _ in range(3 if n < 200 else 1):
        trace = chain.advance(alpha)
        assert trace.acceptance == run_reference_sweep(model, alpha, adjacency, words)
        np.testing.assert_array_equal(chain.adjacency, adjacency)
        expected_densities = compute_densities(adjacency)
        np.testing.assert_allclose(trace.densities[0], expected_densities)
        np.testing.assert_allclose(chain.densities, expected_densities)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("theta", "sigma", "alpha"),
    [(0.5, 1, 0.8), (-0.5, 1, -1), (0, 0, 0)],
    ids=["disorder", "negative alpha", "every flip accepted"],
)
def test_chain_samples_graphs_with_exact_probabilities(theta, sigma, alpha):
    model = Model(4, theta=theta, sigma=sigma)
    chain = strauss.Chain(model, seed=1)
    upper_indices = np.triu_indices(4, 1)
    visit_counts = np.zeros(64)
    for _ in range(15_000):
        chain.advance(alpha, sweeps=30)
        visit_counts[chain.adjacency[upper_indices] @ 2 ** np.arange(6)] += 1
    expected_counts = strauss.exact(model, alpha).probabilities * visit_counts.sum()
    assert stats.chisquare(visit_counts, expected_counts).pvalue > 1e-3


@pytest.mark.slow
def test_advance_supports_maximum_node_count():
    chain = strauss.Chain(Model(5000, theta=0, sigma=0), seed=1)
    # Every flip is accepted, so a link is present if it was proposed an odd number of times.
    assert chain.advance(0).densities[0, 0] == pytest.approx((1 - math.exp(-2)) / 2, abs=1e-3)


def test_set_model_keeps_graph_and_applies_new_costs():
    chain = strauss.Chain(Model(), start="half", seed=1)
    initial_adjacency = chain.adjacency
    chain.set_model(Model(theta=-30))
    np.testing.assert_array_equal(chain.adjacency, initial_adjacency)
    assert chain.advance(0, sweeps=30).densities[-1].tolist() == [1, 1, 1]


def test_set_model_rejects_different_node_count():
    with pytest.raises(ValueError, match="n must equal the chain's n=50; got 51"):
        strauss.Chain(Model()).set_model(Model(51))


def test_to_networkx_includes_isolated_nodes():
    assert len(strauss.Chain(Model(20, theta=0), seed=1).to_networkx()) == 20


@pytest.mark.parametrize("n", [3, 20, 64, 65, 129, 300])
@pytest.mark.parametrize("start", ["empty", "half", "full"])
def test_tabulate_pairs_matches_matrix_product(n, start):
    chain = strauss.Chain(Model(n), start=start, seed=1)
    for _ in range(2):
        expected = np.zeros((2, n), int)
        np.add.at(expected, list_pair_statistics(chain.adjacency), 1)
        np.testing.assert_array_equal(chain.tabulate_pairs(), expected)
        chain.advance(0.01)
