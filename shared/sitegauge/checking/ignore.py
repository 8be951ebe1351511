"""Reads the ignore file, which has a rule and a URL on each line, as Spider Crab's does. `*` makes a pattern."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from sitegauge.frontier.scope import Scope
from sitegauge.model.failure import UsageError
from sitegauge.model.finding import Finding, Place
from sitegauge.model.target import without_credentials
from sitegauge.page.urls import resolve, without_fragment

if TYPE_CHECKING:
    from sitegauge.frontier.url_glob import UrlGlob

IGNORE_FILE = ".spidercrab-ignore"


class _Line(NamedTuple):
    number: int
    rule: str
    url: str
    glob: "UrlGlob | None"


class IgnoreList:
    """The findings that the user has chosen to ignore."""

    def __init__(self, text: str, name: str, start: str, scope: Scope) -> None:
        """A URL may be relative to `start`."""
        self._name = name
        self._lines: list[_Line] = []
        for number, line in enumerate(text.splitlines(), 1):
            words = line.split()
            if not words or words[0].startswith("#"):
                continue
            if len(words) < 2 or words[1].startswith("#") or "/" in words[0]:
                raise UsageError(
                    f"{name}, line {number}: write a rule and then a URL, such as `http-error {start}gone`"
                )
            written = words[1]
            url = written if written.startswith("*") else resolve(start, written) or written
            url = scope.rewrite(without_credentials(url))
            try:
                glob = scope.glob(written if written.startswith(("/", "http")) else url) if "*" in written else None
            except UsageError as error:
                raise UsageError(f"{name}, line {number}: {error}") from None
            self._lines.append(_Line(number, words[0].strip("()").lower(), url, glob))

    def apply(self, findings: Iterable[Finding], covers: Callable[[str], bool]) -> tuple[list[Finding], list[Finding]]:
        """Returns the findings that remain and those ignored. An unused line is a warning if its URL is covered."""
        listed = {(line.rule, line.url) for line in self._lines}
        patterns = [(line.rule, line.url, line.glob) for line in self._lines if line.glob]
        used: set[tuple[str, str]] = set()
        left: list[Finding] = []
        ignored: list[Finding] = []
        for finding in findings:
            urls = (resolve(finding.url, finding.url), without_fragment(finding.url))
            rules = (finding.rule.lower(), "*")
            matching = listed & {(rule, url) for rule in rules for url in urls}
            matching |= {
                (rule, pattern)
                for rule, pattern, glob in patterns
                if rule in rules and any(map(glob.matches, filter(None, urls)))
            }
            used |= matching
            (ignored if matching else left).append(finding)
        for number, rule, url, _ in self._lines:
            if (rule, url) not in used and covers(without_fragment(url)):
                message = f"There is no {'' if rule == '*' else f'{rule} '}finding to ignore"
                left.append(Finding("unused-ignore", url, message, "warning", (Place(self._name, number),)))
        return left, ignored
