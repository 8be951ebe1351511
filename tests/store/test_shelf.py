import os

import pytest

from sitegauge.store.local import shelf as module
from sitegauge.store.local.shelf import FileShelf


@pytest.fixture
def on_day(monkeypatch):
    return lambda number: monkeypatch.setattr(module, "_today", lambda: number)


@pytest.mark.parametrize(("retention_days", "last_day_kept"), [(0, 7), (2, 2), (400, 7)])
def test_what_goes_unused_is_pruned(tmp_path, on_day, retention_days, last_day_kept):
    on_day(0)
    for key in (b"used", b"unused"):
        FileShelf(tmp_path).put(key, b"result")
    shelf = FileShelf(tmp_path)
    on_day(last_day_kept)
    shelf.prune(retention_days)
    assert shelf.get(b"used") == b"result"
    on_day(last_day_kept + 1)
    shelf.prune(retention_days)
    assert (shelf.get(b"used"), shelf.get(b"unused")) == (b"result", None)


def test_a_full_shelf_keeps_what_it_has_and_then_makes_room(tmp_path, on_day, monkeypatch):
    monkeypatch.setattr(module, "MAX_BYTES", 400_000)
    shelf = FileShelf(tmp_path)
    on_day(0)
    for number in range(100):
        shelf.put(b"%d" % number, os.urandom(10_000))
    assert (bool(shelf.get(b"0")), shelf.get(b"99")) == (True, None)
    shelf.close()
    assert 360_000 < shelf.path.stat().st_size <= 400_000
    on_day(1)
    assert shelf.get(b"0")
    shelf.prune()
    assert shelf.path.stat().st_size < 50_000
    assert (bool(shelf.get(b"0")), shelf.get(b"1")) == (True, None)


@pytest.mark.parametrize("start", [0, 8192, 12288])
def test_a_damaged_file_is_a_miss_until_pruning_replaces_it(tmp_path, start):
    shelf = FileShelf(tmp_path)
    shelf.put(b"key", b"result")
    shelf.close()
    with shelf.path.open("r+b") as file:
        file.seek(start)
        file.write(b"\xff" * 4096)
    assert shelf.get(b"key") is None
    shelf.put(b"key", b"result")
    shelf.prune()
    shelf.put(b"key", b"new")
    assert shelf.get(b"key") == b"new"


def test_a_home_that_cannot_be_written_is_no_error(tmp_path):
    (tmp_path / "file").touch()
    shelf = FileShelf(tmp_path / "file" / "home")
    shelf.put(b"key", b"result")
    shelf.prune()
    assert shelf.get(b"key") is None
