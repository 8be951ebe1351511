"""Splits masked text into its blocks. This is the second step in reading a sheet."""

import re
from dataclasses import dataclass, field

from sitegauge.page.css.masking import repaired
from sitegauge.page.css.syntax import NAME, SPACE, unescaped, unprefixed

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
    statements: list[str] = field(default_factory=list)
    """The runs of declarations and of at-rules without a block, each run with its `;` still in it."""
    blocks: list["Block"] = field(default_factory=list)
    # Rules with nothing nested in them are most of a sheet, so they get no object of their own.
    selectors: list[str] = field(default_factory=list)
    bodies: list[str] = field(default_factory=list)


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
    block = sheet = Block("", "", holds_declarations=False)
    outer: list[Block] = []
    *pieces, end = masked.split("}")
    for piece in pieces:
        head, opens, body = piece.partition("{")
        head = head.strip(SPACE)
        if opens and "{" not in body and ";" not in head and head[:1] not in "@-<":
            block.selectors.append(head)
            block.bodies.append(body)
            continue
        *heads, body = piece.split("{")
        for head in heads:
            outer.append(block)
            block = _open(block, head if block is not sheet else _without_html_comment_marks(head))
        block.statements.append(body)
        closed, block = block, outer.pop()
        if closed.at_name or closed.blocks or closed.selectors:
            block.blocks.append(closed)
        else:
            block.selectors.append(closed.prelude)
            block.bodies.append(body)
    sheet.statements.append(_without_html_comment_marks(end))
    return sheet


def _open(parent: Block, head: str) -> Block:
    """Starts a block. `head` is the text since the last brace: perhaps some statements, and then a prelude."""
    if ";" in head:
        statements = None if parent.holds_declarations else _STATEMENTS.match(head)
        start = statements.end() if statements else head.rindex(";") + 1
        parent.statements.append(head[:start])
        head = head[start:]
    head = head.strip(SPACE)
    if head[:1] != "@":
        if head[:2] == "--" and parent.holds_declarations and _CUSTOM_PROPERTY.match(head):
            raise _BlockInValueError
        return Block("", head, holds_declarations=True)
    name, prelude = at_rule(head)
    kind = unprefixed(name)
    return Block(name, prelude, parent.holds_declarations if kind in _RULE_LISTS else kind != "keyframes")


def _without_html_comment_marks(head: str) -> str:
    return _HTML_COMMENT_MARKS.sub("", head) if "<!--" in head or "-->" in head else head
