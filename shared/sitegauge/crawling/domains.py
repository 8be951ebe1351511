"""Decides which domains a crawl may visit."""

from collections.abc import Iterable

from sitegauge.frontier.scope import Scope
from sitegauge.model.target import Target
from sitegauge.page.urls import host_of, origin_of


class Domains(Scope):
    """`example.com` is that host with any scheme and port, and `*.example.com` takes in its subdomains too.

    With a scheme or a port, only that one counts.
    """

    def __init__(self, domains: Iterable[str]) -> None:
        self.hosts: set[str] = set()
        """The hosts that the user named, which may be private."""
        self._any_port: set[str] = set()
        origins, suffixes = [], []
        for domain in domains:
            name = domain.removeprefix("*.")
            target = Target.parse(name)
            self.hosts.add(target.host)
            if "://" in name:
                origins.append(target.origin)
            elif name.rstrip("/").rpartition(":")[2].isdigit():
                origins += [target.origin, Target.parse(f"http://{name}").origin]
            else:
                self._any_port.add(target.host)
            suffixes += [f".{target.host}"] * (name != domain)
        self._suffixes = tuple(suffixes)
        super().__init__(f"{origin}/" for origin in origins)

    def __contains__(self, url: str) -> bool:
        host = host_of(url)
        return host in self._any_port or host.endswith(self._suffixes) or f"{origin_of(url)}/" in self.roots
