"""Tests whether browsers are told to believe the content type."""

from sitegauge.metrics.headers.score import Assessment, failed, passed
from sitegauge.metrics.headers.served_page import comma_separated
from sitegauge.page.page import Page

_NOSNIFF = passed("nosniff", 0, "Browsers keep to the declared content type. Send this with every file.")
_MISSING = failed("missing", -5, "Send X-Content-Type-Options: nosniff, so that browsers guess no types.")
_INVALID = failed("invalid", -5, "Browsers ignore X-Content-Type-Options: {}. Its one value is nosniff.")


def judge_sniffing(page: Page) -> Assessment:
    values = comma_separated(page.capture.response.headers, "x-content-type-options")
    if not any(values):
        return _MISSING
    return _NOSNIFF if values[0].lower() == "nosniff" else _INVALID.about(", ".join(values))
