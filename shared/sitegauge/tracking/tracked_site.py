"""Describes a tracked site, and a request to track one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from sitegauge.model.failure import ErrorCode, Failure, UsageError
from sitegauge.model.profile import Series
from sitegauge.model.stored.formats import require_known_format
from sitegauge.model.target import MAX_URL_LENGTH, Target
from sitegauge.scanning.expectations import Expectations, Revision
from sitegauge.tracking.groups import parse_group
from sitegauge.tracking.lists import own_columns

FORMAT = 1
SWITCHES = ("browser", "lighthouse", "mobile", "check")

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
    group: str | None = None
    mobile: bool = False
    """Whether it is also loaded as a phone would load it."""
    check: bool = False
    """Whether the whole site is crawled and checked on a schedule."""
    columns: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The cells that an imported list had for it in columns of the list's own."""

    @property
    def switches(self) -> dict[str, bool]:
        return {name: getattr(self, name) for name in SWITCHES}

    def watches(self, series: Series, found_on: str) -> bool:
        """Whether a finding that began on that day still counts. One of a phone or a check could never close once
        its switch is off, so it counts only if a saved scan has found it since.
        """
        return series == "desktop" or self.switches[series] or found_on > self.since

    def to_dict(self) -> dict[str, Any]:
        """Returns the fields that users see."""
        limits = self.expected.to_dict() if self.expected else {}
        columns = {"columns": dict(self.columns)} if self.columns else {}
        settings = {"group": self.group, **self.switches, "since": self.since}
        return {"site": self.key, "url": self.url, **settings, **limits, **columns}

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
            entry.get("group"),
            entry.get("mobile", False),
            entry.get("check", False),
            entry.get("columns", {}),
        )


@dataclass(frozen=True, slots=True)
class SiteRequest:
    """A site that someone wants tracked. A setting that is None stays as it is, or takes its default."""

    key: str
    url: str
    browser: bool | None = None
    lighthouse: bool | None = None
    revision: Revision = _NO_REVISION
    group: str | None = None
    """The empty name takes the site out of its group."""
    mobile: bool | None = None
    check: bool | None = None
    columns: Mapping[str, str] | None = field(default=None, hash=False)

    @classmethod
    def parse(
        cls,
        text: str,
        browser: bool | None = None,
        lighthouse: bool | None = None,
        revision: Revision = _NO_REVISION,
        *,
        group: str | None = None,
        mobile: bool | None = None,
        check: bool | None = None,
        columns: Mapping[str, str] | None = None,
    ) -> Self:
        """Makes a request from what a user typed, or raises an `invalid_url` failure."""
        target = Target.entered(text)
        if target.authorization:
            # Without them the site would answer 401 every day, so dropping them is no kindness.
            problem = f"The URL of {target.host} holds a user name or password, and those are never stored"
            raise Failure(ErrorCode.INVALID_URL, problem)
        if len(target.url) > MAX_URL_LENGTH:
            raise Failure(ErrorCode.INVALID_URL, f"Once encoded, the URL is longer than {MAX_URL_LENGTH:,} characters")
        return cls(
            target.key, target.url, browser, lighthouse, revision, group and parse_group(group), mobile, check, columns
        )

    def applied_to(self, tracked: TrackedSite | None, today: str, removal: Mapping[str, Any]) -> TrackedSite:
        """Returns the site as this request leaves it. `removal` says how it was tracked, if it was ever removed."""
        earlier_columns = tracked.columns if tracked else removal.get("columns", {})
        columns = own_columns.merged(earlier_columns, self.columns) if self.columns else earlier_columns
        site = tracked or TrackedSite(
            self.key,
            self.url,
            today,
            expected=Expectations.from_dict(removal),
            group=removal.get("group"),
            columns=columns,
            **removal.get("switches", {}),
        )
        switched = {
            name: wanted for name in SWITCHES if (wanted := getattr(self, name)) not in (None, getattr(site, name))
        }
        if switched:
            site = replace(site, since=today, **switched)
        try:
            expected = self.revision.applied_to(site.expected)
            expected.require_measurable(browser=site.browser, lighthouse=site.lighthouse)
        except UsageError as problem:
            raise UsageError(f"{self.key}: {problem}. No site was changed") from None
        group = site.group if self.group is None else self.group or None
        if (expected, group, columns) == (site.expected, site.group, site.columns):
            return site
        return replace(site, expected=expected, group=group, columns=columns)
