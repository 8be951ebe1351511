"""Sums a month up in a few sentences. Each says only what the checks showed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sitegauge.model.shapes import Rating, format_amount
from sitegauge.reports.html import short_day
from sitegauge.reports.monthly.availability import Seen
from sitegauge.reports.monthly.month import Month
from sitegauge.reports.monthly.site_month import SiteMonth

_MOST_NAMED = 4
# A page's size is worth a sentence once it has changed by both of these.
_NOTABLE_SHARE, _NOTABLE_BYTES = 0.2, 50_000


class Verdict(NamedTuple):
    rating: Rating | None
    text: str


def verdict_on(site: SiteMonth) -> Verdict:
    """Says in a word or two how the site stood at the end. Without a recent check, nobody knows that all is well."""
    if site.open:
        is_serious = any(problem.is_serious for problem in site.open)
        return Verdict("poor", "Needs attention") if is_serious else Verdict("fair", "Worth a look")
    if not site.checked:
        return Verdict(None, "Not checked")
    last = site.checked[-1]
    if last not in site.available:
        return Verdict("poor" if site.seen[last] is Seen.UNAVAILABLE else None, "Offline at the last check")
    if any(date > last for date in site.dates(Seen.UNCHECKED)):
        return Verdict(None, f"Not checked since {short_day(last)}")
    return Verdict("good", "No open problems")


def headline_of(sites: Sequence[SiteMonth], month: Month) -> Verdict:
    ratings = [verdict_on(site).rating for site in sites]
    when = f"at the end of {month.name.split()[0]}" if month.is_over else "at the latest check"
    is_one = len(sites) == 1
    if poor := ratings.count("poor"):
        return Verdict("poor", f"{'The site' if is_one else f'{poor} of {len(sites)} sites'} needed attention {when}")
    if unknown := ratings.count(None):
        which = "the site" if is_one else f"{unknown} of {len(sites)} sites"
        return Verdict(None, f"The checks do not show how {which} stood {when}")
    if "fair" in ratings:
        return Verdict("fair", f"No serious problem was open {when}")
    return Verdict("good", f"No problem was open {when}")


def summary_of_site(site: SiteMonth) -> Iterator[str]:
    checked, available = len(site.checked), len(site.available)
    if site.open:
        yield f"{'The open problem' if len(site.open) == 1 else 'The main open problem'}: {_main_problem(site)}."
    if not checked:
        yield "No daily check of the site gave a result this month."
        return
    if checked == 1:
        yield f"The site was checked on one day, and was {'online' if available else 'not available'}."
    elif available == checked:
        yield f"The site was online on all {checked} days on which it was checked."
    else:
        yield f"The site was online on {available} of the {checked} days on which it was checked."
    if dates := site.dates(Seen.UNAVAILABLE):
        yield f"It was not available on {_listed_days(dates)}."
    if dates := site.dates(Seen.INTERRUPTED):
        yield f"It was out for part of the day on {_listed_days(dates)}."
    if dates := site.dates(Seen.PLANNED):
        yield f"It was offline on {_listed_days(dates)}, which was marked as intended."
    if site.began:
        yield f"Its record begins on {short_day(site.began)}."
    if dates := site.dates(Seen.UNCHECKED):
        yield f"There is no result for {_listed_days(dates)}."
    yield from _notable_changes(site)


def summary_of_group(sites: Sequence[SiteMonth]) -> Iterator[str]:
    checked = [site for site in sites if site.checked]
    for site in [site for site in sites if site.open and site.open[0].is_serious][:_MOST_NAMED]:
        yield f"On {site.address}: {_main_problem(site)}."
    if out := [site for site in checked if site.dates(Seen.UNAVAILABLE, Seen.INTERRUPTED, Seen.PLANNED)]:
        yield f"At one check or more, {_named(out)} {_was(len(out))} not available."
    if steady := len(checked) - len(out):
        which = "Every site was" if steady == len(sites) else f"Of the {len(sites)} sites, {steady} {_was(steady)}"
        yield f"{which} online whenever checked."
    if late := [site for site in checked if site.began]:
        starts = {site.began or "" for site in late}
        whose = "The record" if len(late) == len(sites) else f"The record of {_named(late)}"
        yield f"{whose} begins {f'on {short_day(min(starts))}' if len(starts) == 1 else 'during the month'}."
    if gaps := [site for site in checked if site.dates(Seen.UNCHECKED)]:
        yield f"Some days have no result for {_named(gaps)}."
    if unchecked := [site for site in sites if not site.checked]:
        yield f"There is no result at all for {_named(unchecked)}."


def _main_problem(site: SiteMonth) -> str:
    headline = site.open[0].headline
    return headline[0].lower() + headline[1:]


def _notable_changes(site: SiteMonth) -> Iterator[str]:
    for figure in site.figures:
        key, (_, first), (_, last) = figure.trend.key, figure.by_day[0], figure.by_day[-1]
        span = f"from {format_amount(first, key.unit)} to {format_amount(last, key.unit)}"
        if key.name == "weight" and abs(last - first) >= max(first * _NOTABLE_SHARE, _NOTABLE_BYTES):
            yield f"The page {'grew' if last > first else 'shrank'} {span}."
        elif key.name == "security" and last != first:
            yield f"The score for its security settings {'rose' if last > first else 'fell'} {span}."


def _listed_days(dates: Sequence[str]) -> str:
    if len(dates) > _MOST_NAMED:
        return f"{len(dates)} days between {short_day(dates[0])} and {short_day(dates[-1])}"
    return _listed([*(date[-2:].lstrip("0") for date in dates[:-1]), short_day(dates[-1])])


def _named(sites: Sequence[SiteMonth]) -> str:
    names = [site.address for site in sites]
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1} others"]
    return _listed(names)


def _listed(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else words[0]


def _was(number: int) -> str:
    return "was" if number == 1 else "were"
