"""The hooks of a gatherer, on real loads, and that a new one is a single file."""

import json
import os
import re
import shutil
import ssl
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import pytest
import trustme

import sitegauge
from sitegauge.capture.serialization import unpack
from sitegauge.history.remeasure import can_serve
from sitegauge.metrics import find_metric
from sitegauge.model.gatherer import Gatherer
from sitegauge.scanning.scanner import Scanner
from tests.builders import as_stored
from tests.environment import current_settings
from tests.sites.server import Reply, redirect

PAGE = "<!doctype html><title>Home</title><h1>Hello</h1>"
MANUAL = Path(__file__).parents[2] / "docs/architecture.md"
METRIC = """
from dataclasses import replace
from sitegauge.capture.gatherers.dialogs import DIALOGS
from sitegauge.metrics import page

METRIC = replace(page.METRIC, name="dialogs", gatherers=[DIALOGS], measure=lambda page: DIALOGS.part_of(page.capture))
"""


def stored_capture(url, *gatherers, browser=False):
    """Scans with these gatherers, and returns the capture as it comes back from the store."""
    metric = replace(find_metric("headers"), gatherers=gatherers)
    report = Scanner([metric], current_settings(), browser=browser, trusts_target=True, returns_captures=True).scan(url)
    assert report.metrics["headers"].status == "ok"
    name, blobs = as_stored(report.captures[0][0])
    return unpack(name, blobs.get)


def test_the_manuals_gatherer_needs_no_other_edit(serve, tmp_path):
    copy = shutil.copytree(Path(sitegauge.__file__).parent, tmp_path / "sitegauge")
    section = MANUAL.read_text().partition("## Adding a part to the capture")[2]
    (copy / "capture/gatherers/dialogs.py").write_text(re.search(r"```python\n(.*?)```", section, re.S)[1])
    (copy / "metrics/dialogs.py").write_text(METRIC)
    url = serve({"/": f"{PAGE}<script>alert('Welcome')</script>"}).url()
    command = [sys.executable, "-m", "sitegauge", "scan", url, "-m", "dialogs", "--format", "json"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert json.loads(printed)["metrics"]["dialogs"]["value"] == {"messages": ["Welcome"]}


def _fetch_robots(client):
    return {"text": client.get(f"{client.final_url()}robots.txt", max_bytes=1000).body.decode()}


ROBOTS = Gatherer(name="robots", beside=_fetch_robots, wait_seconds=20)


@pytest.mark.parametrize("browser", [False, True])
def test_a_part_is_fetched_beside_the_load_and_its_secrets_are_masked(serve, browser):
    secret = "k3J9xQ7mZp2Lw8Rt5Vb1"
    site = serve({"/": Reply(PAGE, headers={"Set-Cookie": f"session={secret}"}), "/robots.txt": f"Disallow: /{secret}"})
    stored = stored_capture(serve({"/": redirect(site.url())}).url(), ROBOTS, browser=browser)
    assert ROBOTS.part_of(stored.capture) == {"text": f"Disallow: /{'x' * len(secret)}"}


def test_a_hanging_or_faulty_gatherer_spoils_nothing(serve):
    hanging = replace(ROBOTS, wait_seconds=0.01)
    faulty = Gatherer(name="faulty", served=lambda _: 1 / 0)
    sound = Gatherer(name="sound", served=lambda load: {"status": load.response.status})
    stored = stored_capture(serve({"/": PAGE, "/robots.txt": Reply(delay=60)}).url(), hanging, faulty, sound)
    assert stored.capture.parts == {"sound": {"status": 200}}
    for thread in threading.enumerate():
        if thread.name == "gatherer-robots":
            thread.join(10)
            assert not thread.is_alive()


def test_replay_knows_whether_a_part_was_looked_for(serve):
    url, metric = serve({"/": PAGE}).url(), replace(find_metric("headers"), gatherers=[ROBOTS])
    assert can_serve(stored_capture(url, replace(ROBOTS, beside=lambda _: None)), metric)
    assert not can_serve(stored_capture(url), metric)


def test_a_served_load_shows_the_certificates_even_on_a_reused_connection(serve, monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    certificate = authority.create_child_ca().issue_cert("127.0.0.1")
    certificate.configure_cert(tls)
    chain = Gatherer(name="chain", served=lambda load: {"pems": next(iter(load.chains.values())).pems})
    with authority.cert_pem.tempfile() as path:
        monkeypatch.setenv("SSL_CERT_FILE", path)
        stored = stored_capture(serve({"/": redirect("/home"), "/home": PAGE}, tls=tls).url(), chain)
    assert chain.part_of(stored.capture)["pems"] == [pem.bytes().decode() for pem in certificate.cert_chain_pems]


def test_a_rendered_load_gives_events_and_runs_scripts(serve):
    async def watch(tab):
        errors, initiators = [], {}
        tab.on("Runtime.exceptionThrown", lambda event: errors.append(event["exceptionDetails"]["exception"]["value"]))
        tab.on("Network.requestWillBeSent", lambda e: initiators.update({e["request"]["url"]: e["initiator"]["type"]}))
        await tab.attempt("Runtime.enable")

        async def read(response):
            visible = await tab.evaluate_isolated("[...document.links].map(link => link.checkVisibility())")
            return {"errors": errors, "initiator": initiators[f"{response.url}data"], "visible": visible}

        return read

    script = "Element.prototype.checkVisibility = () => true; fetch('/data'); throw 'Oops'"
    site = serve({"/": f"{PAGE}<a href=/a>a</a><a href=/b hidden>b</a><script>{script}</script>"})
    stored = stored_capture(site.url(), Gatherer(name="seen", rendered=watch), browser=True)
    assert stored.capture.parts == {"seen": {"errors": ["Oops"], "initiator": "script", "visible": [True, False]}}


@pytest.mark.parametrize("name", ["scripts", "headers", "response", "Robots"])
def test_a_name_that_the_stored_format_uses_is_refused(name):
    with pytest.raises(ValueError, match=name):
        Gatherer(name=name)
