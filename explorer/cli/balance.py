"""`triad-explorer balance`."""

from argparse import Namespace
from pathlib import Path

from explorer import signed  # its names load on first use
from explorer.cli.network_input import load_network, validate_null
from explorer.cli.observation_options import (
    add_observation_options,
)
from explorer.cli.options import ArgumentParser, add_job_options, use_scheduler
from explorer.cli.output import (
    is_figure_path,
    print_to_stderr,
    reject_input_as_output,
    validate_output_path,
    write_result,
)
from explorer.cli.reader_options import add_reader_options


def register_parser(parser: ArgumentParser) -> None:
    """Add the subcommand's arguments to `parser`."""
    parser.add_argument("network", metavar="DATASET_OR_FILE")
    parser.add_argument(
        "--null",
        help="a null model's name (stp-exact, or permutation with --observations); "
        "a wrong one lists those that apply",
    )
    parser.add_option("--samples", 1000, "how many randomisations")
    parser.add_option(
        "--counting",
        "graphlet",
        "graphlet or motif; with --directed, motif gives the 12 semicycles, which are the "
        "easier to read, and graphlet the 96 closed triads",
    )
    parser.add_argument(
        "--families",
        help="some of triangle,squareX,squareZ,square, or with --directed of 030T,030C and so on "
        "(all)",
    )
    add_job_options(parser)
    parser.add_argument(
        "--dropped-rows",
        type=Path,
        metavar="FILE",
        help="save what cleaning dropped: .csv or .xlsx",
    )
    add_reader_options(parser)
    add_observation_options(parser)


def run_command(arguments: Namespace) -> None:
    """Test a network's patterns against a null model."""
    from explorer import export, figures
    from explorer.signed.counting.patterns import get_patterns

    output_path = arguments.output
    families = arguments.families and arguments.families.replace(",", " ").split()
    validate_null(arguments)
    get_patterns(bool(arguments.directed), arguments.counting, families)  # validates them
    validate_output_path(output_path, export.Z_TABLE_FORMATS + export.FIGURE_FORMATS)
    validate_output_path(arguments.dropped_rows, export.TABLE_FORMATS, "--dropped-rows")
    reject_input_as_output(arguments.network, output_path, "--output")
    reject_input_as_output(arguments.network, arguments.dropped_rows, "--dropped-rows")
    if (
        output_path
        and arguments.dropped_rows
        and output_path.resolve() == arguments.dropped_rows.resolve()
    ):
        raise ValueError(f"--output and --dropped-rows must differ; got {output_path} for both.")

    net = load_network(arguments)
    if arguments.dropped_rows:
        write_result(net.cleaning.dropped_rows, arguments.dropped_rows)

    with use_scheduler(arguments.scheduler):
        result = signed.compare(
            net,
            arguments.null or None,
            samples=arguments.samples,
            seed=arguments.seed,
            counting=arguments.counting,
            families=families,
            n_jobs=arguments.jobs,
            cache=not arguments.no_cache,
        )
    if is_figure_path(output_path):
        write_result(figures.fold_changes(result), output_path)
    else:
        write_result(result.table, output_path)
    for family, verdict in result.verdicts.items():
        print_to_stderr(f"{family}: {verdict}")
