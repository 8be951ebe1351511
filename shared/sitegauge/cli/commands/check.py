"""`sitegauge check` checks a whole site or a build folder."""

import json
import os
import re
import sys
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from sitegauge.checking.formats.dot import to_dot
from sitegauge.checking.options import CrawlOptions
from sitegauge.checking.report_files import save_report, write_text
from sitegauge.checking.result import CheckResult
from sitegauge.checking.run import check
from sitegauge.cli.check_progress import CheckProgress
from sitegauge.cli.options import format_option
from sitegauge.cli.sign_in import sign_in_options
from sitegauge.model.failure import UsageError

_FILE = click.Path(dir_okay=False, path_type=Path)
_DEFAULTS = CrawlOptions()
_STATUS_RANGE = re.compile(r"([1-9][0-9]{2})(?:(?:-|\.\.=)([1-9][0-9]{2}))?")


class _Header(click.types.StringParamType):
    """A header has spaces in it, so the environment variable has one on each line."""

    envvar_list_splitter = "\n"


@click.command("check")
@click.argument("site", metavar="URL|FOLDER")
@click.option("-d", "--depth", metavar="N", default=-1, help="0 checks the start page alone. By default -1, no limit.")
@click.option("-q", "--quiet", is_flag=True, help="Print only errors and the summary.")
@click.option("-v", "--verbose", count=True, help="Cut no list short. Twice, log each request too.")
@format_option("text", "json", "junit", "sarif")
@click.option("-o", "--dot", type=_FILE, help="Write the link graph, for Graphviz.")
@click.option("--junit", type=_FILE, help="Also write the findings as JUnit XML.")
@click.option("--sarif", type=_FILE, help="Also write the findings as SARIF.")
@click.option("--github/--no-github", default=None, help="Annotations and a job summary. On in GitHub Actions.")
@click.option("--rules", type=_FILE, help="SEO rules, in JSON or YAML.")
@click.option("--report", type=_FILE, help="Write a CSV file with a row for each URL.")
@click.option("--previous", type=_FILE, help="An earlier --report, with which this run must agree.")
@click.option("--baseline", type=_FILE, help="An earlier output of --format json. Only new findings count.")
@click.option("--ignore", type=_FILE, help="In place of .spidercrab-ignore.")
@click.option("--severity", "severities", metavar="RULE=error|warning|off", multiple=True, help="Change a rule.")
@click.option("--strict", is_flag=True, help="Fail on a URL that could not be verified.")
@click.option("--accept", metavar="401,500-504", multiple=True, help="Statuses with which a link counts as working.")
@click.option("--exclude", metavar="GLOB", multiple=True, help="Leave out the URLs that match, such as '*/private/*'.")
@click.option(
    "--header",
    "headers",
    type=_Header(),
    metavar="'NAME: VALUE'",
    multiple=True,
    envvar="SITEGAUGE_HEADER",
    help="Send this header to the site, and to no other host. Also SITEGAUGE_HEADER.",
)
@click.option("--cache", type=_FILE, help="Remember the working links to other sites here.")
@click.option(
    "--cache-hours", metavar="N", type=float, default=_DEFAULTS.cache_hours, show_default=True, help="For this long."
)
@click.option("--external/--no-external", default=True, help="Check links to other sites, as by default, or not.")
@click.option(
    "--concurrency", metavar="N", default=_DEFAULTS.concurrency, show_default=True, help="To the site itself."
)
@click.option(
    "--timeout", metavar="SECONDS", type=float, default=_DEFAULTS.timeout, show_default=True, help="Per request."
)
@click.option("--time-limit", metavar="SECONDS", type=float, help="Stop, and fail, after this long.")
@click.option("--max-urls", metavar="N", default=_DEFAULTS.max_urls, show_default=True, help="Stop, and fail, there.")
@click.option("--ignore-robots", is_flag=True, help="Visit what the site's own robots.txt disallows.")
@click.option("--map", "maps", metavar="URL[=URL]", multiple=True, help="Check a production URL's links on this site.")
@click.option("--base-url", metavar="URL", help="Where the folder is published.")
@click.option("--clean-urls", is_flag=True, help="In a folder, take /about to mean about.html.")
@click.option("--render", is_flag=True, help="Read each page in a browser, after its scripts have run.")
@click.option(
    "--allow-action",
    "allow_actions",
    metavar="PATTERN",
    multiple=True,
    help="When signed in, request the URLs that match, though they look as if they change something.",
)
@sign_in_options
def command(
    site: str,
    depth: int,
    quiet: bool,
    verbose: int,
    format_: str,
    dot: Path | None,
    junit: Path | None,
    sarif: Path | None,
    github: bool | None,
    rules: Path | None,
    report: Path | None,
    previous: Path | None,
    baseline: Path | None,
    ignore: Path | None,
    maps: tuple[str, ...],
    severities: tuple[str, ...],
    accept: tuple[str, ...],
    headers: tuple[str, ...],
    **crawling: Any,
) -> None:
    """Find broken links, and hold a whole site or a build folder to SEO rules."""
    for output in filter(None, (dot, report, junit, sarif, crawling["cache"])):
        _require_writable(output)
    options = CrawlOptions(
        mapped=_pairs(maps),
        severities=_pairs(severities),
        accept=_statuses(accept),
        headers=_headers(headers),
        **crawling,
    )
    options = _fitted_to_the_command_line(options, site)
    verbosity = -1 if quiet and not (verbose and _is_from_file("quiet")) else verbose
    with CheckProgress(verbosity) as progress:
        result = check(
            site, depth, options, rules=rules, previous=previous, baseline=baseline, ignore=ignore, watcher=progress
        )
    click.echo(_formatted(result, format_, verbosity))
    if report and not result.complete and previous and report.exists() and report.samefile(previous):
        click.echo(f"{report} is kept as it was, since this run is incomplete.", err=True)
    elif report:
        save_report(result.report, report)
    if dot:
        write_text(dot, to_dot(result))
    for file, file_format in ((junit, "junit"), (sarif, "sarif")):
        if file:
            write_text(file, _formatted(result, file_format, verbosity) + "\n")
    if os.environ.get("GITHUB_ACTIONS") == "true" if github is None else github:
        from sitegauge.cli.github_actions import report_to_github

        report_to_github(result, to_standard_error=format_ != "text")
    sys.exit(0 if result.ok else 1)


