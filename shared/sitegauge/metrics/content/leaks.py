"""Finds the warnings and stack traces that a server printed into a page, and tells them from those that it quotes."""

import html
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from sitegauge.metrics.content.value import LeakedError, quote
from sitegauge.page.document import Document, Element, attribute, spaced_text
from sitegauge.page.page import Page
from sitegauge.page.visible_text import text_of, visible_text


class _Format(NamedTuple):
    platform: str
    marks: tuple[str, ...]
    """Every such error has one of these texts. The pattern is tried only near them, which keeps large pages cheap."""
    pattern: str
    """Its group `name` is the file or the exception. Without a group `text`, the whole match is the error's text."""
    reach: int = 800
    """How many characters after its mark the error may end."""


_PHP_LEVEL = "(?:Warning|Notice|Deprecated|Strict Standards|(?:Recoverable f|Catchable f|F)atal error|Parse error)"
# PHP runs a file of any name. Code from `eval` is told by the file that ran it, and a fault at start-up has no file.
_PHP_FILE = r"(?P<name>(?:/|[A-Z]:\\|phar:).{1,300}?\.\w{2,8}|\S{1,300}?\.php|Unknown)(?:\(\d+\) : eval\(\)'d code)?"
_EXCEPTION = r"\b(?P<name>[\w.$]{0,120}(?:Exception|Error))\b"

_PHP = _Format(
    "PHP",
    (" on line ", "Stack trace:", "(line "),
    rf"{_PHP_LEVEL} ?: .{{1,600}}? (?:in {_PHP_FILE}(?: on line |:)\d+|\(line \d+ of \S+\))",
)
_FORMATS = (
    _PHP,
    _Format("PHP", ("A PHP Error was",), r"A PHP Error was encountered\sSeverity: .{1,40}\sMessage: .{1,200}"),
    _Format(
        "Python",
        ("Traceback (most recent call last)",),
        r'Traceback \(most recent call last\):\sFile "[^"<]{1,300}", line \d+'
        r"(?:[\s\S]{0,6000}?\s(?P<text>(?P<name>[\w.]{0,80}(?:Error|Exception|Exist|NotFound)): .{0,200}))?",
        reach=7000,
    ),
    _Format("Ruby", (".rb:", ".erb:"), r"(?<!\S)(?P<name>\S{1,200}\.e?rb):\d+:in [`'].{1,200}"),
    _Format("Java", (".java:",), rf"{_EXCEPTION}(?:: .{{0,400}}?)?\s(?:at )?[\w.$/<>]{{1,200}}\(\w+\.java:\d+\)"),
    _Format(
        ".NET", ("Exception: ", "Exception (0x"), rf"{_EXCEPTION}.{{0,400}}?\sat (?:[\w`<>]+\.)+[\w`<>]+\((?!\w+\.)"
    ),
    _Format(
        "Node.js",
        ("js:", ".ts:"),
        rf"{_EXCEPTION}.{{0,400}}?\sat (?:.{{1,100}}? \()?(?:file://|[A-Z]:)?[/\\]\S{{1,300}}\.(?:[cm]?js|ts):\d+:\d+",
    ),
    _Format(
        "Perl",
        (".pl line ", ".pm line ", ".cgi line "),
        r"(?m)^.{1,300}? at (?P<name>\S{1,200}\.(?:pl|pm|cgi)) line \d+[.,]",
    ),
    _Format("ASP", (" error '8",), r"(?:Microsoft|ADODB)[\w .]{1,60} error '8[0-9a-f]{7}'\s.{1,200}"),
    _Format(
        "Database",
        ("WordPress database error", "SQLSTATE[", "your SQL syntax", "Query failed: ", "ORA-", "psycopg", "sqlite3."),
        r"(?:WordPress database error:? \[|SQLSTATE\[\w{5}\]:? |You have an error in your SQL syntax; check the manual"
        r"|Query failed: ERROR: |\bORA-\d{5}: |\b(?:psycopg2?(?:\.errors)?\.[A-Z]\w+|sqlite3\.\w+Error): ).{1,200}",
    ),
    _Format(
        "Template",
        ("Liquid ", "FreeMarker template", "jinja2.", "Twig\\Error", "Smarty error", "[an error occurred"),
        r"(?:Liquid (?:syntax )?error(?: \(.{1,100}?\))?: |FreeMarker template error[ :]|jinja2\.exceptions\.\w+: "
        r"|Twig\\Error\\\w+: |Smarty error: ).{1,200}|\[an error occurred while processing this directive\]",
    ),
)

