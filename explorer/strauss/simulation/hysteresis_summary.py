"""Summaries of a hysteresis scan: averages over replicas, and the α of each jump."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from explorer.core.array_types import Array
from explorer.core.provenance import attach_metadata
from explorer.strauss.model import QUANTITIES, Model
from explorer.strauss.theory.phases import coexistence

_GROUP_COLUMNS = ["direction", "alpha", "branch"]
# Replicas with a larger gap in q are in different states, even if the mean field has no loop.
_MAX_Q_GAP = 0.25

type Columns = dict[str, Array]


class ReplicaJump(NamedTuple):
    """A row of `jumps`."""

    direction: str
    replica: int
    alpha: float
    branch_end: float


def extract_columns(table: pd.DataFrame) -> Columns:
    """Return the columns of `table` as arrays, on which the summaries are much faster."""
    return {str(name): column.to_numpy() for name, column in table.items()}


def loop_summary(table: pd.DataFrame) -> pd.DataFrame:
    """Average a hysteresis scan over the replicas that share a direction, an α and a branch.

    Replicas on different branches, or with a gap of more than 0.25 in q between them, are in
    different rows. A replica whose branch is "between" has its own row.

    Parameters
    ----------
    table : pandas.DataFrame
        A result of `sweep` or `sweep_stream`.

    Returns
    -------
    pandas.DataFrame
        Columns `direction`, `alpha`, `branch`, the number of `replicas`, the means of `p`, `q` and
        `r` with their errors, and the means of `tau` and `acceptance`. An error is the standard
        error over replicas or, in a row with one replica, that of its run.

    Examples
    --------
    >>> from explorer.strauss import sweep
    >>> loop_summary(sweep(Model(), [0.05, 0.3], replicas=3, seed=1)).replicas.tolist()
    [3, 3, 3, 3]
    """
    return attach_metadata(average_replicas(extract_columns(table)), table.attrs)


def average_replicas(runs: Columns) -> Columns:
    """Return the columns of `loop_summary`, from those of a scan."""
    # The last key is the primary one, and puts "up" before "down".
    branch_names = runs["branch"].astype(str)
    order = np.lexsort([runs["q"], branch_names, runs["alpha"], runs["direction"] != "up"])
    runs = {name: values[order] for name, values in runs.items()}
    group_starts = _find_group_starts(runs)
    group_sizes = np.diff(group_starts, append=len(order))

    def average_groups(values: Array) -> Array:
        return np.asarray(np.add.reduceat(values, group_starts) / group_sizes)

    columns = {name: runs[name][group_starts] for name in _GROUP_COLUMNS}
    columns["replicas"] = group_sizes
    for name in QUANTITIES:
        means = average_groups(runs[name])
        variances = average_groups((runs[name] - np.repeat(means, group_sizes)) ** 2)
        replica_errors = np.sqrt(variances / np.maximum(group_sizes - 1, 1))
        run_errors = runs[f"{name}_error"][group_starts]
        columns[name] = means
        columns[f"{name}_error"] = np.where(group_sizes > 1, replica_errors, run_errors)
    for name in ("tau", "acceptance"):
        columns[name] = average_groups(runs[name])
    return columns


def _find_group_starts(sorted_runs: Columns) -> Array:
    """Return the index of the first row of each group of replicas to average."""
    keys = [sorted_runs[name] for name in _GROUP_COLUMNS]
    has_new_key = np.any([key[1:] != key[:-1] for key in keys], axis=0)
    has_q_gap = np.diff(sorted_runs["q"]) > _MAX_Q_GAP
    is_between = sorted_runs["branch"] == "between"
    return np.flatnonzero(np.r_[True, has_new_key | has_q_gap] | is_between)


def jumps(table: pd.DataFrame) -> pd.DataFrame:
    """Find the α at which each replica of a scan first changed branch, in each direction.

    Parameters
    ----------
    table : pandas.DataFrame
        A result of `sweep` or `sweep_stream`.

    Returns
    -------
    pandas.DataFrame
        Columns `direction`, `replica`, `alpha` and `branch_end`, the α at which the mean-field
        branch that the replica left ends. A replica that did not jump has no row. The table is
        empty if the mean field has no loop.

    Examples
    --------
    >>> from explorer.strauss import sweep
    >>> jumps(sweep(Model(), [0.05, 0.15, 0.3], replicas=1, seed=1)).round(2)
      direction  replica  alpha  branch_end
    0        up        0   0.30        0.22
    1      down        0   0.05        0.12
    """
    rows = list_jumps(extract_columns(table), table.attrs)
    return attach_metadata(pd.DataFrame(rows, columns=ReplicaJump._fields), table.attrs)


def list_jumps(runs: Columns, attrs: Mapping[Any, Any]) -> list[ReplicaJump]:
    """Return the rows of `jumps`, from the columns and the `attrs` of a scan."""
    interval = coexistence(Model(attrs["n"], theta=attrs["theta"], sigma=attrs["sigma"]))
    if interval is None:
        return []
    branch_ends = {"up": interval[1], "down": interval[0]}
    return [
        ReplicaJump(direction, runs["replica"][index], runs["alpha"][index], branch_end)
        for direction, branch_end in branch_ends.items()
        for index in _find_first_jumps(runs, direction)
    ]


def _find_first_jumps(runs: Columns, direction: str) -> Array:
    """Return the index of the row in which each replica first jumped in this direction."""
    replicas = runs["replica"]
    is_dense = runs["dense_share"] > 0.5
    is_on_target = is_dense if direction == "up" else ~is_dense
    is_same_replica = np.diff(replicas) == 0
    is_jump = np.r_[False, is_on_target[1:] & ~is_on_target[:-1] & is_same_replica]
    jump_indices = np.flatnonzero(is_jump & (runs["direction"] == direction))
    _, first_occurrences = np.unique(replicas[jump_indices], return_index=True)
    return jump_indices[first_occurrences]
