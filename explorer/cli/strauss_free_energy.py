"""`triad-explorer strauss landscape` and `triad-explorer strauss transition`."""

from __future__ import annotations

import math
import warnings
from argparse import Namespace
from typing import TYPE_CHECKING, Any

from explorer import strauss  # its names load on first use
from explorer.cli.options import use_scheduler
from explorer.cli.output import is_figure_path, print_to_stderr, write_result

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence


def write_landscape(model: strauss.Model, arguments: Namespace) -> None:
    """Write the free energy at `--alpha`, and report any rows that have not converged."""
    from explorer import figures
    from explorer.strauss.free_energy.estimation import describe_convergence

    if len(arguments.alpha or []) != 1:
        raise ValueError(f"landscape needs one value of --alpha; got {arguments.alpha or 'none'}.")
    [alpha] = arguments.alpha
    table = curve = strauss.mean_field_free_energy(model, alpha)
    if not arguments.mean_field:
        _validate_sizes([model], " For a larger one, pass --mean-field.")
        with use_scheduler(arguments.scheduler), warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*has not converged")  # reported below
            table = strauss.estimate_free_energy(model, alpha, **_collect_scan_options(arguments))
    if is_figure_path(arguments.output):
        figure = figures.landscape_figure(curve, None if arguments.mean_field else table)
        write_result(figure, arguments.output)
    else:
        write_result(table, arguments.output)
    if note := describe_convergence(table):
        print_to_stderr(f"{note} Try more than --sweeps {table.attrs['sweeps']}.")


def write_transitions(models: Sequence[strauss.Model], arguments: Namespace) -> None:
    """Write the transition of each model, and report each on standard error."""
    from explorer import figures

    _validate_sizes(models, "")
    replicas = 1 if arguments.replicas is None else arguments.replicas
    with use_scheduler(arguments.scheduler):
        table = strauss.locate_transitions(
            models, replicas=replicas, **_collect_scan_options(arguments)
        )
    is_figure = is_figure_path(arguments.output)
    write_result(figures.scaling_figure(table) if is_figure else table, arguments.output)
    for row in table.to_dict("records"):
        draw = f", replica {row['replica']}" if replicas > 1 and row["sigma"] else ""
        print_to_stderr(
            f"N = {row['n']}, sigma = {row['sigma']:g}{draw}: {describe_transition(row)}"
        )


def describe_transition(row: Mapping[Any, Any]) -> str:
    """Return the outcome in a row of `locate_transitions`."""
    advice = "has not converged, so it has no value. Try a larger --sweeps."
    if row["status"] == "one phase":
        return "the free energy has one well, so there is no transition."
    if math.isnan(row["alpha"]):
        return f"the transition {advice}"
    location = f"the transition is at alpha = {row['alpha']:.5g} (SE {row['alpha_error']:.1g})"
    if math.isnan(row["barrier"]):
        return f"{location}. Its barrier {advice}"
    return f"{location}, with a barrier of {row['barrier']:.1f} (SE {row['barrier_error']:.1g})."


def _validate_sizes(models: Sequence[strauss.Model], advice: str) -> None:
    from explorer.strauss.free_energy.scans import MAX_FREE_ENERGY_NODES

    if (node_count := max(model.n for model in models)) > MAX_FREE_ENERGY_NODES:
        raise ValueError(
            f"--n must be at most {MAX_FREE_ENERGY_NODES} to simulate the free energy; "
            f"got {node_count}.{advice}"
        )


def _collect_scan_options(arguments: Namespace) -> dict[str, Any]:
    return {
        "runs": arguments.runs,
        "sweeps": arguments.sweeps,
        "seed": arguments.seed,
        "n_jobs": arguments.jobs,
    }
