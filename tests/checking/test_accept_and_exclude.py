"""--accept, --exclude, and patterns in the ignore file."""

from pathlib import Path

import pytest

from sitegauge import CrawlOptions
from sitegauge.frontier.scope import Scope
from tests.sites.pages import html, links
from tests.sites.server import Reply, redirect


@pytest.mark.parametrize("accept", ["401,429,503", "401-429, 503", "400..=503"])
def test_an_accepted_status_is_no_finding_even_when_strict(serve, cli, accept):
    other = serve({"/busy": Reply(status=429), "/down": Reply(status=503)})
    routes = {"/moved": redirect("/members"), "/members": Reply(status=401)}
    site = serve({"/": links("moved#part", other.url("/down"), other.url("/busy")), **routes})
    assert cli("check", site.url(), "--strict", "--accept", accept).stdout.endswith("0 errors, 0 warnings.\n")


def test_other_statuses_and_missing_anchors_are_still_found(serve, found):
    site = serve({"/": links("gone", "#nowhere")})
    assert found(site, options=CrawlOptions(accept=[200, 401])) == [
        ("http-error", "/gone"),
        ("missing-fragment", "/#nowhere"),
    ]


def test_an_accepted_start_page_does_not_pass_for_a_site(serve, cli):
    ran = cli("check", serve({"/": Reply(status=401)}).url(), "--accept", "401")
    assert ran.exit_code == 1
    assert "No page could be checked: it answers 401" in ran.stdout


def test_an_excluded_url_is_not_requested_even_through_a_redirect(serve, found):
    other = serve({"/private/kept": html()})
    site = serve({"/": links("private/a", "go", other.url("/x/b"), other.url("/private/kept"))})
    site.routes["/go"] = redirect("/private/c")
    assert found(site, options=CrawlOptions(exclude=["/private/*", "*/x/*"])) == []
    assert [path for path in site.paths if "private" in path] == []
    assert other.loaded_paths == ["/private/kept"]


@pytest.mark.parametrize(
    ("glob", "url", "matches"),
    [
        ("https://Other.test", "https://other.test/", True),
        ("https://other.test", "https://other.test/a", False),
        ("*://*.other.test/*", "https://www.other.test/a/b", True),
        ("*.pdf", "https://site.test/a.pdf.html", False),
        ("*?print=*", "https://site.test/a?print=1", True),
        ("*?print=*", "https://site.test/a?reprint=1", False),
        ("*a[]=1", "https://site.test/?a[]=1", True),
        ("/café/*", "https://site.test/caf%C3%A9/menu", True),
        ("https://live.test/old/*", "https://site.test/old/a", True),
        ("*a" * 30 + "b", "https://site.test/" + "a" * 2000, False),
    ],
)
def test_globs(glob, url, matches):
    scope = Scope(["https://site.test/"], mapped={"https://live.test/": "https://site.test/"})
    assert scope.glob(glob).matches(url) is matches


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--exclude", r"^https://www\.other\.test", "no regular expression"),
        ("--exclude", "other.test", "can match no URL"),
        ("--exclude", "*", "the start URL"),
        ("--accept", "4xx", "'4xx'"),
        ("--accept", "500-400", "'500-400'"),
    ],
)
def test_a_wrong_value_is_refused(serve, cli, option, value, message):
    site = serve()
    ran = cli("check", site.url(), option, value)
    assert (ran.exit_code, site.paths) == (2, [])
    assert message in ran.stderr


def test_patterns_in_the_ignore_file(serve, found):
    site = serve({"/": links("old/a", "old/b/c", "new/a", "bare", "bare#x"), "/bare": "<p>No title"})
    Path(".spidercrab-ignore").write_text("http-error /old/*\n* */bare\nhttp-error /never/*\nhttp-error /skipped\n")
    assert found(site, options=CrawlOptions(exclude=["/skipped"])) == [
        ("http-error", "/new/a"),
        ("unused-ignore", "/never/*"),
    ]