# PHP's own markup. A page that quotes it has to escape it, so it counts even inside a tag or a script.
_PHP_MARKUP = re.compile(rf"<br />\r?\n<b>{_PHP_LEVEL}</b>:  [^<]{{1,3000}} in <b>[^<]{{1,300}}</b> on line <b>\d+</b>")
# Bare line breaks do not show in HTML, so an author would not leave an error like this, but a program does.
_AS_PRINTED = re.compile(rb' on line \d+\r?\n|\(most recent call last\):\r?\n  File (?:"|&quot;|&#34;)/')
_ERROR_BOXES = ".wpdberror, .xdebug-error"

_CODE = (
    "pre, code, samp, kbd, tt, xmp, textarea, blockquote, q, cite, a, option, [style*=pre-wrap], [class*=pre-wrap], "
    ":is(div, table, span, p):is([class*=code i], [class*=highlight], [class*=quote], [class*=example], .literal)"
)
_WRITING = (
    "article, dl, h1, h2, h3, h4, [itemprop=text], [role=main].body, :is(div, section, li, td, p):is([class*=comment], "
    "[class*=post], [class*=answer], [class*=forum], [class*=topic], [class*=entry], [class*=markdown], .prose, "
    "[class*=excerpt], [class*=snippet], .bbWrapper, .section, .sect1, .refsect1)"
)
_INTRODUCTION = re.compile(r"""(?:(?:\S+ ){3}\S+[:：]\s|["'“„«‘] ?|(?:\S+ ){3}[^\s.!?]*[a-z,] )\Z""")
_OPENS_WITH_AN_ERROR = re.compile(rf"\s*(?:Traceback \(most|{_PHP_LEVEL}: |[\w.$]{{0,120}}(?:Exception|Error)\b)")
_CHANGING_PART = re.compile(r"[0-9a-f]{8,}|\d{3,}")

_MAX_MARKS = 50
_BEFORE_A_MARK = 1000


def leaked_errors(page: Page) -> list[LeakedError]:
    """Returns the first error of each name."""
    found: dict[str, LeakedError] = {}
    for leak in _all_leaks(page):
        found.setdefault(leak["name"], leak)
    return list(found.values())


def _all_leaks(page: Page) -> Iterator[LeakedError]:
    source, document = page.capture.response.body, page.document
    for mark in islice(re.finditer(rb"</b> on line <b>\d+</b>", source), _MAX_MARKS):
        nearby = source[max(0, mark.start() - 3500) : mark.end()].decode(errors="replace")
        for markup in _PHP_MARKUP.findall(nearby)[-1:]:
            yield from _errors_in(" ".join(html.unescape(re.sub("<[^>]*>", "", markup)).split()), (_PHP,))
    text = page.view(visible_text)
    if not (formats := tuple(each for each in _FORMATS if any(_matches(each, text)))):
        return
    for box in document.select(_ERROR_BOXES)[:_MAX_MARKS]:
        yield from _errors_in(" ".join(spaced_text(box)[:2000].split()), formats)
    yield from _errors_in(text_of(document, _quoting_elements(document, source)), formats)


def _quoting_elements(document: Document, source: bytes) -> frozenset[Element]:
    writing = frozenset(document.select(_WRITING))
    code = frozenset(element for element in document.select(_CODE) if not _is_dump(element, writing))
    in_code = any(_AS_PRINTED.search(element.text.encode(errors="replace") + b"\n") for element in code)
    return code if _AS_PRINTED.search(source) and not in_code else code | writing


def _is_dump(element: Element, writing: frozenset[Element]) -> bool:
    """Tells whether this is the bare `<pre>` in which programs print an error, with no prose that leads up to it."""
    if element.tag != "pre" or attribute(element, "class") or not _OPENS_WITH_AN_ERROR.match(element.text):
        return False
    previous = next((node for node in element.previous_siblings if node.text.strip()), None)
    is_introduced = previous is not None and (not isinstance(previous, Element) or previous.tag in ("p", "pre"))
    return not is_introduced and writing.isdisjoint(element.ancestors)


def _errors_in(text: str, formats: tuple[_Format, ...]) -> Iterator[LeakedError]:
    for each in formats:
        for match in _matches(each, text):
            if _INTRODUCTION.search(text[max(0, match.start() - 100) : match.start()]):
                continue
            groups = match.groupdict()
            name = _CHANGING_PART.sub("*", re.split(r"[/\\]", groups.get("name") or "")[-1])
            yield {
                "name": f"{each.platform}: {quote(name)}" if name else each.platform,
                "text": quote(groups.get("text") or match[0]),
            }


def _matches(error_format: _Format, text: str) -> Iterator[re.Match[str]]:
    for mark in error_format.marks:
        position = done = 0
        for _ in range(_MAX_MARKS):
            if (position := text.find(mark, position)) < 0:
                break
            start = max(done, position - _BEFORE_A_MARK)
            if match := re.compile(error_format.pattern).search(text, start, position + error_format.reach):
                yield match
                position = done = match.end()
            else:  # the marks that follow closely were covered too
                position += error_format.reach // 2
