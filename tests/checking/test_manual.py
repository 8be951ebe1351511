"""The examples in the manual's pages on checking run as they are written."""

import json
import shlex
from pathlib import Path

import pytest

from tests.sites.pages import html, links
from tests.test_docs import blocks

ITEM = """<link rel=canonical href=/en/item-1><h1>A fine item</h1><script src=/assets/a.js></script>
<link rel=alternate hreflang=en href=/en/item-1><link rel=alternate hreflang=de href=/de/item-1>"""


def save(folder, files):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)


def test_the_rules_file(cli):
    save(".", {"seo.yaml": blocks("docs/check-rules.md", "yaml")[0]})
    pages = {"en/item-1.html": html(ITEM), "de/item-1.html": html(ITEM), "assets/a.js": ";" * 200_001}
    save("dist", {"index.html": links("en/item-1", "cart", "calendar/1"), "cart.html": html(), **pages})
    ran = cli("check", "dist", "--base-url=https://shop.test", "--clean-urls", "--rules=seo.yaml", "--format=json")
    errors = [finding for finding in json.loads(ran.stdout)["findings"] if finding["severity"] == "error"]
    assert [(error["rule"], error["url"].removeprefix("https://shop.test")) for error in errors] == [
        ("canonical", "/de/item-1"),
        ("data-size", "/assets/a.js"),
        ("meta-robots", "/cart"),
        ("robots-txt", "/cart"),
    ]


def test_the_ignore_file(cli):
    save("dist", {"index.html": links("retired"), "legacy/form.html": links("")})
    [ignored] = [block for block in blocks("docs/checks.md", "text") if "http-error" in block]
    save(".", {".spidercrab-ignore": ignored})
    assert "0 errors, 0 warnings, 2 ignored" in cli("check", "dist", "--base-url=https://example.com").stdout


def test_the_baseline_and_the_shape_of_the_output(serve, cli):
    site = serve({"/": links("gone")})
    [commands] = [block for block in blocks("docs/checks.md", "sh") if "--baseline" in block]
    first, second = (shlex.split(line) for line in commands.replace("https://example.com", site.url()).splitlines())
    save(".", {first[-1]: (output := cli(*first[1:-2]).stdout)})
    assert "0 errors, 0 warnings, 1 in the baseline" in cli(*second[1:]).stdout
    shown = json.loads(blocks("docs/checks.md", "json")[0].replace("https://example.com/", site.url()))
    shown["findings"][0]["found_on"][0]["line"] = 2
    assert json.loads(output) == shown | {"pages": 1, "urls": 2}


def test_the_custom_checker(serve, tmp_path):
    site, example = serve({"/": html("<h1>Home</h1>")}), {}
    exec(blocks("docs/check-rules.md", "python")[0].replace("http://localhost:8000", site.url()), example)
    example["test_site"](tmp_path)
    assert ",Home," in (tmp_path / "report.csv").read_text()
    site.routes["/"] = html()
    with pytest.raises(AssertionError, match=r"It has 0 <h1> \(one-heading\)"):
        example["test_site"](tmp_path)
