"""The pages as HTTP answers, on either store."""

import subprocess
import sys
from dataclasses import replace

import httpx
import pytest
from botocore.client import BaseClient
from starlette.testclient import TestClient
from turbohtml import parse

from sitegauge.metrics import find_metric
from sitegauge.model import clock
from sitegauge.model.report import Outcome, Report
from sitegauge.model.target import Target
from sitegauge.scanning.scanner import scan
from sitegauge.tracking.machine import machine_id
from sitegauge.tracking.tracked_site import SiteRequest
from sitegauge.web.access import LocalAccess
from sitegauge.web.dashboard.rendering import days_after, site_link
from sitegauge.web.dashboard.routes import with_dashboard
from tests.builders import page
from tests.days import failed_report, report
from tests.environment import create_app, current_settings, open_history, open_sites
from tests.sites.server import Reply, redirect

LISTS = ("/", "/findings", "/changes", "/technologies", "/ranks", "/ledger")
MARKUP = "<x-injected>"


def select(answer, selector):
    return parse(answer.text).select(selector)


def texts(answer, selector):
    return [" ".join(node.text.split()) for node in select(answer, selector)]


def save(url, date, html="<title>Hi</title>", **changes):
    metrics = [find_metric("page"), find_metric("html")]
    outcomes = {each.name: Outcome("ok", each.version, "served", each.measure(page(html))) for each in metrics}
    outcomes["page"] = replace(outcomes["page"], **changes)
    open_history().save(Report(url, url, f"{date}T03:00:00Z", outcomes), date)


def test_every_page_and_link_works_on_either_store_without_a_scan(store, client, serve, monkeypatch):
    site = serve()
    key = Target.parse(site.url()).key
    open_sites().add([SiteRequest.parse(site.url())])
    for age, version in ((1, "1.24.0"), (0, "1.26.2")):
        headers = {"Server": f"nginx/{version} {MARKUP}"}
        site.routes["/"] = Reply(f"<meta charset=utf-8><title>{MARKUP} \u202e{age}</title>".encode(), headers=headers)
        open_history().save(scan(site.url(), browser=False), days_after(clock.today(), -age))
    operations, call = set(), BaseClient._make_api_call
    monkeypatch.setattr(BaseClient, "_make_api_call", lambda *given: operations.add(given[1]) or call(*given))

    links = set()
    for path in (*LISTS, site_link(key), "/technologies/nginx"):
        answer = client.get(path)
        assert (answer.status_code, select(answer, "x-injected"), "\u202e" in answer.text) == (200, [], False), path
        assert "default-src 'none'" in answer.headers["content-security-policy"]
        hrefs = (node.attrs["href"] for node in select(answer, "[href]"))
        links |= {path + href if href[0] == "?" else href for href in hrefs if href[0] in "/?"}
    assert dict.fromkeys(links, 200) == {link: client.get(link).status_code for link in links}
    assert "Nginx 1.24.0 to 1.26.2" in texts(client.get("/changes"), "dd")
    assert operations <= {"Query", "GetItem", "GetObject"}


@pytest.mark.parametrize("path", LISTS)
def test_an_empty_store_says_what_to_do(client, path):
    assert texts(client.get(path), ".empty p")


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/nowhere", 404, "No page has this address"),
        ("/sites/example.com", 404, "example.com is not tracked"),
        ("/ledger?date=yesterday", 400, "YYYY-MM-DD"),
        ("/ranks?by=charm", 400, "weight, requests"),
        ("/changes?metric=charm", 400, "There is no metric"),
        ("/?page=0", 400, "page:"),
        ("/links/1-2", 404, "expired"),
        (f"/screenshots/{'0' * 64}.webp", 404, "not stored"),
        ("/screenshots/values.png", 400, "digest"),
        ("/static/rendering.py", 404, "No page"),
    ],
)
def test_errors_are_pages_that_name_the_cause(client, path, status, words):
    answer = client.get(path)
    assert (answer.status_code, words in texts(answer, ".empty p")[0]) == (status, True)


def test_the_apis_errors_stay_problems(client):
    assert client.get("/api/v1/nowhere").json()["code"] == "not_found"


