"""Defines the result that a check returns."""

from collections.abc import Sequence
from typing import Any

from sitegauge.checking.formats.text import format_findings, styled
from sitegauge.checking.report import CheckReport
from sitegauge.checking.site import Site
from sitegauge.model.finding import Finding
from sitegauge.model.text import counted

FORMAT_VERSION = 1


class CheckResult:
    """The findings of a check, and what it learnt about the site."""

    def __init__(
        self,
        site: Site,
        findings: list[Finding],
        *,
        known: Sequence[Finding] = (),
        ignored: Sequence[Finding] = (),
        files: dict[str, str] | None = None,
    ) -> None:
        self.site = site
        self.secrets = site.secrets
        """The findings and the report are masked with these. `site` keeps the real addresses."""
        self.findings = findings
        """The findings that count, errors first."""
        self.known = known
        """The findings that do not count, since the baseline has them too."""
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
            **({"unchecked_markdown_files": self.site.markdown_files} if self.site.markdown_files else {}),
            "findings": [finding.to_dict() for finding in self.findings],
            **({"known": [finding.to_dict() for finding in self.known]} if self.known else {}),
        }

    def to_text(self, *, verbosity: int = 0, color: bool = False) -> str:
        """Returns what the command prints. A verbosity below 0 leaves out warnings, and one above 0 cuts nothing."""
        findings = self.findings if verbosity >= 0 else self.errors
        listed = format_findings(findings, everything=verbosity > 0, color=color, files=self.files)
        return f"{listed}\n{styled(self.summary, 'ok' if self.ok else 'error', color)}".lstrip("\n")

    @property
    def summary(self) -> str:
        errors = len(self.errors)
        counts = [counted(errors, "error"), counted(len(self.findings) - errors, "warning")]
        counts += [f"{len(self.known):,} in the baseline"] if self.known else []
        counts += [f"{len(self.ignored):,} ignored"] if self.ignored else []
        checked = f"{counted(self.pages, 'page')} and {counted(self.urls, 'URL')}"
        checked += f" ({len(self.site.recalled):,} from the cache)" if self.site.recalled else ""
        opening = f"Checked {checked}" if self.complete else f"Incomplete, after {checked}"
        summary = f"{opening}: {', '.join(counts)}."
        if markdown := self.site.markdown_files:
            summary += f" {counted(markdown, 'Markdown file')} {'was' if markdown == 1 else 'were'} not checked."
        return summary

    def __str__(self) -> str:
        return self.to_text()

    __repr__ = __str__  # so that a failed `assert result.ok` shows the findings
