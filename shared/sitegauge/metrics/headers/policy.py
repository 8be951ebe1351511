"""Reads Content Security Policies as Chromium reads them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from sitegauge.metrics.headers.served_page import served_document
from sitegauge.page.document import attribute
from sitegauge.page.page import Page

_KNOWN_DIRECTIVES = frozenset(
    """base-uri block-all-mixed-content child-src connect-src default-src fenced-frame-src font-src form-action
    frame-ancestors frame-src img-src manifest-src media-src object-src report-to report-uri require-trusted-types-for
    sandbox script-src script-src-attr script-src-elem style-src style-src-attr style-src-elem trusted-types
    upgrade-insecure-requests worker-src""".split()
)
_HEADER_ONLY = frozenset({"frame-ancestors", "report-uri", "sandbox"})

_WORD = re.compile(r"[^ \t\n\f\r]+")
_VISIBLE_ASCII = re.compile(r"[!-~]+")
_NONCE_OR_HASH = re.compile(r"'(?:nonce|sha-?(?:256|384|512))-[a-z0-9+/_-]+={0,2}'")
# A whole scheme, or the host `*` with any port and path: whoever owns a server can meet these.
_ANY_HOST = re.compile(r"https?:|(?:https?://)?\*(?::(?:\d+|\*))?(?:/.*)?")


@dataclass(frozen=True, slots=True)
class Policy:
    directives: Mapping[str, tuple[str, ...]]
    """The directives that take effect, with their sources, all in lower case."""

    def sources(self, directive: str) -> tuple[str, ...] | None:
        """Returns the sources that govern a `-src` directive after its fallbacks, or None if all is allowed."""
        chain = (directive, directive.removesuffix("-elem").removesuffix("-attr"), "default-src")
        return next((self.directives[name] for name in chain if name in self.directives), None)

    def allows_inline(self, directive: str) -> bool:
        """Tells whether inline code runs. A nonce, a hash or 'strict-dynamic' switches 'unsafe-inline' off."""
        sources = self.sources(directive)
        if sources is None:
            return True
        is_dynamic = directive.startswith("script") and "'strict-dynamic'" in sources
        return "'unsafe-inline'" in sources and not is_dynamic and not any(map(_NONCE_OR_HASH.fullmatch, sources))

    def allows_any_host(self, directive: str) -> bool:
        sources = self.sources(directive)
        return sources is None or has_any_host(sources)

    def allows_keyword(self, directive: str, keyword: str) -> bool:
        sources = self.sources(directive)
        return sources is None or keyword in sources

    @property
    def runs_scripts(self) -> bool:
        return "allow-scripts" in self.directives.get("sandbox", ("allow-scripts",))

    @property
    def trusts_script_addresses(self) -> bool:
        """Tells whether hosts and schemes count. With 'strict-dynamic', they are only there for old browsers."""
        return "'strict-dynamic'" not in (self.sources("script-src-elem") or ())

    @property
    def denies_by_default(self) -> bool:
        return self.directives.get("default-src") in ((), ("'none'",))


def has_any_host(sources: tuple[str, ...]) -> bool:
    return any(map(_ANY_HOST.fullmatch, sources))


def parse_policies(text: str, *, in_meta: bool = False) -> list[Policy]:
    """Splits policies at commas. The first of a repeated directive counts; one with a stray character is lost."""
    policies = []
    for written in text.split(","):
        directives: dict[str, tuple[str, ...]] = {}
        seen = set(_HEADER_ONLY if in_meta else ())
        for words in filter(None, map(_WORD.findall, written.split(";"))):
            name = words[0].lower()
            if name in _KNOWN_DIRECTIVES and name not in seen and all(map(_VISIBLE_ASCII.fullmatch, words)):
                directives[name] = tuple(source.lower() for source in words[1:])
            seen.add(name)
        if directives:
            policies.append(Policy(directives))
    return policies


def enforced_policies(page: Page) -> list[Policy]:
    """Returns the page's policies. A browser enforces each of them, so the page may do only what all allow."""
    headers, document = page.capture.response.headers, served_document(page)
    policies = [policy for value in headers.all("content-security-policy") for policy in parse_policies(value)]
    for meta in document.tree.select('head meta[http-equiv="content-security-policy" i]') if document else ():
        policies += parse_policies(attribute(meta, "content"), in_meta=True)
    return policies
