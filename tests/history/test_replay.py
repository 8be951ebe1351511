import gzip
import json
from dataclasses import replace

import pytest

from sitegauge.history.days import History
from sitegauge.metrics import find_metric
from sitegauge.model.target import Target
from tests.cloud import ROOT, invoke, sns_event
from tests.days import day
from tests.environment import current_settings, open_history, open_store
from tests.sites.server import Reply


def replay(cli, *words, status=0):
    result = cli("replay", "--format", "json", *words)
    assert result.exit_code == status, result.stderr
    return {name: count for name, count in json.loads(result.stdout).items() if count and name != "site"}


def collect(cli, site, *pages):
    cli("sites", "add", "--no-browser", site.url())
    for number, page in enumerate(pages, 1):
        site.routes["/"] = page
        cli("daily", "--date", day(number))


def changes(cli):
    listed = map(json.loads, cli("changes", "--format", "json").stdout.splitlines())
    return [change["summary"] for change in listed if change["metric"] != "availability"]


def everything(store):
    blobs = {name: store.blobs.get(name) for kind in ("captures/", "values/") for name in store.blobs.names(kind)}
    return b"".join(map(gzip.decompress, blobs.values())).decode(errors="replace")


def test_a_rendered_day_gives_the_same_values_again_without_the_site(store, serve, cli):
    site = serve(folder=ROOT / "demo" / "site")
    assert cli("scan", site.url(), "--save").exit_code == 0
    requests, before = len(site.requests), cli("history", site.url(), "--format", "json").stdout
    assert replay(cli) == {"days": 1, "unchanged": len(json.loads(before)["metrics"])}
    assert (len(site.requests), cli("history", site.url(), "--format", "json").stdout) == (requests, before)


def test_a_corrected_metric_corrects_days_changes_and_state(store, serve, cli, monkeypatch):
    site, metric = serve(), find_metric("page")
    collect(cli, site, "<title>one</title>", Reply("", 404), "<title>two</title>")
    assert changes(cli) == ["Title changed from “one” to “two”"]
    shouting = replace(metric, version=2, measure=lambda p: metric.measure(p) | {"title": p.document.title.upper()})
    monkeypatch.setattr("sitegauge.metrics.page.METRIC", shouting)
    assert replay(cli, site.url(), "-m", "page") == {"days": 3, "updated": 3}
    assert changes(cli) == ["Title changed from “ONE” to “TWO”"]
    assert json.loads(cli("overview", "sites", "--format", "json").stdout)["title"] == "TWO"
    assert replay(cli, "-m", "page", "--since", day(3)) == {"days": 1, "unchanged": 1}


def test_a_new_metric_runs_only_on_captures_that_have_what_it_needs(serve, cli):
    site = serve({"/": "<link rel=stylesheet href=a.css><p>", "/a.css": "p{color:red}"})
    cli("scan", site.url(), "--no-browser", "--save", "-m", "page")
    assert replay(cli, "-m", "html,css-colors,vitals") == {"days": 1, "added": 1, "no_capture": 2}
    [stored] = open_history().days(site.url())
    assert (stored.records.keys(), stored.records["html"].summary["total"]) == ({"page", "html"}, 5)


def test_a_fault_or_a_lost_capture_is_reported_and_the_stored_values_stay(serve, cli, monkeypatch):
    site = serve()
    collect(cli, site, "<p>", "<p><p>")
    before, store = cli("history", site.url(), "--format", "json").stdout, open_store()
    store.blobs.delete(next(History(store, current_settings()).days(site.url())).records["html"].capture)
    monkeypatch.setattr("sitegauge.metrics.html.METRIC", replace(find_metric("html"), measure=lambda _: 1 / 0))
    lost, fault = replay(cli, "-m", "html", status=1)["problems"]
    assert ("missing or damaged" in lost, "ZeroDivisionError" in fault) == (True, True)
    assert cli("history", site.url(), "--format", "json").stdout == before


def test_answers_to_another_probe_are_marked_and_not_compared_with_fresh_ones(serve, cli, monkeypatch):
    site, metric = serve({"/": "<p>"}), find_metric("html")
    cli("scan", site.url(), "--save", "-m", "html")
    [before] = open_history().days(site.url())
    other = replace(metric, probe=lambda packs: replace(metric.probe(packs), script="1"))
    monkeypatch.setattr("sitegauge.metrics.html.METRIC", other)
    assert replay(cli, "-m", "html") == {"days": 1, "updated": 1}
    [after] = open_history().days(site.url())
    assert "Replayed" in after.records["html"].outcome.incomplete[0]
    assert after.records["html"].basis != before.records["html"].basis


def test_a_signed_in_scan_keeps_its_values_and_no_capture(serve, cli):
    site = serve({"/": "<title>Mine</title><p>Private words"})
    cli("scan", site.url().replace("//", "//me:s3cret@"), "--no-browser", "--save")
    assert list(open_store().blobs.names("captures/")) == []
    assert "Mine" in everything(open_store())
    assert replay(cli, "-m", "page") == {"days": 1, "no_capture": 1}


