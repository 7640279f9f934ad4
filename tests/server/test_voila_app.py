import os

import pytest

from explorer.core.cpu_budget import ADDRESS_VARIABLE
from explorer.server import voila_app
from explorer.server.notebook_files import find_notebook


def test_is_loopback_accepts_only_local_hosts():
    hosts = ["127.0.0.1", "::1", "localhost", "0.0.0.0", "", "::", "teacher-laptop"]
    assert [voila_app.is_loopback(host) for host in hosts] == [True] * 3 + [False] * 4


@pytest.mark.parametrize(("is_remote", "exit_status"), [(False, 0), (True, 0), (True, 3)])
def test_serve_notebook_compiles_only_for_class_then_launches_with_scheduler(
    monkeypatch, capfd, is_remote, exit_status
):
    def launch_instance(*_, **__):
        print("launched with scheduler:", ADDRESS_VARIABLE in os.environ)

    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr(voila_app, "_COMPILE_SCRIPT", f"print('compiled'); exit({exit_status})")
    monkeypatch.setattr(voila_app, "is_loopback", lambda host: not is_remote)
    monkeypatch.setattr(voila_app._VoilaApp, "launch_instance", launch_instance)
    voila_app.serve_notebook(find_notebook(None), port=8866, open_browser=False)
    out, err = capfd.readouterr()
    assert out.endswith("compiled\n" * is_remote + "launched with scheduler: True\n")
    assert ("Preparing" in out) == is_remote
    assert ("status 3" in err) == bool(exit_status)
