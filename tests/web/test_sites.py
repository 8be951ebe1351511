from io import BytesIO
from urllib.parse import quote

import pytest
from PIL import Image

from sitegauge.model import clock
from tests.sites.server import Reply


def pages(api, path, field, **query):
    """Each page's entries, by following `next`."""
    page = api.get(path, params=query).json()
    return [page[field], *(pages(api, path, field, **query | {"after": page["next"]}) if page["next"] else ())]


def test_add_page_and_remove(api, store):
    keys = ["a.com", "a.com/history", "b.com/x/y?q=1#top", "http://c.com:8080"]
    assert [api.post("/api/v1/sites", json={"url": key}).status_code for key in keys] == [201] * 4
    again = api.post("/api/v1/sites", json={"url": "https://A.com", "lighthouse": True})
    assert (again.status_code, again.json()["lighthouse"]) == (200, True)
    listed = pages(api, "/api/v1/sites", "sites", limit=2)
    assert [[site["site"] for site in page] for page in listed] == [keys[:2], keys[2:]]
    for key in keys:
        assert api.get(f"/api/v1/sites/{quote(key)}/history").json() == {"site": key, "days": [], "next": None}
        assert [api.delete(f"/api/v1/sites/{quote(key, safe='')}").status_code for _ in range(2)] == [204, 404]
    assert api.get("/api/v1/sites").json() == {"sites": [], "next": None}


@pytest.mark.parametrize(
    "body",
    [
        {},
        [],
        {"url": "ftp://a.com"},
        {"url": "https://ann:s3cret@a.com"},
        {"url": "a.com", "browser": "no"},
        {"url": "a.com", "named_on": "here"},
    ],
)
def test_a_bad_site_is_refused(body, api):
    answer = api.post("/api/v1/sites", json=body)
    assert (answer.status_code, answer.headers["content-type"]) == (400, "application/problem+json")
    assert "s3cret" not in answer.text
    assert api.get("/api/v1/sites").json()["sites"] == []


def test_a_key_with_escapes_goes_in_the_query(api):
    site = {"url": "a.com/?next=%2Fhome"}
    api.post("/api/v1/sites", json=site)
    assert api.get("/api/v1/sites/-/history", params=site).json()["site"] == site["url"]
    assert api.delete("/api/v1/sites/-", params=site).status_code == 204


def test_import(api):
    answer = api.post("/api/v1/sites/import?browser=false", content="Domain;N\na.com;1\n?;2\n".encode("utf-16"))
    rows = [{"line": 3, "problem": "'?' is not a domain or a URL"}]
    assert answer.json() == {
        "added": 1,
        "updated": 0,
        "unchanged": 0,
        "repeated": 0,
        "unusable": 1,
        "unusable_rows": rows,
    }
    assert api.get("/api/v1/sites").json()["sites"][0]["browser"] is False
    assert api.post("/api/v1/sites/import").status_code == 400
    assert api.post("/api/v1/sites/import", files={"file": "b.com"}).status_code == 415


def test_history_in_pages_both_ways(api, store, serve, cli):
    site = serve({"/": "<p><p>"})
    cli("sites", "add", "--no-browser", site.url())
    dates = ["2026-01-01", "2026-01-02", "2026-01-03"]
    for date in dates:
        cli("daily", "--date", date)
    path = f"/api/v1/sites/{site.url().rstrip('/')}/history"

    def paged(**query):
        return [[day["date"] for day in page] for page in pages(api, path, "days", limit=2, **query)]

    assert paged() == [dates[:2], dates[2:]]
    assert paged(order="newest") == [dates[:0:-1], dates[:1]]
    assert paged(since=dates[1], until=dates[1]) == [dates[1:2]]
    assert api.get(path).json()["days"][0]["metrics"]["html"]["value"]["elements"]["p"] == 2
    assert api.get(path, params={"values": False}).json()["days"][0]["metrics"]["html"]["summary"]["total"] == 5


def test_the_screenshot_is_the_latest_that_there_is(api, serve, cli):
    site = serve()
    cli("sites", "add", site.url())
    for day, page in enumerate(["<body bgcolor=red>", "<body bgcolor=blue>", Reply("", 404)], 1):
        site.routes["/"] = page
        cli("daily", "--date", f"2026-01-0{day}")

    def shown(**query):
        answer = api.get(f"/api/v1/sites/{quote(site.url(), safe='')}/screenshot", params=query)
        image = Image.open(BytesIO(answer.content))
        assert answer.headers["content-type"] == image.get_format_mimetype()
        return answer.headers["sitegauge-date"], image.format, image.size, image.convert("RGB").getpixel((9, 9))

    assert shown() == ("2026-01-02", "PNG", (1280, 800), (0, 0, 255))
    assert shown(date="2026-01-01", format="webp") == (
        "2026-01-01",
        "WEBP",
        (640, 400),
        pytest.approx((255, 0, 0), abs=3),
    )


def test_health_pages_its_sites_and_not_its_totals(api):
    api.post("/api/v1/sites/import", content="a.com\nb.com\nc.com")
    assert [len(page) for page in pages(api, "/api/v1/health", "sites", limit=2)] == [2, 1]
    last = api.get("/api/v1/health?after=b.com").json()
    assert (last["date"], last["never_attempted"], last["sites"][0]["site"]) == (clock.today(), 3, "c.com")


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("sites/a.com/history", 404),
        ("sites/a.com/screenshot", 404),
        ("sites/%23site/history", 400),
        ("sites/a.com/history?after=soon", 400),
        ("sites?limit=0", 400),
        ("sites?after=" + "x" * 2000, 400),
        ("health?date=2027-13-01", 400),
    ],
    ids=range(7),
)
def test_wrong_requests(path, status, api):
    answer = api.get(f"/api/v1/{path}")
    assert (answer.status_code, answer.headers["content-type"]) == (status, "application/problem+json")
