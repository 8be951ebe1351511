"""Words the month's changes to the software that a site is built with."""

from collections.abc import Iterable
from typing import NamedTuple

from sitegauge.history.technology_search import version_order
from sitegauge.history.views import Move
from sitegauge.model.change import Change
from sitegauge.reports.monthly.plain_words import without_secrets


class SoftwareChange(NamedTuple):
    date: str
    technology: str
    text: str
    is_upgrade: bool = False


def software_changes(changes: Iterable[Change]) -> list[SoftwareChange]:
    """Returns the changes of the `technologies` metric, the upgrades first and then by date."""
    return sorted(map(_worded, map(Move.of, changes)), key=lambda each: (not each.is_upgrade, each))


def _worded(move: Move) -> SoftwareChange:
    is_upgrade = move.move == "version" and version_order(move.after) > version_order(move.before)
    texts = {
        "adopted": f"new, in version {move.after}" if move.after else "new",
        "dropped": "no longer seen",
        "version": f"{'updated' if is_upgrade else 'went back'} from {move.before} to {move.after}",
    }
    return SoftwareChange(move.date, without_secrets(move.technology), without_secrets(texts[move.move]), is_upgrade)
