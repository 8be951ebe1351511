"""The certificates of the host that was asked for, and of the host on which the page ended."""

from collections.abc import Mapping
from contextlib import suppress
from typing import TypedDict

from sitegauge.model.failure import Failure
from sitegauge.model.gatherer import Chain, Gatherer, ServedLoad, SideClient
from sitegauge.page.urls import origin_of

_MAX_CHAIN_LENGTH = 8


class SentChain(TypedDict):
    """What one server sent in its handshake."""

    pems: list[str]
    lacks_intermediate: bool | None


class Certificates(TypedDict):
    by_origin: dict[str, SentChain]


def _part(chains: Mapping[str, Chain]) -> Certificates:
    return {
        "by_origin": {
            origin: {"pems": list(chain.pems[:_MAX_CHAIN_LENGTH]), "lacks_intermediate": chain.lacks_intermediate}
            for origin, chain in chains.items()
        }
    }


def _of_served_load(load: ServedLoad) -> Certificates:
    first = load.response.redirects[0].url if load.response.redirects else load.response.url
    ends = (origin_of(first), origin_of(load.response.url))
    return _part({origin: load.chains[origin] for origin in ends if origin in load.chains})


def _shake_hands(client: SideClient) -> Certificates:
    """Connects by itself, since Chromium shows the chain that it has completed and not the one that was sent."""
    chains: dict[str, Chain] = {}

    def read(origin: str) -> None:
        if origin.startswith("https:") and origin not in chains:
            with suppress(Failure):
                chains[origin] = client.chain_of(origin)

    read(origin_of(client.url))
    read(origin_of(client.final_url()))
    return _part(chains)


CERTIFICATES = Gatherer(name="certificates", served=_of_served_load, beside=_shake_hands, wait_seconds=1.5)
