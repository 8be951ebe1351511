import json
import threading
from urllib.parse import urlsplit

from sitegauge.checking.analyze import MAX_LINKS, link_job
from tests.cloud import gateway_event, invoke, sample_event
from tests.sites.server import Reply, redirect
from tests.web.test_jobs import finished, lambda_api  # noqa: F401 - a fixture

LAZY = """<!doctype html><title>Shop</title><h1>Top</h1><div style="height:4000px"></div><p id=end>End</p><script>
    new IntersectionObserver(([entry], observer) => entry.isIntersecting && fetch('/more').then(async (answer) => {
        observer.disconnect(); document.body.insertAdjacentHTML('beforeend', await answer.text())
    })).observe(end)</script>"""


def test_the_outline_takes_in_lazy_content(api, serve):
    site = serve({"/": LAZY, "/more": Reply("<h2>Later</h2><a href=/a>a</a>", delay=0.2)})
    outline = api.get("/api/v1/analyze", params={"url": site.url()}).json()
    assert (outline["title"], outline["headings"]["h2"], outline["links"]) == (
        "Shop",
        1,
        {"internal": 1, "external": 0},
    )
    assert not outline.keys() & {"advancedLinkData", "incomplete"}
    assert "/a" not in site.paths


def test_an_endless_feed_ends(api, serve):
    feed = """<h1>Feed</h1><div style='height:2000px'></div>
        <script>onscroll = () => document.body.style.height = scrollY + 5000 + 'px'</script>"""
    outline = api.get("/api/v1/analyze", params={"url": serve({"/": feed}).url()}).json()
    assert "scrolled" in outline["incomplete"][0]


def test_links_are_checked_in_the_background(api, serve):
    inner = serve({"/": "<p>"}, host="127.0.0.2")
    markup = "".join(
        f"<a href={path}>x</a>" for path in ("/slow", "/slow#again", "/old", "/gone", inner.url(), "mailto:a@b.c")
    )
    polled = threading.Event()
    site = serve({"/": markup, "/slow": lambda _: polled.wait(60) and "<p>", "/old": redirect("/slow")})
    poll = api.get("/api/v1/analyze", params={"url": site.url(), "performDeepAnalysis": "true"}).json()[
        "advancedLinkData"
    ]
    assert api.get(poll).status_code == 202
    polled.set()
    finished(poll.rpartition("/")[2])
    answer = api.get(poll)
    fields = ("url", "reachable", "status", "redirects", "final_url", "https")
    assert [tuple(link[field] for field in fields) for link in answer.json()["links"]] == [
        (site.url("/slow"), True, 200, False, site.url("/slow"), False),
        (site.url("/old"), True, 200, True, site.url("/slow"), False),
        (site.url("/gone"), False, 404, False, site.url("/gone"), False),
        (inner.url(), None, None, False, inner.url(), False),
    ]
    assert inner.connections == 0
    assert api.get("/api/v1/advancedLinkData/unknown").status_code == 404


def test_on_lambda(serve, cloud, lambda_api, monkeypatch):  # noqa: F811
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.1")
    monkeypatch.setenv("SITEGAUGE_WORKER", "AnalyzeJob")
    site = serve({"/": "<a href=/gone>x</a>"})
    outline = json.loads(invoke("analyze.http", sample_event("analyze.http", site.url()))["body"])
    poll = gateway_event(urlsplit(outline["advancedLinkData"]).path)
    assert outline["advancedLinkData"].startswith("https://api.example/api/v1/advancedLinkData/")
    assert invoke("api.http", poll)["statusCode"] == 202
    invoke("analyze.job", json.loads(lambda_api.requests[0].body))
    assert json.loads(invoke("api.http", poll)["body"])["links"][0]["status"] == 404
    assert "expires_at" in cloud.items()[0]


def test_the_links_fit_an_asynchronous_invocation():
    assert link_job("", ["x"] * (MAX_LINKS + 5))["left_out"] == 5
    assert len(json.dumps(link_job("", ["x" * 5000] * 1000))) < 1_000_000
