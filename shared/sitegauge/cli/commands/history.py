"""`sitegauge history` shows the stored days of one site."""

from collections.abc import Iterable, Iterator
from itertools import chain

import click

from sitegauge.cli.export import print_csv, print_json_lines
from sitegauge.cli.options import day_option, format_option
from sitegauge.history.days import History, in_report_order
from sitegauge.history.findings.site_calendar import FindingCalendar
from sitegauge.metrics import key_numbers
from sitegauge.model.profile import HistoryKey, profile_for
from sitegauge.model.settings import Settings
from sitegauge.model.shapes import format_amount
from sitegauge.model.stored.record import Day
from sitegauge.model.target import Target
from sitegauge.reports.tables import Table


@click.command("history")
@click.argument("site")
@click.option("--mobile", is_flag=True, help="Show the days as a phone saw them.")
@format_option("text", "json", "csv")
@day_option("--since", "The first day to show.")
@day_option("--until", "The last day to show.")
def command(site: str, mobile: bool, format_: str, since: str | None, until: str | None) -> None:
    """Show a site's stored days, oldest first."""
    history = History.open(Settings.from_environment())
    stored = history.days(site, since, until, profile_for(mobile))
    if (first := next(stored, None)) is None:
        device, option = (" on a phone", " --mobile") if mobile else ("", "")
        advice = f"`sitegauge scan{option} --save` keeps a scan."
        click.echo(f"Nothing is stored for {Target.parse(site).key}{device}. {advice}", err=True)
        return
    days = chain([first], stored)
    calendar = history.calendar(first.site)
    if format_ == "json":
        findings = history.findings_since(first.site, first.date)
        print_json_lines(history.report(day, findings) for day in days)
    elif format_ == "csv":
        print_csv(_summaries(map(calendar.of_the_site, days), calendar))
    else:
        _print_table(map(calendar.of_the_site, days), calendar)


def _summaries(days: Iterable[Day], calendar: FindingCalendar) -> Table:
    rows = [dict(_cells(day, calendar)) for day in days]
    columns = list(dict.fromkeys(chain(*rows)))
    return Table(columns, ([row.get(column) for column in columns] for row in rows))


def _cells(day: Day, calendar: FindingCalendar) -> Iterator[tuple[str, object]]:
    yield from (("site", HistoryKey.parse(day.site).site), ("date", day.date))
    for metric in in_report_order(day):
        record = day.records[metric]
        yield metric, record.outcome.error.code if record.outcome.error else record.outcome.status
        yield from ((f"{metric}.{name}", entry) for name, entry in sorted(record.summary.items()))
    if wrong_page := calendar.wrong_page_on(day.date):
        yield "wrong_page", wrong_page.finding.rule


def _print_table(days: Iterable[Day], calendar: FindingCalendar) -> None:
    from sitegauge.cli.terminal import Styled, console, table

    keys = sorted((key for key in key_numbers() if key.history_column), key=lambda key: key.history_column or 0)
    rows: list[list[str | Styled]] = []
    for day in days:
        numbers = []
        for key in keys:
            amount = day.records[key.metric].summary.get(key.entry) if key.metric in day.records else None
            numbers.append("–" if amount is None else format_amount(amount, key.unit))
        outcomes = [record.outcome for record in day.records.values()]
        codes = sorted({outcome.error.code for outcome in outcomes if outcome.error})
        notes = [*codes, "incomplete"] if any(outcome.is_partial for outcome in outcomes) else codes
        if wrong_page := calendar.wrong_page_on(day.date):
            notes = [f"wrong page ({wrong_page.finding.rule})", *notes]
        measured = f"{sum(outcome.status == 'ok' for outcome in outcomes)} of {len(outcomes)}"
        rows.append([day.date, measured, *numbers, Styled(", ".join(notes), "red")])
    console().print(table(["Date", "Metrics", *(key.label for key in keys), "Failures"], rows))
