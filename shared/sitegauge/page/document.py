"""Parses HTML as a browser does. Other modules reach the engine, turbohtml, through this one."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import cast

import turbohtml
from turbohtml import Doctype, Element, Node

from sitegauge.model.response import Response
from sitegauge.page.markup_limits import refuse_costly_markup, refuse_runaway_copies
from sitegauge.page.urls import resolve

__all__ = [
    "Document",
    "Element",
    "Node",
    "all_attributes",
    "attribute",
    "children_of",
    "collapse_space",
    "is_shadow_root",
    "spaced_text",
]

_HTML_SPACE = re.compile(r"[ \t\n\f\r]+")
_CHILDREN = turbohtml.XPath("$parents/*")
_JAVASCRIPT_TYPE = re.compile(r"|module|(?:text|application)/(?:x-)?(?:java|ecma|j)script[\d.]*")


class Document:
    def __init__(
        self, markup: bytes, url: str, charset: str | None = "utf-8", *, scripting: bool = True, again: bool = False
    ) -> None:
        """Parses the markup, or raises a `Failure` if it is past the limits.

        Without a known `charset`, the markup's own declaration or its bytes decide the encoding. With `scripting`,
        the content of `<noscript>` is text, as it is for nearly every visitor. `again` is for the `source` of a
        document that was accepted before: it is never refused, and its attributes know their lines, as elements do.
        """
        if not again:
            refuse_costly_markup(markup)
        # The engine hides closed shadow roots, and crashes on deeply nested ones, so they stay templates.
        options = {"scripting": scripting, "source_locations": again, "allow_declarative_shadow_roots": False}
        try:
            self.tree = turbohtml.parse(markup, encoding=charset, detect_encoding=True, **options)
        except LookupError:  # A browser ignores a charset that it does not know.
            self.tree = turbohtml.parse(markup, encoding=None, detect_encoding=True, **options)
        if not again:
            refuse_runaway_copies(self.tree, len(markup))
        self.url = url
        self.encoding = (self.tree.encoding or "utf-8").lower()
        """The page's encoding, by its name in the Encoding Standard. A style sheet that names none has the same."""
        self.template_contents = {template: template[0].extract() for template in self._templates()}
        """The content of each `<template>`. As in a browser, it is no part of `tree`."""
        self._markup = markup

    @classmethod
    def served(cls, response: Response, *, scripting: bool = True) -> "Document":
        """Parses the body of a response, in the encoding that a browser would choose for it."""
        return cls(response.body, response.url, response.headers.charset, scripting=scripting)

    @cached_property
    def source(self) -> bytes:
        """The markup as it was written, in UTF-8."""
        if self.encoding == "utf-8" or (self.encoding == "windows-1252" and self._markup.isascii()):
            return self._markup
        import turbohtml.detect  # noqa: F401  # It registers the codecs that are named "whatwg-*".

        utf8 = self._markup.decode(f"whatwg-{self.encoding}").encode()
        return self._markup if utf8 == self._markup else utf8

    def select(self, selector: str) -> list[Element]:
        """Returns the matching elements of the document, then those of its shadow roots.

        Raises ValueError if the selector is not valid CSS.
        """
        return [element for root in self._roots for element in root.select(selector)]

    def elements(self, tags: Sequence[str]) -> list[Element]:
        """Returns what `select` would for a list of tags, several times as fast."""
        return [element for root in self._roots for element in root.iter_elements(tags)]

    def xpath(self, expression: str) -> list[str]:
        """Returns the text of each match, with its white space collapsed. Raises ValueError for a wrong expression."""
        try:
            found = (self.tree.root or self.tree).xpath(expression)
        except TypeError as error:  # An example is count(1).
            raise ValueError(str(error)) from None
        return [collapse_space(_match_text(match)) for match in (found if isinstance(found, list) else [found])]

    def serialize(self) -> bytes:
        """Writes the document and its shadow roots back as markup, in UTF-8 and in the parser's own spelling."""
        return b"".join(piece.encode(errors="replace") for root in self._roots for piece in root.serialize_iter())

    def resolve(self, reference: str) -> str | None:
        """Returns the absolute URL that a reference on this page stands for, or None if it is not valid."""
        return resolve(self.base_url, reference)

    @cached_property
    def base_url(self) -> str:
        base = self.tree.select_one("base[href]")
        return (base and resolve(self.url, attribute(base, "href"))) or self.url

    @property
    def doctype(self) -> Doctype | None:
        return next((node for node in self.tree if isinstance(node, Doctype)), None)

    @property
    def language(self) -> str:
        """The `lang` attribute of `<html>`, which may be empty."""
        return attribute(self.tree.root, "lang").strip() if self.tree.root else ""

    @cached_property
    def title(self) -> str | None:
        title = self.tree.select_one("title:not(svg title)")
        return collapse_space(title.text) if title else None

    @cached_property
    def style_attributes(self) -> list[str]:
        return [style for element in self.select("[style]") if (style := element.attr("style"))]

    @cached_property
    def scripts(self) -> list[Element]:
        """The `<script>` elements that a current browser runs: no JSON, templates or `nomodule` fallbacks."""
        return [
            script
            for script in self.select("script:not([nomodule])")
            if _JAVASCRIPT_TYPE.fullmatch(attribute(script, "type").strip().lower())
        ]

    def _templates(self) -> list[Element]:
        """Returns the templates of HTML. In SVG and MathML, an element of that name is nothing special."""
        return [found for found in self.tree.select("template") if found.namespace is turbohtml.Namespace.HTML]

    @cached_property
    def _roots(self) -> list[Node]:
        """The document and its shadow roots. What any other template holds is inert."""
        roots: list[Node] = [self.tree]
        for root in roots if self.template_contents else ():
            templates = filter(is_shadow_root, root.select("template"))
            roots += [self.template_contents[template] for template in templates if template in self.template_contents]
        return roots


def attribute(element: Element, name: str) -> str:
    """Returns the value of an attribute, or an empty string if the element does not have it."""
    return element.attr(name) or ""


def all_attributes(element: Element) -> dict[str, str]:
    """Returns each attribute as it was written. The engine's own `attrs` gives lists for `class`, `rel` and others."""
    return {name: attribute(element, name) for name in element.attrs}


def children_of(parents: list[Element], root: Node) -> list[Element]:
    """Returns the child elements of all these elements under `root`, with one call of the engine."""
    return cast("list[Element]", _CHILDREN(root, parents=parents))


def is_shadow_root(template: Element) -> bool:
    return template.attr("shadowrootmode") is not None


def spaced_text(node: Node) -> str:
    """Returns the text inside a node, with a space wherever a tag stood."""
    return " ".join(node.strings)


def collapse_space(text: str) -> str:
    return _HTML_SPACE.sub(" ", text).strip(" ")


def _match_text(match: Node | str | float | bool) -> str:
    if isinstance(match, Node):
        return match.text
    if isinstance(match, bool):
        return str(match).lower()
    return f"{match:.15g}" if isinstance(match, float) else match
