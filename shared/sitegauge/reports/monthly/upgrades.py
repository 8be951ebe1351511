"""Words the month's changes to the software that a site is built with."""

from collections.abc import Iterable
from typing import NamedTuple

from sitegauge.history.views import Move, is_theme_change
from sitegauge.model.stored.change import Change
from sitegauge.model.versions import SEPARATOR, version_order
from sitegauge.reports.monthly.plain_words import without_secrets


class SoftwareChange(NamedTuple):
    date: str
    technology: str
    text: str
    is_upgrade: bool = False


def software_changes(changes: Iterable[Change]) -> list[SoftwareChange]:
    """Returns the changes of the `technologies` metric, the upgrades first and then by date."""
    worded = (_worded_theme(each) if is_theme_change(each) else _worded(Move.of(each)) for each in changes)
    return sorted(worded, key=lambda each: (not each.is_upgrade, each))


def _worded_theme(change: Change) -> SoftwareChange:
    """A theme has a name and no version, so another one is neither an upgrade nor a step back."""
    text = f"changed from {change.before or 'an unknown one'} to {change.after or 'an unknown one'}"
    return SoftwareChange(change.date, change.subject, without_secrets(text))


def _worded(move: Move) -> SoftwareChange:
    old, new = (set(versions.split(SEPARATOR)) if versions else set() for versions in (move.before, move.after))
    gone, came = (SEPARATOR.join(sorted(versions, key=version_order)) for versions in (old - new, new - old))
    is_upgrade = bool(gone and came) and version_order(came) > version_order(gone)
    if gone and came:
        other_version = f"{'updated' if is_upgrade else 'went back'} from {gone} to {came}"
    else:
        other_version = f"has a further copy, in version {came}" if came else f"no longer has a copy in version {gone}"
    texts = {
        "adopted": f"new, in version {move.after}" if move.after else "new",
        "dropped": "no longer seen",
        "version": other_version,
    }
    return SoftwareChange(move.date, without_secrets(move.technology), without_secrets(texts[move.move]), is_upgrade)
