import calendar
import os
import shutil
import sqlite3
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime
from zipfile import ZipFile

import pytest

from sitegauge.capture.serialization import unpack
from sitegauge.history.changes import Feed
from sitegauge.history.days import History
from sitegauge.history.retention import prune
from sitegauge.model.capture import Need, StoredCapture
from sitegauge.model.settings import Settings
from sitegauge.store import opening
from sitegauge.store.local import LocalStore
from sitegauge.tracking.overview import site_states
from tests.cloud import ROOT
from tests.days import SITE, Look, day, report
from tests.environment import current_settings, open_history, open_store

KINDS = ("captures/", "values/", "screenshots/", "thumbnails/", "lighthouse/")


@pytest.fixture(autouse=True)
def on_the_tenth(monkeypatch):
    monkeypatch.setattr("sitegauge.model.clock.today", lambda: day(10))


def save(store, number, site=SITE, **look):
    look = {"css": "p{color:red}" * 200, **look}
    made = report(site, "page,screenshot-colors", **look)
    kept = StoredCapture(Look(**look).page(made.url).capture, Need.DOCUMENT)
    History(store, current_settings()).save(
        replace(made, captures=[(kept, list(made.metrics))]), day(number), refresh=True
    )


def names(store):
    return {name for kind in KINDS for name in store.blobs.names(kind)}


def age_all():
    for path in (Settings.from_environment().home / "blobs").rglob("*.*"):
        os.utime(path, (0, 0))


def assert_whole(store, site=SITE):
    for stored in store.days.of_site(site):
        assert History(store, current_settings()).report(stored).ok
        assert unpack(stored.records["page"].capture, store.blobs.get).capture.rendering.screenshot


def test_only_what_no_remaining_day_refers_to_goes(tmp_path):
    store, only_recent = open_store(), LocalStore(tmp_path / "other")
    save(store, 1, "gone.example", background="red")
    save(store, 1, title="Second", background="blue")
    save(store, 2, title="Second", body="<p>Old" * 999)
    for each in (store, only_recent):
        save(each, 3, title="Third")
        save(each, 10, title="Tenth")
    thumbnails = {f"thumbnails/{name[12:-4]}.webp": b"x" for name in store.blobs.names("screenshots/")}
    store.blobs.put(thumbnails | {"results/job.json": b"{}"})
    age_all()
    before, pruned = names(store), prune(store, 7)
    assert names(store) - thumbnails.keys() == names(only_recent)
    assert len(names(store) & thumbnails.keys()) == 1
    assert (pruned.days, pruned.blobs) == (3, len(before - names(store)))
    assert [change.date for change in Feed(store)] == [day(10), day(3)]
    assert [state.site for state in site_states(store)] == [SITE]
    assert store.blobs.get("results/job.json")
    assert_whole(store)


def test_a_blob_that_a_sweep_takes_up_again_after_the_search_stays(monkeypatch):
    store = open_store()
    save(store, 1)
    age_all()
    listing = store.blobs.names

    def after_another_process_wrote(kind):
        monkeypatch.setattr(store.blobs, "names", listing)
        save(LocalStore(Settings.from_environment().home), 10)
        return listing(kind)

    monkeypatch.setattr(store.blobs, "names", after_another_process_wrote)
    assert (prune(store, 7).blobs, len(list(store.days.of_site(SITE)))) == (0, 1)
    assert_whole(store)


def test_daily_prunes_only_when_retention_is_set(cli, serve, monkeypatch):
    url = serve({"/": "<p>"}).url()
    cli("sites", "add", "--no-browser", url)
    cli("daily", "--date", day(1))
    age_all()
    assert cli("prune").stdout.startswith("Removed 0 site-days and 0 files")
    assert "Removed" not in cli("daily", "--date", day(9)).stderr
    monkeypatch.setenv("SITEGAUGE_RETENTION_DAYS", "7")
    assert "Removed 1 site-day" in cli("daily").stderr
    assert [stored.date for stored in open_history().days(url)] == [day(9), day(10)]
    assert cli("replay").exit_code == 0


def test_on_aws_the_command_points_to_the_stack(cloud, cli):
    result = cli("prune")
    assert (result.exit_code, "RetentionDays" in result.stderr) == (2, True)


def test_files_go_first_so_that_a_full_disk_can_be_pruned(monkeypatch):
    store = open_store()
    save(store, 1, title="First")
    save(store, 2)
    save(store, 10)
    age_all()
    before, delete = names(store), store.entries.delete

    def needing_room(*arguments):
        assert names(store) < before
        delete(*arguments)

    monkeypatch.setattr(store.entries, "delete", needing_room)
    assert prune(store, 7).days == 2
    assert_whole(store)


