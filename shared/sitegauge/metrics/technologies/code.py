"""Finds versions and addresses in JavaScript and CSS without parsing either. Every pattern here is linear."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from sitegauge.metrics.technologies.regexes import VERSION

# Strings hold comment marks too: "*/*", "https://", `${path}/*`. Telling them apart for certain takes a parser, and
# one slip would hide the rest of a minified file. So a mark counts only where people and minifiers put comments:
_COMMENT = re.compile(
    rb"""/ (?: (?<![^\s;]/)                        # after a space, a statement or nothing,
             | (?<=[,(){}=]/) (?=[*/][\s!*@]) )    # or after other punctuation and before a space or a banner's mark.
           (?: \* (?s:.*?) (?:\*/|(?P<unclosed>\Z))
             | (?<![^\n]/) / .*                    # A whole line,
             | / .{0,500}+ $ )                     # or the end of a line that is not minified.
    """,
    re.X | re.M,
)
_CSS_COMMENT = re.compile(rb"/\*.*?(?:\*/|\Z)", re.S)
_STRING = re.compile(rb""""(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?|`(?:[^`\\]++|\\.)*+`?""", re.S)
_ADDRESS = re.compile(rb"(?:https?:)?//[\w.-]+\.[a-z]{2,}(?:/[!-~]*)?")
_VERSION_ASSIGNED = re.compile(rf"""= ?["'`](\d+\.\d+\.{VERSION})["'` ]""".encode())
_LAST_NAME = re.compile(rb"(?<![\w$.])([\w$]+) ?\Z")
_MAX_NAME = 40


class Code:
    """A script without its comments."""

    def __init__(self, text: str, url: str | None) -> None:
        self.url = url
        self.source = text

    @cached_property
    def text(self) -> bytes:
        return _COMMENT.sub(_blank, self.source.removeprefix("\ufeff").encode(errors="replace"))

    def version_in(self, variable: str) -> str:
        """Reads a variable's version. Minifiers reuse names, so one that is given two versions has none."""
        versions = self._versions_by_variable.get(variable.encode(), ())
        return next(iter(versions)).decode() if len(versions) == 1 else ""

    def names(self, technology: str) -> bool:
        words = set(re.findall(rb"[a-z]{3,}", technology.lower().removesuffix("js").encode()))
        return all(word in self._lowered for word in words)

    def injected_addresses(self) -> Iterator[str]:
        """Finds the URLs in a snippet that adds a script. Without a browser, nothing else shows them."""
        if b"createElement" in self.text and b"createElement" in _STRING.sub(b"", self.text):
            for string in _STRING.finditer(self.text):
                if address := _ADDRESS.fullmatch(string[0][1:-1].replace(b"\\/", b"/")):
                    yield address[0].decode()

    @cached_property
    def _lowered(self) -> bytes:
        return self.text.lower()

    @cached_property
    def _versions_by_variable(self) -> dict[bytes, set[bytes]]:
        versions = defaultdict(set)
        for assigned in _VERSION_ASSIGNED.finditer(self.text):
            if name := _LAST_NAME.search(self.text, max(assigned.start() - _MAX_NAME, 0), assigned.start()):
                versions[name[1]].add(assigned[1])
        return versions


def css_without_comments(text: str) -> bytes:
    return _CSS_COMMENT.sub(b" ", text.encode(errors="replace"))


def _blank(comment: re.Match[bytes]) -> bytes:
    return b" " if comment["unclosed"] is None else comment[0]
