"""Autocorrelation of Markov chain samples, and standard errors that allow for it.

The autocorrelation time τ = 1 + 2 Σₜ ρ(t) is the number of steps for each independent sample, so
the mean of n steps has a standard error of sd √(τ / n). The sum is truncated at the first pair of
consecutive lags whose sum is not positive (Geyer's initial positive sequence).
"""

__lazy_modules__ = ["scipy"]

import numpy as np
from scipy import fft

from explorer.core.array_types import Array


def compute_time_average(series: Array) -> tuple[Array, Array, Array]:
    """Return the mean, its standard error and τ along the last axis. τ is at least 1."""
    n = series.shape[-1]
    mean = series.mean(axis=-1)
    fft_length = fft.next_fast_len(2 * n, real=True)
    spectrum = fft.rfft(series - mean[..., None], fft_length)
    covariance = fft.irfft(np.abs(spectrum) ** 2, fft_length)[..., : n - n % 2] / n

    pair_sums = covariance[..., ::2] + covariance[..., 1::2]
    is_initial_positive = np.logical_and.accumulate(pair_sums > 0, axis=-1)
    covariance_sum = np.where(is_initial_positive, pair_sums, 0).sum(axis=-1)

    variance = covariance[..., 0]
    is_varying = np.ptp(series, axis=-1) > 0
    tau = np.maximum(2 * covariance_sum / np.where(is_varying, variance, np.inf) - 1, 1)
    return mean, np.sqrt(np.where(is_varying, variance, 0) * tau / (n - 1)), tau


def compute_lag_one_autocorrelation(samples: Array, block_size: int) -> Array:
    """Return each column's correlation between consecutive rows within blocks of `block_size`."""
    autocorrelation = np.full(samples.shape[1], np.nan)
    if len(samples) > 1:
        products, variance = multiply_consecutive_samples(samples, block_size)
        np.divide(products.mean(axis=0), variance, out=autocorrelation, where=variance > 0)
    return autocorrelation


def multiply_consecutive_samples(samples: Array, block_size: int) -> tuple[Array, Array]:
    """Return the products of centered, consecutive rows within a block, and column variances."""
    rows = np.flatnonzero(np.arange(len(samples)) % block_size)  # all but each block's first
    centered = samples - samples.mean(axis=0)
    return centered[rows] * centered[rows - 1], (centered**2).mean(axis=0)
