"""Checking that a figure's argument is the result that it draws."""

from collections.abc import Sequence

import pandas as pd

from explorer.core.formatting import format_value_list


def validate_result(name: str, value: object, expected_type: type, producer: str) -> None:
    """Raise ValueError unless `value` has the type that the function `producer` returns."""
    if not isinstance(value, expected_type):
        raise ValueError(f"{name} must be a result of {producer}; got {type(value).__name__}.")


def validate_table(
    name: str, table: pd.DataFrame, producer: str, *columns: str, attrs: Sequence[str] = ()
) -> None:
    """Raise ValueError unless `table` has `columns` and `attrs`, as `producer` returns."""
    validate_result(name, table, pd.DataFrame, producer)
    if missing := [column for column in columns if column not in table]:
        raise ValueError(
            f"{name} must be a result of {producer}; "
            f"got a table without the columns {format_value_list(missing)}."
        )
    if missing := [key for key in attrs if key not in table.attrs]:
        raise ValueError(
            f"{name} must be a result of {producer}; got a table whose attrs lack "
            f"{format_value_list(missing)}. pandas does not restore attrs from a CSV file."
        )


def validate_not_empty(name: str, table: pd.DataFrame) -> None:
    """Raise ValueError if `table` has no row, for a figure that takes its axes from the rows."""
    if table.empty:
        raise ValueError(f"{name} must have at least one row; got 0.")
