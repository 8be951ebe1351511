"""What a month of daily collection costs on AWS, from every request that it makes and the time that it takes.

The requests are counted on this clone. The times need `make test-stack`, and the word `requests` leaves them out.
"""

import io
import os
import statistics
import sys
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from unittest.mock import patch

from benchmarks.cost_sites import RESTLESS, UNCHANGED, USUAL, served
from benchmarks.handlers import call
from benchmarks.harness import print_table, seconds
from sitegauge.model import clock
from sitegauge.model.target import Target
from tests.billing import item_bytes, metered
from tests.cloud import Cloud, gateway_event, invoke, moto_server, sns_event
from tests.environment import open_history
from tests.stack.built import stack
from tests.stack.emulator import emulated

DAYS, SITES = 30, 1000
FIRST_DAY = date(2026, 9, 1)
LATENCY = 0.1
SANDBOXES = 3
DAYS_BEFORE_TIMING = 9
SCHEDULED_SITES = 50
ONE_CORE_MB = 1769
MIXED, PLAIN = "A third of each", "Usual, with the browser off"

# List prices in US dollars, us-east-1
PRICES = {"put": 5e-6, "get": 0.4e-6, "write": 0.625e-6, "read": 0.125e-6, "sns": 0.5e-6}
GB_SECOND, INVOCATION, LOGGED_BYTE = 0.0000166667, 0.2e-6, 0.5 / 2**30


@dataclass
class Times:
    """A function's seconds for one call, what a further load adds to them, and the bytes that a call logs."""

    megabytes: int
    cold: float
    warm: float
    further_load: float = 0
    logged: float = 0

    def row(self, label):
        return label, f"{self.megabytes:,}", self.cold, self.warm, self.further_load or ""

    def cost(self, start, calls, further_loads=0):
        billed = calls * getattr(self, start) + further_loads * self.further_load
        return billed * self.megabytes / 1024 * GB_SECOND + calls * (INVOCATION + self.logged * LOGGED_BYTE)


def memory_of(handler):
    return stack().functions[handler]["MemorySize"]


def day(number):
    return (FIRST_DAY + timedelta(number)).isoformat()


@contextmanager
def deployed_stack(moto, endpoint):
    """Lets the handlers run in this process on a new table and bucket, which they reach through `endpoint`."""
    cloud = Cloud.create(moto)
    settings = {"SITEGAUGE_ALLOW": "127.0.0.1", "AWS_ENDPOINT_URL": endpoint, "AWS_EC2_METADATA_DISABLED": "true"}
    settings |= {"AWS_ACCESS_KEY_ID": "testing", "AWS_SECRET_ACCESS_KEY": "testing", "AWS_DEFAULT_REGION": "eu-west-1"}
    settings |= {"AWS_REGION": "eu-west-1", "POWERTOOLS_LOG_LEVEL": "ERROR"}
    with patch.dict(os.environ, cloud.settings | settings), redirect_stdout(io.StringIO()):
        invoke("retention.handler", {})
        yield cloud


def thumbnail_event(name):
    return {"Records": [{"s3": {"object": {"key": name}}}]}


def count_month(moto, mood, **message):
    """Returns what one site is billed for in its first month."""
    with metered(moto) as meter, deployed_stack(moto, meter.endpoint) as cloud, served(mood) as page:
        counts = Counter()
        for page.day in range(DAYS):
            meter.reset()
            answer = invoke("scan.daily", sns_event({"domain": page.url, "date": day(page.day), **message}))
            assert answer["collected"] == 1, answer
            for name in meter.keys("put"):
                if name.startswith("screenshots/"):
                    counts["thumbnails"] += invoke("convert_images.handler", thumbnail_event(name))["converted"]
            counts += meter.counts
        stored = cloud.client("s3").list_objects_v2(Bucket=cloud.bucket)["Contents"]
        counts["bucket bytes"] = sum(each["Size"] for each in stored)
        counts["table bytes"] = 2 * sum(item_bytes(item) for item in cloud.items() if "expires_at" not in item)
        return counts + Counter({"further loads": page.loads - DAYS})


def count_schedule(moto):
    """Returns one site's share in a month of the fan-out, the catch-up and the health function."""
    with metered(moto) as meter, deployed_stack(moto, meter.endpoint) as cloud, served(UNCHANGED) as page:
        today, names = clock.today(), [f"site-{number}.example" for number in range(SCHEDULED_SITES)]
        invoke("scan.daily", sns_event({"domain": page.url, "date": today}))
        [item] = cloud.days()
        for name in names:
            invoke("api.http", gateway_event("/api/v1/sites", "POST", {"url": name}))
            cloud.client("dynamodb").put_item(TableName=cloud.table, Item=item | {"domain": {"S": name}})
        meter.reset()
        assert invoke("fan_out.handler", {"date": today})["published"] == SCHEDULED_SITES
        assert invoke("fan_out.handler", {"date": today, "catch_up": True})["published"] == 0
        assert invoke("health.handler", {"date": today})["collected"] == SCHEDULED_SITES + 1
        return Counter({unit: meter.counts[unit] * DAYS / SCHEDULED_SITES for unit in PRICES})


