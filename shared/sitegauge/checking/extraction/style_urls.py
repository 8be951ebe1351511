"""The files that CSS asks for."""

import re
from collections.abc import Iterator

_STRING = r"""(?: "(?:[^"\\\n]++|\\.)*+"? | '(?:[^'\\\n]++|\\.)*+'? )"""
_BARE = r"(?:[^)\\]++|\\.)*+"
# Each branch starts with a plain character, which lets the engine skip quickly to the next candidate.
_TOKEN = re.compile(
    rf"""/\* .*? (?:\*/|\Z)
       | @ (?: {_STRING} | \((?<=url\()(?!\s*+["']){_BARE} | [^;{{}}"'] )*+     # a prelude, such as @namespace's
       | \( (?<=url\() \s*+ (?P<url> {_STRING} | {_BARE} )
       | \( (?<=image-set\() (?P<set> (?: {_STRING} | \([^()]*+\) | [^()"'] )*+ )
       | {_STRING}""",
    re.X | re.S | re.I,
)
_OPTION = re.compile(rf"""(?:^|,)\s*+({_STRING})""", re.X | re.S)
_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6})[ \t\n]?|\n|(.))", re.S)


def style_urls(css: str) -> Iterator[tuple[str, bool]]:
    """Each URL as written, and whether it is an `@import`. `url(#id)` names no file."""
    lowered = css.lower()
    if "@import" in lowered:
        from sitegauge.page.css.imports import imported_urls

        yield from ((url, True) for url in imported_urls(css))
    if "url(" in lowered or "image-set(" in lowered:
        yield from ((url, False) for url in map(_value, _tokens(css)) if url and not url.startswith("#"))


def _tokens(css: str) -> Iterator[str]:
    for token in _TOKEN.finditer(css):
        if token["url"]:
            yield token["url"]
        elif token["set"]:
            yield from _OPTION.findall(token["set"])
            yield from _tokens(token["set"])


def _value(token: str) -> str:
    text = token[1:].removesuffix(token[0]) if token[0] in "\"'" else token.rstrip()
    return _ESCAPE.sub(_unescaped, text)


def _unescaped(escape: re.Match[str]) -> str:
    if not escape[1]:
        return escape[2] or ""
    code = int(escape[1], 16)
    return chr(code) if 0 < code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF else "\ufffd"
