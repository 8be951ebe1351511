import json

import pytest

from sitegauge.model import clock
from sitegauge.model.failure import StoreError
from sitegauge.tracking.sites import Sites
from sitegauge.tracking.tracked_site import SiteRequest
from tests.environment import open_sites


def listed(cli):
    return [json.loads(line) for line in cli("sites", "list", "--format", "json").stdout.splitlines()]


def switches(cli):
    return {site["site"]: (site["browser"], site["lighthouse"]) for site in listed(cli)}


def test_add_list_and_remove(store, cli):
    added = cli("sites", "add", "Example.com", "https://example.com/", "http://example.org/a/b")
    assert added.stdout == "Added example.com\nAdded http://example.org/a/b\n"
    assert listed(cli)[0] == {
        "site": "example.com",
        "url": "https://example.com/",
        "browser": True,
        "lighthouse": False,
        "mobile": False,
        "check": False,
        "group": None,
        "since": clock.today(),
    }
    assert cli("sites", "remove", "https://EXAMPLE.com").exit_code == 0
    unknown = cli("sites", "remove", "example.com")
    assert (unknown.exit_code, "Not tracked: example.com" in unknown.stderr) == (2, True)
    assert cli("sites", "list").stdout == "http://example.org/a/b\n"


def test_a_switch_stays_until_it_is_named_again(store, cli):
    cli("sites", "add", "a.com", "--no-browser")
    assert cli("sites", "add", "a.com", "--lighthouse").stdout == "Updated a.com  (no browser, Lighthouse)\n"
    assert cli("sites", "add", "a.com").stdout.startswith("Already tracked")
    cli("sites", "import", "-", input="a.com\n" + "".join(f"b{number}.com\n" for number in range(30)))
    assert switches(cli)["a.com"] == (False, True)


@pytest.mark.parametrize("bad", ["https://ann:s3cret@b.com", "ftp://b.com", "b.com/" + "é" * 2000])
def test_one_bad_url_adds_nothing(bad, cli, tmp_path):
    result = cli("sites", "add", "a.com", bad)
    assert (result.exit_code, listed(cli)) == (2, [])
    assert "s3cret" not in result.output


def test_import_reports_what_it_did(store, cli):
    cli("sites", "add", "a.com", "b.com")
    text = "url,browser\na.com,yes\nb.com,no\nc.com\nhttps://c.com/\n\x1b[31m,\nd.com,yes\n"
    result = cli("sites", "import", "-", "--no-browser", input=text)
    assert result.stdout == "2 sites added, 1 updated, 1 already tracked, 1 repeated, 1 unusable\n"
    assert (result.exit_code, result.stderr) == (1, "Line 6: '\\x1b[31m' is not a domain or a URL\n")
    assert [browser for browser, _ in switches(cli).values()] == [True, False, False, True]


def test_import_takes_the_first_sites_and_its_own_csv(cli, monkeypatch, tmp_path):
    cli("sites", "import", "-", "--first", 2, "--lighthouse", input="1,z.com\n2,http://y.com/a,b\n3,x.com")
    before, exported = listed(cli), cli("sites", "list", "--format", "csv").stdout
    monkeypatch.setenv("SITEGAUGE_HOME", str(tmp_path / "other"))
    assert cli("sites", "import", "-", input=exported).exit_code == 0
    assert listed(cli) == before
    assert switches(cli) == {"http://y.com/a,b": (True, True), "z.com": (True, True)}


@pytest.mark.parametrize("text", ["", "url\n", "nothing here", 'a.com\n"b.com\nc.com'])
def test_an_unusable_list_stores_nothing(text, cli):
    assert (cli("sites", "import", "-", input=text).exit_code, listed(cli)) == (2, [])


def test_each_day_keeps_the_sites_and_switches_that_it_had(store, monkeypatch):
    sites = Sites(store.entries)

    def on(day):
        monkeypatch.setattr(clock, "today", lambda: f"2027-01-0{day}")
        return sites

    on(2).add([SiteRequest.parse("a.com"), SiteRequest.parse("b.com")])
    on(3).add([SiteRequest.parse("a.com", lighthouse=True), SiteRequest.parse("c.com")])
    on(3).remove("c.com")
    on(4).remove("b.com")
    on(5).remove("a.com")
    on(6).add([SiteRequest.parse("b.com")])
    days = [sites.tracked_on(f"2027-01-0{day}") for day in range(1, 7)]
    assert [{key: site.lighthouse for key, site in day.items()} for day in days] == [
        {},
        {"a.com": False, "b.com": False},
        {"a.com": True, "b.com": False},
        {"a.com": True},
        {},
        {"b.com": False},
    ]


def test_the_first_format_opens_and_a_later_one_is_refused(store):
    entry = {"site": "a.com", "url": "https://a.com/", "browser": False, "lighthouse": True, "since": "2027-01-02"}
    store.entries.put("site", {"a.com": entry | {"format": 1, "named_on": None}, "b.com": {"format": 2}})
    assert open_sites().get("a.com").to_dict() == entry | {"group": None, "mobile": False, "check": False}
    with pytest.raises(StoreError, match="Upgrade"):
        open_sites().get("b.com")
