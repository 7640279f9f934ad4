"""The server's settings for starting and culling kernels."""

import contextlib
import os
import sys
import tempfile
import uuid

from traitlets.config import Config

from explorer.server.kernel_launcher import NativeKernelSpecManager
from explorer.server.kernel_manager import (
    KERNEL_TIMEOUT_SECONDS,
    ConnectionCullingKernelManager,
)

# macOS's system libraries start threads, which makes a fork unsafe, and Windows has no fork.
CAN_FORK = sys.platform == "linux"
CULL_TIMEOUT_SECONDS = 15 * 60  # how long a kernel waits for its page to reconnect
CONNECT_TIMEOUT_SECONDS = 180  # how long it waits for a new page to load its scripts
_LOCAL_POOL_SIZE = 1
_REMOTE_POOL_SIZE = 4
_MIN_OPEN_FILE_LIMIT = 8192
_MAX_SOCKET_PATH_BYTES = 103  # on macOS; Linux allows 107
_SOCKET_NAME_BYTES = len(f"/voila_12345678/kernel-{uuid.UUID(int=0)}-ipc-12")


def configure_kernels(config: Config, *, pool_size: int | None, is_remote: bool) -> None:
    """Add the kernels' settings to `config`. A `pool_size` of None selects the default."""
    if pool_size is None:
        pool_size = _get_default_pool_size(is_remote)
    _raise_open_file_limit()
    # glibc gives each thread a heap and keeps what is freed there, which doubles a kernel's peak.
    os.environ.setdefault("MALLOC_ARENA_MAX", "1")
    config.VoilaConfiguration.update(
        preheat_kernel=pool_size > 0,
        default_pool_size=0,  # `KernelPool` decides when to fill it
        kernel_spec_manager_class=NativeKernelSpecManager,
        multi_kernel_manager_class=ConnectionCullingKernelManager,
    )
    # By default, output that is four seconds late is dropped and the visitor gets a blank page.
    config.VoilaExecutor.update(
        iopub_timeout=KERNEL_TIMEOUT_SECONDS, startup_timeout=KERNEL_TIMEOUT_SECONDS
    )
    config.MappingKernelManager.update(
        cull_idle_timeout=CULL_TIMEOUT_SECONDS,
        cull_interval=min(CULL_TIMEOUT_SECONDS, CONNECT_TIMEOUT_SECONDS) // 4,
        buffer_offline_messages=False,  # a page that reconnects requests the whole state
        kernel_info_timeout=KERNEL_TIMEOUT_SECONDS,
    )
    config.ConnectionCullingKernelManager.update(
        fork_kernels=CAN_FORK, pool_size=pool_size, connect_timeout=CONNECT_TIMEOUT_SECONDS
    )
    # Past 1,000 messages a second, the limiter drops updates, the last one included.
    config.ZMQChannelsWebsocketConnection.limit_rate = False
    # Voila creates a private subdirectory, so that other local users cannot read the sockets.
    if socket_directory := _find_socket_directory():
        config.Voila.connection_dir_root = socket_directory
        config.KernelManager.transport = "ipc"


def _get_default_pool_size(is_remote: bool) -> int:
    if CAN_FORK:  # a fork takes milliseconds
        return 0
    return _REMOTE_POOL_SIZE if is_remote else _LOCAL_POOL_SIZE


def _raise_open_file_limit() -> None:
    """Make room for a class's sockets. The usual limit is 256 on macOS and 1,024 on Linux."""
    if sys.platform == "win32":
        return
    import resource

    soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    limit = _MIN_OPEN_FILE_LIMIT
    if hard_limit != resource.RLIM_INFINITY:
        limit = min(limit, hard_limit)
    if 0 <= soft_limit < limit:
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard_limit))


def _find_socket_directory() -> str | None:
    """Return a temporary directory whose path is short enough for Unix sockets. macOS's is not."""
    if os.name != "posix":
        return None
    for directory in tempfile.gettempdir(), "/tmp":
        path_bytes = len(os.fsencode(directory)) + _SOCKET_NAME_BYTES
        if path_bytes <= _MAX_SOCKET_PATH_BYTES and os.access(directory, os.W_OK):
            return directory
    return None