def database():
    return Settings.from_environment().home / "history.sqlite"


def reopened():
    opening.open_store.cache_clear()
    return open_store()


def as_before_tokens():
    """What release 0.1 left: the same home, without the token on either side."""
    reopened().entries.delete("blobs", "owner")
    (database().parent / "blobs" / "owner.json").unlink()


def stored_on(number, before=frozenset()):
    """Dates the files that are not among `before`. The reports of `tests.days` are all captured on the second."""
    moment = datetime.fromisoformat(f"{day(number)}T06:00:10Z").timestamp()
    for name in names(open_store()) - before:
        os.utime(open_store().blobs._path(name), (moment, moment))


def delete_rows(_):
    with closing(sqlite3.connect(database(), isolation_level=None)) as connection:
        connection.execute("DELETE FROM records")


MISHAPS = {
    "deleted": lambda _: database().unlink(),
    "emptied": lambda _: database().write_bytes(b""),
    "without rows": delete_rows,
    "foreign": lambda folder: shutil.copy(folder / "other" / "history.sqlite", database()),
    "older": lambda folder: shutil.copy(folder / "older", database()),
}


@pytest.mark.parametrize("then_daily", [False, True], ids=["prune", "daily"])
@pytest.mark.parametrize("has_token", [True, False], ids=["token", "no token"])
@pytest.mark.parametrize("mishap", MISHAPS)
def test_a_database_that_is_not_the_blobs_own_prunes_nothing(
    mishap, has_token, then_daily, cli, serve, tmp_path, monkeypatch
):
    save(LocalStore(tmp_path / "other"), 5, "other.example", title="Other")
    save(open_store(), 8, title="Eighth")
    stored_on(2)
    first = names(open_store())
    if not has_token:
        as_before_tokens()
    shutil.copy(database(), tmp_path / "older")
    save(open_store(), 9, title="Ninth")
    stored_on(3, before=first)
    if not has_token:
        as_before_tokens()
    shutil.copy(database(), tmp_path / "backup")
    before = names(open_store())

    MISHAPS[mishap](tmp_path)
    reopened()
    if then_daily:
        monkeypatch.setenv("SITEGAUGE_RETENTION_DAYS", "7")
        cli("sites", "add", "--no-browser", serve({"/": "<p>"}).url())
    for result in (*([cli("daily")] if then_daily else []), cli("prune")):
        assert (result.exit_code, "prune --trust-database" in result.stderr) == (2, True)
    assert names(open_store()) >= before
    shutil.copy(tmp_path / "backup", database())
    assert_whole(reopened())
    if has_token:
        assert cli("prune").exit_code == 0


def test_trusting_a_database_once_makes_it_the_owner(cli):
    save(open_store(), 8, title="Lost")
    database().unlink()
    save(reopened(), 9)
    age_all()
    before = names(open_store())
    assert cli("prune", "--trust-database").exit_code == 0
    save(open_store(), 10)
    assert (names(open_store()) < before, cli("prune").exit_code) == (True, 0)
    assert_whole(open_store())


def test_a_home_from_before_the_token_is_pruned_without_a_question():
    save(open_store(), 8, title="Replaced")
    save(open_store(), 8)
    stored_on(2)
    as_before_tokens()
    assert prune(reopened(), 0).blobs
    assert open_store().ownership.verdict() == "owner"
    assert_whole(open_store())


def test_a_kill_between_the_database_and_the_token_s_file_is_no_mismatch(monkeypatch):
    store = open_store()
    with monkeypatch.context() as patch:
        patch.setattr(store.blobs, "write_owner", lambda _: None)
        save(store, 8)
        save(store, 9)
    assert prune(store, 7).days == 0
    with suppress(ZeroDivisionError), store.together():
        save(store, 10)
        raise ZeroDivisionError
    assert prune(store, 7).days == 0


def test_a_change_outlives_the_day_that_it_was_compared_with(cli, serve, monkeypatch):
    site = serve()
    cli("sites", "add", "--no-browser", site.url())
    for number, title in ((2, "one"), (3, "two")):
        site.routes["/"] = f"<title>{title}</title>"
        cli("daily", "--date", day(number))
    assert prune(open_store(), 7).days == 1
    assert cli("replay").exit_code == 0
    assert [change.after for change in Feed(open_store())] == ["two"]


def test_the_sample_of_format_1_is_pruned_with_its_own_database(cli):
    with ZipFile(ROOT / "tests/formats/format-1/home.zip") as archive:
        for member in archive.infolist():
            stored_at = calendar.timegm(member.date_time)
            os.utime(archive.extract(member, database().parent), (stored_at, stored_at))
    assert " 1 file " in cli("prune").stdout
    assert cli("replay").exit_code == 0
