"""The certificate metric and its rule, and loads of servers that leave out an intermediate."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7

import sitegauge
from sitegauge.capture.gatherers.certificates import CERTIFICATES
from sitegauge.capture.guard import AddressPolicy
from sitegauge.capture.http.client import HttpClient
from sitegauge.capture.http.transfer import Fetch
from sitegauge.metrics.certificate import check_certificates
from sitegauge.model.rule import Evidence
from tests.sites.authority import Issued
from tests.sites.server import Reply, redirect

PAGE = {"/": "<!doctype html><title>Home</title><h1>Hello</h1>"}


@pytest.fixture
def root(tmp_path, monkeypatch):
    root = Issued("Root")
    (tmp_path / "roots.pem").write_bytes(root.pem)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "roots.pem"))
    return root


@pytest.fixture(params=["served", "beside"])
def either_way(request, monkeypatch):
    """Reads the chain from the load itself, or with the handshake that goes with a rendered load."""
    if request.param == "beside":
        monkeypatch.setitem(vars(CERTIFICATES), "served", None)
        monkeypatch.setitem(vars(CERTIFICATES), "wait_seconds", 10)


def scan(url):
    return sitegauge.scan(url, metrics=["certificate"], browser=False)


def told(url):
    return [(each.rule, each.severity, each.subject.partition("127")[0]) for each in scan(url).findings]


def without_intermediate(serve, issuer, file, routes=PAGE, **options):
    authority = serve({"/issuer": file})
    return serve(routes, tls=Issued("server", issuer, authority.url("/issuer"), **options).tls()), authority


def test_the_value(serve, root, either_way):
    middle = Issued("Middle", root)
    site = serve(PAGE, tls=Issued("server", middle).tls(middle))
    report = scan(site.url())
    [found] = report.metrics["certificate"].value["certificates"]
    assert (found["issuer"], found["names"], found["chain"]) == ("Middle", ["127.0.0.1"], ["Middle"])
    assert found["lacks_intermediate"] is False
    assert not report.findings
    assert site.paths == ["/"]


def test_the_host_that_only_redirects_counts_too(serve, root, either_way):
    site = serve(PAGE, tls=Issued("server", root).tls())
    apex = serve({"/": redirect(site.url())}, tls=Issued("server", root, days_left=2).tls())
    assert [(each.subject, each.severity) for each in scan(apex.url()).findings] == [
        (f"127.0.0.1:{apex.port}", "error")
    ]


@pytest.mark.parametrize("form", ["der", "pem", "pkcs7"])
def test_a_missing_intermediate_is_fetched(serve, root, either_way, form):
    middle = Issued("Middle", root)
    bundle = pkcs7.serialize_certificates([middle.certificate, root.certificate], Encoding.DER)
    site, _ = without_intermediate(serve, middle, {"der": middle.der, "pem": middle.pem, "pkcs7": bundle}[form])
    assert told(site.url()) == [("certificate", "warning", "chain of ")]


def test_two_missing_intermediates(serve, root):
    upper = Issued("Upper", root)
    lower = Issued("Lower", upper, serve({"/": upper.der}).url())
    assert told(without_intermediate(serve, lower, lower.der)[0].url()) == [("certificate", "warning", "chain of ")]


@pytest.mark.parametrize("case", ["own root", "own root in other letters", "under an own root", "forged", "expired"])
def test_a_fetched_certificate_is_never_trusted_by_itself(serve, root, case):
    stranger = Issued("Stranger")
    issuer = {
        "own root": stranger,
        "own root in other letters": Issued("A Stranger", issuer_name="a   STRANGER"),
        "under an own root": Issued("Middle", stranger, serve({"/": stranger.der}).url()),
        "forged": Issued("Middle", Issued("Root")),
        "expired": Issued("Middle", root, days_left=-1),
    }[case]
    site, authority = without_intermediate(serve, issuer, issuer.der)
    assert scan(site.url()).metrics["certificate"].error.code == "tls"
    assert authority.requests
    assert not site.requests


@pytest.mark.parametrize("file", [b"", b"nonsense", b"-----BEGIN X", b"0" * 100_000, Reply(status=500)], ids=range(5))
def test_an_issuer_that_cannot_be_had_leaves_the_failure(serve, root, file):
    site, _ = without_intermediate(serve, Issued("Middle", root), file)
    assert "issuer certificate" in scan(site.url()).metrics["certificate"].error.message


def test_the_issuer_is_fetched_behind_the_guard(serve, root):
    middle = Issued("Middle", root)
    authority = serve({"/": middle.der}, host="127.0.0.2")
    site = serve(PAGE, tls=Issued("server", middle, authority.url()).tls())
    assert scan(site.url()).metrics["certificate"].error.code == "tls"
    assert authority.connections == 0


def test_many_requests_share_one_search_and_other_hosts_gain_nothing(serve, root):
    middle = Issued("Middle", root)
    site, authority = without_intermediate(serve, middle, middle.der, {"*": "Hello"})
    other = serve(PAGE, tls=Issued("server", Issued("Stranger")).tls())
    with HttpClient(AddressPolicy.allowing(["127.0.0.1"]), 20) as client:
        for number in range(12):
            client.start(Fetch(site.url(f"/{number}")))
        assert [result.body for _, result in client.results()] == [b"Hello"] * 12
        client.start(Fetch(other.url()))
        assert [result.code for _, result in client.results()] == ["tls"]
    assert len(authority.requests) == 1


def test_check_loads_the_site_and_warns(serve, root, cli):
    middle = Issued("Middle", root)
    site, _ = without_intermediate(serve, middle, middle.der)
    findings = json.loads(cli("check", site.url(), "--format", "json").stdout)["findings"]
    assert [(each["rule"], each["severity"]) for each in findings] == [("incomplete-chain", "warning")]


def evidence(lifetime, left):
    now = datetime(2020, 5, 1, tzinfo=UTC)
    end = now + timedelta(days=left)
    dates = {"not_before": (end - timedelta(days=lifetime)).isoformat(), "not_after": end.isoformat()}
    value = {"certificates": [{"host": "a.test", "lacks_intermediate": False, **dates}], "unread": []}
    return Evidence(value, "https://a.test/", "https://a.test/", "2020-05-01T00:00:00Z")


@pytest.mark.parametrize(
    ("lifetime", "left", "severities"),
    [
        *[(90, 16, []), (90, 14, ["warning"]), (90, 4, ["error"])],
        *[(365, 22, []), (365, 20, ["warning"]), (365, 6, ["error"])],
        *[(6, 2, []), (6, 0.9, ["warning"]), (6, 0.2, ["error"])],
    ],
)
def test_when_a_certificate_is_due(lifetime, left, severities):
    assert [each.severity for each in check_certificates(evidence(lifetime, left))] == severities


def test_an_unread_certificate_closes_nothing():
    [due] = check_certificates(evidence(90, 2))
    later = replace(evidence(90, 60), open={"b.test": due})
    assert check_certificates(later) == []
    later.value["unread"].append("b.test")
    assert check_certificates(later) == [due]
    later.value["certificates"].clear()
    assert check_certificates(later) is None
