"""Are browsers told to believe the content type?"""

from sitegauge.metrics.headers.score import Verdict
from sitegauge.metrics.headers.served_page import comma_separated
from sitegauge.page.page import Page

_NOSNIFF = Verdict("nosniff", "pass", 0, "Browsers keep to the declared content type. Send this with every file.")
_MISSING = Verdict("missing", "fail", -5, "Send X-Content-Type-Options: nosniff, so that browsers guess no types.")
_INVALID = Verdict("invalid", "fail", -5, "Browsers ignore X-Content-Type-Options: {}. Its one value is nosniff.")


def judge_sniffing(page: Page) -> Verdict:
    values = comma_separated(page.capture.response.headers, "x-content-type-options")
    if not any(values):
        return _MISSING
    return _NOSNIFF if values[0].lower() == "nosniff" else _INVALID.about(", ".join(values))
