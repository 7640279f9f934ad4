"""`triad-explorer fit`."""

import re
from argparse import Namespace
from pathlib import Path
from typing import Any

from explorer import signed, strauss  # their names load on first use
from explorer.cli.network_input import load_edges
from explorer.cli.options import ArgumentParser, add_result_options, reject_flags
from explorer.cli.output import (
    is_figure_path,
    print_to_stderr,
    reject_input_as_output,
    validate_output_path,
    write_result,
)
from explorer.cli.reader_options import add_reader_options, collect_reader_options


def register_parser(parser: ArgumentParser) -> None:
    """Add the subcommand's arguments to `parser`."""
    parser.add_argument(
        "graph",
        metavar="GRAPH",
        help="florentine, karate, a signed dataset or a file; only positive ties are links",
    )
    parser.add_argument(
        "--method",
        choices=["mle", "mple"],
        default="mle",
        help="Monte Carlo maximum likelihood (the default), or pseudolikelihood",
    )
    parser.add_argument(
        "--sweeps",
        type=int,
        help="the length of the final run (20,000, or fewer for a large graph)",
    )
    parser.add_argument(
        "--goodness",
        action="store_true",
        help="output the degrees, shared partners and distances against simulated graphs",
    )
    parser.add_argument("--samples", type=int, help="simulated graphs for --goodness (200)")
    add_result_options(parser)
    add_reader_options(parser)


def run_command(arguments: Namespace) -> None:
    """Fit the Strauss model to an observed graph."""
    from explorer import export, figures

    goodness_options = {} if arguments.samples is None else {"samples": arguments.samples}
    if not arguments.goodness:
        reject_flags(goodness_options, "without --goodness")
    validate_output_path(arguments.output, export.Z_TABLE_FORMATS + export.FIGURE_FORMATS)
    reject_input_as_output(arguments.graph, arguments.output, "--output")

    graph = _load_graph(arguments.graph, collect_reader_options(arguments))
    try:
        fit = strauss.fit_model(
            graph, method=arguments.method, sweeps=arguments.sweeps, seed=arguments.seed
        )
    except ValueError as error:
        raise ValueError(re.sub(r"method='(\w+)'", r"--method \1", str(error))) from None
    is_figure = is_figure_path(arguments.output)
    if arguments.goodness:
        table = fit.check_goodness(seed=arguments.seed, **goodness_options)
        write_result(figures.goodness_figure(table) if is_figure else table, arguments.output)
    else:
        write_result(figures.fit_figure(fit) if is_figure else fit, arguments.output)
    print_to_stderr(repr(fit))


def _load_graph(name: str, options: dict[str, Any]) -> str | signed.SignedNetwork:
    if "directed" in options:
        reject_flags(["directed"], "with fit, as the model is undirected")
    if name in strauss.GRAPH_TITLES:
        reject_flags(options, f"with {name}. For a file of that name, write ./{name}")
        return name
    if name not in signed.DATASETS:
        if not Path(name).exists():
            names = ", ".join([*strauss.GRAPH_TITLES, *signed.DATASETS])
            raise ValueError(f"{name} is neither a file nor one of the graphs: {names}.")
        options = options | {"unsigned": True}
    return load_edges(name, options, supports_direction=False, supports_observations=False)
