"""Parsing the command line, and turning errors into exit statuses."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence

from explorer.cli import balance, factions, fetch, fit, lessons, periods, precompile, serve, strauss
from explorer.cli.options import ArgumentParser
from explorer.cli.output import print_to_stderr
from explorer.core.version import __version__

_SUBCOMMANDS = {
    "balance": balance,
    "factions": factions,
    "periods": periods,
    "strauss": strauss,
    "fit": fit,
    "fetch": fetch,
    "lessons": lessons,
    "compile": precompile,
}
_GC_THRESHOLD = 500_000  # allocations
_EXIT_ERROR = 1
_EXIT_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command given by `argv`, by default `sys.argv[1:]`, and return its exit status."""
    arguments = build_parser().parse_args(argv)
    if argv is None and arguments.run_command is not serve.run_command:
        # Collecting among the libraries' objects, on import and on exit, takes 0.3 s in all.
        gc.set_threshold(_GC_THRESHOLD)
        atexit.register(gc.freeze)
    try:
        arguments.run_command(arguments)
    except BrokenPipeError:  # the consumer, such as `head`, has closed its input
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ValueError, OSError, MemoryError) as error:
        message = " ".join(str(error).split()) or "Out of memory."
        print_to_stderr(f"triad-explorer: {message}")
        return _EXIT_ERROR
    except KeyboardInterrupt:
        is_cached = not getattr(arguments, "no_cache", True)
        is_resumable = getattr(arguments, "is_resumable", is_cached)
        hint = " Run the same command again to resume." if is_resumable else ""
        print_to_stderr(f"triad-explorer: interrupted.{hint}")
        return _EXIT_INTERRUPTED
    return 0


def build_parser() -> ArgumentParser:
    """Build the parser of the command and all its subcommands."""
    parser = ArgumentParser(
        prog="triad-explorer", description="With no command, serve the dashboard."
    )
    parser.add_argument("--version", action="version", version=__version__)
    serve.register_parser(parser)
    parser.set_defaults(run_command=serve.run_command)

    subparsers = parser.add_subparsers(metavar="COMMAND", parser_class=ArgumentParser)
    for name, module in _SUBCOMMANDS.items():
        summary = module.run_command.__doc__
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        module.register_parser(subparser)
        subparser.set_defaults(run_command=module.run_command)
    return parser
