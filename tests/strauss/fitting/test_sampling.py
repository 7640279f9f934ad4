import networkx as nx
import numpy as np
import pytest
from scipy.special import expit

from explorer import strauss
from explorer.core.autocorrelation import compute_time_average
from explorer.core.stop import Stop
from explorer.strauss import Model
from explorer.strauss.fitting.sampling import Sample, Sampler


def sample_counts(n, theta, alpha, sweeps, seed=1):
    graph = nx.gnp_random_graph(n, expit(-theta), seed=1)
    sampler = Sampler(nx.to_numpy_array(graph, dtype=bool), seed, Stop())
    return sampler.sample_counts(np.array([theta, alpha], float), sweeps)


@pytest.mark.parametrize(
    ("n", "theta", "alpha", "sweeps"),
    [(6, 1, 0.8, 50_000), (12, -1, -0.5, 20_000), (70, 2.5, 0.2, 4000)],
)
def test_control_variates_have_zero_mean(n, theta, alpha, sweeps):
    means, errors, _ = compute_time_average(sample_counts(n, theta, alpha, sweeps).scores.T)
    assert (abs(means) < 4 * errors).all()


def test_control_variates_reduce_error_of_mean_counts():
    exact = strauss.exact(Model(6, theta=1, sigma=0), 0.3)
    expected = [15 * exact.p, 20 * exact.r]
    samples = [sample_counts(6, 1, 0.3, 2000, seed) for seed in range(20)]
    plain_residuals = np.array([sample.counts.mean(axis=0) - expected for sample in samples])
    residuals = np.array([sample.mean_counts - expected for sample in samples])
    assert (np.linalg.norm(residuals, axis=0) < np.linalg.norm(plain_residuals, axis=0) / 2).all()


@pytest.mark.parametrize(("dense_fraction", "expected"), [(0, False), (0.3, True)])
@pytest.mark.parametrize("record_count", [200, 5000])
def test_has_two_phases_distinguishes_mixture_from_noise(record_count, dense_fraction, expected):
    rng = np.random.default_rng(1)
    for _ in range(200):
        link_counts = rng.binomial(
            1000, np.where(rng.random(record_count) < dense_fraction, 0.9, 0.1)
        )
        counts = np.column_stack([link_counts, link_counts])
        sample = Sample(np.zeros(2), counts, np.zeros_like(counts), counts[0], np.full(2, 1000))
        assert sample.has_two_phases == expected
