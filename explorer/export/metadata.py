"""The metadata that every exported file carries."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from explorer.core.csv_conventions import VERSION_KEY
from explorer.core.version import __version__


def build_metadata(attrs: Mapping[Any, Any]) -> dict[str, Any]:
    """Return `attrs` as scalars, followed by the package version."""
    return convert_to_scalars(attrs) | {VERSION_KEY: __version__}


def convert_to_scalars(attributes: Mapping[Any, Any]) -> dict[str, Any]:
    """Convert each name to str and each value to bool, int, float or str. Omit missing ones."""
    scalars = {str(name): _convert_to_scalar(value) for name, value in attributes.items()}
    return {name: scalar for name, scalar in scalars.items() if scalar is not None}


def _convert_to_scalar(value: Any) -> Any:
    if isinstance(value, np.datetime64 | np.timedelta64):  # `tolist` may give a bare integer
        return str(value)
    if hasattr(value, "tolist"):  # the text of an array is rounded and truncated
        value = value.tolist()
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    for scalar_type in bool, int, float:
        if isinstance(value, scalar_type):
            return scalar_type(value)  # not a subclass, such as an IntEnum
    return str(value)
