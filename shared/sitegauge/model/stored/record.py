"""A record is what the store keeps of one metric for one site and day."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any, NamedTuple, Self

from sitegauge.model.failure import NOT_THE_SITE, ErrorCode, Failure
from sitegauge.model.report import Outcome
from sitegauge.model.stored.formats import require_known_format

FORMAT = 1

DECIDING_FIELDS = ("status", "source", "incomplete", "attempts", "blob", "load_number")
"""A writer that finds these fields of the stored record unchanged may rely on what `supersedes` told it."""


class FirstLoad(NamedTuple):
    """Names the value and the capture of a load that was repeated at once. What differs between the two is noise."""

    blob: str
    capture: str | None = None


class _Worth(IntEnum):
    """Ranks records, so that a better one is never overwritten by a worse one."""

    SKIPPED = 0
    ERROR_PAGE = 1
    FAILED = 2
    INCOMPLETE = 3
    COMPLETE = 4


@dataclass(frozen=True, slots=True)
class Record:
    """One metric's outcome for one site and day, with a summary of its value."""

    outcome: Outcome
    """The outcome has no value here, because the value is in the blob."""
    url: str
    final_url: str | None
    captured_at: str
    summary: Mapping[str, Any] = field(default_factory=dict)
    blob: str | None = None
    basis: str | None = None
    """A hash of what else the value depends on, such as fingerprint packs. Values compare only if it is equal."""
    capture: str | None = None
    """This names the blob of the capture that was measured, if that was kept."""
    attempts: int = 1
    """How many loads the day has spent on an outcome that is still incomplete."""
    load_number: int = 1
    """It is 2 or more if the site was loaded again that day to confirm something. That load is the day's result."""
    confirmed: tuple[str, ...] = ()
    """Names the errors that an earlier load of the day showed. Those that this record shows too are confirmed."""
    first_load: FirstLoad | None = None
    """The load that showed a change, if this one was made to confirm that."""
    earlier_failure: Failure | None = field(default=None, compare=False)
    """The failure that this success replaced, so that an outage of a few hours stays in the history."""
    repeats_errors: bool = field(default=False, compare=False)
    """Whether this load came right after the one that it checks, and showed the same errors. This is not stored."""

    @property
    def is_error_page(self) -> bool:
        """Whether this holds the headers of an error page, which release 0.1 stored as a success."""
        return isinstance(status := self.summary.get("status"), int) and status >= 400

    def supersedes(self, stored: "Record | None", *, refresh: bool) -> bool:
        """A complete outcome replaces an incomplete one, and that replaces a failure; never the other way round.

        An outcome that is no better than the stored one replaces it only with `refresh`.
        """
        if stored is None:
            return True
        own, other = self.outcome, stored.outcome
        is_same_load = self.capture is not None and self.capture == stored.capture
        if refresh and is_same_load and (own.status == other.status or self.met_wrong_page):
            return True  # measuring a capture again may find a gap, or a challenge, that was there all along
        if self.load_number > stored.load_number and own.status in ("ok", other.status):
            return True
        if self._worth != stored._worth:
            return self._worth > stored._worth
        if self._worth is _Worth.INCOMPLETE:
            return refresh or self._progress > stored._progress
        return refresh or (own.error is not None and other.error is not None and own.error.code != other.error.code)

    def in_place_of(self, stored: "Record | None") -> Self:
        """Returns this record with what must be remembered of the one that it supersedes."""
        if stored is None:
            return self
        is_refuted = self.load_number > stored.load_number == 1
        failure = stored.earlier_failure or (None if is_refuted else stored.outcome.error)
        return replace(
            self,
            load_number=max(self.load_number, stored.load_number),
            confirmed=tuple(sorted({*self.confirmed, *stored.confirmed})),
            first_load=FirstLoad(stored.blob, stored.capture)
            if stored.blob and self._repeats(stored)
            else self.first_load,
            earlier_failure=failure if self.outcome.status == "ok" else None,
        )

    def _repeats(self, stored: "Record") -> bool:
        """Says whether this load checked the stored one's change, and only noise can set the two apart.

        A load that checked an error does so only if that lasted, since what a passing error did is no noise.
        """
        if self.load_number <= stored.load_number or (self.confirmed and not self.repeats_errors):
            return False
        terms = [
            (each.outcome.status, each.outcome.source, each.outcome.version, each.basis, each.outcome.own_gaps)
            for each in (self, stored)
        ]
        return terms[0] == terms[1]

    @property
    def met_wrong_page(self) -> bool:
        """Whether the load ended on an error page, a bot challenge or a sign-in form."""
        return self.outcome.error is not None and self.outcome.error.code in NOT_THE_SITE

    @property
    def _worth(self) -> _Worth:
        if self.outcome.status != "ok":
            return _Worth.FAILED if self.outcome.status == "failed" else _Worth.SKIPPED
        if self.is_error_page:
            return _Worth.ERROR_PAGE
        return _Worth.INCOMPLETE if self.outcome.incomplete else _Worth.COMPLETE

    @property
    def _progress(self) -> tuple[bool, int, int]:
        """Orders incomplete records: a rendered one is ahead, then the one with fewer gaps, then the more tried."""
        return self.outcome.source == "rendered", -len(self.outcome.incomplete), self.attempts

    def to_dict(self) -> dict[str, Any]:
        fields = {
            "format": FORMAT,
            **self.outcome.to_dict(),
            "url": self.url,
            "final_url": self.final_url,
            "captured_at": self.captured_at,
            "summary": dict(self.summary) or None,
            "blob": self.blob,
            "basis": self.basis,
            "capture": self.capture,
            "attempts": self.attempts if self.attempts > 1 else None,
            "load_number": self.load_number if self.load_number > 1 else None,
            "confirmed": list(self.confirmed) or None,
            "first_load": self.first_load and self.first_load._asdict(),
            "earlier_failure": self.earlier_failure and self.earlier_failure.to_dict(),
        }
        return {name: value for name, value in fields.items() if value is not None}

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        require_known_format(fields["format"], FORMAT)
        return cls(
            Outcome.from_dict(fields),
            fields["url"],
            fields.get("final_url"),
            fields["captured_at"],
            fields.get("summary", {}),
            fields.get("blob"),
            fields.get("basis"),
            fields.get("capture"),
            fields.get("attempts", 1),
            fields.get("load_number", 1),
            tuple(fields.get("confirmed", ())),
            FirstLoad(**fields["first_load"]) if "first_load" in fields else None,
            Failure.from_dict(fields["earlier_failure"]) if "earlier_failure" in fields else None,
        )


@dataclass(frozen=True, slots=True)
class Day:
    """One site's records for one date, by the name of their metric."""

    site: str
    date: str
    records: Mapping[str, Record]

    def of_the_site(self) -> Self:
        """Returns the day with a failure where release 0.1 stored the headers of a page that was not the site's."""
        causes = {each.captured_at: each.outcome.error for each in self.records.values() if each.met_wrong_page}
        if not (headers := self.records.get("headers")) or headers.outcome.status != "ok":
            return self
        cause = causes.get(headers.captured_at)
        if headers.is_error_page:
            status = headers.summary["status"]
            cause = cause or Failure(ErrorCode.HTTP_STATUS, f"{headers.url} answers {status}", status=status)
        if cause is None:
            return self
        failed = replace(
            headers, outcome=Outcome("failed", headers.outcome.version, error=cause), summary={}, blob=None
        )
        return replace(self, records={**self.records, "headers": failed})
