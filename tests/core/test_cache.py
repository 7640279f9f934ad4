import contextlib
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import numpy as np
import pytest

from explorer.core import cache as cache_module
from explorer.core.cache import BatchCache


@pytest.fixture
def cache(tmp_path):
    return BatchCache(tmp_path / "batches", max_entries=10)


def list_stored_keys(cache, keys):
    return [key for key in keys if cache.get(key) is not None]


def test_get_returns_value_that_another_instance_stored(cache):
    cache.put((np.arange(3), "a"), np.eye(2))
    other = BatchCache(cache.directory)
    np.testing.assert_array_equal(other.get((np.arange(3), "a")), np.eye(2))
    assert other.get((np.arange(4), "a")) is None


def test_put_evicts_least_recently_used_entries(cache):
    for key in range(10):
        cache.put(key, key)
    assert cache.get(0) == 0
    for key in range(10, 13):
        cache.put(key, key)
    assert list_stored_keys(cache, range(13)) == [0, *range(4, 13)]


def test_get_misses_entry_of_another_version(cache, monkeypatch):
    cache.put("key", 1)
    monkeypatch.setattr(cache_module, "__version__", "0.0.1")
    assert cache.get("key") is None


def test_get_misses_entry_with_corrupt_payload(cache):
    cache.put("key", b"original")
    cache.path.write_bytes(cache.path.read_bytes().replace(b"original", b"modified"))
    assert cache.get("key") is None
    cache.put("key", b"new")
    assert cache.get("key") == b"new"


@pytest.mark.parametrize("seed", range(30))
def test_corrupt_database_returns_no_wrong_value_and_recovers(cache, seed):
    rng = np.random.default_rng(seed)
    values = {key: rng.bytes(2000) for key in range(10)}
    for key, value in values.items():
        cache.put(key, value)
    content = np.fromfile(cache.path, np.uint8)
    if seed % 3:
        content[rng.integers(len(content), size=300)] ^= 0xFF
    else:
        content = content[: rng.integers(len(content))]
    content.tofile(cache.path)

    for key, value in values.items():
        assert cache.get(key) in (None, value)
    for _ in range(2):  # the first write may be the one that detects the corruption
        cache.put("new", 1)
    assert cache.get("new") == 1


def test_locked_database_is_miss_that_waits_once_and_is_kept(cache, monkeypatch):
    cache.put("key", 1)
    monkeypatch.setattr(cache_module, "_LOCK_BACKOFF_SECONDS", 3600)
    with contextlib.closing(sqlite3.connect(cache.path)) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        connect = Mock(wraps=sqlite3.connect)
        monkeypatch.setattr(sqlite3, "connect", connect)
        assert [cache.get("key") for _ in range(3)] == [None] * 3
    assert [call.kwargs["timeout"] > 0 for call in connect.call_args_list] == [True, False, False]
    assert cache.get("key") == 1


def test_unwritable_directory_is_no_error(tmp_path):
    (tmp_path / "file").touch()
    cache = BatchCache(tmp_path / "file" / "batches")
    cache.put("key", 1)
    assert cache.get("key") is None


def test_concurrent_writers_that_wait_for_lock_store_every_entry(tmp_path, monkeypatch):
    monkeypatch.setattr(cache_module, "_LOCK_TIMEOUT_SECONDS", 60)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda key: BatchCache(tmp_path).put(key, -key), range(40)))
    assert [BatchCache(tmp_path).get(key) for key in range(40)] == [-key for key in range(40)]
