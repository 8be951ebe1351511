"""Says how a page's wording is watched, and quotes the words that changed."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from sitegauge.metrics.content.value import ContentValue
from sitegauge.model.watched import MAJOR, NOTABLE, Members, Move, Text, Watched, quoted, steady

_COUNTER = re.compile(
    r"""\b \d[\d,.]{0,12} [km]? (?= \s (?: \w+ \s )?
            (?: (?:second|minute|min|hour|day|week|month|year)s? \s ago | online | views? | visitors? | visits
              | comments? | likes | followers | downloads | readers | reviews | votes | queries | ms ) \b )
      | (?<= ©\s ) (?: \d{4} \s? [-\u2013] \s? )? \d{4}
      | (?<= \bin \s ) \d+ [.] \d+ (?= \s? s(?:econds)? \b )""",
    re.I | re.X,
)
_DIGIT = re.compile(r"\d")
_OPENING_HOURS = re.compile(r"\d(?::\d\d|\s?[ap]m)\s?(?:[ap]m\s?)?(?:[-\u2013]|to)\s?\d", re.I)
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3000-\u9fff]\s*|[^\s\u3000-\u9fff]+\s*")
_STARTS_OR_ENDS_WITH_A_MARK = re.compile(r"^\W?…|\s\W?…\W?$")
_MIN_LINES_OF_A_LIST_OF_NEWS = 3
_WORDS_OF_CONTEXT = 3
_MAX_COMPARED = 20


def watch(value: ContentValue) -> Iterator[Watched]:
    # The shell of an app has only placeholders.
    blocks = [] if value["needs_scripts"] else list(dict.fromkeys(map(_lasting_words, value["blocks"])))
    for subject, text in (("Description", value["description"]), ("Main heading", value["heading"])):
        yield Text(
            subject,
            text or None,
            _lasting_words(text) or None,
            importance=MAJOR,
            tell=_tell_line,
            is_in_page=True,
            is_wording=True,
        )
    # Where the text was cut off, blocks cross the edge whenever something above them grows or shrinks.
    faint = set() if value["has_all_blocks"] else set(blocks[len(blocks) * 3 // 4 :])
    dated = [block for block in blocks if _STARTS_OR_ENDS_WITH_A_MARK.search(block)]
    if len(dated) >= _MIN_LINES_OF_A_LIST_OF_NEWS:
        faint.update(dated)
    counted = [block for block in blocks if block not in faint]
    yield Members("Text", counted, faint, importance=NOTABLE + 5, tell=partial(_tell_blocks, blocks), is_wording=True)


def _lasting_words(text: str) -> str:
    """Puts a mark in place of dates, times, ids and well-known counters. Prices and opening hours stay."""
    if not _DIGIT.search(text):  # most blocks have none, and this is far quicker to find out
        return steady(text)
    return _COUNTER.sub("…", text if _OPENING_HOURS.search(text) else steady(text))


def _tell_line(move: Move) -> str:
    if move.before and move.after:
        return f"{move.subject} changed {_edit(move.before, move.after)}"
    return Text(move.subject, move.after).sentence(move)


def _tell_blocks(today: Sequence[str], move: Move) -> str:
    """Quotes the edit of the longest block, and says whether there were more."""
    gone, came = sorted(move.before, key=len, reverse=True), list(move.after)
    # On a page whose text varies, a block's new wording is not among those that came until it has lasted.
    edits = {
        old: new for old in gone[:_MAX_COMPARED] if (new := _most_alike(old, came) or _most_alike(old, today, 0.6))
    }
    if not edits and gone and came:
        edits = {gone[0]: came[0]}
    if edits:
        sentence = f"Text changed {_edit(*next(iter(edits.items())))}"
    else:
        sentence = f"Text {'added' if came else 'removed'}: {quoted(max(came or gone, key=len))}"
    more = max(len(gone), len(came)) - 1
    return f"{sentence}, and in other places" if more else sentence


def _most_alike(text: str, candidates: Sequence[str], least: float = 0.3) -> str | None:
    """Returns the candidate that shares most words with the text, if that is more than `least` of all their words."""

    def likeness(other: str) -> float:
        others = {word.strip() for word in _WORD.findall(other)}
        return len(words & others) / len(words | others)

    words = {word.strip() for word in _WORD.findall(text)}
    best = max(candidates, key=likeness, default=None)
    return best if best and likeness(best) > least else None


def _edit(before: str, after: str) -> str:
    """Quotes both texts from just before their first difference to just after their last."""
    old, new = _WORD.findall(before), _WORD.findall(after)
    start = max(_shared_words(old, new) - _WORDS_OF_CONTEXT, 0)
    end = max(_shared_words(old[start:][::-1], new[start:][::-1]) - _WORDS_OF_CONTEXT, 0)
    end = min(end, max(min(len(old), len(new)) - start - 2 * _WORDS_OF_CONTEXT, 0))
    excerpts = (
        "…" * bool(start) + "".join(each[start : len(each) - end]).strip() + "…" * bool(end) for each in (old, new)
    )
    return "from {} to {}".format(*map(quoted, excerpts))


def _shared_words(one: Sequence[str], other: Sequence[str]) -> int:
    differing = (
        place for place, pair in enumerate(zip(one, other, strict=False)) if pair[0].strip() != pair[1].strip()
    )
    return next(differing, min(len(one), len(other)))
