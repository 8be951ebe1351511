"""The URL box and the forms, in Chromium."""

import threading

from playwright.sync_api import expect

from tests.environment import open_sites
from tests.sites.server import Reply, redirect

MARKUP = '"><x-injected><script>document.title="ran"</script>'


def scan(tab, url, *, links=False):
    tab.get_by_label("Address of a page to scan").fill(url)
    tab.get_by_label("Check links too").set_checked(links)
    tab.get_by_role("button", name="Scan").click()


def test_metrics_come_at_once_from_one_load_and_links_when_ready(dashboard, visit, serve, barriers):
    may_answer = threading.Event()
    html = f"<title>{MARKUP}</title><h1>Hi</h1><a href=/slow>1</a><a href=/gone>2</a><a href=/moved>3</a>"
    site = serve(
        {
            "/": Reply(html, headers={"X-Note": MARKUP}),
            "/slow": lambda _: may_answer.wait(30) and "<p>",
            "/moved": redirect("/slow"),
        }
    )
    tab = visit(dashboard)
    assert barriers(tab) == []
    scan(tab, site.url(), links=True)
    expect(tab.locator("#page")).to_contain_text(MARKUP, timeout=30_000)
    expect(tab.locator("#headers")).to_contain_text(MARKUP)
    expect(tab.locator("#vitals")).to_contain_text("LCP")
    expect(tab.locator("x-injected")).to_have_count(0)
    expect(tab.get_by_role("status")).to_have_text("Checking each link…")
    may_answer.set()
    expect(tab.get_by_role("status")).to_have_text("3 links checked", timeout=30_000)
    expect(tab.locator("#links tbody .tag")).to_have_text(["Broken", "Reachable", "Reachable"])
    expect(tab.locator("#links")).to_contain_text(f"Redirects to {site.url('/slow')}")
    assert site.paths.count("/") == 2  # one for all metrics, and one that scrolls
    assert barriers(tab) == []


def test_links_that_appear_on_scrolling_are_checked(dashboard, visit, serve):
    late = (
        "onscroll = () => document.links.length || document.body.insertAdjacentHTML('beforeend', '<a href=/gone>x</a>')"
    )
    site, tab = serve({"/": f"<body style='height:3000px'><script>{late}</script>"}), visit(dashboard)
    scan(tab, site.url(), links=True)
    expect(tab.locator("#links tbody .tag")).to_have_text(["Broken"], timeout=60_000)


def test_a_private_address_is_refused_and_the_setting_explained(dashboard, visit, serve, barriers, monkeypatch):
    monkeypatch.delenv("SITEGAUGE_ALLOW")
    site, tab = serve({"/": "<p>"}), visit(f"{dashboard}/scan", color_scheme="dark")
    scan(tab, site.url())
    expect(tab.locator(".notice code")).to_contain_text("SITEGAUGE_ALLOW=", timeout=30_000)
    expect(tab.get_by_label("Address of a page to scan")).to_have_value(site.url())
    assert (site.connections, barriers(tab)) == (0, [])


def test_a_site_is_added_collected_and_removed_without_script(dashboard, visit, serve):
    site, tab = serve({"/": "<title>Tide tables</title><h1>Tides</h1>"}), visit(dashboard, java_script_enabled=False)
    tab.get_by_label("Address of a site to track").fill(site.url())
    tab.keyboard.press("Enter")
    tab.get_by_role("button", name="Collect now").click()
    expect(tab.locator("h1")).to_have_text("Tide tables", timeout=30_000)
    tab.get_by_role("link", name="Sites").click()
    tab.get_by_role("button", name="Stop tracking http").press("Enter")
    expect(tab.get_by_role("button", name="Keep it")).to_be_focused()
    tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("status")).to_contain_text("no longer tracked")
    assert list(open_sites().all()) == []


def test_another_sites_page_can_link_to_the_dashboard_but_not_act_on_it(dashboard, visit, serve):
    target = serve({"/": "<p>"})
    forms = "".join(
        f"<form method=post action={dashboard}/{action}><button name=url value={target.url()}>{action}</button></form>"
        for action in ("add", "scan")
    )
    other = serve({"/": f"{forms}<a href={dashboard}/ranks>link</a>"})
    tab = visit(other.url())
    for label, status in (("add", 403), ("scan", 403), ("link", 200)):
        tab.goto(other.url())
        with tab.expect_navigation() as navigation:
            tab.get_by_text(label).click()
        assert navigation.value.status == status
    assert (list(open_sites().all()), target.connections) == ([], 0)


def test_the_html_report_stands_alone(cli, visit, serve, barriers, tmp_path):
    colors = "".join(f".c{number}{{color:#{number:02x}4080}}" for number in range(0, 240, 6))
    site = serve({"/": f"<meta charset=utf-8><title>Ebbe und Flöße {MARKUP}</title><style>{colors}</style><h1>Hi</h1>"})
    result = cli("scan", site.url(), site.url("/gone"), "--format", "html")
    (file := tmp_path / "report.html").write_bytes(result.stdout_bytes)
    requests_so_far, tab = len(site.requests), visit(file.as_uri())
    assert (result.exit_code, len(site.requests)) == (1, requests_so_far)
    expect(tab.locator("[id='1-page']")).to_contain_text(f"Ebbe und Flöße {MARKUP}")
    expect(tab.locator(".notice")).to_contain_text("404")
    expect(tab.locator("img")).to_have_js_property("naturalWidth", 1280)
    expect(tab.locator("script, link, x-injected")).to_have_count(0)
    swatches = tab.locator("[id='1-css-colors'] .swatches li:visible")
    expect(swatches).to_have_count(30)
    tab.get_by_label("Show all 40").check()
    expect(swatches).to_have_count(40)
    assert barriers(tab) == []
