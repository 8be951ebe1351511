"""Reads the configuration file of a crawl."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sitegauge.files.config_value import ConfigValue
from sitegauge.files.json_text import parse_json
from sitegauge.files.user_files import about, read_text
from sitegauge.frontier.scope import allowed_patterns
from sitegauge.model.failure import Failure, UsageError
from sitegauge.model.target import Target, printable_url

_DEFAULTS = {
    "MAX_CONNECTIONS": 4,
    "TIMEOUT": 30_000,
    "RETRY_COUNT": 1,
    "DEPTH": 1,
    "MAX_PAGES": 100_000,
    "SEARCH_CONFIG": "search_config.csv",
    "CRAWLER_STATE": "crawler_state.jsonl",
    "RESULT_CSV": "result.csv",
    "HEADLESS": True,
    "AUTH": {},
    "DOMAINS": [],
    "SESSION": None,
    "ALLOW_ACTIONS": [],
}
_AUTH_SHAPE = 'AUTH must look like {"example.com": {"username": "...", "password": "..."}}'


@dataclass(frozen=True, slots=True)
class CrawlConfig:
    connections: int
    timeout: float
    """The seconds that each page may take."""
    retries: int
    depth: int
    max_pages: int
    headless: bool
    starts: Path
    state: Path
    results: Path
    session: Path | None
    domains: tuple[str, ...]
    passwords: dict[str, str] = field(repr=False)
    allowed_actions: tuple[re.Pattern[str], ...] = ()

    @property
    def left_alone(self) -> Path:
        """The file beside the results that lists the links that were not requested."""
        return self.results.with_name(f"{self.results.stem}.left-alone.csv")


def read_config(path: Path) -> CrawlConfig:
    """Reads and validates the file. A key may be in any letter case, and `null` stands for its default."""
    with about(path):
        written = ConfigValue(parse_json(read_text(path)), "")
        fields = written.fields(optional=list(_DEFAULTS), spelling=lambda key: key.strip().upper())
        given = {key: each.value for key, each in fields.items() if each.value is not None}
        return _config({key: ConfigValue(value, key) for key, value in (_DEFAULTS | given).items()}, path)


def _config(values: dict[str, ConfigValue], path: Path) -> CrawlConfig:
    starts, state, results = (_file(values[key], path) for key in ("SEARCH_CONFIG", "CRAWLER_STATE", "RESULT_CSV"))
    session = None if values["SESSION"].value is None else _file(values["SESSION"], path)
    named = [file.resolve() for file in (path, starts, state, results, session) if file]
    if len(set(named)) < len(named):
        raise UsageError("SEARCH_CONFIG, CRAWLER_STATE, RESULT_CSV and SESSION must each be a file of its own")
    return CrawlConfig(
        connections=values["MAX_CONNECTIONS"].whole_number(1, 64),
        timeout=values["TIMEOUT"].whole_number(100, 3_600_000, "milliseconds") / 1000,
        retries=values["RETRY_COUNT"].whole_number(0, 20),
        depth=values["DEPTH"].whole_number(-1, 10_000),
        max_pages=values["MAX_PAGES"].whole_number(1, 10_000_000),
        headless=values["HEADLESS"].switch(),
        starts=starts,
        state=state,
        results=results,
        session=session,
        domains=_domains(values["DOMAINS"].value),
        passwords=_passwords(values["AUTH"].value or {}),
        allowed_actions=allowed_patterns(values["ALLOW_ACTIONS"].value, "ALLOW_ACTIONS"),
    )


def _file(written: ConfigValue, config: Path) -> Path:
    """Returns a path that counts from the folder of the configuration file."""
    if not (name := written.text().strip()) or "\0" in name:
        written.refuse("must be the path of a file")
    return config.parent / Path(name).expanduser()


def _domains(written: Any) -> tuple[str, ...]:
    domains = written.replace(",", " ").split() if isinstance(written, str) else written
    if not isinstance(domains, list) or not all(isinstance(domain, str) for domain in domains):
        raise UsageError("DOMAINS must be a list of domains")
    for domain in domains:
        try:
            Target.parse(domain.strip().removeprefix("*."))
        except Failure:
            raise UsageError(f"DOMAINS holds {printable_url(domain)!r}, which is no domain") from None
    return tuple(domain.strip() for domain in domains)


def _passwords(written: Any) -> dict[str, str]:
    if not isinstance(written, dict) or not all(isinstance(fields, dict) for fields in written.values()):
        raise UsageError(_AUTH_SHAPE)
    return {domain: _name_and_password(domain, fields) for domain, fields in written.items()}


def _name_and_password(domain: str, written: dict[str, Any]) -> str:
    """Returns `name:password`. No error repeats a value, since it may be the password."""
    fields = {key.strip().lower(): value for key, value in written.items()}
    if len(written) != 2 or fields.keys() != {"username", "password"}:
        raise UsageError(_AUTH_SHAPE)
    for key, value in fields.items():
        if type(value) not in (str, int):  # a fraction or `true` would not come back as it was written
            raise UsageError(f"AUTH: the {key} for {printable_url(domain)} must be text in quotes")
    if ":" in str(fields["username"]):
        raise UsageError(f"AUTH: the username for {printable_url(domain)} holds a colon, which HTTP does not allow")
    if fields["username"] == fields["password"] == "":
        raise UsageError(f"AUTH: the username and the password for {printable_url(domain)} are empty")
    return f"{fields['username']}:{fields['password']}"
