"""Holds a stored day to the budgets and expected texts that its site had on that day."""

from collections.abc import Callable, Iterator, Mapping

from sitegauge.capture.serialization import LostCaptureError
from sitegauge.model.capture import StoredCapture
from sitegauge.model.finding import Finding
from sitegauge.model.report import BUDGET, MISSING_TEXT
from sitegauge.model.stored.record import Record
from sitegauge.page.page import Page
from sitegauge.page.visible_text import visible_text
from sitegauge.scanning.budgets import Budget
from sitegauge.scanning.expectations import Expectations, judge_budget, judge_texts

Open = Mapping[tuple[str, str], Finding]
ReadCapture = Callable[[str], StoredCapture]


def judge_records(
    expected: Expectations, records: Mapping[str, Record], read: ReadCapture, *, lasting: Open, as_filed: Open
) -> list[Finding]:
    """Returns the findings of both rules that hold after a day. A day that did not show the site gives no records.

    Where the day cannot tell, what is `lasting` from before stays. If its capture is gone, it keeps its findings
    `as_filed`. A finding whose limit was removed is left out, and so closes.
    """
    budgets = (_judge_budget(budget, records.get(budget.key.metric), lasting) for budget in expected.budgets)
    return [*filter(None, budgets), *_judge_texts(expected.texts, records.get("page"), read, lasting, as_filed)]


def _judge_budget(budget: Budget, record: Record | None, lasting: Open) -> Finding | None:
    before = lasting.get((BUDGET, budget.key.name))
    if record is None:  # Lighthouse, for one, is stored later than the scan.
        return before
    found = judge_budget(budget, record.url, record.outcome, record.summary)
    return _unchecked(found, before) if found and record.outcome.status != "ok" else found


def _judge_texts(
    texts: tuple[str, ...], record: Record | None, read: ReadCapture, lasting: Open, as_filed: Open
) -> Iterator[Finding]:
    if texts and record and record.outcome.status != "ok":
        yield from (_unchecked(found, lasting.get(found.key)) for found in judge_texts(texts, record.url, None))
    elif texts and record and (shown := _stored_text(record, read)) is not None:
        yield from judge_texts(texts, record.url, shown)
    else:
        known = as_filed if record else lasting
        yield from (known[MISSING_TEXT, text] for text in texts if (MISSING_TEXT, text) in known)


def _unchecked(found: Finding, before: Finding | None) -> Finding:
    """A bot challenge or a crash of our browser is no error of the site, but the user must hear that it hid a limit."""
    return before or found._replace(severity="warning")


def _stored_text(record: Record, read: ReadCapture) -> str | None:
    try:
        return visible_text(Page(read(record.capture).capture)) if record.capture else None
    except LostCaptureError:
        return None
