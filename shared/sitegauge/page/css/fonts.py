"""Finds the font families, font sizes and line heights that a sheet gives, written out or through `var()`."""

from collections import Counter
from collections.abc import Iterator

from sitegauge.page.css.declarations import Declaration
from sitegauge.page.css.sheet import Sheet
from sitegauge.page.css.shorthands import font_parts
from sitegauge.page.css.syntax import components, split_list
from sitegauge.page.css.variables import VAR, Variables

_LONGHANDS = ("font-family", "font-size", "line-height")
FONT_PROPERTIES = frozenset({"font", *_LONGHANDS})


def find_fonts(declarations: Counter[Declaration], sheet: Sheet) -> dict[str, Counter[str]]:
    """Counts the values of each longhand. A declaration with `var()` counts once for each value that it can give."""
    # A font face declares a family, and does not use it.
    faces = Counter(("font-family", face["font-family"], False) for face in sheet.font_faces if "font-family" in face)
    found: dict[str, Counter[str]] = {name: Counter() for name in _LONGHANDS}
    with_variables: dict[Declaration, list[str]] = {}
    for declaration, count in (declarations - faces if faces else declarations).items():
        name, value, _ = declaration
        if VAR.search(value):
            with_variables[declaration] = [value]
        else:
            for longhand, text in _parts(name, value):
                found[longhand][text] += count
    if with_variables:
        variables = Variables(sheet)
        for (name, value, _), _, count, home in variables.places(with_variables):
            texts, _ = variables.expand(value, home)
            for longhand, text in dict.fromkeys(part for each in texts for part in _parts(name, each)):
                if _is_valid(longhand, text):
                    found[longhand][text] += count
    return found


def _parts(name: str, value: str) -> Iterator[tuple[str, str]]:
    yield from font_parts(value) if name == "font" else [(name, value)]


def _is_valid(longhand: str, text: str) -> bool:
    """Tells whether the pieces that `var()` put together make a value. `var(--ten)px` and `, serif` do not."""
    return all(split_list(text)) if longhand == "font-family" else len(components(text)) == 1
