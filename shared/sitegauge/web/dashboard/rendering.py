"""Fills the dashboard's templates, which build on those of `reports`, and makes the links between its pages."""

from datetime import date
from functools import cache
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote, urlencode

from sitegauge.model import clock
from sitegauge.model.profile import Profile
from sitegauge.reports import html
from sitegauge.reports.layout import unsaid_subject

_FOLDER = Path(__file__).parent


def render(template: str, /, **context: object) -> str:
    return _TEMPLATES.get_template(template).render(context)


def render_refusal(heading: str, detail: str) -> str:
    return html.self_contained(_TEMPLATES.get_template("refusal.html"), heading=heading, detail=detail)


def compile_templates() -> None:
    """Compiles every template when the server starts, so that no visitor waits for it."""
    for name in _TEMPLATES.list_templates(["html"]):
        _TEMPLATES.get_template(name)


def static_file(name: str) -> str | None:
    return _static_files().get(name)


@cache
def _static_files() -> dict[str, str]:
    paths = (path for folder in (html.FOLDER, _FOLDER) for path in folder.glob("static/[a-z]*.*"))
    return {path.name: path.read_text(encoding="utf-8") for path in paths}


@cache
def static_link(name: str) -> str:
    return link(f"/static/{name}", v=sha256(_static_files()[name].encode()).hexdigest()[:12])


def link(path: str, /, **query: object) -> str:
    """Builds an address, leaving out the parameters that are None or empty."""
    given = urlencode({name: value for name, value in query.items() if value not in (None, "")}, safe="/:")
    return f"{path}?{given}" if given else path


def site_link(key: str, profile: Profile = "desktop", /, **query: object) -> str:
    """Each profile has a path of its own, so that the links within a page need not carry it."""
    return link(f"/{'mobile' if profile == 'mobile' else 'sites'}/{quote(key, safe=':')}", **query)


def technology_link(name: str, /, **query: object) -> str:
    return link(f"/technologies/{quote(name, safe='', errors='replace')}", **query)


def days_after(day: str, days: int) -> str:
    """Returns the day so many days later, stopping at the ends of the calendar."""
    return date.fromordinal(min(max(date.fromisoformat(day).toordinal() + days, 1), date.max.toordinal())).isoformat()


def days_between(first: str, last: str | None = None) -> int:
    """Counts the days from `first` to `last`, or else to today."""
    return (date.fromisoformat(last or clock.today()) - date.fromisoformat(first)).days


_TEMPLATES = html.template_environment(_FOLDER / "templates")
_TEMPLATES.globals.update({make.__name__: make for make in (link, site_link, static_link, technology_link)})
_TEMPLATES.filters.update(days_after=days_after, days_between=days_between, unsaid_subject=unsaid_subject)
