import csv
import json
import os
import signal
import subprocess
import sys
import threading
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitegauge.crawling.domains import Domains
from sitegauge.crawling.state import CrawlState, KnownPage, RequestCounts
from tests.capture.test_rendered import own_browser_processes
from tests.scanning.test_sign_in import log_in
from tests.sites.server import Reply, redirect
from tests.sites.single_sign_on import SingleSignOn

HEADER = "Domain,Path,parameters,Login\n"


def links(*paths):
    return "<!doctype html><h1>Page</h1>" + "".join(f'<a href="{path}">more</a>' for path in paths)


class Project:
    """A folder with a crawl's files."""

    def __init__(self, folder, cli):
        self.folder, self.cli = folder, cli
        self.config, self.state = folder / "config.json", folder / "crawler_state.jsonl"

    def set_up(self, site, rows="{site},/,,", **settings):
        (self.folder / "search_config.csv").write_text(HEADER + rows.format(site=site.url("")))
        self.config.write_text(json.dumps({"MAX_CONNECTIONS": 2, "DEPTH": -1, "RETRY_COUNT": 0} | settings))
        return self

    def run(self, *options):
        return self.cli("crawl", "--config", self.config, *options)

    @property
    def rows(self):
        with (self.folder / "result.csv").open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    @property
    def counts(self):
        found = {row["Path"]: (int(row["HTML request count"]), int(row["JSON request count"])) for row in self.rows}
        assert len(found) == len(self.rows)
        return found

    def column(self, name):
        return {row["Path"]: row[name] for row in self.rows}


@pytest.fixture
def project(tmp_path, cli):
    return Project(tmp_path, cli)


def test_counts_links_and_columns(project, serve):
    outside = serve({"*": links()})
    script = """<script>fetch('/data.json').then(() => document.body.innerHTML += '<a href=/added>x</a>');
        fetch('/data.json', {method: 'POST'}); fetch('/gone.json')</script>"""
    routes = {
        "/": links("/framed#part", "/old", "/gone", "/report", "/big.zip", outside.url(), "mailto:a@b.c") + script,
        "/framed": links("/") + "<iframe src=/added></iframe>",
        "/old": redirect("/added"),
        "/added": links(),
        "/data.json": "{}",
        "/report": Reply("%PDF", type="application/pdf"),
    }
    site = serve(routes)
    result = project.set_up(site, "{site},,a=1&b=2,no").run()
    assert project.counts == {
        "/?a=1&b=2": (1, 1),
        "/": (1, 1),
        "/framed": (2, 0),
        "/old": (1, 0),
        "/gone": (-1, -1),
        "/report": (0, 0),
        "/added": (1, 0),
    }
    assert [path for path, forwarded in project.column("Forwarded").items() if forwarded == "true"] == ["/old"]
    assert project.column("Error")["/gone"].startswith("http_status: ")
    assert set(project.column("Domain").values()) == {site.url("")}
    assert (result.exit_code, outside.connections, "/big.zip" in site.paths) == (1, 0, False)


@pytest.mark.parametrize("headers", [{"Cache-Control": "max-age=3600"}, {"Cache-Control": "no-cache", "ETag": '"1"'}])
def test_counts_hold_when_answers_come_from_the_cache(project, serve, headers):
    def cached(body):
        return lambda seen: (
            Reply(status=304, headers=headers, type="")
            if "if-none-match" in seen.headers
            else Reply(body, headers=headers)
        )

    shared = """<iframe src=/frame.html></iframe>
        <script>fetch('/a.json').then(r => r.text()).then(() => fetch('/a.json'))</script>"""
    routes = {
        "/": cached(links("/1", "/2", "/frame.html") + shared),
        "/a.json": cached("{}"),
        "/frame.html": cached("<p>"),
    }
    site = serve({**routes, "*": links() + shared})
    project.set_up(site, MAX_CONNECTIONS=1).run()
    assert project.counts == {"/": (2, 2), "/1": (2, 2), "/2": (2, 2), "/frame.html": (1, 0)}
    fetched_whole = [seen.path for seen in site.requests if "if-none-match" not in seen.headers]
    assert fetched_whole.count("/a.json") == 1


def test_a_page_that_keeps_polling_adds_nothing_to_the_next(project, serve):
    poll = """<script>setInterval(() => fetch('/a.json'), 200);
        onpagehide = () => fetch('/a.json', {keepalive: true})</script>"""
    project.set_up(serve({"/": links("/next") + poll, "/next": links(), "/a.json": "1"}), MAX_CONNECTIONS=1).run()
    assert project.counts["/next"] == (1, 0)


def test_routes_in_the_fragment_are_pages(project, serve):
    app = links("#/a", "#/b", "#top") + "<script>if (location.hash == '#/b') fetch('/b.json')</script>"
    project.set_up(serve({"/": app, "/b.json": "1"}), MAX_CONNECTIONS=1).run()
    assert project.counts == {"/": (1, 0), "/#/a": (1, 0), "/#/b": (1, 1)}


