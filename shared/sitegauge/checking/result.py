"""What a check gives back."""

from collections.abc import Sequence
from typing import Any

from sitegauge.checking.report import CheckReport
from sitegauge.checking.site import Site
from sitegauge.model.finding import Finding
from sitegauge.model.redaction import Secrets

FORMAT_VERSION = 1


class CheckResult:
    def __init__(
        self,
        site: Site,
        findings: list[Finding],
        *,
        known: Sequence[Finding] = (),
        ignored: Sequence[Finding] = (),
        files: dict[str, str] | None = None,
        secrets: Secrets | None = None,
    ) -> None:
        self.site = site
        self.secrets = secrets or Secrets()
        """The findings and the report are masked with these. `site` keeps the real addresses."""
        self.findings = findings
        """Errors first."""
        self.known = known
        """Those that the baseline has too."""
        self.ignored = ignored
        self.files = files or {}
        """When a folder was checked, the path of each page with a finding."""
        self.pages = sum(1 for _ in site.pages)
        self.urls = len(site.resources)
        self.complete = site.complete

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def ok(self) -> bool:
        return self.complete and not self.errors

    @property
    def report(self) -> CheckReport:
        return self.site.report

    def to_dict(self) -> dict[str, Any]:
        return {
            "version": FORMAT_VERSION,
            "url": self.site.url,
            "pages": self.pages,
            "urls": self.urls,
            "complete": self.complete,
            "findings": [finding.to_dict() for finding in self.findings],
            **({"known": [finding.to_dict() for finding in self.known]} if self.known else {}),
        }

    def __str__(self) -> str:
        from sitegauge.checking.formats.text import to_text

        return to_text(self)

    __repr__ = __str__  # so that a failed `assert result.ok` shows the findings
