"""Choosing a group, and changing a site's settings, in a real browser."""

from tests.environment import open_sites
from tests.web.test_groups import GROUP, OTHER, fill


def test_the_chosen_group_follows_from_page_to_page(cli, dashboard, visit, barriers):
    fill(cli)
    tab = visit(dashboard, viewport={"width": 360, "height": 700})
    tab.get_by_label("Group", exact=True).select_option(GROUP)
    tab.get_by_role("button", name="Show").click()
    for name in ("Findings", "Changes", "Technologies", "Ranks", "Ledger", "Sites"):
        tab.get_by_label("Main").get_by_role("link", name=name).click()
        tab.wait_for_load_state()
        assert tab.get_by_label("Group", exact=True).input_value() == GROUP
        assert OTHER not in tab.content()
        assert all("group=" in link.get_attribute("href") for link in tab.locator("a[download]").all())
        assert barriers(tab) == []


def test_settings_are_shown_changed_and_kept_when_one_is_wrong(cli, dashboard, visit, barriers):
    cli("sites", "import", "-", input="url,budgets,expect,Owner\na.example,lcp=2s,Open,<b>North</b>")
    before = open_sites().get("a.example")
    tab = visit(f"{dashboard}/sites/a.example", viewport={"width": 360, "height": 700})
    tab.get_by_role("link", name="Settings").click()
    assert tab.get_by_label("Budgets").input_value() == "lcp=2s"
    assert "<b>North</b>" in tab.inner_text("main")
    tab.get_by_label("Group").fill(GROUP)
    tab.get_by_label("Mobile").check()
    tab.get_by_label("Browser").uncheck()
    tab.get_by_label("Expected text").fill("Open\n\n</textarea> today")
    tab.get_by_role("button", name="Save").click()
    assert "lcp=2s needs the browser" in tab.get_by_role("alert").inner_text()
    assert open_sites().get("a.example") == before
    assert barriers(tab) == []
    tab.get_by_label("Budgets").fill("")
    tab.get_by_role("button", name="Save").click()
    assert "saved" in tab.get_by_role("status").inner_text()
    site = open_sites().get("a.example")
    assert (site.group, site.switches, site.columns) == (
        GROUP,
        before.switches | {"browser": False, "mobile": True},
        before.columns,
    )
    assert (site.expected.budgets, site.expected.texts) == ((), ("Open", "</textarea> today"))


def test_the_form_tracks_no_site(client):
    assert client.post("/settings", data={"site": "a.example"}).status_code == 404
    assert open_sites().get("a.example") is None


def test_a_collected_sites_page_leads_to_its_group_and_settings(cli, client):
    fill(cli)
    page = client.get(f"/sites/{OTHER}").text
    assert f'href="/settings?site={OTHER}"' in page
    assert 'href="/?group=Birch"' in page


def test_a_site_that_is_added_joins_the_chosen_group(cli, client):
    fill(cli)
    assert (
        '<input type="hidden" name="group" value="Birch">' in client.get("/?group=Birch").text.split('action="/add"')[1]
    )
    client.post("/add", data={"url": "new.example", "group": "Birch"})
    assert open_sites().get("new.example").group == "Birch"
