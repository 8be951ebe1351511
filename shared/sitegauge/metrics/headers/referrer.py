"""Tests how much of the page's address other sites learn."""

from sitegauge.metrics.headers.score import Assessment, failed, passed
from sitegauge.metrics.headers.served_page import comma_separated, served_document
from sitegauge.page.document import attribute
from sitegauge.page.page import Page

_PRIVATE = passed("private", 5, "With {}, other sites never see the page's path. Keep it so.")
_DEFAULT = passed(
    "default", 0, "Browsers send other sites only the origin. Referrer-Policy: same-origin would hide that too."
)
_INVALID = failed("invalid", 0, "Browsers ignore the referrer policy {}. Use strict-origin-when-cross-origin.")
_FULL_URL = failed("full-url", -5, "{} gives other sites the whole URL. Use strict-origin-when-cross-origin.")
_ORIGIN_IN_CLEAR = failed(
    "origin-over-http", -5, "{} names your site over plain HTTP too. Use strict-origin-when-cross-origin."
)

_POLICIES = {
    "no-referrer": _PRIVATE,
    "same-origin": _PRIVATE,
    "strict-origin": _PRIVATE,
    "strict-origin-when-cross-origin": _PRIVATE,
    "origin": _ORIGIN_IN_CLEAR,
    "origin-when-cross-origin": _ORIGIN_IN_CLEAR,
    "no-referrer-when-downgrade": _FULL_URL,
    "unsafe-url": _FULL_URL,
}
# A <meta> may use the names of an early draft.
_META_POLICIES = _POLICIES | {
    "never": _PRIVATE,
    "none": _PRIVATE,
    "default": _DEFAULT,
    "origin-when-crossorigin": _ORIGIN_IN_CLEAR,
    "always": _FULL_URL,
}


def judge_referrer(page: Page) -> Assessment:
    """Judges the last policy that a browser knows, which is the one in force. The markup comes after the header."""
    document = served_document(page)
    metas = document.tree.select('meta[name="referrer" i]') if document else []
    written = [(name, _POLICIES) for name in comma_separated(page.capture.response.headers, "referrer-policy")]
    written += [(attribute(meta, "content"), _META_POLICIES) for meta in metas]
    for name, known in reversed(written):
        if assessment := known.get(name.lower()):
            return assessment.about(name)
    return next((_INVALID.about(name) for name, _ in written if name), _DEFAULT)
