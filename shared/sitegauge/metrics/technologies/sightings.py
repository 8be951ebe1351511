"""Looks for every pattern in a page, and keeps the matches that are evidence."""

import re
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from sitegauge.metrics.technologies.categories import LIBRARIES, PLATFORMS, SERVICES
from sitegauge.metrics.technologies.code import Code, css_without_comments
from sitegauge.metrics.technologies.definitions import TEXT_CONTENT
from sitegauge.metrics.technologies.patterns import Pattern, Signal
from sitegauge.metrics.technologies.ruleset import Ruleset
from sitegauge.metrics.technologies.runtime import answered_patterns
from sitegauge.metrics.technologies.search import MAX_TRIES, REACH, Match, matches
from sitegauge.page.document import attribute
from sitegauge.page.page import Page, View
from sitegauge.page.urls import host_of, is_web_url, origin_of, resolve, site_of

# In markup that a parser wrote, these are the only places where a "<" does not open an element of the page.
# The banner that opens a drawing is kept, since it is all that tells whose icon that is.
_NOT_ELEMENTS = re.compile(
    rb"(<svg\s[^<>]*+><!--![^<>]*+>)|<!--.*?(?:-->|\Z)"
    rb"|(<(script|style|xmp|template(?! shadowrootmode))\b[^>]*+>?).*?(?=</\3>|\Z)",
    re.S,
)
_QUOTED_TAG = re.compile(r"<(?!/?script)[a-z!/]", re.I)  # in a script, it is only a string
_EMBED = re.compile(rb"""<(a|img|iframe|source|video|audio|embed)\s[^<>]*?(?:href|src|srcset)="([^" ]*)""")
_ADDRESS_IN_QUERY = re.compile(r"(?<==)https?(?::|%3A)[^&]*", re.I)
_LINKED = "link[href]:is([rel~=stylesheet i], [rel~=modulepreload i], [rel~=preload i]:not([as=image]))"
# Images and frames are left out: anyone may embed them from anywhere.
_LOADED_TYPES = {"script", "stylesheet", "font", "fetch", "xhr", "ping", "websocket", "eventsource"}
# A policy lists what a page may load, not what it does.
_POLICY_HEADERS = ("content-security-policy", "permissions-policy", "feature-policy", "access-control-allow")


class Sighting(NamedTuple):
    """One place where a pattern matched, which is evidence of its technology."""

    pattern: Pattern
    signal: Signal
    resource: str
    excerpt: str
    version: str


def find_sightings(page: Page, rules: Ruleset) -> list[Sighting]:
    found = list(_Inspection(page, rules).sightings())
    words = {word for each in found if each.pattern.unless for word in each.pattern.unless.split("|")}
    seen = {word for word in words if any(word in each.excerpt and not each.pattern.unless for each in found)}
    found = [each for each in found if seen.isdisjoint(each.pattern.unless.split("|"))]
    told = {each.pattern.technology for each in found if each.version and not each.pattern.is_beside_ours}
    return [
        each._replace(version="") if each.pattern.is_beside_ours and each.pattern.technology in told else each
        for each in found
    ]


def sighting_inputs(page: Page, rules: Ruleset) -> object:
    """Returns all that the sightings follow from. Headers that no rule reads, such as the date, are not part of it."""
    capture, rendering = page.capture, page.capture.rendering
    headers = [(name, value) for name, value in capture.response.headers if name.lower() in rules.by_key("header")]
    sheets = [(sheet.url, sheet.text) for sheet in capture.sheets]
    in_browser = rendering and (rendering.requests, rendering.probes.get("technologies"))
    return rules.digest, page.markup_inputs, headers, _cookie_names(page), sheets, capture.scripts, in_browser


def _cookie_names(page: Page) -> list[str]:
    names = [cookie.partition("=")[0] for cookie in page.capture.response.headers.all("set-cookie")]
    return list(dict.fromkeys([*names, *(page.capture.rendering.cookie_names if page.capture.rendering else ())]))


