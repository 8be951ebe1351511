"""The dashboard on a site with both profiles and a check, over each store."""

import re

import pytest

from sitegauge.model.target import Target
from sitegauge.web.dashboard.rendering import site_link
from tests.sites.pages import html

HEAD = '<!doctype html><meta name="viewport" content="width=device-width"><title>Shop</title><h1>Our shop</h1>\n'


@pytest.fixture
def key(store, serve, cli):
    """`store` comes first, so that the settings name it before the application reads them."""
    links = '<a href="/gone">Offers</a> <a href="/lost">Jobs</a>'
    site = serve({"/": f'{HEAD}{links}<div id="banner" style="width: 900px">Sale</div>', "/about": html()})
    cli("sites", "add", "--mobile", "--check", site.url())
    assert cli("daily").exit_code == 0
    return Target.parse(site.url()).key


def test_every_page_works_and_a_site_switches_between_its_profiles(key, client, cli):
    def text(path):
        answer = client.get(path)
        assert answer.status_code == 200, path
        return answer.text

    def screenshot(page):
        return client.get(re.search(r'src="(/screenshots/\w+\.png)"', page)[1]).content

    desktop, phone = text(site_link(key)), text(site_link(key, "mobile"))
    assert f'href="{site_link(key, "mobile")}' in desktop
    assert (screenshot(desktop)[:4], screenshot(phone)[:4]) == (b"\x89PNG", b"\x89PNG")
    assert screenshot(desktop) != screenshot(phone)
    assert ("div#banner" in phone, f"{key}/, line 2" in desktop) == (True, True)
    assert "2 errors of the check" in text("/")
    for path in ("/", "/findings", "/changes", "/technologies", "/ranks", "/ledger"):
        assert "&lt;mobile" not in text(path)

    def rules():
        return [each["rule"] for each in client.get("/api/v1/sites/-/findings", params={"url": key}).json()["findings"]]

    assert rules() == ["http-error", "http-error", "overflow"]
    client.post("/dismiss", data={"site": key, "rule": "overflow", "subject": "div%23banner"})
    assert rules() == ["http-error", "http-error"]
    cli("sites", "add", "--no-check", key)
    assert rules() == []
    assert "of the check" not in text("/")
