"""Reads a source of advisories, from a URL or a file, as JSON."""

import time
from itertools import count
from pathlib import Path

from sitegauge.capture.deadline import Deadline
from sitegauge.capture.guard import AddressPolicy
from sitegauge.capture.http.client import HttpClient
from sitegauge.capture.http.transfer import Fetch
from sitegauge.capture.page_failures import status_failure
from sitegauge.capture.retries import pause_before_retry
from sitegauge.files.json_text import parse_json
from sitegauge.files.user_files import decode_text
from sitegauge.model.failure import Failure, UsageError
from sitegauge.model.secrets.credentials import ANONYMOUS
from sitegauge.model.settings import Settings
from sitegauge.model.target import Target

MAX_BYTES = 30 * 2**20
_SECONDS = 60


def is_url(address: str) -> bool:
    return "://" in address


def read_source(address: str, settings: Settings) -> object:
    """Raises a `Failure` if the download fails, and a `UsageError` if there is no such file or it is no JSON."""
    text = decode_text(_download(Target.entered(address), settings) if is_url(address) else _read_file(Path(address)))
    if not text.strip():
        raise UsageError("It is empty")
    if text.lstrip().startswith("<"):
        raise UsageError("It is a web page, not JSON. On GitHub, take the address of the raw file")
    return parse_json(text)


def _read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"It cannot be read: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise UsageError(f"It is larger than {MAX_BYTES // 2**20} MB")
    return content


def _download(target: Target, settings: Settings) -> bytes:
    """The user named this host, so it may be a private one. A redirect to any other is guarded."""
    policy, deadline = AddressPolicy.allowing(settings.allow).with_host(target.host), Deadline(_SECONDS)
    with HttpClient(policy, deadline, ANONYMOUS.with_authorization(target.origin, target.authorization)) as client:
        for retries_made in count():
            client.start(Fetch(target.url, "application/json", max_bytes=MAX_BYTES))
            [(_, result)] = client.results()
            if (pause := pause_before_retry(result, retries_made)) is None or pause >= deadline.remaining:
                break
            time.sleep(pause)
    if isinstance(result, Failure):
        raise result
    if result.status != 200:
        raise status_failure(result)
    return result.body
