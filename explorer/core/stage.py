"""One stage of a long computation: its progress and its estimated time left."""

import time
from collections import deque
from collections.abc import Callable
from functools import cached_property

import numpy as np

from explorer.core.array_types import Array

CostFunction = Callable[[], Array]

_MAX_OBSERVATIONS = 30


class Stage:
    """The progress of one stage. A worker or kernel writes its finished units to `counter[0]`.

    Parameters
    ----------
    label : str
        What the stage does, for display.
    total : int
        The number of units.
    get_costs : callable, optional
        Returns each unit's relative cost, where costs differ. It is called only for display.
    """

    def __init__(self, label: str, total: int, get_costs: CostFunction | None = None) -> None:
        self.label = label
        self.total = total
        self.counter = np.zeros(1)
        self._get_costs = get_costs
        self._observations: deque[tuple[float, float]] = deque(maxlen=_MAX_OBSERVATIONS)
        self._is_rate_stale = False

    @cached_property
    def _cumulative_costs(self) -> Array:
        assert self._get_costs
        return np.concatenate([[0], np.cumsum(self._get_costs() + 1.0)])

    @property
    def fraction(self) -> float:
        """The finished fraction of the cost, from 0 to 1."""
        finished_units = min(float(self.counter[0]), self.total)
        if self._get_costs and finished_units:
            costs = self._cumulative_costs
            return float(np.interp(finished_units, np.arange(len(costs)), costs) / costs[-1])
        return finished_units / max(self.total, 1)

    def discard_rate(self) -> None:
        """Leave the progress so far out of later estimates, as it came from the cache."""
        self._is_rate_stale = True  # another thread may be reading the observations

    def estimate_seconds_left(self) -> float | None:
        """Extrapolate the rate between recent calls. Return None until there has been progress.

        The rate since the start would include compilation.
        """
        now = time.monotonic()
        if self._is_rate_stale:
            self._is_rate_stale = False
            self._observations.clear()
        fraction = self.fraction
        if not self._observations or fraction > self._observations[-1][1]:
            self._observations.append((now, fraction))
        first_time, first_fraction = self._observations[0]
        last_time, _ = self._observations[-1]
        if fraction <= first_fraction:
            return None
        return (1 - fraction) * (last_time - first_time) / (fraction - first_fraction)
