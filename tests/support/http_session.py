"""HTTP/1.1 with persistent connections and cookies, at a small cost in CPU for each request."""

import asyncio
import zlib
from typing import NamedTuple
from urllib.parse import urlsplit

_MAX_CONNECTIONS = 6  # as Chromium has for one host
_ACCEPT_ENCODING = "gzip, deflate"  # browsers offer br and zstd only over HTTPS or on loopback
_DETECT_HEADER_WBITS = zlib.MAX_WBITS | 32


class Response(NamedTuple):
    status: int
    headers: dict[str, str]  # by lowercase name
    body: bytes  # as sent, so perhaps compressed

    def decode_text(self):
        if "content-encoding" in self.headers:
            return zlib.decompress(self.body, _DETECT_HEADER_WBITS).decode()
        return self.body.decode()


class HttpSession:
    """One visitor's requests to the host of `url`."""

    def __init__(self, url):
        self._address = urlsplit(url)
        self.origin = f"http://{self._address.netloc}"
        self.cookies = {}
        self._semaphore = asyncio.Semaphore(_MAX_CONNECTIONS)
        self._idle_connections = []

    @property
    def cookie_header(self):
        return "; ".join(f"{name}={value}" for name, value in self.cookies.items())

    async def send_request(self, path, method="GET", headers=None):
        """Send a request with no body, and return its `Response`."""
        headers = {
            "Host": self._address.netloc,
            "Accept-Encoding": _ACCEPT_ENCODING,
            "Cookie": self.cookie_header,
            **(headers or {}),
        }
        lines = [f"{method} {path} HTTP/1.1", *map(": ".join, headers.items()), "", ""]
        async with self._semaphore:
            reader, writer = await self._acquire_connection()
            try:
                writer.write("\r\n".join(lines).encode())
                response = await self._read_response(reader)
            except BaseException:
                writer.close()
                raise
            self._idle_connections.append((reader, writer))
        return response

    def close(self):
        while self._idle_connections:
            self._idle_connections.pop()[1].close()

    async def _acquire_connection(self):
        while self._idle_connections:
            reader, writer = self._idle_connections.pop()
            if not reader.at_eof():
                return reader, writer
            writer.close()
        return await asyncio.open_connection(self._address.hostname, self._address.port)

    async def _read_response(self, reader):
        head = await reader.readuntil(b"\r\n\r\n")
        status_line, *lines = head.decode("latin-1").strip().split("\r\n")
        headers = {}
        for line in lines:
            name, _, value = line.partition(":")
            headers[name.lower()] = value.strip()
            if name.lower() == "set-cookie":
                cookie_name, _, cookie_value = value.partition(";")[0].strip().partition("=")
                self.cookies[cookie_name] = cookie_value
        if headers.get("transfer-encoding") == "chunked":
            body = await _read_chunks(reader)
        else:
            body = await reader.readexactly(int(headers.get("content-length", 0)))
        return Response(int(status_line.split()[1]), headers, body)


async def _read_chunks(reader):
    chunks = []
    while size := int(await reader.readuntil(b"\r\n"), 16):
        chunks.append((await reader.readexactly(size + 2))[:-2])
    await reader.readexactly(2)
    return b"".join(chunks)
