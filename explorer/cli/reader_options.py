"""The command-line flags for the options of `signed.read`."""

from __future__ import annotations

import shlex
from argparse import ArgumentTypeError, BooleanOptionalAction, Namespace
from typing import TYPE_CHECKING, Any, cast

from explorer.cli.options import ArgumentParser

if TYPE_CHECKING:  # the reader is slow to import
    from explorer.signed.reading import Ambiguous
    from explorer.signed.reading.variables.values import MissingValueQuestion

_COLUMN_ROLES = ("source", "target", "sign", "weight", "time")
_OPTION_NAMES = (
    *_COLUMN_ROLES,
    *("sheet", "header", "encoding", "signs", "midpoint", "unsigned", "two_mode"),
    *("nodes", "directed", "threshold", "conflicts", "largest_component"),
)
_NO_HEADER = "none"


def add_reader_options(parser: ArgumentParser) -> None:
    """Add a flag for each option."""
    group = parser.add_argument_group("reading a file")
    for role in _COLUMN_ROLES:
        group.add_argument(f"--{role}", metavar="COLUMN", help=f"the {role} column")
    group.add_argument("--sheet", help="the sheet of a workbook")
    group.add_argument(
        "--header", type=_parse_header, metavar="ROW", help=f"counted from 1, or {_NO_HEADER}"
    )
    group.add_argument("--encoding", help="such as cp1250")
    group.add_argument(
        "--signs", type=_parse_sign_codes, help="what codes mean, as ally=1,rival=-1"
    )
    group.add_argument("--midpoint", type=float, help="the neutral value of a rating scale")
    group.add_argument(
        "--unsigned", action="store_true", default=None, help="accept a file with no signs"
    )
    group.add_argument(
        "--two-mode", action=BooleanOptionalAction, help="the two columns name different nodes"
    )
    group.add_argument("--nodes", metavar="FILE_OR_SHEET", help="a table of node attributes")
    group.add_argument(
        "--directed", action="store_true", default=None, help="keep each edge's direction"
    )
    group.add_argument("--threshold", type=float, help="drop smaller absolute weights")
    group.add_argument(
        "--conflicts",
        metavar="RULE",
        help="for a pair with both signs: drop, negative, sum, latest",
    )
    group.add_argument(
        "--largest-component", action="store_true", default=None, help="keep only that"
    )


def collect_reader_options(arguments: Namespace) -> dict[str, Any]:
    """Return the keyword arguments of `read` for the flags that were given."""
    return {
        name: value for name in _OPTION_NAMES if (value := getattr(arguments, name)) is not None
    }


def format_question(error: Ambiguous) -> str:
    """Return the question, and the flag that answers it."""
    # After an equals sign, a code that starts with a minus is not parsed as an option.
    flags = {
        "signs": "--signs=CODE=1,CODE=-1,CODE=0 (0 drops the row)",
        "midpoint": "--midpoint=NUMBER",
        "two_mode": "--two-mode or --no-two-mode",
        "variables_in_rows": "--variables-in-rows or --no-variables-in-rows",
    }
    if error.setting == "missing":
        flags["missing"] = _format_missing_flags(cast("MissingValueQuestion", error))
    if error.setting in ("header", "conflicts", "decimal"):
        values = [_NO_HEADER if value is False else value for value in error.candidates]
        flags[error.setting] = " or ".join(f"--{error.setting}={value}" for value in values)
    return f"{error.question} Pass {flags.get(error.setting, f'--{error.setting}=NAME')}."


def _format_missing_flags(error: MissingValueQuestion) -> str:
    entries = answer = error.answer
    if isinstance(answer, dict):
        entries = [f"{column}={code}" for column, codes in answer.items() for code in codes]
    text = ",".join(f'"{entry}"' if "," in str(entry) else str(entry) for entry in entries)
    return f"--missing={shlex.quote(text)}" + ", or --missing= if not" * error.can_be_values


def _parse_header(text: str) -> int:
    if text.casefold() in (_NO_HEADER, "false"):
        return False
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"expected a row number from 1, or {_NO_HEADER}; got {text!r}")
    return int(text)


def _parse_sign_codes(text: str) -> dict[str, float]:
    try:
        pairs = (entry.rsplit("=", 1) for entry in text.split(","))
        return {code.strip(): float(sign) for code, sign in pairs}
    except ValueError:
        raise ArgumentTypeError(f"expected codes such as ally=1,rival=-1; got {text!r}") from None
