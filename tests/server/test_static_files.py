import asyncio
import gzip
import hashlib

import pytest
from tornado import httpclient, httpserver, netutil, web

from explorer.server.static_files import StaticFileHandler, bundle_main_script

SCRIPT = b"console.log('a');\n" * 100


@pytest.fixture
def directory(tmp_path):
    directory = tmp_path / "static"
    directory.mkdir()
    (directory / "a.js").write_bytes(SCRIPT)
    return directory


def fetch(directory, path, headers=None):
    async def serve_request():
        route = ("/(.*)", StaticFileHandler, {"directories": [str(directory)]})
        server = httpserver.HTTPServer(web.Application([route]))
        [listener] = netutil.bind_sockets(0, "127.0.0.1")
        server.add_sockets([listener])
        response = await httpclient.AsyncHTTPClient().fetch(
            f"http://127.0.0.1:{listener.getsockname()[1]}/{path}",
            headers=headers,
            decompress_response=False,
            raise_error=False,
        )
        server.stop()
        await server.close_all_connections()
        return response

    return asyncio.run(serve_request())


def test_file_is_compressed_once(directory, monkeypatch):
    calls = []
    compress = gzip.compress
    monkeypatch.setattr(gzip, "compress", lambda *args: calls.append(args) or compress(*args))
    for _ in range(2):
        response = fetch(directory, "a.js", {"Accept-Encoding": "gzip, deflate"})
        assert response.headers["Content-Encoding"] == "gzip"
        assert response.headers["Content-Type"] == "text/javascript; charset=utf-8"
        assert gzip.decompress(response.body) == SCRIPT
    assert len(calls) == 1


@pytest.mark.parametrize("encodings", ["identity", "br", "gzip;q=0, deflate"])
def test_file_is_not_compressed_unless_gzip_is_accepted(directory, encodings):
    response = fetch(directory, "a.js", {"Accept-Encoding": encodings})
    assert "Content-Encoding" not in response.headers
    assert response.body == SCRIPT


def test_unversioned_file_is_revalidated_and_follows_upgrade(directory):
    response = fetch(directory, "a.js")
    assert response.headers["Cache-Control"] == "no-cache"
    condition = {"If-None-Match": response.headers["ETag"]}
    assert fetch(directory, "a.js", condition).code == 304
    (directory / "a.js").write_bytes(b"upgraded")
    assert fetch(directory, "a.js", condition).body == b"upgraded"


def test_only_current_version_or_hashed_name_is_immutable(directory):
    (directory / "7.2a0ce575775f5aad.js").write_bytes(SCRIPT)
    paths = [f"a.js?v={hashlib.sha512(SCRIPT).hexdigest()}", "7.2a0ce575775f5aad.js", "a.js?v=old"]
    headers = [fetch(directory, path).headers["Cache-Control"] for path in paths]
    assert ["immutable" in header for header in headers] == [True, True, False]


def test_only_static_types_inside_directory_are_served(directory):
    outside = directory.with_name("outside.js")
    outside.write_bytes(SCRIPT)
    (directory / "package.json").write_text("{}")
    paths = ["missing.js", "package.json", "../outside.js", outside.as_posix(), "%00.js", ""]
    assert {fetch(directory, path).code for path in paths} == {404}


def test_bundle_has_requested_chunks_before_main_script(directory):
    main_script = b"Promise.all([r.e(12),r.e(99),x.e(12)])"  # 99 has no file
    (directory / "voila.js").write_bytes(main_script)
    (directory / "12.voila.js").write_bytes(b"startup()//comment")
    (directory / "13.voila.js").write_bytes(b"lazy()")
    bundle = bundle_main_script([str(directory)])
    assert bundle.content == b"(()=>{startup()//comment\n})();\n" + main_script
    (directory / "12.voila.js").write_bytes(b"upgraded()")
    assert bundle_main_script([str(directory)]).version != bundle.version
