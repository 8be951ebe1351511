"""--header goes to the site alone, and appears in no output."""

from pathlib import Path

import pytest

from sitegauge import CrawlOptions
from tests.sites.pages import IMAGE, html, links
from tests.sites.server import Reply, redirect

SECRET = "q7Lm2Xv9Rt4Zk8Wp"


def sent(site, name):
    """Returns the value of a header for each path that was requested."""
    return {seen.path: {key.lower(): value for key, value in seen.headers.items()}.get(name) for seen in site.requests}


@pytest.mark.parametrize("render", [[], ["--render"]], ids=["served", "rendered"])
@pytest.mark.parametrize("header", [f"X-Preview: {SECRET}", "X-Stage: blue", f"Cookie: sid={SECRET}"])
def test_it_goes_to_the_site_and_follows_no_redirect_away(serve, cli, render, header):
    other = serve({"*": IMAGE})
    script = "<script>fetch('/api'); fetch('/api-away', {mode: 'no-cors'})</script>"
    site = serve({"/": html(f"<img src=/away><img src={other.url('/direct')}>{script}"), "/api": "{}"})
    site.routes |= {path: redirect(other.url("/landed" + path)) for path in ("/away", "/api-away", "/robots.txt")}
    assert cli("check", site.url(), "--header", header, *render).exit_code == 0
    name, value = header.split(": ")
    assert {sent(site, name.lower())[path] for path in ("/", "/away", "/robots.txt", *(["/api"] * len(render)))} == {
        value
    }
    assert {"/direct", "/landed/away", "/landed/robots.txt", *(["/landed/api-away"] * len(render))} <= set(other.paths)
    assert value not in str(other.requests)


def test_it_replaces_our_header_and_joins_the_cookies_of_the_site(serve, cli):
    page = links("next") + "<script>fetch('/api')</script>"
    site = serve({"/": Reply(page, headers={"Set-Cookie": "theirs=1"}), "/next": html(), "/api": "{}"})
    cli("check", site.url(), "--render", env={"SITEGAUGE_HEADER": "user-agent: Our own bot\nCookie: mine=2\n"})
    assert sent(site, "user-agent")["/next"] == sent(site, "user-agent")["/api"] == "Our own bot"
    assert sent(site, "cookie")["/next"] == sent(site, "cookie")["/api"] == "theirs=1; mine=2"


def test_a_referer_follows_no_redirect_in_the_browser(serve, cli):
    other = serve({"*": IMAGE})
    site = serve({"/": html("<script>fetch('/api', {mode: 'no-cors'})</script>"), "/api": redirect(other.url())})
    cli("check", site.url(), "--render", "--header", f"Referer: {site.url('/chosen')}")
    assert sent(site, "referer")["/"] == site.url("/chosen")
    assert sent(other, "referer")["/"] == site.url()


@pytest.mark.parametrize(
    "header",
    ["X-Preview: {}", "Authorization: Bearer {}", "Authorization: {}", "Authorization: Basic {}!", "Cookie: a={}"],
)
def test_a_site_that_repeats_it_puts_it_in_no_output(serve, cli, header):
    other = serve({"*": html(f"<p id={SECRET}>")})
    site = serve({"/": links(f"shown/{SECRET}", f"#{SECRET}", other.url(), title=SECRET)})
    files = ["--junit", "j", "--sarif", "s", "--report", "r", "--dot", "d", "--cache", "c", "--github", "-vv"]
    ran = cli("check", site.url(), "--header", header.format(SECRET), *files, env={"GITHUB_STEP_SUMMARY": "g"})
    assert "missing-fragment" in ran.stdout
    assert SECRET not in ran.output + "".join(Path(file).read_text() for file in "jsrdcg")


@pytest.mark.parametrize(
    ("header", "signs_in"),
    [("Cookie: a=b", True), ("X-Api-Key: abc", True), (f"X-Bypass: {SECRET}", True), ("Accept-Language: de", False)],
)
def test_one_that_looks_like_a_credential_leaves_acting_links_alone(serve, cli, header, signs_in):
    site = serve({"/": links("logout"), "/logout": html()})
    cli("check", site.url(), "--header", header)
    assert ("/logout" not in site.paths) is signs_in


@pytest.mark.parametrize("header", [SECRET, f"Bearer {SECRET}:x", f"A: {SECRET}\r\nB: c", f"Host: {SECRET}", "A:"])
def test_a_wrong_header_is_refused_without_being_repeated(serve, cli, header):
    site = serve()
    ran = cli("check", site.url(), "--header", header)
    assert (ran.exit_code, site.paths) == (2, [])
    assert SECRET not in ran.output


def test_the_options_do_not_print_it():
    assert SECRET not in repr(CrawlOptions(headers={"X-Preview": SECRET}))
