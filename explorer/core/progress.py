"""Showing the stages that a computation reports through its `Stop`."""

__lazy_modules__ = ["tqdm.auto"]

import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from tqdm.auto import tqdm

from explorer.core.stop import Stop

POLL_INTERVAL_SECONDS = 0.25
BAR_DELAY_SECONDS = 1.0


def describe_time_left(stop: Stop) -> str:
    """Return the time left in the outermost stage that has an estimate, as text."""
    stages = list(stop.stages)
    for stage in stages:
        if (seconds := stage.estimate_seconds_left()) is not None:
            text = f"about {_format_duration(seconds)} left"
            return text if stage is stages[0] else f"{stage.label}: {text} in this step"
    return stages[-1].label if len(stages) > 1 else ""


def _format_duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(round(seconds), 1)} s"
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h"


@contextmanager
def poll_in_background(callback: Callable[[], None]) -> Iterator[None]:
    """Call `callback` at intervals while the body runs. The last call ends before exit."""
    finished = threading.Event()

    def poll_until_finished() -> None:
        while not finished.wait(POLL_INTERVAL_SECONDS):
            callback()

    thread = threading.Thread(target=poll_until_finished, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()


class _ProgressBar:
    """A bar for the outermost stage. It is created lazily, as most calls end within the delay."""

    def __init__(self, stop: Stop) -> None:
        self._stop = stop
        self._poll_count = 0
        self._bar: Any = None

    def update(self) -> None:
        self._poll_count += 1
        time_left = describe_time_left(self._stop)
        stages = list(self._stop.stages)
        if not stages or self._poll_count * POLL_INTERVAL_SECONDS < BAR_DELAY_SECONDS:
            return
        if self._bar is None:
            self._bar = tqdm(total=1, leave=False, bar_format="{percentage:3.0f}%|{bar}| {desc}")
        self._bar.n = stages[0].fraction
        self._bar.set_description_str(", ".join(filter(None, [stages[0].label, time_left])))

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def shows_progress[**Parameters, Result](
    function: Callable[Parameters, Result],
) -> Callable[Parameters, Result]:
    """Implement a public function's `progress` keyword, and pass it a `stop` that is not None.

    Only the outermost call on the main thread draws a bar, so that panels print nothing.
    """

    @functools.wraps(function)
    def wrapper(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        stop: Any = kwargs.get("stop") or Stop()
        kwargs["stop"] = stop
        is_main_thread = threading.current_thread() is threading.main_thread()
        if not (kwargs.get("progress", True) and is_main_thread) or stop.stages:
            return function(*args, **kwargs)
        bar = _ProgressBar(stop)
        try:
            with poll_in_background(bar.update):
                return function(*args, **kwargs)
        finally:
            bar.close()

    return wrapper
