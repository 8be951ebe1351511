"""Gives findings the severities that the user chose for their rules."""

from collections.abc import Iterable, Mapping

from sitegauge.model.failure import UsageError
from sitegauge.model.finding import Finding
from sitegauge.model.text import suggestion

BUILT_IN_RULES = (
    "http-error",
    "unable-to-retrieve",
    "missing-fragment",
    "wrong-content-type",
    "invalid-url",
    "missing-attribute",
    "empty-attribute",
    "empty-script",
    "unverified",
    "left-alone",
    "soft-404",
    "crawl-trap",
    "missing-title",
    "duplicate-title",
    "bad-canonical",
    "hreflang-no-return",
    "redirect-chain",
    "sitemap-orphan",
    "invalid-sitemap",
    "incomplete-chain",
    "invalid-robots-txt",
    "unused-rule",
    "unused-ignore",
)
"""Every rule in the manual's two tables but `incomplete`. A test holds this list to them."""

_RULES_OF_THE_RULES_FILE = (
    "canonical",
    "content",
    "data-size",
    "hreflang",
    "max-page-count",
    "meta-robots",
    "robots-txt",
    "snapshot",
    "status-code",
)


class Severities:
    """The severity that the user chose for some rules: `error`, `warning` or `off`."""

    def __init__(self, chosen: Mapping[str, str], *, strict: bool = False, any_rule: bool = False) -> None:
        """`strict` makes `unverified` an error. `any_rule` is for custom checkers, whose rules we cannot know."""
        self._chosen = {"unverified": "error"} if strict else {}
        self._chosen |= {rule.strip().lower(): level.strip().lower() for rule, level in chosen.items()}
        known = (*BUILT_IN_RULES, *_RULES_OF_THE_RULES_FILE)
        for rule, level in self._chosen.items():
            if rule == "incomplete":
                raise UsageError("--severity cannot change `incomplete`: a check that did not finish always fails")
            if level not in ("error", "warning", "off"):
                raise UsageError(f"--severity takes RULE=error, RULE=warning or RULE=off, and not {rule}={level}")
            if rule not in known and not any_rule:
                raise UsageError(f"--severity: there is no rule {rule!r}{suggestion(rule, known)}")

    def apply(self, findings: Iterable[Finding]) -> list[Finding]:
        """Returns the findings whose rules are not off, errors first."""
        kept = []
        for finding in findings:
            match self._chosen.get(finding.rule.lower()):
                case None:
                    kept.append(finding)
                case "error":
                    kept.append(finding._replace(severity="error"))
                case "warning":
                    kept.append(finding._replace(severity="warning"))
        return sorted(kept, key=lambda finding: finding.severity != "error")
