"""Renders reports as HTML. The dashboard adds its own templates to the ones here."""

from base64 import b64encode
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup

from sitegauge.model.advisories import ADVISORY_RULES
from sitegauge.model.report import Report
from sitegauge.model.shapes import format_amount
from sitegauge.model.text import counted, printable
from sitegauge.model.version import __version__
from sitegauge.page.urls import is_web_url
from sitegauge.reports.advice import advice_for
from sitegauge.reports.drawing import bars, column_kinds, is_colors, stripes
from sitegauge.reports.layout import lay_out, metric_title, most_used

FOLDER = Path(__file__).parent


def report_file(reports: Sequence[Report]) -> str:
    """Returns one HTML file that loads nothing and runs no script. Its own security policy holds it to that."""
    return self_contained(_TEMPLATES.get_template("file.html"), reports=list(map(lay_out, reports)))


def self_contained(template: Template, sheets: Sequence[str] = ("base.css", "report.css"), /, **context: object) -> str:
    """Fills a template that extends `self_contained.html`, which holds the style sheets itself."""
    style = "".join((FOLDER / "static" / name).read_text(encoding="utf-8") for name in sheets)
    digest = b64encode(sha256(style.encode()).digest()).decode()
    return template.render(context, style=Markup(style), style_digest=digest)


def template_environment(*folders: Path) -> Environment:
    """Serves the templates of reports and those in `folders`. Whatever they print is escaped as text."""
    environment = Environment(
        loader=FileSystemLoader([FOLDER / "templates", FOLDER / "static", *folders]),
        autoescape=True,
        finalize=_as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    filters = (bars, column_kinds, counted, is_colors, long_day, metric_title, most_used, png_url, short_day, stripes)
    environment.filters.update({each.__name__: each for each in filters}, advice_for=advice_for, amount=format_amount)
    environment.filters.update(with_link=with_link)
    environment.globals.update(version=__version__)
    return environment


@lru_cache(1024)  # every chart of a site names the same days
def long_day(day: str) -> str:
    return f"{short_day(day)} {day[:4]}"


def short_day(day: str) -> str:
    return f"{date.fromisoformat(day):%d %b}".lstrip("0")


def with_link(advice: str, rule: str) -> str:
    """Makes a link of the address at the end of an advisory's advice. Other rules may quote a site, and get none."""
    text, _, address = advice.rpartition(" ")
    if rule not in ADVISORY_RULES or not is_web_url(address):
        return advice
    return Markup('{0} <a href="{1}" rel="noreferrer">{1}</a>').format(printable(text), address)


def png_url(png: bytes | None) -> str | None:
    return f"data:image/png;base64,{b64encode(png).decode()}" if png else None


def _as_text(value: object) -> object:
    """Replaces control characters and those that reorder a line, which HTML escaping lets through."""
    if isinstance(value, str) and not isinstance(value, Markup) and not value.isprintable():
        return printable(value)
    return value


_TEMPLATES = template_environment()
