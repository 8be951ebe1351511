import gzip

import pytest

import sitegauge
from tests.sites.server import Reply, redirect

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


def test_each_page_is_requested_once(app):
    findings(app, render=True)
    assert [app.paths.count(path) for path in ("/", "/about", "/typo", "/old")] == [1, 1, 1, 1]


def test_the_browser_gets_the_page_as_it_was_sent_and_the_cookies_of_every_answer(serve):
    page = """<title>Home</title><body><script>
        fetch('/api/links').then(answer => answer.text()).then(links => document.body.innerHTML += links)
        </script><a href=/café>a</a>"""
    headers = [("Set-Cookie", "page=1; Path=/; HttpOnly"), ("Content-Encoding", "gzip"), ("Not(a)name", "x")]
    site = serve(
        {
            "/robots.txt": Reply(status=404, headers=[("Set-Cookie", "session=2")]),
            "/": redirect("/in/home", headers={"Set-Cookie": "step=3"}),
            "/in/home": Reply(gzip.compress(page.encode("cp1252")), headers=headers, type="text/html; charset=cp1252"),
            "/api/links": "<a href=/gone>a</a>",
        }
    )
    assert findings(site, render=True) == [("http-error", "/caf%C3%A9"), ("http-error", "/gone")]
    [sent] = [seen.headers["cookie"] for seen in site.requests if seen.path == "/api/links"]
    assert sorted(sent.split("; ")) == ["page=1", "session=2", "step=3"]


ROUTER = """<!doctype html><title>App</title><main></main><script>
const views = {
    '': '<a href=#/orders>a</a><a href=#!help>b</a><a href=#/old>c</a><a href=#!>d</a><a href=/app#/far>e</a>',
    '#/orders': '<a href=/gone>a</a><a href=#/orders/7/delete>b</a><a href="#/orders/<8>">Remove</a>',
    '#!help': '<img src=/gone.png><a href=#/>a</a>',
    '#/new': '<a href=/gone-too>a</a>',
    '#/far': '<a href=/far-gone>a</a>',
};
if (location.hash == '#/old') location.replace('#/new');
fetch('/opened?' + location.hash.slice(1));
document.querySelector('main').innerHTML = views[location.hash] ?? '';
</script>"""


@pytest.fixture
def routed_app(serve):
    site = serve({"/": ROUTER, "/app": redirect("/"), "/opened": "yes"})
    site.opened = lambda: {path.partition("?")[2] for path in site.paths if path.startswith("/opened")}
    return site


def test_routes_in_the_fragment_are_pages(routed_app):
    result = sitegauge.check(routed_app.url(), options=sitegauge.CrawlOptions(render=True))
    assert {finding.url: [place.page for place in finding.found_on] for finding in result.findings} == {
        routed_app.url(path): [routed_app.url(route)]
        for path, route in [
            ("/gone", "/#/orders"),
            ("/gone.png", "/#!help"),
            ("/gone-too", "/#/new"),
            ("/far-gone", "/#/far"),
        ]
    }
    assert "/orders/7/delete" in routed_app.opened()
    assert not {"!", "/"} & routed_app.opened()


def test_a_check_can_start_at_a_route(routed_app):
    result = sitegauge.check(routed_app.url("/#!help"), 0, sitegauge.CrawlOptions(render=True))
    assert [finding.url for finding in result.findings] == [routed_app.url("/gone.png")]


def test_a_signed_in_check_leaves_routes_that_act_alone(routed_app, monkeypatch):
    monkeypatch.setenv("access_token", "t0ken")
    found = findings(routed_app, render=True, sign_in=sitegauge.SignIn(login=True))
    assert [url for rule, url in found if rule == "left-alone"] == ["/#/orders/%3C8%3E", "/#/orders/7/delete"]
    assert [route for route in routed_app.opened() if route.startswith("/orders")] == ["/orders"]
