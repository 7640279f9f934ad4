"""The limit on the work spent on a lower bound of the frustration index."""

import math
import time

MAX_EDGE_VISITS = 300_000_000  # over all cycle packings, if there is no time limit


class WorkBudget:
    """A limit of `time_limit` seconds from now or, if that is None, of `MAX_EDGE_VISITS`.

    Counted work does not depend on the clock, so it gives the same bound on every run.
    """

    def __init__(self, time_limit: float | None) -> None:
        self.has_time_limit = time_limit is not None
        self.edge_visit_count = 0
        self._total_seconds = math.inf if time_limit is None else time_limit
        self._deadline = time.monotonic() + self._total_seconds

    @property
    def remaining_seconds(self) -> float:
        """The time until the deadline: negative after it, and infinite with no time limit."""
        return self._deadline - time.monotonic()

    @property
    def percent_used(self) -> float:
        """The percentage of the budget that is spent, at most 100."""
        if self.has_time_limit:
            return min(100 * (1 - self.remaining_seconds / self._total_seconds), 100)
        return min(100 * self.edge_visit_count / MAX_EDGE_VISITS, 100)
