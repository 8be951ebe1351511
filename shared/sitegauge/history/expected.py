"""Keeps which budgets and expected texts held for a site from which day on, so that a replay judges by the same."""

from collections.abc import Mapping

from sitegauge.history import feed_keys
from sitegauge.model.stored.formats import require_known_format
from sitegauge.scanning.expectations import Expectations
from sitegauge.store.protocol import Entries

_EXPECTATIONS = "expectations"
_FORMAT = 1


def note_expectations(entries: Entries, by_site: Mapping[str, Expectations], since: str) -> None:
    """Notes that these hold from a day onward, until a later note. Empty ones end what held before."""
    notes = {
        feed_keys.of_site(site) + since: {"format": _FORMAT, "site": site, "since": since, **expected.to_dict()}
        for site, expected in by_site.items()
    }
    if notes:
        entries.put(_EXPECTATIONS, notes)


def expectations_by_day(entries: Entries, site: str) -> dict[str, Expectations]:
    """Returns a site's expectations by the day on which they began, oldest first."""
    found = {}
    for _, entry in entries.of_kind(_EXPECTATIONS, prefix=feed_keys.of_site(site)):
        require_known_format(entry["format"], _FORMAT)
        found[entry["since"]] = Expectations.from_dict(entry)
    return found


def sites_revised_after(entries: Entries, day: str) -> set[str]:
    return {entry["site"] for _, entry in entries.of_kind(_EXPECTATIONS) if entry["since"] > day}
