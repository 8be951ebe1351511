"""A month's report for 40 sites, each with a new screenshot that is half photograph.

python -m benchmarks.report
"""

import os
import random
import tempfile
from dataclasses import replace
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from statistics import median

from PIL import Image

from benchmarks.harness import SITEGAUGE, print_table, run_process
from benchmarks.history import site_name, write_site
from sitegauge.model.stored.blob_names import screenshot_blob
from sitegauge.store.local import LocalStore
from sitegauge.tracking.tracked_site import TrackedSite

SITES, MONTH = 40, "2026-01"
DATES = [f"{MONTH}-{number:02}" for number in range(1, 32)]


def screenshot(chance):
    """Noise at several scales stands for a photograph, which is what costs time and bytes."""
    photo = Image.new("RGB", (1280, 400))
    for width, weight in ((10, 1), (80, 0.4), (320, 0.2), (1280, 0.05)):
        noise = Image.frombytes("RGB", (width, width // 3), chance.randbytes(width * (width // 3) * 3))
        photo = Image.blend(photo, noise.resize(photo.size, Image.Resampling.BILINEAR), weight)
    (page := Image.new("RGB", (1280, 800), "white")).paste(photo, (0, 80))
    page.save(file := BytesIO(), "PNG", compress_level=1)
    return file.getvalue()


def fill(store):
    for number in range(SITES):
        site, chance = site_name(number), random.Random(number)
        write_site(store, site, DATES, chance)
        store.entries.put("site", {site: TrackedSite(site, f"https://{site}/", DATES[0], group="Acme").to_entry()})
        shots = [day for day in store.days.of_site(site) if day.records["screenshot-colors"].summary]
        for day in (shots[0], shots[-1]):
            digest = sha256(png := screenshot(chance)).hexdigest()
            store.blobs.put({screenshot_blob(digest): png})
            record = day.records["screenshot-colors"]
            record = replace(record, summary={**record.summary, "screenshot": digest})
            store.days.write(site, day.date, {"screenshot-colors": record}, refresh=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        fill(LocalStore(Path(home)))
        settings = {name: value for name, value in os.environ.items() if not name.startswith("SITEGAUGE_")}
        command = (SITEGAUGE, "report", "--group", "Acme", "--month", MONTH)
        runs = [run_process(*command, env=settings | {"SITEGAUGE_HOME": home}, check=True) for _ in range(3)]
    html = runs[0].output
    times = (round(median(getattr(run, name) for run in runs), 1) for name in ("wall", "cpu"))
    print_table(
        ("Sites", "Pictures", "Seconds", "CPU, s", "Peak, MB", "File, MB"),
        (SITES, html.count("<img"), *times, round(runs[0].peak_mb), round(len(html.encode()) / 1e6, 1)),
    )