@pytest.mark.parametrize(("depth", "expected"), [(0, ["/"]), (2, ["/", "/x", "/xx"])])
def test_depth(project, serve, depth, expected):
    assert project.set_up(serve({"*": lambda seen: links(seen.path + "x")}), DEPTH=depth).run().exit_code == 0
    assert list(project.counts) == expected


def test_a_crawl_that_max_pages_cut_short_never_passes_for_complete(project, serve):
    site = serve({"/": links("/a", "/b"), "*": links("/too-deep")})
    project.set_up(site, MAX_PAGES=2)
    assert [(ran.exit_code, "MAX_PAGES" in ran.stdout) for ran in (project.run(), project.run())] == [(1, True)] * 2
    assert project.set_up(site, MAX_PAGES=3, DEPTH=1).run("--restart").exit_code == 0
    assert list(project.counts) == ["/", "/a", "/b"]


def test_domains():
    domains = Domains(["example.com", "*.shop.example", "app.example:8443", "http://old.example"])
    inside = "http://example.com:81/ https://a.b.shop.example/ https://shop.example/ http://app.example:8443/ http://old.example/a"
    outside = "https://www.example.com/ https://myshop.example/ https://app.example/ https://old.example/"
    assert all(url in domains for url in inside.split())
    assert not any(url in domains for url in outside.split())


def test_no_log_out_link_is_followed(project, serve):
    by_address = ["/logout", "/user/signOut?x=1", "/?action=log_off", "/#/logout", "/a?next=%2Flogout"]
    by_caption = '<a href=/u/1>Sign out</a><a href=/u/2>Abmelden</a><a href=/u/3><i class="fa fa-sign-out"></i></a>'
    site = serve({"/": links(*by_address, "/blogouting", "/catalog-outlet") + by_caption, "*": links("/u/1")})
    project.set_up(site).run()
    assert sorted(site.paths) == sorted(project.counts) == ["/", "/blogouting", "/catalog-outlet"]


def test_retries_then_retry_and_restart_update_in_place(project, serve):
    site = serve({"/": links("/a", "/b"), "/a": Reply("", 500), "*": links()})
    project.set_up(site, RETRY_COUNT=2).run()
    assert Counter(site.paths) == {"/": 1, "/a": 3, "/b": 1}
    site.requests.clear()
    assert (project.run().exit_code, site.paths) == (1, [])
    site.routes["/a"] = links("/new")
    assert (project.run("--retry").exit_code, site.paths) == (0, ["/a"])
    assert list(project.counts.items()) == [(path, (1, 0)) for path in ("/", "/a", "/b")]
    before = project.state.read_bytes()
    site.routes["/b"] = "<iframe src=/new></iframe>"
    project.run("--restart")
    assert list(project.counts.items()) == [("/", (1, 0)), ("/a", (1, 0)), ("/b", (2, 0)), ("/new", (1, 0))]
    assert (project.folder / "crawler_state.jsonl.1.bak").read_bytes() == before


def test_a_killed_crawl_continues(project, serve):
    halfway, killed = threading.Event(), threading.Event()

    def page(_):
        if len(site.paths) >= 7:
            halfway.set()
            killed.wait(60)
        return links()

    site = serve({"/": links(*(f"/{number}" for number in range(12))), "*": page})
    command = [sys.executable, "-m", "sitegauge", "crawl", "--config", project.set_up(site).config]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        assert halfway.wait(60)
        assert "Another crawl" in project.run().stderr
        process.kill()
    killed.set()
    assert project.run().exit_code == 0
    assert project.counts == dict.fromkeys(["/", *(f"/{number}" for number in range(12))], (1, 0))
    assert len(site.paths) <= 13 + 2  # only the pages that were open are loaded twice


@given(st.data())
def test_a_state_file_cut_anywhere_keeps_each_page_with_its_links(tmp_path_factory, data):
    path = tmp_path_factory.mktemp("state") / "state"
    with CrawlState(path) as state:
        state.record({"0": KnownPage(0)})
        for number in range(3):
            state.record({str(number + 1): KnownPage(number + 1)}, (str(number), RequestCounts(1, 2, error="é\n")))
    path.write_bytes(path.read_bytes()[: data.draw(st.integers(0, path.stat().st_size))])
    with CrawlState(path) as state:
        assert [page.is_due for page in state.pages.values()] == [False, False, False, True][4 - len(state.pages) :]
        state.record({"last": KnownPage(0)})
    with CrawlState(path) as state:
        assert "last" in state.pages


def test_a_page_that_hangs_or_crashes_the_browser_costs_only_itself(project, serve):
    def kill(_):
        for process, command in own_browser_processes().items():
            if "--remote-debugging-pipe" in command:
                os.kill(process, signal.SIGKILL)

    routes = {"/": links("/1", "/crash", "/2", "/hang", "/3", "/4"), "/crash": "<img src=/kill>", "/kill": kill}
    site = serve({**routes, "/hang": "<script>for (;;);</script>", "*": Reply(links(), delay=0.3)})
    project.set_up(site, TIMEOUT=8000).run()
    errors = {path: error.partition(":")[0] for path, error in project.column("Error").items() if error}
    assert (errors, len(project.counts)) == ({"/crash": "browser_crash", "/hang": "timeout"}, 7)


