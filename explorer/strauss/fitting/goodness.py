"""Goodness of fit: the observed distributions of three statistics, against simulated graphs."""

import math
from typing import Any

import numpy as np
import pandas as pd

from explorer.core.array_types import Array
from explorer.core.stop import Stop
from explorer.strauss.fitting.fit_chain import FitChain
from explorer.strauss.fitting.sampling import BURN_IN_SWEEPS

GOODNESS_STATISTICS = {"degree": "nodes", "shared partners": "links", "distance": "pairs"}
"""Each statistic, and what its distribution counts."""

_INTERVAL_QUANTILES = (0.025, 0.975)


def compare_distributions(
    chain: FitChain,
    alpha: float,
    *,
    sample_count: int,
    interval_sweeps: int,
    stop: Stop,
    restarts: bool = False,
) -> pd.DataFrame:
    """Return the table of `Fit.check_goodness`. `chain` starts at the observed graph.

    With `restarts`, each sample is an independent run of `interval_sweeps` from that graph.
    """
    observed, start = chain.count_statistics(), chain.adjacency
    burn_in = 0 if restarts else BURN_IN_SWEEPS
    simulated = []
    with chain.track_sweeps(burn_in + sample_count * interval_sweeps, stop) as counter:
        chain.skip_sweeps(alpha, burn_in, stop, counter)
        for index in range(sample_count):
            if restarts:
                chain = FitChain(chain.model, start=start, seed=chain.seed, segment_index=index)
            chain.skip_sweeps(alpha, interval_sweeps, stop, counter)
            simulated.append(chain.count_statistics())
    samples = np.array(simulated)
    tables = [
        _summarize_counts(name, observed[index], samples[:, index])
        for index, name in enumerate(GOODNESS_STATISTICS)
    ]
    return pd.concat(tables, ignore_index=True)


def _summarize_counts(name: str, observed: Array, samples: Array) -> pd.DataFrame:
    bins = np.arange(np.flatnonzero(observed + samples.sum(axis=0)).max() + 1)
    values = bins.astype(float)
    if name == "distance":  # bin 0 holds the pairs with no path
        bins, values = np.roll(bins, -1), np.append(values[1:], math.inf)
    observed, samples = observed[bins], samples[:, bins]
    tail_counts = np.minimum((samples <= observed).sum(axis=0), (samples >= observed).sum(axis=0))
    low, high = np.quantile(samples, _INTERVAL_QUANTILES, axis=0, method="inverted_cdf")
    columns: dict[str, Any] = {
        "statistic": name,
        "value": values,
        "observed": observed,
        "mean": samples.mean(axis=0),
        "low": low,
        "high": high,
        "p_value": np.minimum(2 * (tail_counts + 1) / (len(samples) + 1), 1),
    }
    return pd.DataFrame(columns)
