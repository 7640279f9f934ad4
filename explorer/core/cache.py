"""A bounded disk cache of finished batches, in one SQLite table."""

import contextlib
import hashlib
import os
import pickle
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import joblib

from explorer.core.filesystem import get_cache_directory
from explorer.core.version import __version__

_LOCK_TIMEOUT_SECONDS = 0.25  # recomputing a batch is cheaper than a long wait for another process
_LOCK_BACKOFF_SECONDS = 5.0  # a suspended process can hold the lock indefinitely
_CORRUPTION_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_SCHEMA = """
    PRAGMA synchronous = OFF;  -- a power failure can only cause misses
    CREATE TABLE IF NOT EXISTS batches (
        key TEXT PRIMARY KEY, last_used INTEGER, checksum BLOB, payload BLOB
    );
    CREATE INDEX IF NOT EXISTS batches_by_last_used ON batches (last_used);
"""
_NEXT_USE = "(SELECT coalesce(max(last_used), 0) + 1 FROM batches)"
_SELECT = "SELECT checksum, CAST(payload AS BLOB) FROM batches WHERE key = ?"
_TOUCH = f"UPDATE batches SET last_used = {_NEXT_USE} WHERE key = ?"
_INSERT = f"INSERT OR REPLACE INTO batches VALUES (?, {_NEXT_USE}, ?, ?)"
_EVICT = """
    DELETE FROM batches
    WHERE last_used <= (SELECT last_used FROM batches ORDER BY last_used DESC LIMIT 1 OFFSET ?)
"""


class BatchCache:
    """A key-value store on disk that evicts the least recently used entries.

    Threads and processes may share it. An entry that is corrupt, or from another version of the
    package, is a miss, and a failed write is no error.

    Parameters
    ----------
    directory : path-like, optional
        Where the database is. The default is `batches` in the user's cache directory.
    max_entries : int
        The number of entries to keep.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     cache = BatchCache(directory)
    ...     cache.put(("seed", 1), [2, 3])
    ...     print(cache.get(("seed", 1)), cache.get(("seed", 2)))
    [2, 3] None
    """

    def __init__(self, directory: str | os.PathLike[str] | None = None, *, max_entries: int = 5000):
        self.directory = Path(directory) if directory else get_cache_directory() / "batches"
        self.path = self.directory / "batches.sqlite3"
        self._max_entries = max_entries
        self._retry_time = 0.0  # on the monotonic clock; until then, do not wait for a lock

    def get(self, key: object) -> Any:
        """Look up an entry, and mark it as the most recently used.

        Parameters
        ----------
        key : object
            A picklable key.

        Returns
        -------
        object or None
            The value stored under `key`, or None on a miss.

        Examples
        --------
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as directory:
        ...     cache = BatchCache(directory)
        ...     cache.put("a", 1)
        ...     print(cache.get("a"), cache.get("b"))
        1 None
        """
        digest = _hash_key(key)
        row = None
        with self._suppress_storage_errors(), self._connect() as connection:
            if row := connection.execute(_SELECT, [digest]).fetchone():
                connection.execute(_TOUCH, [digest])
        if row is None:
            return None
        checksum, payload = row
        if not payload or checksum != _compute_checksum(digest, payload):
            return None
        try:
            return pickle.loads(payload)
        except Exception:  # an intact entry can name a class that a library no longer has
            return None

    def put(self, key: object, value: Any) -> None:
        """Store an entry, and evict the least recently used beyond `max_entries`.

        Parameters
        ----------
        key : object
            A picklable key. An existing entry under it is replaced.
        value : object
            A picklable value.

        Examples
        --------
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as directory:
        ...     cache = BatchCache(directory, max_entries=1)
        ...     cache.put("a", 1)
        ...     cache.put("b", 2)
        ...     print(cache.get("a"), cache.get("b"))
        None 2
        """
        digest = _hash_key(key)
        payload = pickle.dumps(value)
        with self._suppress_storage_errors(), self._connect() as connection:
            connection.execute(_INSERT, [digest, _compute_checksum(digest, payload), payload])
            connection.execute(_EVICT, [self._max_entries])

    @contextlib.contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        """Open a connection for one transaction, so that none is shared between threads."""
        self.directory.mkdir(parents=True, exist_ok=True)
        timeout = _LOCK_TIMEOUT_SECONDS if time.monotonic() >= self._retry_time else 0
        connection = sqlite3.connect(self.path, timeout=timeout)
        with contextlib.closing(connection), connection:
            connection.executescript(_SCHEMA)
            yield connection

    @contextlib.contextmanager
    def _suppress_storage_errors(self) -> Iterator[None]:
        """Ignore a full, locked or read-only disk, and delete a corrupt database."""
        with contextlib.suppress(OSError):
            try:
                yield
            except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
                # Corrupt text raises an error that has no code. The low byte is the primary code.
                code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
                if code in _CORRUPTION_CODES:
                    self.path.unlink()
                elif code == sqlite3.SQLITE_BUSY:
                    self._retry_time = time.monotonic() + _LOCK_BACKOFF_SECONDS


def _hash_key(key: object) -> str:
    return str(joblib.hash((__version__, key)))


def _compute_checksum(digest: str, payload: bytes) -> bytes:
    """Hash the key too, so that a corrupt index cannot return another key's payload."""
    return hashlib.sha256(digest.encode() + payload).digest()
