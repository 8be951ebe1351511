"""Both CSS metrics, from a real server and a real browser."""

import pytest

import sitegauge
from tests.sites.server import Reply, redirect


def rule(number):
    """Each sheet has a colour of its own, so that the palette shows which were read, and how often."""
    return f"p{{color:#0000{number:02}}}"


def scan(site, browser):
    report = sitegauge.scan(site.url(), ["css", "css-colors"], browser=browser)
    assert report.ok, report.failures
    counts = {int(color["hex"][5:]): color["count"] for color in report.metrics["css-colors"].value["colors"]}
    return counts, report.metrics["css"]


@pytest.mark.parametrize("browser", [False, True])
def test_each_sheet_is_read_once(serve, browser):
    html = f"""<!doctype html><base href="/assets/">
        <link rel=stylesheet href=a.css><link rel="STYLESHEET" href="a.css#again"><link rel=stylesheet href=moved.css>
        <link rel=stylesheet href=print.css media=print><link rel=prefetch href=unused.css>
        <style>@import "from-style.css";{rule(1)}</style><svg><style>{rule(2)}</style></svg>
        <template><style>{rule(90)}</style></template><!-- <style>{rule(91)}</style> -->
        <style type=text/less>{rule(92)}</style><p style="color:#000003">"""
    site = serve(
        {
            "/": html,
            "/assets/a.css": f"\ufeff@layer x;@import url(deep/b.css) layer(x);{rule(4)}",
            "/assets/deep/b.css": f"@import 'c.css' supports(top:0);{rule(5)}@import 'late.css';",
            "/assets/deep/c.css": f"@import '../a.css';@import 'b.css';{rule(6)}",
            "/assets/deep/late.css": rule(93),
            "/assets/moved.css": redirect("/elsewhere/d.css"),
            "/elsewhere/d.css": f"@import 'e.css';{rule(7)}",
            "/elsewhere/e.css": f'@charset "windows-1252";#café{{top:0}}{rule(8)}'.encode("cp1252"),
            "/assets/print.css": rule(9),
            "/assets/from-style.css": rule(10),
            "/assets/unused.css": rule(94),
        }
    )
    counts, css = scan(site, browser)
    assert counts == dict.fromkeys(range(1, 11), 1)
    assert css.incomplete == ()
    assert css.value["selectors"]["ids"]["top"] == {"#café": 1}
    assert (css.value["rules"]["total"], css.value["sheet_count"]) == (10, 10)


def test_rendering_adds_what_scripts_make(serve):
    other = serve(
        {"/x.css": f"@import 'y.css';{rule(1)}", "/y.css": Reply(rule(2), headers={"Cache-Control": "no-store"})}
    )
    html = f"""<!doctype html><link rel=stylesheet href="{other.url("/x.css")}"><style id=grown>{rule(3)}</style>
        <div id=one></div><div id=two></div>
        <div><template shadowrootmode=open><style>{rule(4)}</style><p style="color:#000005"></template></div>
        <script>
          grown.sheet.insertRule("{rule(6)}");
          document.head.appendChild(document.createElement("style")).sheet.insertRule("{rule(7)}");
          document.head.appendChild(document.createElement("style")).textContent = "{rule(8)}";
          const shared = new CSSStyleSheet();
          shared.replaceSync("{rule(9)}");
          document.adoptedStyleSheets = [shared];
          for (const host of [one, two]) {{
            const root = host.attachShadow({{mode: "closed"}});
            root.adoptedStyleSheets = [shared];
            root.innerHTML = "<style>{rule(10)}</style><p>";
          }}
          setTimeout(() => shared.insertRule("{rule(12)}"), 30);
          one.style.cssText = "color:#000011";
          const gone = document.head.appendChild(document.createElement("style"));
          gone.textContent = "{rule(90)}";
          gone.remove();
        </script>"""
    counts, _ = scan(serve({"/": html}), browser=True)
    assert counts == dict.fromkeys(range(1, 13), 1) | {10: 2}  # one `<style>` in each of two shadow roots
    assert other.paths == ["/x.css", "/y.css"]


@pytest.mark.parametrize("browser", [False, True])
def test_a_sheet_that_fails_is_named(serve, browser):
    html = "<!doctype html><link rel=stylesheet href=a.css><link rel=stylesheet href=broken.css>"
    site = serve({"/": html, "/a.css": f"@import 'gone.css';{rule(1)}", "/broken.css": Reply(rule(2), 500)})
    counts, css = scan(site, browser)
    assert counts == {1: 1}
    assert len(css.incomplete) == 2
    assert all(name in " ".join(css.incomplete) for name in ("gone.css", "broken.css"))


def test_the_share_that_the_page_used(serve):
    used, unused = "p{top:0}", "i{top:0}"
    css = f"""/* 😀😀 }} */\r\n{used}{unused}
        @layer a{{{used}{unused}@media (min-width:1px){{{used}{unused}}}}}@media print{{{used}}}
        body{{{used}{unused}}}@keyframes k{{to{{top:0}}}}@font-face{{font-family:x}}{used[:-1]}"""
    html = f"""<!doctype html><meta charset=utf-8><link rel=stylesheet href=a.css><style>{used}{unused * 3}</style>
        <style id=grown></style><p>
        <script>setTimeout(() => ["{used}", "{unused}"].forEach(rule => grown.sheet.insertRule(rule)), 30)</script>"""
    _, outcome = scan(serve({"/": html, "/a.css": css}), browser=True)
    usages = [sheet["usage"] for sheet in outcome.value["sheets"]]
    assert [(usage["used_rules"], usage["rules"]) for usage in usages] == [(6, 11), (1, 4), (1, 2)]
    assert usages[0]["used_characters"] == 5 * len(used) + len("body{}")
    assert usages[1]["share"] == 0.25
    assert outcome.value["usage"]["used_rules"] == 8


def test_rules_that_scripts_insert_and_delete(serve):
    html = f"""<!doctype html><link id=linked rel=stylesheet href=a.css><style id=own>{rule(4)}{rule(91)}</style><p>
        <script>onload = () => setTimeout(() => {{
          linked.sheet.deleteRule(1);
          linked.sheet.insertRule("{rule(2)}", 1);
          linked.sheet.insertRule("blink{{top:0}}", 1);
          linked.sheet.cssRules[0].styleSheet.insertRule("{rule(6)}");
          own.sheet.deleteRule(1);
          own.sheet.insertRule("{rule(7)}");
          const made = new CSSStyleSheet();
          made.replaceSync("{rule(8)}{rule(92)}");
          document.adoptedStyleSheets = [made];
          setTimeout(() => made.deleteRule(1), 50);
        }}, 50)</script>"""
    linked = f"@import 'b.css';{rule(90)}/* }} */p::after{{content:'}}'}}@media screen{{{rule(1)}}}"
    site = serve({"/": html, "/a.css": linked, "/b.css": rule(5)})
    counts, css = scan(site, browser=True)
    assert counts == dict.fromkeys((1, 2, 4, 5, 6, 7, 8), 1)
    assert (css.value["usage"]["rules"], css.value["usage"]["used_rules"]) == (9, 8)
    assert css.value["comments"]["total"] == 1
    assert not css.incomplete
