"""`sitegauge daily` over real pages on loopback, a tenth of them broken, and the bookkeeping for many more sites."""

import json
import os
import socket
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.harness import SITEGAUGE, debian_package, print_table, run_process, tree_memory_mb
from tests.sites.server import Reply, Site, redirect

LATENCY = 0.05
TIMEOUT = 10
BROKEN = {
    "/gone": (None, "http_status"),
    "/down": (Reply("", 503), "http_status"),
    "/paper": (Reply(b"%PDF-1.7", type="application/pdf"), "not_html"),
    "/loop": (redirect("/loop"), "redirect_loop"),
    "/challenge": (Reply("", 403, {"cf-mitigated": "challenge"}), "blocked"),
}


def sites(server, closed_port, count):
    """Each URL with the cause that the ledger must give for it, or None."""
    pages = [f"/{path.relative_to(server.folder)}" for path in sorted(server.folder.glob("[a-z]*/*.html"))]
    faults = [(server.url(path), code) for path, (_, code) in BROKEN.items()]
    faults.append((f"http://127.0.0.1:{closed_port}/", "connect"))
    for number in range(count):
        url, code = server.url(pages[number * 37 % len(pages)]), None
        if number % 10 == 9:
            url, code = (server.url("/silent"), "timeout") if number % 100 == 9 else faults[number // 10 % len(faults)]
        yield f"{url}?site={number}", code


def folder_mb(folder):
    return int(subprocess.run(["du", "-sk", folder], capture_output=True, text=True).stdout.split()[0]) / 1024


def fresh_environment(scratch):
    (temporary := Path(scratch, "tmp")).mkdir()
    return os.environ | {"SITEGAUGE_HOME": f"{scratch}/home", "SITEGAUGE_ALLOW": "127.0.0.1", "TMPDIR": str(temporary)}


def by_third(samples):
    third = len(samples) // 3
    return " / ".join(f"{max(samples[part * third : (part + 1) * third]):.0f}" for part in range(3))


def sweep(expected, switch):
    with tempfile.TemporaryDirectory() as scratch:
        environment = fresh_environment(scratch)
        run_process(SITEGAUGE, "sites", "import", "-", switch, input="\n".join(expected), env=environment)
        output, memory, temporary, started = Path(scratch, "ledger.json"), [], [], time.perf_counter()
        command = [SITEGAUGE, "daily", "--timeout", str(TIMEOUT), "--format", "json"]
        with output.open("w") as ledger_file:
            daily = subprocess.Popen(command, env=environment, stdout=ledger_file, stderr=subprocess.DEVNULL)
        while daily.poll() is None:
            memory.append(tree_memory_mb(daily.pid))
            temporary.append(folder_mb(environment["TMPDIR"]))
            time.sleep(0.5)
        wall = time.perf_counter() - started
        ledger, left = json.loads(output.read_text()), folder_mb(environment["TMPDIR"])
    found = {problem["site"]: problem["causes"][0]["code"] for problem in ledger["sites"]}
    wrong = Counter((code, found.get(url)) for url, code in expected.items() if found.get(url) != code)
    assert not wrong, f"Expected and found: {wrong}"
    assert (ledger["expected"], ledger["never_attempted"]) == (len(expected), 0)
    return ledger["collected"], ledger["failed"], wall, by_third(memory), by_third(temporary), f"{left:.0f}"


def bookkeeping(count):
    with tempfile.TemporaryDirectory() as scratch:
        environment = fresh_environment(scratch)
        ranked = "".join(f"{rank},site{rank}.example\n" for rank in range(count))
        runs = [
            run_process(SITEGAUGE, "sites", "import", "-", input=ranked, env=environment),
            run_process(SITEGAUGE, "health", "--format", "json", env=environment),
        ]
    assert json.loads(runs[1].output)["never_attempted"] == count
    return f"{count:,}", *(f"{run.wall:.1f} s, {run.peak_mb:.0f} MB" for run in runs)


if __name__ == "__main__":
    folder = debian_package("python3.11-doc") / "usr/share/doc/python3.11/html"
    routes = {path: reply for path, (reply, _) in BROKEN.items()} | {"/silent": Reply(delay=3600)}
    with Site(routes, folder=folder, latency=LATENCY) as server, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        print_table(
            ("Sites", "Collected", "Failed", "Seconds", "Peak MB in each third", "Temporary MB", "Left behind"),
            *(
                (f"{count:,}, {label}", *sweep(dict(sites(server, closed.getsockname()[1], count)), switch))
                for count, label, switch in ((1000, "served", "--no-browser"), (100, "rendered", "--browser"))
            ),
        )
    print_table(("Tracked sites", "`sites import`", "`health`, none attempted"), *map(bookkeeping, (10_000, 100_000)))
