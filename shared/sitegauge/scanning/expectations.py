"""The user's own limits on a page, which are budgets and expected texts, and the findings that they give."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from sitegauge.metrics import find_metric
from sitegauge.model.failure import UsageError
from sitegauge.model.finding import Finding
from sitegauge.model.report import BUDGET, MISSING_TEXT, Outcome, Report
from sitegauge.scanning.budgets import Budget, split_budgets

MAX_TEXTS = 20
MAX_TEXT_LENGTH = 200

Budgets = Mapping[str, str | float] | Iterable[str] | str
"""Limits by key number, or texts of the form NUMBER=LIMIT."""

# A content management system turns typed quotes and dashes into typographic ones. Turkish has two small i's.
_LOOK_ALIKES = str.maketrans("‘’‚ʼ“”„‐‑‒–—−ı", "''''\"\"\"------i", "\u0307\ufe0e\ufe0f")


@dataclass(frozen=True, slots=True)
class Expectations:
    """What a user demands of a page."""

    budgets: tuple[Budget, ...] = ()
    texts: tuple[str, ...] = ()

    @classmethod
    def parse(cls, budgets: Budgets = (), texts: Iterable[str] | str = ()) -> Self:
        return cls(parse_budgets(budgets), parse_texts(texts))

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        """Reads the fields of a stored entry. One from before there were expectations has neither."""
        budgets, texts = fields.get("budgets"), fields.get("expect", ())
        return cls(parse_budgets(budgets) if budgets else (), tuple(texts))

    def to_dict(self) -> dict[str, Any]:
        return {"budgets": {budget.key.name: budget.written for budget in self.budgets}, "expect": list(self.texts)}

    def __bool__(self) -> bool:
        return bool(self.budgets or self.texts)

    def metrics_needed(self) -> set[str]:
        """Names the metrics that a scan must run. `page` brings the document, which holds the text."""
        return {budget.key.metric for budget in self.budgets} | ({"page"} if self.texts else set())

    def require_measurable(self, *, browser: bool, lighthouse: bool = True) -> None:
        """Refuses a budget that a load of this kind could never measure."""
        for budget in self.budgets:
            metric = find_metric(budget.key.metric)
            if metric.has_own_load and not lighthouse:
                raise UsageError(f"The budget {budget} needs Lighthouse, which is switched off")
            if metric.needs_browser and not browser and not metric.has_own_load:
                raise UsageError(f"The budget {budget} needs the browser, which is switched off")


@dataclass(frozen=True, slots=True)
class Revision:
    """A change to a site's expectations. What it neither names nor clears stays."""

    added: Expectations = Expectations()
    clears_budgets: bool = False
    clears_texts: bool = False

    @classmethod
    def replacing(cls, budgets: Budgets | None, texts: Iterable[str] | None) -> Self:
        """Makes a revision that replaces all budgets or all texts. None leaves them as they are."""
        return cls(Expectations.parse(budgets or (), texts or ()), budgets is not None, texts is not None)

    def applied_to(self, before: Expectations) -> Expectations:
        if not (self.added or self.clears_budgets or self.clears_texts):
            return before
        budgets = (*(() if self.clears_budgets else before.budgets), *self.added.budgets)
        texts = (*(() if self.clears_texts else before.texts), *self.added.texts)
        return Expectations.parse({budget.key.name: budget.written for budget in budgets}, texts)


def parse_budgets(budgets: Budgets) -> tuple[Budget, ...]:
    """Returns the budgets in the order of the key numbers, and refuses two different ones for one number."""
    given = [budgets] if isinstance(budgets, str) else budgets
    pairs = given.items() if isinstance(given, Mapping) else (pair for text in given for pair in split_budgets(text))
    by_name: dict[str, Budget] = {}
    for budget in (Budget.parse(*pair) for pair in pairs):
        if (first := by_name.setdefault(budget.key.name, budget)).limit != budget.limit:
            raise UsageError(f"{first} and {budget} are budgets for the same number. Give one")
    return tuple(sorted(by_name.values(), key=lambda budget: budget.key.position))


def parse_texts(texts: Iterable[str] | str) -> tuple[str, ...]:
    """Returns the expected texts with single spaces, and each only once."""
    distinct: dict[str, str] = {}
    for given in [texts] if isinstance(texts, str) else texts:
        text = " ".join(given.split())
        if len(text) > MAX_TEXT_LENGTH:
            raise UsageError(f"The expected text {text[:40]!r}… is longer than {MAX_TEXT_LENGTH} characters")
        if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
            raise UsageError(f"The expected text {text[:40]!r} holds a control character, or is not valid Unicode")
        if not comparable(text):
            raise UsageError("An expected text is empty, so every page would have it")
        distinct.setdefault(comparable(text), text)
        if len(distinct) > MAX_TEXTS:
            raise UsageError(f"A page can have at most {MAX_TEXTS} expected texts")
    return tuple(distinct.values())


def comparable(text: str) -> str:
    """Drops what a reader would not call a difference: white space, letter case, Unicode forms and invisible marks."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold()).translate(_LOOK_ALIKES)
    unseen = (each for each in set(folded) if each.isspace() or unicodedata.category(each) == "Cf")
    return folded.translate(dict.fromkeys(map(ord, unseen)))


def judge_scan(expected: Expectations, report: Report, shown: str | None, *, shows_the_site: bool) -> list[Finding]:
    """Holds a scan to the expectations. An error page is light and fast, so its figures keep no budget."""
    findings = judge_texts(expected.texts, report.url, shown)
    for budget in expected.budgets:
        metric = find_metric(budget.key.metric)
        outcome = report.metrics[metric.name].of_the_site()
        if outcome.status == "ok" and not shows_the_site:
            outcome = Outcome("skipped", outcome.version, reason="The load did not show the site's own page")
        summary = metric.summarize(outcome.value) if outcome.status == "ok" else {}
        findings += filter(None, [judge_budget(budget, report.url, outcome, summary)])
    return findings


def judge_budget(budget: Budget, url: str, outcome: Outcome, summary: Mapping[str, Any]) -> Finding | None:
    """Returns None only if the figure was measured in full, and keeps to the budget."""
    amount, name = summary.get(budget.key.entry), budget.key.name
    if outcome.status != "ok" or amount is None:
        cause = outcome.error.message if outcome.error else outcome.reason or "The load gave no such figure"
        advice = "Remove the cause, or remove the budget if this page has no such figure."
        return Finding(BUDGET, url, f"The budget {budget} could not be checked. {cause}", advice=advice, name=name)
    if not budget.allows(amount):
        section = find_metric(budget.key.metric).title
        advice = f"Look for the cause under “{section}” in the report, or change the budget if this is as you want it."
        return Finding(BUDGET, url, budget.compared_with(amount), advice=advice, name=name)
    if outcome.is_partial:
        message = f"{budget.compared_with(amount)}, but the load was incomplete: {outcome.incomplete[0]}"
        return Finding(
            BUDGET, url, message, "warning", advice="Mend what the load missed, so that it counts.", name=name
        )
    return None


def judge_texts(texts: Iterable[str], url: str, shown: str | None) -> list[Finding]:
    """Returns a finding for each text that the page lacks. `shown` is its visible text, or None if there is no page."""
    page_text = comparable(shown or "")
    message = "There was no page in which to look for “{}”" if shown is None else "The page does not show “{}”"
    advice = "Look at the page, and restore the text or change what you expect."
    return [
        Finding(MISSING_TEXT, url, message.format(text), advice=advice, name=text)
        for text in texts
        if comparable(text) not in page_text
    ]
