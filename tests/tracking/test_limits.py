"""A tracked site keeps its budgets and expected texts."""

import json

import pytest

HEAVY = ("--budget", "weight=1.5 MB", "--budget", "security=B")


def limits(cli):
    sites = map(json.loads, cli("sites", "list", "--format", "json").stdout.splitlines())
    return {site["site"]: (site.get("budgets"), site.get("expect")) for site in sites}


def test_limits_add_up_return_with_the_site_and_are_cleared(cli, store):
    cli("sites", "add", "a.com", *HEAVY, "--expect", "Tea")
    assert "Updated" in cli("sites", "add", "a.com", "--budget", "weight=2MB", "--expect", "Cake").stdout
    cli("sites", "remove", "a.com")
    assert "weight=2MB, security=B, expects “Tea”" in cli("sites", "add", "a.com", "--expect", "TEA").stdout
    assert limits(cli) == {"a.com": ({"weight": "2MB", "security": "B"}, ["Tea", "Cake"])}
    cli("sites", "add", "a.com", "--clear-budgets", "--budget", "lcp=2s")
    cli("sites", "add", "a.com", "--clear-expect")
    assert limits(cli) == {"a.com": ({"lcp": "2s"}, [])}


@pytest.mark.parametrize("options", [["--no-browser"], ["--budget", "performance=90"]])
def test_a_budget_that_could_never_be_measured_changes_no_site(cli, options):
    cli("sites", "add", "a.com", *HEAVY)
    before, refused = limits(cli), cli("sites", "add", "b.com", "a.com", *options)
    assert (refused.exit_code, limits(cli)) == (2, before)
    assert "switched off" in refused.stderr


def test_the_csv_reads_back(cli, tmp_path, monkeypatch):
    texts = [["Tea, cake; and | more"], ["=1+1"], ["a", 'b "c"'], ["[]"], ["none"], ["x ##[y"], ["a\u202eb"], []]
    for number, expected in enumerate(texts):
        cli("sites", "add", f"s{number}.com", *HEAVY, *(f"--expect={text}" for text in expected))
    before, table = limits(cli), cli("sites", "list", "--format", "csv").stdout
    monkeypatch.setenv("SITEGAUGE_HOME", str(tmp_path / "other"))
    assert cli("sites", "import", "-", input=table).exit_code == 0
    assert limits(cli) == before
    assert [expected for _, expected in before.values()] == texts


def test_a_list_replaces_limits_and_names_its_bad_rows(cli):
    cli("sites", "add", "a.com", "b.com", *HEAVY, "--expect", "Tea")
    rows = 'URL,Budget,Expect\na.com,none,\nb.com,,"One\nTwo"\nc.com,size=1,\nd.com,,Tea, cake\ne.com,,"[""a"\n'
    result = cli("sites", "import", "-", input=rows)
    assert limits(cli) == {"a.com": ({}, ["Tea"]), "b.com": ({"weight": "1.5MB", "security": "B"}, ["One", "Two"])}
    assert [line[:6] for line in result.stderr.splitlines()] == ["Line 5", "Line 6", "Line 7"]