def _pairs(entries: tuple[str, ...]) -> dict[str, str]:
    return dict(entry.partition("=")[::2] for entry in entries)


def _statuses(entries: tuple[str, ...]) -> set[int]:
    statuses: set[int] = set()
    for written in ",".join(entries).replace(",", " ").split():
        match = _STATUS_RANGE.fullmatch(written)
        if not match or not (between := range(int(match[1]), int(match[2] or match[1]) + 1)):
            raise UsageError(f"--accept takes statuses and ranges, such as 401,500-504, and not {written!r}")
        statuses.update(between)
    return statuses


def _headers(lines: tuple[str, ...]) -> dict[str, str]:
    """Splits each line at its colon. Of two headers with one name, the later holds."""
    pairs = (line.partition(":") for line in lines if line.strip())
    return dict({name.strip().lower(): (name.strip(), value.strip()) for name, _, value in pairs}.values())


def _is_from_file(parameter: str) -> bool:
    return click.get_current_context().get_parameter_source(parameter) is ParameterSource.DEFAULT_MAP


def _fitted_to_the_command_line(options: CrawlOptions, site: str) -> CrawlOptions:
    """Drops what sitegauge.toml says about a folder when a URL is checked, and keeps it from directing a token."""
    if "://" in site:
        return options._replace(
            base_url=None if _is_from_file("base_url") else options.base_url,
            clean_urls=options.clean_urls and not _is_from_file("clean_urls"),
        )
    if _is_from_file("base_url") and options.sign_in and options.sign_in.login:
        raise UsageError("With --login, give --base-url on the command line, since that host gets your credentials")
    return options


def _require_writable(path: Path) -> None:
    """Refuses a path that cannot be written before the crawl starts, which may take an hour."""
    nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
    if not os.access(nearest, os.W_OK) or (nearest != path and not nearest.is_dir()):
        raise UsageError(f"{path} cannot be written")


def _formatted(result: CheckResult, format_: str, verbosity: int) -> str:
    match format_:
        case "json":
            return json.dumps(result.to_dict())
        case "junit":
            from sitegauge.checking.formats.junit import to_junit

            return to_junit(result)
        case "sarif":
            from sitegauge.checking.formats.sarif import to_sarif

            return to_sarif(result)

    return result.to_text(verbosity=verbosity, color=sys.stdout.isatty() and not os.environ.get("NO_COLOR"))
