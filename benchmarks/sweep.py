"""`sitegauge daily` over real pages on loopback: python -m benchmarks.sweep [PART...] [SITES]

The parts are speed, causes, rendered, bookkeeping and memory. All but memory run by default. A number sets how many
sites they have. The speed is compared with that of the first release, which is taken from this repository's history.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.harness import DOWNLOADS, SITEGAUGE, print_table, run_process, tree_memory_mb
from benchmarks.sweep_sites import HOSTS, served_manual

EARLIER = "827a86e"
TIMEOUT = 5
KINDS = {"own": "Nothing shared", "shared": "Sheets and scripts shared", "nonce": "Nothing shared, a nonce in the page"}
DAYS = {"2026-03-01": "First", "2026-03-02": "Unchanged", "2026-03-03": "A tenth changed"}


def earlier_sitegauge():
    """Installs the earlier commit with its own pinned libraries on this Python, and returns its command."""
    folder = DOWNLOADS / f"sitegauge-{EARLIER}"
    stamp, python = folder / "installed", folder / "venv/bin/python"
    if not stamp.exists() or stamp.read_text() != sys.version:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        archive = subprocess.check_output(["git", "archive", EARLIER], cwd=DOWNLOADS.parent)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
        for wanted in (["-r", "requirements/run.txt"], ["--no-deps", "."]):
            subprocess.run([python, "-I", "-m", "pip", "install", "-qq", *wanted], cwd=folder, check=True, stdout=2)
        stamp.write_text(sys.version)
    return [str(python), "-I", "-m", "sitegauge"]


def folder_mb(folder):
    return int(subprocess.run(["du", "-sk", folder], capture_output=True, text=True).stdout.split()[0]) / 1024


def fresh_environment(scratch):
    (temporary := Path(scratch, "tmp")).mkdir(parents=True)
    settings = {"SITEGAUGE_HOME": f"{scratch}/home", "SITEGAUGE_ALLOW": ",".join(HOSTS), "TMPDIR": str(temporary)}
    return os.environ | settings


def timed_day(manual, command, environment, date, count):
    """Returns the run of one sweep, and how often it loaded each page on average."""
    manual.loads = 0
    run = run_process(*command, "daily", "--date", date, "--format", "json", env=environment, stderr=subprocess.DEVNULL)
    assert (run.status, json.loads(run.output)["collected"]) == (0, count)
    return run, manual.loads / count


def speed_rows(manual, kind, count, scratch):
    """The two versions take turns, day by day, each with a home of its own."""
    earlier = earlier_sitegauge(), fresh_environment(f"{scratch}/earlier")
    today = [SITEGAUGE], fresh_environment(f"{scratch}/today")
    for command, environment in (earlier, today):
        urls = "\n".join(manual.healthy(kind, count))
        run_process(*command, "sites", "import", "-", "--no-browser", input=urls, env=environment)
    for date, day in list(DAYS.items())[: 3 if kind == "own" else 2]:
        manual.is_edited = day == "A tenth changed"
        (before, _), (now, loads) = (timed_day(manual, *each, date, count) for each in (earlier, today))
        cpu = (f"{run.cpu / count * 1000:.0f}" for run in (before, now))
        yield KINDS[kind], day, before.wall, now.wall, f"{before.wall / now.wall:.1f}", *cpu, loads


def speed(manual, count=500):
    heading = (f"{EARLIER}, s", "Today, s", "Times as fast", f"{EARLIER}, CPU ms a site", "Today, CPU ms a site")
    # Nothing is deleted in between, since ext4 makes new files slowly for a while after many were deleted.
    with tempfile.TemporaryDirectory() as scratch:
        rows = [row for kind in KINDS for row in speed_rows(manual, kind, count, f"{scratch}/{kind}")]
    print_table((f"{count:,} served sites", "Day", *heading, "Loads a site"), *rows)


def by_third(samples):
    third = len(samples) // 3
    return " / ".join(f"{max(samples[part * third : (part + 1) * third]):.0f}" for part in range(3))


def watched_sweep(manual, count, switch, timeout):
    """Sweeps sites of which a tenth are broken, and fails unless the ledger gives each its right cause."""
    with tempfile.TemporaryDirectory() as scratch, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        environment, expected = fresh_environment(scratch), manual.partly_broken(count, closed.getsockname()[1])
        run_process(SITEGAUGE, "sites", "import", "-", switch, input="\n".join(expected), env=environment)
        output, memory, temporary, started = Path(scratch, "ledger.json"), [], [], time.perf_counter()
        command = [SITEGAUGE, "daily", "--timeout", str(timeout), "--format", "json"]
        with output.open("w") as ledger_file:
            daily = subprocess.Popen(command, env=environment, stdout=ledger_file, stderr=subprocess.DEVNULL)
        while daily.poll() is None:
            memory.append(tree_memory_mb(daily.pid))
            temporary.append(folder_mb(environment["TMPDIR"]))
            time.sleep(0.5)
        wall = time.perf_counter() - started
        ledger, left = json.loads(output.read_text()), folder_mb(environment["TMPDIR"])
        reuse_mb = sum(map(folder_mb, Path(scratch, "home").glob("reuse-*")))
    found = {problem["site"]: problem["causes"][0]["code"] for problem in ledger["sites"]}
    wrong = Counter((code, found.get(url)) for url, code in expected.items() if found.get(url) != code)
    assert not wrong, f"Expected and found: {wrong}"
    assert (ledger["expected"], ledger["never_attempted"]) == (count, 0)
    label = f"{count:,}, {'rendered' if switch == '--browser' else 'served'}"
    sizes = by_third(memory), by_third(temporary), f"{left:.0f}", f"{reuse_mb:.0f}"
    size_headings = "Peak MB in each third", "Temporary MB", "Left behind", "Kept for reuse, MB"
    print_table(
        ("Sites", "Collected", "Failed", "Seconds", *size_headings),
        (label, ledger["collected"], ledger["failed"], wall, *sizes),
    )


def causes(manual, count=200):
    watched_sweep(manual, count, "--no-browser", TIMEOUT)


def rendered(manual, count=30):
    watched_sweep(manual, count, "--browser", 2 * TIMEOUT)


def memory(manual, count=10_000):
    watched_sweep(manual, count, "--no-browser", 2 * TIMEOUT)


def bookkeeping_row(count):
    with tempfile.TemporaryDirectory() as scratch:
        environment = fresh_environment(scratch)
        ranked = "".join(f"{rank},site{rank}.example\n" for rank in range(count))
        runs = [
            run_process(SITEGAUGE, "sites", "import", "-", input=ranked, env=environment),
            run_process(SITEGAUGE, "health", "--format", "json", env=environment),
        ]
    assert json.loads(runs[1].output)["never_attempted"] == count
    return f"{count:,}", *(f"{run.wall:.1f} s, {run.peak_mb:.0f} MB" for run in runs)


def bookkeeping(_, count=100_000):
    rows = map(bookkeeping_row, (count // 10, count))
    print_table(("Tracked sites", "`sites import`", "`health`, none attempted"), *rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, causes, rendered, bookkeeping, memory)}
    counts = [int(word) for word in sys.argv[1:] if word.isdecimal()]
    with served_manual() as served:
        for name in [word for word in sys.argv[1:] if not word.isdecimal()] or list(parts)[:-1]:
            parts[name](served, *counts)
