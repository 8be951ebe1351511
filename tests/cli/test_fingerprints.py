import io
import json
import os
import shutil
import tarfile
import zipfile

import pytest
from click.testing import CliRunner

from sitegauge.cli import main
from sitegauge.metrics import find_metric
from sitegauge.metrics.technologies import METRIC
from sitegauge.model.settings import Settings
from sitegauge.scanning import pack_files, pack_sources
from sitegauge.scanning.packs import installed_packs
from sitegauge.scanning.reference_data import load_reference_data
from tests.builders import page

RULES = json.dumps({"Acme": {"cats": [200], "headers": {"X-Acme": r"([\d.]+)\;version:\1"}}})
FILES = {
    "acme-main/LICENSE": "Free to use",
    "acme-main/package.json": '{"version": "2.1.0"}',
    "acme-main/tsconfig.json": '{"compilerOptions": []}',
    "acme-main/src/categories.json": '{"200": {"name": "Anvils"}}',
    "acme-main/src/technologies/a.json": RULES,
}


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))  # so that no test can reach a registry


def run(*arguments):
    return CliRunner().invoke(main, ["fingerprints", *map(str, arguments)], catch_exceptions=False)


def packs():
    return installed_packs(Settings.from_environment())


def detected():
    loaded = page(headers={"x-acme": "1.2"})
    loaded.reference_data = load_reference_data([METRIC], Settings.from_environment())
    value = METRIC.measure(loaded)
    return [(each["name"], each["version"], each["categories"]) for each in value["technologies"]]


def write(path, files):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in files.items():
                archive.writestr(name, text)
    elif path.suffix:
        with tarfile.open(path, "w:gz") as archive:
            for name, text in files.items():
                member = tarfile.TarInfo(name)
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
    else:
        for name, text in files.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_text(text)
    return path


@pytest.fixture
def npm(tmp_path):
    """A stand-in for npm that notes its arguments, and fetches FILES."""
    archive = write(tmp_path / "published.tgz", FILES)
    program = tmp_path / "bin/npm"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/asked\nPATH={os.defpath} cp {archive} .\n')
    program.chmod(0o755)
    return program


@pytest.mark.parametrize("source", ["Acme", "acme.zip", "acme.tar.gz", "acme.tgz"])
def test_adds_lists_and_removes_a_pack(tmp_path, source):
    assert run("add", write(tmp_path / source, FILES)).stdout == "Added acme 2.1.0: 1 rule\n"
    assert detected() == [("Acme", "1.2", ["Anvils"])]
    assert (packs()[0] / "LICENSE").read_text() == "Free to use"
    own, added = map(json.loads, run("list", "--format", "json").stdout.splitlines())
    assert own["name"] == "sitegauge"
    vetted = {"tightened": 0, "demoted": 0, "dropped": 0}
    assert added == {"name": "acme", "version": "2.1.0", "rules": 1, "problems": [], "vetted": vetted}
    assert run("remove", "acme").exit_code == 0
    assert detected() == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("layout", ["{}", '{{"technologies": {}}}', '{{"technologies": {}, "categories": {{}}}}'])
def test_adds_one_file_however_it_was_saved(tmp_path, encoding, layout):
    (tmp_path / "My Rules.JSON").write_text(layout.format(RULES), encoding=encoding)
    assert run("add", "My Rules.JSON").stdout == "Added my-rules: 1 rule\n"
    assert detected() == [("Acme", "1.2", ["Category 200"])]


def test_packs_are_read_before_measuring_and_only_for_a_metric_that_asks(tmp_path):
    (tmp_path / "acme.json").write_text(RULES)
    run("add", "acme.json")
    settings, loaded = Settings.from_environment(), page(headers={"x-acme": "1.2"})
    assert load_reference_data([find_metric("page")], settings) == {}
    loaded.reference_data = load_reference_data([METRIC], settings)
    shutil.rmtree(*packs())
    assert [each["name"] for each in METRIC.measure(loaded)["technologies"]] == ["Acme"]


