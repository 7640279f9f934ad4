"""Helpers for the Python source that panels show."""

from collections.abc import Mapping
from typing import Any


def format_keywords(keywords: Mapping[str, Any]) -> str:
    """Return `keywords` as they are written in a call.

    Examples
    --------
    >>> format_keywords({"seed": 1, "counting": "motif"})
    "seed=1, counting='motif'"
    """
    return ", ".join(f"{name}={value!r}" for name, value in keywords.items())
