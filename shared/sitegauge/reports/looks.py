"""Groups a site's days by the screenshot that they show."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from sitegauge.model.stored.record import Day, Record

_METRIC = "screenshot-colors"


@dataclass(frozen=True, slots=True)
class Look:
    """A screenshot, and the days through which it stayed the same."""

    digest: str
    colors: Sequence[str]
    first: str
    last: str
    hid_consent_banner: bool
    value_blob: str | None


def looks_of(days: Iterable[Day]) -> list[Look]:
    """Returns one look for each run of days with the same screenshot, oldest first."""
    records = ((day.date, day.records[_METRIC]) for day in days if _METRIC in day.records)
    shots = ((date, record) for date, record in records if "screenshot" in record.summary)
    return [_look_of(list(run)) for _, run in groupby(shots, lambda shot: shot[1].summary["screenshot"])]


def _look_of(run: Sequence[tuple[str, Record]]) -> Look:
    (first, _), (last, record) = run[0], run[-1]
    summary = record.summary
    return Look(summary["screenshot"], summary["colors"], first, last, "hid_consent_banner" in summary, record.blob)


def screenshot_of(day: Day) -> str | None:
    return next((look.digest for look in looks_of([day])), None)


def to_compare(looks: Sequence[Look], day: str, other_day: str | None) -> list[Look]:
    """Returns the look of `day` and that of `other_day`, or else the one before it. The older comes first."""
    so_far = [look for look in looks if look.first <= day]
    others = [look for look in looks if look.first <= other_day] if other_day else so_far[:-1]
    return [look for look in looks if look in (*so_far[-1:], *others[-1:])]
