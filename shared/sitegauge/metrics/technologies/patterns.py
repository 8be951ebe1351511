"""Defines a pattern, which is one thing to look for, and reads the notations in which rules write it."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from sitegauge.metrics.technologies.regexes import (
    MIN_LITERAL,
    VERSION,
    BrokenRuleError,
    LookAround,
    most_telling,
    translate,
)

Signal = Literal[
    "header",
    "cookie",
    "meta",
    "global",
    "property",
    "script",
    "dom",
    "html",
    "css",
    "load",
    "script-url",
    "request",
    "url",
    "implied",
]

ADDRESS_SIGNALS = ("script-url", "request", "url")
CONSTANT_GROUP = "constant"
HINT_CONFIDENCE = 25

_QUOTE = "[\"'`]"
_PLACEHOLDERS = {
    '"': _QUOTE,
    "<name>": r"[\w$]+",
    ";": r"[,;\r\n]",
    "}": r";?\s*\}",
    "<gap>": r"(?s:.{0,300}?)",
    "<version>": f"({VERSION})",
    "<constant>": rf"(?:{_QUOTE}(\d+\.{VERSION}){_QUOTE}|(?P<{CONSTANT_GROUP}>[\w$]+))",
    " ": r"\s*",
}
# A space between two words is part of a message. Any other space is one that minifiers drop.
_CODE_PART = re.compile(r'([";}]|<(?:name|gap|version|constant)>|(?<!\w) | (?!\w))')
_IN_ADDRESS = {"*": "[^/?]*", "<version>": f"({VERSION})"}
_ADDRESS_PART = re.compile(r"(\*|<version>)")
_GROUP_REFERENCE = re.compile(r"\\(\d)")


class Pattern(NamedTuple):
    """One thing to look for in a page. It is plain data, so that a pack's index is a list of these as JSON."""

    technology: str
    regex: str = ""
    """The expression in RE2's syntax. It is empty when being there is enough."""
    literals: Sequence[str] = ()
    key: str = ""
    """The header, cookie, meta name, chain of properties or attribute."""
    whole_words: bool = False
    """Whether a match may not begin or end within a word. Vetting a pack sets it."""
    version: str = ""
    """A template, in which `\\1` stands for the first group."""
    confidence: int = 100
    selector: str = ""
    is_hint: bool = False
    """Whether vetting found it too loose to be proof. All the hints in one signal count as one."""
    beside: str = ""
    """Words that the same text must also hold."""
    look_arounds: Sequence[LookAround] = ()
    is_exact: bool = False
    """Whether it is written in one of our own notations, which leave nothing to tighten."""
    unless: str = ""
    """Words, parted by `|`, that void its matches if the page has another match that holds one of them."""
    is_beside_ours: bool = False
    """Whether a pack adds it to a built-in rule. Its version then counts only if that rule reads none from the page."""


def split_tags(written: str) -> tuple[str, dict[str, str]]:
    """Parts `nginx\\;confidence:50` into the text and its tags."""
    if "\\;" not in written:
        return written, {}
    text, *tags = written.split("\\;")
    return text, {name: value for name, _, value in (tag.partition(":") for tag in tags)}


def confidence_of(tags: dict[str, str]) -> int:
    if "confidence" not in tags:
        return 100
    written = tags["confidence"].strip()
    if not written.isdecimal():
        raise BrokenRuleError(f"the confidence {written[:20]!r} is no whole number")
    return min(int(written), 100)


def regex_pattern(technology: str, written: str, key: str = "") -> Pattern:
    if not written:
        return Pattern(technology, key=key)
    source, tags = split_tags(written)
    if "<version>" in source:
        tags.setdefault("version", r"\1")
    regex, literals, look_arounds, groups = translate(source)
    # A reference to a group that does not exist becomes one to group 99, which is always empty.
    if version := tags.get("version", ""):
        version = _GROUP_REFERENCE.sub(lambda number: f"\\{groups.get(int(number[1]), 99):02}", version)
    return Pattern(
        technology,
        regex,
        literals,
        key,
        False,
        version,
        confidence_of(tags),
        beside=tags.get("with", ""),
        look_arounds=look_arounds,
        unless=tags.get("unless", ""),
    )


def code_pattern(technology: str, written: str) -> Pattern:
    """Makes a pattern for a piece of JavaScript, whatever a minifier did to its spaces, quotes and names."""
    shape, tags = split_tags(written)
    parts = _CODE_PART.split(shape.replace("function(", "function ("))
    regex = "".join([_PLACEHOLDERS.get(part) or re.escape(part) for part in parts if part])
    literals = most_telling([(part.lower(),) for part in parts[::2] if len(part) >= MIN_LITERAL and part.isascii()])
    version = r"\01" if "<version>" in shape or "<constant>" in shape else ""
    return Pattern(
        technology,
        f"(?-i:{regex})",
        literals,
        version=version,
        confidence=confidence_of(tags),
        beside=tags.get("with", ""),
        is_exact=True,
        unless=tags.get("unless", ""),
    )


def address_pattern(technology: str, written: str) -> Pattern:
    """Makes a pattern: `example.com/a` is that path on the host or its subdomains, and `/a` is on the site itself."""
    address, tags = split_tags(written)
    parts = _ADDRESS_PART.split(address if "/" in address else f"{address}/")
    regex = "".join([_IN_ADDRESS.get(part) or re.escape(part) for part in parts])
    start = "^/?(?:/[^?]*)?" if address.startswith("/") else r"^https?://(?:[^/]*\.)?"
    literals = most_telling([(part.lower(),) for part in parts[::2]])
    version = r"\01" if "<version>" in parts else ""
    return Pattern(technology, start + regex, literals, version=version, confidence=confidence_of(tags), is_exact=True)
