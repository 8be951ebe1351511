"""Describes a tracked site, and a request to track one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from sitegauge.model.failure import ErrorCode, Failure, UsageError
from sitegauge.model.stored_format import require_known_format
from sitegauge.model.target import MAX_URL_LENGTH, Target
from sitegauge.scanning.expectations import Expectations, Revision

FORMAT = 1

_NO_EXPECTATIONS, _NO_REVISION = Expectations(), Revision()


@dataclass(frozen=True, slots=True)
class TrackedSite:
    """A site that is collected every day, with the switches that say how."""

    key: str
    url: str
    since: str
    """The first day on which it was tracked with these switches."""
    browser: bool = True
    lighthouse: bool = False
    named_on: str | None = None
    """The machine on whose command line it was named. There, and only there, its host need not be public."""
    expected: Expectations = _NO_EXPECTATIONS
    """Today's budgets and expected texts. `history.expected` has those of earlier days."""

    @property
    def switches(self) -> dict[str, bool]:
        return {"browser": self.browser, "lighthouse": self.lighthouse}

    def to_dict(self) -> dict[str, Any]:
        """Returns the fields that users see."""
        limits = self.expected.to_dict() if self.expected else {}
        return {"site": self.key, "url": self.url, **self.switches, "since": self.since, **limits}

    def to_entry(self) -> dict[str, Any]:
        return {"format": FORMAT, **self.to_dict(), "named_on": self.named_on}

    @classmethod
    def from_entry(cls, entry: Mapping[str, Any]) -> Self:
        require_known_format(entry["format"], FORMAT)
        return cls(
            entry["site"],
            entry["url"],
            entry["since"],
            entry["browser"],
            entry["lighthouse"],
            entry["named_on"],
            Expectations.from_dict(entry),
        )


@dataclass(frozen=True, slots=True)
class SiteRequest:
    """A site that someone wants tracked. A switch that is None stays as it is, or takes its default."""

    key: str
    url: str
    browser: bool | None = None
    lighthouse: bool | None = None
    revision: Revision = _NO_REVISION

    @classmethod
    def parse(
        cls, text: str, browser: bool | None = None, lighthouse: bool | None = None, revision: Revision = _NO_REVISION
    ) -> Self:
        """Makes a request from what a user typed, or raises an `invalid_url` failure."""
        target = Target.entered(text)
        if target.authorization:
            # Without them the site would answer 401 every day, so dropping them is no kindness.
            problem = f"The URL of {target.host} holds a user name or password, and those are never stored"
            raise Failure(ErrorCode.INVALID_URL, problem)
        if len(target.url) > MAX_URL_LENGTH:
            raise Failure(ErrorCode.INVALID_URL, f"Once encoded, the URL is longer than {MAX_URL_LENGTH:,} characters")
        return cls(target.key, target.url, browser, lighthouse, revision)

    def applied_to(self, tracked: TrackedSite | None, today: str, removal: Mapping[str, Any]) -> TrackedSite:
        """Returns the site as this request leaves it. `removal` says how it was tracked, if it was ever removed."""
        site = tracked or TrackedSite(
            self.key, self.url, today, expected=Expectations.from_dict(removal), **removal.get("switches", {})
        )
        browser = site.browser if self.browser is None else self.browser
        lighthouse = site.lighthouse if self.lighthouse is None else self.lighthouse
        try:
            expected = self.revision.applied_to(site.expected)
            expected.require_measurable(browser=browser, lighthouse=lighthouse)
        except UsageError as problem:
            raise UsageError(f"{self.key}: {problem}. No site was changed") from None
        if (browser, lighthouse) != (site.browser, site.lighthouse):
            site = replace(site, browser=browser, lighthouse=lighthouse, since=today)
        return site if expected == site.expected else replace(site, expected=expected)
