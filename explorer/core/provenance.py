"""Metadata that records how a result was computed."""

from typing import Any

import pandas as pd


def attach_metadata(data: Any, attrs: dict[str, Any]) -> pd.DataFrame:
    """Return `data` as a DataFrame with `attrs`, which every export writes."""
    table = pd.DataFrame(data)
    table.attrs = attrs
    return table
