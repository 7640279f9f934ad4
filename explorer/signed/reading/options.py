"""The caller's options, as one value that is passed to each stage of the reader."""

import json
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

from explorer.core.validation import validate_choice
from explorer.signed.reading.encoding import validate_encoding
from explorer.signed.reading.sign_codes import SignCodes, SignMapping
from explorer.signed.row_selection import CleaningRules

ColumnSelector = str | int | None  # a column's name or its 1-based number; None to infer it


@dataclass(frozen=True, kw_only=True)
class ReadOptions(CleaningRules):
    """The keyword arguments of `read`, which documents them."""

    source: ColumnSelector = None
    target: ColumnSelector = None
    sign: ColumnSelector = None
    weight: ColumnSelector = None
    time: ColumnSelector = None
    sheet: str | int | None = None
    header: int | None = None
    encoding: str | None = None
    signs: SignMapping | None = None
    midpoint: float | None = None
    unsigned: bool = False
    two_mode: bool | None = None
    codes: SignCodes = field(init=False, repr=False, compare=False)  # `signs` and `midpoint`

    def __post_init__(self) -> None:
        super().__post_init__()
        validate_choice("two_mode", self.two_mode, (True, False, None))
        validate_choice("unsigned", self.unsigned, (True, False))
        if self.encoding is not None:
            validate_encoding(self.encoding)
        is_row_number = isinstance(self.header, Integral) and self.header is not True
        if not (self.header is None or self.header is False or (is_row_number and self.header > 0)):
            raise ValueError(
                "header must be a row number, counted from 1, or False for no header; "
                f"got {self.header!r}."
            )
        object.__setattr__(self, "codes", SignCodes(self.signs, self.midpoint))

    @property
    def requested_columns(self) -> dict[str, str | int]:
        """The source, target and sign columns that the caller selected, by role."""
        selectors = {"source": self.source, "target": self.target, "sign": self.sign}
        return {role: selector for role, selector in selectors.items() if selector is not None}

    @property
    def min_column_count(self) -> int:
        """The fewest columns of an edge list: a source, a target and, unless `unsigned`, a sign."""
        return 2 if self.unsigned else 3

    def build_record(self) -> dict[str, Any]:
        """Return the options that were set, except for the columns and the sheet."""
        record = {
            name: value
            for name in ("header", "encoding", "midpoint", "two_mode")
            if (value := getattr(self, name)) is not None
        }
        if self.unsigned:
            record["unsigned"] = True
        if self.signs:
            signs = {str(code): float(value) for code, value in self.signs.items()}
            record["signs"] = json.dumps(signs, ensure_ascii=False)
        return record | super().build_record()