def test_a_store_that_cannot_be_opened_is_a_page(client, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SITEGAUGE_HOME", str(tmp_path / "file"))
    answer = client.get("/")
    assert (answer.status_code, "The store cannot be used" in answer.text) == (503, True)


@pytest.mark.parametrize("action", ["/scan", "/add", "/remove", "/collect", "/dismiss"])
@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Host": "rebound.example", "Origin": "http://rebound.example"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"},
    ],
)
def test_forms_refuse_other_sites(client, serve, action, headers):
    site = serve({"/": "<p>"})
    [added] = open_sites().add([SiteRequest.parse(site.url())])
    assert client.post(action, data={"url": site.url("/new"), "site": site.url()}, headers=headers).status_code == 403
    assert (list(open_sites().all()), site.connections) == ([added.site], 0)


def test_other_sites_cannot_embed_a_page_or_a_screenshot(client):
    for kind in ("image", "iframe"):
        assert client.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": kind}).status_code == 403


def test_the_token_covers_the_dashboard():
    with TestClient(LocalAccess(with_dashboard(create_app()), "0123456789abcdef")) as client:
        assert (client.get("/").status_code, client.post("/add").status_code) == (401, 401)
        assert client.get("/", auth=("", "0123456789abcdef")).status_code == 200


@pytest.mark.parametrize("action", ["/add", "/scan"])
def test_a_bad_address_is_named_and_its_password_is_not_repeated(client, action):
    answer = client.post(action, data={"url": "ftp://me:hunter2@example.com"})
    assert (answer.status_code, "hunter2" in answer.text) == (400, False)
    assert "is not an http or https URL" in texts(answer, ".notice")[0]


def test_a_huge_form_is_refused(client):
    assert client.post("/add", data={"url": "x" * 200_000}).status_code == 413


@pytest.mark.parametrize("named_here", [False, True])
def test_collecting_trusts_only_a_site_that_was_named_on_the_command_line(client, serve, monkeypatch, named_here):
    monkeypatch.delenv("SITEGAUGE_ALLOW")
    site = serve({"/": "<p>"})
    open_sites().add(
        [SiteRequest.parse(site.url(), browser=False)], named_on=machine_id(current_settings()) if named_here else None
    )
    answer = client.post("/collect", data={"site": site.url()})
    assert (site.connections > 0, "SITEGAUGE_ALLOW=" in answer.text) == (named_here, not named_here)


@pytest.mark.parametrize(
    "url", ["https://example.com/a%20b/?q=/../%2F&x=<'>#/route", f"https://example.com/{'a' * 1200}"]
)
def test_any_site_can_be_opened_and_removed(dashboard, url):
    """On a real server, since the test client decodes a path twice."""
    with httpx.Client(base_url=dashboard, follow_redirects=True, trust_env=False) as client:
        answer = client.post("/add", data={"url": url})
        assert texts(answer, "h1") == [Target.parse(url).key]
        client.post("/remove", data={"site": select(answer, "[name=site]")[0].attrs["value"]})
    assert list(open_sites().all()) == []


def test_the_gallery_comes_in_pages_that_keep_the_search(client):
    open_sites().add([SiteRequest.parse(f"{kind}-{number:02}.example") for kind in "ab" for number in range(50)])
    second = client.get(select(client.get("/?q=b-"), "[aria-label='Next page']")[0].attrs["href"])
    assert texts(second, ".name h2") == ["b-48.example", "b-49.example"]


def test_a_link_cannot_make_the_gallery_claim_a_removal(client):
    assert select(client.get("/?removed=example.com"), ".notice") == []


def test_a_day_long_ago_opens_among_its_neighbours(client):
    for date in ("2025-03-01", "2025-03-04", "2026-06-01"):
        save("https://example.com/", date)
    answer = client.get("/sites/example.com?date=2025-03-04")
    assert [point.attrs["href"] for point in select(answer, ".trend svg a")] == [
        "?date=2025-03-01#trend-elements",
        "?date=2025-03-04#trend-elements",
    ]
    assert select(answer, "[aria-label='Later day']")[0].attrs["href"].endswith("2026-06-01")
    for date in ("2025-03-02", "0001-01-01", "9999-12-31"):
        assert texts(client.get(f"/sites/example.com?date={date}"), ".empty h2")[0].startswith("Nothing is stored")


def test_a_value_of_another_version_spoils_no_other(client, monkeypatch):
    with monkeypatch.context() as older:
        older.setitem(vars(find_metric("page")), "summarize", lambda _: {})
        save("https://example.com/", "2026-06-01", version=0, value={"name": "Hi"})
    answer = client.get("/sites/example.com")
    assert "cannot draw it" in texts(answer, "#page")[0]
    assert "Top elements" in texts(answer, "#html")[0]


