"""The guide's schedules, and a machine that loses its connection."""

import json
import plistlib
import socket
import ssl
import subprocess
import sys
from pathlib import Path

import pytest
import trustme

from sitegauge.tracking import connection
from tests.test_docs import blocks

PROGRAM = str(Path(sys.executable).with_name("sitegauge"))


@pytest.fixture
def scheduled(serve, tmp_path):
    """Tracks a site in the default home of a user, and returns a function that fits the guide's text to that user."""
    site = serve({"/hook": "ok"})  # its page is missing, which the webhook is told
    subprocess.run([PROGRAM, "sites", "add", "--no-browser", site.url()], env=bare_environment(tmp_path), check=True)

    def fitted(text):
        text = text.replace("/Users/you", "/home/you").replace("/home/you/sitegauge/.venv/bin/sitegauge", PROGRAM)
        return text.replace("/home/you", str(tmp_path)).replace("https://chat.example.com/hook", site.url("/hook"))

    yield fitted
    assert site.paths.count("/hook") == 1


def bare_environment(home):
    return {"HOME": str(home), "PYTHONPATH": str(Path(connection.__file__).parents[2])}


def test_the_cron_line_needs_nothing_of_a_shell_and_a_second_run_tells_nothing(scheduled, tmp_path):
    *settings, line = scheduled(blocks("docs/guide.md", "crontab")[0]).splitlines()
    environment = bare_environment(tmp_path) | dict(setting.split("=", 1) for setting in settings)
    for _ in range(2):
        done = subprocess.run(
            ["/bin/sh", "-c", line.split(maxsplit=5)[5]], env=environment, cwd="/", capture_output=True
        )
        assert done.stdout + done.stderr == b""
    assert (tmp_path / "sitegauge.log").read_text().count("1 site expected") == 2


def test_the_job_for_launchd(scheduled, tmp_path):
    job = plistlib.loads(scheduled(blocks("docs/guide.md", "xml")[0]).encode())
    environment = bare_environment(tmp_path) | job["EnvironmentVariables"]
    done = subprocess.run(job["ProgramArguments"], env=environment, cwd="/", capture_output=True, text=True)
    assert "1 site expected" in done.stdout
    assert job["StartCalendarInterval"] == {"Minute": 17}


@pytest.fixture
def internet(monkeypatch):
    """Lets loopback and the names that never resolve stand for the internet, to which there is a route."""
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.0/8")
    monkeypatch.setattr(connection, "is_on_the_internet", lambda _: True)
    monkeypatch.setattr(connection, "is_offline_for", lambda _: False)
    monkeypatch.setattr(connection, "_SECONDS_BETWEEN_TESTS", -1)
    for module in ("collect", "sweep"):
        monkeypatch.setattr(f"sitegauge.tracking.{module}.PAUSE_BEFORE_RELOAD", 0)


def closed_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def sites_down_after_a_day(cli, *urls):
    cli("sites", "add", "--no-browser", *urls)
    said = cli("daily").stderr
    down = [json.loads(line) for line in cli("findings", "--format", "json").stdout.splitlines() if '"down"' in line]
    assert ("this machine is offline" in said) == (not down)
    return len(down)


def test_without_a_route_no_site_is_down(cli, internet, monkeypatch):
    monkeypatch.setattr(connection, "is_offline_for", lambda _: True)
    assert sites_down_after_a_day(cli, f"http://127.0.0.1:{closed_port()}") == 0


def test_when_no_name_of_several_domains_is_known_no_site_is_down(cli, internet):
    assert sites_down_after_a_day(cli, "https://one.invalid", "https://two.invalid") == 0


def test_one_unknown_domain_and_one_dead_server_are_down(cli, internet):
    assert sites_down_after_a_day(cli, "https://one.invalid", f"https://127.0.0.1:{closed_port()}") == 2


@pytest.mark.parametrize(("is_the_webhook_real", "down"), [(True, 1), (False, 0)])
def test_the_webhooks_host_tells_a_network_that_wants_a_sign_in(
    cli, serve, internet, monkeypatch, tmp_path, is_the_webhook_real, down
):
    def served_with_certificate_from(authority):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert("127.0.0.1").configure_cert(context)
        return serve({"*": "ok"}, tls=context).url()

    trusted, portal = trustme.CA(), trustme.CA()
    trusted.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    monkeypatch.setenv("SITEGAUGE_WEBHOOK", served_with_certificate_from(trusted if is_the_webhook_real else portal))
    assert sites_down_after_a_day(cli, served_with_certificate_from(portal)) == down
