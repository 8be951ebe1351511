"""A report is what a scan gives back: one outcome for each metric."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from sitegauge.model.capture import Source, StoredCapture
from sitegauge.model.failure import Failure, UsageError
from sitegauge.model.finding import Finding, Severity
from sitegauge.model.profile import Profile

Status = Literal["ok", "failed", "skipped"]

ERROR_PAGE = "error-page"
"""The rule for a page that shows an error, or nothing, in place of the site."""

BUDGET, MISSING_TEXT = "budget", "missing-text"
"""The rules that hold a page to the user's own limits."""

BROUGHT_IN = "Brought in by a third party. "
"""Begins a gap in what another company's script asked for, such as an advertisement."""
REPORT_NOT_STORED, NO_GIST = "The full report was not stored", "No gist was made"


@dataclass(frozen=True, slots=True)
class Outcome:
    """One metric's result. A failure is data with a code, never an empty value."""

    status: Status
    version: int
    source: Source | None = None
    value: Any = None
    incomplete: tuple[str, ...] = ()
    error: Failure | None = None
    reason: str | None = None
    """Why it was skipped."""
    wrong_page: Failure | None = None
    """Why the page that gave this value is not the site's own. A scan shows such a value, but no history keeps it."""

    @property
    def is_partial(self) -> bool:
        """Whether a part of the page is missing from the value. A missing link to a report spoils no figure."""
        return any(not gap.startswith((REPORT_NOT_STORED, NO_GIST)) for gap in self.incomplete)

    @property
    def own_gaps(self) -> list[str]:
        """Returns the gaps in the site's own page, which another load may well fill."""
        return [gap for gap in self.incomplete if not gap.startswith((REPORT_NOT_STORED, NO_GIST, BROUGHT_IN))]

    def of_the_site(self) -> "Outcome":
        """Turns the value of an error page, a bot challenge or a sign-in form into a failure."""
        return Outcome("failed", self.version, error=self.wrong_page) if self.wrong_page else self

    def to_dict(self) -> dict[str, Any]:
        fields = {
            "status": self.status,
            "version": self.version,
            "source": self.source,
            "value": self.value,
            "incomplete": list(self.incomplete) or None,
            "error": self.error.to_dict() if self.error else None,
            "reason": self.reason,
        }
        return {name: value for name, value in fields.items() if value is not None}

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        return cls(
            status=fields["status"],
            version=fields["version"],
            source=fields.get("source"),
            value=fields.get("value"),
            incomplete=tuple(fields.get("incomplete", ())),
            error=Failure.from_dict(fields["error"]) if "error" in fields else None,
            reason=fields.get("reason"),
        )


@dataclass(frozen=True, slots=True)
class Report:
    """The outcomes of one scan of one URL, by the name of their metric."""

    url: str
    final_url: str | None
    """This is None when no server answered."""
    captured_at: str
    metrics: Mapping[str, Outcome]
    screenshot: bytes | None = field(default=None, repr=False)
    """The PNG that `screenshot-colors` measured."""
    date: str | None = None
    """The day that a stored report belongs to."""
    findings: Sequence[Finding] = ()
    """What is wrong with the page, worst first."""
    captures: Sequence[tuple[StoredCapture, Sequence[str]]] = field(default=(), repr=False, compare=False)
    """When the report is to be stored, this holds each capture with the metrics that were measured on it."""
    profile: Profile = "desktop"

    @property
    def failures(self) -> dict[str, Failure]:
        return {name: outcome.error for name, outcome in self.metrics.items() if outcome.error}

    @property
    def ok(self) -> bool:
        return not self.failures

    def passes(self, fail_on: Severity | None = None) -> bool:
        """Whether no metric failed, every budget and expected text held, and no finding is as bad as `fail_on`."""
        if fail_on not in (None, "error", "warning"):
            raise UsageError(f"fail_on must be 'error' or 'warning', not {fail_on!r}")
        errors = {finding.rule for finding in self.findings if finding.severity == "error"}
        fatal = {None: errors & {BUDGET, MISSING_TEXT}, "error": errors, "warning": self.findings}[fail_on]
        return self.ok and not fatal

    def of_the_site(self) -> Self:
        """Returns the report as a history keeps it: what was measured on a page not the site's has failed."""
        return replace(self, metrics={name: outcome.of_the_site() for name, outcome in self.metrics.items()})

    def to_dict(self) -> dict[str, Any]:
        return {
            **({"date": self.date} if self.date else {}),
            **({"profile": self.profile} if self.profile != "desktop" else {}),
            "url": self.url,
            "final_url": self.final_url,
            "captured_at": self.captured_at,
            "findings": [finding.to_dict() for finding in self.findings],
            "metrics": {name: outcome.to_dict() for name, outcome in self.metrics.items()},
        }
