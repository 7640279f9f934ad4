"""`triad-explorer strauss`."""

from __future__ import annotations

from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable
from functools import partial
from typing import Any

from explorer import strauss  # its names load on first use
from explorer.cli.options import (
    ArgumentParser,
    add_job_options,
    reject_flags,
    split_list,
    use_scheduler,
)
from explorer.cli.output import validate_output_path, write_result
from explorer.cli.strauss_free_energy import write_landscape, write_transitions

_DEFAULT_LOOP_SWEEPS = 200
_DEFAULT_LOOP_REPLICAS = 4
_LOOP_OPTIONS = ("replicas", "burn_in", "no_cache")
_SIMULATION_OPTIONS = ("runs", "sweeps", "disorder_seed", "seed", "jobs", "scheduler")
_REJECTED_OPTIONS = {
    **dict.fromkeys(("sweep", "branches", "phase"), ("runs", "mean_field")),
    "landscape": _LOOP_OPTIONS,
    "transition": ("burn_in", "no_cache", "alpha", "mean_field"),
}
_DEFERRED_DEFAULT_OPTIONS = (*_LOOP_OPTIONS, *_SIMULATION_OPTIONS, "mean_field")


def register_parser(parser: ArgumentParser) -> None:
    """Add the subcommand's arguments to `parser`."""
    parser.add_argument(
        "table",
        nargs="?",
        default="sweep",
        choices=list(_REJECTED_OPTIONS),
        help="a Metropolis loop (the default), the mean-field curve, the phase diagram, the free "
        "energy at --alpha, or the transition of the finite network",
    )
    parser.add_argument(
        "--n",
        type=partial(_parse_numbers, int),
        default=[50],
        help="nodes (50); transition takes several, as 10,20,30",
    )
    parser.add_option("--theta", 2.0, "the mean cost of a link")
    parser.add_argument(
        "--sigma",
        type=partial(_parse_numbers, float),
        default=[1.0],
        help="the standard deviation of the costs (1.0); transition takes several, as 0,1",
    )
    parser.add_argument(
        "--alpha",
        type=float,
        nargs="+",
        help="values to sweep (51 across the loop), or the one value of a landscape",
    )
    parser.add_argument(
        "--replicas",
        type=int,
        help=f"draws of the disorder ({_DEFAULT_LOOP_REPLICAS} in a sweep, 1 for a transition)",
    )
    parser.add_argument(
        "--sweeps",
        type=int,
        help=f"measured at each alpha ({_DEFAULT_LOOP_SWEEPS}), or for landscape and transition at "
        "each link count (fewer for a larger --n)",
    )
    parser.add_option("--burn-in", 100, "sweeps before those at each alpha")
    parser.add_option("--runs", 8, "independent runs of a landscape or a transition")
    parser.add_argument(
        "--mean-field", action="store_true", help="a landscape with no simulation, for any --n"
    )
    parser.add_option("--disorder-seed", 0, "the seed of the costs")
    add_job_options(parser)
    # None marks a flag that was not given, until `run_command` has checked those that were.
    defaults = {name: parser.get_default(name) for name in _DEFERRED_DEFAULT_OPTIONS}
    parser.set_defaults(**dict.fromkeys(defaults), deferred_defaults=defaults)


def run_command(arguments: Namespace) -> None:
    """Tabulate the heterogeneous Strauss model."""
    from explorer import export

    is_free_energy = arguments.table in ("landscape", "transition")
    _validate_flags(arguments)
    for name, default in arguments.deferred_defaults.items():
        if getattr(arguments, name) is None:
            setattr(arguments, name, default)
    formats: tuple[str, ...] = export.TABLE_FORMATS
    if is_free_energy:
        formats = export.Z_TABLE_FORMATS + export.FIGURE_FORMATS
        arguments.is_resumable = False
    validate_output_path(arguments.output, formats)
    models = [
        strauss.Model(n, theta=arguments.theta, sigma=sigma, disorder_seed=arguments.disorder_seed)
        for sigma in arguments.sigma
        for n in arguments.n
    ]
    if arguments.table == "transition":
        write_transitions(models, arguments)
    elif arguments.table == "landscape":
        write_landscape(models[0], arguments)
    else:
        write_result(_compute_table(models[0], arguments), arguments.output)


def _parse_numbers[T](number_type: Callable[[str], T], text: str) -> list[T]:
    try:
        return list(dict.fromkeys(map(number_type, split_list(text) or [text])))
    except ValueError:
        raise ArgumentTypeError(
            f"expected {number_type.__name__} values, separated by commas; got {text!r}"
        ) from None


def _validate_flags(arguments: Namespace) -> None:
    given_names = [name for name, value in vars(arguments).items() if value is not None]
    rejected_names = _REJECTED_OPTIONS[arguments.table]
    reject_flags(
        (name for name in rejected_names if name in given_names), f"with {arguments.table}"
    )
    if arguments.mean_field:
        reject_flags(
            (name for name in _SIMULATION_OPTIONS if name in given_names), "with --mean-field"
        )
    for name in "n", "sigma":
        if arguments.table != "transition" and len(values := getattr(arguments, name)) > 1:
            raise ValueError(f"--{name} takes several values only with transition; got {values}.")


def _compute_table(model: strauss.Model, arguments: Namespace) -> Any:
    from explorer.core.cache import BatchCache

    if arguments.table == "branches":
        return strauss.branches(model, alpha_max=max(arguments.alpha or [], default=None))
    if arguments.table == "phase":
        return strauss.phase_diagram(model.n, sigma=model.sigma)
    with use_scheduler(arguments.scheduler):
        return strauss.sweep(
            model,
            arguments.alpha,
            replicas=_DEFAULT_LOOP_REPLICAS if arguments.replicas is None else arguments.replicas,
            sweeps=_DEFAULT_LOOP_SWEEPS if arguments.sweeps is None else arguments.sweeps,
            burn_in=arguments.burn_in,
            seed=arguments.seed,
            n_jobs=arguments.jobs,
            cache=None if arguments.no_cache else BatchCache(),
        )
