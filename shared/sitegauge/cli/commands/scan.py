"""`sitegauge scan` measures pages."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import click

from sitegauge.cli.options import expectation_options, format_option
from sitegauge.cli.progress import with_progress
from sitegauge.cli.sign_in import sign_in_options
from sitegauge.metrics import metric_names, select_metrics
from sitegauge.model.failure import UsageError
from sitegauge.model.finding import Severity
from sitegauge.model.profile import profile_for
from sitegauge.model.report import Report
from sitegauge.model.settings import Settings
from sitegauge.model.text import without_ci_commands
from sitegauge.scanning.expectations import Expectations
from sitegauge.scanning.exports import find_export
from sitegauge.scanning.scanner import Scanner
from sitegauge.scanning.sign_in import SignIn


@click.command("scan", epilog=f"Metrics: {', '.join(metric_names())}.")
@click.argument("urls", metavar="URL...", nargs=-1, required=True)
@click.option("-m", "--metrics", "names", metavar="NAME,NAME", multiple=True, help="Measure only these.")
@click.option("--no-browser", is_flag=True, help="Measure the page as the server sends it.")
@click.option("--mobile", is_flag=True, help="Load the page as a phone does.")
@click.option("--timeout", metavar="SECONDS", type=float, help="For each URL. By default 30, or 100 with Lighthouse.")
@format_option("text", "json", "html")
@click.option("--export", metavar="NAME", help="Print the colours of all the URLs as design `tokens` or as `svg`.")
@click.option("--screenshot", type=click.Path(dir_okay=False, path_type=Path), help="Write the screenshot, a PNG.")
@click.option("--save", is_flag=True, help="Keep the results in today's history.")
@click.option("--concurrency", metavar="N", type=click.IntRange(1, 64), help="URLs at once.")
@expectation_options
@click.option(
    "--fail-on",
    type=click.Choice(["error", "warning"], case_sensitive=False),
    help="Exit with 1 for a finding this bad.",
)
@sign_in_options
def command(
    urls: tuple[str, ...],
    names: tuple[str, ...],
    no_browser: bool,
    mobile: bool,
    timeout: float | None,
    format_: str,
    export: str | None,
    screenshot: Path | None,
    save: bool,
    concurrency: int | None,
    budgets: tuple[str, ...],
    texts: tuple[str, ...],
    fail_on: Severity | None,
    sign_in: SignIn,
) -> None:
    """Measure pages, each from one load. The URL - stands for a list on standard input."""
    urls = tuple(url for given in urls for url in (_piped_urls() if given == "-" else [given]))
    if screenshot and len(urls) > 1:
        raise UsageError("--screenshot takes one URL")
    if screenshot and (no_browser or not screenshot.parent.is_dir()):
        raise UsageError("--screenshot needs the browser, and a file in a folder that exists")
    profile = profile_for(mobile)
    metrics = select_metrics((*names, "screenshot-colors") if names and screenshot else names, profile)
    for_html: list[Report] = []
    show: Callable[[Report], None] = {"text": _print_text, "json": _print_json, "html": for_html.append}[format_]
    palette = None
    if export:
        from sitegauge.cli.palette_export import PaletteExport

        exported, writer = find_export(metrics, export)
        metrics = metrics if screenshot or save or fail_on else [exported]
        urls = tuple(dict.fromkeys(urls))
        palette = PaletteExport(writer, urls)
        show = palette.tell_problems
    settings = Settings.from_environment()
    scanner = Scanner(
        metrics,
        settings,
        browser=not no_browser,
        timeout=timeout,
        trusts_target=True,
        sign_in=sign_in,
        returns_captures=save,
        expected=Expectations.parse(budgets, texts),
        profile=profile,
    )
    keep = _saver(settings) if save else None
    all_ok = True
    scan = partial(palette.scan, scanner) if palette else scanner.scan
    for report in with_progress(_reports(scanner, scan, urls, concurrency), len(urls), "Scanning"):
        show(report)
        if screenshot and report.screenshot:
            screenshot.write_bytes(report.screenshot)
        if keep:
            keep(report)
        all_ok &= report.passes(fail_on)
    if palette:
        palette.finish()
    if for_html:
        _print_html(for_html)
    sys.exit(0 if all_ok else 1)


def _piped_urls() -> Iterator[str]:
    from sitegauge.tracking.lists.site_list import MAX_LIST_BYTES, UnusableRow, read_site_list

    rows = list(read_site_list(sys.stdin.buffer.read(MAX_LIST_BYTES + 1)))
    if not rows:
        raise UsageError("Standard input holds no URL")
    for row in rows:
        if isinstance(row, UnusableRow):
            raise UsageError(f"Line {row.line} of standard input: {row.problem}")
        yield row.url


def _reports(
    scanner: Scanner, scan: Callable[[str], Report], urls: Sequence[str], concurrency: int | None
) -> Iterator[Report]:
    if len(urls) == 1:
        return map(scan, urls)
    from sitegauge.scanning.concurrency import in_order

    return in_order(scan, urls, concurrency or scanner.default_concurrency)


def _print_json(report: Report) -> None:
    click.echo(json.dumps(report.to_dict()))


def _print_text(report: Report) -> None:
    from sitegauge.cli.scan_report import print_report
    from sitegauge.cli.terminal import console

    print_report(console(), report)


def _print_html(reports: Sequence[Report]) -> None:
    from sitegauge.reports.html import report_file

    page = without_ci_commands(report_file(reports), is_markup=True)
    click.echo(page.encode())  # as the file says, whatever the terminal's encoding


def _saver(settings: Settings) -> Callable[[Report], None]:
    from sitegauge.history.days import History

    return History.open(settings).save_scan
