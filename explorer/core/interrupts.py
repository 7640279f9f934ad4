"""Ctrl-C during compiled code.

Python handles a signal only on the main thread, between bytecodes. So the main thread runs long
calls on another thread and waits, and a KeyboardInterrupt then sets the flag that kernels poll.
"""

import contextvars
import functools
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

from explorer.core.stop import Stop

# On a smaller network each kernel returns soon enough, and a thread would only add latency.
MIN_EDGES_FOR_THREAD = 25_000
_SHUTDOWN_TIMEOUT_SECONDS = 0.3
_POLL_INTERVAL_SECONDS = 0.1  # on Windows, a wait with no timeout ignores Ctrl-C


def start_daemon[Result](function: Callable[[], Result]) -> Future[Result]:
    """Call `function` on a thread that, unlike an executor's, does not delay the process's exit."""
    future: Future[Result] = Future()
    context = contextvars.copy_context()
    arguments = future, function
    threading.Thread(target=resolve_future, args=arguments, daemon=True, context=context).start()
    return future


def resolve_future[Result](future: Future[Result], function: Callable[[], Result]) -> None:
    """Set `future` to the result of `function`, or to its exception."""
    try:
        future.set_result(function())
    except BaseException as error:
        future.set_exception(error)


def wait_interruptibly(futures: list[Future[Any]]) -> None:
    """Wait until all of `futures` are done, or until Ctrl-C."""
    while wait(futures, _POLL_INTERVAL_SECONDS).not_done:
        pass


def call_interruptibly[Result](function: Callable[[], Result], stop: Stop) -> Result:
    """Call `function`, which must poll `stop`. Ctrl-C requests `stop`, and is re-raised."""
    if threading.current_thread() is not threading.main_thread():
        return function()
    futures = []
    try:
        futures.append(start_daemon(function))
        wait_interruptibly(futures)
    except BaseException:
        stop.request()
        wait(futures, _SHUTDOWN_TIMEOUT_SECONDS)
        raise
    return futures.pop().result()


def interruptible[**Parameters, Result](
    function: Callable[Parameters, Result],
) -> Callable[Parameters, Result]:
    """Run a function that has a `stop` keyword through `call_interruptibly`.

    Do not use it around `run_batches`: joblib's choice of backend is local to the calling thread.
    """

    @functools.wraps(function)
    def wrapper(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        stop: Any = kwargs.get("stop") or Stop()
        kwargs["stop"] = stop
        return call_interruptibly(functools.partial(function, *args, **kwargs), stop)

    return wrapper
