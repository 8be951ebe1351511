"""What commands, routes and pages may ask of the stored findings: to list them, and to dismiss one."""

from collections.abc import Iterable
from dataclasses import replace

from sitegauge.history.change_index import updating_index
from sitegauge.history.days import History
from sitegauge.history.findings.dismissals import add_dismissal, read_dismissals, remove_dismissal
from sitegauge.history.findings.lists import FindingList
from sitegauge.history.findings.stored import StoredFinding
from sitegauge.model import clock
from sitegauge.model.failure import UsageError
from sitegauge.model.profile import history_keys

__all__ = ["FindingList", "NoSuchFindingError", "StoredFinding", "dismiss", "undismiss"]

_MAX_NAMED = 10


class NoSuchFindingError(UsageError):
    """The site has no finding of that rule and subject to dismiss, or no such dismissal to undo."""


def dismiss(history: History, site: str, rule: str, subject: str | None = None) -> list[StoredFinding]:
    """Dismisses the lasting findings of a rule, or the one with this subject, and returns them. `site` is a key.

    A warning that has closed may be dismissed by its subject, so that it is not told when it comes back.
    """
    store = history.store
    known = list(FindingList(store, site, include_closed=True, whole_site=True))
    matching = [each for each in known if each.finding.rule == rule and subject in (None, each.finding.subject)]
    closed_warnings = [each for each in matching if subject and each.finding.severity == "warning"]
    if not (chosen := [each for each in matching if each.until is None] or closed_warnings[:1]):
        names = list(dict.fromkeys(" ".join(each.finding.key) for each in known if each.is_open))
        hint = f"These are open: {'; '.join(names[:_MAX_NAMED])}" if names else "Nothing is open"
        raise NoSuchFindingError(f"{site} has no open finding {_named(rule, subject)}. {hint}")
    for key in dict.fromkeys(each.history_key for each in chosen):
        newest, of_series = _newest_day(history, key), [each for each in chosen if each.history_key == key]
        with store.together(), updating_index(store, history.settings, key, _first_affected(of_series, newest), ()):
            for each in of_series:
                add_dismissal(store, key, each.finding, each.since, max(newest, each.since))
    return [replace(each, dismissed=True) for each in chosen]


def undismiss(history: History, site: str, rule: str, subject: str | None = None) -> list[StoredFinding]:
    """Undoes the dismissals of a rule, or those of this subject. Returns the findings that they had covered."""
    undone = [_undismiss_series(history, key, rule, subject) for key in history_keys(site)]
    if all(covered is None for covered in undone):
        raise NoSuchFindingError(f"{site} has no dismissed finding {_named(rule, subject)}")
    return [each for covered in undone for each in covered or ()]


def _undismiss_series(history: History, site: str, rule: str, subject: str | None) -> list[StoredFinding] | None:
    """Returns None if the series with this key has no such dismissal."""
    store = history.store
    undone = {
        key: dismissal
        for key, dismissal in read_dismissals(store, site).items()
        if dismissal.rule == rule and subject in (None, dismissal.subject)
    }
    if not undone:
        return None
    known = FindingList(store, site, include_closed=True)
    covered = [each for each in known if any(dismissal.covers(each) for dismissal in undone.values())]
    since = _first_affected(covered, _newest_day(history, site))
    with store.together(), updating_index(store, history.settings, site, since, ()):
        for key in undone:
            remove_dismissal(store, key)
    return [replace(each, dismissed=False) for each in covered]


def _first_affected(findings: Iterable[StoredFinding], newest: str) -> str:
    """Returns the day from which to judge the site again. Only an outage decides whether earlier days count."""
    return min((each.since if each.is_outage else each.until or newest for each in findings), default=newest)


def _newest_day(history: History, site: str) -> str:
    today = clock.today()
    return next((day.date for day in history.store.days.of_site(site, until=today, newest_first=True)), today)


def _named(rule: str, subject: str | None) -> str:
    return f"of the rule {rule[:60]!r}" + (f" about {subject[:200]!r}" if subject else "")
