"""Finds everything that a page refers to, wherever a browser would, and the anchors that it offers."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from sitegauge.checking.extraction.style_urls import style_urls
from sitegauge.page.document import Document, Element, attribute
from sitegauge.page.refresh import parse_refresh
from sitegauge.page.signals import ROBOTS_META_NAMES

SKIP_CLASS = "scrab-skip"

Kind = Literal["link", "image", "script", "style sheet", "file", "canonical", "hreflang", "refresh", "sitemap entry"]

_SOURCES: dict[str, dict[str, Kind]] = {
    "img": {"src": "image", "srcset": "image"},
    "source": {"src": "file", "srcset": "image"},
    "video": {"src": "file", "poster": "image"},
    "audio": {"src": "file"},
    "track": {"src": "file"},
    "embed": {"src": "file"},
    "object": {"data": "file"},
    "iframe": {"src": "link"},
    "frame": {"src": "link"},
    "area": {"href": "link"},
    "input": {"src": "image"},
    "script": {"src": "script"},
    "image": {"href": "image", "xlink:href": "image"},
    "use": {"href": "image", "xlink:href": "image"},
}
# Scripts that load lazily take the address from these, and leave `src` out or fill it with a placeholder.
_LAZY_ATTRIBUTES = ("data-src", "data-srcset", "data-lazy-src", "data-lazy-srcset", "data-lazy", "data-original")
_LAZY_ELEMENTS: dict[str, Kind] = {"img": "image", "source": "file", "video": "file", "audio": "file", "iframe": "link"}
_NOT_YET_AN_ADDRESS = re.compile(r"[{}]|^/?holder\.js/")
_REFERRING_ELEMENTS = ("link", "meta", "style", *_SOURCES)
_STYLED = '[style*="("]:is([style*="url(" i], [style*="image-set(" i])'
_RELATIONS: dict[str, Kind] = {
    "stylesheet": "style sheet",
    "canonical": "canonical",
    "icon": "image",
    "apple-touch-icon": "image",
    "modulepreload": "script",
    "alternate": "hreflang",
}
_PRELOADS: dict[str | None, Kind] = {"image": "image", "script": "script", "style": "style sheet"}
# These name a host to warm up, an endpoint for POST requests or a vocabulary: nothing that a GET could test.
_NOT_FETCHED = frozenset(
    "preconnect dns-prefetch pingback webmention hub profile micropub authorization_endpoint token_endpoint "
    "openid.server openid2.provider schema.dc schema.dcterms".split()
)
_SHARED_IMAGES = frozenset({"og:image", "og:image:url", "og:image:secure_url", "twitter:image"})
# A URL runs to the next space, commas and all. If it does not end in a comma, descriptors follow up to the next one.
_SRCSET_CANDIDATE = re.compile(r"[\s,]*+(\S*[^\s,])(?:,++|(?:[^,(]++|\([^)]*+\)?)*+)", re.A)


class Reference(NamedTuple):
    """One URL as a page, a style sheet or a sitemap writes it, and what it is used as."""

    written: str
    kind: Kind
    tag: str = ""
    attribute: str = ""
    """Empty for a reference in the text of a style sheet or a sitemap."""
    value: str = ""
    """The whole attribute, of which `written` may be a part."""


class Fault(NamedTuple):
    """A tag that should refer to something and does not."""

    rule: Literal["missing-attribute", "empty-attribute", "empty-script"]
    tag: str
    message: str

    @property
    def severity(self) -> Literal["error", "warning"]:
        """A visitor sees that an image has no source. The other faults do not show, or are even valid HTML."""
        return "error" if self.tag == "img" else "warning"


class PageReferences:
    """Reads a document once, and holds its anchors, its references and the faults of its markup."""

    def __init__(self, document: Document) -> None:
        self.anchors = read_anchors(document)
        self.links: list[str] = []
        """The distinct `href`s of `<a>`. Pages have so many that they stay plain strings."""
        self.references: list[Reference] = []
        """The references that are not in the `href` of an `<a>`."""
        self.faults: dict[Fault, set[tuple[int, int]]] = {}
        """Each fault, with the line and column of each tag that has it."""
        self.signal_tags: list[Element] = []
        """The elements that speak to search engines."""
        self.refreshes = False
        self._read_anchor_elements(document)
        for element in document.elements(_REFERRING_ELEMENTS):
            if not is_skipped(element):
                self._read_element(element)
        for element in document.select(_STYLED):
            if not is_skipped(element):
                self.references += sheet_references(attribute(element, "style"), element.tag, "style")

    def _read_anchor_elements(self, document: Document) -> None:
        elements = document.select(f"a:not([class~={SKIP_CLASS}])")
        hrefs = [element.attr("href") for element in elements]
        distinct = dict.fromkeys(hrefs)
        self.links = [href for href in distinct if href and not href.isspace()]
        if len(self.links) == len(distinct):
            return
        for element, href in zip(elements, hrefs, strict=True):
            if href and not href.isspace():
                continue
            if svg_href := element.attr("xlink:href"):
                self.references.append(Reference(svg_href, "link", "a", "xlink:href", svg_href))
            else:
                self._note_fault(element)

    def _read_element(self, element: Element) -> None:
        tag = element.tag
        if tag == "link":
            self._read_link(element)
        elif tag == "meta":
            self._read_meta(element)
        elif tag == "style":
            self.references += sheet_references(element.text)
        else:
            for name, kind in _SOURCES[tag].items():
                self._add(kind, tag, name, element.attr(name))
            if tag in _LAZY_ELEMENTS and attribute(element, "src").strip()[:5] in ("", "data:", "about"):
                self._read_lazy_sources(element)
            if tag in ("img", "script"):
                self._note_fault(element)

    def _read_lazy_sources(self, element: Element) -> None:
        for name in _LAZY_ATTRIBUTES:
            value = attribute(element, name)
            if ("." in value or "/" in value) and not _NOT_YET_AN_ADDRESS.search(value):
                self._add("image" if name.endswith("srcset") else _LAZY_ELEMENTS[element.tag], element.tag, name, value)

    def _read_link(self, link: Element) -> None:
        href, kind = link.attr("href"), _link_kind(link.attr("rel"), link.attr("as"))
        self._add("image", "link", "imagesrcset", link.attr("imagesrcset"))
        if not href or href.isspace():
            self._note_fault(link)
        elif kind == "canonical" or (kind == "hreflang" and link.attr("hreflang")):
            self.signal_tags.append(link)
            self._add(kind, "link", "href", href)
        elif kind:
            self._add("link" if kind == "hreflang" else kind, "link", "href", href)

    def _read_meta(self, meta: Element) -> None:
        if not (content := meta.attr("content")):
            return
        name = (meta.attr("property") or attribute(meta, "name")).strip().lower()
        if name in ROBOTS_META_NAMES:
            self.signal_tags.append(meta)
        elif name in _SHARED_IMAGES:
            self._add("image", "meta", "content", content)
        elif attribute(meta, "http-equiv").lower() == "refresh":
            refresh = parse_refresh(content)
            if refresh and refresh.reference:
                self.refreshes = True
                self.references.append(Reference(refresh.reference, "refresh", "meta", "content", content))

    def _add(self, kind: Kind, tag: str, name: str, value: str | None) -> None:
        if not value or value.isspace() or (tag == "use" and value.startswith("#")):
            return
        for written in srcset_urls(value) if name.endswith("srcset") else (value,):
            self.references.append(Reference(written, kind, tag, name, value))

    def _note_fault(self, element: Element) -> None:
        # The parser's copies of an unclosed <a> have the position of the original, and so count once.
        if (fault := _fault_of(element)) and (position := element.position):
            self.faults.setdefault(fault, set()).add(position)


@lru_cache(maxsize=256)
def _link_kind(rel: str | None, destination: str | None) -> Kind | None:
    relations = (rel or "").lower().split()
    if relations and _NOT_FETCHED.issuperset(relations):
        return None
    kinds = (kind for relation, kind in _RELATIONS.items() if relation in relations)
    return next(kinds, _PRELOADS.get(destination, "link"))


def read_anchors(document: Document) -> list[str]:
    """Returns the names that a URL's fragment can lead to."""
    ids = [element.attr("id") or "" for element in document.select("[id]")]
    return ids + [element.attr("name") or "" for element in document.select("a[name]")]


