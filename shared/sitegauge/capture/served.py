"""Loads a page as the server sends it, with its style sheets and scripts, and without a browser."""

from dataclasses import replace

from sitegauge.capture.failures import redirect_loop
from sitegauge.capture.gathering import gather_served
from sitegauge.capture.http.client import HttpClient
from sitegauge.capture.http.transfer import ACCEPT_PAGE, Fetch
from sitegauge.capture.limits import MAX_DOCUMENT_BYTES, MAX_PAGE_REDIRECTS
from sitegauge.capture.page_failures import may_be_html, why_not_a_page
from sitegauge.capture.plan import Plan
from sitegauge.model.capture import Capture, Need
from sitegauge.model.failure import Failure
from sitegauge.model.gatherer import ServedLoad
from sitegauge.model.response import Redirect
from sitegauge.page.document import Document
from sitegauge.page.page import Page
from sitegauge.page.refresh import onward_url


def load_served(plan: Plan) -> Page:
    has_gatherers = any(gatherer.served for gatherer in plan.gatherers)
    with HttpClient(plan.policy, plan.deadline, plan.credentials, reads_certificates=has_gatherers) as client:
        client.on_header = plan.secrets.note_header
        capture, document = _load_document(client, plan)
        if document and plan.needs & (Need.STYLES | Need.SCRIPTS):
            from sitegauge.capture.linked import LinkedResources

            capture = LinkedResources(client, document, plan).added_to(capture)
    if has_gatherers:
        load = ServedLoad(capture.response, client.chains)
        capture = replace(capture, parts=gather_served(plan, load))
    return Page(capture, served=document)


def _load_document(client: HttpClient, plan: Plan) -> tuple[Capture, Document | None]:
    url = plan.url
    earlier: tuple[Redirect, ...] = ()
    for _ in range(MAX_PAGE_REDIRECTS + 1):
        fetch = Fetch(url, ACCEPT_PAGE, max_bytes=MAX_DOCUMENT_BYTES, as_browser=plan.as_browser, profile=plan.profile)
        fetch.wants_body = lambda _, headers: may_be_html(headers)
        response = client.get(fetch)
        response = replace(response, redirects=earlier + response.redirects)
        if failure := why_not_a_page(response):
            return Capture(response, as_browser=plan.as_browser, failure=failure), None
        try:
            document = Document.served(response)
        except Failure as unreadable:
            return Capture(response, as_browser=plan.as_browser, failure=unreadable), None
        if (onward := onward_url(document, response.headers)) is None:
            return Capture(response, as_browser=plan.as_browser), document
        url = onward
        earlier = (*response.redirects, Redirect(response.url, response.status, response.headers, url, "refresh"))
    raise redirect_loop(plan.url)
