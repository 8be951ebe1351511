"""What an incident is, and how a plain request proves that it is there."""

import re
import ssl
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPSConnection

INCIDENTS = []


@dataclass(frozen=True)
class Incident:
    stage: Callable
    rule: str
    site: type
    shows: str = ""
    """A pattern that the reply to `path` matches during the incident, and at no other time."""
    loses: str = ""
    """In place of `shows`, a pattern that it matches at all times but during the incident."""
    path: str = "/"
    browser: bool = False
    days: int = 1
    options: tuple = ()
    """For `sitegauge sites add`."""

    @property
    def name(self):
        return self.stage.__name__.replace("_", "-")

    @property
    def is_kept_aside(self):
        return self.stage.__module__.endswith("_aside")

    def require(self, present):
        """Raises unless the incident is there or is not, so that faulty staging is never counted against a rule."""
        reply = plain_reply(self.site.host, self.path)
        matches = bool(re.search(self.shows or self.loses, reply, re.I))
        if (matches if self.shows else not matches) != present:
            raise RuntimeError(f"{self.name} {'does not show' if present else 'shows'} in:\n{reply[:1500]}")


def incident(rule, site, shows="", **details):
    """Registers a function that stages an incident on the site that it is given."""
    return lambda stage: INCIDENTS.append(Incident(stage, rule, site, shows, **details))


def plain_reply(host, path):
    """Returns the certificate's time left, the status, the headers and the body as one text, or else the failure."""
    try:
        with closing(HTTPSConnection(host, timeout=120)) as connection:
            connection.connect()
            days_left = (ssl.cert_time_to_seconds(connection.sock.getpeercert()["notAfter"]) - time.time()) / 86400
            connection.request("GET", path, headers={"Accept": "text/html"})
            response = connection.getresponse()
            body = response.read().decode(errors="replace")
    except OSError as error:
        return f"Failed: {error}"
    return f"Days left: {days_left:.1f}\nStatus {response.status}\n{response.headers}Length: {len(body)}\n{body}"
