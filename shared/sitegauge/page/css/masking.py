"""Makes a sheet safe to split with plain string methods. This is the first step in reading a sheet.

In masked text every `{`, `}` and `;` is structure, and every bracket has its partner. Comments are gone. Punctuation
that only looks like structure (in a string, a URL, an escape or brackets) has become a control character, which
`unmasked` turns back.
"""

import re
from collections import Counter
from dataclasses import dataclass

from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.page.css.syntax import NAME, NAME_CHARACTER, Memo

MAX_RULE_DEPTH = 128
MAX_BRACKET_DEPTH = 32
"""Deeper brackets are masked, so that nothing after this step recurses without bound."""

BROKEN = "\x1b"
"""Stands for what spoils its declaration or selector: an unclosed string, a bad URL, a bracket that closes nothing."""

_PUNCTUATION = "{};()[],:!\"'\\.#"
_MASKS = "\x01\x02\x03\x04\x05\x06\x07\x08\x0e\x0f\x10\x11\x12\x13\x14"
_COMMENT = "\x00"
_MASK = str.maketrans(_PUNCTUATION, _MASKS)
_UNMASK = str.maketrans(_MASKS, _PUNCTUATION)
_RESERVED = _MASKS + _COMMENT + BROKEN
_ALL_BUT_STRUCTURE = bytes(set(range(256)) - set(b"{};()[]"))

# Each branch starts with a plain character, which lets the engine skip quickly to the next candidate.
_OPAQUE = re.compile(
    r"""( /\* [^*]*+ (?: \*(?!/) [^*]*+ )*+ (?:\*/)?                    # a comment
        | " (?: [^"\\\n\r\f]++ | \\\r\n | \\.? )*+ "?                   # a string; a line end cuts it short
        | ' (?: [^'\\\n\r\f]++ | \\\r\n | \\.? )*+ '?
        | \( (?<=[uU][rR][lL]\() (?<![\w-]...\() (?!\s*+["'])           # a URL without quotes
             (?: [^)\\]++ | \\.? )*+ \)?
        | \\ (?: [{};()\[\],!"'\\] | /(?=\*) )                          # an escape of something that matters here
        )""",
    re.X | re.S | re.A,
)
_WHOLE_STRING = re.compile(r"""(["'])(?:(?!\1)[^\\]|\\.)*+\1""", re.S)
_GOOD_URL = re.compile(r"""\(\s*+(?:[^\s"'()\\]++|\\[0-9a-fA-F]{1,6}\s?|\\[^\n])*+\s*+\)?""", re.A)
_COMMENT_BETWEEN_WORDS = re.compile(rf"\x00(?<=[\w#@/-]\x00)\x00*+(?={NAME_CHARACTER}|[(%*])")
_STRUCTURE = re.compile(rb"[{};()\[\]]")
_CUSTOM_PROPERTY = re.compile(rf"\s*+(?=--){NAME}\s*+:".encode())
_CLOSING = dict(zip(b"{([", b"})]", strict=True))


@dataclass(frozen=True, slots=True)
class Masked:
    """A sheet's masked text, with the comments and `data:` URLs that were taken out of it."""

    text: str
    comments: Counter[str]
    data_urls: Counter[str]


def mask(css: str) -> Masked:
    css = css.removeprefix("\ufeff")
    for reserved in _RESERVED:
        css = css.replace(reserved, "\ufffd")
    parts = _OPAQUE.split(css)
    opaque = parts[1::2]
    parts[1::2] = map(Memo(_masked_piece).__getitem__, opaque)
    if opaque and not parts[-1] and parts[-2] == BROKEN and opaque[-1][0] in "\"'":
        parts[-2] = _masked_inside(opaque[-1] + opaque[-1][0])  # the end of the sheet closes a string
    text = "".join(parts)
    if _COMMENT in text:
        text = _COMMENT_BETWEEN_WORDS.sub(" ", text).replace(_COMMENT, "")

    comments: Counter[str] = Counter()
    data_urls: Counter[str] = Counter()
    for piece, count in Counter(opaque).items():
        if piece.startswith("/*"):
            comments[piece] = count
        elif piece[1:6].lower() == "data:":
            data_urls[piece[1:-1]] = count
    return Masked(text if _is_tidy(text) else repaired(text), comments, data_urls)


