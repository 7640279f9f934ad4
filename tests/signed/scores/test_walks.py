import math
from decimal import Decimal

import numpy as np
import pytest
import scipy.linalg
from scipy.special import logsumexp

from explorer import signed
from explorer.core.stop import Stop, Stopped
from explorer.signed.scores import spectra, walks
from tests.support import planted, reference, score_networks
from tests.support.null_samples import create_requested_stop

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


def compute_log_trace(matrix):
    return logsumexp(np.linalg.eigvalsh(matrix))


def compute_log_walk_balance(net):
    matrix = net.adjacency().toarray()
    return compute_log_trace(matrix) - compute_log_trace(abs(matrix))


def sum_closed_walks(matrix, node, term_count):
    """Return exp(`matrix`)[node, node] from its Taylor series, to 28 digits and in any range."""
    rows, columns = np.nonzero(matrix)
    weights = np.array([Decimal(int(weight)) for weight in matrix[rows, columns]])
    row_starts = np.searchsorted(rows, np.arange(len(matrix)))
    term = np.array([Decimal(index == node) for index in range(len(matrix))])
    total = Decimal(1)
    for length in range(1, term_count):
        term = np.add.reduceat(weights * term[columns], row_starts) / length
        total += term[node]
    return total


def build_tail_matrix(core, tail_length):
    """Return `core`, with a path from its last row."""
    size = len(core) + tail_length
    matrix = np.eye(size, k=1) + np.eye(size, k=-1)
    matrix[: len(core), : len(core)] = core
    return matrix


@pytest.mark.usefixtures("data_directory")
def test_tribes_match_reference_values():
    net = signed.load("tribes")
    assert signed.compute_walk_balance(net) == pytest.approx(0.3575761, abs=5e-8)
    balances = signed.compute_local_balance(net)[["UHETO", "ALIKA"]]
    assert balances.tolist() == pytest.approx([0.151384, 0.719149], abs=5e-7)


@pytest.mark.parametrize(
    ("node_count", "density"),
    [(120, 0.01), (120, 0.025), (120, 0.05), (120, 0.3), (120, 1), (300, 0.012)],
)
def test_walk_and_local_balance_match_matrix_exponential(node_count, density):
    net = reference.build_random_network(1, node_count, density)
    matrix = net.adjacency().toarray()
    signed_walks, all_walks = (np.diag(scipy.linalg.expm(each)) for each in (matrix, abs(matrix)))
    expected = signed_walks.sum() / all_walks.sum()
    assert signed.compute_walk_balance(net) == pytest.approx(expected, rel=1e-9, abs=0)
    assert signed.compute_walk_balance(net, log=True) == pytest.approx(math.log(expected))
    np.testing.assert_allclose(signed.compute_local_balance(net), signed_walks / all_walks, 1e-9)


@pytest.mark.parametrize("name", score_networks.HARD_NETWORKS)
def test_walk_balance_matches_dense_eigenvalues(name):
    net = score_networks.HARD_NETWORKS[name]()
    assert not spectra.prefers_dense(net.adjacency())
    expected = compute_log_walk_balance(net)
    assert signed.compute_walk_balance(net, log=True) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(
    ("size", "copy_count"),
    [(31, 1), (31, 3), (31, 7), (27, 20), pytest.param(31, 100, marks=pytest.mark.slow)],
)
def test_walk_balance_above_dense_limit_sums_repeated_eigenvalues(size, copy_count):
    # One 27-clique is too small to dominate the other nodes, but twenty are not.
    clique = score_networks.build_clique(size)
    net = score_networks.build_copies(clique, copy_count, 4100)
    matrix = clique.adjacency().toarray()
    signed_trace, unsigned_trace = (
        copy_count * (math.exp(compute_log_trace(each)) - size) + net.n_nodes
        for each in (matrix, abs(matrix))
    )
    assert signed.compute_walk_balance(net) == pytest.approx(signed_trace / unsigned_trace, 1e-8)


@pytest.mark.parametrize("name", ["wheel", "hubs"])
def test_walk_balance_needs_no_dense_matrix_if_only_small_eigenvalues_cluster(name, monkeypatch):
    net = score_networks.HARD_NETWORKS[name]()
    monkeypatch.setattr(spectra, "MAX_DENSE_NODES", 0)
    expected = compute_log_walk_balance(net)
    assert signed.compute_walk_balance(net, log=True) == pytest.approx(expected, abs=1e-8)


