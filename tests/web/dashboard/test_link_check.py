"""The dashboard's link check calls a link broken only if a visitor would find it so."""

from playwright.sync_api import expect

from tests.sites.pages import html, links
from tests.sites.server import Reply
from tests.web.dashboard.test_acting import scan


def expect_states(tab, *states):
    expect(tab.locator("#links tbody .tag")).to_have_text(states, timeout=60_000)


def test_an_invalid_link_is_broken(dashboard, visit, serve):
    tab = visit(dashboard)
    scan(tab, serve({"/": links("http://exa mple/", "/", "mailto:a@b.c")}).url(), links=True)
    expect_states(tab, "Broken", "Reachable")
    expect(tab.locator("#links tbody th").first).to_contain_text("http://exa mple/")


def test_the_sites_own_links_get_its_credentials_unless_they_may_act(dashboard, visit, serve):
    other, tab = serve({"/": html()}), visit(dashboard)
    markup = links("/a", other.url(), "/logout") + '<a href="/b" data-method="delete">Delete</a>'
    refusal = Reply("", 401, {"WWW-Authenticate": 'Basic realm="a"'})
    site = serve({"*": lambda seen: markup if "authorization" in seen.headers else refusal})
    scan(tab, site.url().replace("//", "//name:long-secret@"), links=True)
    expect_states(tab, "Not verified", "Not verified", "Reachable", "Reachable")
    assert not {"/logout", "/b"} & set(site.paths)
    assert not any("authorization" in seen.headers for seen in other.requests)
    assert "long-secret" not in tab.content()


def test_links_that_robots_txt_disallows_are_not_counted_and_can_be_checked(dashboard, visit, serve):
    site, tab = serve({"/": links("/", "/gone"), "/robots.txt": "User-agent: *\nDisallow: /"}), visit(dashboard)
    scan(tab, site.url(), links=True)
    expect(tab.get_by_role("status")).to_have_text("0 of 2 links checked", timeout=60_000)
    expect(tab.locator("#links")).to_contain_text("“Ignore robots.txt” checks it anyway")
    tab.get_by_label("Ignore robots.txt").check()
    scan(tab, site.url(), links=True)
    expect_states(tab, "Broken", "Reachable")
