"""changedetection.io with its default way of comparing, inside the network that has only loopback."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.request import Request, urlopen

from benchmarks.findings import network
from benchmarks.harness import DOWNLOADS
from tests.applications.php import daemon

_FOLDER = DOWNLOADS / "changedetection"
_REQUIREMENTS = DOWNLOADS.with_name("requirements") / "changedetection.txt"
_ADDRESS = ("127.0.0.1", 5000)
# It would ask its makers for the newest version, and would refuse sites on loopback.
_SETTINGS = ("DISABLE_VERSION_CHECK=true", "ALLOW_IANA_RESTRICTED_ADDRESSES=true")


def install():
    stamp = _FOLDER / "installed"
    if not stamp.exists() or stamp.read_text() != _REQUIREMENTS.read_text():
        subprocess.run([sys.executable, "-m", "venv", "--clear", _FOLDER], check=True)
        options = ["--quiet", "--require-hashes", "-r", _REQUIREMENTS]
        subprocess.run([_FOLDER / "bin/python", "-m", "pip", "install", *options], check=True, stdout=sys.stderr)
        shutil.copy(_REQUIREMENTS, stamp)


def alarm_days(stage, sites, days, folder):
    """Checks each site once a day, and returns for each host the days on which it saw a change."""
    alarms, snapshots = {site.host: [] for site in sites}, {}
    stage.visitor, stage.day = "changedetection.io", 1
    with _running(sites, folder) as ask:
        hosts = {key: watch["url"].split("/")[2] for key, watch in ask("watch").items()}
        assert sorted(hosts.values()) == sorted(alarms), f"It watches {hosts}"
        checks = dict.fromkeys(hosts, 0)
        for day in range(1, days + 1):
            stage.day = day
            if day > 1:  # It checks a new watch by itself.
                time.sleep(1)  # Its snapshots are named by the second.
                for key in hosts:
                    ask(f"watch/{key}?recheck=true")
            for key, host in hosts.items():
                watch = _once_checked(ask, key, checks[key])
                assert not watch["last_error"], f"{host}: {watch['last_error']}"
                if day > 1 and watch["history_n"] > snapshots[key]:
                    alarms[host].append(day)
                checks[key], snapshots[key] = watch["check_count"], watch["history_n"]
    return alarms


@contextmanager
def _running(sites, folder):
    """Yields a function that asks its API. Given URLs at the start, it adds none of its example watches."""
    assert network.is_isolated()
    store = folder / "changedetection"
    command = ["env", *_SETTINGS, f"HOME={os.environ['HOME']}", _FOLDER / "bin/changedetection.io", "-C", "-d", store]
    command += ["-h", _ADDRESS[0], "-p", str(_ADDRESS[1]), *(word for site in sites for word in ("-u", site.url))]
    with daemon(command, _ADDRESS, folder / "changedetection.log"):
        token = json.loads((store / "changedetection.json").read_text())["settings"]["application"]["api_access_token"]
        api = "http://{}:{}/api/v1".format(*_ADDRESS)
        yield lambda path: json.load(urlopen(Request(f"{api}/{path}", headers={"x-api-key": token}), timeout=120))


def _once_checked(ask, key, earlier_checks):
    give_up = time.monotonic() + 120
    while (watch := ask(f"watch/{key}"))["check_count"] <= earlier_checks:
        if time.monotonic() > give_up:
            raise RuntimeError(f"changedetection.io did not check {watch['url']}")
        time.sleep(0.1)
    return watch
