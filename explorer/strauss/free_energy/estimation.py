"""The simulated free energy as a table."""

import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd

from explorer.core.progress import shows_progress
from explorer.core.provenance import attach_metadata
from explorer.core.stop import Stop
from explorer.core.validation import validate_float
from explorer.strauss.free_energy.scans import Estimate, ScanPlan, run_scans
from explorer.strauss.model import MAX_ALPHA, Model

# Below this the graph freezes, and both directions can agree on a wrong value.
_MIN_ALPHA = -5
_PREVIEW_FRACTIONS = (1 / 16, 1 / 4)


@shows_progress
def estimate_free_energy(
    model: Model,
    alpha: float,
    *,
    runs: int = 8,
    sweeps: int | None = None,
    replica: int = 0,
    seed: int | None = None,
    n_jobs: int = -1,
    stop: Stop | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Measure the free energy F(m) = −ln P(m links) for the model's own costs.

    Parameters
    ----------
    model : Model
        A model with at most 100 nodes.
    alpha : float
        The reward for a triangle, from −5 to 100.
    runs : int, default 8
        The number of independent runs, which must be even and at least 4. Half go from the empty
        graph to the complete one, and half the other way.
    sweeps : int, optional
        The sweeps of a run at each link count, or more near either end. The default falls from
        5,000 for small networks to 16 at 50 nodes and 4 at 100.
    replica : int, default 0
        The index of the draw of the costs.
    seed : int, optional
        The seed of the dynamics. By default a random seed is drawn and recorded.
    n_jobs : int, default -1
        The number of workers; -1 uses every core. It does not affect the result.
    stop : Stop, optional
        Cancels the computation from another thread.
    progress : bool, default True
        Whether to show a progress bar during a long computation.

    Returns
    -------
    pandas.DataFrame
        A row for each `link_count`, with its density `p`, `free_energy` and standard `error`. The
        last two are NaN where the runs have not converged, and `attrs["converged"]` is then False.

    Raises
    ------
    ValueError
        If an argument is invalid.

    Warns
    -----
    UserWarning
        If a row has not converged.

    Examples
    --------
    >>> table = estimate_free_energy(Model(n=12, sigma=0), 0.5, seed=1)
    >>> int(table.free_energy.idxmin()), table.attrs["converged"]
    (8, True)
    """
    plan = ScanPlan.from_arguments(model, runs, sweeps, replica, seed)
    alpha = validate_float("alpha", alpha, _MIN_ALPHA, MAX_ALPHA)
    table = build_table(plan, alpha, run_scans(plan, alpha, n_jobs=n_jobs, stop=stop or Stop()))
    if not table.attrs["converged"]:
        warnings.warn(
            f"{describe_convergence(table)} Try more than sweeps={plan.sweeps}.", stacklevel=3
        )
    return table


def free_energy_stream(
    model: Model,
    alpha: float,
    *,
    runs: int = 8,
    sweeps: int | None = None,
    replica: int = 0,
    seed: int | None = None,
    n_jobs: int = -1,
    stop: Stop | None = None,
) -> Iterator[pd.DataFrame]:
    """Yield two estimates from shorter runs, and then the table of `estimate_free_energy`.

    Parameters
    ----------
    model, alpha, runs, sweeps, replica, seed, n_jobs, stop
        As in `estimate_free_energy`.

    Yields
    ------
    pandas.DataFrame
        `attrs["done"]` is the length of the table's runs, as a fraction of the last table's.

    Examples
    --------
    >>> [table.attrs["done"] for table in free_energy_stream(Model(n=6), 0.5, seed=1)]
    [0.0625, 0.25, 1.0]
    """
    plan = ScanPlan.from_arguments(model, runs, sweeps, replica, seed)
    alpha = validate_float("alpha", alpha, _MIN_ALPHA, MAX_ALPHA)
    for round_index, fraction in [*enumerate(_PREVIEW_FRACTIONS, 1), (0, 1.0)]:
        estimate = run_scans(
            plan,
            alpha,
            length_fraction=fraction,
            round_index=round_index,
            n_jobs=n_jobs,
            stop=stop or Stop(),
        )
        yield build_table(plan, alpha, estimate, done=fraction)


def build_table(
    plan: ScanPlan, alpha: float, estimate: Estimate, *, done: float = 1.0
) -> pd.DataFrame:
    """Return the table of `estimate_free_energy`."""
    link_counts = np.arange(plan.model.n_pairs + 1)
    is_converged = estimate.is_converged
    columns = {
        "link_count": link_counts,
        "p": link_counts / plan.model.n_pairs,
        "free_energy": np.where(is_converged, estimate.free_energy, np.nan),
        "error": np.where(is_converged, estimate.error, np.nan),
    }
    status = {"alpha": alpha, "converged": bool(is_converged.all()), "done": done}
    return attach_metadata(columns, plan.attrs | status)


def describe_convergence(table: pd.DataFrame) -> str:
    """Return a sentence on the rows of `estimate_free_energy` that have no number, if any."""
    missing = table.p[table.free_energy.isna()]
    if missing.empty:
        return ""
    if len(missing) == len(table):
        return "The simulated free energy has not converged, so it has no values."
    return (
        f"The simulated free energy has not converged from p = {missing.min():.2f} to "
        f"{missing.max():.2f}, so it has no values there: runs that add links and runs that remove "
        "them disagree."
    )
