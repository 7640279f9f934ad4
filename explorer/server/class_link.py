"""The link that students open: an address that their devices can reach, and its QR code."""

import io
import ipaddress
import re
import secrets
import socket
from typing import TextIO

import psutil
import segno

type _Address = ipaddress.IPv4Address | ipaddress.IPv6Address

# Interfaces of containers, virtual machines and VPNs, on Linux, macOS and Windows.
_VIRTUAL_INTERFACE = re.compile(
    r"^(br-|bridge|cni|docker|flannel|lx[cd]|podman|veth|virbr|vmnet|vboxnet"
    r"|awdl|llw|ipsec|ppp|tap|tun|utun|wg|zt)|tailscale|virtualbox|vmware|vpn|wireguard|zerotier",
    re.IGNORECASE,
)
_WILDCARD_FAMILIES = {"": socket.AF_INET, "0.0.0.0": socket.AF_INET, "::": socket.AF_INET6}
_WHITE_ON_BLACK = "\x1b[97;40m{}\x1b[0m"
_TOKEN_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"  # without i, l, o, 0 and 1, which look alike


def create_token() -> str:
    """Return a token of 79 random bits that can be typed from a projector."""
    groups = ("".join(secrets.choice(_TOKEN_ALPHABET) for _ in range(4)) for _ in range(4))
    return "-".join(groups)


def list_visitor_hosts(host: str) -> list[str]:
    """Return the hosts at which a server that listens on `host` is reached, the likeliest first.

    For a wildcard these are the interfaces' addresses, as phones rarely resolve a laptop's name.
    """
    if host not in _WILDCARD_FAMILIES:
        return [host]
    physical: list[_Address] = []
    virtual: list[_Address] = []
    statuses = psutil.net_if_stats()
    for name, entries in psutil.net_if_addrs().items():
        if name not in statuses or not statuses[name].isup:
            continue
        is_virtual = _VIRTUAL_INTERFACE.search(name) or "pointopoint" in statuses[name].flags
        for entry in entries:
            if entry.family != _WILDCARD_FAMILIES[host]:
                continue
            address = ipaddress.ip_address(entry.address)
            if not address.is_loopback and not address.is_link_local:
                (virtual if is_virtual else physical).append(address)
    addresses = sorted(dict.fromkeys(physical or virtual), key=lambda each: not each.is_private)
    return [str(address) for address in addresses] or [socket.gethostname()]


def build_url(host: str, port: int, token: str | None, path: str = "/") -> str:
    """Return the URL of `path`, with the token if there is one."""
    if ":" in host:  # IPv6
        host = f"[{host}]"
    query = f"?token={token}" if token else ""
    return f"http://{host}:{port}{path}{query}"


def format_qr_code(url: str, stream: TextIO) -> str:
    """Return the QR code of `url` as text that `stream` can show, or "" if there is none."""
    code = segno.make_qr(url)
    text = io.StringIO()
    code.terminal(text, compact=True)
    try:
        text.getvalue().encode(stream.encoding or "ascii")
    except UnicodeEncodeError:
        if not stream.isatty():
            return ""
        text = io.StringIO()
        code.terminal(text)  # spaces and escape sequences, at twice the size
    lines = text.getvalue().splitlines()
    if stream.isatty():
        # segno draws the light modules in the foreground color, which a light theme would invert.
        lines = [_WHITE_ON_BLACK.format(line.replace("\x1b[0m", "\x1b[27m")) for line in lines]
    return "\n".join(lines)
