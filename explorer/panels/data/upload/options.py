"""A file with the options of `signed.read` that the user set for it, and how the options change."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from explorer.panels.framework.code_generation import format_keywords
from explorer.signed.reading.column_names import ColumnRoles
from explorer.signed.reading.number_parsing import normalize_cell, parse_number

COLUMN_ROLES = ColumnRoles._fields
COLUMN_OPTIONS = (*COLUMN_ROLES, "weight", "time")
SIGN_OPTIONS = ("signs", "midpoint")
_VARIABLE_OPTIONS = ("columns", "exclude", "missing")  # they may name variables


@dataclass(frozen=True)
class UploadedFile:
    """A file that the browser sent."""

    name: str
    content: bytes = field(repr=False)

    def open(self) -> io.BytesIO:
        """Return a binary file object that has the file's name."""
        file = io.BytesIO(self.content)
        file.name = self.name
        return file


@dataclass(frozen=True)
class ReadParameters:
    """A file, and the keyword arguments of its reader. `nodes` may be an `UploadedFile`."""

    file: UploadedFile
    options: Mapping[str, Any] = field(default_factory=dict)
    has_observations: bool = False  # whether the reader is `read_observations`, and not `read`

    @property
    def byte_count(self) -> int:
        """The size of the file and of any file of nodes."""
        values = [self.file, *self.options.values()]
        return sum(len(value.content) for value in values if isinstance(value, UploadedFile))

    @property
    def sign_options(self) -> dict[str, Any]:
        """The options that say what the values in the sign column mean."""
        return {name: self.options[name] for name in SIGN_OPTIONS if name in self.options}

    def update_options(self, **changes: Any) -> Self:
        """Return a copy with `changes`, in which None removes an option."""
        options = {**self.options, **changes}.items()
        return replace(self, options={name: value for name, value in options if value is not None})

    def format_call(self, function_name: str = "") -> str:
        """Return the Python expression that reads the file from the working directory."""
        function_name = function_name or ("read_observations" if self.has_observations else "read")
        keywords = {
            name: value.name if isinstance(value, UploadedFile) else value
            for name, value in self.options.items()
        }
        arguments = [repr(self.file.name), format_keywords(keywords)]
        return f"signed.{function_name}({', '.join(filter(None, arguments))})"


def set_option(
    parameters: ReadParameters, name: str, value: Any, columns_by_role: Mapping[str, str]
) -> ReadParameters:
    """Set or remove one option, and adjust those that it contradicts.

    `columns_by_role` has the source, target and sign columns now in use, where they are known.
    """
    options = parameters.options
    changes = {name: value}
    if name in COLUMN_ROLES and value is not None:
        for role, column in columns_by_role.items():
            if column == value and role != name:  # the two roles exchange their columns
                changes[role] = columns_by_role.get(name)
    sign_column = columns_by_role.get("sign")
    if sign_column is not None and changes.get("sign") not in (None, sign_column):
        changes |= dict.fromkeys(SIGN_OPTIONS)  # another column has other codes
    if name == "unsigned" and value:  # any of these would override it
        changes |= dict.fromkeys(["sign", *SIGN_OPTIONS])
    if name == "sheet" and options.get("sheet", value) != value:
        changes |= dict.fromkeys(["header", *COLUMN_OPTIONS, *SIGN_OPTIONS, *_VARIABLE_OPTIONS])
    if name == "variables_in_rows" and bool(value) != bool(options.get(name)):
        changes |= dict.fromkeys(_VARIABLE_OPTIONS)
    return parameters.update_options(**changes)


def parse_code(code: str) -> float | None:
    """Return the number that a code of `signs` is, or None for a word."""
    return parse_number(normalize_cell(code))