class _Inspection:
    """Searches each part of one page for the patterns of a rule set."""

    def __init__(self, page: Page, rules: Ruleset) -> None:
        self.page = page
        self.rules = rules
        rendering = page.capture.rendering
        # A script may have removed itself, or a meta tag, by the time the page settles.
        self.documents = (page.document, page.served) if rendering else (page.document,)
        self.requests = [request for request in rendering.requests if request.in_main_frame] if rendering else []
        elements = [(document, node) for document in self.documents for node in document.scripts]
        inline = dict.fromkeys(node.text for _, node in elements if "src" not in node.attrs)
        self.inline = [Code(text, None) for text in inline]
        self.files = [Code(script.text, script.url) for script in page.capture.scripts]
        self.script_urls = _web_urls(
            *(document.resolve(source) for document, node in elements if (source := node.attr("src"))),
            *(code.url for code in self.files),
            *(request.url for request in self.requests if request.type == "script"),
        )

    def sightings(self) -> Iterator[Sighting]:
        loads = list(self._loads())
        yield from self._named_values()
        yield from self._runtime()
        yield from self._scripts(loads)
        yield from self._markup()
        for sheet in self.page.capture.sheets if self.rules.patterns["css"] else ():
            yield from self._search("css", css_without_comments(sheet.text), sheet.url or self.page.url)
        yield from loads
        yield from self._script_urls()
        for url in _web_urls(*(request.url for request in self.requests if request.type in ("xhr", "fetch"))):
            yield from self._in_address("request", host_of(url), url)
        yield from self._in_address("url", self.page.url, self.page.url)

    def _named_values(self) -> Iterator[Sighting]:
        for name, value in self.page.capture.response.headers:
            if not name.startswith(_POLICY_HEADERS):
                yield from self._read_named("header", name, value)

        cookies = self.rules.by_key("cookie")
        wildcards = [key for key in cookies if "*" in key]
        for name in _cookie_names(self.page):
            for key in dict.fromkeys([name.lower(), *(key for key in wildcards if fnmatchcase(name.lower(), key))]):
                yield from self._read("cookie", cookies.get(key, ()), name, "")

        metas = (node for document in self.documents for node in document.select("meta"))
        pairs = ((attribute(meta, "name") or attribute(meta, "property"), attribute(meta, "content")) for meta in metas)
        for name, content in dict.fromkeys(pairs):
            yield from self._read_named("meta", name, content)

    def _read_named(self, signal: Signal, name: str, value: str) -> Iterator[Sighting]:
        return self._read(signal, self.rules.reading(signal, name.lower(), value), name, value)

    def _runtime(self) -> Iterator[Sighting]:
        rendering = self.page.capture.rendering
        for signal, pattern, value in answered_patterns(rendering and rendering.probes.get("technologies"), self.rules):
            # A pattern that only picks out a version is content with an object that has none.
            found = list(self._read(signal, [pattern], pattern.key, value))
            if not found and not value and next(matches(pattern, b"true"), None):
                found = [Sighting(pattern, signal, self.page.url, pattern.key, "")]
            yield from found

    def _scripts(self, loads: list[Sighting]) -> Iterator[Sighting]:
        # A service's script shows that service, not the libraries that its makers use.
        services = {load.resource: load.pattern.technology for load in loads if self._is_in(SERVICES, load.pattern)}
        for code in (*self.files, *self.inline):
            for pattern, version, text in self._once_for_script("script", code, partial(self._search_script, code)):
                if code.url not in services or services[code.url] == pattern.technology:
                    yield Sighting(pattern, "script", code.url or self.page.url, text, version)

    def _search_script(self, code: Code) -> list[tuple[Pattern, str, str]]:
        """Returns each pattern that matches, with the version and the text that it found."""
        found = []
        for pattern, spans in self.rules.searching("script").candidates(code.text):
            # A bundle may hold two copies of a library, so a pattern that reads a version goes on.
            by_version: dict[str, str] = {}
            for match in islice(matches(pattern, code.text, spans), None if pattern.version else 1):
                by_version.setdefault(code.version_in(match.constant) if match.constant else match.version, match.text)
            found += [(pattern, version, text) for version, text in by_version.items()]
        return found

    def _once_for_script(self, name: str, code: Code, compute: Callable[[], View]) -> View:
        return self.page.once_for_text(name, code.source, compute, lambda: self.rules.digest)

    def _markup(self) -> Iterator[Sighting]:
        rendering = self.page.capture.rendering
        whole = rendering.dom.encode(errors="replace") if rendering else self.page.document.serialize()
        elements = cache(lambda: _NOT_ELEMENTS.sub(lambda skipped: skipped[1] or skipped[2] or b"", whole))
        for pattern, spans in self.rules.searching("dom", "html").candidates(whole):
            if pattern.selector:
                yield from islice(self._select(pattern), 1)
            elif any(matches(pattern, whole, spans)):  # nearly all stop here, before the slower look
                found = (match for match in matches(pattern, elements()) if self._is_markup(pattern, elements(), match))
                for match in islice(found, 1):
                    yield Sighting(pattern, "html", self.page.url, match.text, match.version)
        for code in self.inline:
            in_script = self._search("html", b"<script>%b</script>" % code.text, self.page.url)
            yield from (found for found in in_script if not _QUOTED_TAG.search(found.excerpt))

    def _select(self, pattern: Pattern) -> Iterator[Sighting]:
        reads_text = pattern.key == TEXT_CONTENT
        # Elements nest, so reading the text of them all would be quadratic.
        for node in self.page.document.select(pattern.selector)[: MAX_TRIES if reads_text else None]:
            if pattern.key and not reads_text and pattern.key not in node.attrs:
                continue
            value = node.text if reads_text else pattern.key and attribute(node, pattern.key)
            for found in self._read("dom", [pattern], pattern.selector, value):
                address = attribute(node, "src") or attribute(node, "href")
                if node.tag in ("link", "script") or not self._is_borrowed(pattern, address, is_link=node.tag == "a"):
                    yield found

    def _is_markup(self, pattern: Pattern, markup: bytes, match: Match) -> bool:
        """Tells whether a match is more than words in the text, or the address of something on another site."""
        before = markup[max(match.start - REACH, 0) : match.start + 1]
        if before.rfind(b"<") <= before.rfind(b">", 0, -1):
            return "<" in match.text
        tag_start = match.start + 1 - len(before) + before.rfind(b"<")
        embed = _EMBED.match(markup, tag_start, tag_start + REACH)
        return not (embed and self._is_borrowed(pattern, embed[2].decode(errors="replace"), is_link=embed[1] == b"a"))

    def _loads(self) -> Iterator[Sighting]:
        document = self.page.document
        urls = _web_urls(
            *self.script_urls,
            *(document.resolve(attribute(node, "href")) for node in document.select(_LINKED)),
            *(sheet.url for sheet in self.page.capture.sheets),
            *(request.url for request in self.requests if request.type in _LOADED_TYPES),
            *(resolve(self.page.url, address) for code in self.inline for address in code.injected_addresses()),
        )
        for url in urls:
            yield from self._search("load", url.encode(), url)
            path = url.removeprefix(origin_of(url))
            yield from (found for found in self._search("load", path.encode(), url) if self._is_own(url))

    def _script_urls(self) -> Iterator[Sighting]:
        files = {code.url: code for code in self.files}
        for url in self.script_urls:
            yield from self._in_address("script-url", url, url, files.get(url))

    def _in_address(self, signal: Signal, address: str, url: str, code: Code | None = None) -> Iterator[Sighting]:
        """Searches a URL, or its host alone."""
        text = _ADDRESS_IN_QUERY.sub("", address).encode()
        for pattern, spans in self.rules.searching(signal).candidates(text):
            host = host_of(url)
            host_end = text.find(host.encode()) + len(host)
            for match in matches(pattern, text, spans):
                # A pattern for a file may begin with "anything", and so take in the host.
                if match.start >= host_end or (
                    match.end > host_end and (self._is_in(LIBRARIES, pattern) or any(matches(pattern, text[host_end:])))
                ):
                    is_evidence = signal == "url" or self._bears_out(pattern, url, code, match)
                else:
                    is_evidence = _names_site(host, host_end, match)
                if is_evidence:
                    yield Sighting(pattern, signal, url, match.text, match.version)
                    break

    def _bears_out(self, pattern: Pattern, url: str, code: Code | None, match: Match) -> bool:
        """Tells whether a match in a path is more than a name. A library's file must at least mention the library."""
        name = pattern.technology
        if self._is_in(LIBRARIES, pattern) and not (
            code and self._once_for_script(f"script names {name}", code, partial(code.names, name))
        ):
            return False
        # Bundlers name chunks after anything, such as an editor's support for a platform's templates.
        path, word = url.partition("?")[0], match.text.lstrip("/_")
        if self._is_in(PLATFORMS, pattern) and word.isalpha() and path.rfind("/") <= match.start < len(path):
            return False
        return not self._is_borrowed(pattern, url)

    def _read(self, signal: Signal, patterns: Iterable[Pattern], name: str, value: str) -> Iterator[Sighting]:
        for pattern in patterns:
            for match in islice(matches(pattern, value.encode(errors="replace")), 1):
                excerpt = f"{name}: {match.text}" if match.text else name
                yield Sighting(pattern, signal, self.page.url, excerpt, match.version)

    def _search(self, signal: Signal, text: bytes, resource: str) -> Iterator[Sighting]:
        for pattern, spans in self.rules.searching(signal).candidates(text):
            for match in islice(matches(pattern, text, spans), 1):
                yield Sighting(pattern, signal, resource, match.text, match.version)

    def _is_in(self, categories: frozenset[str], pattern: Pattern) -> bool:
        return not categories.isdisjoint(self.rules.rules[pattern.technology].categories)

    def _is_borrowed(self, pattern: Pattern, reference: str, *, is_link: bool = False) -> bool:
        """Tells whether the evidence is a mere link to another site, or a file that shows what that site runs on."""
        url = (is_link or self._is_in(PLATFORMS, pattern)) and self.page.document.resolve(reference)
        return bool(url and is_web_url(url) and not self._is_own(url))

    def _is_own(self, url: str) -> bool:
        host, own = host_of(url), host_of(self.page.url)
        return host == own or site_of(host) == site_of(own)


def _names_site(host: str, host_end: int, match: Match) -> bool:
    """Tells whether a match holds the whole name that a site registered, or else the ending that a provider gives out.

    Anybody may call a subdomain `acme`, or register `not-acme.com`.
    """
    site = site_of(host)
    name_start = host_end - len(site)
    name_end = name_start + len(site.partition(".")[0])
    if match.start <= name_start:
        return match.end >= name_end
    return match.end >= host_end and "." in site[max(match.start - name_start - 1, 0) :][:2]


def _web_urls(*urls: str | None) -> list[str]:
    """Returns the web addresses sorted, because the order in which a browser asks for them differs between loads."""
    return sorted({url for url in urls if url and is_web_url(url)})
