"""Download tests. Every URL points to a loopback server that the `server` fixture starts."""

import gzip
import hashlib
import http.server
import os
import threading

import pytest

from explorer.signed.datasets import remote_file
from explorer.signed.datasets.registry import Dataset
from explorer.signed.datasets.remote_file import RemoteFile, get_data_directory

CONTENT = b"1,2,-1\n" * 30_000
GZIP_CONTENT = gzip.compress(CONTENT)
SHA256 = hashlib.sha256(CONTENT).hexdigest()


class ScenarioHandler(http.server.BaseHTTPRequestHandler):
    """Serves `CONTENT`, or simulates the scenario that the first path segment names."""

    def do_GET(self):
        self.server.requests.append(self.path)
        scenario = self.path.split("/")[1]
        if scenario == "stalled":
            self.server.test_finished.wait()
        elif scenario == "missing":
            self.send_error(404)
        elif scenario == "unavailable" or (scenario == "busy" and len(self.server.requests) < 3):
            self.send_error(503)
        elif scenario == "gzip":
            self.send_response(200)
            self.send_header("Content-Encoding", "gzip")
            self.end_headers()
            self.wfile.write(GZIP_CONTENT)
        else:
            self.send_response(200)
            if scenario != "no-length":
                self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            invalid_bodies = {"truncated": CONTENT[:99], "corrupted": CONTENT[::-1]}
            self.wfile.write(invalid_bodies.get(scenario, CONTENT))

    def log_message(self, *_):
        pass


class LoopbackServer(http.server.ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), ScenarioHandler)
        self.requests = []
        self.test_finished = threading.Event()

    def create_remote_file(self, scenario="ok"):
        return RemoteFile(f"http://127.0.0.1:{self.server_port}/{scenario}/edges.csv", SHA256)


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("TRIAD_EXPLORER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(remote_file, "RETRY_BACKOFF_SECONDS", 0)
    monkeypatch.delenv("TRIAD_EXPLORER_DATA", raising=False)
    with LoopbackServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.test_finished.set()
        server.shutdown()


def test_fetch_downloads_once_and_reports_progress(server):
    reports = []
    path = server.create_remote_file().fetch(lambda *report: reports.append(report))
    assert (path.parent, path.read_bytes()) == (get_data_directory(), CONTENT)
    assert reports == sorted(reports)
    assert reports[0][0] < len(CONTENT) == reports[-1][0] == reports[-1][1]
    assert server.create_remote_file().fetch() == path
    assert len(server.requests) == 1


@pytest.mark.parametrize("progress", [True, False])
def test_fetch_writes_progress_bar_to_stderr(server, capsys, progress):
    server.create_remote_file().fetch(progress)
    captured = capsys.readouterr()
    assert captured.out == ""
    assert ("100%" in captured.err) == progress


def test_fetch_accepts_missing_content_length(server):
    assert server.create_remote_file("no-length").fetch(lambda *_: None).read_bytes() == CONTENT


@pytest.mark.parametrize("is_valid", [True, False])
def test_fetch_prefers_user_directory_and_never_writes_to_it(
    server, tmp_path, monkeypatch, is_valid
):
    user_path = tmp_path / "edges.csv"
    user_content = CONTENT if is_valid else b"corrupted"
    user_path.write_bytes(user_content)
    monkeypatch.setenv("TRIAD_EXPLORER_DATA", str(tmp_path))
    path = server.create_remote_file().fetch(False)
    assert (path == user_path) == is_valid
    assert (server.requests == []) == is_valid
    assert path.read_bytes() == CONTENT
    assert user_path.read_bytes() == user_content


def test_fetch_replaces_corrupted_file(server):
    server.create_remote_file().fetch(False).write_bytes(b"corrupted")
    assert server.create_remote_file().fetch(False).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("scenario", "cause"),
    [
        ("missing", "404"),
        ("unavailable", "503"),
        ("truncated", "connection"),
        ("stalled", "timed out"),
        ("corrupted", "checksum"),
    ],
)
def test_fetch_failure_names_url_and_directory_and_writes_no_file(
    server, monkeypatch, scenario, cause
):
    if scenario == "stalled":
        monkeypatch.setattr(remote_file, "TIMEOUT_SECONDS", 0.1)
    with pytest.raises(OSError, match=cause) as error_info:
        server.create_remote_file(scenario).fetch(False)
    assert server.create_remote_file(scenario).url in str(error_info.value)
    assert str(get_data_directory()) in str(error_info.value)
    assert list(get_data_directory().glob("*")) == []
    assert len(server.requests) == (5 if scenario == "unavailable" else 1)


def test_fetch_retries_after_status_503(server):
    assert server.create_remote_file("busy").fetch(False).read_bytes() == CONTENT
    assert len(server.requests) == 3


@pytest.mark.parametrize("published", [CONTENT, GZIP_CONTENT], ids=["csv", "gz"])
def test_fetch_stores_the_published_bytes_under_content_encoding_gzip(server, published):
    file = RemoteFile(server.create_remote_file("gzip").url, hashlib.sha256(published).hexdigest())
    assert file.fetch(False).read_bytes() == published


@pytest.mark.parametrize("umask", [0o022, 0o002, 0o077])
def test_fetch_respects_the_umask(server, umask):
    previous_umask = os.umask(umask)
    try:
        assert server.create_remote_file().fetch(False).stat().st_mode & 0o777 == 0o666 & ~umask
    finally:
        os.umask(previous_umask)


def test_fetch_succeeds_without_a_writable_cache(server, tmp_path):
    (tmp_path / "cache").touch()  # creating a directory below a file fails, even for root
    assert server.create_remote_file().fetch(False).read_bytes() == CONTENT


def test_remote_dataset_is_available_only_after_fetch(server):
    dataset = Dataset("Title", "", "", server.create_remote_file())
    assert dataset.is_remote
    assert dataset.find_file() is None
    assert not dataset.is_available()
    assert server.requests == []

    path = dataset.source.fetch(False)
    assert dataset.find_file() == path
    assert dataset.is_available()
