"""Writes a day's changes and failures as one chat message."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from sitegauge.model.change import Change
from sitegauge.model.redaction import mask_parameters
from sitegauge.model.text import counted, printable
from sitegauge.tracking.ledger import Ledger, Problem

# Together below the 16,383 characters that Mattermost takes. Slack takes 40,000.
_ROOM_FOR_CHANGES, _ROOM_FOR_FAILURES = 10_000, 4000
_MAX_LINE_LENGTH = 300
_MAX_OF_A_SITE = 10

# Slack's three escapes. Other chats read mentions and Markdown links too, and a space of no width breaks those.
_INERT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@\u200b", "]": "]\u200b"})


def compose_message(
    ledger: Ledger, changes: Sequence[Change], problems: Sequence[Problem] | None = None, *, follows_up: bool = False
) -> dict[str, Any] | None:
    """Returns the body for a Slack-compatible webhook, or None when there is nothing to tell.

    It lists `problems`, by default all of the ledger's. `follows_up` says that an earlier message told the rest.
    """
    problems = ledger.problems if problems is None else problems
    if not changes and not problems:
        return None
    by_site = [list(of_site) for _, of_site in groupby(changes, lambda change: change.site)]
    changed = f"{counted(len(changes), 'change')} on {counted(len(by_site), 'site')}" if changes else "no changes"
    day = f"{ledger.date}, continued" if follows_up else ledger.date
    paragraphs = [f"sitegauge, {day}: {changed}; {ledger.collected:,} of {ledger.expected:,} sites collected"]
    if changes:
        command = f"sitegauge changes --since {ledger.date}"
        paragraphs += _fitting(list(map(_site_lines, by_site)), _ROOM_FOR_CHANGES, command)
    if problems:
        command = f"sitegauge health --all --date {ledger.date}"
        failures = _fitting([_line(_failure(problem)) for problem in problems], _ROOM_FOR_FAILURES, command)
        paragraphs.append("\n".join(["Failures", *failures]))
    return {"text": "\n\n".join(paragraphs), "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}


def _site_lines(changes: Sequence[Change]) -> str:
    lines = [changes[0].site, *(f"• {change.summary}" for change in changes[:_MAX_OF_A_SITE])]
    if len(changes) > _MAX_OF_A_SITE:
        lines.append(f"• and {len(changes) - _MAX_OF_A_SITE:,} more")
    return "\n".join(map(_line, lines))


def _failure(problem: Problem) -> str:
    if not problem.causes:
        return f"• {problem.site}: never attempted"
    failure = problem.causes[0].failure
    return f"• {problem.site}: {failure.message} ({failure.code})"


def _fitting(blocks: list[str], room: int, command: str) -> list[str]:
    """Keeps as many blocks as fit in `room` characters, and ends with the command that shows the rest."""
    for number, block in enumerate(blocks):
        if (room := room - len(block) - 2) < 0:
            return [*blocks[:number], f"And {counted(len(blocks) - number, 'more site')}: {command}"]
    return blocks


def _line(text: str) -> str:
    """Makes a site's text safe for a chat: short, without secrets, and unable to link or to mention anyone."""
    return printable(mask_parameters(text)[:_MAX_LINE_LENGTH]).translate(_INERT)
