import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from sitegauge.scanning import concurrency
from sitegauge.scanning.processes import WorkerLostError, WorkerProcesses

OWN_ID = "__import__('os').getpid()"


def test_calls_are_shared_among_other_processes_which_end_with_the_block():
    with WorkerProcesses(2, 4) as workers, ThreadPoolExecutor(4) as callers:
        ids = set(callers.map(lambda _: workers.call(eval, OWN_ID), range(20)))
        with pytest.raises(ValueError, match="seven"):
            workers.call(int, "seven")
    assert len(ids - {os.getpid()}) == 2
    for each in ids:
        with pytest.raises(ProcessLookupError):
            os.kill(each, 0)


@pytest.mark.parametrize("code", ["__import__('os')._exit(1)", "lambda: 'cannot be sent back'"])
def test_a_process_that_cannot_answer_is_replaced(code):
    with WorkerProcesses(1, 1) as workers:
        first = workers.call(eval, OWN_ID)
        with pytest.raises(WorkerLostError):
            workers.call(eval, code)
        assert workers.call(eval, OWN_ID) not in (first, os.getpid())


def test_where_no_process_can_start_the_caller_does_the_work(monkeypatch):
    monkeypatch.setenv("PYTHONHOME", "/no/such/python")
    with WorkerProcesses(1, 1) as workers:
        assert [workers.call(eval, OWN_ID) for _ in range(2)] == [os.getpid()] * 2


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 6),
        ({"cpu.max": "max 100000", "jobs/ours/cpu.max": "150000 100000"}, 2),
        ({"jobs/cpu.max": "50000 100000", "jobs/ours/cpu.max": "max 100000"}, 1),
        ({"cpu.max": "6400000 100000"}, 6),
        ({"cpu/cpu.cfs_quota_us": "300000", "cpu/cpu.cfs_period_us": "100000"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 6),
    ],
)
def test_only_the_cores_that_we_may_use_count(files, cores, tmp_path, monkeypatch):
    for name, text in {"own": "0::/jobs/ours", **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(6), raising=False)
    monkeypatch.setattr(concurrency, "_CONTROL_GROUPS", tmp_path)
    monkeypatch.setattr(concurrency, "_OWN_CONTROL_GROUP", tmp_path / "own")
    assert concurrency.usable_cores() == cores
