"""Reads declarations from the text of a block."""

import re
from collections.abc import Iterable

from sitegauge.page.css.masking import BROKEN
from sitegauge.page.css.syntax import MOST_REMEMBERED, NAME, SPACE, unescaped

Declaration = tuple[str, str, bool]
"""Property (in lower case, unless custom), masked value, and whether it is `!important`."""

_SPACE_OR_SEMICOLON = SPACE + ";"
_NAME = re.compile(NAME)
_IMPORTANT = re.compile(r"!\s*+important\Z", re.I | re.A)


class DeclarationReader:
    """Reads the bodies of blocks. Each distinct statement and property name is read only once."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._statements: dict[str, Declaration] = {}
        self.others: dict[str, list[str]] = {}
        """For a body that has any, its statements that are no declarations: at-rules, and what a browser drops."""

    def read(self, bodies: Iterable[str]) -> dict[str, list[Declaration]]:
        """Returns the declarations of each body. This is the innermost loop of reading a sheet, so it calls little."""
        names, known = self._names, self._statements
        if len(known) > MOST_REMEMBERED:
            names.clear()
            known.clear()
        found: dict[str, list[Declaration]] = {}
        for body in bodies:
            declarations = found[body] = []
            others = []
            for statement in body.rstrip(_SPACE_OR_SEMICOLON).split(";"):
                if declaration := known.get(statement):
                    declarations.append(declaration)
                    continue
                written, colon, value = statement.partition(":")
                name = names.get(written) or names.setdefault(written, _property_name(written))
                value = value.strip(SPACE)
                important = _IMPORTANT.search(value) if "!" in value else None
                if important:
                    value = value[: important.start()].rstrip(SPACE)
                if name and BROKEN not in value and (value or (colon and name.startswith("--"))):
                    declaration = known[statement] = name, value, important is not None
                    declarations.append(declaration)
                elif statement := statement.strip(SPACE):
                    others.append(statement)
            if others:
                self.others[body] = others
        return found

    def read_one(self, body: str) -> list[Declaration]:
        return self.read([body])[body]


def _property_name(written: str) -> str:
    """Returns the name as it is counted, or nothing if it is no name."""
    name = written.strip(SPACE)
    if not _NAME.fullmatch(name):
        return ""
    if "\\" in name:
        name = unescaped(name)
    return name if name[:2] == "--" else name.lower()
