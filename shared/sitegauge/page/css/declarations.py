"""Reads declarations from the text of a block."""

import re

from sitegauge.page.css.masking import BROKEN
from sitegauge.page.css.syntax import NAME, SPACE, Memo, unescaped

Declaration = tuple[str, str, bool]
"""Property (in lower case, unless custom), masked value, and whether it is `!important`."""

_NAME = re.compile(NAME)
_IMPORTANT = re.compile(r"!\s*+important\Z", re.I | re.A)


class DeclarationReader:
    def __init__(self) -> None:
        self._names = Memo(_property_name)
        self._statements = Memo(self._read_statement)
        self.bodies = Memo(self._read_body)
        """The declarations of a block, by its text."""
        self.others: set[str] = set()
        """The statements met that are no declarations: at-rules, and what a browser drops whatever the property."""

    def _read_body(self, body: str) -> list[Declaration]:
        return [*filter(None, map(self._statements.__getitem__, body.split(";")))]

    def _read_statement(self, statement: str) -> Declaration | None:
        written, colon, value = statement.partition(":")
        name = colon and self._names[written]
        value = value.strip(SPACE)
        important = _IMPORTANT.search(value) if "!" in value else None
        if important:
            value = value[: important.start()].rstrip(SPACE)
        if name and BROKEN not in value and (value or name.startswith("--")):
            return name, value, important is not None
        if statement.strip(SPACE):
            self.others.add(statement)
        return None


def _property_name(written: str) -> str | None:
    name = written.strip(SPACE)
    if not _NAME.fullmatch(name):
        return None
    name = unescaped(name)
    return name if name[:2] == "--" else name.lower()
