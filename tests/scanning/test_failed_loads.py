"""A failed load is a finding only if it is the site's fault."""

import pytest

import sitegauge
from sitegauge.capture import offline
from sitegauge.capture.failures import UnreadableAnswer, insecure
from sitegauge.capture.offline import unresolved
from sitegauge.metrics.content.rules import LOST_CONTENT_ADVICE
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.report import Outcome, Report
from sitegauge.model.rule import EarlierDay
from sitegauge.scanning.failed_loads import down_finding
from sitegauge.scanning.findings import Past, judge
from tests.environment import open_history
from tests.sites.server import Reply

URL = "https://example.com/"
SERVED = Outcome("ok", 0, "served")


def failed(code, message):
    """Returns a failure as it is read from a day that was stored without a reason."""
    return Outcome("failed", 1, error=Failure.from_dict({"code": code, "message": message, "retryable": False}))


def rules(past=None, **outcomes):
    return [finding.rule for finding in judge(Report(URL, None, "2027-01-02T00:00:00Z", outcomes), past).findings]


@pytest.mark.parametrize("browser", [False, True])
@pytest.mark.parametrize(
    ("reply", "rule", "advice"),
    [
        (Reply("No", 401), "down", "password"),
        (Reply("No", 404), "down", "Restore"),
        (Reply("No", 502), "down", "proxy"),
        (Reply("", 302, headers={"Location": "http://[bad"}), "down", "redirect"),
        (Reply(""), "error-page", "fatal error"),
        (Reply("Slow down", 429), None, None),
        (Reply(b"%PDF-1.7", type="application/pdf"), None, None),
    ],
)
def test_the_advice_fits_the_answer(serve, browser, reply, rule, advice):
    found = sitegauge.scan(serve({"/": reply}).url(), metrics=["content", "headers"], browser=browser).findings
    assert [(each.rule, advice in each.advice) for each in found] == ([(rule, True)] if rule else [])


def test_a_site_that_fails_in_a_browser_only_is_down():
    assert rules(headers=SERVED, html=SERVED, vitals=failed(ErrorCode.TIMEOUT, "A script on / did not end")) == ["down"]


def test_our_own_trouble_is_no_finding():
    timeout = failed(ErrorCode.TIMEOUT, f"{URL} did not answer in time")
    assert rules(html=SERVED, css=timeout) == rules(html=SERVED, lighthouse=timeout) == []
    assert rules(html=SERVED, vitals=failed(ErrorCode.BROWSER_CRASH, "The browser crashed")) == []
    assert rules(vitals=failed(ErrorCode.TIMEOUT, f"{URL} could not be rendered within 30 s")) == []
    for code in (ErrorCode.BLOCKED, ErrorCode.FORBIDDEN_ADDRESS, ErrorCode.INVALID_URL, ErrorCode.SIGN_IN):
        assert rules(html=failed(code, "No")) == []


@pytest.mark.parametrize(
    ("code", "message", "advice"),
    [
        ("http_status", f"{URL} answers 429 Too Many Requests", None),
        ("http_status", f"{URL} answers 503 Service Unavailable", "maintenance"),
        ("dns", "The name example.com could not be resolved, since this machine is offline", None),
        ("connect", f"The browser could not load {URL}: ERR_NETWORK_CHANGED", None),
        ("connect", f"The browser could not load {URL}ERR_PROXY: ERR_INVALID_RESPONSE", "compression"),
        ("connect", "example.com closed the connection before its answer was complete", "worker"),
        ("tls", "No secure connection to expired.example: self-signed certificate", "public authority"),
        ("invalid_url", f"{URL} redirects to 'x:', which is no web address", "redirect"),
    ],
)
def test_a_failure_that_was_stored_without_a_reason_is_understood(code, message, advice):
    finding = down_finding(URL, failed(code, message).error)
    assert advice in finding.advice if advice else finding is None


def test_an_answer_that_a_browser_may_show_is_not_down():
    assert down_finding(URL, UnreadableAnswer("example.com", "Invalid Content-Length")) is None


def test_a_host_s_name_does_not_choose_the_advice():
    failure = insecure("expired.example", "no alternative certificate subject name matches 'expired.example'")
    assert "host name" in down_finding(URL, failure).advice


def test_a_stored_failure_is_judged_rightly_when_its_message_was_cut_short(cli, serve):
    site = serve({"*": Reply("Slow down", 429)})
    cli("scan", "--save", "--no-browser", site.url("/" + "long/" * 90))
    [day] = open_history().days(site.url("/" + "long/" * 90))
    failure = day.records["page"].outcome.error
    assert ("answers" in failure.message, failure.status, down_finding(URL, failure)) == (False, 429, None)


def test_the_advice_by_which_stored_findings_are_known_stays_as_it_is():
    assert LOST_CONTENT_ADVICE == "Look at what the page shows; if this is as you want it, dismiss the finding."


def test_a_file_in_the_place_of_a_page_is_an_error_page():
    source_code = failed(ErrorCode.NOT_HTML, f"{URL} is application/x-httpd-php, not an HTML page")
    past = Past(lambda _: [EarlierDay("2027-01-01", {}, lambda: None)])
    assert rules(past, headers=SERVED, content=source_code) == ["error-page"]


@pytest.mark.parametrize(("mask", "found"), [("00000000", ["down"]), ("0000FFFF", [])])
def test_an_unknown_name_is_down_unless_this_machine_is_offline(tmp_path, monkeypatch, mask, found):
    routes = tmp_path / "route"
    routes.write_text(f"eth0 00000000 010011AC 0003 0 0 0 {mask} 0 0 0\n")
    monkeypatch.setattr(offline, "_ROUTES", (routes, tmp_path / "none"))
    assert rules(html=Outcome("failed", 1, error=unresolved("example.com"))) == found


PDF = Reply(b"%PDF-1.7", type="application/pdf")


@pytest.mark.parametrize(("first", "still_open"), [(PDF, 0), (Reply(""), 0), ("<h1>Tides</h1>", 1)])
def test_a_tracked_file_is_a_finding_only_where_there_was_a_page(cli, serve, first, still_open):
    site = serve()
    cli("sites", "add", "--no-browser", site.url())
    for day, reply in enumerate((first, PDF, PDF), 1):
        site.routes["/"] = reply
        cli("daily", "--date", f"2026-01-0{day}")
    assert cli("findings", "--format", "json").stdout.count('"error-page"') == still_open
