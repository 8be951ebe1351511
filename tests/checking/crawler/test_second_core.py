import subprocess
import sys

# In a process of its own, since pytest's has threads and must not fork.
SCRIPT = """
import os
from sitegauge.checking.crawler.second_core import SecondCore

core = SecondCore(lambda number: os._exit(1) if number is None else "x" * (1_000_000 // number))
taken = [core.offer(number, number) for number in (1, 0, 2, None, 4)] + [core.offer("large", bytes(5_000_000))]
results = [core.finished(10_000) for _ in range(5)]
print(taken.count(True), [(tag, result and len(result)) for tag, result in results], core.offer(1, 1))
core.close()
"""


def test_what_the_other_process_cannot_do_comes_back():
    ran = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, timeout=30)
    assert ran.stdout == "5 [(1, 1000000), (0, None), (2, 500000), (None, None), (4, None)] False\n"
