"""Finds the colours that a rendered page uses, as opposed to those that its sheets only declare."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field

from sitegauge.page.css.adding import added_up
from sitegauge.page.css.colors import find_colors_in_use
from sitegauge.page.css.counting import read_sheet
from sitegauge.page.css.masking import blanked
from sitegauge.page.css.sheet import Sheet
from sitegauge.page.css.styles import Styles
from sitegauge.page.css.usage import BRACE, CUSTOM_PROPERTY, KEYFRAMES, in_utf16_units

_WORD = re.compile(r"[\w-]+")


@dataclass(slots=True)
class _Block:
    """A rule that is being read, with what is kept of it so far."""

    prelude: str = ""
    start: int = 0
    has_used_declarations: bool = False
    declarations: list[str] = field(default_factory=list)
    rules: list[str] = field(default_factory=list)


def colors_in_use(styles: Styles) -> Set[str] | None:
    """Returns the hex colours of the rules that applied and of the `style` attributes, or None if that is unknown."""
    sources = [source for source, _ in styles.sheets if source]
    if any(source.used is None for source in sources):
        return None
    animations: dict[str, str] = {}
    texts = dict.fromkeys(_applied_part(each.text, each.used or (), animations) for each in dict.fromkeys(sources))
    sheets = [*map(read_sheet, texts), *(sheet for source, sheet in styles.sheets if source is None)]
    # Chromium does not track keyframes, so those count that a rule which applied calls by name.
    naming = (value for sheet in sheets for name, value, _ in sheet.declarations if "animation" in name or "--" in name)
    sheets += [read_sheet(animations[name]) for name in sorted(animations.keys() & _WORD.findall(" ".join(naming)))]
    return find_colors_in_use(added_up(Sheet, sheets))


def _applied_part(css: str, used: Sequence[tuple[int, int]], animations: dict[str, str]) -> str:
    """Returns the sheet without the rules that did not apply. Its `@keyframes` go into `animations`, by name."""
    text, used_starts, used_ends = in_utf16_units(css), {start for start, _ in used}, {end for _, end in used}
    blocks = [_Block()]
    for start, statements, prelude, end in _pieces(text):
        if statements:
            blocks[-1].declarations.append(statements)
            # The declarations of a nested `@media` have no rule around them, and get a range of their own.
            blocks[-1].has_used_declarations |= start in used_starts
        if prelude is not None:
            blocks.append(_Block(prelude, end))
            continue
        block = blocks.pop()
        if KEYFRAMES.match(block.prelude):
            animations[block.prelude.split()[-1].strip("\"'")] = f"{block.prelude}{{{text[block.start : end]}"
        elif CUSTOM_PROPERTY.match(block.prelude):
            continue
        elif end in used_ends or block.has_used_declarations or block.prelude[:9].lower() == "@property":
            blocks[-1].rules.append(f"{block.prelude}{{{''.join(block.rules)}{';'.join(block.declarations)}}}")
        elif block.rules:
            blocks[-1].rules.append(f"{block.prelude}{{{''.join(block.rules)}}}")
    return "".join(blocks[0].rules)


def _pieces(text: str) -> Iterator[tuple[int, str, str | None, int]]:
    """Yields for each brace the start and text of the statements before it, any prelude, and the position after it."""
    structure, previous = blanked(text), 0
    for brace in BRACE.finditer(structure):
        before = structure[previous : brace.start()].lstrip()
        start = brace.start() - len(before)
        if brace[0] == "}":
            yield start, text[start : brace.start()], None, brace.end()
        else:
            prelude_start = brace.start() - len(before.rpartition(";")[2].lstrip())
            yield start, text[start:prelude_start], text[prelude_start : brace.start()], brace.end()
        previous = brace.end()
