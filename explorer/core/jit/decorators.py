"""The three ways in which the package compiles a function, and their disk cache."""

import contextlib
from collections.abc import Callable
from typing import Any, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

_cached_dispatchers: list[Any] = []


class _TolerantCache(FunctionCache):
    """numba's disk cache, where a damaged file is a miss and a failed write is no error."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        # The base class also imports the whole compiler, which takes 0.2 s. Loading needs only the
        # runtime, and a miss imports the rest when it compiles.
        rtsys.initialize(context)
        with contextlib.suppress(Exception):  # unpickling damaged bytes can raise anything
            return self._load_overload(signature, context)
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        try:
            super().save_overload(signature, result)
        except Exception:  # saving reads the index first, so replace a damaged one
            with contextlib.suppress(OSError):
                self.flush()
                super().save_overload(signature, result)

    def list_signatures(self) -> set[Any]:
        with contextlib.suppress(Exception):
            return {signature for signature, *_ in self._cache_file._load_index()}
        return set()


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use and cache the result on disk.

    Kernels are serial and release the GIL, so threads give the parallelism. numba's own
    `parallel=True` can abort the process when two threads use it at once.
    """
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    with contextlib.suppress(RuntimeError):  # no directory is writable, so each process compiles
        dispatcher._cache = _TolerantCache(function)
        _cached_dispatchers.append(dispatcher)
    return cast(Function, dispatcher)


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a small helper into each kernel that calls it. It must not allocate arrays."""
    # Without the runtime, passing an array costs no atomic reference count in a hot loop.
    options = {"forceinline": True, "_nrt": False, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(error_model="numpy", **options)(function))


def subroutine[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a larger helper once, for several kernels to call. It must not allocate arrays."""
    options = {"_nrt": False, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(error_model="numpy", **options)(function))


def load_cached_kernels() -> None:
    """Load each imported kernel's signatures from the disk cache, without compiling any."""
    for dispatcher in _cached_dispatchers:
        context = dispatcher.targetctx
        for signature in dispatcher._cache.list_signatures() - dispatcher.overloads.keys():
            # `dispatcher.compile` does the same, but compiles if the entry is damaged.
            if result := dispatcher._cache.load_overload(signature, context):
                context.insert_user_function(result.entry_point, result.fndesc, [result.library])
                dispatcher.add_overload(result)
