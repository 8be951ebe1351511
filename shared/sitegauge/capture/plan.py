"""Describes one load before it starts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sitegauge.capture.deadline import Deadline
from sitegauge.capture.guard import AddressPolicy
from sitegauge.model.capture import Need, Probe
from sitegauge.model.gatherer import Gatherer
from sitegauge.model.profile import Profile
from sitegauge.model.response import Response
from sitegauge.model.secrets.credentials import ANONYMOUS, Credentials
from sitegauge.model.secrets.redaction import Secrets


@dataclass(frozen=True, slots=True)
class Plan:
    """What one load is to gather, and within which bounds."""

    url: str
    needs: Need
    policy: AddressPolicy
    deadline: Deadline
    probes: Mapping[str, Probe] = field(default_factory=dict)
    gatherers: tuple[Gatherer[Any], ...] = ()
    credentials: Credentials = ANONYMOUS
    profile: Profile = "desktop"
    scrolls: bool = False
    """Scroll through a rendered page, so that it loads its lazy content."""
    refuses: Callable[[str, str], bool] | None = None
    """Tells from its URL and kind whether a request of a rendered page must not be sent."""
    answer: Response | None = field(default=None, repr=False)
    """The page's response, if it has been fetched already. The browser is given it, and does not ask the server."""
    as_browser: bool = False
    """Send a browser's headers and not our own name."""
    secrets: Secrets = field(default_factory=Secrets, repr=False)
    """The load adds the secret cookies and headers that it sees, so that they can be masked where they are repeated."""
