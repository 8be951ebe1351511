"""What the benchmarks share: peers and real inputs from the registries, and side-by-side timing."""

import compileall
import os
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

DOWNLOADS = Path(__file__).parents[1] / ".bench"
SITEGAUGE = str(Path(sys.executable).with_name("sitegauge"))

# As after `pip install`, also where uv installed the libraries and PYTHONDONTWRITEBYTECODE is set.
compileall.compile_dir(DOWNLOADS.with_name("shared"), quiet=1)
compileall.compile_dir(sysconfig.get_path("purelib"), quiet=2)


def npm_packages(name, *packages):
    """A folder whose node_modules holds `packages`, each given with its exact version."""
    folder = DOWNLOADS / name
    stamp = folder / "installed"
    if not stamp.exists() or stamp.read_text() != " ".join(packages):
        folder.mkdir(parents=True, exist_ok=True)
        options = ["--prefix", str(folder), "--ignore-scripts", "--no-audit", "--no-fund", "--legacy-peer-deps"]
        subprocess.run(["npm", "install", *options, *packages], check=True, stdout=sys.stderr)
        stamp.write_text(" ".join(packages))
    return folder


def debian_package(name):
    """The folder into which a Debian package is unpacked, without installing it."""
    folder = DOWNLOADS / "debian" / name
    if not (folder / "usr").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", "-qq", name], cwd=folder, check=True, stdout=sys.stderr)
        subprocess.run(["dpkg", "-x", *folder.glob("*.deb"), folder], check=True)
    return folder


@dataclass
class Run:
    wall: float
    cpu: float
    peak_mb: float
    status: int
    output: str


# A child's peak memory starts at its parent's, so a small process in between starts the command and measures it.
_METER = """import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
figures = time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
os.write(int(sys.argv[1]), " ".join(map(str, figures)).encode())
sys.exit(os.waitstatus_to_exitcode(status))"""


def run_process(*command, **options):
    with tempfile.TemporaryFile() as figures:
        meter = [sys.executable, "-S", "-c", _METER, str(figures.fileno())]
        ended = subprocess.run(
            [*meter, *command], stdout=subprocess.PIPE, text=True, pass_fds=[figures.fileno()], **options
        )
        figures.seek(0)
        return Run(*map(float, figures.read().split()), ended.returncode, ended.stdout)


def tree_memory_mb(pid):
    """Of a process and its descendants, with shared pages counted once."""
    with suppress(OSError, IndexError):
        own = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]) / 1024
        return own + sum(map(tree_memory_mb, _children(pid)))
    return 0


def tree_cpu_seconds(pid):
    """Of a process and its descendants, with those that have ended."""
    with suppress(OSError):
        ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + sum(map(tree_cpu_seconds, _children(pid)))
    return 0


def _children(pid):
    return " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")).split()


def seconds(job):
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def side_by_side(contenders, rounds=5):
    """The median of what each contender returns. They take turns, so that a noisy moment hits all alike."""
    samples = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, measure in contenders.items():
            samples[name].append(measure())
    return {name: statistics.median(values) for name, values in samples.items()}


def print_table(*rows):
    """As Markdown, ready for the docs. The first row is the heading."""
    heading, *body = [[f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows]
    for row in (heading, ["---"] * len(heading), *body):
        print("| " + " | ".join(row) + " |")
    print()
