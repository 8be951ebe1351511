"""Reports the site's TLS certificates, and finds those that are about to expire or come with an incomplete chain."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from typing_extensions import TypedDict

from sitegauge.capture.gatherers.certificates import CERTIFICATES, SentChain
from sitegauge.metrics.metric import Metric, Summary
from sitegauge.model.capture import Need
from sitegauge.model.finding import Finding, Severity
from sitegauge.model.rule import Evidence, Rule
from sitegauge.model.shapes import Fact, Shape
from sitegauge.model.text import counted
from sitegauge.page.page import Page
from sitegauge.page.urls import origin_of
from sitegauge.page.x509 import read_certificate

_RULE = "certificate"
_MAX_NAMES = 20
_LONGEST_NOTICE = timedelta(days=21)


class HostCertificate(TypedDict):
    host: str
    issuer: str
    names: list[str]
    more_names: int
    not_before: str
    not_after: str
    chain: list[str]
    """The authorities whose certificates the server sent along with its own."""
    lacks_intermediate: bool | None


class CertificateValue(TypedDict):
    certificates: list[HostCertificate]
    """That of the page's host, and then that of the host which was asked for, if it redirected to another."""
    unread: list[str]
    """The hosts whose certificate could not be read."""


def measure(page: Page) -> CertificateValue:
    part = CERTIFICATES.part_of(page.capture)
    chains = part["by_origin"] if part else {}
    value: CertificateValue = {"certificates": [], "unread": []}
    urls = [page.url, *(hop.url for hop in page.capture.response.redirects[:1])]
    for origin in dict.fromkeys(origin_of(url) for url in urls if url.startswith("https:")):
        host = origin.removeprefix("https://")
        if origin in chains and (certificate := _describe(host, chains[origin])):
            value["certificates"].append(certificate)
        else:
            value["unread"].append(host)
    return value


def _describe(host: str, sent: SentChain) -> HostCertificate | None:
    with suppress(ValueError):
        own, *authorities = map(read_certificate, sent["pems"])
        return {
            "host": host,
            "issuer": own.issuer,
            "names": [name[:253] for name in own.names[:_MAX_NAMES]],
            "more_names": len(own.names[_MAX_NAMES:]),
            "not_before": own.not_before,
            "not_after": own.not_after,
            "chain": [authority.subject for authority in authorities],
            "lacks_intermediate": sent["lacks_intermediate"],
        }
    return None


def summarize(value: CertificateValue) -> Summary:
    first = min(value["certificates"], key=lambda each: each["not_after"], default=None)
    return {"issuer": first["issuer"] if first else None, "not_after": first["not_after"] if first else None}


def show(value: CertificateValue) -> list[Shape]:
    facts: list[Shape] = []
    for number, each in enumerate(value["certificates"]):
        of_host = f" ({each['host']})" if number or value["unread"] else ""
        more = f" and {each['more_names']:,} more" if each["more_names"] else ""
        chain = "lacks an intermediate" if each["lacks_intermediate"] else ", ".join(each["chain"]) or None
        facts += [
            Fact(f"Issuer{of_host}", each["issuer"]),
            Fact(f"Valid{of_host}", f"{each['not_before'][:10]} to {each['not_after'][:10]}"),
            Fact(f"Names{of_host}", ", ".join(each["names"]) + more),
            Fact(f"Chain{of_host}", chain, rating="poor" if each["lacks_intermediate"] else None),
        ]
    facts += [Fact(f"Certificate ({host})", "could not be read") for host in value["unread"]]
    return facts or [Fact("Certificate", "none, since the page is on plain HTTP")]


def check_certificates(evidence: Evidence[CertificateValue]) -> list[Finding] | None:
    certificates, unread = evidence.value["certificates"], evidence.value["unread"]
    if unread and not certificates:
        return None
    now = datetime.fromisoformat(evidence.captured_at)
    found = [finding for each in certificates for finding in _problems(each, now)]
    untold = [*unread, *map(_chain_subject, unread)]
    untold += [_chain_subject(each["host"]) for each in certificates if each["lacks_intermediate"] is None]
    return found + [evidence.open[subject] for subject in untold if subject in evidence.open]


def _problems(certificate: HostCertificate, now: datetime) -> Iterator[Finding]:
    host, end = certificate["host"], datetime.fromisoformat(certificate["not_after"])
    url, left = f"https://{host}/", end - now
    # Automatic renewal comes when a third of the lifetime is left, so at a sixth it has been failing for a while.
    notice = min((end - datetime.fromisoformat(certificate["not_before"])) / 6, _LONGEST_NOTICE)
    if left < notice:
        severity: Severity = "error" if left < notice / 3 else "warning"
        when = f"expires on {end:%Y-%m-%d}, in {_duration(left)}" if end > now else f"expired on {end:%Y-%m-%d}"
        advice = "Renew the certificate, or find out why its automatic renewal fails, and reload the server."
        yield Finding(_RULE, url, f"The certificate of {host} {when}", severity, advice=advice, name=host)
    if certificate["lacks_intermediate"]:
        message = f"{host} leaves out an intermediate certificate, so some browsers, apps and crawlers refuse it"
        advice = "Give the server the full chain (often fullchain.pem) in place of its own certificate alone."
        yield Finding(_RULE, url, message, "warning", advice=advice, name=_chain_subject(host))


def _chain_subject(host: str) -> str:
    return f"chain of {host}"


def _duration(left: timedelta) -> str:
    hours = max(1, round(left / timedelta(hours=1)))
    return counted(hours // 24, "day") if hours >= 48 else counted(hours, "hour")


METRIC = Metric(
    name="certificate",
    title="Certificate",
    position=72,
    version=1,
    needs=Need.HEADERS,
    gatherers=[CERTIFICATES],
    measure=measure,
    summarize=summarize,
    show=show,
    rules=[Rule(_RULE, check_certificates)],
    watch=lambda _: (),  # a renewal is routine, and authorities take turns with their intermediates
    prefers_served=True,
)
