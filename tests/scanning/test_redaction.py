"""Secrets stay out of what is printed, stored, logged and sent, and masking them changes no measurement."""

import gzip
import json
import re
from urllib.parse import quote

import pytest

from tests.crawling.test_crawl import Project, links
from tests.environment import current_settings, open_store
from tests.sites.server import Reply, redirect

SECRET, OTHER = "k7Qp2vXw9LmNZr4t", "Y8uB1cDeHj5Ks0Wq"
MEASURED = ("-m", "page,css,css-colors,html,technologies", "--format", "json")


def stored():
    blobs = open_store().blobs
    names = [name for kind in ("captures/", "values/") for name in blobs.names(kind)]
    return b"".join(gzip.decompress(blobs.get(name)) for name in names).decode(errors="replace")


def values(result):
    return {name: outcome["value"] for name, outcome in json.loads(result.stdout)["metrics"].items()}


def replayed(cli):
    counts = json.loads(cli("replay", "-m", MEASURED[1], "--format", "json").stdout)
    return {name for name, count in counts.items() if count} - {"site", "days"}


@pytest.mark.parametrize("options", [["--no-browser"], []])
@pytest.mark.parametrize("cookie", ["lang=zh-Hans-CN", "region=Massachusetts", "accent=0055ffcc"])
def test_a_cookie_that_is_no_secret_changes_no_value(serve, cli, cookie, options):
    page = "<html lang=zh-Hans-CN><title>Massachusetts</title><style>p{color:#0055ffcc}</style><p>Hello"
    site = serve({"/": Reply(page, headers={"Set-Cookie": cookie})})
    saved = values(cli("scan", site.url(), *MEASURED, *options, "--save"))
    assert saved == values(cli("scan", site.url(), *MEASURED, *options))
    assert (saved["page"]["language"], saved["page"]["title"]) == ("zh-Hans-CN", "Massachusetts")
    assert replayed(cli) == {"unchanged"}


def test_a_repeated_secret_changes_no_figure_and_a_replay_changes_none_either(serve, cli):
    page = f"<title>{SECRET}</title><style>.{SECRET}{{color:red;--{SECRET}:1}}.{OTHER}{{top:0;--{OTHER}:2}}</style><p>a"
    site = serve({"/": page})
    true = json.dumps(values(cli("scan", site.url(), *MEASURED, "--no-browser")))
    site.routes["/"] = Reply(page, headers={"Set-Cookie": f"sid={SECRET}", "X-WP-Nonce": OTHER})
    saved = values(cli("scan", site.url(), *MEASURED, "--no-browser", "--save"))
    assert re.sub("x{16,}", "*", json.dumps(saved)) == re.sub(f"{SECRET}|{OTHER}", "*", true)
    assert SECRET not in stored()
    assert OTHER not in stored()
    assert replayed(cli) == {"unchanged", "no_capture"}


@pytest.mark.parametrize("options", [["--no-browser"], ["--no-browser", "--save"], ["--save"]])
def test_a_bearer_token_that_the_page_repeats_is_not_printed_or_stored(serve, cli, monkeypatch, options):
    token = f"{SECRET}/+{OTHER}="
    monkeypatch.setenv("access_token", token)
    site = serve({"/": f"<title>{token}</title><link rel=stylesheet href='/a.css?t={quote(token, safe='')}'><p>a"})
    result = cli("scan", site.url(), "--login", "--format", "json", *options)
    assert "/a.css?t=xxxx" in result.stdout
    assert not any(secret in result.stdout + result.stderr + stored() for secret in (SECRET, OTHER))


def test_a_failure_and_the_final_url_hold_no_password(serve, cli):
    site = serve({"/": Reply("", status=302, headers={"Location": "/gone/s3cr%21t"})})
    result = cli("scan", site.url().replace("//", "//me:s3cr!t@"), "--no-browser", "--format", "json")
    assert "/gone/xxxxxxxx" in result.stdout
    assert "s3cr" not in result.stdout


def test_lambda_logs_hold_no_secret_parameter():
    from sitegauge.aws.telemetry import lambda_handler, logger

    url = f"https://a.test/page?key={SECRET}"
    line = logger.registered_formatter.serialize({"url": url, "failures": {"html": {"message": f"{url} answered"}}})
    assert line.count("key=[redacted]") == 2

    @lambda_handler
    def handler(*_):
        raise OSError(url)

    with pytest.raises(RuntimeError, match=r"OSError: .*key=\[redacted\]$"):
        handler({}, None)


@pytest.mark.parametrize("options", [["-vv"], ["--format", "json"], ["--format", "sarif"], ["--render"]])
def test_a_check_prints_and_saves_no_secret(serve, cli, monkeypatch, tmp_path, options):
    monkeypatch.setenv("access_token", SECRET)
    page = f"<title>{SECRET}</title><img src=/{SECRET}.png><img src='/b.png;jsessionid={OTHER}'>"
    site = serve({"/": Reply(page, headers={"Set-Cookie": f"JSESSIONID={OTHER}"})})
    report, graph = tmp_path / "report.csv", tmp_path / "graph.dot"
    result = cli("check", site.url(), "--login", "--report", report, "--dot", graph, *options)
    assert f"/{'x' * 16}.png" in result.stdout
    written = result.stdout + result.stderr + report.read_text() + graph.read_text()
    assert not any(secret in written for secret in (SECRET, OTHER))


def test_a_crawl_visits_an_address_that_holds_a_secret_and_keeps_it_redacted(serve, cli, monkeypatch, tmp_path):
    monkeypatch.setenv("access_token", SECRET)
    site = serve(
        {"/": links("/old", f"/inbox/{SECRET}"), "/old": redirect(f"/gone/{SECRET}"), f"/inbox/{SECRET}": "<p>a"}
    )
    project = Project(tmp_path, cli).set_up(site, "{site},/,,yes")
    for visits, options in enumerate([[], ["--restart"]], 1):
        output = project.run(*options).output
        assert project.counts == {"/": (1, 0), "/old": (-1, -1), "/inbox/[redacted]": (1, 0)}
        assert SECRET not in output + project.state.read_text() + json.dumps(project.rows)
        assert [path for path in site.paths if "inbox" in path] == [f"/inbox/{SECRET}"] * visits


def test_a_gist_holds_no_secret_parameter(serve, monkeypatch):
    from sitegauge.scanning import gist

    github = serve({"/gists": Reply('{"id": "1"}', 201)})
    monkeypatch.setenv("SITEGAUGE_GITHUB_API", github.url(""))
    monkeypatch.setenv("SITEGAUGE_GITHUB_TOKEN", "t0ken")
    url = f"https://a.test/?key={SECRET}"
    gist.publish(json.dumps({"requestedUrl": url}).encode(), url, current_settings())
    assert github.requests[0].body.count(b"key=[redacted]") == 2


def test_a_secret_parameter_of_a_tracked_site_is_neither_logged_nor_sent(serve, cli, monkeypatch):
    site, chat = serve({}), serve({"/hook": "ok"})
    monkeypatch.setenv("SITEGAUGE_WEBHOOK", chat.url("/hook"))
    cli("sites", "add", "--no-browser", site.url(f"/page?key={SECRET}&page=2"))
    result = cli("daily")
    for text in (result.stdout, result.stderr, json.loads(chat.requests[0].body)["text"]):
        assert "/page?key=[redacted]" in text
        assert SECRET not in text
