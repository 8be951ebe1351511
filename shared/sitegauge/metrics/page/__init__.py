"""Reports a page's outline: doctype, title, headings and links."""

from collections import Counter
from collections.abc import Iterator

from typing_extensions import TypedDict

from sitegauge.metrics.metric import Metric, Summary
from sitegauge.metrics.page.doctype import doctype_of, html_version
from sitegauge.model.capture import Need
from sitegauge.model.shapes import Fact, Shape
from sitegauge.model.watched import MAJOR, MINOR, Figure, Text, Tolerance, Watched
from sitegauge.page.links import page_links
from sitegauge.page.login import shows_login_form
from sitegauge.page.page import Page
from sitegauge.page.urls import host_of

_LEVELS = ("h1", "h2", "h3", "h4", "h5", "h6")
_MAX_TITLE_LENGTH = 1000


class LinkCounts(TypedDict):
    internal: int
    external: int


class PageValue(TypedDict):
    doctype: str | None
    html_version: str | None
    title: str | None
    language: str | None
    headings: dict[str, int]
    links: LinkCounts
    login_form: bool


def measure(page: Page) -> PageValue:
    document = page.document
    doctype = doctype_of(document)
    headings = Counter(node.tag for node in document.select(", ".join(_LEVELS)))
    return {
        "doctype": doctype,
        "html_version": html_version(doctype),
        "title": document.title and document.title[:_MAX_TITLE_LENGTH],
        "language": document.language[:35] or None,
        "headings": {level: headings[level] for level in _LEVELS},
        "links": _count_links(page),
        "login_form": page.view(shows_login_form),
    }


def _count_links(page: Page) -> LinkCounts:
    counts: LinkCounts = {"internal": 0, "external": 0}
    own_host = host_of(page.document.url).removeprefix("www.")
    for url, count in page.view(page_links).items():
        counts["internal" if host_of(url).removeprefix("www.") == own_host else "external"] += count
    return counts


def summarize(value: PageValue) -> Summary:
    return {
        "title": value["title"] and value["title"][:200],
        "internal_links": value["links"]["internal"],
        "external_links": value["links"]["external"],
        "login_form": value["login_form"],
    }


def show(value: PageValue) -> list[Shape]:
    headings = ", ".join(f"{count:,} {level}" for level, count in value["headings"].items() if count)
    return [
        Fact("Title", value["title"]),
        Fact("Doctype", value["html_version"]),
        Fact("Language", value["language"]),
        Fact("Headings", headings or None),
        Fact("Internal links", value["links"]["internal"]),
        Fact("External links", value["links"]["external"]),
        Fact("Log-in form", "yes" if value["login_form"] else "no"),
    ]


def watch(value: PageValue) -> Iterator[Watched]:
    yield Text("Title", value["title"] or None, importance=MAJOR + 10, is_in_page=True, is_wording=True)
    yield Text("Doctype", value["html_version"], importance=MINOR, is_in_page=True)
    yield Text("Language", value["language"], is_in_page=True)
    yield Text("Log-in form", "" if value["login_form"] else None, importance=MAJOR)
    links = Tolerance(0.3, 10)
    yield Figure("Internal links", value["links"]["internal"], tolerance=links, importance=MINOR)
    yield Figure("External links", value["links"]["external"], tolerance=links, importance=MINOR)


METRIC = Metric(
    name="page",
    title="Page",
    position=10,
    version=1,
    needs=Need.DOCUMENT,
    measure=measure,
    depends_on=lambda page: page.markup_inputs,
    summarize=summarize,
    show=show,
    watch=watch,
)
