"""Cold and warm time of every handler as built, under Lambda's emulator.

Run `make test-stack` first, which builds the stack. Handlers may be named, to time only those.
"""

import io
import json
import statistics
import sys
import time
from datetime import date, timedelta
from functools import partial
from itertools import count

from PIL import Image

from benchmarks.harness import debian_package, print_table, seconds
from tests.billing import item_bytes
from tests.cloud import Cloud, gateway_event, moto_server, sample_event, sns_event
from tests.sites.server import Reply, Site
from tests.stack.built import BUILD, SIZE_LIMIT, size, stack
from tests.stack.emulator import emulated

COLD_STARTS = 3
PAGE = "/tutorial/index.html"
LINKED_PAGE = "<title>Pages</title>" + "".join(f'<p><a href="/{number}">Page {number}</a>' for number in range(50))
LEDGER_SITES = 5000

_days = ((date(2001, 1, 1) + timedelta(number)).isoformat() for number in count())


def event_for(handler, url, **message):
    """Never the same work twice, since a handler passes over what is stored already."""
    if handler.endswith(".daily"):
        return sns_event({"domain": url, "date": next(_days), **message})
    event = json.loads(
        json.dumps(sample_event(handler)).replace("https://example.com/", url).replace("example.com", url)
    )
    return event | {"id": f"{int(time.time())}-{next(_days)}"} if handler.endswith(".job") else event


def call(function, event):
    answer = function.invoke(event) or {}
    assert answer.get("statusCode", 200) < 300, answer
    assert not any(map(answer.get, ("unchanged", "malformed", "failed"))), answer
    assert '"failures":{"' not in function.log.read_text(), function.log.read_text()


def cold_and_warm(handler, settings, url, **message):
    """Medians. A cold call includes the start of Python."""
    cold, warm = [], []
    for _ in range(COLD_STARTS):
        with emulated(handler, settings) as function:
            for times in (cold, warm):
                times.append(seconds(partial(call, function, event_for(handler, url, **message))))
                time.sleep(0.2)  # for its browser to close
    return statistics.median(cold), statistics.median(warm)


def print_sizes():
    print_table(("Layer", "MB"), *((layer.name, size(layer) / 1e6) for layer in sorted(BUILD.glob("*Layer"))))
    largest = max(map(stack().size_of, stack().functions))
    print(f"The largest function has {largest / 1e6:.0f} MB, {largest / SIZE_LIMIT:.0%} of the limit.\n")


def print_times(handlers, endpoint, site):
    cloud, screenshot = Cloud.create(endpoint), io.BytesIO()
    Image.effect_mandelbrot((1280, 800), (-2, -1, 1, 1), 100).convert("RGB").save(screenshot, "PNG")
    cloud.client("s3").put_object(Bucket=cloud.bucket, Key="screenshots/example.png", Body=screenshot.getvalue())
    site.routes[f"{PAGE}/logo.png"] = screenshot.getvalue()
    with Site({"*": Reply(status=202)}) as lambda_service, Site({"*": LINKED_PAGE}) as small_site:
        settings = cloud.settings | {"SITEGAUGE_ALLOW": "127.0.0.1", "AWS_ENDPOINT_URL_LAMBDA": lambda_service.url()}

        def times(handler):
            if handler == "check.daily":  # the manual links to other hosts, which a check would contact
                return cold_and_warm(handler, settings, small_site.url("/0"), task="check")
            return cold_and_warm(handler, settings, site.url(PAGE))

        rows = [(f"`{each}`", *times(each)) for each in handlers]
    assert not any("entry.error" in item for item in cloud.items()), "A job failed"
    print_table(("Handler", "Cold, s", "Warm, s"), *rows)


def day_as_stored(endpoint, site):
    cloud = Cloud.create(endpoint)
    with emulated("scan.daily", cloud.settings | {"SITEGAUGE_ALLOW": "127.0.0.1"}) as function:
        call(function, event_for("scan.daily", site.url(PAGE)))
    return cloud.days()[0]


def print_ledger_time(endpoint, item):
    """Against pages that are ready, since moto would be most of the time."""
    cloud = Cloud.create(endpoint)
    with emulated("api.http", cloud.settings) as function:
        call(function, gateway_event("/api/v1/sites", "POST", {"url": "example.com"}))
    [tracked] = [json.dumps(each) for each in cloud.items() if each["domain"]["S"] == "#site"]
    names = [f"site-{number:06}.example" for number in range(LEDGER_SITES)]
    sites = [json.loads(tracked.replace("example.com", name)) for name in names]
    days, per_page = [item | {"domain": {"S": name}} for name in names], 2**20 // item_bytes(item)
    pages = [
        json.dumps({"Items": days[start : start + per_page], "LastEvaluatedKey": {"page": {"N": str(number)}}})
        for number, start in enumerate(range(0, LEDGER_SITES, per_page), 1)
    ]

    def dynamodb(seen):
        request = json.loads(seen.body)
        if "IndexName" in request:
            number = int(request.get("ExclusiveStartKey", {"page": {"N": 0}})["page"]["N"])
            return pages[number] if number < len(pages) else '{"Items": []}'
        return json.dumps({"Items": sites if b'"#site"' in seen.body else []})

    def count_sites():
        assert function.invoke({})["collected"] == LEDGER_SITES

    with Site({"/": dynamodb}) as table, emulated("health.handler", {"AWS_ENDPOINT_URL": table.url()}) as function:
        print(f"health.handler counts {LEDGER_SITES:,} collected sites in {seconds(count_sites):.1f} s.")


if __name__ == "__main__":
    chosen = sys.argv[1:]
    folder = debian_package("python3.11-doc") / "usr/share/doc/python3.11/html"
    print_sizes()
    with moto_server() as moto, Site(folder=folder) as site:
        print_times(chosen or sorted(stack().functions), moto, site)
        if not chosen:
            print_ledger_time(moto, day_as_stored(moto, site))
