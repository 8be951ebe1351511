"""Reads the rules file. Each key has a checker here, which takes what seo-slip's checker of that name takes."""

import re
from typing import NamedTuple

from sitegauge.checking.checker import Checker
from sitegauge.checking.report import CheckReport
from sitegauge.checking.rules.canonical import Canonical, Hreflang
from sitegauge.checking.rules.content import Content
from sitegauge.checking.rules.data_size import DataSize
from sitegauge.checking.rules.max_page_count import MaxPageCount
from sitegauge.checking.rules.robots import MetaRobots, RobotsTxt
from sitegauge.checking.rules.snapshot import Snapshot
from sitegauge.checking.rules.status_code import StatusCode
from sitegauge.files.config_value import ConfigValue
from sitegauge.files.json_text import JsonSyntaxError, parse_json
from sitegauge.model.failure import UsageError

_CHECKERS = {
    "maxPageCount": MaxPageCount,
    "statusCode": StatusCode,
    "canonical": Canonical,
    "hreflang": Hreflang,
    "content": Content,
    "dataSize": DataSize,
    "metaRobots": MetaRobots,
    "robotsTxt": RobotsTxt,
}
_MEANT_AS_JSON = re.compile(r'\s*(?:/|\{\s*["/])')


class Rules(NamedTuple):
    """What a rules file asks for: its checkers, the patterns of URLs to skip, and the keys that it has."""

    checkers: list[Checker]
    skipped: list[re.Pattern[str]]
    keys: frozenset[str]


def read_rules(rules: object, previous: CheckReport | None = None) -> Rules:
    """Builds the checkers, or raises a `UsageError` that names the key, the entry and the cause."""
    settings = ConfigValue(rules, "").fields(optional=("skipUrls", *_CHECKERS, "snapshot"))
    checkers: list[Checker] = [checker(settings[key]) for key, checker in _CHECKERS.items() if key in settings]
    if previous or "snapshot" in settings:
        checkers.append(Snapshot(settings.get("snapshot", ConfigValue({}, "snapshot")), previous))
    skipped = [entry.pattern() for entry in settings["skipUrls"].entries()] if "skipUrls" in settings else []
    return Rules(checkers, skipped, frozenset(settings))


def parse_rules(text: str) -> object:
    """Parses the text as JSON or as YAML, whatever the file is called."""
    try:
        return parse_json(text)
    except JsonSyntaxError as not_json:
        from sitegauge.checking.rules.yaml_text import parse_yaml

        try:
            return parse_yaml(text)
        except UsageError as not_yaml:
            raise (not_json if _MEANT_AS_JSON.match(text) else not_yaml) from None
