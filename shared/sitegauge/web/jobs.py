"""Runs work that outlasts a request. A job's state is in the store, so any process can answer a poll."""

import gzip
import json
import secrets
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from sitegauge.model.failure import ErrorCode, Failure, StoreError
from sitegauge.model.secrets.logs import get_logger
from sitegauge.model.settings import Settings
from sitegauge.model.stored.formats import require_known_format
from sitegauge.store.opening import open_store

Work = Callable[[dict[str, Any], Settings], Any]
"""A function from a job's JSON arguments to its JSON result. It may raise a `Failure`."""

KEPT_SECONDS = 24 * 3600
START_WITHIN = 15 * 60
FINISH_WITHIN = 5 * 60

_KIND, _FORMAT = "job", 1
_RESULTS = "results/"
_MAX_WAITING = 8
_HEARTBEAT_SECONDS = 2
_DEAD_AFTER = 10
"""Seconds without a heartbeat after which the server that had the job is taken to have stopped."""

_log = get_logger(__name__)


class BusyError(Exception):
    """Too many jobs are waiting on this machine."""


@dataclass(frozen=True, slots=True)
class Job:
    """The state of a job, which is still running if it has neither a result nor a failure."""

    result: Any = None
    failure: Failure | None = None


def start_job(work: Work, arguments: dict[str, Any], settings: Settings, at_once: int = 1) -> str:
    """Starts the work and returns the job's id. The arguments are never stored.

    On Lambda, the function that SITEGAUGE_WORKER names does the work. Elsewhere a thread does, and `at_once` limits how
    many jobs of this kind run together.
    """
    # The time comes first, so that old results sort first.
    job_id = f"{int(time.time()):010}-{secrets.token_hex(16)}"
    if worker := settings.worker:
        from sitegauge.web.job_handover import hand_over

        _write(job_id, settings, alive_until=time.time() + START_WITHIN)
        hand_over(worker, {"id": job_id, "arguments": arguments})
    else:
        _start_here(work, job_id, arguments, settings, at_once)
    return job_id


def run_job(work: Work, job_id: str, arguments: dict[str, Any], settings: Settings) -> None:
    """Does the work and stores its result or its failure, unless the job has ended already."""
    if read_job(job_id, settings) not in (None, Job()):  # Lambda may deliver an event twice, or too late
        return
    _write(job_id, settings, alive_until=time.time() + FINISH_WITHIN)
    try:
        result = gzip.compress(json.dumps(work(arguments, settings)).encode(), compresslevel=6)
        open_store(settings).blobs.put({_result_blob(job_id): result})
    except Failure as failure:
        _write(job_id, settings, error=failure.to_dict())
    except Exception:
        _log.exception("The job %s failed", job_id)
        _write(job_id, settings, error=Failure(ErrorCode.INTERNAL, "The job failed; the log says why").to_dict())
    else:
        _write(job_id, settings, done=True)


def read_job(job_id: str, settings: Settings) -> Job | None:
    """Returns the job's state, or None if the id is unknown or has expired."""
    store = open_store(settings)
    entry = store.entries.get(_KIND, job_id) if len(job_id) < 100 else None
    if entry is None:
        return None
    require_known_format(entry["format"], _FORMAT)
    if "error" in entry:
        return Job(failure=Failure.from_dict(entry["error"]))
    if entry.get("done"):
        result = store.blobs.get(_result_blob(job_id))
        return Job(json.loads(gzip.decompress(result))) if result else None
    if time.time() > entry["alive_until"]:
        return Job(failure=Failure(ErrorCode.INTERNAL, "The job ended without a result", retryable=True))
    if (heartbeat := store.entries.get(_KIND, _heartbeat_key(job_id))) and time.time() > heartbeat["alive_until"]:
        return Job(failure=Failure(ErrorCode.INTERNAL, "The server stopped before the job ended", retryable=True))
    return Job()


def _write(job_id: str, settings: Settings, **state: Any) -> None:
    expires_at = int(job_id.partition("-")[0]) + KEPT_SECONDS
    open_store(settings).entries.put(_KIND, {job_id: {"format": _FORMAT, **state}}, expires_at=expires_at)


def _heartbeat_key(job_id: str) -> str:
    """A heartbeat is an entry of its own, so that it never overwrites the job's result."""
    return f"{job_id}/heartbeat"


def _result_blob(job_id: str) -> str:
    return f"{_RESULTS}{job_id}.json.gz"


_room = threading.BoundedSemaphore(_MAX_WAITING)
_turns: dict[Work, threading.Semaphore] = {}


def _start_here(work: Work, job_id: str, arguments: dict[str, Any], settings: Settings, at_once: int) -> None:
    """Runs the job in a thread of this process, or raises `BusyError` if too many are waiting."""

    def run() -> None:
        try:
            with _turns.setdefault(work, threading.Semaphore(at_once)):
                run_job(work, job_id, arguments, settings)
            _delete_expired_results(settings)
        except StoreError:
            _log.exception("The job %s could not be recorded", job_id)
        finally:
            ended.set()
            _room.release()

    def beat() -> None:
        _write(_heartbeat_key(job_id), settings, alive_until=time.time() + _DEAD_AFTER)

    def keep_beating() -> None:
        while not ended.wait(_HEARTBEAT_SECONDS):
            with suppress(StoreError):  # the job itself reports a broken store
                beat()

    ended = threading.Event()
    if not _room.acquire(blocking=False):
        raise BusyError
    try:
        _write(job_id, settings, alive_until=time.time() + START_WITHIN)
        beat()
    except StoreError:
        _room.release()
        raise
    threading.Thread(target=run, name=f"job-{job_id}", daemon=True).start()
    threading.Thread(target=keep_beating, name=f"heartbeat-{job_id}", daemon=True).start()


def _delete_expired_results(settings: Settings) -> None:
    """Deletes old results from the local store. On AWS, a rule of the bucket does that."""
    blobs, oldest_kept = open_store(settings).blobs, f"{_RESULTS}{int(time.time()) - KEPT_SECONDS:010}"
    for name in list(takewhile(lambda name: name < oldest_kept, blobs.names(_RESULTS))):
        if name[len(_RESULTS) :].partition("-")[0].isdecimal():
            blobs.delete(name)
