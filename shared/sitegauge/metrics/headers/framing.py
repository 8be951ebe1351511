"""Tests whether another site can show the page in a frame, and so steal clicks."""

from sitegauge.metrics.headers.policy import enforced_policies, has_any_host
from sitegauge.metrics.headers.score import Assessment, failed, passed
from sitegauge.metrics.headers.served_page import comma_separated
from sitegauge.page.page import Page

_FRAME_ANCESTORS = passed("frame-ancestors", 5, "frame-ancestors decides who may frame the page. Keep it so.")
_ANY_ANCESTOR = failed(
    "any-ancestor", -20, "frame-ancestors admits every site, whatever X-Frame-Options says. List the hosts."
)
_FRAME_OPTIONS = passed(
    "x-frame-options", 0, "Other sites cannot frame the page. CSP's frame-ancestors is the newer way to say so."
)
_IGNORED = failed("invalid", -20, "Browsers ignore X-Frame-Options: {}. Use frame-ancestors in the CSP header.")
_MISSING = failed("missing", -20, "Any site can frame the page. Add frame-ancestors 'self' to the CSP header.")


def judge_framing(page: Page) -> Assessment:
    written = (policy.directives.get("frame-ancestors") for policy in page.view(enforced_policies))
    if ancestors := [sources for sources in written if sources is not None]:
        return _ANY_ANCESTOR if all(map(has_any_host, ancestors)) else _FRAME_ANCESTORS
    values = comma_separated(page.capture.response.headers, "x-frame-options")
    options = {value.lower() for value in values}
    # When the values contradict each other, a browser refuses to frame.
    if options & {"deny", "sameorigin"} or ("allowall" in options and len(options) > 1):
        return _FRAME_OPTIONS
    return _IGNORED.about(", ".join(values)) if any(values) else _MISSING
