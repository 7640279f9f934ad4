from types import SimpleNamespace

import psutil
import pytest

from explorer.core import memory


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        pytest.param({}, (9000, 8000), id="no cgroups"),
        pytest.param(
            {"membership": "0::/\n", "memory.max": "max\n", "memory.current": "5\n"},
            (9000, 8000),
            id="unlimited",
        ),
        pytest.param(
            {
                "membership": "0::/class/server\n",
                "class/server/memory.max": "max\n",
                "class/memory.max": "2000\n",
                "class/memory.current": "1500\n",
                "class/memory.stat": "anon 1200\ninactive_file 300\n",
            },
            (2000, 800),
            id="version 2, limited by an ancestor",
        ),
        pytest.param(
            {
                "membership": "5:cpu:/\n4:memory:/docker/abc\n",
                "memory/memory.limit_in_bytes": "1000\n",
                "memory/memory.usage_in_bytes": "900\n",
                "memory/memory.stat": "inactive_file 1\ntotal_inactive_file 50\n",
            },
            (1000, 150),
            id="version 1, mounted at the container's group",
        ),
    ],
)
def test_measure_memory_applies_cgroup_limits(tmp_path, monkeypatch, files, expected):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(memory, "_CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(memory, "_CGROUP_MEMBERSHIP", tmp_path / "membership")
    machine = SimpleNamespace(total=9000, available=8000)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: machine)
    assert memory.measure_memory() == expected
