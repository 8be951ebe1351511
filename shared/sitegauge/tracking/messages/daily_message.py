"""Writes what is new on one day as a message: errors, what was resolved, warnings, changes, and failures to collect."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from sitegauge.history.findings.causes import cause_of, check_wording, shared_wording
from sitegauge.history.findings.stored import StoredFinding
from sitegauge.model.profile import HistoryKey
from sitegauge.model.secrets.redaction import mask_parameters
from sitegauge.model.stored.change import Change, without_repeats_on_a_phone
from sitegauge.model.text import counted, printable, shortened
from sitegauge.tracking.ledger import Ledger, Problem

_MAX_LINE_LENGTH = 300
_MAX_CHANGES_OF_A_SITE = 10
_MANY_SITES = 3
_MAX_SITES_NAMED = 10

Item = TypeVar("Item", StoredFinding, Change, Problem)


class News(NamedTuple):
    """What there is to tell of one day."""

    opened: Sequence[StoredFinding] = ()
    resolved: Sequence[StoredFinding] = ()
    changes: Sequence[Change] = ()
    problems: Sequence[Problem] = ()


class Section(NamedTuple):
    heading: str
    entries: list[str]
    """Plain text, which may quote a site. An entry may have several lines, and is never divided."""
    command: str
    """It shows the entries for which there is no room."""
    must_be_whole: bool = False


class Message(NamedTuple):
    title: str
    sections: list[Section]


def compose_message(ledger: Ledger, news: News, *, follows_up: bool = False) -> Message | None:
    """Returns None when there is nothing to tell. `follows_up` says that an earlier message told the rest."""
    if not any(news):
        return None
    news = news._replace(changes=without_repeats_on_a_phone(news.changes), resolved=_really_resolved(news))
    errors = [each for each in news.opened if each.finding.severity == "error"]
    warnings = [each for each in news.opened if each.finding.severity != "error"]
    changed_sites = counted(len({change.site for change in news.changes}), "site")
    counts = [
        errors and counted(len(errors), "new error"),
        news.resolved and f"{len(news.resolved):,} resolved",
        warnings and counted(len(warnings), "new warning"),
        news.changes and f"{counted(len(news.changes), 'change')} on {changed_sites}",
    ]
    gist = ", ".join(str(count) for count in counts if count) or "no changes"
    day = f"{ledger.date}, continued" if follows_up else ledger.date
    sections = [
        Section("New errors", _finding_entries(errors, _advice), "sitegauge findings", must_be_whole=True),
        Section("Resolved", _finding_entries(news.resolved, _beginning), "sitegauge findings --all"),
        Section("New warnings", _finding_entries(warnings, _advice), "sitegauge findings"),
        Section("Changes", _change_entries(news.changes), f"sitegauge changes --since {ledger.date}"),
        Section("Not collected", _problem_entries(news.problems), f"sitegauge health --all --date {ledger.date}"),
    ]
    title = f"sitegauge, {day}: {gist}; {ledger.collected:,} of {ledger.expected:,} sites collected"
    return Message(title, [section for section in sections if section.entries])


def _really_resolved(news: News) -> list[StoredFinding]:
    """Leaves out an outage that only gave way to another, such as a status 500 to a database's error page."""
    still_out = {each.history_key for each in news.opened if each.is_outage and not each.until}
    return [each for each in news.resolved if not (each.is_outage and each.history_key in still_out)]


def _by_cause(items: Iterable[Item], key: Callable[[Item], Hashable]) -> tuple[list[list[Item]], list[Item]]:
    """Returns the groups whose cause is on many sites, largest first, and the items that are in none."""
    groups: defaultdict[Hashable, list[Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    shared, single = [], []
    for group in groups.values():
        if len({item.site for item in group}) >= _MANY_SITES:
            shared.append(group)
        else:
            single += group
    return sorted(shared, key=len, reverse=True), sorted(single, key=lambda item: item.site)


def _shared_line(text: str, group: Sequence[Item]) -> str:
    sites = sorted({item.site for item in group})
    more = f" and {len(sites) - _MAX_SITES_NAMED:,} more" if len(sites) > _MAX_SITES_NAMED else ""
    return (
        f"• {counted(len(sites), 'site')}: {_quoted(text)} ({', '.join(map(_quoted, sites[:_MAX_SITES_NAMED]))}{more})"
    )


def _site_line(site: str, text: str) -> str:
    return f"• {_quoted(site)}: {_quoted(text)}"


def _finding_entries(findings: Sequence[StoredFinding], remark: Callable[[Sequence[StoredFinding]], str]) -> list[str]:
    checks: defaultdict[str, list[StoredFinding]] = defaultdict(list)
    for each in findings:
        if cause_of(each)[0] == "check":
            checks[each.site].append(each)
    others = (each for each in findings if cause_of(each)[0] != "check")
    shared, single = _by_cause(others, cause_of)
    entries = [_shared_line(shared_wording(group), group) + remark(group) for group in shared]
    entries += [_site_line(_name(each), each.finding.message) + remark([each]) for each in single]
    for site, group in sorted(checks.items()):
        entries.append(_site_line(site, check_wording(group)) + remark(group))
    return entries


def _name(item: StoredFinding | Change) -> str:
    return HistoryKey(item.site, item.profile).label


def _advice(group: Sequence[StoredFinding]) -> str:
    return f"\n  {_quoted(group[0].finding.advice)}" if group[0].finding.advice else ""


def _beginning(group: Sequence[StoredFinding]) -> str:
    return f" (began on {min(each.since for each in group)})"


def _change_entries(changes: Sequence[Change]) -> list[str]:
    shared, single = _by_cause(changes, _cause_of_change)
    entries = []
    for group in shared:
        first, is_uniform = group[0], len({change.summary for change in group}) == 1
        entries.append(_shared_line(first.summary if is_uniform else f"{first.subject} is now {first.after}", group))
    by_site: defaultdict[str, list[str]] = defaultdict(list)
    for change in single:
        by_site[_name(change)].append(f"  {_quoted(change.summary)}")
    for site, lines in by_site.items():
        more = [f"  and {len(lines) - _MAX_CHANGES_OF_A_SITE:,} more"] if len(lines) > _MAX_CHANGES_OF_A_SITE else []
        entries.append("\n".join([f"• {_quoted(site)}", *lines[:_MAX_CHANGES_OF_A_SITE], *more]))
    return entries


def _cause_of_change(change: Change) -> Hashable:
    """Sites that move to one version share a cause, whichever version each of them had."""
    is_replacement = change.before is not None and isinstance(change.after, str) and change.after
    return (change.metric, change.subject, change.after) if is_replacement else change.summary


def _problem_entries(problems: Sequence[Problem]) -> list[str]:
    shared, single = _by_cause(problems, _failure)
    entries = [_shared_line(_failure(group[0]), group) for group in shared]
    return entries + [_site_line(problem.site, _failure(problem)) for problem in single]


def _failure(problem: Problem) -> str:
    if not problem.causes:
        return "never attempted"
    failure = problem.causes[0].failure
    return f"{failure.message} ({failure.code})"


def _quoted(text: str) -> str:
    """Makes a site's text short, free of secrets, and one line."""
    return printable(shortened(mask_parameters(text), _MAX_LINE_LENGTH))
