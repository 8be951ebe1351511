"""Keeps what users have dismissed. A dismissal is no result of the days, so neither a replay nor expiry touches it."""

from dataclasses import asdict, dataclass

from sitegauge.history import feed_keys
from sitegauge.history.findings.stored import StoredFinding, finding_id
from sitegauge.model.finding import Finding
from sitegauge.model.stored.formats import require_known_format
from sitegauge.store.protocol import Store

_DISMISSALS = "dismissal"
_FORMAT = 1


@dataclass(frozen=True, slots=True)
class Dismissal:
    """A user's word that one finding is as they want it."""

    rule: str
    subject: str
    severity: str
    since: str
    """The day on which the dismissed finding opened."""
    last_day: str
    """The site's newest day at the time of the dismissal."""

    def covers(self, stored: StoredFinding) -> bool:
        """An error is dismissed for as long as it lasts. A warning stays dismissed, unless it becomes an error."""
        if stored.finding.key != (self.rule, self.subject) or (stored.until and stored.until <= self.since):
            return False
        return stored.finding.severity == "warning" if self.severity == "warning" else stored.since <= self.last_day


def read_dismissals(store: Store, site: str) -> dict[str, Dismissal]:
    """Returns a site's dismissals by their keys in the store."""
    found = {}
    for key, entry in store.entries.of_kind(_DISMISSALS, prefix=feed_keys.of_site(site)):
        require_known_format(entry["format"], _FORMAT)
        found[key] = Dismissal(*(entry[name] for name in Dismissal.__dataclass_fields__))
    return found


def add_dismissal(store: Store, site: str, finding: Finding, since: str, last_day: str) -> None:
    dismissal = Dismissal(finding.rule, finding.subject, finding.severity, since, last_day)
    key = f"{feed_keys.of_site(site)}{finding_id(finding)} {since}"
    store.entries.put(_DISMISSALS, {key: {"format": _FORMAT, **asdict(dismissal)}})


def remove_dismissal(store: Store, key: str) -> None:
    store.entries.delete(_DISMISSALS, key)
