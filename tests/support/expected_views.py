"""What a page must show for given settings, according to the library."""

import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

from explorer.presentation.number_formats import format_small_number

FIGURE_CLASS = "te-branches"
TOLERANCE = 1e-6  # absolute; it admits coordinates that are sent as float32


class View(NamedTuple):
    """Phrases and plotted series that must all be on the page at one time."""

    phrases: dict[str, list[str]]  # by the CSS class of the widget that has them
    series: list[tuple[np.ndarray, np.ndarray]]  # x and y of marks in FIGURE_CLASS, without gaps

    def matches_models(self, models):
        """Return whether the `WidgetModels` show this view."""
        for css_class, phrases in self.phrases.items():
            text = f" {models.get_text(css_class)} "
            if not all(f" {phrase} " in text for phrase in phrases):
                return False
        actual_series = models.list_series(FIGURE_CLASS) if self.series else []
        return all(
            any(_is_same_series(actual, expected) for actual in actual_series)
            for expected in self.series
        )


def compute_views(keys, python=sys.executable, env=None):
    """Return a `View` for each key, computed with no cache by the library that `python` imports.

    A key is ("table", dataset, seed), ("curve", sigma, node_count) or ("loop", sigma, node_count).
    """
    keys = list(dict.fromkeys(keys))
    command = [python, "-P", Path(__file__).with_name("library_results.py")]
    output = subprocess.check_output(command, input=json.dumps(keys), env=env, text=True)
    results = json.loads(output)
    return {key: _create_view(**result) for key, result in zip(keys, results, strict=True)}


def _create_view(counts=(), series=(), jumps=None):
    phrases = {}
    if counts:
        phrases["te-progress"] = ["1,000 of 1,000"]
        phrases["te-scroll"] = [
            f"{format_small_number(observed, 0)} {format_small_number(mean, 1)}"
            for observed, mean in counts
        ]
    if jumps:
        phrases["te-loop"] = [f"{name} at α = {alpha:.3g}" for name, alpha in jumps.items()]
    return View(phrases, [(np.array(x), np.array(y)) for x, y in series])


def _is_same_series(actual, expected):
    x, y = actual
    if not len(x) == len(y) >= len(expected[0]):
        return False
    is_drawn = ~np.isnan(y)
    if np.count_nonzero(is_drawn) != len(expected[0]):
        return False
    return all(
        np.all(np.abs(values[is_drawn] - expected_values) <= TOLERANCE)
        for values, expected_values in zip(actual, expected, strict=True)
    )
