"""Real HTTPS servers with faulty certificates, from the load to the stored finding."""

import json
import re

import pytest

from tests.days import day
from tests.sites.authority import Issued

FAULTS = {
    "expired": (lambda root: Issued("server", root, days_left=-2), "127.0.0.1", "expired"),
    "wrong name": (lambda root: Issued("server", root), "127.0.0.2", "name"),
    "unknown authority": (lambda _: Issued("server", Issued("Stranger")), "127.0.0.1", "authority|issuer"),
    "self-signed": (lambda _: Issued("server"), "127.0.0.1", "authority|self.signed"),
}


@pytest.mark.parametrize("options", [["--no-browser"], []], ids=["served", "rendered"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_certificate_is_an_outage_that_names_its_cause(serve, cli, tmp_path, monkeypatch, fault, options):
    root, (issue, host, cause) = Issued("Root"), FAULTS[fault]
    (tmp_path / "roots.pem").write_bytes(root.pem)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "roots.pem"))
    site = serve({"/": "<title>Shop</title>"}, host=host, tls=issue(root).tls())
    cli("sites", "add", "--check", *options, site.url())
    swept = cli("daily", "--date", day(1), "--format", "json")
    assert (swept.exit_code, json.loads(swept.stdout)["causes"], site.requests) == (1, {"tls": 1}, [])
    [finding] = map(json.loads, cli("findings", "--format", "json").stdout.splitlines())
    assert (finding["rule"], finding["confirmed"]) == ("down", True)
    # Chromium does not read SSL_CERT_FILE, so to it the unknown root is the first fault of every one of these.
    assert re.search(cause if options else "authority", finding["message"], re.IGNORECASE)
