"""Lists the other sites that a page links to, and finds the links that a visitor cannot see."""

from collections.abc import Iterator
from itertools import islice

from typing_extensions import TypedDict

from sitegauge.capture.gatherers.visibility import VISIBILITY, LinkedHost
from sitegauge.metrics.metric import Metric, Summary
from sitegauge.model.capture import Need
from sitegauge.model.finding import Finding
from sitegauge.model.rule import Evidence, Rule
from sitegauge.model.secrets.redaction import mask_parameters
from sitegauge.model.shapes import Fact, Listing, Shape
from sitegauge.model.target import without_credentials
from sitegauge.model.text import shortened
from sitegauge.page.document import attribute, collapse_space
from sitegauge.page.hiding import hidden_by_markup
from sitegauge.page.page import Page
from sitegauge.page.urls import host_of, is_web_url, site_of

_MAX_DOMAINS = 1_000
_MAX_LINKS = 10_000
_MAX_HIDDEN = 100
_MAX_SUMMARIZED = 20
_DAYS_LOOKED_BACK = 7


class HiddenLink(TypedDict):
    domain: str
    url: str
    text: str
    hidden_by: str


class OutsideLinks(TypedDict):
    domains: list[str]
    is_complete: bool
    hidden: list[HiddenLink]
    hidden_left_out: int


def measure(page: Page) -> OutsideLinks:
    seen = VISIBILITY.part_of(page.capture)
    links, is_complete = (seen["links"], seen["has_all_links"]) if seen else _links_in_markup(page)
    by_domain: dict[str, LinkedHost] = {}
    for link in links:
        domain = site_of(host_of(link["url"]))
        if domain not in by_domain or not link["hidden_by"]:
            by_domain[domain] = link
    by_domain.pop(site_of(host_of(page.url)), None)
    hidden = [
        HiddenLink(domain=domain, url=link["url"], text=link["text"], hidden_by=link["hidden_by"])
        for domain, link in sorted(by_domain.items())
        if link["hidden_by"]
    ]
    return {
        "domains": sorted(by_domain)[:_MAX_DOMAINS],
        "is_complete": is_complete and len(by_domain) <= _MAX_DOMAINS,
        "hidden": mask_parameters(hidden[:_MAX_HIDDEN]),
        "hidden_left_out": len(hidden[_MAX_HIDDEN:]),
    }


def _links_in_markup(page: Page) -> tuple[list[LinkedHost], bool]:
    """Returns the links to other hosts, and whether those are all."""
    anchors = page.document.select('a[href*="//"]')
    links: list[LinkedHost] = []
    for anchor in anchors[:_MAX_LINKS]:
        url = page.document.resolve(attribute(anchor, "href")) or ""
        if is_web_url(url) and host_of(url) != host_of(page.url):
            address = without_credentials(url).partition("#")[0].partition("?")[0][:500]
            text = collapse_space(anchor.text[:1_000])[:100]
            links.append({"url": address, "text": text, "hidden_by": hidden_by_markup(anchor)})
    return links, len(anchors) <= _MAX_LINKS


def summarize(value: OutsideLinks) -> Summary:
    return {
        "domains": len(value["domains"]),
        "hidden": len(value["hidden"]) + value["hidden_left_out"],
        "hidden_domains": [link["domain"] for link in value["hidden"][:_MAX_SUMMARIZED]],
    }


def show(value: OutsideLinks) -> list[Shape]:
    rows = [(link["domain"], link["hidden_by"], link["text"]) for link in value["hidden"]]
    return [Fact("Domains linked to", len(value["domains"])), Listing("Hidden", ("Domain", "How", "Text"), rows)]


def hidden_links(evidence: Evidence[OutsideLinks]) -> Iterator[Finding]:
    """Finds hidden links to domains that the page did not link to before. They stay findings until they are gone."""
    value = evidence.value
    hidden = {link["domain"]: link for link in value["hidden"]}
    is_whole = value["is_complete"] and not value["hidden_left_out"] and not evidence.is_partial
    yield from (finding for domain, finding in evidence.open.items() if domain in hidden or not is_whole)
    for domain in sorted(_new_domains(hidden.keys() - evidence.open.keys(), evidence)):
        link = hidden[domain]
        text = f': "{shortened(link["text"], 60)}"' if link["text"] else ""
        yield Finding(
            "hidden-links",
            link["url"],
            f"The page has a new link to {domain} that a visitor cannot see ({link['hidden_by']}){text}",
            "warning",
            advice="If nobody of yours added it, the site may have been broken into: check its templates and plugins.",
            name=domain,
        )


def _new_domains(domains: set[str], evidence: Evidence[OutsideLinks]) -> set[str]:
    """Returns those that no day has had since the last one on which all links were seen."""
    for day in islice(evidence.earlier(), _DAYS_LOOKED_BACK) if domains else ():
        domains = domains - set(day.summary.get("hidden_domains", ()))
        if domains and (before := day.read_value()):
            domains -= set(before["domains"])
            if before["is_complete"] and not day.is_partial:
                return domains
        if not domains:
            break
    return set()


METRIC = Metric(
    name="outside-links",
    title="Outside links",
    position=86,
    version=1,
    needs=Need.DOCUMENT,
    gatherers=[VISIBILITY],
    measure=measure,
    depends_on=lambda page: (page.markup_inputs, VISIBILITY.part_of(page.capture)),
    summarize=summarize,
    show=show,
    rules=[Rule("hidden-links", hidden_links)],
    watch=lambda _: (),
)
