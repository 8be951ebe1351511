"""Brings the stored advisories up to date. A source that fails keeps its old data, and spoils no other."""

import secrets
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from sitegauge.model import clock
from sitegauge.model.advisories import (
    ENDOFLIFE,
    RETIRE,
    Advisory,
    AdvisoryData,
    Cycle,
    Known,
    Revision,
    Source,
    SourceName,
)
from sitegauge.model.failure import Failure, UsageError
from sitegauge.model.secrets.redaction import mask_parameters
from sitegauge.model.settings import Settings
from sitegauge.model.target import printable_url
from sitegauge.model.text import counted, printable
from sitegauge.scanning.advisories.formats import Fact, Parsed, parse_endoflife, parse_retire
from sitegauge.scanning.advisories.reading import is_url, read_source
from sitegauge.scanning.advisories.stored import DamagedAdvisoriesError, read_advisories, write_advisories

PUBLIC_ADDRESSES: dict[SourceName, str] = {
    RETIRE: "https://raw.githubusercontent.com/RetireJS/retire.js/master/repository/jsrepository-v5.json",
    ENDOFLIFE: "https://endoflife.date/api/v1/products/full",
}
CREDITS = {
    RETIRE: "retire.js (https://github.com/RetireJS/retire.js, Apache-2.0)",
    ENDOFLIFE: "endoflife.date (https://endoflife.date, MIT)",
}
PUBLIC = "public"
"""Stands for a source's public address."""
REFRESH_DAYS = 7

_PARSERS = {RETIRE: parse_retire, ENDOFLIFE: parse_endoflife}
_KINDS = {RETIRE: Advisory, ENDOFLIFE: Cycle}


class SourceUpdate(NamedTuple):
    """What became of one source."""

    name: SourceName
    summary: str
    """One line for the user. After a failure it gives the cause, and the age of the data that was kept."""
    error: Failure | UsageError | None = None
    problems: Sequence[str] = ()
    """The entries that could not be read. Their technologies keep their earlier facts."""


def update_advisories(settings: Settings, given: Mapping[SourceName, str]) -> list[SourceUpdate]:
    """Reads the sources whose addresses are given. If none is, it reads both, from where they were last read."""
    if settings.advisories == "off":
        raise UsageError("SITEGAUGE_ADVISORIES is off, so no advisories would be used")
    addresses = {name: _address_to_keep(name, address) for name, address in given.items()}
    return _update(settings, addresses or {name: each.address for name, each in _all_sources(settings).items()})


def refresh_advisories(settings: Settings) -> list[SourceUpdate]:
    """Reads the sources that the user has asked for, and that have not been read for a week."""
    if settings.advisories == "off":
        return []
    sources = _all_sources(settings) if settings.advisories == "on" else _stored(settings).sources
    due = {name: each.address for name, each in sources.items() if _age(each) not in range(REFRESH_DAYS)}
    return _update(settings, due) if due else []


def describe_source(data: AdvisoryData, name: SourceName) -> str:
    """Says how much a source has brought, how long ago, and from where."""
    source = data.sources[name]
    return f"{name}: {_amount(data, name)}, {_age_in_words(source)}, from {_shown(source.address)}"


def _address_to_keep(name: SourceName, address: str) -> str:
    """A file's path is made absolute, since the weekly refresh may run in another folder."""
    if address == PUBLIC:
        return PUBLIC_ADDRESSES[name]
    return address if is_url(address) else str(Path(address).expanduser().absolute())


def _all_sources(settings: Settings) -> dict[SourceName, Source]:
    return {**{name: Source(address) for name, address in PUBLIC_ADDRESSES.items()}, **_stored(settings).sources}


def _stored(settings: Settings) -> AdvisoryData:
    try:
        return read_advisories(settings)
    except DamagedAdvisoriesError:
        return AdvisoryData()


def _update(settings: Settings, addresses: Mapping[SourceName, str]) -> list[SourceUpdate]:
    results = {name: _read(name, address, settings) for name, address in addresses.items()}
    before = data = _stored(settings)  # only now, so that an update that ran meanwhile is not undone
    day = max([clock.today(), *(each.day for each in data.revisions)])
    updates = []
    for name, result in results.items():
        address = addresses[name]
        if isinstance(result, Parsed):
            earlier, facts = _current(data, name), _with_facts(data.facts, name, result, day)
            data = data._replace(sources={**data.sources, name: Source(address, clock.today())}, facts=facts)
            now = _current(data, name)
            news = f" ({len(now - earlier):,} new, {len(earlier - now):,} withdrawn)" if earlier else ""
            summary = f"{name}: {_amount(data, name)}{news}, from {_shown(address)}"
            updates.append(SourceUpdate(name, summary, problems=list(result.problems.values())))
        else:
            source = data.sources.get(name)
            kept = f"Keeping the data {_age_in_words(source)}" if source and source.updated else "There is no data yet"
            summary = f"{name} was not updated from {_shown(address)}: {str(result).rstrip('.')}. {kept}"
            updates.append(SourceUpdate(name, printable(mask_parameters(summary)), result))
            if address == PUBLIC_ADDRESSES[name]:  # It was asked for and is no typing error, so it is tried again.
                data = data._replace(sources={name: Source(address), **data.sources})
    if data.facts != before.facts:
        data = data._replace(revisions=[*data.revisions, Revision(day, secrets.token_hex(8))])
    if data != before:
        write_advisories(settings, data)
    return updates


def _read(name: SourceName, address: str, settings: Settings) -> Parsed | Failure | UsageError:
    try:
        return _PARSERS[name](read_source(address, settings))
    except (Failure, UsageError) as error:
        return error


def _with_facts(
    facts: Mapping[str, Sequence[Known]], name: SourceName, parsed: Parsed, day: str
) -> dict[str, Sequence[Known]]:
    """Dates what the source has added and what it has withdrawn. A changed fact is one of each."""
    merged = dict(facts)
    for key in sorted({*facts, *parsed.facts} - parsed.problems.keys()):
        unseen = dict.fromkeys(parsed.facts.get(key, ()))
        known = []
        for each in facts.get(key, ()):
            if not isinstance(each.fact, _KINDS[name]) or (each.until and each.until < day):
                known.append(each)
            elif each.fact in unseen:
                del unseen[each.fact]
                known.append(each._replace(until=None))
            elif each.since < day:
                known.append(each._replace(until=day))
        merged[key] = [*known, *(Known(fact, day) for fact in unseen)]
    return {key: known for key, known in merged.items() if known}


def _current(data: AdvisoryData, name: SourceName) -> set[tuple[str, Fact]]:
    known = ((key, each) for key, of_technology in data.facts.items() for each in of_technology)
    return {(key, each.fact) for key, each in known if each.until is None and isinstance(each.fact, _KINDS[name])}


def _amount(data: AdvisoryData, name: SourceName) -> str:
    facts = _current(data, name)
    noun = "affected range" if name == RETIRE else "release line"
    return f"{counted(len(facts), noun)} of {counted(len({key for key, _ in facts}), 'product')}"


def _age(source: Source) -> int | None:
    if source.updated is None:
        return None
    return (date.fromisoformat(clock.today()) - date.fromisoformat(source.updated)).days


def _age_in_words(source: Source) -> str:
    if (age := _age(source)) is None:
        return "never read"
    return f"read on {source.updated} ({counted(age, 'day') + ' ago' if age > 0 else 'today'})"


def _shown(address: str) -> str:
    return printable(mask_parameters(printable_url(address)) if is_url(address) else address)
