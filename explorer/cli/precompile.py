"""`triad-explorer compile`."""

from argparse import Namespace

from explorer.cli.options import ArgumentParser


def register_parser(parser: ArgumentParser) -> None:
    """Add nothing: the subcommand has no arguments."""


def run_command(arguments: Namespace) -> None:
    """Compile, and compute the default views and lessons, so that no visitor waits."""
    from explorer.precompile import prepare_class

    prepare_class()
