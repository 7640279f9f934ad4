"""A bounded directory of pickled results, whose large arrays all processes map from one file.

A file holds a CRC-32, the number of sections and their lengths, and then the sections: the pickle,
and the data of each large array.
"""

import contextlib
import functools
import hashlib
import importlib.metadata
import mmap
import os
import pickle
import struct
import zlib
from pathlib import Path
from typing import Any

from explorer.core.filesystem import get_cache_directory, write_atomically

MAX_TOTAL_BYTES = 500_000_000
_MIN_CHARGED_BYTES = 100_000  # for each file, which also bounds their number
_EVICTION_INTERVAL_BYTES = MAX_TOTAL_BYTES // 100
_MIN_MAPPED_BYTES = 65_536
_ALIGNMENT_BYTES = 64
_RESULT_LIBRARIES = ("highspy", "networkx", "numba", "numpy", "pandas", "scipy")

_bytes_until_eviction = 0


def get_result_path(key: object) -> Path:
    """Return the path for `key`, whose `repr` must identify the result."""
    digest = hashlib.sha256(repr((compute_code_digest(), key)).encode()).hexdigest()
    return get_cache_directory() / "results" / digest


@functools.cache
def compute_code_digest() -> str:
    """Hash the package's source and its libraries' versions, so that no result outlives either."""
    digest = hashlib.sha256()
    for library in _RESULT_LIBRARIES:
        digest.update(importlib.metadata.version(library).encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def read_result(path: Path) -> Any:
    """Return the value at `path`, or None if the file is missing or damaged."""
    try:
        with path.open("rb") as file:
            # Copy-on-write, as numba would compile its kernels again for read-only arrays.
            content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
        checksum, section_count = struct.unpack_from("=II", content)
    except OSError, ValueError, struct.error:
        return None
    if checksum != zlib.crc32(content[4:]):
        return None
    with contextlib.suppress(OSError):
        os.utime(path)  # eviction goes by this time
    offset = 8 * (1 + section_count)
    sections = []
    for length in struct.unpack_from(f"={section_count}Q", content, 8):
        offset += -offset % _ALIGNMENT_BYTES
        sections.append(content[offset : offset + length])
        offset += length
    return pickle.loads(sections[0], buffers=sections[1:])


def write_result(path: Path, value: Any) -> None:
    """Store `value` at `path`, and evict the least recently used files. Failure is no error."""
    arrays = []

    def keep_in_pickle(buffer: pickle.PickleBuffer) -> bool:
        if buffer.raw().nbytes < _MIN_MAPPED_BYTES:
            return True
        arrays.append(buffer.raw())
        return False

    payload = pickle.dumps(value, protocol=5, buffer_callback=keep_in_pickle)
    sections = [memoryview(payload), *arrays]
    content = bytearray(struct.pack(f"=II{len(sections)}Q", 0, len(sections), *map(len, sections)))
    for section in sections:
        content += bytes(-len(content) % _ALIGNMENT_BYTES)
        content += section
    struct.pack_into("=I", content, 0, zlib.crc32(memoryview(content)[4:]))
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)
        _evict_periodically(path.parent, len(content))


def _evict_periodically(directory: Path, written_bytes: int) -> None:
    global _bytes_until_eviction
    _bytes_until_eviction -= max(written_bytes, _MIN_CHARGED_BYTES)
    if _bytes_until_eviction > 0:
        return
    _bytes_until_eviction = _EVICTION_INTERVAL_BYTES
    statuses = {}
    for path in directory.iterdir():
        with contextlib.suppress(FileNotFoundError):  # another process has removed it
            statuses[path] = path.stat()
    total_bytes = 0
    for path in sorted(statuses, key=lambda path: statuses[path].st_mtime_ns, reverse=True):
        total_bytes += max(statuses[path].st_size, _MIN_CHARGED_BYTES)
        if total_bytes > MAX_TOTAL_BYTES:
            with contextlib.suppress(OSError):  # Windows cannot remove a mapped file
                path.unlink()
