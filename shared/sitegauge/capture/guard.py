"""Decides which addresses may be contacted. Every load asks at the moment of connecting, after DNS."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Self

from ada_url import URL

from sitegauge.model.failure import UsageError

_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# Not public, though some Python releases call them global: IETF protocol assignments, and Azure's host agent.
_SPECIAL = (IPv4Network("192.0.0.0/24"), IPv4Network("168.63.129.16/32"))


@dataclass(frozen=True, slots=True)
class AddressPolicy:
    """Permits public addresses, and the hosts and ranges that the operator allowed."""

    hosts: frozenset[str] = frozenset()
    networks: tuple[IPv4Network | IPv6Network, ...] = ()

    @classmethod
    def allowing(cls, entries: Iterable[str]) -> Self:
        """Each entry is a host name, an IP address or a CIDR range."""
        hosts, networks = set(), []
        for entry in entries:
            try:
                networks.append(ip_network(entry.strip("[]"), strict=False))
            except ValueError:
                hosts.add(_host_name(entry))
        return cls(frozenset(hosts), tuple(networks))

    def with_host(self, host: str) -> Self:
        return replace(self, hosts=self.hosts | {_bare(host)})

    def permits(self, host: str, address: str) -> bool:
        """Tells whether `host` may be contacted at `address`, which is what it resolved to."""
        if _bare(host) in self.hosts:
            return True
        ip = _unwrap(ip_address(address))
        return any(ip in network for network in self.networks) or _is_public(ip)


def _bare(host: str) -> str:
    return host.strip("[]").rstrip(".").lower()


def _host_name(entry: str) -> str:
    try:
        if not set(entry) & set("/:@*?#\\"):
            return _bare(URL(f"http://{entry}").hostname)
    except ValueError:
        pass
    raise UsageError(f"SITEGAUGE_ALLOW: {entry!r} is not a host name, an IP address or a CIDR range")


def _unwrap(ip: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """Returns the IPv4 address that an IPv6 address merely carries, or else the address itself."""
    if isinstance(ip, IPv4Address):
        return ip
    if ip in _NAT64:
        return IPv4Address(ip.packed[-4:])
    return ip.ipv4_mapped or ip.sixtofour or ip


def _is_public(ip: IPv4Address | IPv6Address) -> bool:
    if isinstance(ip, IPv6Address):
        return ip in _GLOBAL_UNICAST and ip.is_global
    return ip.is_global and not ip.is_multicast and not any(ip in network for network in _SPECIAL)
