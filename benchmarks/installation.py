"""Preparing and serving an installation of the package, which may be another release."""

import contextlib
import os
import subprocess
import tempfile
from pathlib import Path

from tests.browser import harness


class Installation:
    """The virtual environment of the `triad-explorer` executable `command`, or else this one."""

    def __init__(self, command=None):
        self.command = Path(command or harness.COMMAND).absolute()
        self.python = self.command.with_name("python")
        self.env = dict(os.environ)
        if command:  # these would select this checkout's code and templates
            self.env |= {"PYTHONPATH": "", "JUPYTER_PATH": ""}

    @contextlib.contextmanager
    def serve_dashboard(self, *, has_warm_cache=True):
        """Run `compile` and then the server, as a teacher does, with a new cache directory.

        Without `has_warm_cache`, the server does not get the results that `compile` stored.
        """
        with tempfile.TemporaryDirectory() as directory:
            env = self.env | {"TRIAD_EXPLORER_CACHE": str(Path(directory, "cache"))}
            result = subprocess.run(
                [self.command, "compile"], env=env, cwd=directory, capture_output=True, text=True
            )
            assert result.returncode == 0, result.stderr
            if not has_warm_cache:
                env["TRIAD_EXPLORER_CACHE"] = str(Path(directory, "empty-cache"))
            with harness.serve_dashboard(command=self.command, env=env, cwd=directory) as server:
                yield server
