import numpy as np
import pytest
from scipy import signal

from explorer.core.autocorrelation import compute_time_average


def test_compute_time_average_recovers_known_autocorrelation_times():
    white_noise = np.random.default_rng(1).standard_normal(400_000)
    autoregressive = signal.lfilter([1], [1, -0.8], white_noise)
    constant = np.full(len(white_noise), 0.1)
    _, errors, taus = compute_time_average(np.stack([white_noise, autoregressive, constant]))
    assert taus == pytest.approx([1, (1 + 0.8) / (1 - 0.8), 1], rel=0.05)
    assert errors[2] == 0
