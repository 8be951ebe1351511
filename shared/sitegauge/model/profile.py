"""The devices as which a page is loaded, and the keys that keep each one's history apart."""

from typing import Literal, NamedTuple, Self

Profile = Literal["desktop", "mobile"]
Series = Literal["desktop", "mobile", "check"]
"""A site has up to three series of days: the scans on each profile, and the scheduled checks."""

SERIES: tuple[Series, ...] = ("desktop", "mobile", "check")


class HistoryKey(NamedTuple):
    """Names one series of a site's days. As text, it is the key in the store, which `Day.site` holds.

    The desktop's is the site's own key. The others end in `<mobile>` or `<check>`, which no site's key can,
    since a URL has those brackets percent-encoded.
    """

    site: str
    series: Series = "desktop"

    @classmethod
    def parse(cls, key: str) -> Self:
        if key.endswith(">"):
            site, _, name = key[:-1].rpartition("<")
            return next((cls(site, series) for series in SERIES if series == name), cls(key))
        return cls(key)

    def __str__(self) -> str:
        return self.site if self.series == "desktop" else f"{self.site}<{self.series}>"

    @property
    def label(self) -> str:
        """The name to show to a person."""
        return self.site if self.series == "desktop" else f"{self.site} ({self.series})"

    @property
    def profile(self) -> Profile:
        return "mobile" if self.series == "mobile" else "desktop"

    @property
    def has_scans(self) -> bool:
        """Whether its days hold metrics. Those of a check hold only what its findings follow from."""
        return self.series != "check"


def profile_for(mobile: bool) -> Profile:
    return "mobile" if mobile else "desktop"


def history_keys(site: str) -> list[str]:
    """Returns every key under which a site may have days, its own first."""
    return [str(HistoryKey(site, series)) for series in SERIES]
