"""Tells a chat of the day's changes and failures. The webhook's URL is a secret, and no message quotes it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sitegauge.capture.retries import TEMPORARY_STATUSES
from sitegauge.history.changes import Feed
from sitegauge.history.feed_keys import AVAILABILITY
from sitegauge.model import clock
from sitegauge.model.backoff import attempts
from sitegauge.model.change import Change
from sitegauge.model.settings import Settings
from sitegauge.store.parameters import ParameterError, read_parameter
from sitegauge.store.protocol import Store
from sitegauge.tracking.daily_message import compose_message
from sitegauge.tracking.health import days_swept, ledger_of
from sitegauge.tracking.ledger import Ledger, Problem
from sitegauge.tracking.sites import Sites
from sitegauge.tracking.told import Told, item_key

_PAUSES = (1, 3)


class WebhookError(Exception):
    """The daily message could not be posted."""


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
        if change.metric != AVAILABILITY:  # the message tells of an outage by itself, once that is confirmed
            changes[change.date].append(change)
    has_posted = False
    for date in sorted({*swept, *changes, ledger.date}):
        if date == ledger.date:
            has_posted |= _tell(settings, told, ledger, changes[date], ledger.problems)
        else:
            earlier = ledger_of(store, date)
            # Where no sweep ran, a saved scan may have found a change, but no site has failed.
            problems = _without_latecomers(store, earlier) if date in swept else []
            has_posted |= _tell(settings, told, earlier, changes[date], problems)
    # The latest day stays open, since another sweep or a saved scan may add to it.
    told.keep_open_since(max(open_since or ledger.date, ledger.date))
    return has_posted


def _without_latecomers(store: Store, ledger: Ledger) -> Sequence[Problem]:
    """Returns the day's problems without the sites that were added or switched after the sweep."""
    if not ledger.never_attempted:
        return ledger.problems
    new = {key for key, site in Sites(store.entries).tracked_on(ledger.date).items() if site.since == ledger.date}
    return [problem for problem in ledger.problems if problem.causes or problem.site not in new]


def _tell(
    settings: Settings, told: Told, ledger: Ledger, changes: Sequence[Change], problems: Sequence[Problem]
) -> bool:
    """Posts those of one day's items that are untold. Returns False if there are none."""
    keyed_changes = {_key_of_change(change): change for change in changes}
    keyed_problems = {_key_of_problem(problem): problem for problem in problems}
    untold = told.untold(ledger.date, [*keyed_changes, *keyed_problems])
    message = compose_message(
        ledger,
        [change for key, change in keyed_changes.items() if key in untold],
        [problem for key, problem in keyed_problems.items() if key in untold],
        follows_up=len(untold) < len(keyed_changes) + len(keyed_problems),
    )
    if message is None:
        return False
    try:
        _post(settings.webhook or read_parameter(settings.webhook_parameter or "").strip(), message)
    except ParameterError as error:
        raise WebhookError(f"The webhook's URL in {error}") from None
    # Only now: after a kill, a message that comes twice is better than none.
    told.add(ledger.date, untold)
    return True


def _key_of_change(change: Change) -> str:
    """Identifies a change without its sentence, which a later release may word differently."""
    return item_key("change", change.site, change.metric, change.subject, change.before, change.after)


def _key_of_problem(problem: Problem) -> str:
    """Identifies a problem without its message, which may hold a time or a port that differs on each attempt."""
    return item_key("failure", problem.site, problem.causes[0].failure.code if problem.causes else None)


def _post(url: str, message: dict[str, Any]) -> None:
    import requests

    for _ in attempts(_PAUSES):
        try:
            status = requests.post(url, json=message, timeout=(5, 15), allow_redirects=False).status_code
        except ValueError:
            raise WebhookError("The webhook's URL is not a valid http or https URL") from None
        except requests.RequestException as error:
            raise WebhookError(f"The webhook could not be reached ({type(error).__name__})") from None
        if 200 <= status < 300:
            return
        if status not in TEMPORARY_STATUSES:
            break
    raise WebhookError(f"The webhook answered {status}")
