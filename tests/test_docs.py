"""The manual's examples run, its links lead somewhere, and its commands and options exist."""

import re
import shlex

import click
import pytest

from sitegauge.cli import main
from sitegauge.crawling.config import read_config
from sitegauge.crawling.tables import read_starts
from sitegauge.metrics import metric_names
from sitegauge.model.failure import ErrorCode
from tests.cloud import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / name).read_text(), re.S | re.M)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@each_page
def test_commands_and_options(page):
    for line in re.findall(r"^sitegauge (.*)", "".join(blocks(page, "(?:sh)?")), re.M):
        command, words = main, shlex.split(line, comments=True)
        while isinstance(command, click.Group):
            command = command.get_command(click.Context(command), words.pop(0))
            assert command, line
        known = {name for option in command.params for name in (*option.opts, *option.secondary_opts)}
        assert {word for word in words if re.fullmatch(r"--?[a-z-]+", word) and word != "-"} <= known, line


@pytest.mark.parametrize("name", metric_names())
def test_every_metric_has_a_row_or_heading_of_its_own(name):
    assert is_documented(name)


def test_a_mention_does_not_document_a_metric():
    assert "`/openapi.json`" in (ROOT / "docs/metrics.md").read_text()
    assert not is_documented("/openapi.json")


def is_documented(metric):
    own_line = rf"^(#+ `?{metric}`?$|\| \[?`{metric}`)"
    return re.search(own_line, (ROOT / "docs/metrics.md").read_text(), re.M)


def test_every_error_code_is_described():
    manual = "".join(page.read_text() for page in PAGES)
    assert [code for code in ErrorCode if f"`{code}`" not in manual] == []


def test_the_python_example(serve, capsys):
    url = serve({"/": "<p>"}).url()
    exec(blocks("docs/scan.md", "python")[0].replace("example.com", url))
    assert capsys.readouterr().out.split() == ["1", "True", url]


def test_the_crawl_files(tmp_path):
    (tmp_path / "config.json").write_text(blocks("docs/crawl.md", "json")[0])
    (tmp_path / "search_config.csv").write_text(blocks("docs/crawl.md", "csv")[0])
    starts = read_starts(read_config(tmp_path / "config.json").starts)
    assert [start.target.url for start in starts] == [
        "https://example.com/",
        "http://localhost:3000/orders?status=open",
    ]
