"""The manual's examples run, its links lead somewhere, and its commands and options exist."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys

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


def test_every_metric_and_error_code_is_described():
    manual = "".join(page.read_text() for page in PAGES)
    assert [name for name in (*metric_names(), *ErrorCode) if f"`{name}`" not in manual] == []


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


def test_a_new_metric_takes_one_file(serve, tmp_path):
    shutil.copytree(ROOT / "shared", tmp_path / "shared")
    (tmp_path / "shared/sitegauge/metrics/images.py").write_text(blocks("docs/architecture.md", "python")[0])
    url = serve({"/": "<img><img alt=Logo>"}).url()

    def run(*words):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "shared")}
        return subprocess.check_output([sys.executable, *words], env=environment, text=True)

    assert "Without alt 1" in run("-m", "sitegauge", "scan", url, "--no-browser", "--save")
    stored = json.loads(run("-m", "sitegauge", "history", url, "--format", "json"))
    assert stored["metrics"]["images"]["value"] == {"without_alt": 1}
    assert "ImagesValue" in run("-c", "from tests.environment import create_app; print(create_app().openapi())")
