"""Files that are downloaded from their publishers on first use."""

__lazy_modules__ = ["tqdm.auto"]

import contextlib
import functools
import gzip
import hashlib
import os
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tqdm.auto import tqdm

from explorer.core.filesystem import get_cache_directory, write_atomically

# Called with the numbers of received and total bytes. The total is 0 if it is unknown.
ProgressCallback = Callable[[int, int], None]

TIMEOUT_SECONDS = 8.0  # for connecting and for each read, not for the whole download
RETRY_BACKOFF_SECONDS = 0.5
_MAX_RETRIES = 4
_TRANSIENT_STATUSES = (429, 500, 502, 503, 504)
_CHUNK_SIZE_BYTES = 65_536


def get_data_directory() -> Path:
    """Return the directory in which downloads are stored."""
    return get_cache_directory() / "data"


@functools.cache
def _get_temporary_directory() -> TemporaryDirectory[str]:
    """Return the fallback for an unwritable data directory, which is deleted at exit."""
    return TemporaryDirectory(prefix="triad-explorer-")


@dataclass(frozen=True)
class RemoteFile:
    """A published file, identified by its URL and verified by its hexadecimal SHA-256 digest."""

    url: str
    sha256: str

    @property
    def name(self) -> str:
        """The file name, which is the last segment of `url`."""
        return self.url.rpartition("/")[2]

    def find(self) -> Path | None:
        """Return a verified copy in `TRIAD_EXPLORER_DATA` or else the data directory, or None."""
        directories = [get_data_directory()]
        if user_directory := os.environ.get("TRIAD_EXPLORER_DATA"):
            directories.insert(0, Path(user_directory))
        for directory in directories:
            path = directory / self.name
            with contextlib.suppress(OSError):
                if self._matches_checksum(path.read_bytes()):
                    return path
        return None

    def fetch(self, progress: bool | ProgressCallback = True) -> Path:
        """Return the path of a verified copy, and download the file if there is none.

        If the data directory is not writable, the copy is deleted when the process exits. A failed
        download raises OSError, whose message gives the URL and the data directory.
        """
        if existing_path := self.find():
            return existing_path
        try:
            content = self._download_content(progress)
        except OSError as error:
            raise OSError(
                f"Could not download {self.url}: {error}. "
                f"Get the file another way and put it in {get_data_directory()}"
            ) from error
        path = get_data_directory() / self.name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, content)
        except OSError:
            path = Path(_get_temporary_directory().name, self.name)
            write_atomically(path, content)
        return path

    def _matches_checksum(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256

    def _download_content(self, progress: bool | ProgressCallback) -> bytes:
        body = _request_body(self.url, progress)
        # Servers label both a stored .gz file and a body compressed in transit with
        # Content-Encoding: gzip. Only the checksum distinguishes the two.
        if not self._matches_checksum(body):
            with contextlib.suppress(OSError, EOFError, zlib.error):
                body = gzip.decompress(body)
            if not self._matches_checksum(body):
                raise OSError(f"the SHA-256 checksum is not {self.sha256}")
        return body


def _request_body(url: str, progress: bool | ProgressCallback) -> bytes:
    """Return the response body, with no content decoding. Any failure raises OSError."""
    import requests  # slow to import, and generated networks never need it
    import urllib3

    # Connection failures are not retried, so that an offline computer fails at once.
    retry = urllib3.Retry(
        _MAX_RETRIES,
        connect=0,
        read=0,
        status_forcelist=_TRANSIENT_STATUSES,
        backoff_factor=RETRY_BACKOFF_SECONDS,
        raise_on_status=False,
        respect_retry_after_header=False,  # the header may specify hours
    )
    try:
        with requests.Session() as session:
            for scheme in "http://", "https://":
                session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry))
            headers = {"Accept-Encoding": "gzip"}
            response = session.get(url, headers=headers, timeout=TIMEOUT_SECONDS, stream=True)
            if not response.ok:
                raise OSError(f"the server returned HTTP status {response.status_code}")
            return _read_body(response.raw, progress)
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        raise OSError("the connection failed or timed out") from error


def _read_body(response: Any, progress: bool | ProgressCallback) -> bytes:
    """Read a urllib3 response to its end, and report the progress after each chunk."""
    body = bytearray()
    total_bytes = response.length_remaining or 0
    with tqdm(total=total_bytes, unit="B", unit_scale=True, disable=progress is not True) as bar:
        for chunk in response.stream(_CHUNK_SIZE_BYTES, decode_content=False):
            body += chunk
            bar.update(len(chunk))
            if callable(progress):
                progress(len(body), total_bytes)
    return bytes(body)
