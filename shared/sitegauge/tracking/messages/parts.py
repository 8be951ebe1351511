"""Fits a message into a service's size limit. Errors go on in further parts, and the rest is cut and counted."""

from collections.abc import Callable

from sitegauge.model.text import shortened
from sitegauge.tracking.messages.daily_message import Message, Section

MAX_PARTS = 20
"""Past this many, even errors are only counted, since a service would refuse so many posts in a row."""

_LEAST_ROOM = 40


def fit_message(message: Message, limit: int, size_of: Callable[[str], int]) -> list[str]:
    """Returns the bodies to post. Each of them, together with the title, takes at most `limit` by `size_of`."""
    parts = _Parts(max(limit - size_of(f"{message.title}\n\n"), _LEAST_ROOM), size_of)
    for number, section in enumerate(message.sections):
        # The later sections keep room for their headings and counts.
        kept = sum(size_of(f"\n\n{each.heading}\n{_rest(each, 0)}") for each in message.sections[number + 1 :])
        heading = f"\n{section.heading}\n"
        for shown, entry in enumerate(section.entries):
            count = 0 if shown + 1 == len(section.entries) else size_of(f"\n{_rest(section, shown + 1)}")
            may_overflow = section.must_be_whole and len(parts.bodies) < MAX_PARTS
            if not may_overflow and not parts.has_room(heading + entry, kept + count):
                parts.add(heading + _rest(section, shown))
                break
            parts.add(heading + entry)
            heading = ""
    return [body.strip("\n") for body in parts.bodies]


def _rest(section: Section, shown: int) -> str:
    return f"{len(section.entries) - shown:,} more: {section.command}"


class _Parts:
    def __init__(self, room: int, size_of: Callable[[str], int]) -> None:
        self.bodies = [""]
        self._room = self._left = room
        self._size_of = size_of

    def has_room(self, text: str, spare: int = 0) -> bool:
        return self._size_of(f"\n{text}") + spare <= self._left

    def add(self, text: str) -> None:
        """Adds lines to the last part, or begins another with them. What is too long even for that is shortened."""
        if self.bodies[-1] and not self.has_room(text):
            self.bodies.append("")
            self._left = self._room
        while not self.has_room(text):
            text = shortened(text, len(text) * 9 // 10)
        self.bodies[-1] += f"\n{text}"
        self._left -= self._size_of(f"\n{text}")
