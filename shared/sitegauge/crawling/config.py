"""The crawl's configuration file."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from sitegauge.files.json_text import parse_json
from sitegauge.files.user_files import about, read_text
from sitegauge.frontier.scope import allowed_patterns
from sitegauge.model.failure import Failure, UsageError
from sitegauge.model.target import Target, printable_url

# Least, most, default
_NUMBERS = {
    "MAX_CONNECTIONS": (1, 64, 4),
    "TIMEOUT": (100, 3_600_000, 30_000),
    "RETRY_COUNT": (0, 20, 1),
    "DEPTH": (-1, 10_000, 1),
    "MAX_PAGES": (1, 10_000_000, 100_000),
}
_FILES = {"SEARCH_CONFIG": "search_config.csv", "CRAWLER_STATE": "crawler_state.jsonl", "RESULT_CSV": "result.csv"}
_KEYS = (*_NUMBERS, *_FILES, "HEADLESS", "AUTH", "DOMAINS", "SESSION", "ALLOW_ACTIONS")
_AUTH_SHAPE = 'AUTH must look like {"example.com": {"username": "...", "password": "..."}}'


@dataclass(frozen=True, slots=True)
class CrawlConfig:
    connections: int
    timeout: float
    """Seconds."""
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
        """The list of the links that were not requested, beside the results."""
        return self.results.with_name(f"{self.results.stem}.left-alone.csv")


def read_config(path: Path) -> CrawlConfig:
    """Paths in it count from its own folder."""
    with about(path):
        return _config(_settings(parse_json(read_text(path))), path)


def _settings(written: Any) -> dict[str, Any]:
    if not isinstance(written, dict):
        raise UsageError("It must hold one JSON object")
    settings = {key.strip().upper(): value for key, value in written.items()}
    if len(settings) < len(written):
        raise UsageError("A key is given twice, in different spellings")
    for key in sorted(settings.keys() - set(_KEYS)):
        close = get_close_matches(key, _KEYS, 1)
        hint = f"Did you mean {close[0]}?" if close else f"The keys are {', '.join(_KEYS)}"
        raise UsageError(f"There is no key {key[:60]!r}. {hint}")
    return {key: value for key, value in settings.items() if value is not None}


def _config(settings: dict[str, Any], path: Path) -> CrawlConfig:
    numbers = {key: _number(key, settings.get(key, limits[2])) for key, limits in _NUMBERS.items()}
    files = {key: _file(key, settings.get(key, default), path) for key, default in _FILES.items()}
    session = _file("SESSION", settings["SESSION"], path) if "SESSION" in settings else None
    named = [file.resolve() for file in (path, *files.values(), session) if file]
    if len(set(named)) < len(named):
        raise UsageError("SEARCH_CONFIG, CRAWLER_STATE, RESULT_CSV and SESSION must each be a file of its own")
    headless = str(settings.get("HEADLESS", True)).strip().lower()
    if headless not in ("true", "false"):
        raise UsageError("HEADLESS must be true or false")
    return CrawlConfig(
        connections=numbers["MAX_CONNECTIONS"],
        timeout=numbers["TIMEOUT"] / 1000,
        retries=numbers["RETRY_COUNT"],
        depth=numbers["DEPTH"],
        max_pages=numbers["MAX_PAGES"],
        headless=headless == "true",
        starts=files["SEARCH_CONFIG"],
        state=files["CRAWLER_STATE"],
        results=files["RESULT_CSV"],
        session=session,
        domains=_domains(settings.get("DOMAINS", [])),
        passwords=_passwords(settings.get("AUTH") or {}),
        allowed_actions=allowed_patterns(settings.get("ALLOW_ACTIONS", []), "ALLOW_ACTIONS"),
    )


def _number(key: str, written: Any) -> int:
    least, most, _ = _NUMBERS[key]
    digits = str(written).strip().removesuffix(".0")
    if not digits.removeprefix("-").isdecimal() or len(digits) > 20 or not least <= int(digits) <= most:
        unit = " of milliseconds" if key == "TIMEOUT" else ""
        raise UsageError(f"{key} must be a whole number{unit} from {least:,} to {most:,}, not {str(written)[:40]!r}")
    return int(digits)


def _file(key: str, written: Any, config: Path) -> Path:
    if not isinstance(written, str) or not written.strip() or "\0" in written:
        raise UsageError(f"{key} must be the path of a file")
    return config.parent / Path(written.strip()).expanduser()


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
    """A message never repeats a value, which may be the password."""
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
