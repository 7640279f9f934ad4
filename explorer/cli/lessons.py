"""`triad-explorer lessons`."""

from argparse import Namespace
from pathlib import Path

from explorer.cli.options import ArgumentParser


def register_parser(parser: ArgumentParser) -> None:
    """Add the subcommand's arguments to `parser`."""
    parser.add_argument("directory", type=Path, metavar="DIRECTORY")


def run_command(arguments: Namespace) -> None:
    """Copy the lesson notebooks to a directory. Nothing is overwritten."""
    from explorer.server.notebook_files import copy_lessons

    for path, was_written in copy_lessons(arguments.directory).items():
        print("copied" if was_written else "kept the existing", path)
