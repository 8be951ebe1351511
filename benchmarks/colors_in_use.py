"""Compares the colours that `css-colors` calls in use with those that Chromium computes, on Bootstrap pages.

python -m benchmarks.colors_in_use
"""

from playwright.sync_api import sync_playwright

import sitegauge
from benchmarks.harness import npm_packages, print_table
from sitegauge.capture.browser.executable import browser_candidates
from sitegauge.page.color.notation import read_color
from tests.environment import current_settings
from tests.sites.server import Reply, Site

PAGES = {
    "Text": "<div class=container><h1>Title</h1><p class=text-muted>Words and <a href=#>a link</a>, <code>code</code>",
    "Components": """<nav class="navbar bg-dark" data-bs-theme=dark><a class=navbar-brand href=#>Shop</a></nav>
        <button class="btn btn-primary">Buy</button><button class="btn btn-outline-danger">Remove</button>
        <div class="alert alert-warning">Careful</div><span class="badge text-bg-success">New</span>
        <div class=card><div class=card-header>Head</div><div class=card-body><input class=form-control value=a></div>
        </div><ul class=list-group><li class="list-group-item active">One<li class=list-group-item>Two</ul>
        <table class="table table-striped"><tr><td>a<tr class=table-info><td>b</table>""",
}
_COMPUTED = """() => [...document.querySelectorAll("body, body *")].flatMap((element) => {
  const style = getComputedStyle(element);
  const sides = ["Top", "Right", "Bottom", "Left"].filter((side) => style[`border${side}Width`] !== "0px");
  const values = [style.color, style.backgroundColor, style.boxShadow, ...sides.map((s) => style[`border${s}Color`])];
  return values.join(" ").match(/rgba?\\([^)]*\\)/g) ?? [];
})"""


def compare(url, browser):
    colors = sitegauge.scan(url, metrics=["css-colors"]).metrics["css-colors"].value["colors"]
    in_use = {color["hex"] for color in colors if color["in_use"]}
    (page := browser.new_page()).goto(url)
    computed = {read_color(text, dark=False).swatch().hex for text in page.evaluate(_COMPUTED)} - {"#00000000"}
    missed, further = sorted(computed - in_use), sorted(in_use - computed)
    return len(colors), len(in_use), len(computed), " ".join(missed) or "none", " ".join(further) or "none"


if __name__ == "__main__":
    sheet = npm_packages("colors-in-use", "bootstrap@5.3.3") / "node_modules/bootstrap/dist/css/bootstrap.min.css"
    head = "<!doctype html><title>Bootstrap</title><link rel=stylesheet href=/bootstrap.css>"
    routes = {f"/{name}": head + body for name, body in PAGES.items()}
    with (
        Site(routes | {"/bootstrap.css": Reply(sheet.read_bytes(), type="text/css")}) as site,
        sync_playwright() as run,
    ):
        chromium = run.chromium.launch(executable_path=browser_candidates(current_settings().chromium)[0])
        rows = [(name, *compare(site.url(f"/{name}"), chromium)) for name in PAGES]
    print_table(
        ("Page", "Declared", "In use", "Computed", "Computed, but not in use", "In use, but not computed"), *rows
    )
