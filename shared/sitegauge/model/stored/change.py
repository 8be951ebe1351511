"""Describes one line of the feed of changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Self

from sitegauge.model.profile import HistoryKey, Profile
from sitegauge.model.stored.formats import require_known_format
from sitegauge.model.watched import NOTABLE

FORMAT = 1


@dataclass(frozen=True, slots=True)
class Change:
    """What changed, with the site, day and metric on which it was found, as the feeds store it."""

    site: str
    date: str
    metric: str
    summary: str
    """One plain sentence. It may quote the site, so it must be shown as text."""
    before: Any
    after: Any
    """None means "not there". A technology is given by its version or "", and a palette by its hex colours."""
    subject: str
    """What changed: a technology's name, a header's, the label of a figure."""
    since: str
    """The day that it is measured from."""
    importance: int = NOTABLE
    """From 0 to 99. A site's changes of one day are ordered by it."""
    varies: bool = False
    """Whether it is the last line for now, because the subject keeps changing."""
    profile: Profile = "desktop"

    def __post_init__(self) -> None:
        """`site` may be given as the key of a series of days, which names the profile too."""
        if self.site.endswith(">"):
            key = HistoryKey.parse(self.site)
            object.__setattr__(self, "site", key.site)
            object.__setattr__(self, "profile", key.profile)

    @property
    def history_key(self) -> str:
        return str(HistoryKey(self.site, self.profile))

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def to_entry(self) -> dict[str, Any]:
        return {"format": FORMAT, **self.to_dict()}

    @classmethod
    def from_entry(cls, entry: Mapping[str, Any]) -> Self:
        require_known_format(entry["format"], FORMAT)
        return cls(**{name: entry[name] for name in cls.__dataclass_fields__ if name in entry})


def without_repeats_on_a_phone(changes: Sequence[Change]) -> list[Change]:
    """Leaves out a phone's change if the desktop has one of the same thing and day, and of about the same size."""
    about = attrgetter("site", "date", "metric", "subject")
    on_desktop = {about(each): each for each in changes if each.profile == "desktop"}

    def is_repeat(change: Change) -> bool:
        if change.profile == "desktop" or not (twin := on_desktop.get(about(change))):
            return False
        if all(isinstance(each, int | float) for each in (change.before, change.after, twin.before, twin.after)):
            step, twins_step = change.after - change.before, twin.after - twin.before
            return bool(step * twins_step > 0 and abs(step) <= 2 * abs(twins_step))
        return not isinstance(change.after, str) or change.after == twin.after

    return [change for change in changes if not is_repeat(change)]
