"""JUnit, SARIF, and what GitHub Actions gets."""

import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

import sitegauge
from sitegauge.checking.formats import sarif
from sitegauge.checking.formats.github import to_summary
from tests.cloud import ROOT
from tests.sites.pages import html, links

ON_GITHUB = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": "summary.md"}


@pytest.fixture
def folder():
    Path("dist").mkdir()
    Path("dist/index.html").write_text(links("gone"))
    return Path("dist")


def sarif_results(text):
    [run] = json.loads(text)["runs"]
    return [
        (result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], result["message"]["text"])
        for result in run["results"]
    ]


def test_one_run_gives_text_junit_and_sarif(folder, cli):
    (folder / "notes.md").write_text("[a](gone)")
    ran = cli("check", folder.absolute(), "--junit", "out/junit.xml", "--sarif", "out/links.sarif")
    assert ran.stdout.endswith("1 error, 0 warnings. 1 Markdown file was not checked.\n")
    assert "::" not in ran.output
    assert ElementTree.parse("out/junit.xml").find(".//failure").text.startswith("It answers 404 Not Found\non ")
    assert sarif_results(Path("out/links.sarif").read_text()) == [
        ("dist/index.html", "/gone: It answers 404 Not Found")
    ]


def test_sarif_of_a_live_site_has_relative_uris_and_few_places(serve, monkeypatch):
    site = serve({"/": links(*(f"p{number}" for number in range(12))), "*": lambda _: links("/a", "/b")})
    site.routes |= {"/a": None, "/b": None}
    result = sitegauge.check(site.url(), options=sitegauge.CrawlOptions(severities={"soft-404": "off"}))
    results = sarif_results(sarif.to_sarif(result))
    assert len(results) == 20
    assert results[0][0] == f"127.0.0.1%3A{site.port}/p0"
    assert results[0][1].endswith("(in 12 places, of which 2 are not listed)")
    monkeypatch.setattr(sarif, "MAX_RESULTS", 3)
    assert [text.split(": ")[0] for _, text in sarif_results(sarif.to_sarif(result))] == [
        site.url("/a"),
        site.url("/b"),
    ]
    monkeypatch.setattr(sarif, "MAX_RESULTS", 1)
    assert "leaves out 1 finding" in sarif.to_sarif(result)


def test_annotations_stay_within_the_limit_and_out_of_json(folder, cli):
    (folder / "index.html").write_text(links(*(f"gone{number:02}" for number in range(12))))
    ran = cli("check", folder, "--format", "json", env=ON_GITHUB)
    assert len(json.loads(ran.stdout)["findings"]) == Path("summary.md").read_text().count("<tr><td>") == 12
    first, *others, notice = ran.stderr.splitlines()
    assert first == (
        "::error title=http-error,file=dist/index.html,line=2::/gone00: It answers 404 Not Found%0Aon dist/index.html:2"
    )
    assert (len(others), notice) == (9, "::notice title=sitegauge::The log lists 2 more errors.")
    assert "::" not in cli("check", folder, "--no-github", env=ON_GITHUB).output


def test_site_text_stays_text(folder, cli):
    text = "http://[&#10;::stop-commands::x%0A ##[error] </code></table>&#10;&#10;![i](x) <img src=x> `a` | @someone"
    (folder / "index.html").write_text(html())
    (folder / "a,line=9::\n::error::.html").write_text(links(text))
    output = cli("check", folder, env=ON_GITHUB).stdout
    [command] = [line for line in output.splitlines() if line.lstrip().startswith("::")]
    assert command.startswith("::error title=invalid-url,file=dist/a%2Cline=9%3A%3A %3A%3Aerror%3A%3A.html,line=2::")
    assert "##[" not in output
    assert command.count("%0A") == 1
    summary = Path("summary.md").read_text()
    table = summary[summary.index("<table>") :].strip()
    assert "\n\n" not in table  # An empty line would end the block of HTML.
    tags = {element.tag for element in ElementTree.fromstring(table.replace("<br>", "")).iter()}
    assert tags == {"table", "tr", "th", "td", "code"}


def test_the_summary_fits_the_room_that_is_left(folder):
    (folder / "index.html").write_text(links(*(f"gone{number}" for number in range(50))))
    result = sitegauge.check(folder)
    assert 1500 < len(to_summary(result, 2000).encode()) <= 2000
    assert to_summary(result, 2000).endswith("more findings.\n")
    assert to_summary(result, 10) == ""


def test_the_action_passes_its_inputs_as_words(folder, tmp_path):
    steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    assert not [step for step in steps if "${{" in step["run"]]
    program = tmp_path / "sitegauge/bin/sitegauge"
    program.parent.mkdir(parents=True)
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" -P -m sitegauge "$@"\n')
    program.chmod(0o700)
    site = folder.rename("-$(touch ran); x")
    options = "--severity http-error=warning\n\n  --junit=a `touch ran`.xml\n--sarif $(touch ran) *\n--strict"
    inputs = {"INPUT_SITE": f"./{site}", "INPUT_OPTIONS": options, "RUNNER_TEMP": str(tmp_path), **ON_GITHUB}
    ran = subprocess.run(
        ["bash", "-e", "-c", steps[-1]["run"]], env=os.environ | inputs, capture_output=True, text=True
    )
    assert (ran.returncode, ran.stderr) == (0, "")
    assert "\n::warning title=http-error" in ran.stdout
    assert [Path(name).exists() for name in ("a `touch ran`.xml", "$(touch ran) *", "ran")] == [True, True, False]
