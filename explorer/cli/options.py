"""The parser class, and the options that several subcommands share."""

import argparse
import contextlib
import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NoReturn


class ArgumentParser(argparse.ArgumentParser):
    """A parser whose errors are one line long."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")

    def add_option(self, name: str, default: Any, description: str) -> None:
        """Add an option that has the type of `default`, and whose help shows it."""
        self.add_argument(
            name, type=type(default), default=default, help=f"{description} ({default})"
        )


def add_result_options(parser: ArgumentParser) -> None:
    """Add the options of a seeded computation that writes a table."""
    parser.add_option("--seed", 1, "the random seed")
    parser.add_argument("-o", "--output", type=Path, help="a file, not CSV on standard output")


def add_job_options(parser: ArgumentParser) -> None:
    """Add the options of a seeded, parallel computation that writes a table."""
    add_result_options(parser)
    parser.add_option("--jobs", -1, "cores to use; -1 is all")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    parser.add_argument("--no-cache", action="store_true", help="keep no finished batches on disk")


def reject_flags(option_names: Iterable[str], condition: str) -> None:
    """Raise ValueError if there are any `option_names`, which do not apply under `condition`."""
    if flags := [f"--{name.replace('_', '-')}" for name in option_names]:
        raise ValueError(f"{', '.join(flags)} cannot be used {condition}.")


def split_list(text: str) -> list[str]:
    """Split at commas, except inside double quotes."""
    return [item.strip() for row in csv.reader([text], skipinitialspace=True) for item in row]


@contextlib.contextmanager
def use_scheduler(address: str | None) -> Iterator[None]:
    """Run the body's batches on the Dask cluster at `address`, if one is given."""
    if not address:
        yield
        return
    import joblib

    try:
        from distributed import Client
    except ImportError:
        raise ValueError('--scheduler needs Dask: pip install "dask[distributed]"') from None
    with Client(address), joblib.parallel_config(backend="dask"):
        yield
