"""Reports the page's response headers, the redirects that led to it, and a grade for how they protect visitors."""

from collections.abc import Iterator
from dataclasses import asdict

from typing_extensions import TypedDict

from sitegauge.capture.gatherers.plain_http import PLAIN_HTTP
from sitegauge.metrics.headers.changes import watch_destination, watch_headers
from sitegauge.metrics.headers.security import SecurityValue, grade_security, show_advice, show_grade
from sitegauge.metrics.metric import Metric, Summary
from sitegauge.model.capture import Need
from sitegauge.model.shapes import Fact, KeyNumber, Listing, Shape
from sitegauge.model.watched import Figure, Watched
from sitegauge.page.page import Page


class RedirectValue(TypedDict):
    url: str
    status: int
    location: str
    kind: str
    headers: list[list[str]]


class HeadersValue(TypedDict):
    status: int
    protocol: str
    user_agent: str
    headers: list[list[str]]
    redirects: list[RedirectValue]
    timings: dict[str, float]
    security: SecurityValue


def measure(page: Page) -> HeadersValue:
    response = page.capture.response
    return {
        "status": response.status,
        "protocol": response.protocol,
        "user_agent": "browser" if page.capture.as_browser else "sitegauge",
        "headers": [list(pair) for pair in response.headers],
        "redirects": [
            {
                "url": step.url,
                "status": step.status,
                "location": step.location,
                "kind": step.kind,
                "headers": [list(pair) for pair in step.headers],
            }
            for step in response.redirects
        ],
        "timings": {f"{phase}_ms": round(float(time), 1) for phase, time in asdict(response.timings).items()},
        "security": grade_security(page),
    }


def summarize(value: HeadersValue) -> Summary:
    return {
        "status": value["status"],
        "redirects": len(value["redirects"]),
        "first_byte_ms": value["timings"]["first_byte_ms"],
        "grade": value["security"]["grade"],
        "score": value["security"]["score"],
    }


def show(value: HeadersValue) -> list[Shape]:
    redirects = [(step["url"], f"{step['status']} {step['kind']}", step["location"]) for step in value["redirects"]]
    return [
        Fact("Status", str(value["status"]), rating="good" if value["status"] < 300 else "poor"),
        Fact("Protocol", value["protocol"]),
        Fact("First byte", value["timings"]["first_byte_ms"], "ms"),
        show_grade(value["security"]),
        show_advice(value["security"]),
        Listing("Redirects", ("From", "By", "To"), redirects),
        Listing("Response headers", ("Name", "Value"), value["headers"]),
    ]


def watch(value: HeadersValue) -> Iterator[Watched]:
    yield watch_destination(value["redirects"][-1]["location"] if value["redirects"] else None)
    yield from watch_headers(value["headers"], value["security"])
    yield Figure("First byte", value["timings"]["first_byte_ms"], "ms", days=2)


METRIC = Metric(
    name="headers",
    title="Headers",
    position=90,
    version=2,
    needs=Need.HEADERS,
    gatherers=[PLAIN_HTTP],
    measure=measure,
    summarize=summarize,
    show=show,
    key_numbers=[
        KeyNumber("first_byte", "First byte", "first_byte_ms", "ms", position=60, history_column=5),
        KeyNumber("security", "Security", "score", best="highest", position=70),
    ],
    watch=watch,
    # An error page has headers of its own, so its day is passed over like a failed one.
    basis=lambda value: value["status"] if value["status"] >= 400 else None,
    prefers_served=True,
)
