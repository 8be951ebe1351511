"""Rewrites a JavaScript regular expression for RE2, and finds the words that every match must contain."""

import re
from functools import lru_cache
from typing import NamedTuple

# What `<version>` stands for. Not "-next-HASH", which is what some of React's stable builds call themselves.
VERSION = r"\d+(?:\.\d+)*(?:-(?:alpha|beta|rc|canary|next\.|dev|experimental)[\w.-]*)?"
MIN_LITERAL = 3
_MAX_REPEAT = 1000  # RE2's own limit
_MAX_NESTING = 50

_TOKEN = re.compile(
    r"""(?P<version>   <version> )
      | (?P<literal>   (?: (?!<version>) [^\\\[()|.*+?^${] | \\[^A-Za-z0-9] )+ (?![*+?{]) )  # up to a repeated one
      | (?P<repeat>    (?: [*+?] | \{\d+(?:,\d*)?\} ) \?? )
      | (?P<set>       \[ (?: \\. | [^\]\\] )* \] )
      | (?P<around>    \(\?<?[=!] )
      | (?P<group>     \( (?: \?: | \?<\w+> )? )
      | (?P<escape>    \\ (?: u[0-9A-Fa-f]{4} | x[0-9A-Fa-f]{2} | . ) )
      | (?P<symbol>    [.^$|)\[\\] )
      | (?P<character> . )""",
    re.X | re.S,
)
_PLAIN = re.compile(r"(\^)?([\w /:-]*)(<version>)?(\\b|\$)?", re.A)
_ESCAPE = re.compile(r"\\(u[0-9A-Fa-f]{4}|x[0-9A-Fa-f]{2}|.)", re.S)
_RANGE_TO_CLASS = re.compile(r"(\\.)|-(?=\\[dDsSwW])")
_WITHOUT = re.compile(r"\^\(\?:\(\?!([^()]+)\)\.\)([*+])\$")
_ON_EVERY_PAGE = re.compile(r'<(?:a|body|div|html|link|script)\b|(?:class|href|id|src)=|[" ]')
_TAG_NAMES = frozenset(
    {"body", "button", "div", "form", "html", "iframe", "img", "input", "link", "script", "span", "style"}
)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_SHARED_ESCAPES = frozenset("bBdDfnrsStvwW")


class BrokenRuleError(ValueError):
    """A rule that cannot be used, and why."""


class LookAround(NamedTuple):
    """A look-ahead or look-behind, which RE2 lacks. An empty group marks where to check it after the rest matched."""

    group: int
    regex: str
    behind: bool
    wanted: bool


class Translation(NamedTuple):
    """A JavaScript regular expression after it has been rewritten for RE2."""

    regex: str
    literals: tuple[str, ...]
    """Lower-case words, of which every match contains one. Having none means that nothing is known."""
    look_arounds: tuple[LookAround, ...]
    groups: dict[int, int]
    """The number that each of the original's groups has now."""


@lru_cache(maxsize=256)  # many rules share a pattern such as "^<version>"
def translate(source: str) -> Translation:
    if plain := _PLAIN.fullmatch(source):
        return _translate_plain(*plain.groups(""))
    # "^(?:(?!word).)*$" is the usual way to say "without this word", and one look-ahead says the same.
    parser = _Parser(_WITHOUT.sub(r"^(?!.*(?:\1)).\2$", source) if "(?!" in source else source)
    regex, literals = parser.alternatives(0)
    if parser.tokens:
        raise BrokenRuleError("a ) closes nothing")
    return Translation(regex, literals, tuple(parser.look_arounds), parser.groups)


def _translate_plain(start: str, word: str, version: str, end: str) -> Translation:
    """Gives what the parser would, in a fraction of its time. Most of our own patterns are this plain."""
    regex = start + re.escape(word) + (f"({VERSION})" if version else "") + end
    literals = (word.lower(),) if len(word) >= MIN_LITERAL else ()
    return Translation(regex, literals, (), {0: 0, 1: 1} if version else {0: 0})


def tokens_of(source: str) -> list[tuple[str | None, str]]:
    """Splits an expression into its parts, each with the name of its group in `_TOKEN`."""
    return [(token.lastgroup, token[0]) for token in _TOKEN.finditer(source)]


def most_telling(candidates: list[tuple[str, ...]]) -> tuple[str, ...]:
    """Picks the set of required words that should be rarest: the one whose least telling word tells most."""
    best: tuple[str, ...] = ()
    best_weight = 0
    for words in candidates:
        # Weighing takes much of the time at start-up, and no word weighs more than its length and one.
        if words and len(words[0]) >= best_weight:
            weight = min(map(_weight, words)) if words[1:] else _weight(words[0])
            if weight > best_weight:
                best, best_weight = words, weight
    return best


