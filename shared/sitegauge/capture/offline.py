"""Tells a name that does not exist from a machine that has no network, without sending anything."""

from pathlib import Path

_ROUTES = Path("/proc/net/route"), Path("/proc/net/ipv6_route")
_LOCAL_ENDINGS = (".test", ".invalid", ".example", ".local", ".internal", ".lan", ".home.arpa")


def is_offline_for(host: str) -> bool:
    """Tells whether the host is on the internet and this machine has no route there. Only Linux says so."""
    if "." not in host or host.endswith(_LOCAL_ENDINGS) or not _ROUTES[0].exists():
        return False
    ipv4, ipv6 = ([line.split() for line in file.read_text().splitlines()] if file.exists() else [] for file in _ROUTES)
    # A default route is one whose mask, or whose prefix length, is zero.
    has_ipv4 = any(route[7] == "00000000" for route in ipv4)
    return not has_ipv4 and not any(route[1] == "00" and route[-1] != "lo" for route in ipv6)
