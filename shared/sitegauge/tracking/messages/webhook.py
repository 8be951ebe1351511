"""Works out what the daily message has not told yet, and has it posted."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import TypeVar

from sitegauge.history.changes import Feed
from sitegauge.history.feed_keys import AVAILABILITY
from sitegauge.history.findings.access import FindingList, StoredFinding
from sitegauge.model import clock
from sitegauge.model.advisories import ADVISORY_RULES
from sitegauge.model.settings import Settings
from sitegauge.model.stored.change import Change
from sitegauge.store.parameters import ParameterError, read_parameter
from sitegauge.store.protocol import Store
from sitegauge.tracking.health import days_swept, ledger_of
from sitegauge.tracking.ledger import Ledger, Problem
from sitegauge.tracking.messages.daily_message import Item, News, compose_message
from sitegauge.tracking.messages.posting import WebhookError, post_message
from sitegauge.tracking.messages.told import Told, item_key
from sitegauge.tracking.sites import Sites

_Seen = TypeVar("_Seen", StoredFinding, Change)


def announce(store: Store, ledger: Ledger, settings: Settings) -> bool:
    """Posts what is still untold of the ledger's day, and of the days since the last one that was announced.

    Each day gets a message of its own. Returns False if there is no webhook, or nothing new to tell.
    """
    if not (settings.webhook or settings.webhook_parameter) or ledger.date > clock.today():
        return False
    told = Told(store)
    open_since = told.open_since()
    # A day on which nothing was expected, such as a mistyped one, must not open all the history since.
    if not ledger.expected and (open_since is None or ledger.date < open_since):
        return False
    first = min(open_since or ledger.date, ledger.date)
    if first != open_since:
        told.keep_open_since(first)  # before posting, so that a later day makes up for a post that fails
    swept = {date for date in days_swept(store, first) if date < ledger.date}
    changes: defaultdict[str, list[Change]] = defaultdict(list)
    for change in Feed(store, since=first, until=ledger.date):
        if change.metric != AVAILABILITY:  # an outage and its end are told as a finding
            changes[change.date].append(change)
    findings = _without_news_of_removed_sites(store, list(FindingList(store, include_closed=True, closed_since=first)))
    days_of_findings = {date for each in findings for date in (each.confirmed_on, each.until) if date}
    has_posted = False
    for date in sorted(
        {*swept, *changes, ledger.date, *(day for day in days_of_findings if first <= day < ledger.date)}
    ):
        its_ledger, problems = ledger, ledger.problems
        if date != ledger.date:
            its_ledger = ledger_of(store, date)
            # Where no sweep ran, a saved scan may have found a change, but no site has failed.
            problems = _without_latecomers(store, its_ledger) if date in swept else []
        has_posted |= _tell(settings, told, its_ledger, _news_of(date, findings, changes[date], problems))
    # The latest day stays open, since another sweep or a saved scan may add to it.
    told.keep_open_since(max(open_since or ledger.date, ledger.date))
    return has_posted


def _without_news_of_removed_sites(store: Store, findings: list[StoredFinding]) -> list[StoredFinding]:
    """A new advisory opens findings without a load, and so also on sites that the user has stopped tracking."""
    flagged, sites = {each.site for each in findings if each.finding.rule in ADVISORY_RULES}, Sites(store.entries)
    gone = {site for site in flagged.intersection(sites.removed() if flagged else ()) if sites.get(site) is None}
    return [each for each in findings if each.site not in gone or each.finding.rule not in ADVISORY_RULES]


def _without_latecomers(store: Store, ledger: Ledger) -> Sequence[Problem]:
    """Returns the day's problems without the sites that were added or switched after the sweep."""
    if not ledger.never_attempted:
        return ledger.problems
    new = {key for key, site in Sites(store.entries).tracked_on(ledger.date).items() if site.since == ledger.date}
    return [problem for problem in ledger.problems if problem.causes or problem.site not in new]


def _news_of(
    date: str, findings: Sequence[StoredFinding], changes: Sequence[Change], problems: Sequence[Problem]
) -> News:
    """Returns all that one day has to tell. A site that is known to be down is a finding, and no failure of ours."""
    known = [each for each in findings if each.dismissed or any(stage.confirmed_on for stage in each.stages)]
    down = {each.site for each in known if each.is_outage and each.lasts_on(date)}
    wanted = [each for each in known if not each.dismissed]
    return News(
        [each for each in wanted if each.confirmed_on == date and each.lasts_on(date)],
        [each for each in wanted if each.until == date],
        changes,
        [problem for problem in problems if problem.site not in down or not problem.causes],
    )


def _tell(settings: Settings, told: Told, ledger: Ledger, news: News) -> bool:
    """Posts those of one day's items that are untold. Returns False if there are none."""
    opened = _by_key(news.opened, partial(_key_of_finding, "opened"))
    resolved = _by_key(news.resolved, partial(_key_of_finding, "resolved"))
    changes = _by_key(news.changes, _key_of_change)
    problems = {_key_of_problem(problem): problem for problem in news.problems}
    # A failure that goes on is noted each day and posted only on the first. A missed site is news every day.
    day_before = (datetime.fromisoformat(ledger.date) - timedelta(days=1)).date().isoformat()
    lasting = told.noted(day_before) & {key for key, problem in problems.items() if problem.causes}
    keys = {*opened, *resolved, *changes, *problems}
    untold = told.untold(ledger.date, keys)
    new = untold - lasting
    message = compose_message(
        ledger,
        News(_among(opened, new), _among(resolved, new), _among(changes, new), _among(problems, new)),
        follows_up=bool(keys - untold - lasting),
    )
    if message:
        try:
            post_message(settings.webhook or read_parameter(settings.webhook_parameter or "").strip(), message)
        except ParameterError as error:
            raise WebhookError(f"The webhook's URL in {error}") from None
    # Only now: after a kill, a message that comes twice is better than none.
    told.add(ledger.date, untold)
    return message is not None


def _by_key(items: Sequence[_Seen], key_of: Callable[[_Seen], str]) -> dict[str, _Seen]:
    """No key names a profile, so what both profiles saw is one item, which is the desktop's."""
    on_desktop = {key_of(item): item for item in items if item.profile == "desktop"}
    return {key_of(item): item for item in items} | on_desktop


def _among(items: Mapping[str, Item], keys: set[str]) -> list[Item]:
    return [item for key, item in items.items() if key in keys]


def _key_of_finding(event: str, stored: StoredFinding) -> str:
    """Includes the severity, so that a warning is told again when it becomes an error."""
    return item_key(event, stored.site, *stored.finding.key, stored.finding.severity)


def _key_of_change(change: Change) -> str:
    """Identifies a change without its sentence, which a later release may word differently."""
    return item_key("change", change.site, change.metric, change.subject, change.before, change.after)


def _key_of_problem(problem: Problem) -> str:
    """Identifies a problem without its message, which may hold a time or a port that differs on each attempt."""
    return item_key("failure", problem.site, problem.causes[0].failure.code if problem.causes else None)