def unmasked(text: str) -> str:
    return text.translate(_UNMASK).replace(BROKEN, "\ufffd")


def blanked(css: str) -> str:
    """Returns only the structure, but with everything at the position that it has in `css`."""
    text = _OPAQUE.sub(lambda piece: (" " if piece[0][0] == "/" else "_") * len(piece[0]), css)
    return text if _is_tidy(text) else repaired(text)


def _masked_piece(piece: str) -> str:
    match piece[0]:
        case "/":
            return _COMMENT
        case "\\":
            return "\\" + piece[1].translate(_MASK)
        case "(":
            return _masked_inside(piece.removesuffix(")") + ")") if _GOOD_URL.fullmatch(piece) else f"({BROKEN})"
    is_whole = _WHOLE_STRING.fullmatch(piece) if piece[-2:-1] == "\\" else piece[1:].endswith(piece[0])
    return _masked_inside(piece) if is_whole else BROKEN


def _masked_inside(piece: str) -> str:
    return piece[0] + piece[1:-1].translate(_MASK) + piece[-1]


def _is_tidy(text: str) -> bool:
    """Tells whether all brackets pair up, none is deep, and only braces enclose `{`, `}` or `;`, as in most sheets."""
    structure = text.encode(errors="replace").translate(None, _ALL_BUT_STRUCTURE)
    for _ in range(MAX_BRACKET_DEPTH // 2):
        structure = structure.replace(b"()", b"").replace(b"[]", b"")
        if b"(" not in structure and b"[" not in structure:
            break
    structure = structure.translate(None, b";")
    for _ in range(MAX_RULE_DEPTH):
        if not structure:
            return True
        structure = structure.replace(b"{}", b"")
    return False


def repaired(text: str) -> str:
    """Pairs brackets exactly as a browser does, which is slow. It also masks the braces of `--name: {...}`."""
    data = bytearray(text.encode(errors="replace"))
    awaited = bytearray()  # the closing brackets of what is open in this statement
    rule_depth = statement_start = 0
    in_custom_property = False
    for match in _STRUCTURE.finditer(bytes(data)):
        position = match.start()
        character = data[position]
        if character == ord("{") and rule_depth and not awaited and not in_custom_property:
            in_custom_property = bool(_CUSTOM_PROPERTY.match(data, statement_start))
        if awaited or character in b"([" or (character == ord("{") and in_custom_property):
            data[position] = _within_brackets(character, awaited)
        elif character in b")]" or (character == ord("}") and not rule_depth):
            data[position] = ord(BROKEN)
        else:
            rule_depth += (character == ord("{")) - (character == ord("}"))
            statement_start, in_custom_property = position + 1, False
            if rule_depth > MAX_RULE_DEPTH:
                raise Failure(ErrorCode.TOO_LARGE, f"A style sheet nests rules more than {MAX_RULE_DEPTH} deep")
    del awaited[MAX_BRACKET_DEPTH:]
    return data.decode() + awaited[::-1].decode().replace("}", "}".translate(_MASK)) + "}" * rule_depth


def _within_brackets(character: int, awaited: bytearray) -> int:
    """Notes what `character` opens or closes, and gives what is to stand in its place."""
    if character in _CLOSING:
        awaited.append(_CLOSING[character])
        depth = len(awaited)
    elif character == awaited[-1]:
        depth = len(awaited)
        awaited.pop()
    elif character == ord(";"):
        return _MASK[character]
    else:
        return ord(BROKEN)
    return character if character in b"()[]" and depth <= MAX_BRACKET_DEPTH else _MASK[character]
