"""Groups a site's days by the screenshot that they show."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from sitegauge.model.record import Day

_METRIC = "screenshot-colors"


@dataclass(frozen=True, slots=True)
class Look:
    """A screenshot, and the days through which it stayed the same."""

    digest: str
    colors: Sequence[str]
    first: str
    last: str


def looks_of(days: Iterable[Day]) -> list[Look]:
    """Returns one look for each run of days with the same screenshot, oldest first."""
    summaries = ((day.date, day.records[_METRIC].summary) for day in days if _METRIC in day.records)
    shots = ((date, summary) for date, summary in summaries if "screenshot" in summary)
    runs = ((digest, list(run)) for digest, run in groupby(shots, lambda shot: shot[1]["screenshot"]))
    return [Look(digest, run[0][1]["colors"], run[0][0], run[-1][0]) for digest, run in runs]


def screenshot_of(day: Day) -> str | None:
    return next((look.digest for look in looks_of([day])), None)


def to_compare(looks: Sequence[Look], day: str, other_day: str | None) -> list[Look]:
    """Returns the look of `day` and that of `other_day`, or else the one before it. The older comes first."""
    so_far = [look for look in looks if look.first <= day]
    others = [look for look in looks if look.first <= other_day] if other_day else so_far[:-1]
    return [look for look in looks if look in (*so_far[-1:], *others[-1:])]
