"""The time and memory of `sitegauge export`, for a day of 10,000 sites and for twice as many sites or days.

python -m benchmarks.export
"""

import os
import random
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from subprocess import DEVNULL

from benchmarks.harness import DOWNLOADS, SITEGAUGE, print_table, run_process
from benchmarks.history import ORIGINALS, copy_sites, new_look, site_name
from sitegauge.history.days import History
from sitegauge.tracking.lists.site_import import import_sites
from sitegauge.tracking.sites import Sites
from tests.days import report
from tests.environment import current_settings

_DAYS = ("2026-01-01", "2026-01-02")
_TAGS = (
    "div span section article header footer nav main aside ul ol li h1 h2 h3 h4 strong em img picture source figure "
    "figcaption form label input button svg time small br hr"
).split()


def _fill(home, sites):
    """Twenty sites are measured, and the others are copies. Each has about 100 colours, 40 tags and 20 headers."""
    os.environ["SITEGAUGE_HOME"] = str(home)
    if (stamp := home / "filled").exists():
        return
    shutil.rmtree(home, ignore_errors=True)
    history = History.open(current_settings())
    for number in range(ORIGINALS):
        chance = random.Random(number)
        look = new_look(chance)
        look["body"] += "".join(f"<{tag}></{tag}>" for tag in _TAGS)
        look["css"] += "".join(f".d{at}{{color:#{chance.getrandbits(24):06x}}}" for at in range(70))
        look["headers"] |= {f"X-Header-{at}": f"{chance.getrandbits(160):x}" for at in range(18)}
        for day, jquery in zip(_DAYS, ("3.6.0", "3.7.1"), strict=True):
            measured = report(site_name(number), **look | {"jquery": jquery})
            history.save(replace(measured, captured_at=f"{day}T01:00:00Z"), day)
    copy_sites(home, sites)
    rows = (f"{site_name(number)},Client {number // 40},{number + 1}\n" for number in range(sites))
    import_sites(Sites.open(current_settings()), "".join(["url,group,rank\n", *rows]).encode())
    stamp.touch()


def _measure(sites, days, file_format):
    _fill(DOWNLOADS / f"export-{sites}", sites)
    with tempfile.TemporaryDirectory() as folder:
        options = ("--format", file_format, "--since", _DAYS[-days], "--until", _DAYS[-1])
        run = run_process(SITEGAUGE, "export", folder, *options, stderr=DEVNULL, check=True)
        size = sum(path.stat().st_size for path in Path(folder).glob("*/*/*"))
    return f"{sites:,}", days, file_format, run.wall, run.cpu, round(run.peak_mb), round(size / 1e6)


if __name__ == "__main__":
    sizes = ((10_000, 1), (20_000, 1), (10_000, 2))
    rows = [_measure(sites, days, file_format) for sites, days in sizes for file_format in ("csv", "parquet")]
    print_table(("Sites", "Days", "Format", "Seconds", "CPU, s", "Peak memory, MB", "Files, MB"), *rows)
