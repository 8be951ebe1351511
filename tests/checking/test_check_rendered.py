import pytest

import sitegauge
from tests.sites.server import Reply

SHELL = "<!doctype html><title>App</title><main></main><script src=/app.js></script>"
APP = """const views = {
    '/': ['Home', '<a href=/about#team>a</a><a href=/about#nobody>b</a><a href=/typo>c</a><a href=/old>d</a>'],
    '/about': ['About', '<h2 id=team>The people who run it</h2><img src=/gone.png>'],
    '/moved-here': ['New', 'A page that only a redirect leads to'],
};
if (location.pathname == '/old') location.replace('/moved-here');
const [title, body] = views[location.pathname] ?? ['Oops', 'We looked everywhere and there is nothing like that'];
setTimeout(() => { document.title = title; document.querySelector('main').innerHTML = body }, 100)"""


def findings(site, depth=-1, **options):
    result = sitegauge.check(site.url(), depth, sitegauge.CrawlOptions(**options))
    return sorted((finding.rule, finding.url.removeprefix(site.url(""))) for finding in result.findings)


@pytest.fixture
def app(serve):
    return serve({"*": SHELL, "/app.js": APP, "/gone.png": Reply(status=404), "/robots.txt": Reply(status=404)})


def test_links_that_exist_only_after_scripts_run(app):
    assert not [found for found in findings(app) if found[0] != "soft-404"]
    assert findings(app, render=True) == [
        ("http-error", "/gone.png"),
        ("missing-fragment", "/about#nobody"),
        ("soft-404", "/typo"),
    ]
    assert "/moved-here" in app.paths


def test_the_anchors_of_a_page_that_was_not_rendered_are_not_judged(app):
    assert not [found for found in findings(app, depth=0, render=True) if found[0] != "soft-404"]


def test_a_page_that_hangs_costs_only_itself(serve):
    routes = {"/": "<title>Home</title><a href=/hang>a</a><a href=/gone>b</a>", "/hang": "<script>for (;;);</script>"}
    assert findings(serve(routes), render=True, timeout=5) == [("http-error", "/gone"), ("unverified", "/hang")]


@pytest.mark.parametrize("render", [False, True])
def test_a_signed_in_check_does_not_log_out(serve, monkeypatch, render):
    monkeypatch.setenv("access_token", "t0ken")
    page = "<title>Home</title><a href=/logout>a</a><a href=/session/1>Sign out</a><a href=/gone>b</a>"
    site = serve({"/": lambda seen: page if seen.headers.get("authorization") == "Bearer t0ken" else Reply(status=401)})
    found = findings(site, render=render, sign_in=sitegauge.SignIn(login=True))
    assert found == [("http-error", "/gone"), ("left-alone", "/logout"), ("left-alone", "/session/1")]
    assert not {"/logout", "/session/1"} & set(site.paths)


def test_a_folder_is_refused(cli, tmp_path):
    result = cli("check", tmp_path, "--render")
    assert (result.exit_code, "needs a URL" in result.stderr) == (2, True)