LOOSE = {
    "Acme": {"cats": [1], "headers": {"x-acme": "", "server": "acme"}, "js": {"baseUrl": ""}, "implies": "Store"},
    "Store": {"cats": [34]},
}


def test_says_how_much_was_too_loose_and_why(tmp_path):
    (tmp_path / "acme.json").write_text(json.dumps(LOOSE))
    counts = "  Loose patterns and implications: 1 tightened, 1 demoted, 1 dropped\n"
    assert run("add", "acme.json").stdout == f"Added acme: 2 rules\n{counts}"
    assert run("list").stdout.endswith(counts)
    assert run("explain", "acme").stdout.splitlines() == [
        "Acme: global baseUrl: demoted, because it asks only for short or common words",
        "Acme: implies Store: dropped, because it may be used without that",
    ]
    assert run("explain", "other").exit_code == 2


@pytest.mark.parametrize("has_cache", [True, False])
def test_a_pack_of_an_earlier_release_is_vetted_once_and_its_folder_is_only_read(tmp_path, monkeypatch, has_cache):
    rules = {"Acme": [["CMS"], [["Store", 100, ""]]], "Store": [["Databases"]]}
    index = {
        "format": 1,
        "version": None,
        "rules": rules,
        "patterns": {"header": [["Acme", "", [], "x-acme"]]},
        "problems": [],
    }
    files = {"acme/technologies/a.json": json.dumps(LOOSE), "acme/index.json": json.dumps(index)}
    folder = write(tmp_path / "packs", files)
    monkeypatch.setenv("SITEGAUGE_FINGERPRINTS", str(folder))
    if not has_cache:
        monkeypatch.setenv("SITEGAUGE_HOME", str(folder / "acme/index.json/home"))  # which cannot be made
    assert detected() == [("Acme", None, ["CMS"])]
    assert {file.relative_to(folder).as_posix(): file.read_text() for file in folder.rglob("*.json")} == files

    pack_files.load_packs.cache_clear()
    readings = []
    read_pack = pack_files.read_pack
    monkeypatch.setattr(pack_files, "read_pack", lambda folder: readings.append(folder) or read_pack(folder))
    assert (detected(), len(readings)) == ([("Acme", None, ["CMS"])], 0 if has_cache else 1)

    pack_files.load_packs.cache_clear()
    (folder / "acme/technologies/a.json").write_text(RULES)
    assert detected() == [("Acme", "1.2", ["Category 200"])]


def test_a_broken_rule_is_named_with_its_file_and_the_others_load(tmp_path):
    broken = {
        "Open": {"html": "(a"},
        "Echo": {"scripts": r"(a)\1"},
        "Selector": {"dom": "a[["},
        "Siblings": {"dom": "i ~ a[rel~=b]"},
        "Shape": {"headers": ["server"]},
        "Sure": {"html": r"a\;confidence:very"},
        "Text\x1b[2J": "no rule",
    }
    files = {"technologies/a.json": RULES, "technologies/b.json": json.dumps(broken), "technologies/c.json": "{"}
    result = run("add", write(tmp_path / "acme", files))
    assert (result.exit_code, result.stdout) == (0, "Added acme: 1 rule, 8 left out\n")
    for name in broken:
        assert f"technologies/b.json: {name[:4]}" in result.stderr
    assert "technologies/c.json: not readable as JSON" in result.stderr
    assert "\x1b" not in result.stderr
    assert run("list").stderr == result.stderr
    assert len(detected()) == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [("{", "line 1 column 2"), ('{"compilerOptions": {}}', "no usable rule"), ("[" * 100_000, "not readable")],
)
def test_a_useless_pack_does_not_replace_a_good_one(tmp_path, content, message):
    run("add", write(tmp_path / "acme", FILES))
    (tmp_path / "acme.json").write_text(content)
    result = run("add", "acme.json")
    assert result.exit_code == 2
    assert message in result.stderr
    assert len(detected()) == 1
    assert [path.name for path in packs()[0].parent.iterdir()] == ["acme"]