def time_scans(moto, *, on_one_core=False, **message):
    """Each sandbox meets three sites with a history: one cold, one warm, and one that has changed."""
    with deployed_stack(moto, moto) as cloud, ExitStack() as servers:
        steady = replace(USUAL, picture_every=0, change_every=0)
        moods = (steady, steady, replace(steady, change_every=1))
        pages = [servers.enter_context(served(mood, LATENCY)) for mood in moods]
        sandbox = partial(emulated, "scan.daily", cloud.settings | {"SITEGAUGE_ALLOW": "127.0.0.1"})

        def collect(function, page, number):
            before, event = page.loads, sns_event({"domain": page.url, "date": day(number), **message})
            took = seconds(partial(call, function, event))
            time.sleep(0.2)  # for its browser to close
            return took, page.loads - before

        with sandbox() as function:
            for page in pages:
                collect(function, page, 0)
                history, key = open_history(), Target.parse(page.url).key
                for number in range(1, DAYS_BEFORE_TIMING):
                    history.save_records(key, day(number), history.store.days.read(key, day(0)), {})
        samples, logged = [], 0
        for number in range(DAYS_BEFORE_TIMING, DAYS_BEFORE_TIMING + SANDBOXES):
            pages[-1].day += 1
            with sandbox() as function:
                for process in function.processes() if on_one_core else ():
                    for thread in Path(f"/proc/{process}/task").iterdir():
                        os.sched_setaffinity(int(thread.name), {min(os.sched_getaffinity(0))})
                samples.append([collect(function, page, number) for page in pages])
                logged = function.log.stat().st_size / len(pages)
    cold, warm, changed = zip(*samples, strict=True)
    cold, warm = (statistics.median(took for took, loads in each if loads == 1) for each in (cold, warm))
    further = statistics.median((took - warm) / (loads - 1) for took, loads in changed if loads > 1)
    return Times(ONE_CORE_MB if on_one_core else memory_of("scan.daily"), cold, warm, further, logged)


def time_thumbnails(moto):
    with deployed_stack(moto, moto) as cloud, served(USUAL) as page:
        invoke("scan.daily", sns_event({"domain": page.url, "date": day(0)}))
        event = thumbnail_event(next(open_history().store.blobs.names("screenshots/")))
        with emulated("convert_images.handler", cloud.settings) as function:
            cold, warm = (seconds(partial(call, function, event)) for _ in range(2))
            return Times(memory_of("convert_images.handler"), cold, warm, logged=function.log.stat().st_size / 2)


def measure_lighthouse(moto):
    """Returns a month's requests, from those of a second day, and the times."""
    with metered(moto) as meter, deployed_stack(moto, meter.endpoint) as cloud, served(USUAL, LATENCY) as page:
        settings = cloud.settings | {"SITEGAUGE_ALLOW": "127.0.0.1", "AWS_ENDPOINT_URL": meter.endpoint}
        times = []
        with emulated("lighthouse.daily", settings) as function:
            for number in range(2):
                meter.reset()
                times.append(seconds(partial(call, function, sns_event({"domain": page.url, "date": day(number)}))))
            logged = function.log.stat().st_size / 2
        counts = Counter({unit: meter.counts[unit] * DAYS for unit in PRICES})
        return counts, Times(memory_of("lighthouse.daily"), *times, logged=logged)


def request_cost(counts):
    return SITES * sum(counts[unit] * price for unit, price in PRICES.items())


def print_requests(months):
    units = ("put", "get", "write", "read", "further loads", "thumbnails")
    heading = ("S3 PUTs", "S3 GETs", "Write units", "Read units", "Further loads", "Thumbnails", "Kept, MB", "Requests")
    rows = (
        (
            label,
            *(f"{counts[unit]:,.0f}" for unit in units),
            f"{counts['bucket bytes'] / 1e6:.1f} + {counts['table bytes'] / 1e6:.1f}",
            f"${request_cost(counts):.2f}",
        )
        for label, counts in months.items()
    )
    print_table(("Site", *heading), *rows)


def cost_row(label, counts, times, thumbnail):
    totals = (
        times.cost(start, DAYS, counts["further loads"]) + thumbnail.cost(start, counts["thumbnails"])
        for start in ("cold", "warm")
    )
    return label, f"{times.megabytes:,}", *(f"${request_cost(counts) + SITES * total:.2f}" for total in totals)


def print_totals(moto, rendered, plain):
    thumbnail, (audits, audit) = time_thumbnails(moto), measure_lighthouse(moto)
    scan, small_scan = time_scans(moto), time_scans(moto, on_one_core=True)
    plain_scan = time_scans(moto, browser=False)
    print_table(
        ("Work", "MB", "Cold, s", "Warm, s", "A further load, s"),
        *(scan.row("Every metric"), small_scan.row("Every metric, on one core"), plain_scan.row("Browser off")),
        *(audit.row("Lighthouse"), thumbnail.row("A thumbnail")),
    )
    print_table(
        ("Site", "MB", "In all, cold", "In all, warm"),
        *(cost_row(label, counts, scan, thumbnail) for label, counts in rendered.items()),
        cost_row(MIXED, rendered[MIXED], small_scan, thumbnail),
        cost_row(PLAIN, plain, plain_scan, thumbnail),
        cost_row("Lighthouse, in addition", audits, audit, thumbnail),
    )


if __name__ == "__main__":
    with moto_server() as moto:
        schedule = count_schedule(moto)
        rendered = {mood.label: count_month(moto, mood) + schedule for mood in (UNCHANGED, USUAL, RESTLESS)}
        total = sum(rendered.values(), Counter())
        rendered[MIXED] = Counter({unit: amount / len(rendered) for unit, amount in total.items()})
        plain = count_month(moto, USUAL, browser=False) + schedule
        print_requests(rendered | {PLAIN: plain})
        if sys.argv[1:] != ["requests"]:
            print_totals(moto, rendered, plain)
