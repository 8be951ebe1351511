"""Every page of the dashboard over 1,000 sites and 365 days in SQLite, from a real server. Needs Linux.

python -m benchmarks.dashboard
"""

import os
import subprocess
from collections import defaultdict
from statistics import median

import httpx

from benchmarks.harness import SITEGAUGE, print_table, seconds
from benchmarks.history import filled_home, site_name
from sitegauge.model import clock
from sitegauge.web.dashboard.rendering import days_after

ROUNDS = 15


def pages(number):
    """Each round opens other sites and days."""
    site, day = site_name(number * 61 % 1000), days_after(clock.today(), -20 * number - 1)
    return {
        "Gallery, with what needs attention": "/",
        "Gallery, a later page": f"/?page={number + 2}",
        "Gallery, searched": "/?q=jquery+shop",
        "A site, 90 days": f"/sites/{site}",
        "A site, a year": f"/sites/{site}?days=365&date={day}",
        "Findings": "/findings",
        "Findings, with closed": "/findings?all=1",
        "Changes": "/changes",
        "Technologies": "/technologies",
        "One technology": "/technologies/jQuery",
        "Ranks": "/ranks?by=lcp",
        "Gallery of a group": f"/?group=Client+{number}",
        "Changes of a group": f"/changes?group=Client+{number}",
        "Findings of a group, with closed": f"/findings?all=1&group=Client+{number}",
        "Ledger": f"/ledger?date={day}",
    }


def measure(client, database):
    """Each page is asked for twice: first with the database out of the system's file cache, as after a restart."""
    from_disk, cached = defaultdict(list), defaultdict(list)
    for number in range(ROUNDS):
        for name, path in pages(number).items():
            with database.open("rb") as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            for times in (from_disk, cached):
                times[name].append(round(1000 * seconds(lambda path=path: client.get(path).raise_for_status())))
    return [(name, median(times), max(times), median(from_disk[name])) for name, times in cached.items()]


if __name__ == "__main__":
    settings = {name: value for name, value in os.environ.items() if not name.startswith("SITEGAUGE_")}
    settings["SITEGAUGE_HOME"] = str(home := filled_home())
    with subprocess.Popen(
        [SITEGAUGE, "serve", "--port", "0"], env=settings, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            with httpx.Client(base_url=server.stderr.readline().split()[2], trust_env=False, timeout=60) as client:
                client.get("/static/base.css")  # waits for the server to start
                rows = measure(client, home / "history.sqlite")
                print_table(("Page", "Median, ms", "Slowest, ms", "From disk, median, ms"), *rows)
        finally:
            server.terminate()
