"""Edits that sites are set up with, and the kinds of real change that several sites share."""

import re

from benchmarks.changes.originals import Original
from benchmarks.changes.page import padded
from benchmarks.changes.staging import Real
from benchmarks.findings.front import script
from tests.sites.server import Reply

WEIGHT = "weight|script|image|json|data|inline|markup|html|document|style|font|bytes"
TOTALS = "page weight|total|requests"
LOOKS = "first screen|screenshot|looks"
TEXT = "text|words|content"
ANYTHING = "."


def header(name, value):
    return lambda page: page.headers.update({name: value})


def own_script(kilobytes):
    return lambda page: page.add_script("/app.js", kilobytes)


def own_image(kilobytes):
    return lambda page: page.add_to_end(page.image("/gallery.png", kilobytes))


def own_json(kilobytes):
    def edit(page):
        page.serve("/catalogue.json", Reply(f'["{"." * kilobytes * 1000}"]', type="application/json"))
        page.add_to_head("<script>fetch('/catalogue.json').then(reply => reply.json())</script>")

    return edit


def description(text):
    return lambda page: page.add_to_head(f'<meta name="description" content="{text}">')


def paragraph(text):
    return lambda page: page.add_to_top(f"<p>{text}</p>")


def wordpress(version):
    return lambda page: page.replace(r"(?:(?<=WordPress )|(?<=ver=))6\.\d[\d.]*", version, count=0)


def jquery(version):
    """Debian's jQuery under another version number, which both its address and its code give."""

    def edit(page):
        code = Original("flask").resource("/_static/jquery.js").decode()
        code = code.replace(re.search(r"v(3\.\d+\.\d+)", code)[1], version)
        page.markup = re.sub('<script src="/jquery-[^>]*></script>', "", page.markup)
        page.add_to_end(f'<script src="{page.serve(f"/jquery-{version}.js", script(code))}"></script>')

    return edit


def upgrade(day, name, version, stage):
    return Real(f"{name} to {version}", day, stage, rf"{name}.*{re.escape(version)}(?![.]?\d)")


def removed_header(day, name):
    return Real(f"{name} removed", day, lambda page: page.headers.pop(name), name, also="security|grade")


def reworded(name, day, old, new, key_words):
    """Tells the change only if the line quotes one of `key_words`, since noise may change the same subject."""
    return Real(name, day, lambda page: page.replace(old, new), key_words, also=TEXT if "heading" in name else "")


def defaced_title(day):
    return Real("Defaced title", day, lambda page: page.set_title("Hacked by the Grey Fox crew"), "hacked")


def script_resized(day, old, new, **details):
    def stage(page):
        page.serve("/app.js", script(padded("", new)))

    return Real(f"Own script from {old} to {new} kB", day, stage, "script", new - old, TOTALS, **details)
