"""`triad-explorer periods`."""

import shlex
from argparse import Namespace
from pathlib import Path
from typing import Any

from explorer import signed  # its names load on first use
from explorer.cli.options import ArgumentParser, add_job_options, use_scheduler
from explorer.cli.output import (
    is_figure_path,
    print_to_stderr,
    reject_input_as_output,
    validate_output_path,
    write_result,
)
from explorer.cli.reader_options import add_reader_options, collect_reader_options, format_question

type _Periods = dict[Any, signed.SignedNetwork]


def register_parser(parser: ArgumentParser) -> None:
    """Add the subcommand's arguments to `parser`."""
    parser.add_argument("series", metavar="NAME_OR_FILE")
    parser.add_argument("--window", help="a period's length, as 1Y, 1Q, 6M, 1W, 7D or a number")
    parser.add_argument("--cumulative", action="store_true", help="keep earlier periods' edges")
    parser.add_argument(
        "--time-format",
        metavar="FORMAT",
        help="day-first, month-first, year-first, unix, excel, number, or a pattern like %%b-%%y",
    )
    parser.add_argument("--null", help="a null model's name, as for balance")
    parser.add_option("--samples", 1000, "how many randomisations of each period")
    add_job_options(parser)
    add_reader_options(parser)


def run_command(arguments: Namespace) -> None:
    """Compare each period's balanced share with a null model's."""
    from explorer import export, figures
    from explorer.signed.reading.periods import list_period_warnings

    output_path = arguments.output
    validate_output_path(output_path, export.Z_TABLE_FORMATS + export.FIGURE_FORMATS)
    for input_name in filter(None, [arguments.series, arguments.nodes]):
        reject_input_as_output(input_name, output_path, "--output")

    is_dataset = arguments.series in signed.PERIOD_DATASETS
    periods = _load_dataset(arguments) if is_dataset else _read_file(arguments)
    for net in periods.values():
        print_to_stderr(f"{net}. {net.cleaning}")
    for message in list_period_warnings(periods):
        print_to_stderr(message)

    with use_scheduler(arguments.scheduler):
        table = signed.compare_periods(
            periods,
            arguments.null,
            samples=arguments.samples,
            seed=arguments.seed,
            n_jobs=arguments.jobs,
            cache=not arguments.no_cache,
        )
    is_figure = is_figure_path(output_path)
    write_result(figures.balance_trend(table) if is_figure else table, output_path)


def _load_dataset(arguments: Namespace) -> _Periods:
    name = arguments.series
    options = collect_reader_options(arguments)
    if options.keys() - {"directed"} or arguments.time_format:
        raise ValueError(
            f"{name} is a dataset, and takes only --window, --cumulative and --directed. "
            f"For a file of that name, write ./{name}"
        )
    return signed.load_periods(
        name, window=arguments.window, cumulative=arguments.cumulative, **options
    )


def _read_file(arguments: Namespace) -> _Periods:
    from explorer.signed.reading import NetworkReader
    from explorer.signed.reading.periods import explain_sheet_question

    path = arguments.series
    if not Path(path).exists():
        names = ", ".join(signed.PERIOD_DATASETS)
        raise ValueError(f"{path} is neither a file nor one of the series: {names}.")
    try:
        with explain_sheet_question():
            return NetworkReader(path, **collect_reader_options(arguments)).build_periods(
                window=arguments.window,
                cumulative=arguments.cumulative,
                time_format=arguments.time_format,
            )
    except signed.Ambiguous as error:
        if error.setting not in ("time", "time_format"):
            raise ValueError(format_question(error)) from None
        flag = f"--{error.setting.replace('_', '-')}"
        answers = " or ".join(f"{flag}={shlex.quote(str(value))}" for value in error.candidates)
        raise ValueError(f"{error.question} Pass {answers}.") from None
