"""Defines the value of the `content` metric."""

import re
from typing import Literal

from typing_extensions import TypedDict

from sitegauge.model.secrets.redaction import REDACTED, mask_parameters

Kind = Literal["crash", "database", "maintenance", "not-found", "default", "listing", "parked", "suspended", "blank"]

_MAX_QUOTE_LENGTH = 300
_CREDENTIALS = re.compile(r"(?<=://)[^\s/@]+(?=@)|(?:(?<=password=)|(?<=pwd=))[^\s;&'\"]+", re.I)


class Sign(TypedDict):
    """What makes a page look like an error page."""

    kind: Kind
    text: str
    conclusive: bool
    """If false, a real page could look like this too, and only the site's earlier days can tell."""


class LeakedError(TypedDict):
    name: str
    """The platform, and the file or the exception. It stays the same from day to day."""
    text: str


class ContentValue(TypedDict):
    characters: int
    links: int
    own_links: int
    media: int
    needs_scripts: bool
    title: str
    address: str
    redirected: bool
    login_page: bool
    error_sign: Sign | None
    leaked_errors: list[LeakedError]
    leaked_errors_left_out: int
    description: str
    heading: str
    blocks: list[str]
    """Paragraphs and other lines of text, without menus and feeds. A long one is cut between its sentences."""
    has_all_blocks: bool


def quote(text: str) -> str:
    """Makes a site's text fit to be stored. It cuts between words, since half a secret could not be masked later."""
    text = " ".join(text.split())
    if len(text) > _MAX_QUOTE_LENGTH:
        whole_words, _, _ = text[:_MAX_QUOTE_LENGTH].rpartition(" ")
        text = f"{whole_words}…"
    return mask_parameters(_CREDENTIALS.sub(REDACTED, text))
