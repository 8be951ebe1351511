"""Reports for tests of history: the real metrics, run over a capture that is made without a server."""

from dataclasses import dataclass, field, replace
from functools import cache
from io import BytesIO

from PIL import Image

from sitegauge.metrics import select_metrics
from sitegauge.model.capture import Gap, Need, Rendering, Request
from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.report import Outcome, Report
from sitegauge.model.response import Timings
from sitegauge.model.target import Target
from sitegauge.scanning.measure import measure
from tests.builders import page

SITE = "example.com"


@dataclass(frozen=True)
class Look:
    """How a site is on one day."""

    title: str = "Shop"
    body: str = "<p>Hello"
    css: str = "p{color:#112233}"
    background: str = "#ffffff"
    jquery: str | None = None
    headers: dict = field(default_factory=dict)
    status: int = 200
    scripts: dict = field(default_factory=dict)
    """Bytes by URL."""
    first_byte: float = 100
    lcp: float = 500
    rendered: bool = True
    gap: str | None = None

    def page(self, url):
        html = f"<!doctype html><title>{self.title}</title>{self.body}"
        requests = [Request(url, "GET", "document", 200, "text/html", 5000)]
        requests += [Request(at, "GET", "script", 200, "text/javascript", size) for at, size in self.scripts.items()]
        vitals = {"first_byte": self.first_byte, "first_paint": 200, "largest_paint": self.lcp, "load": 600}
        probes = {"vitals": vitals | {"shifts": [], "long_tasks": []}}
        built = page(
            html,
            css=self.css,
            scripts={f"{url}app.js": f'f={{jquery:"{self.jquery}",length:0}}'} if self.jquery else None,
            rendering=Rendering(html, tuple(requests), (), probes, _png(self.background)) if self.rendered else None,
            url=url,
            status=self.status,
            headers=self.headers,
            timings=Timings(first_byte=self.first_byte),
        )
        built.capture = replace(built.capture, gaps=(Gap(Need.SCRIPTS, self.gap),) if self.gap else ())
        return built


def report(site=SITE, metrics=None, **look):
    url = Target.parse(site).url
    built = Look(**look).page(url)
    rendering = built.capture.rendering
    outcomes = {
        each.name: measure(each, built) for each in select_metrics(metrics) if rendering or not each.needs_browser
    }
    return Report(url, url, "2026-01-02T06:00:00Z", outcomes, rendering and rendering.screenshot)


def failed_report(site=SITE, metrics=None):
    failure = Failure(ErrorCode.DNS, "No such name")
    outcomes = {each.name: Outcome("failed", each.version, error=failure) for each in select_metrics(metrics)}
    return Report(Target.parse(site).url, None, "2026-01-02T06:00:00Z", outcomes)


def day(number):
    return f"2026-01-{number:02}"


@cache
def _png(color):
    Image.new("RGB", (160, 100), color).save(file := BytesIO(), "PNG")
    return file.getvalue()
