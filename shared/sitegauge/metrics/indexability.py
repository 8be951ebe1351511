"""Reports whether search engines may index the page, from its robots directives, robots.txt and canonical URL."""

from collections.abc import Iterator

from typing_extensions import TypedDict

from sitegauge.capture.gatherers.robots_txt import ROBOTS_TXT
from sitegauge.metrics.metric import Metric, Summary
from sitegauge.model.capture import Need
from sitegauge.model.finding import Finding, Severity
from sitegauge.model.response import Headers
from sitegauge.model.rule import Evidence, Rule
from sitegauge.model.shapes import Fact, Shape
from sitegauge.page.page import Page
from sitegauge.page.signals import SEARCH_ENGINES, read_signals
from sitegauge.page.urls import host_of, is_web_url, site_of

_RULE = "not-indexable"
_NOINDEX, _ROBOTS_TXT, _CANONICAL = "noindex", "robots.txt", "canonical URL"
_MAX_URL_LENGTH = 300
_DAYS_LOOKED_BACK = 30


class IndexabilityValue(TypedDict):
    noindex_in_markup: list[str]
    """This and the next two list the major search engines that are kept out in that way."""
    noindex_in_header: list[str]
    disallowed_by_robots_txt: list[str] | None
    """It is None if robots.txt could not be read."""
    canonical: str | None
    canonical_is_on_another_site: bool


def measure(page: Page) -> IndexabilityValue:
    # A search engine does not render a page that was served with noindex, so a script can add it but not remove it.
    documents = dict.fromkeys([page.document, page.served])
    in_markup = [read_signals(each, each.select("meta, head link"), Headers()) for each in documents]
    in_header = read_signals(page.served, (), page.capture.response.headers)
    canonicals = list(filter(is_web_url, (*in_markup[0].canonicals, *in_header.canonicals)))
    sites = {site_of(host_of(url)) for url in canonicals}
    robots_txt = ROBOTS_TXT.part_of(page.capture)
    return {
        "noindex_in_markup": [
            engine for engine in SEARCH_ENGINES.values() if any(engine in each.noindex_for for each in in_markup)
        ],
        "noindex_in_header": list(in_header.noindex_for),
        "disallowed_by_robots_txt": robots_txt["disallowed_for"] if robots_txt else None,
        "canonical": canonicals[0][:_MAX_URL_LENGTH] if canonicals else None,
        "canonical_is_on_another_site": bool(sites) and site_of(host_of(page.url)) not in sites,
    }


def _obstacles(value: IndexabilityValue) -> Iterator[tuple[str, str, str]]:
    """Yields the subject, the message and the advice of each thing that keeps the page out of search results."""
    markup, header = value["noindex_in_markup"], value["noindex_in_header"]
    if markup or header:
        places = {"a robots meta tag": markup, "its X-Robots-Tag header": header}
        where = " and ".join(place for place, engines in places.items() if engines)
        yield (
            _NOINDEX,
            f"The page tells {_listed([*markup, *header])} not to index it, in {where}",
            "If the page should be found, remove noindex, which often comes along from a staging site's settings.",
        )
    if engines := value["disallowed_by_robots_txt"]:
        yield (
            _ROBOTS_TXT,
            f"robots.txt forbids {_listed(engines)} to fetch the page",
            "If the page should be found, remove the Disallow line that covers it from robots.txt.",
        )
    if value["canonical_is_on_another_site"]:
        yield (
            _CANONICAL,
            f"The page's canonical URL is on another site: {value['canonical']}",
            "Unless the page is a copy of that one, correct the site's address in its settings.",
        )


def _listed(engines: list[str]) -> str:
    return " and ".join(dict.fromkeys(engines))


def summarize(value: IndexabilityValue) -> Summary:
    return {"indexable": not any(_obstacles(value)), "robots_txt_read": value["disallowed_by_robots_txt"] is not None}


def show(value: IndexabilityValue) -> list[Shape]:
    noindex, disallowed = value["noindex_in_markup"] + value["noindex_in_header"], value["disallowed_by_robots_txt"]
    verdict = f"forbids the page to {_listed(disallowed)}" if disallowed else "allows the page"
    return [
        Fact("Robots directives", f"noindex for {_listed(noindex)}" if noindex else "allow indexing"),
        Fact("robots.txt", "not read" if disallowed is None else verdict),
        Fact("Canonical URL", value["canonical"]),
    ]


def check_indexability(evidence: Evidence[IndexabilityValue]) -> list[Finding] | None:
    found = [
        Finding(_RULE, evidence.final_url, message, _severity(evidence, subject), advice=advice, name=subject)
        for subject, message, advice in _obstacles(evidence.value)
    ]
    if evidence.value["disallowed_by_robots_txt"] is None and _ROBOTS_TXT in evidence.open:
        is_all_there_is = not found and len(evidence.open) == 1
        return None if is_all_there_is else [*found, evidence.open[_ROBOTS_TXT]]
    return found


def _severity(evidence: Evidence[IndexabilityValue], subject: str) -> Severity:
    """An obstacle is an error if the page was indexable on the last day that could have shown it."""
    if subject in evidence.open:
        return evidence.open[subject].severity
    for _, day in zip(range(_DAYS_LOOKED_BACK), evidence.earlier(), strict=False):
        if subject != _ROBOTS_TXT or day.summary["robots_txt_read"]:
            return "error" if day.summary["indexable"] else "warning"
    return "warning"


METRIC = Metric(
    name="indexability",
    title="Indexability",
    position=16,
    version=1,
    needs=Need.DOCUMENT,
    gatherers=[ROBOTS_TXT],
    measure=measure,
    summarize=summarize,
    show=show,
    rules=[Rule(_RULE, check_indexability)],
    watch=lambda _: (),  # what matters here is told as a finding
)
