"""The network and the null model that the flags of `balance`, `factions` and `fit` select."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from explorer import signed  # its names load on first use
from explorer.cli.observation_options import SHARED_OPTION_NAMES, collect_observation_options
from explorer.cli.options import reject_flags
from explorer.cli.output import print_to_stderr
from explorer.cli.reader_options import collect_reader_options, format_question
from explorer.core.validation import validate_choice


def load_network(arguments: Namespace, *, supports_direction: bool = True) -> signed.SignedNetwork:
    """Load the dataset or read the file, and report its cleaning on standard error."""
    if arguments.observations:
        with _convert_questions():
            return _read_observations(arguments)
    reject_flags(collect_observation_options(arguments), "without --observations")
    options = collect_reader_options(arguments)
    return load_edges(arguments.network, options, supports_direction=supports_direction)


def load_edges(
    name: str,
    options: dict[str, Any],
    *,
    supports_direction: bool,
    supports_observations: bool = True,
) -> signed.SignedNetwork:
    """Load the dataset or the file `name` with the reader's `options`, and report its cleaning."""
    from explorer.signed.reading.label_warnings import list_label_warnings

    with _convert_questions():
        if name in signed.DATASETS:
            net = _load_dataset(name, options)
        else:
            net = _read_file(name, options, supports_observations)
    hints = ["To use it, pass --directed."] * (
        supports_direction and net.cleaning.direction_ignored
    )
    print_to_stderr(f"{net}. {net.cleaning}", *hints, *list_label_warnings(net))
    return net


def validate_null(arguments: Namespace) -> None:
    """Refuse a null model that the flags rule out, before a download or a long read."""
    from explorer.signed.nulls import registry

    if arguments.observations:
        nulls, kind = registry.OBSERVATION_NULLS, "with --observations"
    elif arguments.directed:
        nulls, kind = registry.DIRECTED_NULLS, "with --directed"
    else:
        flag = "--directed" if arguments.null in registry.DIRECTED_NULLS else "--observations"
        nulls, kind = registry.NULLS, f"without {flag}"
    if arguments.null in registry.NULL_TITLES.keys() - nulls.keys():
        raise ValueError(
            f"--null {arguments.null} does not apply {kind}. Use one of {', '.join(nulls)}."
        )
    if arguments.null:
        validate_choice("null", arguments.null, nulls)


@contextmanager
def _convert_questions() -> Iterator[None]:
    """Turn a question of the reader into an error that names the flag for its answer."""
    try:
        yield
    except signed.Ambiguous as error:
        raise ValueError(format_question(error)) from None


def _read_observations(arguments: Namespace) -> signed.SignedNetwork:
    from explorer.signed.reading.variables.reader import ObservationReader, list_reading_notes

    options = collect_reader_options(arguments)
    other_names = [name for name in options if name not in SHARED_OPTION_NAMES]
    if getattr(arguments, "dropped_rows", None):
        other_names.append("dropped_rows")
    reject_flags(other_names, "with --observations")
    if not Path(path := arguments.network).exists():
        raise ValueError(
            f"--observations needs a file of raw variables; got {path}, which is none."
        )
    options |= collect_observation_options(arguments)
    net = ObservationReader(path, **options).build_network()
    print_to_stderr(
        f"{net}, from {net.provenance['observations']:,} observations.",
        *list_reading_notes(net),
        *net.cleaning.list_notes(),
    )
    return net


def _load_dataset(name: str, options: dict[str, Any]) -> signed.SignedNetwork:
    from explorer.signed.cleaning import keep_largest_component

    if options.keys() - {"largest_component", "conflicts", "directed"}:
        raise ValueError(
            f"{name} is a dataset, and takes no file options. "
            f"For a file of that name, write ./{name}"
        )
    net = signed.load(
        name, directed="directed" in options, conflicts=options.get("conflicts", "drop")
    )
    if "largest_component" in options and not signed.DATASETS[name].is_remote:
        return keep_largest_component(net)
    return net


def _read_file(
    path: str, options: dict[str, Any], supports_observations: bool
) -> signed.SignedNetwork:
    from explorer.signed.reading import NetworkReader
    from explorer.signed.reading.variables.selection import resembles_observations

    if not Path(path).exists():
        names = ", ".join(signed.DATASETS)
        raise ValueError(f"{path} is neither a file nor one of the datasets: {names}.")
    reader = NetworkReader(path, **options)
    hint = "If its rows are observations of variables, pass --observations."
    try:
        net = reader.build_network()  # the caller prints any warnings
    except ValueError as error:
        if not (supports_observations and resembles_observations(reader)):
            raise
        message = format_question(error) if isinstance(error, signed.Ambiguous) else error
        raise ValueError(f"{message} {hint}") from None
    if supports_observations and resembles_observations(reader):
        print_to_stderr(f"{path} was read as a list of edges. {hint}")
    return net
