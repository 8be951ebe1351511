"""Times a command, or calls of a function in a new process, and words the result as a cell of the table."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.harness import SITEGAUGE, run_process

ROUNDS = 3
SECONDS_FOR_A_CELL = 0.7


def _few_rounds(rounds):
    """Starts no further round once the cell's time is used up."""
    end = time.monotonic() + SECONDS_FOR_A_CELL
    for number in range(rounds):
        if number == 0 or time.monotonic() < end:
            yield number


def command(*words, settings=None, rounds=ROUNDS):
    runs = [
        run_process(SITEGAUGE, *map(str, words), env=os.environ | (settings or {}), stderr=subprocess.DEVNULL)
        for _ in _few_rounds(rounds)
    ]
    assert all(run.status == 0 or (words[0] in ("check", "crawl") and run.status == 1) for run in runs), words
    return f"{1000 * median(run.wall for run in runs):,.0f} ({max(run.peak_mb for run in runs):.0f})"


def calls(function, arguments, settings=None):
    """`arguments()` gives those of the next call. Cold is from the start of the process to the first result."""
    cold, warm, peaks = [], [], []
    for _ in _few_rounds(ROUNDS):
        order = json.dumps([function, [arguments(), arguments()]])
        caller, started = Path(__file__).with_name("interfaces_caller.py"), time.time()
        run = run_process(sys.executable, caller, order, env=os.environ | (settings or {}))
        assert run.status == 0, function
        assert '"failures":{"' not in run.output, run.output
        first_end, second_end = json.loads(run.output.splitlines()[-1])
        cold.append(first_end - started)
        warm.append(second_end - first_end)
        peaks.append(run.peak_mb)
    return f"{1000 * median(cold):,.0f} / {1000 * median(warm):,.0f} ({max(peaks):.0f})"
