"""The `triad-explorer` command, with one module for each subcommand.

Each has `register_parser` and `run_command`. The latter imports what it needs, so that the command
starts quickly.
"""

from explorer.cli.entry_point import main

__all__ = ["main"]
