"""The program must run whatever the state of numba's disk cache."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import explorer

SCRIPT = """
from explorer import signed
from explorer.signed.generators import copying
print(signed.ec_reference(10, p=1.0).n_edges, len(copying._add_nodes.stats.cache_hits))
"""


def run_python(*arguments, cwd=None, **variables):
    command = [sys.executable, *arguments]
    return subprocess.check_output(command, env=os.environ | variables, cwd=cwd, text=True)


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.slow
def test_kernel_replaces_truncated_cache_file(tmp_path, suffix):
    def run_script():
        return run_python("-c", SCRIPT, NUMBA_CACHE_DIR=str(tmp_path)).split()

    assert run_script() == ["45", "0"]
    [path] = tmp_path.rglob(f"*.{suffix}")
    os.truncate(path, path.stat().st_size // 2)
    assert run_script() == ["45", "0"]
    assert run_script() == ["45", "1"]


@pytest.mark.slow
def test_command_runs_with_read_only_package_and_home(tmp_path):
    # Root ignores modes, but cannot create a directory where a file has its name.
    package = tmp_path / "explorer"
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(explorer.__file__).parent, package, ignore=ignored)
    for directory, _, _ in package.walk():
        (directory / "__pycache__").touch()
    (tmp_path / "home").touch()
    unwritable = ["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR", "TRIAD_EXPLORER_CACHE"]
    script = (
        f"import explorer.cli as cli; assert cli.__file__.startswith({str(package)!r});"
        "exit(cli.main('balance toy --null sign-shuffle --families triangle'.split()))"
    )
    variables = dict.fromkeys(unwritable, str(tmp_path / "home"))
    assert len(run_python("-c", script, cwd=tmp_path, **variables).splitlines()) == 5
