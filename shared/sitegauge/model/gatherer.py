"""What a gatherer declares, and the tools that a load hands to it."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Generic, Protocol, TypeVar, cast

from sitegauge.model.capture import Capture, Need
from sitegauge.model.response import Response

Part = TypeVar("Part", bound=Mapping[str, object])
ReadPart = Callable[[Response], Awaitable[Part | None]]


@dataclass(frozen=True, slots=True)
class Chain:
    """The certificates that a server sent, in PEM, with its own first."""

    pems: tuple[str, ...]
    lacks_intermediate: bool | None = False
    """It is None if the chain leads to no root that we trust, even with the issuers that it names."""


class SideClient(Protocol):
    """Sends requests while the page loads. They pass the address guard, and carry no credentials."""

    url: str
    """The address at which the page's load starts."""

    def get(self, url: str, *, max_bytes: int = 0, follow_redirects: bool = True) -> Response:
        """Returns the answer or raises a `Failure`. The body is read only if `max_bytes` is given."""

    def chain_of(self, origin: str) -> Chain:
        """Connects to an HTTPS origin without sending a request, and returns its chain or raises a `Failure`."""

    def final_url(self) -> str:
        """Waits until the page has loaded, and returns the address at which its redirects ended."""


@dataclass(frozen=True, slots=True)
class ServedLoad:
    """What a load without a browser has seen."""

    response: Response
    chains: Mapping[str, Chain]
    """The chain of each HTTPS origin that the load connected to."""


class BrowserTab(Protocol):
    """The DevTools session of the tab that loads the page. Its Network and Page events are switched on."""

    main_frame: str

    def on(self, event: str, handler: Callable[[dict[str, Any]], None]) -> None: ...

    async def attempt(self, method: str, **parameters: Any) -> dict[str, Any] | None:
        """Sends a DevTools command, and returns None if the browser refuses it."""

    async def evaluate_isolated(self, script: str, frame: str | None = None) -> Any:
        """Returns the JSON value of an expression that the page's scripts cannot tamper with, or None if it throws.

        It runs in the main frame, or in the one with this id.
        """


@dataclass(frozen=True, kw_only=True)
class Gatherer(Generic[Part]):
    """Adds one part to the capture. The part is JSON data, typed by a TypedDict, and is stored as it is."""

    name: str
    """The part's key in stored captures. A part whose shape changes needs a new name."""
    beside: Callable[[SideClient], Part | None] | None = None
    """Runs on a thread of its own during either kind of load, unless the load is served and `served` is given."""
    wait_seconds: float = 0.1
    """How long a finished load waits for `beside`."""
    served: Callable[[ServedLoad], Part | None] | None = None
    """Runs after a load without a browser."""
    rendered: Callable[[BrowserTab], Awaitable[ReadPart[Part]]] | None = None
    """Runs before the tab navigates, and returns a function that is called with each page that has settled."""
    is_optional: bool = False
    """Its metrics can do without the part, so a replay also runs them on captures whose load did not ask for it."""

    def __post_init__(self) -> None:
        is_taken = self.name.upper() in Need.__members__ or any(self.name == each.name for each in fields(Capture))
        if is_taken or not self.name.islower():
            raise ValueError(f"A gatherer needs a lower-case name that a capture does not use yet, not {self.name!r}")

    def part_of(self, capture: Capture) -> Part | None:
        """Returns None if this kind of load does not give the part, or if gathering it failed or took too long."""
        return cast("Part | None", capture.parts.get(self.name))