@pytest.mark.parametrize("options", [["--no-browser"], []])
def test_no_cookie_value_is_stored_where_the_page_repeats_it(serve, cli, options):
    first, second, own = "k7Qp2vXw9LmN", "Zr4tY8uB1cDe", "Hj5Ks0Wq3AaB"
    page = f"""<title>Hi {first}</title><input name=csrf value={first}><style>p{{top:0}}</style>
        <img src=data:,><script src="/a.js?s={first}"></script>
        <script>document.cookie = "own=" + (document.body.id = "{own[:6]}" + "{own[6:]}")</script>{"<p>" * 500}"""
    script = Reply(f"var s = '{second}'", headers={"Set-Cookie": f"id={second}"}, type="text/javascript")
    site = serve({"/": Reply(page, headers={"Set-Cookie": f"id={first}; HttpOnly", "X-Visit": first}), "*": script})
    assert cli("scan", site.url(), "--save", *options).exit_code == 0
    stored = everything(open_store())
    assert "name=csrf value=xxxxxxxxxxxx" in stored
    assert "var s = 'xxxxxxxxxxxx'" in stored
    assert [secret for secret in (first, second, own) if secret in stored] == []
    assert replay(cli).keys() <= {"days", "unchanged"}


@pytest.mark.parametrize("damage", [b"", b"rubbish", gzip.compress(b"{}")], ids=["empty", "rubbish", "another value"])
def test_damaged_values_are_mended_from_the_capture(store, serve, cli, damage):
    site = serve()
    collect(cli, site, "<title>one</title>", "<title>two</title>")
    before = cli("history", site.url(), "--format", "json").stdout
    store.blobs.put(dict.fromkeys(store.blobs.names("values/"), damage))
    assert replay(cli)["updated"] >= 2
    assert cli("history", site.url(), "--format", "json").stdout == before
    assert changes(cli) == ["Title changed from “one” to “two”"]
    assert "updated" not in replay(cli)


def test_a_damaged_value_without_a_capture_is_reported(serve, cli):
    cli("scan", serve({"/": "<p>"}).url().replace("//", "//me:s3cret@"), "--no-browser", "--save", "-m", "page")
    open_store().blobs.delete(next(open_store().blobs.names("values/")))
    [problem] = replay(cli, "-m", "page", status=1)["problems"]
    assert "no capture can mend it" in problem


def blog(version, script=""):
    return f"""<meta name=generator content="WordPress {version}"><meta name=shopkit content=on><p>Our news
        <script>window["Wid" + "get"] = {{version: "2.0"}}; {script}</script>"""


def test_a_change_on_the_day_of_a_new_pack_is_told_and_what_the_pack_finds_is_not(store, serve, cli, tmp_path):
    site = serve({"/": blog("6.4.1")})
    cli("sites", "add", site.url())
    cli("daily", "--date", day(1))
    rules = {"Widget": {"js": {"Widget.version": "(.+)\\;version:\\1"}}, "ShopKit": {"meta": {"shopkit": "on"}}}
    (tmp_path / "extra.json").write_text(json.dumps({name: {"cats": [1], **rule} for name, rule in rules.items()}))
    assert cli("fingerprints", "add", str(tmp_path / "extra.json")).exit_code == 0
    # Only the browser's answer shows this jQuery, and the built-in rules asked for it on both days.
    site.routes["/"] = blog("6.5.2", 'window["jQ" + "uery"] = {fn: {["jq" + "uery"]: "3.7.1"}}')
    cli("daily", "--date", day(2))
    found = store.days.read(Target.parse(site.url()).key, day(2))["technologies"].summary["technologies"]
    assert {"Widget 2.0", "ShopKit"} <= set(found)
    expected = ["WordPress 6.4.1 to 6.5.2", "jQuery 3.7.1 added"]
    assert changes(cli) == expected
    replay(cli)
    assert changes(cli) == expected


def test_a_change_on_the_day_of_an_upgrade_is_told_under_the_function_s_role(cloud, serve, cli, monkeypatch):
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.1")
    sites, metric = [serve({"/": "<title>one</title>"}) for _ in range(2)], find_metric("page")
    for site in sites:
        invoke("scan.daily", sns_event({"domain": site.url(), "date": day(1)}))
    shouting = replace(metric, version=2, measure=lambda p: metric.measure(p) | {"title": p.document.title.upper()})
    monkeypatch.setattr("sitegauge.metrics.page.METRIC", shouting)
    sites[0].routes["/"] = "<title>two</title>"
    for site in sites:
        invoke("scan.daily", sns_event({"domain": site.url(), "date": day(2)}))
    assert changes(cli) == ["Title changed from “ONE” to “TWO”"]


def test_a_change_is_told_when_an_upgrade_brings_another_probe(serve, cli, monkeypatch):
    site, metric = (
        serve({"/": blog("6.4.1", 'window["jQ" + "uery"] = {fn: {["jq" + "uery"]: "3.7.1"}}')}),
        find_metric("technologies"),
    )
    cli("sites", "add", site.url())
    with monkeypatch.context() as patch:
        asks_nothing = replace(metric, version=0, probe=lambda packs: replace(metric.probe(packs), script="({})"))
        patch.setattr("sitegauge.metrics.technologies.METRIC", asks_nothing)
        cli("daily", "--date", day(1))
    site.routes["/"] = site.routes["/"].replace("6.4.1", "6.5.2")
    cli("daily", "--date", day(2))
    assert changes(cli) == ["WordPress 6.4.1 to 6.5.2"]
    replay(cli)
    assert changes(cli) == ["WordPress 6.4.1 to 6.5.2"]
