"""Every list and view, narrowed to a group: in the command, the API and the dashboard, on both stores."""

import json
from functools import partial

import pytest
from starlette.testclient import TestClient

from sitegauge.history import merging
from sitegauge.history.changes import Feed
from sitegauge.history.findings.access import FindingList
from sitegauge.model import clock
from sitegauge.web.dashboard.routes import with_dashboard
from tests.cloud import gateway_event, invoke
from tests.days import failed_report, report
from tests.environment import create_app, open_history, open_store

NOINDEX = '<meta name="robots" content="noindex"><p>Hello'
OWN, OTHER = ("a.example", "c.example"), "b.example"
GROUP = "Acme & <Söhne>"


def fill(cli):
    cli("sites", "add", *OWN, "--group", GROUP)
    cli("sites", "add", OTHER, "--group", "Birch")
    history = open_history()
    for site in (*OWN, OTHER):
        history.save(report(site, jquery="3.6.0"), "2020-01-01")
        history.save(report(site, jquery="3.7.1", body=NOINDEX), "2020-01-02")


def get(path, **query):
    """The API answers through its Lambda handlers, which are held to their roles."""
    if path.startswith("/api/"):
        return invoke("health.http" if path == "/api/v1/health" else "api.http", gateway_event(path, **query))
    page = TestClient(with_dashboard(create_app())).get(path, params=query)
    return {"statusCode": page.status_code, "body": page.text}


def test_each_route_page_and_command_shows_only_the_group(store, cli):
    fill(cli)
    for route, page, command in [
        ("sites", None, "sites list"),
        ("findings", "/findings", "findings"),
        ("changes", "/changes", "changes"),
        ("overview/sites", "/", "overview sites"),
        ("overview/technologies", "/technologies/jQuery", "overview technologies"),
        ("overview/moves", "/technologies", "overview moves"),
        ("overview/ranks", "/ranks", "overview ranks"),
        ("health", "/ledger", "health"),
    ]:
        shown = [get(path, group=GROUP.upper())["body"] for path in (f"/api/v1/{route}", page) if path]
        shown += [get(f"/api/v1/{route}", group=GROUP, format="csv")["body"]]
        shown += [cli(*command.split(), "--group", GROUP, "--format", "json").stdout]
        for text in shown:
            assert [site in text for site in (*OWN, OTHER)] == [True, True, False], route
        assert OTHER in get(f"/api/v1/{route}")["body"]
        for path in filter(None, (f"/api/v1/{route}", page)):
            refused = get(path, group="Acne")
            assert (refused["statusCode"], "There is no group" in refused["body"]) == (400, True), path
        refused = cli(*command.split(), "--group", "Acne")
        assert (refused.exit_code, refused.stdout, "no group 'Acne'" in refused.stderr) == (2, "", True)
    groups = json.loads(get("/api/v1/groups")["body"])["groups"]
    assert groups == [{"group": GROUP, "sites": 2}, {"group": "Birch", "sites": 1}]


def test_an_empty_name_does_not_stand_for_all_sites(cli):
    fill(cli)
    assert cli("findings", "--group", "").exit_code == 2
    assert cli("findings", OTHER, "--group", GROUP).exit_code == 2


@pytest.mark.parametrize("few", [0, 50])
@pytest.mark.parametrize("listing", [Feed, FindingList, partial(FindingList, include_closed=True)])
def test_small_and_large_groups_give_the_same_pages(listing, few, cli, monkeypatch):
    fill(cli)
    monkeypatch.setattr(merging, "FEW_SITES", few)
    narrowed, paged, after = listing(open_store(), among=set(OWN)), [], ""
    while after is not None:
        page = narrowed.page(after, limit=1)
        paged, after = [*paged, *page.items], page.next
    assert paged == [each for each in listing(open_store()) if each.site in OWN] != []


def test_a_share_is_of_the_sites_whose_technologies_were_measured(cli):
    cli("sites", "add", "uses.example", "plain.example", "down.example", "new.example", "headers-only.example")
    history = open_history()
    history.save(report("uses.example", jquery="3.7.1"), clock.today())
    history.save(report("plain.example"), clock.today())
    history.save(report("headers-only.example", "headers"), clock.today())
    history.save(failed_report("down.example"), clock.today())
    usage = json.loads(cli("overview", "technologies", "--format", "json").stdout)
    assert (usage["technology"], usage["measured"], usage["share"]) == ("jQuery", 2, 0.5)
