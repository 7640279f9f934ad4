"""Serving the page's scripts and styles from memory, compressed once, with cache headers."""

import functools
import gzip
import mimetypes
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha512
from pathlib import Path
from typing import Self

from tornado import web

# Not from `mimetypes` alone: a Windows registry can map .js to text/plain, which browsers refuse.
_TEXT_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_BINARY_SUFFIXES = {".eot", ".gif", ".ico", ".png", ".ttf", ".woff", ".woff2"}
_CONTENT_HASH_IN_NAME = re.compile(r"(^|\.)[0-9a-f]{8,}\.")
_ACCEPTS_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))")
_CHUNK_REQUEST = re.compile(rb"\.e\((\d+)\)")  # webpack's `ensureChunk`, minified
MAIN_SCRIPT_NAME = "voila.js"


@dataclass(frozen=True)
class StaticFile:
    """A response body with its gzip encoding, which is None for a binary format."""

    content_type: str
    content: bytes
    gzip_content: bytes | None
    version: str

    @classmethod
    def from_content(cls, name: str, content: bytes) -> Self:
        """Compress and hash `content`, whose type is given by the suffix of `name`."""
        version = sha512(content).hexdigest()  # as in the `v` parameter of Tornado's static URLs
        if text_type := _TEXT_TYPES.get(Path(name).suffix):
            return cls(f"{text_type}; charset=utf-8", content, gzip.compress(content, 6), version)
        content_type = mimetypes.guess_file_type(name)[0] or "application/octet-stream"
        return cls(content_type, content, None, version)


class StaticFileHandler(web.RequestHandler):
    """Serves a file of `overrides`, or else from the first of `directories` that has it.

    The files are public library code, so Jupyter's authentication is not run for them.
    """

    def initialize(
        self, directories: Sequence[str], overrides: Mapping[str, StaticFile] | None = None
    ) -> None:
        """Store the route's options."""
        self._directories = directories
        self._overrides = overrides or {}

    def get(self, name: str) -> None:
        file = self._overrides.get(name) or _load_file(self._directories, name)
        if file is None:
            self.send_error(404)
            return
        is_versioned = self.get_query_argument("v", "") == file.version or bool(
            _CONTENT_HASH_IN_NAME.search(Path(name).name)
        )
        self.set_header(
            "Cache-Control", "public, max-age=31536000, immutable" if is_versioned else "no-cache"
        )
        self.set_header("ETag", f'W/"{file.version[:32]}"')  # weak, as both encodings share it
        self.set_header("Vary", "Accept-Encoding")
        self.set_header("X-Content-Type-Options", "nosniff")
        if self.check_etag_header():
            self.set_status(304)
            return
        self.set_header("Content-Type", file.content_type)
        accepted_encodings = self.request.headers.get("Accept-Encoding", "")
        if file.gzip_content and _ACCEPTS_GZIP.search(accepted_encodings):
            self.set_header("Content-Encoding", "gzip")
            self.write(file.gzip_content)
        else:
            self.write(file.content)

    head = get


def bundle_main_script(directories: Sequence[str]) -> StaticFile:
    """Join Voila's main script and the 57 or so webpack chunks that it requests at startup.

    webpack does not request a chunk that is already registered, and still requests any other.
    """
    main_path = _find_file(directories, MAIN_SCRIPT_NAME)
    if main_path is None:
        raise FileNotFoundError(
            f"{MAIN_SCRIPT_NAME} is in none of {', '.join(directories)}. Reinstall voila with pip."
        )
    main_script = main_path.read_bytes()
    chunk_paths = [
        main_path.with_name(f"{chunk_id.decode()}.{MAIN_SCRIPT_NAME}")
        for chunk_id in dict.fromkeys(_CHUNK_REQUEST.findall(main_script))
    ]
    # A function for each chunk limits the scope of its "use strict". Some IDs have no file.
    chunks = [b"(()=>{%b\n})();\n" % path.read_bytes() for path in chunk_paths if path.is_file()]
    return StaticFile.from_content(MAIN_SCRIPT_NAME, b"".join([*chunks, main_script]))


def _find_file(directories: Sequence[str], name: str) -> Path | None:
    for directory in directories:
        # Symbolic links are not resolved, as some installers link each file to a shared store.
        path = Path(os.path.normpath(Path(directory, name)))
        if path.is_relative_to(os.path.normpath(directory)) and path.is_file():
            return path
    return None


def _load_file(directories: Sequence[str], name: str) -> StaticFile | None:
    suffix = Path(name).suffix
    if suffix not in _TEXT_TYPES and suffix not in _BINARY_SUFFIXES:
        return None
    if (path := _find_file(directories, name)) is None:
        return None
    status = path.stat()
    return _read_file(path, status.st_mtime_ns, status.st_size)


@functools.lru_cache(maxsize=256)
def _read_file(path: Path, _modified_ns: int, _size: int) -> StaticFile:
    """Read a file. The other parameters invalidate the cache when an upgrade replaces it."""
    return StaticFile.from_content(path.name, path.read_bytes())
