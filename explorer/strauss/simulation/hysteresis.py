"""The hysteresis scan: Metropolis runs at increasing and then decreasing α, on one graph.

Each replica has its own costs, and starts from a half-full graph at the smallest α. The scan is
divided into segments with a fixed amount of work, each with its own random stream. As a result,
points arrive at a steady rate, a cached scan can resume, and no value depends on the number of
workers.

The public functions `sweep` and `sweep_stream` run a scan. Everywhere else, a sweep is N(N − 1)/2
Metropolis steps.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from explorer.core.array_types import Array
from explorer.core.cache import BatchCache
from explorer.core.parallel import run_batches
from explorer.core.progress import shows_progress
from explorer.core.provenance import attach_metadata
from explorer.core.seeding import resolve_seed
from explorer.core.stop import Stop
from explorer.core.validation import validate_integer
from explorer.strauss.model import Model, validate_alpha
from explorer.strauss.simulation.chain import Chain
from explorer.strauss.simulation.fixed_alpha import (
    MEASUREMENT_NAMES,
    measure_chain,
    validate_run_lengths,
)
from explorer.strauss.theory.phases import compute_branch_threshold
from explorer.strauss.theory.solutions import alpha_range

_MAX_REPLICAS = 100_000
_STEPS_PER_SEGMENT = 50_000_000
_STEPS_PER_PREVIEW_SEGMENT = 10_000_000
_MAX_OFF_BRANCH_FRACTION = 0.02  # of a run's sweeps; above it, the run's branch is "between"
_DEFAULT_BRANCH_THRESHOLD = 0.5  # in q, for `dense_share` when the mean field has no loop


@dataclass(frozen=True)
class _ScanPlan:
    """The validated settings of a scan. `alphas` is in increasing order."""

    model: Model
    alphas: tuple[float, ...]
    replicas: int
    sweeps: int
    burn_in: int
    seed: int
    branch_threshold: float | None
    steps_per_segment: int

    @property
    def schedule(self) -> tuple[float, ...]:
        """The α of each run of one replica: increasing, then decreasing."""
        return self.alphas + self.alphas[::-1]

    @property
    def run_count(self) -> int:
        """The number of runs over all replicas, which is the number of rows in the result."""
        return self.replicas * len(self.schedule)

    @property
    def segments(self) -> list[range]:
        """For each segment, its indices into `schedule`."""
        steps_per_run = self.model.n_pairs * (self.sweeps + self.burn_in)
        runs_per_segment = max(1, self.steps_per_segment // steps_per_run)
        indices = range(len(self.schedule))
        return [indices[start : start + runs_per_segment] for start in indices[::runs_per_segment]]


class _SegmentTask(NamedTuple):
    replica: int
    segment_index: int
    packed_adjacency: Array | None  # the previous segment's final graph, from `numpy.packbits`


@shows_progress
def sweep(
    model: Model,
    alphas: ArrayLike | None = None,
    *,
    replicas: int = 4,
    sweeps: int = 200,
    burn_in: int = 100,
    seed: int | None = None,
    n_jobs: int = -1,
    cache: BatchCache | None = None,
    stop: Stop | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Run a hysteresis scan: simulate at increasing and then decreasing α, keeping the graph.

    Parameters
    ----------
    model : Model
        The number of nodes and the link costs.
    alphas : array_like, optional
        The values of α, in any order. The default is `alpha_range(model)`.
    replicas : int, default 4
        The number of scans, each with its own draw of the costs.
    sweeps : int, default 200
        The number of measured sweeps at each α, of n(n − 1)/2 steps each.
    burn_in : int, default 100
        The number of sweeps to discard at each α before those.
    seed : int, optional
        The seed of the dynamics. By default a random seed is drawn and recorded.
    n_jobs : int, default -1
        The number of workers; -1 uses every core. It does not affect the result.
    cache : BatchCache, optional
        Stores finished segments, so that a repeated call with the same `seed` resumes.
    stop : Stop, optional
        Cancels the computation from another thread.
    progress : bool, default True
        Whether to show a progress bar during a long computation.

    Returns
    -------
    pandas.DataFrame
        A row for each `direction` ("up" or "down"), `replica` and `alpha`, with the numeric fields
        of a `Run`. `branch` is "sparse", "dense", "between" for a run that visited both, or
        "single" if the mean field has no loop. `dense_share` is the fraction of the run's sweeps
        on the dense side.

    Raises
    ------
    ValueError
        If an argument is invalid.

    Examples
    --------
    >>> table = sweep(Model(), [0.05, 0.15, 0.3], replicas=1, seed=1)
    >>> table.branch.tolist()
    ['sparse', 'sparse', 'dense', 'dense', 'dense', 'sparse']
    """
    plan = _create_plan(model, alphas, replicas, sweeps, burn_in, seed)
    stop = stop or Stop()
    blocks = []
    with stop.track("sweeping alpha", plan.run_count) as progress_counter:
        for block in _run_scan(plan, n_jobs, cache, stop):
            blocks.append(block)
            progress_counter[0] += len(block)
    return _build_table(plan, blocks)


def sweep_stream(
    model: Model,
    alphas: ArrayLike | None = None,
    *,
    replicas: int = 4,
    sweeps: int = 200,
    burn_in: int = 100,
    seed: int | None = None,
    n_jobs: int = -1,
    cache: BatchCache | None = None,
    stop: Stop | None = None,
) -> Iterator[pd.DataFrame]:
    """Run a hysteresis scan, and yield the partial table after each segment.

    Parameters
    ----------
    model, alphas, replicas, sweeps, burn_in, seed, n_jobs, cache, stop
        As in `sweep`.

    Yields
    ------
    pandas.DataFrame
        The rows of `sweep` that are complete. `attrs["done"]` is their fraction of all rows.

    Examples
    --------
    >>> tables = sweep_stream(Model(), [0.05, 0.3], replicas=2, seed=1)
    >>> [table.attrs["done"] for table in tables]
    [0.5, 1.0]
    """
    plan = _create_plan(model, alphas, replicas, sweeps, burn_in, seed)
    yield from _stream_tables(plan, n_jobs, cache, stop)


