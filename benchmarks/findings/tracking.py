"""Tracks a site through an incident with sitegauge's own commands, and judges the findings."""

import json
import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.harness import SITEGAUGE

HEALTHY_DAYS = 3
_LONGEST_INCIDENT = 2
_FIRST_DAY = datetime.now(UTC).date() - timedelta(days=HEALTHY_DAYS + _LONGEST_INCIDENT + 1)


@dataclass
class Outcome:
    incident: object
    miss: str
    """Why it did not pass. Empty if it did."""
    other_errors: list
    on_healthy_days: list


def day(number):
    return str(_FIRST_DAY + timedelta(days=number))


def sitegauge(home, *words):
    """Returns what the command prints. Status 1 is no fault here, since it is what a broken site gives."""
    settings = os.environ | {"SITEGAUGE_HOME": str(home)}
    ended = subprocess.run([SITEGAUGE, *words], env=settings, cwd=home, capture_output=True, text=True)
    if ended.returncode not in (0, 1) or ended.stderr.startswith("Traceback"):
        raise CommandError(f"sitegauge {words[0]}: {ended.stderr.strip().splitlines()[-1]}")
    return ended.stdout


class CommandError(Exception):
    pass


class Tracker:
    """Each incident has a history of its own. It starts as a copy of healthy days that were collected once."""

    def __init__(self, site, folder):
        self._site, self._folder = site, folder
        self._healthy_homes = {}

    def follow(self, incident):
        try:
            return judge(incident, self._findings_of(incident))
        except CommandError as error:
            return Outcome(incident, str(error), [], [])

    def _findings_of(self, incident):
        incident.require(present=False)
        home = shutil.copytree(self._healthy_home(incident), self._folder / incident.name)
        end = HEALTHY_DAYS + incident.days
        try:
            incident.stage(self._site)
            incident.require(present=True)
            for number in range(HEALTHY_DAYS, end):
                sitegauge(home, "daily", "--date", day(number))
        finally:
            self._site.repair()
        incident.require(present=False)
        sitegauge(home, "daily", "--date", day(end))
        return [json.loads(line) for line in sitegauge(home, "findings", "--all", "--format", "json").splitlines()]

    def _healthy_home(self, incident):
        options = ("--browser" if incident.browser else "--no-browser", *incident.options)
        if options not in self._healthy_homes:
            home = Path(tempfile.mkdtemp(prefix="healthy-", dir=self._folder))
            sitegauge(home, "sites", "add", self._site.url, *options)
            for number in range(HEALTHY_DAYS):
                sitegauge(home, "daily", "--date", day(number))
            self._healthy_homes[options] = home
        return self._healthy_homes[options]


def judge(incident, findings):
    """An incident passes if its rule opens on its first day, and all that it opened closes on the day that it ends."""
    start, end = day(HEALTHY_DAYS), day(HEALTHY_DAYS + incident.days)
    during = [finding for finding in findings if start <= finding["since"] < end]
    spans = {(finding["since"], finding["until"]) for finding in during if finding["rule"] == incident.rule}
    if spans == {(start, end)}:
        miss = ""
    elif spans:
        miss = f"It lasted from {start} until {end}, but was told as {sorted(spans, key=str)}"
    else:
        miss = f"Not named. Found: {', '.join(sorted({finding['rule'] for finding in during})) or 'nothing'}"
    errors = [finding for finding in during if finding["severity"] == "error"]
    told = next((finding for finding in errors if finding["rule"] == incident.rule), None)
    # Each broken limit of the user's is a finding of its own.
    others = [finding for finding in errors if finding is not told and not (told and finding["rule"] == "budget")]
    healthy = [finding for finding in findings if finding not in during or (finding["until"] or "never") > end]
    return Outcome(incident, miss, others, healthy)