def is_skipped(element: Element) -> bool:
    """Tells whether the page's author asks that the element is not checked."""
    return element.has_class(SKIP_CLASS)


def srcset_urls(srcset: str) -> list[str]:
    return _SRCSET_CANDIDATE.findall(srcset.rstrip(" \t\n\f\r,"))


def sheet_references(css: str, tag: str = "", name: str = "") -> list[Reference]:
    """Returns the files that CSS asks for. If the CSS is in an attribute, `tag` and `name` say in which."""
    value = css if name else ""
    return [
        Reference(url, "style sheet" if imported else "image", tag, name, value) for url, imported in style_urls(css)
    ]


def _fault_of(element: Element) -> Fault | None:
    """Tells what is wrong with an `<a>`, `<link>`, `<img>` or `<script>` that refers to nothing."""
    tag = element.tag
    needed = "href" if tag in ("a", "link") else "src"
    if (value := element.attr(needed)) and value.strip():
        return None
    if tag == "script" and value is None and element.text.strip():
        return None
    if any(_is_filled_in_from(name, needed) and element.attr(name) for name in element.attrs):
        return None
    if value is not None:
        return Fault("empty-attribute", tag, f"<{tag}> has an empty {needed}")
    instead = ("name", "id", "xlink:href") if tag == "a" else ("srcset", "imagesrcset", "xlink:href", "href")
    if any(map(element.attr, instead)):
        return None
    if tag == "script":
        return Fault("empty-script", tag, "<script> has neither src nor content")
    return Fault("missing-attribute", tag, f"<{tag}> has no {needed}")


def _is_filled_in_from(name: str, needed: str) -> bool:
    """Whether a script takes the needed attribute from this one, as from `data-src`, `ng-href` or `:src`."""
    return name in _LAZY_ATTRIBUTES or name.endswith((f"-{needed}", f":{needed}"))
