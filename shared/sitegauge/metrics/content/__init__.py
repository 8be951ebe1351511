"""Reports how much a page offers to read and to follow, its wording, and whether it is or shows a server's error."""

import re

from sitegauge.metrics.content.changes import watch
from sitegauge.metrics.content.leaks import leaked_errors
from sitegauge.metrics.content.rules import LOGIN_WORD, RULES
from sitegauge.metrics.content.signs import error_sign
from sitegauge.metrics.content.value import ContentValue, LeakedError, Sign, quote
from sitegauge.metrics.content.wording import wording_of
from sitegauge.metrics.metric import Metric, Summary
from sitegauge.model.capture import Need
from sitegauge.model.shapes import Fact, Listing, Shape
from sitegauge.model.target import without_credentials
from sitegauge.page.links import page_links
from sitegauge.page.login import shows_login_form, was_sent_elsewhere
from sitegauge.page.page import Page
from sitegauge.page.urls import host_of, is_web_url, path_of, site_of
from sitegauge.page.visible_text import visible_text

_MEDIA = "img svg canvas video audio iframe frame embed object input button select textarea".split()
_APP_ROOTS = "#root, #app, #__next, #__nuxt, #___gatsby, #react-root, app-root, app, [ng-app], [data-reactroot]"
_SHOWS_MORE_THAN_MARKUP = 'meta[http-equiv="refresh" i], [style*="url(" i], [background]'
_SKELETON = re.compile(rb"<(?:html|head|body|div)[\s>]", re.I)
_FATAL_ERROR = re.compile(r"(?!Warning|Notice|Deprecated|Strict)")
_MAX_CHARACTERS_OF_A_SHELL = 200
_MAX_CHARACTERS_OF_A_LOGIN_PAGE = 1000
_MAX_LEAKED_ERRORS = 5
_TELLING_START = 30  # characters, by which a leaked error is known again


def measure(page: Page) -> ContentValue:
    document, text, links = page.document, page.view(visible_text), page.view(page_links)
    location = page.location if is_web_url(page.location) else page.url
    domain = site_of(host_of(location))
    leaks = leaked_errors(page)
    wording = wording_of(page)
    value: ContentValue = {
        "characters": len(text),
        "links": len(links),
        "own_links": sum(site_of(host_of(url)) == domain for url in links),
        "media": len(document.elements(_MEDIA)),
        "needs_scripts": _needs_scripts(page, text),
        "title": quote(document.title or ""),
        # The query and what follows a semicolon may hold a session or a one-time code.
        "address": re.split("[?#;]", without_credentials(location))[0],
        "redirected": was_sent_elsewhere(page),
        "login_page": page.view(shows_login_form)
        and (len(text) <= _MAX_CHARACTERS_OF_A_LOGIN_PAGE or bool(LOGIN_WORD.search(path_of(location)))),
        "error_sign": None,
        "leaked_errors": leaks[:_MAX_LEAKED_ERRORS],
        "leaked_errors_left_out": len(leaks[_MAX_LEAKED_ERRORS:]),
        "description": wording.description,
        "heading": wording.heading,
        "blocks": [block for block in wording.blocks if not _is_leaked(block, leaks)],
        "has_all_blocks": wording.has_all_blocks,
    }
    sign = error_sign(document, text, value["own_links"])
    if value["needs_scripts"]:  # a shell holds its error messages ready, and hides them by its style sheet
        value["error_sign"] = sign if sign and sign["kind"] == "parked" else None
    elif _is_blank(value):
        is_conclusive = not (_may_hide_content(page) or _is_stub(page))
        value["error_sign"] = sign or Sign(kind="blank", text="", conclusive=is_conclusive)
    else:
        value["error_sign"] = sign if sign and sign["conclusive"] else _crash(value, leaks) or sign
    return value


def _is_leaked(block: str, leaks: list[LeakedError]) -> bool:
    """Tells whether a block of text is a leaked error, which is a finding and must not also be a change of wording."""
    return any(leak["text"][:_TELLING_START] in block for leak in leaks)


def _needs_scripts(page: Page, text: str) -> bool:
    """Tells whether this is the shell of an app, which was loaded without the browser that would have filled it."""
    if page.capture.rendering or len(text) > _MAX_CHARACTERS_OF_A_SHELL or not page.document.scripts:
        return False
    roots = page.document.select(_APP_ROOTS)
    has_empty_root = any(not root.select_one("h1, h2") for root in roots)
    return has_empty_root or (not text and bool(page.document.tree.select_one("body > *")))


def _is_blank(value: ContentValue) -> bool:
    return not (value["characters"] or value["links"] or value["media"])


def _may_hide_content(page: Page) -> bool:
    """Tells whether a visitor may see what the document lacks: a background, a closed shadow root, the next page."""
    document = page.document
    return bool(
        (document.scripts and not page.capture.rendering)
        or document.select(_SHOWS_MORE_THAN_MARKUP)
        or any("url(" in style.text for style in document.elements(("style",)))
        or any("-" in element.tag and element.tag != "app-root" for element in document.select("body *"))
    )


def _is_stub(page: Page) -> bool:
    """Tells whether someone wrote a title or a few tags and no more. A template that fails leaves its skeleton."""
    return bool(page.document.select("head > *, body > *")) and not _SKELETON.search(page.capture.response.body)


def _crash(value: ContentValue, leaks: list[LeakedError]) -> Sign | None:
    """Returns a sign if the server gave up before the page began, so that its error is all that there is."""
    fatal = next((leak for leak in leaks if _FATAL_ERROR.match(leak["text"])), None)
    if fatal is None or value["links"] or value["title"]:
        return None
    return Sign(kind="database" if fatal["name"] == "Database" else "crash", text=fatal["text"], conclusive=True)


def summarize(value: ContentValue) -> Summary:
    return {
        "characters": value["characters"],
        "links": value["links"],
        "own_links": value["own_links"],
        "media": value["media"],
        "title": value["title"],
        "address": value["address"][:200],
        "domain": site_of(host_of(value["address"])),
        "redirected": value["redirected"],
        "login_page": value["login_page"],
        "error_sign": value["error_sign"]["kind"] if value["error_sign"] else None,
    }


def show(value: ContentValue) -> list[Shape]:
    shapes: list[Shape] = [
        Fact("Characters of text", value["characters"]),
        Fact("Addresses linked to", value["links"]),
        Fact("Media and controls", value["media"]),
    ]
    if value["needs_scripts"]:
        shapes.append(Fact("Filled in by scripts", "yes, so only a browser sees the content"))
    if leaks := value["leaked_errors"]:
        shapes.append(Listing("Leaked errors", ("From", "Text"), [(leak["name"], leak["text"]) for leak in leaks]))
    return shapes


METRIC = Metric(
    name="content",
    title="Content",
    position=12,
    version=2,
    needs=Need.DOCUMENT,
    measure=measure,
    depends_on=lambda page: (page.markup_inputs, was_sent_elsewhere(page)),
    summarize=summarize,
    show=show,
    rules=RULES,
    watch=watch,
)
