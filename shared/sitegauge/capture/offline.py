"""Tells a site that does not answer from a machine that has no network, without sending anything."""

import socket
import sys
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.failure_reason import FailureReason

_ROUTES = Path("/proc/net/route"), Path("/proc/net/ipv6_route")
_LOCAL_ENDINGS = (".localhost", ".test", ".invalid", ".example", ".local", ".internal", ".lan", ".home.arpa")
# These addresses are reserved for documentation, so only a default route leads to them.
_FAR_AWAY = {socket.AF_INET: "192.0.2.1", socket.AF_INET6: "2001:db8::1"}


def unresolved(host: str) -> Failure:
    message = f"The name {host} could not be resolved"
    if is_offline_for(host):
        return Failure(ErrorCode.DNS, f"{message}, since this machine is offline", reason=FailureReason.THIS_MACHINE)
    return Failure(ErrorCode.DNS, message)


def is_offline_for(host: str) -> bool:
    """Tells whether the host is on the internet and this machine has no route there."""
    return is_on_the_internet(host) and not (_lists_default_route() if sys.platform == "linux" else _finds_route())


def is_on_the_internet(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_global
    except ValueError:
        return "." in host and not host.endswith(_LOCAL_ENDINGS)


def _lists_default_route() -> bool:
    if not _ROUTES[0].exists():  # a sandbox may hide the routes
        return True
    ipv4, ipv6 = (
        [line.split() for line in file.read_bytes().splitlines()] if file.exists() else [] for file in _ROUTES
    )
    # A default route is one whose mask, or whose prefix length, is zero.
    has_ipv4 = any(route[7] == b"00000000" for route in ipv4)
    return has_ipv4 or any(route[1] == b"00" and route[-1] != b"lo" for route in ipv6)


def _finds_route() -> bool:
    """Connecting a UDP socket sends nothing. It only has the system choose a route, and an address to send from."""
    for family, address in _FAR_AWAY.items():
        with suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as probe:
            probe.connect((address, 9))
            if not ip_address(probe.getsockname()[0]).is_link_local:  # macOS keeps such routes while it is offline
                return True
    return False