def _weight(word: str) -> int:
    if len(word) < MIN_LITERAL:
        return 0
    if word in _TAG_NAMES:
        return 1
    return 1 + len(_ON_EVERY_PAGE.sub("", word) if "<" in word or "=" in word else word)


class _Parser:
    def __init__(self, source: str) -> None:
        self.tokens = tokens_of(source)[::-1]
        self.look_arounds: list[LookAround] = []
        self.groups = {0: 0}
        self._originals = 0
        self._looking_around = False

    def alternatives(self, depth: int) -> tuple[str, tuple[str, ...]]:
        if depth > _MAX_NESTING:
            raise BrokenRuleError(f"groups nest more than {_MAX_NESTING} deep")
        branches = [self._sequence(depth)]
        while self._take("|"):
            branches.append(self._sequence(depth))
        regexes, literals = zip(*branches, strict=True)
        return "|".join(regexes), tuple(word for words in literals for word in words) if all(literals) else ()

    def _sequence(self, depth: int) -> tuple[str, tuple[str, ...]]:
        regex, required = "", []
        while self.tokens and self.tokens[-1][1] not in ("|", ")"):
            known_look_arounds = len(self.look_arounds)
            atom, literals = self._atom(depth)
            repeat = self.tokens.pop()[1] if self.tokens and self.tokens[-1][0] == "repeat" else ""
            if repeat.rstrip("?") and len(self.look_arounds) > known_look_arounds:
                raise BrokenRuleError("a repeated look-around cannot be matched in linear time")
            if repeat.startswith("{"):
                repeat = re.sub(r"\d+", lambda count: str(min(int(count[0]), _MAX_REPEAT)), repeat)
            if not repeat.startswith(("*", "?", "{0")):
                required.append(literals)
            regex += atom + repeat
        return regex, most_telling(required)

    def _atom(self, depth: int) -> tuple[str, tuple[str, ...]]:
        kind, text = self.tokens.pop()
        if kind == "literal":
            word = _ESCAPE.sub(lambda escape: escape[1], text) if "\\" in text else text
            # The search for words ignores the case of ASCII letters only.
            plain = word if word.isascii() else max(_NOT_ASCII.split(word), key=len)
            return re.escape(word), (plain.lower(),)
        if kind == "version":
            return f"({'' if self._number_group() else '?:'}{VERSION})", ()
        if kind == "group":
            return self._group(text, depth)
        if kind == "around":
            return self._look_around(text, depth), ()
        if kind == "repeat" or text in ("[", "\\"):
            raise BrokenRuleError(f"{text} repeats nothing" if kind == "repeat" else f"a {text} is left open")
        if kind == "character":
            return f"(?:{re.escape(text)})", ()
        if kind == "set":  # in [.-\w], JavaScript takes the dash as itself
            text = _RANGE_TO_CLASS.sub(lambda part: part[1] or r"\-", text)
        return {"[^]": r"[\s\S]", "[]": r"[^\s\S]"}.get(text) or _ESCAPE.sub(_escape_for_re2, text), ()

    def _group(self, opening: str, depth: int) -> tuple[str, tuple[str, ...]]:
        captures = opening != "(?:" and self._number_group()
        regex, literals = self.alternatives(depth + 1)
        if not self._take(")"):
            raise BrokenRuleError("a ( is left open")
        return f"({'' if captures else '?:'}{regex})", literals

    def _number_group(self) -> bool:
        """Numbers a group. It returns False inside a look-around, whose groups are not part of the match."""
        self._originals += 1
        if not self._looking_around:
            self.groups[self._originals] = len(self.groups) + len(self.look_arounds)
        return not self._looking_around

    def _look_around(self, opening: str, depth: int) -> str:
        if self._looking_around:
            raise BrokenRuleError("a look-around holds another")
        self._looking_around = True
        regex, _ = self._group("(?:", depth)
        self._looking_around = False
        number = len(self.groups) + len(self.look_arounds)
        self.look_arounds.append(LookAround(number, regex, "<" in opening, "=" in opening))
        return "()"

    def _take(self, symbol: str) -> bool:
        return bool(self.tokens and self.tokens[-1][1] == symbol and self.tokens.pop())


def _escape_for_re2(escape: re.Match[str]) -> str:
    name = escape[1]
    if name in "123456789k":
        raise BrokenRuleError("a back-reference cannot be matched in linear time")
    if len(name) > 1:
        return re.escape(chr(int(name[1:], 16)))
    # JavaScript reads any other escaped character as itself.
    return escape[0] if name in _SHARED_ESCAPES or name == "0" else re.escape(name)
