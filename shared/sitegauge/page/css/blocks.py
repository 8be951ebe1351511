"""Splits masked text into its blocks. This is the second step in reading a sheet."""

import re
from dataclasses import dataclass

from sitegauge.page.css.masking import repaired
from sitegauge.page.css.syntax import NAME, SPACE, Memo, unescaped, unprefixed

CONDITIONAL_RULES = frozenset({"media", "supports", "container", "starting-style", "document"})
_RULE_LISTS = CONDITIONAL_RULES | {"layer"}

_AT_RULE = re.compile(rf"@({NAME})")
_CUSTOM_PROPERTY = re.compile(rf"(?=--){NAME}\s*+:", re.A)
# Among rules only an at-rule ends at `;`. Anything else runs on into the next selector, and spoils it.
_STATEMENTS = re.compile(r"(?:\s*+@[^;]*+;)*+", re.A)
_HTML_COMMENT_MARKS = re.compile(r"(?:^|(?<=;))(?:\s*+(?:<!--|-->))++", re.A)


@dataclass(slots=True)
class Block:
    """The sheet itself, an at-rule, or a style rule that has rules in it."""

    at_name: str
    """The at-rule's name in lower case. It is empty for a style rule."""
    prelude: str
    holds_declarations: bool
    statements: list[str]
    """The runs of declarations and of at-rules without a block, each run with its `;` still in it."""
    blocks: list["Block"]
    # Rules with nothing nested in them are most of a sheet, so they get no object of their own.
    selectors: list[str]
    bodies: list[str]


class _BlockInValueError(Exception):
    """Signals `--name: {...}`, which is rare and slow to look for, so it is dealt with only once it turns up."""


def split_blocks(masked: str) -> Block:
    try:
        return _split(masked)
    except _BlockInValueError:
        return _split(repaired(masked))


def at_rule(text: str) -> tuple[str, str]:
    """Returns the name and the prelude. Text that is not an at-rule has no name, and is all prelude."""
    match = _AT_RULE.match(text)
    return (unescaped(match[1]).lower(), text[match.end() :].strip(SPACE)) if match else ("", text)


def _split(masked: str) -> Block:
    block = sheet = Block("", "", False, [], [], [], [])
    outer: list[Block] = []
    at_rules = Memo(_opening_at_rule)
    pieces = masked.split("}")
    end = pieces.pop()
    for piece in pieces:
        if "{" not in piece:
            block.statements.append(piece)
            closed, block = block, outer.pop()
            block.blocks.append(closed)
            continue
        head, _, body = piece.partition("{")
        if ";" not in head and "{" not in body and (head := head.strip(SPACE)) and head[0] not in "@-<":
            block.selectors.append(head)
            block.bodies.append(body)
            continue
        *heads, body = piece.split("{")
        for number, head in enumerate(heads, 1):
            prelude = _prelude(block, head if block is not sheet else _without_html_comment_marks(head))
            if prelude[:1] == "@":
                name, prelude, holds_declarations = at_rules[prelude, block.holds_declarations]
            else:
                name, holds_declarations = "", True
            if number < len(heads):
                outer.append(block)
                block = Block(name, prelude, holds_declarations, [], [], [], [])
            elif name:
                block.blocks.append(Block(name, prelude, holds_declarations, [body], [], [], []))
            else:
                block.selectors.append(prelude)
                block.bodies.append(body)
    sheet.statements.append(_without_html_comment_marks(end))
    return sheet


def _prelude(parent: Block, head: str) -> str:
    """Returns the prelude at the end of `head`, the text since the last brace. What is before it goes to `parent`."""
    if ";" in head:
        statements = None if parent.holds_declarations else _STATEMENTS.match(head)
        start = statements.end() if statements else head.rindex(";") + 1
        parent.statements.append(head[:start])
        head = head[start:]
    head = head.strip(SPACE)
    if head[:2] == "--" and parent.holds_declarations and _CUSTOM_PROPERTY.match(head):
        raise _BlockInValueError
    return head


def _opening_at_rule(key: tuple[str, bool]) -> tuple[str, str, bool]:
    """Returns an at-rule's name and prelude, and whether it holds declarations, given whether its parent does."""
    text, parent_holds_declarations = key
    name, prelude = at_rule(text)
    kind = unprefixed(name)
    return name, prelude, parent_holds_declarations if kind in _RULE_LISTS else kind != "keyframes"


def _without_html_comment_marks(head: str) -> str:
    return _HTML_COMMENT_MARKS.sub("", head) if "<!--" in head or "-->" in head else head
