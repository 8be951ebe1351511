"""Finds the `@import` rules that a browser obeys: those at the top of a sheet."""

import re

import tinycss2

_STRING = r""" "(?:[^"\\\n]|\\.)*+" | '(?:[^'\\\n]|\\.)*+' """
# Space, comments and at-rules without a block. Any other rule ends the place where imports count.
_OPENING_STATEMENTS = re.compile(
    rf"""(?: \s++ | /\*.*?\*/ | <!-- | -->
           | @ (?: url\( [^"')]*+ \) | /\*.*?(?:\*/|\Z) | {_STRING} | [^;{{"'] )*+ (?:;|\Z)
         )*+""",
    re.S | re.X | re.I,
)


def imported_urls(css: str) -> list[str]:
    """Returns the imported URLs as they are written, in order."""
    opening = _OPENING_STATEMENTS.match(css)
    if not opening or "@" not in opening[0]:
        return []
    urls = []
    for rule in tinycss2.parse_stylesheet(opening[0], skip_comments=True, skip_whitespace=True):
        if rule.type == "at-rule" and rule.lower_at_keyword == "import":
            tokens = [token for token in rule.prelude if token.type != "whitespace"]
            if tokens and tokens[0].type == "function" and tokens[0].lower_name == "url":
                tokens = [token for token in tokens[0].arguments if token.type != "whitespace"]
            if tokens and tokens[0].type in ("string", "url") and tokens[0].value:
                urls.append(tokens[0].value)
    return urls