def stream_preview_scan(
    model: Model, alphas: ArrayLike, *, sweeps: int, burn_in: int, seed: int, stop: Stop
) -> Iterator[pd.DataFrame]:
    """Yield the partial tables of a scan with one replica, computed on the calling thread.

    Its segments are shorter than those of `sweep_stream`, so that a short scan also yields partial
    tables. Its random streams, and therefore its values, differ from those of `sweep`.
    """
    plan = _create_plan(model, alphas, 1, sweeps, burn_in, seed)
    plan = replace(plan, steps_per_segment=_STEPS_PER_PREVIEW_SEGMENT)
    return _stream_tables(plan, n_jobs=1, cache=None, stop=stop)


def _stream_tables(
    plan: _ScanPlan, n_jobs: int, cache: BatchCache | None, stop: Stop | None
) -> Iterator[pd.DataFrame]:
    blocks = []
    for block in _run_scan(plan, n_jobs, cache, stop):
        blocks.append(block)
        yield _build_table(plan, blocks)


def _create_plan(
    model: Model, alphas: Any, replicas: int, sweeps: int, burn_in: int, seed: int | None
) -> _ScanPlan:
    if alphas is None:
        alphas = alpha_range(model)
    elif not np.iterable(alphas):
        alphas = [alphas]
    sorted_alphas = sorted({validate_alpha(alpha) for alpha in alphas})
    if not sorted_alphas:
        raise ValueError("alphas must contain at least one value; got none.")
    return _ScanPlan(
        model=model,
        alphas=tuple(sorted_alphas),
        replicas=validate_integer("replicas", replicas, 1, _MAX_REPLICAS),
        **validate_run_lengths(sweeps, burn_in),
        seed=resolve_seed(seed),
        branch_threshold=compute_branch_threshold(model),
        steps_per_segment=_STEPS_PER_SEGMENT,
    )


def _run_scan(
    plan: _ScanPlan, n_jobs: int, cache: BatchCache | None, stop: Stop | None
) -> Iterator[Array]:
    """Yield the block of rows of each segment of each replica. Replicas run in parallel."""
    key = repr(("strauss", plan.model.attrs, plan.alphas, plan.sweeps, plan.burn_in, plan.seed))
    packed_adjacencies: list[Array | None] = [None] * plan.replicas
    for segment_index in range(len(plan.segments)):
        tasks = [
            _SegmentTask(replica, segment_index, packed_adjacency)
            for replica, packed_adjacency in enumerate(packed_adjacencies)
        ]
        packed_adjacencies = []
        for block, packed_adjacency in run_batches(
            _simulate_segment, plan, tasks, n_jobs=n_jobs, stop=stop, cache=cache, key=key
        ):
            packed_adjacencies.append(packed_adjacency)
            yield block


def _simulate_segment(plan: _ScanPlan, task: _SegmentTask, stop: Stop) -> tuple[Array, Array]:
    """Return a block with a row for each run, and the final graph as packed bits.

    The columns are the replica, the index into `plan.schedule`, the fraction of sweeps on the dense
    side, and then `MEASUREMENT_NAMES`.
    """
    start: str | Array = "half"
    if task.packed_adjacency is not None:
        start = np.unpackbits(task.packed_adjacency, axis=1, count=plan.model.n)
    chain = Chain(
        plan.model,
        start=start,
        seed=plan.seed,
        replica=task.replica,
        segment_index=task.segment_index,
    )
    threshold = plan.branch_threshold or _DEFAULT_BRANCH_THRESHOLD
    rows = []
    for run_index in plan.segments[task.segment_index]:
        measurements, series = measure_chain(
            chain, plan.schedule[run_index], sweeps=plan.sweeps, burn_in=plan.burn_in, stop=stop
        )
        dense_fraction = np.mean(series[:, 1] > threshold)
        rows.append([task.replica, run_index, dense_fraction, *measurements])
    return np.array(rows), np.packbits(chain.adjacency, axis=1)


def _build_table(plan: _ScanPlan, blocks: list[Array]) -> pd.DataFrame:
    rows = np.concatenate(blocks)
    rows = rows[np.lexsort((rows[:, 1], rows[:, 0]))]  # by replica, then by run index
    replicas, run_indices, dense_fractions, *measurements = rows.T
    columns = {
        "direction": np.where(run_indices < len(plan.alphas), "up", "down"),
        "replica": replicas.astype(int),
        "alpha": np.take(plan.schedule, run_indices.astype(int)),
        **dict(zip(MEASUREMENT_NAMES, measurements, strict=True)),
        "branch": _classify_branches(dense_fractions) if plan.branch_threshold else "single",
        "dense_share": dense_fractions,
    }
    attrs = plan.model.attrs | {
        "replicas": plan.replicas,
        "sweeps": plan.sweeps,
        "burn_in": plan.burn_in,
        "seed": plan.seed,
        "done": len(rows) / plan.run_count,
    }
    return attach_metadata(columns, attrs)


def _classify_branches(dense_fractions: Array) -> Array:
    is_sparse = dense_fractions <= _MAX_OFF_BRANCH_FRACTION
    is_dense = dense_fractions >= 1 - _MAX_OFF_BRANCH_FRACTION
    return np.select([is_sparse, is_dense], ["sparse", "dense"], default="between")
