import json
import os
import shutil
import subprocess
import sys
import threading

import pytest

import sitegauge
from sitegauge.model.target import Target
from sitegauge.scanning.sign_in import SignIn, session_path
from tests.environment import current_settings
from tests.sites.server import redirect
from tests.sites.single_sign_on import FORM, PROVIDER_COOKIE, SESSION_COOKIE, SingleSignOn

both_kinds = pytest.mark.parametrize("kind", [[], ["--no-browser"]], ids=["rendered", "served"])


@pytest.fixture
def sso(serve, monkeypatch):
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.2")
    return SingleSignOn(serve, {"/": "<title>Inside</title><img src=/arrived>"})


def log_in(sso):
    """Runs `sitegauge login` as a person would, but on the headless shell where there is one: CI has no screen."""
    sso.user_is_there, arrived = True, threading.Event()
    answer = sso.app.reply_to

    def note_arrival(request):
        if request.path == "/arrived":
            arrived.set()
        return answer(request)

    sso.app.reply_to = note_arrival
    shell = {"SITEGAUGE_CHROMIUM": shutil.which("chromium-headless-shell") or ""}
    command = [sys.executable, "-m", "sitegauge", "login", sso.app.url()]
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=shell | os.environ) as process:
        has_arrived = arrived.wait(60)
        process.communicate(b"\n", timeout=30)
    sso.user_is_there = False
    assert (has_arrived, process.returncode) == (True, 0)
    return session_path(Target.parse(sso.app.url()), current_settings())


def scanned(cli, *words):
    return json.loads(cli("scan", *words, "-m", "page,headers", "--format", "json").stdout)["metrics"]


def test_single_sign_on(sso, cli):
    saved = log_in(sso)
    assert saved.stat().st_mode & 0o777 == 0o600
    for kind in ([], ["--no-browser"]):
        metrics = scanned(cli, sso.app.url(), "--login", *kind)
        assert metrics["page"]["value"]["title"] == "Inside"
        assert "s3cret" not in json.dumps(metrics)
        assert scanned(cli, sso.app.url(), *kind)["page"]["value"]["login_form"]
    assert not any(PROVIDER_COOKIE in seen.headers.get("cookie", "") for seen in sso.app.requests)
    assert not any(SESSION_COOKIE in seen.headers.get("cookie", "") for seen in sso.provider.requests)


@both_kinds
def test_an_expired_session_is_reported_as_the_sign_in_form(sso, cli, tmp_path, kind):
    cookie = {"name": "app", "value": "old", "domain": "127.0.0.1", "path": "/", "expires": -1}
    (tmp_path / "old.json").write_text(json.dumps({"cookies": [cookie], "origins": []}))
    error = scanned(cli, sso.app.url(), "--session", tmp_path / "old.json", *kind)["page"]["error"]
    assert error["code"] == "sign_in"
    assert error["message"].endswith(sso.provider.url("/authorize"))


def test_a_router_that_shows_the_sign_in_form_without_a_request(serve, monkeypatch):
    monkeypatch.setenv("access_token", "old")
    site = serve({"/inbox": f"{FORM}<script>history.replaceState(null, '', '/login')</script>", "/login": FORM})
    assert sitegauge.scan(site.url("/inbox"), "page", sign_in=SignIn(login=True)).failures["page"].code == "sign_in"
    assert sitegauge.scan(site.url("/login"), "page", sign_in=SignIn(login=True)).ok


@both_kinds
def test_each_credential_goes_to_its_own_origin_only(serve, cli, monkeypatch, kind):
    monkeypatch.setenv("access_token", "t0ken")
    stranger, assets = serve({"*": "a{}"}), serve({"*": "a{}"})
    links = "".join(f"<link rel=stylesheet href={url}>" for url in (assets.url("/a.css"), "/moved.css"))
    site = serve({"/": links, "/moved.css": redirect(stranger.url("/b.css"))})
    cli("scan", site.url(), "-m", "css", *kind)
    cli("scan", site.url(), "-m", "css", "--login", "--auth", f"{assets.url()}=ann:p=w:d", *kind)
    sent = [[seen.headers.get("authorization") for seen in server.requests] for server in (site, assets, stranger)]
    assert sent == [[None, None, "Bearer t0ken", "Bearer t0ken"], [None, "Basic YW5uOnA9dzpk"], [None, None]]


def test_a_bare_domain_covers_plain_http_only_where_the_user_asked_for_it():
    def origins(url):
        return set(SignIn({"example.com": "a:b"}).credentials_for(Target.parse(url), current_settings()).authorizations)

    assert origins("example.com") == origins("http://other.example") == {"https://example.com"}
    assert origins("http://example.com/a") == {"https://example.com", "http://example.com"}


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (["--login"], "nothing to log in"),
        (["--session", "absent.json"], "cannot be read"),
        (["--session", __file__], "not a session file"),
        (["--auth", "s3cret"], "DOMAIN=NAME:PASSWORD"),
        (["--auth", "a b=ann:s3cret"], "no domain"),
    ],
)
def test_mistakes_are_named_before_any_request(serve, cli, options, named):
    site = serve()
    result = cli("scan", site.url(), *options)
    assert (result.exit_code, site.connections) == (2, 0)
    assert named in result.stderr
    assert "s3cret" not in result.stderr
