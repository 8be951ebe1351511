"""Which colours a rendered page uses, by Chromium's record of the rules that applied; and merged palettes."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import sitegauge
from sitegauge.history.changes import Feed
from sitegauge.metrics import select_metrics
from sitegauge.scanning.scanner import Scanner
from tests.days import day
from tests.environment import current_settings, open_history
from tests.sites.server import Reply

# The colours that begin with 1 are used by the page, and those that begin with 2 are only declared.
CSS = """
/* 🎨 { */ :root { --read: #100001; --unread: #200001; --alias: var(--deep); --deep: #100002; --rgb: 16, 0, 3 }
p { color: var(--read); background: var(--alias); border-color: rgb(var(--rgb)); content: "}" }
p::before { content: "x"; color: #100004 }
.absent { color: #200002; background: var(--unread); --read: #200003 }
p:hover { color: #200004 }
@media print { p { color: #200005 } }
@media screen { p { outline-color: #100005 } .absent { color: #200006 } }
@layer base { p { caret-color: #100006 } .absent { color: #200007 } }
div { & b { color: #100007 } & i { color: #200008 } @media print { color: #200009 } @media screen { color: #10000d; } }
.card { --ground: #100008; background: var(--ground) } .special { --ground: #100009 }
b { animation: glow 100s; background: var(--nowhere, #10000a) }
@keyframes glow { to { color: #10000b } } @keyframes idle { to { color: #20000a } }
"""
BODY = '<p>Hi</p><div class=card><b style="color:#10000c">x</b></div><div class="card special">y</div>'
SHARED = Reply("p { color: #100001 } h1 { color: #100002 } h2 { color: #200001 }", type="text/css")


def colors(url, **options):
    return sitegauge.scan(url, metrics=["css-colors"], **options).metrics["css-colors"].value["colors"]


def test_a_colour_is_in_use_if_a_rule_that_applied_gives_or_reads_it(serve):
    url = serve({"/": f"<!doctype html><meta charset=utf-8><style>{CSS}</style>{BODY}"}).url()
    found = {color["hex"]: color["in_use"] for color in colors(url)}
    assert found == {f"#1000{n:02x}": True for n in range(1, 14)} | {f"#2000{n:02x}": False for n in range(1, 11)}
    assert not any("in_use" in color for color in colors(url, browser=False))


def two_pages(serve):
    own = "<style>.own { color: #100003 }</style><h1 class=own>Two</h1>"
    return serve(
        {
            "/": "<link rel=stylesheet href=/site.css?v=1><p>One",
            "/two": f"<link rel=stylesheet href=/site.css?v=2>{own}",
            "/gone": Reply("", 404),
            "*": SHARED,
        }
    )


def test_merged_palettes_count_a_shared_sheet_once_and_a_use_on_any_page(serve, cli):
    site = two_pages(serve)
    _, *tokens = json.loads(cli("scan", site.url(), site.url("/two"), "--export", "tokens").stdout)["color"].values()
    facts = {token["$value"]["hex"]: token["$extensions"]["sitegauge"] for token in tokens}
    assert {color: (each["count"], each["in_use"]) for color, each in facts.items()} == {
        "#100001": (1, True),
        "#100002": (1, True),
        "#100003": (1, True),
        "#200001": (1, False),
    }
    picture = ElementTree.fromstring(cli("scan", site.url(), site.url("/two"), "--export", "svg").stdout)
    assert [text.text for text in picture.findall("{*}text")] == ["In use: 3 colours", "Only declared: 1 colour"]
    assert "Only declared" in cli("scan", site.url(), "-m", "css-colors").stdout


def test_a_page_that_failed_is_named_and_no_palette_is_written(serve, cli):
    site = two_pages(serve)
    result = cli("scan", site.url(), site.url("/gone"), site.url("/two"), "--no-browser", "--export", "tokens")
    assert (result.exit_code, result.stdout) == (1, "")
    assert f"{site.url('/gone')} answers 404" in result.stderr


def test_the_upgrade_that_added_the_use_is_no_change(serve):
    site, history = two_pages(serve), open_history()
    scanner = Scanner(select_metrics(["css-colors"]), current_settings(), trusts_target=True, returns_captures=True)
    scanned = scanner.scan(site.url())
    outcome = scanned.metrics["css-colors"]
    without_use = [{key: each for key, each in color.items() if key != "in_use"} for color in outcome.value["colors"]]
    assert without_use != outcome.value["colors"]
    older = replace(outcome, version=1, value=outcome.value | {"colors": without_use})
    history.save(replace(scanned, metrics={"css-colors": older}), day(1))
    history.save(scanned, day(2))
    assert list(Feed(history.store)) == []
