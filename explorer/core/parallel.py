"""Running independent batches on threads, or on the active joblib backend."""

import contextlib
import contextvars
import functools
import itertools
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any

import joblib

from explorer.core.cache import BatchCache
from explorer.core.cpu_budget import lower_thread_priority
from explorer.core.interrupts import call_interruptibly, resolve_future, wait_interruptibly
from explorer.core.jobs import use_threads
from explorer.core.stop import Stop, Stopped
from explorer.core.validation import validate_integer


def run_batches[Shared, Task, Result](
    function: Callable[[Shared, Task, Stop], Result],
    shared: Shared,
    tasks: Sequence[Task],
    *,
    n_jobs: int = -1,
    stop: Stop | None = None,
    cache: BatchCache | None = None,
    key: object = None,
) -> Generator[Result]:
    """Yield `function(shared, task, stop)` for each task, in order, as the results arrive.

    Parameters
    ----------
    function : callable
        Computes one batch. It must poll `stop`, and must not return None.
    shared : object
        Input that every batch reads. A cluster's worker receives it once.
    tasks : sequence
        The `task` argument of each call.
    n_jobs : int
        The number of workers, as in joblib.
    stop : Stop, optional
        Cancels the run.
    cache : BatchCache, optional
        Stores each result under `(key, task)`.
    key : object
        Identifies `function` and `shared` in the cache.

    Yields
    ------
    object
        The result of each task, from `cache` or from `function`, in the order of `tasks`.

    Raises
    ------
    Stopped
        After `stop` is requested.
    """
    if validate_integer("n_jobs", n_jobs) == 0:
        raise ValueError("n_jobs must not be 0; -1 uses every core.")
    cached_results = [cache.get((key, task)) if cache else None for task in tasks]
    missing_tasks = [
        task for task, result in zip(tasks, cached_results, strict=True) if result is None
    ]
    computed_results = _compute_batches(function, shared, missing_tasks, n_jobs, stop)
    with contextlib.closing(computed_results):
        for task, result in zip(tasks, cached_results, strict=True):
            if result is None:
                result = next(computed_results)
                if cache:
                    cache.put((key, task), result)
            elif stop:
                for stage in list(stop.stages):
                    stage.discard_rate()
            yield result


def _compute_batches[Result](
    function: Callable[..., Result],
    shared: Any,
    tasks: Sequence[Any],
    n_jobs: int,
    caller_stop: Stop | None,
) -> Generator[Result]:
    stop = caller_stop or Stop()
    backend, _ = joblib.parallel.get_active_backend(prefer="threads")
    if hasattr(backend, "client") and backend.effective_n_jobs(n_jobs) > 1:
        # Broadcast to every Dask worker, so that the loss of one does not lose the data.
        [shared] = backend.client.scatter([shared], broadcast=True, hash=False)

    is_closed = False
    pending_tasks = itertools.takewhile(lambda _: not (is_closed or stop.requested), tasks)
    caller_id = threading.get_ident()
    calls = (
        joblib.delayed(_run_batch)(function, shared, task, stop, caller_id)
        for task in pending_tasks
    )
    worker_count = min(backend.effective_n_jobs(n_jobs), len(tasks))
    if getattr(backend, "uses_threads", False) and worker_count > 1:
        results = _call_on_threads(calls, worker_count)
    else:
        results = joblib.Parallel(n_jobs, prefer="threads", return_as="generator", batch_size=1)(
            calls
        )
    try:
        with use_threads(worker_count):
            for result in results:
                stop.check()
                yield result
        stop.check()
    except BaseException as error:
        if _is_interrupt(error):
            stop.request()
        raise
    finally:
        # Exhaust the running batches, as joblib warns about any that it has to drop.
        is_closed = True
        if caller_stop is None:
            stop.request()
        for _ in results:
            pass


def _call_on_threads(calls: Iterator[Any], thread_count: int) -> Generator[Any]:
    """Yield the result of each of joblib's delayed `calls`, in order.

    joblib polls its threads every 10 ms, which is a quarter of a test of Bitcoin-Alpha.
    """
    futures: SimpleQueue[Future[Any] | None] = SimpleQueue()
    lock = threading.Lock()

    def run_calls() -> None:
        while True:
            future: Future[Any] = Future()
            with lock:
                call = next(calls, None)
                futures.put(call and future)
            if not call:
                return
            resolve_future(future, functools.partial(call[0], *call[1]))

    for _ in range(thread_count):
        # An empty context, as the caller's job already counts these threads.
        threading.Thread(target=run_calls, daemon=True, context=contextvars.Context()).start()
    while future := futures.get():
        wait_interruptibly([future])
        yield future.result()


def _is_interrupt(error: BaseException | None) -> bool:
    """Return whether `error` is Ctrl-C, or a consumer's closing of this generator after one."""
    while isinstance(error, GeneratorExit):
        error = error.__context__
    return isinstance(error, KeyboardInterrupt)


def _run_batch(
    function: Callable[..., Any], shared: Any, task: Any, stop: Stop, caller_id: int
) -> Any:
    """Return the batch's result, or None if it was stopped.

    joblib would keep a `Stopped` in a reference cycle, and with it every array of the batch.
    """
    if threading.get_ident() != caller_id:  # the caller's thread may go on to draw
        lower_thread_priority()

    def call_function() -> Any:
        with contextlib.suppress(Stopped):
            return function(shared, task, stop)

    return call_interruptibly(call_function, stop)  # with one job, this is the main thread
