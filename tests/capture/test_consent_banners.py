"""Consent banners are hidden for the screenshot and for nothing else. benchmarks/consent.py tries real libraries."""

import pytest

import sitegauge
from sitegauge.page.screen_grid import different_area

METRIC = "screenshot-colors"
PAGE = """<!doctype html><meta charset=utf-8><body style="margin:0;background:#fdf6e3">
<main><h1 style="margin:0;padding:90px;background:#0b4f6c;color:white">Tide tables</h1><p>High water at noon</main>"""
BAR = "position:fixed;inset:auto 0 0;padding:40px;background:red;z-index:9"
BOX = "position:fixed;inset:30%;background:red;z-index:9"
BACKDROP = "<div style='position:fixed;inset:0;background:#0008;z-index:8'></div>"
NOTICE = "<p>We use cookies to count visits.</p><button onclick=\"fetch('/answered')\">Accept</button>"
LANGUAGES = [
    ("Wir verwenden Cookies.", "Alle akzeptieren"),
    ("Ce site utilise des traceurs.", "Tout refuser"),
    ("Käytämme evästeitä.", "Hyväksy"),
    ("Ta strona używa ciasteczek.", "Rozumiem"),
    ("Sitemizde çerezler kullanılmaktadır.", "Kabul et"),
    ("Мы используем куки.", "Понятно"),
    ("当サイトはクッキーを使用します。", "すべて同意する"),
    ("نستخدم ملفات تعريف الارتباط", "موافق"),
]
BANNERS = {
    "languages": "".join(f"<div style='{BAR}'>{text} <button>{label}</button></div>" for text, label in LANGUAGES),
    "only a cross": f"<div style='{BAR}'>This site uses cookies. <button>×</button></div>",
    "no word of cookies": f"<div style='{BAR}'>Your privacy <button>Agree</button><button>Deny</button></div>",
    "raised": f"<div style='position:absolute;bottom:0;z-index:999;background:red'>{NOTICE}</div>",
    "deep in a large page": f"<div>{'<p>' * 100}</div>" * 50 + f"<div><div><div><div style='{BAR}'>{NOTICE}",
    "backdrop": f"{BACKDROP}<div style='{BOX}'>{NOTICE}</div>",
    "opaque backdrop": f"{BACKDROP.replace('#0008', '#222')}<div style='{BOX}'>{NOTICE}</div>",
    "modal dialog": f"<dialog id=d onclose=\"fetch('/answered')\">{NOTICE}</dialog><script>d.showModal()</script>",
    "shadow root": f"<x-y><template shadowrootmode=open>{BACKDROP}<div style='{BOX}'>{NOTICE}</div></template></x-y>",
    "frame": f"{BACKDROP}<iframe style='{BOX}' src=/notice></iframe>",
    "blur and lock": f"""<style>main {{filter: blur(9px); transition: 9s}} .no-scroll {{position: fixed}}
        html::after {{content: ''; position: fixed; inset: 0; z-index: 999; background: #0008}}</style>
        <div style='{BOX}'>{NOTICE}</div><script>document.body.className = 'no-scroll'</script>""",
    "sliding in": "<style>@keyframes in {from {translate: 0 100%}}</style>"
    f"<div style='{BAR};animation:in 99s'>{NOTICE}</div>",
    "listed, in an unknown language": f"<div id=onetrust-consent-sdk>{BACKDROP}<div style='{BOX}'>"
    "Rydym yn defnyddio cwcis ar y wefan. <button>Derbyn</button></div></div>",
    "listed, in the flow": f"<div id=nhsuk-cookie-banner style='background:red'>{NOTICE}</div>",
}
TINT = "position:fixed;inset:0;z-index:-1;background:#00f4"
SHELL = "position:fixed;inset:0;background:red"
NOT_BANNERS = {
    "a baker's header": f"""<header class=cookie-bar style='{BAR}'>The best cookie recipes <a href=/c>Cookies</a>
        <a href=/p>Privacy policy</a> <button>Subscribe</button></header>{PAGE}""",
    "a baker's newsletter": f"""{PAGE}<div role=dialog style='{BOX}'>A new cookie every week! We respect your privacy.
        <button>Sign up</button><button>×</button></div>""",
    "a baker's hero": f"<div id=cookie-banner style='{BOX}'>Cookies of the month <a href=/r>See more</a></div>{PAGE}",
    "a policy in a shell": f"<div style='{SHELL}'><h1>Privacy</h1><p>We use cookies with your consent.</p></div>",
    "a closed banner": f"{PAGE}<div style='{BAR};visibility:hidden'>{NOTICE}</div>",
}


def screen_of(site, path):
    return sitegauge.scan(site.url(path), METRIC).metrics[METRIC].value


def assert_only_the_banner_is_hidden(site):
    plain, covered = screen_of(site, "/plain"), screen_of(site, "/")
    assert (plain["consent_banner"], covered["consent_banner"]) == ("none", "hidden")
    assert different_area(plain["grid"], covered["grid"]).share == 0
    assert "/answered" not in site.loaded_paths


@pytest.mark.parametrize("kind", BANNERS)
def test_a_banner_is_hidden_and_not_answered(serve, kind):
    assert_only_the_banner_is_hidden(serve({"/plain": PAGE, "/": PAGE + BANNERS[kind], "/notice": NOTICE}))


def test_a_banner_in_a_frame_of_another_origin_is_hidden(serve):
    frame = f"<div style='{BOX}'><iframe src={serve({'/': NOTICE}).url()}></iframe></div>"
    assert_only_the_banner_is_hidden(serve({"/plain": PAGE, "/": PAGE + BACKDROP + frame}))


@pytest.mark.parametrize(
    "page",
    [
        f"<div style='{SHELL}'><canvas></canvas><button>Zoom</button>{{}}</div>",
        f"{PAGE}<header style='position:fixed;inset:0 0 auto;background:tan'><nav>Home, tides</nav>{{}}</header>",
        f"{PAGE}<i style='{TINT}'></i><div style='position:fixed'>{{}}</div>",
        f"{PAGE}<div style='position:fixed;inset:0 0 auto;background:tan'>{'<a href=/a>Tides</a>' * 5}{{}}</div>",
    ],
    ids=["shell", "header", "tint", "header without landmarks"],
)
def test_what_belongs_to_the_site_stays(serve, page):
    notice = f"<div style='background:blue'>{NOTICE}</div>"
    assert_only_the_banner_is_hidden(serve({"/plain": page.format(""), "/": page.format(notice)}))


@pytest.mark.parametrize("kind", NOT_BANNERS)
def test_other_talk_of_cookies_is_left_alone(serve, kind):
    assert screen_of(serve({"/": NOT_BANNERS[kind]}), "/")["consent_banner"] == "none"


def test_the_other_metrics_are_those_of_a_visitor_who_has_not_answered(serve):
    watch = """<script>new MutationObserver(() => { fetch('/noticed'); document.body.append(new Image()) })
        .observe(document.querySelector('aside'), {attributes: true})</script>"""
    banner = f"<style>aside {{{BOX}}} aside[style] {{color: teal}}</style><aside>{NOTICE}</aside>{watch}"
    site, others = serve({"/": PAGE + banner}), ["html", "css", "css-colors", "network"]
    untouched, hidden = sitegauge.scan(site.url(), others), sitegauge.scan(site.url(), [*others, "vitals", METRIC])
    assert hidden.metrics[METRIC].value["consent_banner"] == "hidden"
    assert hidden.metrics["vitals"].value["lcp_ms"]
    assert [hidden.metrics[name].value for name in others] == [untouched.metrics[name].value for name in others]
