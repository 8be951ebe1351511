"""A finding says that something is wrong with a site. `check`, `scan` and the history all use this one type."""

from typing import Any, Literal, NamedTuple

Severity = Literal["error", "warning"]

FOLDER_URL = "http://folder.invalid/"
"""Stands for the address of a build folder that was given none."""


class Place(NamedTuple):
    """A line in a page, a style sheet, a script or a sitemap."""

    page: str
    line: int | None = None


class Finding(NamedTuple):
    """One thing that is wrong. Its rule and its subject identify it from one run or day to the next."""

    rule: str
    url: str
    """The page or the file at fault."""
    message: str
    severity: Severity = "error"
    found_on: tuple[Place, ...] = ()
    """Left empty by a checker, it becomes every place that refers to `url`."""
    advice: str = ""
    """One sentence that says what to do."""
    name: str = ""
    """What it is about, if that is not the URL: a host, a technology, a key number, a text."""
    distorts: tuple[str, ...] = ()
    """The metrics whose values follow from this fault. The history folds their changes beneath the finding."""

    @property
    def subject(self) -> str:
        return self.name or self.url

    @property
    def key(self) -> tuple[str, str]:
        return self.rule, self.subject

    def to_dict(self) -> dict[str, Any]:
        return {
            "rule": self.rule,
            "severity": self.severity,
            "subject": self.subject,
            "url": self.url,
            "message": self.message,
            **({"advice": self.advice} if self.advice else {}),
            "found_on": [{"page": page, "line": line} for page, line in self.found_on],
        }


def worst_first(finding: Finding) -> tuple[bool, str, str]:
    """A sort key that puts errors before warnings."""
    return finding.severity != "error", *finding.key