def test_the_html_report_needs_no_web_framework(serve):
    script = (
        "import sys; from sitegauge.cli import main\n"
        "try: main(['scan', sys.argv[1], '--no-browser', '--format', 'html'])\n"
        "finally: print(*sys.modules, file=sys.stderr)"
    )
    ended = subprocess.run([sys.executable, "-c", script, serve({"/": "<p>"}).url()], capture_output=True, check=True)
    assert ended.stdout.startswith(b"<!doctype html>")
    assert {b"jinja2", b"fastapi", b"starlette"} & set(ended.stderr.split()) == {b"jinja2"}


def test_collect_now_is_offered_only_while_it_has_something_to_run(client):
    open_sites().add([SiteRequest.parse("example.com", lighthouse=True)])
    open_history().save(failed_report(), clock.today())
    assert "Collect now" in client.get("/sites/example.com").text
    open_history().save(report(), clock.today())
    open_history().save(failed_report(metrics="lighthouse"), clock.today())
    assert "Collect now" not in client.get("/sites/example.com").text


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (Reply("<p>Who?", status=401), "asks for a password"),
        (Reply("<p>Gone", status=404), "typing error"),
        (redirect("/"), "redirect rules"),
        (Reply(b"%PDF-1.7", headers={"Content-Type": "application/pdf"}), "the page that links to it"),
    ],
)
def test_an_address_that_is_no_page_gets_advice_and_no_offer_to_track_it(client, serve, reply, advice):
    answer = client.post("/scan", data={"url": serve({"/": reply}).url()})
    assert (advice in answer.text, "Track daily" in answer.text) == (True, False)


def test_sites_are_found_by_version_in_order_and_the_export_is_what_is_shown(client):
    versions = {"a.example": "1.9.1", "b.example": "3.7.1", "c.example": "1.12.4"}
    open_sites().add([SiteRequest.parse("a.example"), SiteRequest.parse("b.example")])
    for site, version in versions.items():
        open_history().save(report(site, jquery=version), clock.today())
    assert texts(client.get("/technologies/jQuery"), "tbody td") == ["3.7.1", "1.12.4", "1.9.1"]
    answer = client.get("/technologies/jQuery?q=1.x")
    assert texts(answer, "tbody th") == ["c.example Not tracked", "a.example"]
    assert "b.example" not in client.get(select(answer, "[download]")[0].attrs["href"]).text
    answer = client.get("/technologies?q=jquery+1.12")
    assert texts(answer, "tbody .tag") == ["1.12.4"]
    [row] = client.get(select(answer, "[download]")[0].attrs["href"]).text.splitlines()[1:]
    assert "c.example,1.12.4,false" in row.lower()
    assert texts(client.get("/?q=jquery+1.12"), ".name p") == ["c.example"]


def test_a_removed_sites_history_can_be_found(client):
    open_sites().add([SiteRequest.parse("example.com"), SiteRequest.parse("example.org")])
    open_history().save(report(), clock.today())
    open_sites().remove("example.com")
    [link] = select(client.get("/?q=shop"), ".heading [href*=former]")
    assert select(client.get(link.attrs["href"]), ".name a")[0].attrs["href"] == "/sites/example.com"


def test_a_search_among_failing_sites_keeps_the_filter(client):
    open_history().save(failed_report(), clock.today())
    assert select(client.get("/?failing=1"), ".search [name=failing]")


def test_a_past_day_has_its_own_title_and_a_shorter_period_keeps_the_comparison(client):
    oldest, middle, today = (days_after(clock.today(), -age) for age in (60, 1, 0))
    for date, title, color in ((oldest, "Old", "#ff0000"), (middle, "Later", "#00ff00"), (today, "New", "#0000ff")):
        open_history().save(report(title=title, background=color), date)
    assert texts(client.get(f"/sites/example.com?date={oldest}"), "h1") == ["Old"]
    answer = client.get(f"/sites/example.com?compare={oldest}")
    shorter = client.get("/sites/example.com" + select(answer, "[aria-label=Period] a")[0].attrs["href"])
    assert select(shorter, ".older")[0].attrs["src"] == select(answer, ".older")[0].attrs["src"]
