import os

import numpy as np
import pandas as pd
import psutil
import pytest

from explorer.core import result_files
from explorer.core.result_files import get_result_path, read_result, write_result


@pytest.fixture
def path(tmp_path):
    return tmp_path / "results" / "entry"


def test_read_result_returns_written_value(path):
    matrix = np.asfortranarray(np.arange(30_000.0).reshape(100, 300))
    table = pd.DataFrame({"count": np.arange(20_000), "label": "a"})
    write_result(path, {"matrix": matrix, "strided": matrix[::2, ::3], "table": table})
    value = read_result(path)
    np.testing.assert_array_equal(value["matrix"], matrix)
    np.testing.assert_array_equal(value["strided"], matrix[::2, ::3])
    pd.testing.assert_frame_equal(value["table"], table)
    assert value["matrix"].ctypes.data % 64 == 0


def test_large_array_is_mapped_and_writing_to_it_leaves_file_unchanged(path):
    write_result(path, np.zeros(100_000))
    array = read_result(path)
    assert str(path) in [mapping.path for mapping in psutil.Process().memory_maps()]
    array[:] = 1
    assert not read_result(path).any()


def test_truncated_or_altered_file_is_miss(path):
    write_result(path, [1, 2, 3])
    content = path.read_bytes()
    for index in range(len(content)):
        path.write_bytes(content[:index])
        assert read_result(path) is None
        path.write_bytes(content[:index] + bytes([content[index] ^ 1]) + content[index + 1 :])
        assert read_result(path) is None


def test_write_result_evicts_least_recently_read(tmp_path, monkeypatch):
    monkeypatch.setattr(result_files, "MAX_TOTAL_BYTES", 350_000)
    for index, name in enumerate("abc"):
        write_result(tmp_path / name, index)
        os.utime(tmp_path / name, (index, index))
    assert read_result(tmp_path / "a") == 0
    monkeypatch.setattr(result_files, "_bytes_until_eviction", 0)
    write_result(tmp_path / "d", 3)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "c", "d"]


def test_path_depends_on_key_and_on_code(monkeypatch):
    paths = {get_result_path(("seed", 1)), get_result_path(("seed", 2))}
    monkeypatch.setattr(result_files, "compute_code_digest", lambda: "another version")
    assert len({*paths, get_result_path(("seed", 1))}) == 3
