"""The fraction of time for which each link is present.

In the mean field that fraction is L(α (N − 2) q − θᵢⱼ), so links with a negative cost persist even
in the sparse state. They form the network's backbone.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from explorer.core.array_types import Array
from explorer.core.interrupts import interruptible
from explorer.core.progress import shows_progress
from explorer.core.provenance import attach_metadata
from explorer.core.stop import Stop
from explorer.strauss.model import Model
from explorer.strauss.simulation.chain import Chain, get_start_label
from explorer.strauss.simulation.fixed_alpha import validate_run_lengths
from explorer.strauss.theory.solutions import mean_field


@shows_progress
@interruptible
def backbone(
    model: Model,
    alpha: float,
    *,
    sweeps: int = 1000,
    burn_in: int = 200,
    start: Any = "empty",
    seed: int | None = None,
    progress: bool = True,
    stop: Stop | None = None,
) -> pd.DataFrame:
    """Measure how often each pair is linked, and compare that with the mean field.

    Parameters
    ----------
    model, alpha, sweeps, burn_in, start, seed, progress, stop
        As in `simulate`.

    Returns
    -------
    pandas.DataFrame
        A row for each pair, in increasing order of cost, with columns `i`, `j`, `cost`, `simulated`
        and `predicted`. The prediction uses the stable root nearest to the run's mean q, which is
        recorded as `attrs["mean_field_q"]`.

    Examples
    --------
    >>> links = backbone(Model(n=50, theta=2.0, sigma=2.0), 0.1, seed=1)
    >>> bool(links.query("cost < -2").simulated.min() > 0.85)
    True
    """
    run_lengths = validate_run_lengths(sweeps, burn_in)
    roots = mean_field(model, alpha)
    chain = Chain(model, start=start, seed=seed)
    presence_counts, mean_q = _count_link_presence(chain, alpha, sweeps, burn_in, stop or Stop())
    mean_field_q = min(roots.q[roots.stable], key=lambda q: abs(q - mean_q))

    costs = model.compute_pair_costs()
    order = np.argsort(costs, kind="stable")
    i, j = (endpoints[order] for endpoints in np.triu_indices(model.n, 1))
    columns = {
        "i": i,
        "j": j,
        "cost": costs[order],
        "simulated": presence_counts[i, j] / sweeps,
        "predicted": expit(alpha * (model.n - 2) * mean_field_q - costs[order]),
    }
    attrs = {
        **roots.attrs,
        **run_lengths,
        "start": get_start_label(start),
        "seed": chain.seed,
        "mean_field_q": mean_field_q,
    }
    return attach_metadata(columns, attrs)


def _count_link_presence(
    chain: Chain, alpha: float, sweeps: int, burn_in: int, stop: Stop
) -> tuple[Array, float]:
    """Return the number of measured sweeps after which each link was present, and the mean q."""
    presence_counts = np.zeros((chain.model.n, chain.model.n), np.uint32)
    mean_q = 0.0
    with chain.track_sweeps(burn_in + sweeps, stop) as progress_counter:
        chain.run_sweeps(alpha, burn_in, stop, progress_counter)
        for _ in range(sweeps):
            mean_q += chain.run_sweeps(alpha, 1, stop, progress_counter).densities[0, 1] / sweeps
            presence_counts += chain.adjacency
    return presence_counts, mean_q
