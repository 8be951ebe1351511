"""Writes annotations and a job summary for GitHub Actions. Text from the site stays text in both."""

from collections.abc import Iterator
from html import escape

from sitegauge.checking.formats.text import describe_place, repository_path, shown
from sitegauge.checking.result import CheckResult
from sitegauge.model.finding import FOLDER_URL, Finding
from sitegauge.model.text import counted, shortened, without_ci_commands

MAX_ANNOTATIONS = 10
"""GitHub shows this many errors and this many warnings for a step, and drops the rest."""
MAX_SUMMARY_BYTES = 1024 * 1024
"""GitHub drops a step's whole summary if it is larger."""

_MAX_ROWS = 200
_PLACES_IN_A_ROW = 3
_LONGEST_TEXT = 500
_ROOM_FOR_THE_END = 200


def to_annotations(result: CheckResult) -> str:
    """Returns a workflow command for each of the first errors and warnings."""
    lines = []
    for severity in ("error", "warning"):
        findings = [finding for finding in result.findings if finding.severity == severity]
        lines += [_annotation(finding, result) for finding in findings[:MAX_ANNOTATIONS]]
        if left_out := len(findings[MAX_ANNOTATIONS:]):
            lines.append(f"::notice title=sitegauge::The log lists {counted(left_out, f'more {severity}')}.")
    return "".join(f"{line}\n" for line in lines)


def _annotation(finding: Finding, result: CheckResult) -> str:
    properties = {"title": shown(finding.rule)}
    message = [_cut(f"{finding.url}: {finding.message}"), *_places(finding, result)]
    if place := next((place for place in finding.found_on if place.page in result.files), None):
        properties |= {"file": shown(repository_path(result.files[place.page])), "line": str(place.line or 1)}
    listed = ",".join(
        f"{name}={_command_text(value).replace(':', '%3A').replace(',', '%2C')}" for name, value in properties.items()
    )
    return f"::{finding.severity} {listed}::{'%0A'.join(map(_command_text, message))}"


def _command_text(line: str) -> str:
    return without_ci_commands(line).replace("%", "%25")


def to_summary(result: CheckResult, room: int = MAX_SUMMARY_BYTES) -> str:
    """Returns Markdown of at most `room` bytes, or none if even the totals do not fit.

    The findings are one block of HTML, in which Markdown has no meaning. GitHub makes no link or mention in `<code>`.
    """
    site = "a folder" if result.site.url == FOLDER_URL else _code(result.site.url)
    lines = ["", f"<h3>sitegauge check of {site}</h3>", "", result.summary, ""]
    room -= len("\n".join(lines).encode()) + _ROOM_FOR_THE_END
    if room < 0:
        return ""
    rows = []
    for finding in result.findings[:_MAX_ROWS]:
        row = _row(finding, result)
        if (room := room - len(row.encode()) - 1) < 0:
            break
        rows.append(row)
    if rows:
        lines += ["<table>", "<tr><th>Rule</th><th>Finding</th><th>Where</th></tr>", *rows, "</table>", ""]
    if left_out := len(result.findings) - len(rows):
        lines += [f"The log lists {counted(left_out, 'more finding')}.", ""]
    return "\n".join(lines)


def _row(finding: Finding, result: CheckResult) -> str:
    cells = (
        f"{_code(finding.rule)}<br>{finding.severity}",
        f"{_code(finding.url)}<br>{_code(finding.message)}",
        "<br>".join(map(_code, _places(finding, result))),
    )
    return f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"


def _places(finding: Finding, result: CheckResult) -> Iterator[str]:
    yield from (_cut(f"on {describe_place(place, result.files)}") for place in finding.found_on[:_PLACES_IN_A_ROW])
    if left_out := len(finding.found_on[_PLACES_IN_A_ROW:]):
        yield f"and in {counted(left_out, 'more place')}"


def _code(text: str) -> str:
    return f"<code>{escape(_cut(text))}</code>"


def _cut(text: str) -> str:
    return shortened(shown(text), _LONGEST_TEXT)