@pytest.mark.slow
def test_complete_network_has_finite_balance():
    net = planted.build_factions([850], flip_probability=0.5)
    expected = compute_log_walk_balance(net)
    assert expected < -750
    assert signed.compute_walk_balance(net, log=True) == pytest.approx(expected, abs=1e-8)
    assert signed.compute_walk_balance(net) == 0

    net = planted.build_factions([425, 425], flip_probability=0.1)
    values, vectors = np.linalg.eigh(net.adjacency().toarray())
    expected = logsumexp(values, b=vectors**2, axis=1) - (849 - math.log(850))
    np.testing.assert_allclose(np.log(signed.compute_local_balance(net)), expected, 0, 1e-8)


@pytest.mark.slow
def test_local_balance_along_tail_of_large_clique_matches_taylor_series():
    size, tail_length = 800, 70
    edges = score_networks.build_clique(size).edges().to_numpy().tolist()
    tail = [(node - 1, node, 1) for node in range(size, size + tail_length)]
    balances = signed.compute_local_balance(reference.build_network(edges + tail))
    # The quotient by three classes: the negative edge's ends, the others, and the tail's neighbor.
    quotient = build_tail_matrix(
        [[-1, size - 3, 1], [2, size - 4, 1], [2, size - 3, 0]], tail_length
    )
    for depth in 0, 30, 58, 59, 60, 61, 70:
        sums = [sum_closed_walks(each, 2 + depth, 1300) for each in (quotient, abs(quotient))]
        assert balances[size - 1 + depth] == pytest.approx(float(sums[0] / sums[1]), 1e-9)
    assert balances.iloc[size] < 0.996 < balances.iloc[-1]


@pytest.mark.slow
def test_log_diagonal_is_accurate_up_to_its_limit():
    matrix = build_tail_matrix([[1990]], 150)  # the loop has the weight of a clique of that size
    actual = walks._compute_log_diagonal(matrix, Stop())
    for node in 0, 129, 131, 133, 150:
        expected = float(sum_closed_walks(matrix, node, 2500).ln())
        assert actual[node] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("weight", [2300, 3700])
def test_log_diagonal_refuses_range_that_would_underflow(weight):
    with pytest.raises(ValueError, match=r"at most exp\(2,000\)"):
        walks._compute_log_diagonal(build_tail_matrix([[weight]], 250), Stop())
    assert walks._compute_log_diagonal(build_tail_matrix([[weight]], 2), Stop())[0] > weight


@pytest.mark.parametrize(
    "net",
    [
        reference.build_network([], 3).subnetwork(np.zeros(3, bool)),
        reference.build_network([], 3),
        score_networks.build_ring(5000).flip(0),
    ],
    ids=["no nodes", "no edges", "large ring"],
)
def test_balanced_network_has_balance_of_one_at_any_size(net):
    assert signed.compute_walk_balance(net) == 1
    assert signed.compute_walk_balance(net, log=True) == 0
    assert signed.compute_local_balance(net).tolist() == [1] * net.n_nodes


def test_local_balance_limit_applies_to_each_component():
    clique = score_networks.build_clique(50)
    balances = signed.compute_local_balance(score_networks.build_copies(clique, 3, 5000))
    expected = signed.compute_local_balance(clique).tolist() * 3 + [1] * 4850
    assert balances.tolist() == pytest.approx(expected)


@pytest.mark.parametrize("compute", [signed.compute_walk_balance, signed.compute_local_balance])
def test_balance_refuses_large_ring(compute):
    with pytest.raises(ValueError, match="limited to 4,000 nodes; got 4,001"):
        compute(score_networks.build_ring(4001))


def test_walk_balance_refuses_small_eigenvalues_after_first_batch(monkeypatch):
    counts = []
    extract_largest = spectra.DeflatedMatrix.extract_largest

    def record_count(deflated, count):
        counts.append(count)
        return extract_largest(deflated, count)

    monkeypatch.setattr(spectra.DeflatedMatrix, "extract_largest", record_count)
    with pytest.raises(ValueError, match="no dominant eigenvalues"):
        signed.compute_walk_balance(score_networks.build_copies(signed.toy().flip(0), 400))
    assert counts == [1]


@pytest.mark.parametrize("compute", [signed.compute_walk_balance, signed.compute_local_balance])
def test_balance_raises_stopped(compute):
    with pytest.raises(Stopped):
        compute(score_networks.build_ring(500), stop=create_requested_stop())
