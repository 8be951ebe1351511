"""With credentials, no way of making a request reaches an address that may act."""

import json

import pytest

import sitegauge
from sitegauge.crawling.state import CrawlState, KnownPage
from sitegauge.frontier import traps
from tests.crawling.test_crawl import Project, links
from tests.sites.server import Reply, redirect

NONCE = "9f8e7d6c5b"
COMMANDS = ["check", "check --render", "crawl"]


def acting(name):
    return f"/act?by={name}&_nonce={NONCE}"


def acted(site):
    return [path for path in site.paths if path.startswith("/act")]


@pytest.fixture
def project(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path, cli)


@pytest.fixture
def run(project, cli):
    """`run(command, site)` runs it with a name and password. A crawl's row leaves Login empty."""

    def signed_in(command, site, *options, **settings):
        if command == "crawl":
            auth = {site.url(""): {"username": "me", "password": "secret"}}
            return project.set_up(site, AUTH=auth, **settings).run(*options)
        return cli(*command.split(), site.url(), "--auth", f"{site.url('')}=me:secret", *options)

    return signed_in


@pytest.mark.parametrize("command", COMMANDS)
def test_no_way_leads_to_an_acting_address(command, run, serve):
    pages = {
        "/moved": redirect(acting("redirect")),
        "/refresh": f'<meta http-equiv=refresh content="0;url={acting("refresh")}">',
        "/header": Reply("<p>Wait", headers={"Refresh": f"0;url={acting('header')}"}),
        "/script": f"<p>Wait<script>location = '{acting('script')}'</script>",
        "/parts": f"<p>Text<iframe src='{acting('frame')}'></iframe><img src='{acting('image')}'><img src=/moved>",
        "/ahead": f"<link rel=prefetch href='{acting('prefetch')}'><link rel=prefetch href=/act/1>"
        "<a href=/act/1>Delete</a>",
        "/rules": "<p>Text<script type=speculationrules>"
        + json.dumps({kind: [{"urls": [acting(kind)]}] for kind in ("prefetch", "prerender")})
        + "</script>",
        "/window": f"<p>Text<script>open('{acting('window')}'); fetch('/act/2/delete')</script>",
        "/rules-by-header": Reply("<p>Text", headers={"Speculation-Rules": '"/rules.json"'}),
        "/click": f"<a target=_blank href='{acting('click')}'>x</a><form target=_blank action=/act/5/delete></form>"
        "<script>document.links[0].dispatchEvent(new MouseEvent('click')); document.forms[0].requestSubmit()</script>",
        "/worker": "<p>Text<script>new Worker('/worker.js'); setTimeout(() => {}, 300)</script>",
        "/leaving": "<p>Text<script>onpagehide = () => navigator.sendBeacon('/act/7/delete')</script>",
        "/blog/how-to-delete-a-post": "<p>Text",
    }
    others = {
        "/": links(*pages, acting("link"), "/list?page=2") + "<a href=/act/3 data-method=delete>x</a>",
        "/rules.json": Reply(
            json.dumps({"prefetch": [{"urls": [acting("rules")]}]}), type="application/speculationrules+json"
        ),
        "/worker.js": "fetch('/act/6/delete')",
        "/list": "<p>Text",
        "/robots.txt": redirect(acting("robots")),
        "/sitemap.xml": lambda _: f"<urlset><url><loc>{site.url('/act/4/delete')}</loc></url></urlset>",
    }
    site = serve(pages | others)
    result = run(command, site)
    assert not acted(site), acted(site)
    assert {*pages, "/list?page=2"} <= set(site.paths)
    assert result.exit_code == 0, result.output
    assert "by=redirect&_nonce=[redacted]" in result.stdout
    assert NONCE not in result.output


@pytest.mark.parametrize("command", COMMANDS)
def test_a_start_page_that_redirects_to_one(command, run, serve):
    site = serve({"/": redirect(acting("start"))})
    result = run(command, site)
    assert (acted(site), "by=start&_nonce=[redacted]" in result.stdout) == ([], True)


@pytest.mark.parametrize("command", ["check", "crawl"])
def test_a_caption_on_a_slower_page_counts(command, run, serve):
    slow = Reply("<a href=/act/1>Delete</a>", delay=0.3)
    site = serve({"/": links("/quick", "/slow"), "/quick": links("/act/1"), "/slow": slow})
    assert "its caption says" in run(command, site).stdout
    assert acted(site) == []