def test_credentials_go_to_their_origin_and_into_no_file(project, serve, monkeypatch):
    monkeypatch.setenv("access_token", "t0ken")
    public, guarded = serve({"*": links()}), serve({"*": links()})
    app = serve({"/": links("/inner", public.url("/linked")) + f"<img src={public.url('/pixel')}>", "*": links()})
    rows = f"{{site}},/,,yes\n{public.url('')},/public,,\n{guarded.url('')},/guarded,,"
    auth = {f"127.0.0.1:{guarded.port}": {"username": "ann", "password": "s3cret"}}
    result = project.set_up(app, rows, AUTH=auth, DOMAINS=["127.0.0.1"]).run()
    sent = [{seen.headers.get("authorization") for seen in site.requests} for site in (app, public, guarded)]
    assert sent == [{"Bearer t0ken"}, {None}, {"Basic YW5uOnMzY3JldA=="}]
    assert len(project.counts) == 5
    written = project.state.read_text() + json.dumps(project.rows) + result.output
    assert not any(secret in written for secret in ("t0ken", "s3cret", "YW5u"))


def test_single_sign_on_and_a_row_that_lands_on_the_form(project, serve, monkeypatch):
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.2")
    sso = SingleSignOn(serve, {"/": links("/inbox") + "<img src=/arrived>", "/inbox": links()})
    log_in(sso)
    project.set_up(sso.app, "{site},/,,TRUE\n{site},/anonymous,,").run()
    assert project.counts == {"/": (1, 0), "/anonymous": (-1, -1), "/inbox": (1, 0)}
    assert project.column("Error")["/anonymous"].startswith("sign_in: ")
    assert "s3cret" not in project.state.read_text()


def test_a_csv_as_a_spreadsheet_saves_it(project, serve):
    site = serve({"*": links()})
    project.set_up(site)
    saved = f"Pages;;;\r\n;;;\r\nLOGIN; path ;Domain;Parameters\r\nFALSCH;café;{site.url()};?a=1,2\r\n;;;\r\n"
    (project.folder / "search_config.csv").write_text(saved, encoding="utf-8-sig")
    project.run()
    assert list(project.counts) == ["/caf%C3%A9?a=1,2"]


@pytest.mark.parametrize(
    ("file", "content", "named"),
    [
        ("config.json", '{"MAX_CONECTIONS": 2}', "Did you mean MAX_CONNECTIONS"),
        ("config.json", '{"TIMEOUT": 30}', "milliseconds"),
        ("config.json", '{"DEPTH": 1,\n}', "line"),
        ("config.json", '{"AUTH": {"a.example": "s3cret"}}', "AUTH"),
        ("config.json", '{"RESULT_CSV": "search_config.csv"}', "a file of its own"),
        ("config.json", '{"DOMAINS": ["other.example"]}', "DOMAINS does not list"),
        ("search_config.csv", "Domain,Path,Login\na.example,/,", "parameters is missing"),
        ("search_config.csv", HEADER + "a.example,/,,maybe", "Line 2"),
        ("search_config.csv", HEADER + "a.example,/,,yes", "nothing to log in"),
        ("crawler_state.jsonl", "my notes", "no state file"),
        ("crawler_state.jsonl", '{"sitegauge":"crawl","format":1}\n{"fou\n{"found":[]}\n', "damaged in line 2"),
        ("crawler_state.jsonl", '{"sitegauge":"crawl","format":2}\n', "later release"),
        ("result.csv", "Name,Amount\nRent,900\n", "holds no results"),
    ],
)
def test_a_wrong_file_is_named_and_nothing_is_changed(project, serve, file, content, named):
    site = serve()
    project.set_up(site)
    (project.folder / file).write_text(content)
    before = {path: path.read_bytes() for path in project.folder.iterdir()}
    result = project.run("--restart")
    assert (result.exit_code, site.connections) == (2, 0)
    assert named in result.stderr
    assert {path: path.read_bytes() for path in project.folder.iterdir()} == before


@pytest.mark.parametrize(("limit", "low", "high"), [("DEPTH", 1, 3), ("MAX_PAGES", 2, 9)])
def test_a_raised_limit_takes_effect_without_a_restart(project, serve, limit, low, high):
    site = serve({"/": links("/1"), "/1": links("/2"), "/2": links("/3"), "/3": links()})
    for _ in range(2):
        project.set_up(site, **{limit: low}).run()
    assert site.paths == ["/", "/1"]
    assert project.set_up(site, **{limit: high}).run().exit_code == 0
    assert (list(project.counts), site.paths.count("/")) == (["/", "/1", "/2", "/3"], 1)
