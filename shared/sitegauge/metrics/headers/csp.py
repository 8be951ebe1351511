"""Tests whether the Content Security Policy would stop an injected script."""

from sitegauge.metrics.headers.policy import Policy, enforced_policies
from sitegauge.metrics.headers.score import Assessment, failed, passed
from sitegauge.page.page import Page

_MISSING = failed(
    "missing", -25, "Send a Content-Security-Policy; start from default-src 'self' and add what the page needs."
)
_REPORT_ONLY = failed(
    "report-only", -25, "The policy only reports. Once it is quiet, send it as Content-Security-Policy."
)
_INVALID = failed("invalid", -25, "Browsers find no usable directive in the policy {}; check its spelling.")
_NO_SCRIPT_RULE = failed(
    "scripts-unrestricted", -20, "The policy sets no limit on scripts. Add script-src or default-src."
)
_INLINE_SCRIPTS = failed(
    "inline-scripts", -20, "Injected inline scripts would run. Allow your own by nonce or hash instead."
)
_ANY_SCRIPT = failed(
    "scripts-from-anywhere", -20, "Anyone's scripts may load. Replace *, https: or data: with hosts or a nonce."
)
_EVAL = failed("eval", -10, "Text can run as code through eval(). Set script-src without 'unsafe-eval'.")
_ANY_OBJECT = failed("objects-from-anywhere", -5, "<object> and <embed> may load from anywhere. Add object-src 'none'.")
_INLINE_STYLES = passed(
    "inline-styles", 0, "Scripts are confined. Next, set style-src without 'unsafe-inline', * or data:."
)
_STRICT = passed("strict", 5, "Scripts and styles are confined. default-src 'none' would close the rest.")
_DENY_BY_DEFAULT = passed("deny-by-default", 10, "The policy denies all that it does not list. Keep it so.")


def judge_csp(page: Page) -> Assessment:
    policies, headers = page.view(enforced_policies), page.capture.response.headers
    if not policies:
        if written := headers.first("content-security-policy"):
            return _INVALID.about(written)
        return _REPORT_ONLY if headers.first("content-security-policy-report-only") else _MISSING
    if all(policy.runs_scripts for policy in policies) and (weakness := _script_weakness(policies)):
        return weakness
    if _all_open(policies, "object-src"):
        return _ANY_OBJECT
    if _all_inline(policies, "style-src") or _all_open(policies, "style-src-elem"):
        return _INLINE_STYLES
    return _DENY_BY_DEFAULT if any(policy.denies_by_default for policy in policies) else _STRICT


def _script_weakness(policies: list[Policy]) -> Assessment | None:
    if all(policy.sources("script-src-elem") is None for policy in policies):
        return _NO_SCRIPT_RULE
    if _all_inline(policies, "script-src"):
        return _INLINE_SCRIPTS
    if all(policy.trusts_script_addresses for policy in policies) and _all_open(policies, "script-src-elem"):
        return _ANY_SCRIPT
    return _EVAL if all(policy.allows_keyword("script-src", "'unsafe-eval'") for policy in policies) else None


def _all_inline(policies: list[Policy], directive: str) -> bool:
    """Tells whether inline elements, or inline attributes, get past every policy."""
    return any(all(policy.allows_inline(directive + kind) for policy in policies) for kind in ("-elem", "-attr"))


def _all_open(policies: list[Policy], directive: str) -> bool:
    """Tells whether a stranger's server, or a data: URL, gets past every policy."""
    any_host = all(policy.allows_any_host(directive) for policy in policies)
    return any_host or all(policy.allows_keyword(directive, "data:") for policy in policies)
