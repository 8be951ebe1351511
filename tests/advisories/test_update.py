"""The command, against mocks of both sources."""

import json
from itertools import repeat

import pytest

from sitegauge.scanning.advisories.formats import parse_retire
from sitegauge.scanning.advisories.stored import read_advisories
from tests.advisories.sources import as_json, flaw, products, repository
from tests.days import day
from tests.environment import current_settings
from tests.sites.server import Reply, redirect

RETIRE, ENDOFLIFE = "/jsrepository.json", "/api/v1/products/full"
GOOD = as_json(repository(flaw(1), flaw(2)))


@pytest.fixture
def old_site(serve):
    return serve({"/": '<title>A</title><p>Hi<script src="/a.js"></script>', "/a.js": 'f={jquery:"1.12.4",length:0}'})


def scanned(cli, site, *options):
    result = cli("scan", site.url(), "--no-browser", "-m", "technologies", "--format", "json", *options)
    return result.exit_code, [each["rule"] for each in json.loads(result.stdout)["findings"]], result.stderr


def stored():
    return read_advisories(current_settings())


def test_nothing_is_fetched_said_or_written_until_the_user_asks(cli, public, old_site):
    assert scanned(cli, old_site, "--fail-on", "warning") == (0, [], "")
    assert not current_settings().home.exists()
    cli("sites", "add", "--no-browser", old_site.url())
    assert "retire" not in cli("daily").output
    assert "no advisories yet" in cli("advisories", "status").stdout
    assert public.requests == []


def test_an_update_reads_both_sources_credits_them_and_sends_nothing_of_the_sites(cli, public, old_site):
    cli("scan", old_site.url(), "--no-browser", "--save")
    result = cli("advisories", "update")
    assert result.exit_code == 0
    assert all(word in result.stdout for word in ("RetireJS", "Apache-2.0", "endoflife.date", "MIT", "2 open findings"))
    assert [(each.method, each.path) for each in public.requests] == [("GET", RETIRE), ("GET", ENDOFLIFE)]
    assert str(old_site.port) not in str([each.headers for each in public.requests])
    rules = ["end-of-life", "vulnerable-version"]
    outcomes = [scanned(cli, old_site, *options)[:2] for options in ([], ["--fail-on=error"], ["--fail-on=warning"])]
    assert outcomes == [(0, rules), (0, rules), (1, rules)]


def test_every_variant_of_the_repository_gives_the_same():
    plain = repository(flaw(1, "2.0.0"), flaw(1, "3.5.0", "3.0.0"))
    ranges = [{"below": "2.0.0"}, {"atOrAbove": "3.0.0", "below": "3.5.0"}]
    master = repository(flaw(1, None, ranges=ranges, summary="A flaw", details="At length"))
    combined = {"advisories": plain, "backdoored": {"a cdn": [{"summary": "Sold", "extractors": []}]}}
    assert parse_retire(master) == parse_retire(combined) == parse_retire(plain)
    assert len(parse_retire(plain).facts["jquery"]) == 2


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply("", 404), "answers 404"),
        (Reply("", 503), "answers 503"),
        (Reply(GOOD, 206), "answers 206"),
        ("", "It is empty"),
        (GOOD[:-40], "not valid JSON"),
        ("<!doctype html><p>Sign in", "a web page"),
        (b"\xff\x00\x01", "binary"),
        ("[" * 100_000, "nests too deeply"),
        ("9" * 5000, "too long"),
        ("{}", "holds no advisory"),
        ("[]", "not in retire.js's format"),
        ('{"advisories": 5}', "not in retire.js's format"),
        ('{"message": "Rate limit"}', "holds no advisory"),
        (as_json(repository()), "holds no advisory"),
        (as_json(repository(flaw(1, 3.5))), '"below" is 3.5'),
        (as_json(repository(flaw(1, None))), "neither"),
        (as_json(products(php={"8.4": False})), "--end-of-life"),
        (lambda _: Reply(repeat(b" " * 1_000_000)), "larger than 30 MB"),
    ],
    ids=lambda each: str(each)[:25],
)
def test_a_bad_download_keeps_the_old_data_says_how_old_it_is_and_spoils_no_other(cli, public, set_day, reply, cause):
    set_day(1)
    cli("advisories", "update")
    before = stored().facts["jquery"]
    set_day(13)
    public.routes |= {RETIRE: reply, ENDOFLIFE: as_json(products(jquery={"3": False, "2": True, "1": True}))}
    result = cli("advisories", "update")
    assert result.exit_code == 1
    assert cause in result.stderr
    assert f"Keeping the data read on {day(1)} (12 days ago)" in result.stderr
    assert (stored().facts["jquery"], len(stored().revisions)) == (before, 1)
    assert [source.updated for source in stored().sources.values()] == [day(1), day(13)]


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (products(php={"8.4": False}) | {"total": 400}, "only 1 of its 400"),
        (products(php={"8.4": False}) | {"schema_version": "2.0.0"}, "reads 1.x"),
        (products(php={"8.4": "soon"}), "not a date"),
        (products(), "holds no release"),
        ({"result": [{"name": "php", "label": "PHP"}]}, '"releases" must be a list'),
        (["php"], "not in endoflife.date's format"),
    ],
)
def test_a_bad_list_of_products_is_refused_and_asked_for_again_the_next_day(cli, public, document, cause):
    public.routes[ENDOFLIFE] = as_json(document)
    result = cli("advisories", "update")
    assert (result.exit_code, cause in result.stderr, "There is no data yet" in result.stderr) == (1, True, True)
    assert list(stored().facts) == ["jquery"]
    cli("daily")
    assert public.paths == [RETIRE, ENDOFLIFE, ENDOFLIFE]


