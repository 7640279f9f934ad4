"""What the fork server loads once, so that no visitor's kernel has to.

Nothing here may start a thread, compile a kernel, or leave a widget or a socket behind. The imports
are inside the functions, as they must follow `ForkedKernelApp.construct_kernel`.
"""

import contextlib
import functools
import importlib
import pkgutil
from collections.abc import Callable

_PACKAGES = "panels", "signed", "strauss", "export", "figures"
# Imported on first use, by the package or by its libraries.
_LAZY_MODULES = (
    "IPython.core.completerlib",
    "IPython.core.oinspect",
    "encodings.utf_8_sig",
    "explorer.notebooks",
    "numba.core.boxing",
    "numba.core.runtime.context",
    "pandas.core.methods.to_dict",
    "pandas.io.formats.html",
    "pandas.io.formats.string",
    "scipy.fft",
    "tornado.platform.asyncio",
    "tqdm.auto",
    "zmq.utils.garbage",
    "highspy",
    "matplotlib.backends.backend_agg",
    "networkx",
    "scipy.stats",
    "openpyxl",
)


def import_dashboard() -> None:
    """Import what every kernel needs before it shows anything."""
    importlib.import_module("explorer.panels.dashboard")


def list_preload_steps() -> list[Callable[[], object]]:
    """Return the rest of the work, in steps that are short enough for a visitor to wait for one."""
    return [
        *(functools.partial(_import_package, f"explorer.{name}") for name in _PACKAGES),
        load_kernels,
        _fill_caches,
        *(functools.partial(_import_if_present, name) for name in _LAZY_MODULES),
    ]


def load_kernels() -> None:
    """Load the kernels that are in numba's disk cache."""
    from explorer.core.jit.decorators import load_cached_kernels

    load_cached_kernels()


def _import_package(name: str) -> None:
    for module in pkgutil.walk_packages(importlib.import_module(name).__path__, f"{name}."):
        importlib.import_module(module.name)


def _import_if_present(name: str) -> None:
    with contextlib.suppress(ModuleNotFoundError):  # a library may rename an internal module
        importlib.import_module(name)


def _fill_caches() -> None:
    from explorer.core.result_files import compute_code_digest
    from explorer.core.templating import _get_environment

    compute_code_digest()
    environment = _get_environment()
    for name in environment.list_templates(extensions=["j2"]):
        environment.get_template(name)