@pytest.mark.parametrize("way", ["url", "token", "session"])
def test_any_credentials_count(way, serve, cli, project, monkeypatch):
    site = serve({"/": links(acting("link"))})
    monkeypatch.setenv("access_token", "t0ken")
    session = project.folder / "session.json"
    session.write_text('{"cookies": [{"name": "a", "value": "b", "domain": "127.0.0.1", "path": "/"}]}')
    words = {
        "url": [site.url().replace("//", "//me:secret@")],
        "token": [site.url(), "--login"],
        "session": [site.url(), "--session", session],
    }
    assert "left-alone" in cli("check", *words[way]).stdout
    assert acted(site) == []


def test_a_check_without_credentials_tries_every_link(serve, project):
    site = serve({"/": links(acting("link"))})
    sitegauge.check(site.url())
    assert acted(site) == [acting("link")]


@pytest.mark.parametrize("format_", ["text", "json", "junit", "sarif"])
def test_every_output_of_a_check_lists_them(format_, run, serve, project):
    site = serve({"/": links(acting("link"), "/moved"), "/moved": redirect(acting("redirect"))})
    printed = run("check", site, "--format", format_, "--report", "report.csv", "--dot", "graph.dot").stdout
    for text in (printed, *((project.folder / name).read_text() for name in ("report.csv", "graph.dot"))):
        assert all(part in text for part in ("by=link", "by=redirect", "_nonce looks like a nonce"))
        assert NONCE not in text


@pytest.mark.parametrize("command", ["check", "crawl"])
def test_a_pattern_can_be_allowed(command, run, serve):
    site = serve({"/": links(acting("one"), acting("two")), "/act": "<p>Done"})

    def allowing(pattern):
        options = ["--allow-action", pattern] if command == "check" else []
        return run(command, site, *options, ALLOW_ACTIONS=[pattern])

    refused = allowing("(")
    assert (refused.exit_code, "not a valid pattern" in refused.stderr, site.paths) == (2, True, [])
    allowing("by=one")
    assert acted(site) == [acting("one")]


def test_the_probe_for_a_trap_is_held_back_too(run, serve, monkeypatch):
    monkeypatch.setattr(traps, "SERIES_LENGTH", 3)
    monkeypatch.setattr(traps, "_far_ahead", lambda *_: site.url("/act/9/delete"))
    site = serve({"/": links("/p/1"), **{f"/p/{number}": links(f"/p/{number + 1}") for number in range(1, 6)}})
    run("check", site)
    assert ("/p/5" in site.paths, acted(site)) == (True, [])


def test_a_state_file_that_lists_one_already(run, serve, project):
    site = serve({"*": links()})
    with CrawlState(project.state) as state:
        state.record({site.url(path): KnownPage(1) for path in (acting("state"), "/read")})
    for options in ([], [], ["--restart"]):
        result = run("crawl", site, *options)
        assert (result.exit_code, "another run" in result.stdout, "by=state" in result.stdout) == (0, False, True)
    assert (acted(site), sorted(project.counts)) == ([], ["/", "/read"])
    assert "by=state&_nonce=[redacted],its parameter" in (project.folder / "result.left-alone.csv").read_text()


def test_a_later_run_remembers_a_caption(run, serve, project):
    site = serve({"/": links("/a", "/b"), "/a": links("/act/1", acting("link")), "/b": "<a href=/act/1>Delete</a>"})
    run("crawl", site)
    site.routes["/b"] = links()
    run("crawl", site, "--restart")
    assert acted(site) == []
    assert NONCE not in project.state.read_text()


@pytest.mark.parametrize(
    ("account", "cause"),
    [
        ({"username": None, "password": "hunter2"}, "username for a.test must be text"),
        ({"username": "me", "password": None}, "password for a.test must be text"),
        ({"username": True, "password": "hunter2"}, "must be text"),
        ({"username": "me", "password": ["hunter2"]}, "must be text"),
        ({"username": "me", "password": 1.10}, "must be text"),
        ({"username": "m:e", "password": "hunter2"}, "colon"),
        ({"username": "", "password": ""}, "are empty"),
        (None, "AUTH must look like"),
    ],
)
def test_an_account_that_is_no_text_is_refused(account, cause, project, serve):
    site = serve()
    result = project.set_up(site, AUTH={"a.test": account}).run()
    assert (result.exit_code, cause in result.stderr, "hunter2" in result.output, site.paths) == (2, True, False, [])
