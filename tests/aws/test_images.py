import json
from base64 import b64decode
from urllib.request import urlopen

import pytest

from sitegauge.history.screenshots import backfill
from sitegauge.model.failure import UsageError
from tests.cloud import gateway_event, invoke, sample_event
from tests.environment import open_store
from tests.pictures import GREEN, RED, noise, opened, png_claiming, quarters, saved
from tests.sites.server import Reply, redirect

PNG = saved(quarters(800, 400))


@pytest.fixture
def site(serve, monkeypatch):
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.1")
    return serve({"/logo.png": PNG})


def optimize(url, **query):
    return invoke("optimize_image.http", gateway_event("/api/v1/images/optimize", url=url, **query))


def test_the_route_and_the_command_give_the_same_webp(site, cli, tmp_path):
    answer = invoke("optimize_image.http", sample_event("optimize_image.http", site.url("")))
    webp = b64decode(answer["body"])
    assert (answer["headers"]["content-type"], opened(webp).size) == ("image/webp", (320, 160))
    as_json = json.loads(optimize(site.url("/logo.png"), width=320, format="json")["body"])
    assert (b64decode(as_json["base64"]), as_json["height"]) == (webp, 160)
    assert cli("image", site.url("/logo.png"), "-o", "-", "--width", 320).stdout_bytes == webp


def test_a_site_that_turns_our_name_away_is_asked_as_a_browser(site):
    site.routes["/shy"] = lambda request: Reply("", 403) if "sitegauge" in request.headers["user-agent"] else PNG
    assert optimize(site.url("/shy"))["statusCode"] == 200


@pytest.mark.parametrize(
    ("reply", "query", "status", "code"),
    [
        ("<html>", {}, 502, "not_image"),
        (PNG[:200], {}, 502, "broken_image"),
        (png_claiming(50_000, 50_000), {}, 502, "too_large"),
        (Reply(iter(lambda: bytes(1 << 20), None)), {}, 502, "too_large"),
        (Reply(PNG, 404), {}, 502, "http_status"),
        (Reply("", 403, {"cf-mitigated": "challenge"}), {}, 502, "blocked"),
        (PNG, {"width": 0}, 400, "bad_request"),
        (PNG, {"quality": 101}, 400, "bad_request"),
        (PNG, {"crop": "1,2,3"}, 400, "bad_request"),
        (PNG, {"crop": "0,0,900,9"}, 400, "bad_request"),
    ],
    ids=range(10),
)
def test_refusals(site, reply, query, status, code):
    site.routes["/x"] = reply
    answer = optimize(site.url("/x"), **query)
    assert (answer["statusCode"], json.loads(answer["body"])["code"]) == (status, code)


def test_no_request_reaches_a_private_address(site, serve):
    private = serve({"/": PNG}, host="127.0.0.2")
    site.routes["/away"] = redirect(private.url())
    assert optimize(private.url())["statusCode"] == optimize(site.url("/away"))["statusCode"] == 403
    assert private.connections == 0


def test_a_result_too_large_for_lambda_comes_as_a_link(site, cloud):
    site.routes["/huge"] = saved(noise(2200, 2200), "BMP")
    answer = optimize(site.url("/huge"), quality=100)
    link = json.loads(answer["body"])
    assert (answer["statusCode"], answer["headers"]["location"]) == (303, link["url"])
    assert link["url"].startswith(f"{cloud.endpoint}/{cloud.bucket}/results/")
    assert "X-Amz-Signature" in link["url"]
    with urlopen(link["url"]) as download:
        assert (download.headers["content-type"], opened(download.read()).size) == ("image/webp", (2200, 2200))


def test_that_holds_for_every_route(cloud, cli, monkeypatch):
    cli("sites", "import", "-", input="".join(f"s{number}.example\n" for number in range(30)))
    event = gateway_event("/api/v1/sites")
    whole = invoke("api.http", event)["body"]
    monkeypatch.setattr("sitegauge.aws.oversize._MAX_PAYLOAD_BYTES", 2000)
    with urlopen(invoke("api.http", event)["headers"]["location"]) as download:
        assert download.read().decode() == whole
    monkeypatch.setenv("SITEGAUGE_BUCKET", "absent")
    assert json.loads(invoke("api.http", event)["body"])["code"] == "store_unavailable"


def test_a_new_png_gets_a_thumbnail_of_its_top(cloud):
    blobs = open_store().blobs
    tall = saved(quarters(1280, 3000))
    blobs.put({"screenshots/example.png": tall, "screenshots/a b+é.png": tall, "screenshots/bad.png": tall[:99]})
    event = sample_event("convert_images.handler")
    keys = ("screenshots/bad.png", "screenshots/a+b%2B%C3%A9.png", "screenshots/gone.png", "thumbnails/example.webp")
    event["Records"] += [{"s3": {"object": {"key": key}}} for key in keys]
    result = invoke("convert_images.handler", event)
    assert (result["converted"], list(result["failed"])) == (2, ["screenshots/bad.png", "screenshots/gone.png"])
    assert list(blobs.names("thumbnails/")) == ["thumbnails/a b+é.webp", "thumbnails/example.webp"]
    thumbnail = opened(blobs.get("thumbnails/example.webp"))
    assert thumbnail.size == (640, 400)
    assert [thumbnail.getpixel((x, 390)) for x in (9, 630)] == [pytest.approx(color, abs=5) for color in (RED, GREEN)]


def test_a_backfill_goes_on_where_it_stopped(store):
    store.blobs.put({f"screenshots/{number}.png": PNG for number in range(5)} | {"screenshots/notes.txt": b"x"})
    first = invoke("convert_images.handler", {"limit": 3})
    assert first == {"converted": 3, "failed": {}, "next": "screenshots/2.png"}
    assert invoke("convert_images.handler", {"after": first["next"]}) == {"converted": 2, "failed": {}, "next": None}
    assert len(list(store.blobs.names("thumbnails/"))) == 5


def test_a_backfill_stops_when_its_time_is_up(monkeypatch):
    monkeypatch.setattr("sitegauge.history.screenshots._PAGE", 2)
    blobs = open_store().blobs
    blobs.put({f"screenshots/{number}.png": PNG for number in range(3)})
    assert backfill(blobs, "screenshots/", "", 100, has_time=lambda: False).next == "screenshots/1.png"


def test_a_backfill_of_another_prefix(cloud):
    open_store().blobs.put({"old/2020/a.PNG": PNG})
    invoke("convert_images.handler", {"prefix": "old/"})
    assert list(open_store().blobs.names("thumbnails/")) == ["thumbnails/old/2020/a.webp"]


@pytest.mark.parametrize("event", [{"prefix": "screenshots"}, {"limit": 0}, {"limit": "9"}, {"prefx": "old/"}])
def test_a_wrong_backfill_is_refused(event):
    with pytest.raises(UsageError):
        invoke("convert_images.handler", event)
