"""Cancelling and pausing work, and following its progress, from another thread."""

import ctypes
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from explorer.core.stage import CostFunction, Stage

# The values of `Stop.flag`.
RUNNING = 0
REQUESTED = 1
PAUSED = 2

_flag_changed = threading.Condition()  # one for all tokens, as a kernel knows only an address


def wait_while_paused(flag_address: int) -> None:
    """Block until the `Stop.flag` at `flag_address` is not `PAUSED`."""
    flag = ctypes.c_uint8.from_address(flag_address)
    with _flag_changed:
        _flag_changed.wait_for(lambda: flag.value != PAUSED)


class Stopped(Exception):
    """The work was cancelled before it had a result.

    Examples
    --------
    >>> stop = Stop()
    >>> stop.request()
    >>> try:
    ...     stop.check()
    ... except Stopped:
    ...     print("cancelled")
    cancelled
    """


class Stop:
    """A cancellation token. Pass it as `stop=`, and call `request` from another thread.

    Attributes
    ----------
    flag : uint8 array of shape (1,)
        Kernels poll it and return early; their callers then call `check`.
    stages : list of Stage
        The running stages, outermost first. The token carries them because it reaches every part
        of a computation.

    Examples
    --------
    >>> stop = Stop()
    >>> stop.request()
    >>> stop.requested
    True
    """

    def __init__(self) -> None:
        self.flag = np.zeros(1, np.uint8)
        self.stages: list[Stage] = []
        self._pause_reasons: set[object] = set()

    def __getstate__(self) -> dict[str, Any]:
        # A cluster's worker has stages of its own, and nothing there could end a pause.
        flag = np.full(1, REQUESTED if self.requested else RUNNING, np.uint8)
        return {"flag": flag, "stages": [], "_pause_reasons": set()}

    def request(self) -> None:
        """Request cancellation, without waiting for it.

        Examples
        --------
        >>> stop = Stop()
        >>> stop.request()
        >>> stop.requested
        True
        """
        with _flag_changed:
            self.flag[0] = REQUESTED
            _flag_changed.notify_all()

    def set_paused(self, reason: object, is_paused: bool) -> None:
        """Add or remove a reason to pause. While there is one, the work waits where it polls.

        Parameters
        ----------
        reason : hashable
            Identifies the caller, so that it does not end another's pause.
        is_paused : bool
            Whether to add the reason.

        Examples
        --------
        >>> stop = Stop()
        >>> stop.set_paused("hidden", True)
        >>> stop.set_paused("hidden", False)
        >>> stop.check()
        """
        with _flag_changed:
            if is_paused:
                self._pause_reasons.add(reason)
            else:
                self._pause_reasons.discard(reason)
            if not self.requested:
                self.flag[0] = PAUSED if self._pause_reasons else RUNNING
                _flag_changed.notify_all()

    def sleep(self, seconds: float) -> None:
        """Wait for a time or until a stop is requested, and then call `check`.

        Parameters
        ----------
        seconds : float
            The time to wait.

        Raises
        ------
        Stopped
            If `request` has been called.

        Examples
        --------
        >>> Stop().sleep(0.001)
        """
        with _flag_changed:
            _flag_changed.wait_for(lambda: self.requested, seconds)
        self.check()

    @property
    def requested(self) -> bool:
        """Whether `request` has been called."""
        return bool(self.flag[0] == REQUESTED)

    def check(self) -> None:
        """Wait while paused. Raise if a stop was requested, so that no partial result is used.

        Raises
        ------
        Stopped
            If `request` has been called.

        Examples
        --------
        >>> stop = Stop()
        >>> stop.check()
        >>> stop.request()
        >>> stop.check()
        Traceback (most recent call last):
            ...
        explorer.core.stop.Stopped
        """
        if self.flag[0] == PAUSED:
            wait_while_paused(self.flag.ctypes.data)
        if self.requested:
            raise Stopped

    @contextmanager
    def track(
        self, label: str, total: int, get_costs: CostFunction | None = None, counter: Any = None
    ) -> Iterator[Any]:
        """Add a `Stage` to `stages` while the body of a `with` statement runs.

        Parameters
        ----------
        label : str
            The name of the stage, for display.
        total : int
            The number of units of work.
        get_costs : callable, optional
            Returns each unit's relative cost. By default the costs are equal.
        counter : array of shape (1,), optional
            An existing counter to use. By default a new float64 array is created.

        Yields
        ------
        array of shape (1,)
            The counter, to which the body writes the number of finished units.

        Examples
        --------
        >>> stop = Stop()
        >>> with stop.track("sampling", 4) as counter:
        ...     counter[0] += 1
        ...     stop.stages[0].fraction
        0.25
        """
        stage = Stage(label, total, get_costs)
        if counter is not None:
            stage.counter = counter
        self.stages.append(stage)
        try:
            yield stage.counter
        finally:
            self.stages.remove(stage)

    def iterate[Item](self, label: str, items: Sequence[Item]) -> Iterator[Item]:
        """Iterate over `items` as the units of a stage, with a `check` before each.

        Parameters
        ----------
        label : str
            The name of the stage, for display.
        items : sequence
            The units of work.

        Yields
        ------
        object
            Each item, in order.

        Raises
        ------
        Stopped
            If `request` has been called before an item.

        Examples
        --------
        >>> stop = Stop()
        >>> [stop.stages[0].fraction for _ in stop.iterate("sampling", range(4))]
        [0.0, 0.25, 0.5, 0.75]
        """
        with self.track(label, len(items)) as counter:
            for item in items:
                self.check()
                yield item
                counter[0] += 1
