import os
import signal
import socket
import sys
import urllib.request
from pathlib import Path

import psutil
import pytest

from tests.support.kernel_reports import fetch_report, serve_report
from tests.support.waiting import wait_until

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its kernels"),
]

STATE_REPORT = """
    import os, random, sys, uuid
    import comm, numba, numpy as np, pandas as pd
    from ipywidgets.widgets import widget
    from explorer import signed
    from explorer.core.seeding import resolve_seed

    session = get_ipython().kernel.session
    report = {
        "random": {
            "random": random.random(),
            "numpy": np.random.random(),
            "generator": np.random.default_rng().random(),
            "numba": numba.njit(lambda: np.random.random())(),
            "uuid": uuid.uuid4().hex,
            "session": session.session,
            "key": session.key.hex(),
            "seed": resolve_seed(None),
        },
        "widget_count": len(widget._instances),
        "comm_count": len(comm.get_comm_manager().comms),
        "comm_targets": sorted(comm.get_comm_manager().targets),
        "max_columns": pd.get_option("display.max_columns"),
        "is_preloaded": {"highspy", "explorer.panels.dashboard"} <= sys.modules.keys(),
        "env": dict(os.environ),
        "has_marker": hasattr(signed, "marker"),
        "files": os.listdir(),
    }
    signed.marker = os.environ["MARKER"] = "set by a visitor"
"""


def has_exited(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture(scope="module")
def server():
    with serve_report(STATE_REPORT) as server:
        fetch_report(server)  # only the first kernel may be forked before preloading ends
        yield server


@pytest.fixture(scope="module")
def reports(server):
    return [fetch_report(server, query) for query in ("visitor=first", "visitor=second")]


def test_kernels_are_forked_from_preloaded_parent(server, reports):
    for report in reports:
        assert report["parent_pid"] == server.find_fork_server().pid
        assert report["is_preloaded"]
    assert "Traceback" not in server.log


def test_forked_kernels_have_independent_random_state(reports):
    first, second = (report["random"] for report in reports)
    assert [name for name in first if first[name] == second[name]] == []


def test_forked_kernel_has_own_environment_and_directory(reports):
    _, second = reports
    assert second["env"]["QUERY_STRING"] == "visitor=second"
    assert "visitor=first" not in str(second["env"])
    assert "MARKER" not in second["env"]
    assert not second["has_marker"]
    assert second["files"] == ["cell.ipynb"]


def test_forked_kernel_sets_libraries_up_for_notebook(reports):
    assert reports[0]["comm_targets"] == ["jupyter.widget", "jupyter.widget.control"]
    assert reports[0]["max_columns"] == 20  # 0 in a terminal


def test_fork_server_holds_no_thread_socket_widget_or_query(server, reports):
    parent = server.find_fork_server()
    assert parent.num_threads() == 1
    descriptors = [path for path in Path(f"/proc/{parent.pid}/fd").iterdir() if int(path.name) > 2]
    # A ZeroMQ context or an event loop would add an eventfd or an epoll descriptor.
    kinds = [str(path.readlink()).partition(":")[0] for path in descriptors]
    assert [kind for kind in kinds if not kind.startswith("/")] == ["socket"]
    assert "QUERY_STRING" not in parent.environ()
    assert [(each["widget_count"], each["comm_count"]) for each in reports] == [(0, 0)] * 2


def test_fork_server_loads_cached_kernels_but_compiles_none(tmp_path):
    code = """
        import os
        from explorer import signed
        from explorer.signed.generators import copying

        report = {"signature_count": len(copying._add_nodes.signatures)}
        if os.environ["QUERY_STRING"] == "compile":
            signed.node_copying(30)
    """
    with serve_report(code, env={"NUMBA_CACHE_DIR": str(tmp_path)}) as server:
        assert [fetch_report(server)["signature_count"] for _ in range(2)] == [0, 0]
        assert list(tmp_path.rglob("*.nbc")) == []
        fetch_report(server, "compile")
        wait_until(lambda: fetch_report(server)["signature_count"] == 1, interval=2)


def test_server_recovers_when_fork_server_dies():
    with serve_report() as server:
        earlier_kernel = psutil.Process(fetch_report(server)["pid"])
        earlier_parent = server.find_fork_server()
        earlier_parent.kill()
        assert fetch_report(server)["parent_pid"] == server.find_fork_server().pid
        assert server.find_fork_server() != earlier_parent
        assert not has_exited(earlier_kernel)
        assert "Traceback" not in server.log
    wait_until(lambda: has_exited(earlier_kernel))


def test_kernel_starts_as_new_process_when_fork_server_cannot_start():
    patch_code = (
        "from explorer.server import kernel_provisioner;"
        "kernel_provisioner._FORK_SERVER_COMMAND = [sys.executable, '-c', '']"
    )
    with serve_report(patch_code=patch_code) as server:
        assert fetch_report(server)["parent_pid"] == server.process.pid
        assert "Could not fork a kernel" in server.log


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_kernels_exit_with_server(signal_number):
    code = """
        import threading
        threading.Thread(target=threading.Event().wait).start()  # would block a normal exit
        report = {}
    """
    with serve_report(code) as server:
        processes = [psutil.Process(fetch_report(server)["pid"]), server.find_fork_server()]
        # A terminal's Ctrl-C goes to a process group, so it reaches the server alone.
        assert os.getpgid(server.process.pid) not in [os.getpgid(each.pid) for each in processes]
        server.process.send_signal(signal_number)
        wait_until(lambda: all(map(has_exited, [server.process, *processes])))
        assert "Traceback" not in server.log


@pytest.mark.parametrize("preheat", [0, 1])
def test_server_responds_and_exits_while_fork_server_preloads(preheat):
    with serve_report(preheat=preheat) as server:
        parent = server.find_fork_server()
        parent.suspend()
        with socket.create_connection(("127.0.0.1", server.port)) as visitor:
            visitor.sendall(b"GET / HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
            with urllib.request.urlopen(f"{server.url}voila/static/voila.js") as response:
                assert response.status == 200
            server.process.send_signal(signal.SIGINT)
            parent.resume()
            wait_until(lambda: has_exited(server.process) and has_exited(parent))
        assert server.log.splitlines()[-1].endswith("Ctrl-C stops it.")
