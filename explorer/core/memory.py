"""The memory of the machine, or of the container that limits this process."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import psutil

_CGROUP_ROOT = Path("/sys/fs/cgroup")
_CGROUP_MEMBERSHIP = Path("/proc/self/cgroup")
# By controller list, which is empty in cgroup v2: the limit, the usage and the reclaimable cache.
_CGROUP_NAMES = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


class Memory(NamedTuple):
    """Sizes in bytes."""

    total: int
    available: int


def measure_memory() -> Memory:
    """Return the least total and available memory among the machine and the process's cgroups."""
    machine = psutil.virtual_memory()
    limits = [Memory(machine.total, machine.available), *_read_cgroup_limits()]
    return Memory(min(each.total for each in limits), min(each.available for each in limits))


def _read_cgroup_limits() -> Iterator[Memory]:
    try:
        lines = _CGROUP_MEMBERSHIP.read_text().splitlines()
    except OSError:  # not Linux
        return
    for line in lines:
        _, controllers, group_name = line.split(":", 2)
        if controllers not in _CGROUP_NAMES:
            continue
        limit_name, usage_name, cache_key = _CGROUP_NAMES[controllers]
        group = Path(group_name.lstrip("/"))
        for ancestor in group, *group.parents:
            directory = _CGROUP_ROOT / controllers / ancestor
            try:
                limit = int((directory / limit_name).read_text())
                usage = int((directory / usage_name).read_text())
                words = (directory / "memory.stat").read_text().split()
            except OSError, ValueError:  # not mounted, or the limit is "max"
                continue
            cache = int(dict(zip(words[::2], words[1::2], strict=False)).get(cache_key, 0))
            yield Memory(limit, limit - usage + cache)
