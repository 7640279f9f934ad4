"""The preloaded process that kernels are forked from: `python -m explorer.server.fork_server`.

Its standard input is a Unix socket to the web server, and each message there carries another
socket, for one kernel. The forked child writes its PID to that socket and reads its connection
file, environment and working directory from it, so this process never holds a visitor's data.
Either side takes the end of a socket to mean that the other has exited.

multiprocessing's fork server cannot fork until it has preloaded everything, cannot load kernels
that are compiled later, and reports every child as dead once it dies itself.
"""

import gc
import logging
import os
import select
import signal
import socket
import time
from collections.abc import Callable, Iterator

from explorer.server import preload
from explorer.server.forked_kernel import ForkedKernelApp

_FIRST_PAGE_SECONDS = 5  # how long preloading pauses for the first visitor's page to load
_CACHE_CHECK_INTERVAL_SECONDS = 10


def main() -> None:
    """Fork a kernel for each request, until the web server exits."""
    control = socket.socket(fileno=os.dup(0))
    os.close(0)
    os.set_inheritable(os.open(os.devnull, os.O_RDONLY), True)  # the new standard input
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Linux then reaps the children
    gc.disable()  # collections would leave gaps in pages, which each child would then copy
    app = ForkedKernelApp.create_instance()
    app.construct_kernel()
    with app.kernel.shell.builtin_trap:  # as in a cell, where pandas finds `get_ipython`
        _run_step(preload.import_dashboard)

    for _ in _preload_between_requests(control):
        _, descriptors, *_ = socket.recv_fds(control, 1, 1)
        if not descriptors:
            os._exit(0)
        with socket.socket(fileno=descriptors[0]) as connection:
            gc.freeze()  # a collection writes to each object that it visits
            if os.fork() == 0:
                control.close()
                gc.enable()
                app.run_child(connection)
                return


def _preload_between_requests(control: socket.socket) -> Iterator[None]:
    """Yield whenever `control` is readable. Only the first request interrupts preloading."""
    has_forked = False
    for step in preload.list_preload_steps():
        if not has_forked and _wait_until_readable(control, 0):
            yield
            has_forked = True
            _wait_until_readable(control, _FIRST_PAGE_SECONDS)
        _run_step(step)
    gc.collect()
    while True:
        check_time = time.monotonic() + _CACHE_CHECK_INTERVAL_SECONDS
        while _wait_until_readable(control, None) and time.monotonic() < check_time:
            yield
        _run_step(preload.load_kernels)  # on a fresh install, visitors' kernels fill the cache


def _wait_until_readable(control: socket.socket, timeout: float | None) -> bool:
    return bool(select.select([control], [], [], timeout)[0])


def _run_step(step: Callable[[], object]) -> None:
    try:
        step()
    except Exception:  # a kernel that needs the step repeats it, and shows the error on its page
        logging.getLogger(__name__).exception("Preloading failed in %r.", step)


if __name__ == "__main__":
    main()
