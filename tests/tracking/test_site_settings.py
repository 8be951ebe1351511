"""A site's group, its switches and the columns of the list that it came from."""

import pytest

from sitegauge.tracking.groups import UnknownGroupError
from sitegauge.tracking.lists import own_columns
from tests.environment import open_sites
from tests.tracking.test_sites import listed


def settings_of(cli, *names):
    return {site["site"]: tuple(map(site.get, names)) for site in listed(cli)}


def test_settings_stay_until_they_are_named_again_and_outlast_a_removal(store, cli):
    added = cli("sites", "add", "a.com", "--group", " Acme  Ltd", "--mobile", "--check")
    assert added.stdout == "Added a.com  (group Acme Ltd, mobile, check)\n"
    cli("sites", "remove", "a.com")
    assert cli("sites", "add", "a.com", "--no-check").stdout == "Added a.com  (group Acme Ltd, mobile)\n"
    assert cli("sites", "add", "a.com", "--group", "").stdout == "Updated a.com  (mobile)\n"


def test_a_group_has_one_spelling_and_an_unknown_one_is_refused_by_name(store, cli):
    cli("sites", "import", "-", input="URL;GROUP\na.com;Acme\nb.com;ACME\nc.com;\nd.com;Birch")
    cli("sites", "add", "e.com", "--group", "acme")
    assert {site.key: site.group for site in open_sites().in_group("aCME")} == dict.fromkeys(
        ["a.com", "b.com", "e.com"], "Acme"
    )
    with pytest.raises(UnknownGroupError, match=r"There is no group 'Acne'\. The groups are 'Acme', 'Birch'"):
        open_sites().in_group("Acne")
    assert cli("sites", "list", "--group", "birch").stdout == "d.com  (group Birch)\n"


def test_a_rows_setting_wins_over_the_option(cli):
    cli("sites", "import", "-", "--group", "All", "--mobile", input="url,group,mobile\na.com,Own,no\nb.com")
    assert settings_of(cli, "group", "mobile") == {"a.com": ("Own", False), "b.com": ("All", True)}


def test_columns_that_only_look_like_settings_are_the_lists_own(cli):
    rows = 'Website,Budget,Mobile,Check,mobile\na.com,"$5,000",+44 7700 900123,yes,1\nb.com,none,1,by Friday,07700'
    result = cli("sites", "import", "-", input=rows)
    assert (result.exit_code, result.stdout) == (0, "2 sites added\n")
    assert "'Check' is kept as the list's own, and sets nothing. Line 3" in result.stderr
    own = {"Budget": "$5,000", "Mobile": "+44 7700 900123", "Check": "yes", "mobile_5": "1"}
    assert settings_of(cli, "mobile", "check", "budgets", "columns")["a.com"] == (False, False, None, own)


def test_the_csv_of_the_list_brings_everything_back(cli, tmp_path, monkeypatch):
    rows = "Domain,Group,Mobile,Check,Since,,URL!x\na.com,-30%,+44 1,yes,2019,=1+1,x\nb.com,,,,,,y"
    cli("sites", "import", "-", "--mobile", input=rows)
    before, written = listed(cli), cli("sites", "list", "--format", "csv").stdout
    assert before[0]["columns"] == {"Mobile": "+44 1", "Since": "2019", "column_6": "=1+1", "URL!x": "x"}
    assert ",'=1+1," in written
    monkeypatch.setenv("SITEGAUGE_HOME", str(tmp_path / "another"))
    assert listed(cli) == []
    assert cli("sites", "import", "-", input=written).stderr == ""
    assert listed(cli) == before


def test_a_later_list_replaces_only_the_columns_that_it_has(cli):
    cli("sites", "import", "-", input="1,a.com\n2,b.com")
    cli("sites", "import", "-", input="url,Owner,Note\na.com,North,old")
    cli("sites", "import", "-", input="url,owner,Note\na.com,South,")
    assert settings_of(cli, "columns") == {"a.com": ({"rank": "1", "owner": "South"},), "b.com": ({"rank": "2"},)}


@pytest.mark.parametrize(("width", "length"), [(1, 5000), (10, 900), (200, 1)])
def test_own_columns_are_bounded_and_the_cut_is_told(width, length, cli):
    rows = "url," + ",".join(f"c{at}" for at in range(width)) + "\na.com," + ",".join(["x" * length] * width)
    assert "cut for 1 site, first a.com" in cli("sites", "import", "-", input=rows).stderr
    kept = listed(cli)[0]["columns"]
    assert 0 < len(kept) <= own_columns.MAX_COLUMNS
    assert max(map(len, kept.values())) <= own_columns.MAX_CELL_LENGTH
    assert sum(map(len, [*kept, *kept.values()])) <= own_columns.MAX_LENGTH_FOR_SITE
