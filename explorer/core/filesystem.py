"""The cache directory, and atomic file writes."""

import contextlib
import os
import secrets
import stat
from pathlib import Path

import platformdirs


def get_cache_directory() -> Path:
    """Return the directory for downloads, cached batches and shared results."""
    if directory := os.environ.get("TRIAD_EXPLORER_CACHE"):
        return Path(directory)
    return platformdirs.user_cache_path("triad-explorer", appauthor=False)


def write_atomically(path: str | os.PathLike[str], content: bytes | bytearray) -> None:
    """Write a file so that it is either complete or unchanged.

    A symbolic link is followed, and an existing file keeps its mode, owner and group.
    """
    target = check_writable(path)
    if target.exists() and not target.is_file():  # a device or a pipe must not be replaced
        target.write_bytes(content)
        return
    temporary_path = target.with_name(f".triad-explorer-{secrets.token_hex(4)}")
    try:
        with temporary_path.open("xb") as file:
            if target.exists():  # before the content, which may be private
                _copy_permissions(target, temporary_path)
            file.write(content)
        temporary_path.replace(target)
    finally:
        temporary_path.unlink(missing_ok=True)


def check_writable(path: str | os.PathLike[str]) -> Path:
    """Return the file that `path` resolves to, or raise OSError if it cannot be written."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: there is no directory {target.parent}.")
    if target.is_symlink():
        raise OSError(f"Cannot write {path}: its symbolic links form a loop.")
    if target.is_dir():
        raise IsADirectoryError(f"Cannot write {path}: it is a directory.")
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(f"Cannot write {path}: the file is read-only.")
    if (target.is_file() or not target.exists()) and not os.access(target.parent, os.W_OK):
        raise PermissionError(f"Cannot write {path}: {target.parent} is read-only.")
    return target


def _copy_permissions(source: Path, destination: Path) -> None:
    status = source.stat()
    if os.name == "posix":
        # Only root may change the owner, while any member of the group may set the group.
        for owner in -1, status.st_uid:
            with contextlib.suppress(OSError):
                os.chown(destination, owner, status.st_gid)
    with contextlib.suppress(OSError):  # FAT and some network file systems have no modes
        destination.chmod(stat.S_IMODE(status.st_mode))
