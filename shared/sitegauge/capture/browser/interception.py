"""Looks at each request before the browser sends it: holds back what the plan refuses, and adds credentials.

Playwright's own ways of adding headers leak across redirects, and its routing turns the cache off.
"""

import re
from base64 import b64encode
from typing import Any

from sitegauge.capture.browser.devtools import DevTools, Event
from sitegauge.capture.plan import Plan
from sitegauge.model.response import Response
from sitegauge.model.secrets.credentials import HEADER_NAME, Credentials, without_headers
from sitegauge.model.target import without_credentials
from sitegauge.page.urls import is_web_url, origin_of

_ABOUT_THE_TRANSFER = ("content-encoding", "content-length", "transfer-encoding")
_LINE_BREAK = re.compile(r"[\r\n\0]")

# A new window, and a page that the browser loads ahead of time, make requests that this tab never sees.
_STAY_IN_THIS_TAB = """(() => {
  window.open = () => null;
  const opensWindow = (element) => {
    const target = element.target || document.querySelector("base[target]")?.target;
    return target && !["_self", "_top", "_parent"].includes(target) && !window[target];
  };
  const link = HTMLAnchorElement.prototype, form = HTMLFormElement.prototype;
  for (const [prototype, method] of [[link, "click"], [link, "dispatchEvent"], [form, "submit"]]) {
    const original = prototype[method];
    prototype[method] = function (...given) { return opensWindow(this) ? false : original.apply(this, given); };
  }
  for (const [type, selector] of [["click", "a, area"], ["submit", "form"]]) {
    addEventListener(type, (event) => {
      const element = event.composedPath().find((node) => node.matches?.(selector));
      if (element && opensWindow(element)) event.preventDefault();
    }, true);
  }
  new MutationObserver(() => {
    for (const rules of document.querySelectorAll("script[type=speculationrules i]")) rules.remove();
  }).observe(document, {childList: true, subtree: true});
})()"""


async def intercept(devtools: DevTools, plan: Plan) -> None:
    origins = sorted({*plan.credentials.authorizations, *plan.credentials.headers})
    fetched = plan.answer

    def decide(event: Event) -> None:
        nonlocal fetched
        url, headers = event["request"]["url"], event["request"]["headers"]
        if is_web_url(url) and _is_refused(event, plan):
            # After an aborted navigation the page stays as it is, where any other error would replace it.
            answer = devtools.attempt("Fetch.failRequest", requestId=event["requestId"], errorReason="Aborted")
        elif fetched and event["resourceType"] == "Document":  # The first document is the page itself.
            answer = devtools.attempt("Fetch.fulfillRequest", requestId=event["requestId"], **_fulfilment(fetched))
            fetched = None
        elif is_web_url(url) and not _is_answered(event) and (origin := origin_of(url)) in origins:
            headers = _with_credentials(headers, plan.credentials, origin)
            # The override holds for this step only; the next step of a redirect is paused anew, or not at all.
            listed = [{"name": name, "value": value} for name, value in headers.items()]
            answer = devtools.attempt("Fetch.continueRequest", requestId=event["requestId"], headers=listed)
        else:
            answer = devtools.attempt("Fetch.continueRequest", requestId=event["requestId"])
        devtools.in_background(answer)

    patterns = [{"urlPattern": f"{origin}/*"} for origin in origins]
    if fetched:
        patterns.append({"urlPattern": "*", "resourceType": "Document"})
    if plan.refuses:  # a header can name a file of speculation rules, which only its answer gives away
        patterns = [{"urlPattern": "*"}, {"urlPattern": "*", "resourceType": "Other", "requestStage": "Response"}]
    if patterns:
        devtools.on("Fetch.requestPaused", decide)
        await devtools.send("Fetch.enable", patterns=patterns)
    if plan.refuses:
        await devtools.send("Page.addScriptToEvaluateOnNewDocument", source=_STAY_IN_THIS_TAB)


def _with_credentials(headers: dict[str, str], credentials: Credentials, origin: str) -> dict[str, str]:
    """A script's own Authorization stays. A header that the user gave replaces any other of its name but Cookie."""
    if origin in credentials.authorizations and not any(name.lower() == "authorization" for name in headers):
        headers = {**headers, "Authorization": credentials.authorizations[origin]}
    # Unlike any other header, a Referer would follow a redirect to another host.
    own = {
        name.lower(): value for name, value in credentials.headers.get(origin, {}).items() if name.lower() != "referer"
    }
    if "cookie" in own:
        own["cookie"] = "; ".join(
            [*(value for name, value in headers.items() if name.lower() == "cookie"), own["cookie"]]
        )
    return without_headers(headers, own) | own


def _fulfilment(response: Response) -> dict[str, Any]:
    """Describes a response, whose body is decompressed already, as DevTools takes it."""
    # DevTools refuses a whole response for one malformed header, which a browser would only drop.
    headers = [
        {"name": name, "value": value}
        for name, value in response.headers
        if name not in _ABOUT_THE_TRANSFER and HEADER_NAME.fullmatch(name) and not _LINE_BREAK.search(value)
    ]
    body = b64encode(response.body).decode()
    return {"responseCode": response.status, "responsePhrase": "OK", "responseHeaders": headers, "body": body}


def _is_answered(event: Event) -> bool:
    return "responseStatusCode" in event or "responseErrorReason" in event


def _is_refused(event: Event, plan: Plan) -> bool:
    if plan.refuses is None:
        return False
    if _is_answered(event):
        return any("speculationrules+json" in header["value"].lower() for header in event.get("responseHeaders", ()))
    request = event["request"]
    # A prefetch follows a link before its caption has been read, and the page works without it.
    is_prefetch = any(name.lower() in ("purpose", "sec-purpose") for name in request["headers"])
    kind = "prefetch" if is_prefetch else event["resourceType"].lower()
    return plan.refuses(without_credentials(request["url"]), kind) or is_prefetch
