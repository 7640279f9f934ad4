"""The labels, colors and data of the degree plots, which the Data tab and the figures share."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from explorer.core.array_types import Array
from explorer.presentation import palette

POSITIVE_AXIS_LABEL = "Positive degree k₊"
NEGATIVE_AXIS_LABEL = "Negative degree k₋"
PAIR_COLOR = palette.THEORY
PAIR_OPACITY = 0.55
FIT_COLOR = palette.RISING

DEGREE_AXIS_LABEL = "Degree"
COUNT_AXIS_LABEL = "Nodes"
SERIES_OPACITY = 0.7
LOG_AXIS_MIN = 0.8  # below 1, so that markers at 1 are not clipped
_MIN_LOG_AXIS_MAX = 10
_LOG_AXIS_PADDING_FACTOR = 1.3


class SeriesStyle(NamedTuple):
    """How one kind of degree is drawn. `marker` is a legend swatch: dot, up or down."""

    label: str
    color: str
    marker: str


# By column of `signed.degree_distribution`.
SERIES_STYLES = {
    "total": SeriesStyle("All edges k", palette.MUTED, "dot"),
    "positive": SeriesStyle("Positive k₊", palette.POSITIVE, "up"),
    "negative": SeriesStyle("Negative k₋", palette.NEGATIVE, "down"),
}


def format_degree_fit(summary: pd.Series) -> str:
    """Return the fitted line and Pearson's r of a `signed.summary`, for a legend.

    Examples
    --------
    >>> format_degree_fit(pd.Series({"slope": 0.5, "intercept": -2.0, "r": 0.9}))
    'k₋ = 0.5 k₊ − 2, r = 0.90'
    """
    slope, intercept, r = summary[["slope", "intercept", "r"]]
    if math.isnan(slope):
        return "No line or r: all nodes have the same k₊"
    operator = "-" if intercept < 0 else "+"
    correlation = "r undefined" if math.isnan(r) else f"r = {r:.2f}"
    return f"k₋ = {slope:.3g} k₊ {operator} {abs(intercept):.3g}, {correlation}".replace("-", "−")


def compute_fit_line(pairs: pd.DataFrame, summary: pd.Series) -> tuple[Array, Array]:
    """Return x and y of the fitted line's two endpoints. Both are empty if it is undefined."""
    if math.isnan(summary["slope"]):
        return np.empty(0), np.empty(0)
    x = pairs["positive"].agg(["min", "max"]).to_numpy()
    return x, summary["slope"] * x + summary["intercept"]


def select_log_series(distribution: pd.DataFrame) -> dict[str, pd.Series]:
    """Return each kind's node counts by degree, without the zeros that log axes cannot show."""
    counts = distribution.drop(0, errors="ignore")
    return {kind: counts[kind][counts[kind] > 0] for kind in SERIES_STYLES}


def compute_log_axis_maxima(distribution: pd.DataFrame) -> tuple[float, float]:
    """Return the upper limits of the degree axis and of the node count axis."""
    counts = distribution.drop(0, errors="ignore")
    max_degree = int(counts.index.to_numpy().max(initial=_MIN_LOG_AXIS_MAX))
    max_count = int(counts.to_numpy().max(initial=_MIN_LOG_AXIS_MAX))
    return _LOG_AXIS_PADDING_FACTOR * max_degree, _LOG_AXIS_PADDING_FACTOR * max_count
