"""A scan leaves no process and no temporary file, even where process 1 collects nothing."""

import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.capture.test_rendered import PAGE, own_browser_processes
from tests.sites.server import Reply

# It adopts orphans as process 1 does, waits for its own child alone, and then stays until its input closes.
CARELESS_PARENT = """
import ctypes, subprocess, sys
assert ctypes.CDLL(None).prctl(36, 1, 0, 0, 0) == 0
print(subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL), flush=True)
sys.stdin.read()
"""


@pytest.mark.parametrize(
    ("victim", "how", "status"),
    [
        (None, None, 0),
        ("\0scan\0", signal.SIGINT, 130),
        ("run-driver", signal.SIGKILL, 1),
        ("--remote-debugging-pipe", signal.SIGKILL, 1),
    ],
    ids=["undisturbed", "ctrl-c", "killed-driver", "killed-browser"],
)
def test_nothing_is_left(serve, victim, how, status):
    def disturb(_):
        if victim:
            below = own_browser_processes(parent.pid)
            named = [pid for pid, command in below.items() if victim in command and "--type=" not in command]
            os.kill(named[-1], how)  # the others only started it
        return Reply(delay=60 if victim else 0)

    url = serve({"/": f"{PAGE}<img src=/disturb>", "/disturb": disturb}).url()
    command = [sys.executable, "-c", CARELESS_PARENT, sys.executable, "-m", "sitegauge", "scan", url, "-m", "vitals"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, env=os.environ | {"TMPDIR": folder}, **pipes) as parent,
    ):
        assert int(parent.stdout.readline()) == status
        assert (list(own_browser_processes(parent.pid)), list(Path(folder).iterdir())) == ([parent.pid], [])
