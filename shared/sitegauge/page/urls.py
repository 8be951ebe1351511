"""Joins and groups URLs as a browser does."""

from functools import cache, lru_cache
from typing import Any

from ada_url import join_url


def resolve(base: str, reference: str) -> str | None:
    """Joins a reference to its base, or returns None if the result is not a valid URL."""
    try:
        return join_url(base, reference)
    except ValueError:
        return None


def is_web_url(url: str) -> bool:
    return url.startswith(("http://", "https://"))


def without_fragment(url: str) -> str:
    return url.partition("#")[0]


def is_route(url: str) -> bool:
    """Tells whether the fragment names a page of an app, and not a place on a page."""
    return url.partition("#")[2].startswith(("/", "!"))


def page_address(url: str) -> str:
    return url if is_route(url) else without_fragment(url)


# These take normalised http(s) URLs, whose shape is fixed, and so need no parser.
def origin_of(url: str) -> str:
    scheme, _, authority, *_ = url.split("/", 3)
    return f"{scheme}//{authority.rpartition('@')[2]}"


def path_of(url: str) -> str:
    """Returns the path of a URL together with its query."""
    return url[url.index("/", len("https://")) :]


def host_of(url: str) -> str:
    authority = url.split("/", 3)[2].rpartition("@")[2]
    return authority if authority.endswith("]") else authority.rsplit(":", 1)[0]


@lru_cache(maxsize=4096)
def site_of(host: str) -> str:
    """Returns the registrable domain, such as `example.co.uk`. An IP address or a name without a dot is its own."""
    if "." not in host or host.rpartition(".")[2].isdigit():
        return host
    return _public_suffixes().privatesuffix(host) or host


@cache
def _public_suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()
