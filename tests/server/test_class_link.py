import io
import re
import socket
from types import SimpleNamespace

import psutil
import pytest
import segno

from explorer.server import class_link

URL = "http://192.168.1.20:8866/?token=0123456789abcdefghijkl"


def mock_interfaces(monkeypatch, addresses_by_name, *, down=(), point_to_point=()):
    entries = {
        name: [
            SimpleNamespace(family=socket.AF_INET6 if ":" in each else socket.AF_INET, address=each)
            for each in addresses.split()
        ]
        for name, addresses in addresses_by_name.items()
    }
    statuses = {
        name: SimpleNamespace(isup=name not in down, flags="pointopoint" * (name in point_to_point))
        for name in entries
    }
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: statuses)


def test_list_visitor_hosts_keeps_only_lan_addresses(monkeypatch):
    interfaces = {
        "lo": "127.0.0.1 ::1",
        "docker0": "172.17.0.1",
        "vEthernet (WSL)": "172.20.0.1",
        "utun3": "10.8.0.2",
        "campus": "10.9.0.2",
        "eth0": "10.0.0.5",
        "eth1": "169.254.3.4",
        "wlan0": "fe80::1%wlan0 fd00::20 192.168.1.20",
        "eth2": "10.1.0.7",
    }
    mock_interfaces(monkeypatch, interfaces, down=["eth0"], point_to_point=["campus"])
    assert class_link.list_visitor_hosts("0.0.0.0") == ["192.168.1.20", "10.1.0.7"]
    assert class_link.list_visitor_hosts("::") == ["fd00::20"]
    assert class_link.list_visitor_hosts("10.8.0.2") == ["10.8.0.2"]


def test_list_visitor_hosts_falls_back_to_virtual_address_then_name(monkeypatch):
    mock_interfaces(monkeypatch, {"lo": "127.0.0.1", "bridge100": "192.168.2.1"})
    assert class_link.list_visitor_hosts("0.0.0.0") == ["192.168.2.1"]
    mock_interfaces(monkeypatch, {"lo": "127.0.0.1"})
    assert class_link.list_visitor_hosts("0.0.0.0") == [socket.gethostname()]


def test_build_url_brackets_ipv6_address():
    assert class_link.build_url("fd00::20", 80, "t", "/join") == "http://[fd00::20]:80/join?token=t"


def create_stream(encoding, is_terminal):
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    stream.isatty = lambda: is_terminal
    return stream


def list_expected_light_modules():
    return [[not is_dark for is_dark in row] for row in segno.make_qr(URL).matrix_iter()]


@pytest.mark.parametrize("is_terminal", [False, True])
def test_qr_code_has_two_rows_of_modules_in_each_line(is_terminal):
    text = class_link.format_qr_code(URL, create_stream("utf-8", is_terminal))
    assert ("\x1b" in text) == is_terminal
    lines = re.sub(r"\x1b\[[\d;]+m", "", text).splitlines()
    rows = [[each in light for each in line] for line in lines for light in ("█▀", "█▄")]
    assert rows[:-1] == list_expected_light_modules()


def test_qr_code_uses_reverse_video_on_terminal_without_block_characters():
    text = class_link.format_qr_code(URL, create_stream("ascii", is_terminal=True))
    assert text.isascii()
    rows = [
        [code == "7" for code, run in re.findall(r"\[(\d+)m( +)", line) for _ in run[::2]]
        for line in text.splitlines()
    ]
    assert rows == list_expected_light_modules()


def test_qr_code_is_omitted_from_pipe_without_block_characters():
    assert class_link.format_qr_code(URL, create_stream("cp1252", is_terminal=False)) == ""


def test_tokens_differ_and_have_no_look_alike_characters():
    tokens = {class_link.create_token() for _ in range(100)}
    assert len(tokens) == 100
    assert all(re.fullmatch(r"[a-hjkmnp-z2-9]{4}(-[a-hjkmnp-z2-9]{4}){3}", each) for each in tokens)
