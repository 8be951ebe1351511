"""sitegauge.toml gives defaults for any command, and is trusted less than the command line."""

import json
import re
from pathlib import Path

import pytest

from tests.cloud import ROOT
from tests.sites.pages import links
from tests.sites.server import Reply

FILE = Path("sitegauge.toml")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def site(serve):
    return serve({"/": links("private/a", "members", "gone"), "/members": Reply(status=401)})


def test_the_file_gives_defaults_and_the_command_line_wins(site, cli):
    FILE.write_text(
        '\ufeff[check]\nformat = "json"\nexclude = "*/private/*"\naccept = [401]\nno_external = true\ntimeout = 5\n'
        'base-url = "https://live.test"\n[check.severity]\nhttp-error = "warning"\n'
    )

    def urls(*words):
        ran = cli("check", site.url(), *words)
        return ran.exit_code, [finding["url"] for finding in json.loads(ran.stdout)["findings"]]

    assert urls() == (0, [site.url("/gone")])
    assert urls("--exclude", "/gone", "--severity", "http-error=error") == (1, [site.url("/private/a")])
    assert cli("--no-config", "check", site.url()).stdout.endswith("3 errors, 0 warnings.\n")


def test_an_error_about_an_option_that_was_not_typed_names_the_file(site, cli):
    FILE.write_text('[check]\nseverity = "http-error=never"')
    assert cli("check", site.url()).stderr.endswith("The options include those in sitegauge.toml.\n")


def test_a_subcommand(site, cli):
    FILE.write_text('[sites.list]\nformat = "csv"\n[sites.add]\nbrowser = false\n')
    cli("sites", "add", site.url())
    assert "," in cli("sites", "list").stdout.splitlines()[0]
    assert json.loads(cli("sites", "list", "--format", "json").stdout)["browser"] is False


def test_the_example_in_the_manual(site, cli):
    FILE.write_text(re.search(r"```toml\n(.*?)```", (ROOT / "docs/settings.md").read_text(), re.S)[1])
    assert cli("check", site.url()).stdout.endswith("1 error, 0 warnings.\n")
    assert [cli(name, "--help").exit_code for name in ("scan", "sites")] == [0, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[chek]", "[chek] is no command. Did you mean check?"),
        ("[scan]\ntimeot = 1", "[scan] has no key timeot"),
        ("[sites.lst]", "[sites.lst] is no command"),
        ('[serve]\nhost = "localhost"', "other machines"),
        ('[crawl]\nconfig = "other.json"', "even if they are private"),
        ("depth = 1", "The key depth must stand in the table of a command"),
        ("[check]\nexclud = []", "[check] has no key exclud. Did you mean exclude?"),
        ("[check]\ndepth = 1.5", "[check] depth: '1.5' is not a valid integer"),
        ("[check]\ndepth = [1]", "[check] depth: Write a text or a number"),
        ('[check]\nstrict = "no"', "[check] strict: Write true or false"),
        ("[check]\nexternal = true\nno-external = true", "another key"),
        ("[check]\ndepth = ", "not valid TOML"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ('[check]\nsite = "http://localhost"', "[check] site is no option"),
        ('[check]\nallow = "localhost"', "has no key allow"),
        ('[check]\nmap = "https://live.test=http://localhost"', "even if it is private"),
        ('[check.map]\n"https://live.test" = "http://localhost"', "even if it is private"),
        ('[check]\nallow_action = "."', "change the site"),
        ("[check]\nlogin = true", "your credentials"),
        ('[check]\nauth = "a=b:c"', "SITEGAUGE_AUTH"),
        ('[check]\nreport = "../report.csv"', "out of the working folder"),
        ('[check]\nreport = "up/report.csv"', "out of the working folder"),
        ('[check]\ndot = ".git/config"', "into .git"),
    ],
    ids=lambda text: text[:30],
)
def test_what_is_refused(site, cli, text, message):
    Path("up").symlink_to("..")
    FILE.write_text(text)
    ran = cli("check", site.url())
    assert (ran.exit_code, site.paths) == (2, [])
    assert ran.stderr.startswith("Error: sitegauge.toml: ")
    assert message in ran.stderr


def test_the_file_cannot_direct_a_secret_to_a_host_of_its_choice(serve, cli):
    other = serve()
    Path("index.html").write_text(links(other.url("/outside")))
    FILE.write_text(f'[check]\nbase-url = "{other.url("/docs/")}"')
    secrets = {"SITEGAUGE_HEADER": "X-Key: hush", "access_token": "hush", "SITEGAUGE_ALLOW": "127.0.0.1"}
    assert "unverified" in cli("check", ".").stdout
    assert cli("check", ".", "--login", env=secrets).exit_code == 2
    assert other.paths == []
    cli("check", ".", env=secrets)
    assert "/outside" in other.paths
    assert "hush" not in str(other.requests)
