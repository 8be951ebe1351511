"""Cold and warm time of every handler as built, under Lambda's emulator, and what the daily sweep would cost.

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
from math import ceil

from boto3.dynamodb.types import TypeDeserializer
from PIL import Image

from benchmarks.harness import debian_package, print_table, seconds
from tests.cloud import Cloud, gateway_event, moto_server, sample_event, sns_event
from tests.sites.server import Reply, Site
from tests.stack.built import BUILD, SIZE_LIMIT, size, stack
from tests.stack.emulator import emulated

COLD_STARTS = 3
PAGES = {"small": "/tutorial/index.html", "large": "/library/os.html"}
LATENCY = 0.1
LEDGER_SITES = 5000

SITE_DAYS = 1000 * 30
THUMBNAIL_SECONDS = 1  # more than a cold convert_images.handler takes
# List prices in US dollars, us-east-1
GB_SECOND, REQUEST, WRITE_UNIT, S3_PUT = 0.0000166667, 0.2e-6, 0.625e-6, 0.005e-3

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
    site.routes[f"{PAGES['small']}/logo.png"] = screenshot.getvalue()
    with Site({"*": Reply(status=202)}) as lambda_service:
        settings = cloud.settings | {"SITEGAUGE_ALLOW": "127.0.0.1", "AWS_ENDPOINT_URL_LAMBDA": lambda_service.url()}
        rows = [(f"`{each}`", *cold_and_warm(each, settings, site.url(PAGES["small"]))) for each in handlers]
    assert not any("entry.error" in item for item in cloud.items()), "A job failed"
    print_table(("Handler", "Cold, s", "Warm, s"), *rows)


def print_costs(endpoint, site):
    """Gives an item as a day's scan stores it."""
    rows, items = [], []
    for label, handler, page, message in (
        ("Every metric", "scan.daily", "small", {}),
        ("Every metric", "scan.daily", "large", {}),
        ("Browser off", "scan.daily", "small", {"browser": False}),
        ("Lighthouse, in addition", "lighthouse.daily", "small", {}),
    ):
        cloud = Cloud.create(endpoint)
        settings = cloud.settings | {"SITEGAUGE_ALLOW": "127.0.0.1"}
        times = cold_and_warm(handler, settings, site.url(PAGES[page]), **message)
        items.append(day := cloud.days()[0])
        storing = SITE_DAYS * store_cost(cloud, day)
        costs = [storing, *(storing + SITE_DAYS * lambda_cost(handler, each) for each in times)]
        rows.append((label, page, *times, kilobytes(day), *(f"${cost:.2f}" for cost in costs)))
    heading = ("Work", "Page", "Cold, s", "Warm, s", "Item, KB", "Storing", "In all, cold", "In all, warm")
    print_table(heading, *rows)
    return items[0]


def lambda_cost(handler, duration):
    return REQUEST + duration * stack().functions[handler]["MemorySize"] / 1024 * GB_SECOND


def store_cost(cloud, day):
    """The day, the site's latest state, and a note that is put and deleted: each in the table and in its index."""
    [state] = [item for item in cloud.items() if item["domain"]["S"] == "#state"]
    units = 2 * (kilobytes(day) + kilobytes(state) + 2)
    folders = {
        blob["Key"].partition("/")[0] for blob in cloud.client("s3").list_objects_v2(Bucket=cloud.bucket)["Contents"]
    }
    puts = sum("blob" in record.get("M", ()) for record in day.values()) + len(folders - {"values"})
    thumbnail = lambda_cost("convert_images.handler", THUMBNAIL_SECONDS) + S3_PUT if "screenshots" in folders else 0
    return units * WRITE_UNIT + puts * S3_PUT + thumbnail


def kilobytes(item):
    """As JSON, which is a little more than DynamoDB counts."""
    plain = TypeDeserializer().deserialize({"M": item})
    return ceil(len(json.dumps(plain, default=float, separators=(",", ":"))) / 1024)


def print_ledger_time(endpoint, item):
    """Against pages that are ready, since moto would be most of the time."""
    cloud = Cloud.create(endpoint)
    with emulated("api.http", cloud.settings) as function:
        call(function, gateway_event("/api/v1/sites", "POST", {"url": "example.com"}))
    [tracked] = [json.dumps(each) for each in cloud.items() if each["domain"]["S"] == "#site"]
    names = [f"site-{number:06}.example" for number in range(LEDGER_SITES)]
    sites = [json.loads(tracked.replace("example.com", name)) for name in names]
    days, per_page = [item | {"domain": {"S": name}} for name in names], 1024 // kilobytes(item)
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
    with moto_server() as moto:
        with Site(folder=folder) as near:
            print_times(chosen or sorted(stack().functions), moto, near)
        if not chosen:
            with Site(folder=folder, latency=LATENCY) as far:
                print_ledger_time(moto, print_costs(moto, far))