def test_one_odd_entry_keeps_its_own_old_data_and_holds_back_no_other(cli, public):
    cli("advisories", "update", "public")
    before = stored().facts["jquery"]
    public.routes[RETIRE] = as_json(repository(flaw(2, "soon"), vue=[flaw(3)]))
    result = cli("advisories", "update", "public")
    assert (result.exit_code, "Left as it was: jquery" in result.stderr) == (0, True)
    assert (stored().facts["jquery"], len(stored().facts["vuejs"])) == (before, 1)


def test_a_download_follows_redirects_and_the_retry_policy_and_shows_no_password(cli, serve):
    replies = iter([Reply("", 502), GOOD])
    mirror = serve({"/?token=s3cret": redirect("/new"), "/": redirect("/new"), "/new": lambda _: next(replies)})
    result = cli("advisories", "update", mirror.url("/?token=s3cret").replace("//", "//me:s3cret@"))
    assert (result.exit_code, mirror.paths.count("/new")) == (0, 2)
    assert "s3cret" not in result.output + cli("advisories", "status").output


def test_the_daily_run_refreshes_weekly_from_the_source_that_was_given(cli, public, set_day, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (file := tmp_path / "own.json").write_text(GOOD, encoding="utf-8-sig")
    set_day(1)
    cli("advisories", "update", "own.json")
    assert cli("advisories", "update", "mistyped.json").exit_code == 2
    monkeypatch.chdir(tmp_path.parent)
    file.write_text(as_json(repository(flaw(1), flaw(3))))
    outputs = []
    for number in (7, 8, 9):
        set_day(number)
        outputs.append(cli("daily").stderr)
    assert ["(1 new, 1 withdrawn)" in each for each in outputs] == [False, True, False]
    file.unlink()
    set_day(15)
    result = cli("daily")
    assert (result.exit_code, f"read on {day(8)} (7 days ago)" in result.stderr) == (0, True)
    assert public.requests == []


def test_the_setting_switches_it_on_and_off(cli, public, old_site, monkeypatch, set_day):
    monkeypatch.setenv("SITEGAUGE_ADVISORIES", "on")
    set_day(1)
    cli("daily")
    assert len(scanned(cli, old_site)[1]) == 2
    monkeypatch.setenv("SITEGAUGE_ADVISORIES", "off")
    set_day(20)
    cli("daily")
    assert (scanned(cli, old_site)[1], cli("advisories", "update").exit_code, len(public.requests)) == ([], 2, 2)


def test_a_damaged_file_stops_no_scan_and_a_newer_one_is_left_alone(cli, old_site, caplog):
    cli("advisories", "update")
    file = current_settings().home / "advisories.json"
    file.write_bytes(file.read_bytes()[:50])
    assert scanned(cli, old_site)[:2] == (0, [])
    assert "is damaged" in caplog.text
    assert (cli("advisories", "update").exit_code, len(scanned(cli, old_site)[1])) == (0, 2)
    file.write_text(newer := json.dumps(json.loads(file.read_text()) | {"format": 2}))
    result = cli("advisories", "update")
    assert (result.exit_code, "Upgrade sitegauge" in result.stderr, file.read_text()) == (2, True, newer)
