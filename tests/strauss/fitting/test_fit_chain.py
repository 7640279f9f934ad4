"""The kernels for sparse graphs, against the exact transition matrix and the general kernels."""

import itertools
from collections import Counter

import networkx as nx
import numpy as np
import pytest
import scipy.stats

from explorer import strauss
from explorer.core.stop import Stop, Stopped
from explorer.strauss.fitting import fit_chain, sparse_kernel
from explorer.strauss.fitting.fit_chain import FitChain
from explorer.strauss.simulation.chain import compute_exp_rewards
from explorer.strauss.simulation.metropolis_kernel import pack_rows
from tests.support.sampling import SIGNIFICANCE_LEVEL

PAIRS = list(itertools.combinations(range(4), 2))


def build_adjacency(state):
    graph = nx.empty_graph(4)
    graph.add_edges_from(pair for bit, pair in enumerate(PAIRS) if state >> bit & 1)
    return nx.to_numpy_array(graph, dtype=int)


def count_triangles(adjacency):
    return np.trace(np.linalg.matrix_power(adjacency.astype(int), 3)) // 6


def compute_sweep_matrix(theta, alpha):
    """Return the transition probabilities of 5, 6 or 7 Metropolis steps on four nodes."""
    graphs = [build_adjacency(state) for state in range(64)]
    weights = [np.exp(alpha * count_triangles(g) - theta * g.sum() / 2) for g in graphs]
    step = np.zeros((64, 64))
    for state, bit in itertools.product(range(64), range(6)):
        step[state, state ^ 1 << bit] = min(1, weights[state ^ 1 << bit] / weights[state]) / 6
    step += np.diag(1 - step.sum(axis=1))
    return np.linalg.matrix_power(step, 5) @ np.linalg.matrix_power((np.eye(64) + step) / 2, 2)


@pytest.mark.parametrize("start", [0, 0b001011, 63])
@pytest.mark.parametrize(("theta", "alpha"), [(2, 0.5), (1, -1), (0.5, 1), (-0.3, 0)])
def test_sparse_sweep_has_exact_transition_probabilities(theta, alpha, start):
    sample_count = 20_000
    adjacency = build_adjacency(start).astype(bool)
    state_by_rows = {pack_rows(build_adjacency(s).astype(bool)).tobytes(): s for s in range(64)}
    triangles_by_state = [count_triangles(build_adjacency(state)) for state in range(64)]
    initial_rows = pack_rows(adjacency)
    rng_state = np.random.default_rng(1).integers(2**64, size=4, dtype=np.uint64)
    arguments = np.exp(theta), compute_exp_rewards(4, alpha), rng_state, Stop().flag
    counts = np.zeros(64)
    for _ in range(sample_count):
        rows, triangle_count = initial_rows.copy(), np.array([triangles_by_state[start]])
        sparse_kernel.run_sparse_sweep(rows, triangle_count, *arguments)
        state = state_by_rows[rows.tobytes()]
        assert triangle_count[0] == triangles_by_state[state]
        counts[state] += 1

    expected = sample_count * compute_sweep_matrix(theta, alpha)[start]
    bins = np.where(expected < 5, expected.argmax(), np.arange(64))  # rare states are pooled
    observed, expected = (np.bincount(bins, each)[np.unique(bins)] for each in (counts, expected))
    assert scipy.stats.chisquare(observed, expected).pvalue > SIGNIFICANCE_LEVEL


def create_sparse_chain(seed=1):
    graph = nx.gnp_random_graph(210, 0.02, seed=1)
    return FitChain(strauss.Model(210, theta=4, sigma=0), start=graph, seed=seed)


def test_sparse_records_match_those_of_general_kernel(monkeypatch):
    chain = create_sparse_chain()
    assert chain._is_sparse(0.05)
    actual = chain.record_scores(0.05, 1000, Stop(), np.zeros(1))[10::2]
    assert count_triangles(chain.adjacency) == chain._triangle_count[0]
    monkeypatch.setattr(fit_chain, "MIN_SPARSE_NODES", np.inf)
    expected = create_sparse_chain(2).record_scores(0.05, 1000, Stop(), np.zeros(1))[10::2]
    assert scipy.stats.ttest_ind(actual, expected).pvalue.min() > SIGNIFICANCE_LEVEL


def test_chain_that_becomes_dense_leaves_sparse_kernels():
    chain = create_sparse_chain()
    counter = np.zeros(1)
    chain.skip_sweeps(4, 30, Stop(), counter)
    assert chain.densities[0] > 0.9
    assert not chain._is_sparse()
    assert count_triangles(chain.adjacency) == chain._triangle_count[0]
    assert abs(counter[0] - 30 * chain.model.n_pairs) <= 30


@pytest.mark.parametrize(
    "graph",
    [
        nx.powerlaw_cluster_graph(260, 3, 0.5, seed=1),
        nx.gnp_random_graph(200, 0.005, seed=1),
        nx.path_graph(201),
        nx.empty_graph(200),
    ],
    ids=["clustered", "disconnected", "path", "empty"],
)
def test_statistics_of_sparse_graph_equal_those_of_networkx(graph):
    n = len(graph)
    chain = FitChain(strauss.Model(n, sigma=0), start=graph)
    assert chain._is_sparse()
    assert np.array_equal(chain.tabulate_pairs(), strauss.Chain.tabulate_pairs(chain))
    lengths = dict(nx.shortest_path_length(graph))
    expected = Counter(lengths[u].get(v, 0) for u, v in itertools.combinations(graph, 2))
    assert Counter(dict(enumerate(chain.count_statistics()[2]))) == expected


def test_sparse_sweeps_raise_when_stopped():
    stop = Stop()
    stop.request()
    with pytest.raises(Stopped):
        create_sparse_chain().skip_sweeps(0, 1, stop, np.zeros(1))