def test_adding_again_replaces_the_pack_in_a_running_process(tmp_path):
    run("add", write(tmp_path / "acme", FILES))
    assert detected()[0][0] == "Acme"
    run("add", write(tmp_path / "next", {"a.json": RULES.replace('"Acme"', '"Newer"')}), "--name", "acme")
    assert [name for name, *_ in detected()] == ["Newer"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["add", "missing.zip"], "There is no folder or file missing.zip"),
        (["add", "git+ssh://example.com/a"], "There is no folder or file"),
        (["add", "notes.txt"], "notes.txt is no folder, JSON file, or zip or tar archive"),
        (["add", "notes.txt", "--name", "../up"], "cannot name a pack"),
        (["add", "wappalyzer"], "The pack was not added: fetching wappalyzer@6.10.47 needs npm"),
        (["remove", "sitegauge"], "built-in rules"),
        (["remove", ".."], "cannot name a pack"),
        (["remove", "other"], "There is no pack 'other'"),
    ],
)
def test_says_what_is_wrong(tmp_path, arguments, message):
    (tmp_path / "notes.txt").write_text("Not an archive")
    result = run(*arguments)
    assert result.exit_code == 2
    assert message in result.stderr
    assert packs() == ()


def test_an_archive_writes_nothing_outside_the_pack(tmp_path):
    run("add", write(tmp_path / "acme.tgz", {f"{tmp_path}/a.json": RULES, "../../../b.json": RULES}))
    assert not list(tmp_path.glob("*.json")) + list(tmp_path.rglob("b.json"))


def test_refuses_an_archive_that_unpacks_too_large(tmp_path, monkeypatch):
    monkeypatch.setattr(pack_sources, "MAX_BYTES", 2_000_000)
    result = run("add", write(tmp_path / "acme.zip", {"a.json": " " * 3_000_000}))
    assert (result.exit_code, "more than 2 MB" in result.stderr) == (2, True)


def test_adds_an_npm_package_without_running_its_scripts(npm, tmp_path):
    assert run("add", "@acme/rules@2.1.0").stdout == "Added acme-rules 2.1.0: 1 rule\n"
    asked = (tmp_path / "asked").read_text().split()
    assert (asked[0], asked[-1], "--ignore-scripts" in asked) == ("pack", "@acme/rules@2.1.0", True)


def test_refuses_the_mit_pack_if_its_hash_differs(npm):
    assert "does not have the expected hash" in run("add", "wappalyzer").stderr
    assert packs() == ()


def test_the_mit_pack_keeps_its_notice_and_is_fetched_once(npm, tmp_path, monkeypatch):
    digest = pack_sources.hashlib.sha256((tmp_path / "published.tgz").read_bytes()).hexdigest()
    monkeypatch.setattr(pack_sources, "_MIT_NOTICE", pack_sources._MIT_NOTICE.replace(pack_sources._MIT_SHA256, digest))
    monkeypatch.setattr(pack_sources, "_MIT_SHA256", digest)
    assert run("add", "wappalyzer").exit_code == 0
    npm.unlink()
    assert run("add", "wappalyzer").stdout == "Added wappalyzer 2.1.0: 1 rule\n"
    assert "Copyright 2008 Wappalyzer" in (packs()[0] / "NOTICE").read_text()


@pytest.mark.parametrize("index", [None, "{", '{"format": 0}', "[]"])
def test_packs_can_live_in_another_folder_and_outlive_their_index(tmp_path, monkeypatch, index):
    monkeypatch.setenv("SITEGAUGE_FINGERPRINTS", str(tmp_path / "layer"))
    run("add", write(tmp_path / "acme", FILES))
    assert (tmp_path / "layer/acme").stat().st_mode & 0o005 == 0o005, "Lambda reads a layer as another user"
    if index:
        (tmp_path / "layer/acme/index.json").write_text(index)
    assert detected() == [("Acme", "1.2", ["Anvils"])]
