"""A day that only repeats a memory at rest is not compared until a later day needs it. That must change no result."""

import random
from functools import cache

import pytest

from sitegauge.history.changes import Feed
from sitegauge.history.comparison import days as comparison
from sitegauge.history.comparison.stored_memory import MEMORIES, what_varies
from sitegauge.history.days import History, SecondLoad
from sitegauge.model.watched import Figure
from sitegauge.store.local import LocalStore
from tests.days import SITE, day, failed_report, report
from tests.environment import current_settings
from tests.history.test_comparison import ADS, Watcher, hosts, nginx, screen, scripts, title

THINGS = {
    "figure": lambda chance: scripts(chance.choice([None, 0, 100, 104, 108, 150, 300])),
    "timing": lambda chance: Figure("LCP", chance.choice([500, 900, 3000]), "ms", days=3),
    "parts": lambda chance: Figure("Files", sum((parts := some_parts(chance)).values()), detail=parts, has_parts=True),
    "text": lambda chance: title(chance.choice([None, "Shop", "Sale", "Shop of 1,224 teas", "Shop of 1,231 teas"])),
    "texts": lambda chance: nginx(chance.choice([None, "1.24", "1.26"])),
    "members": lambda chance: hosts(*chance.sample([*ADS[:5], "123 open jobs", "127 open jobs"], chance.randrange(4))),
    "cells": lambda chance: screen([*chance.choices("xyz", k=2), *"abcdefgh"]),
}
METRICS = "page,html,technologies,vitals,content,headers"


def some_parts(chance):
    return {name: chance.choice([10, 11, 40]) for name in chance.sample("abc", 2)}


@pytest.mark.parametrize("kind", THINGS)
def test_a_track_at_rest_tells_nothing_of_the_same_thing(kind):
    rests = 0
    for seed in range(40):
        chance, watcher = random.Random(seed), Watcher()
        thing = THINGS[kind](chance)
        for _ in range(20):
            loads = iter([THINGS[kind](chance) if chance.random() < 0.2 else thing for _ in range(4)])
            gaps = ["a script"] if chance.random() < 0.1 else []
            _, thing = watcher.day(loads.__next__, gaps)
            if (track := watcher.track()).rests_on([thing]):
                rests += 1
                assert not watcher.varying()
                assert not any(track.see(f"later {number}", [thing], (), gaps) for number in range(6))
                assert track.rests_on([thing])
    assert rests > 100


@cache
def look(heading, paragraphs, jquery, lcp, gap):
    return report(SITE, METRICS, title=heading, body="<p>" * paragraphs, jquery=jquery, lcp=lcp, gap=gap)


def some_writes(chance):
    """Mostly quiet days, among which are changes, failures, pauses, second loads and days that are written again."""
    choices = (["Shop", "Sale"], [200, 215, 230, 260], ["3.6.0", "3.7.1", None], [500, 3000], [None, None, "a script"])
    now = [each[0] for each in choices]
    for number in range(1, 32):
        for load in range(1, 3 if chance.random() < 0.2 else 2):
            now = [
                chance.choice(each) if chance.random() < 0.1 else old for old, each in zip(now, choices, strict=True)
            ]
            if (luck := chance.random()) > 0.05:
                scanned = failed_report(SITE, METRICS) if luck < 0.1 else look(*now)
                yield scanned, day(number), {"second_load": SecondLoad(load, ())} if load > 1 else {}
        if chance.random() < 0.1:
            yield look(*now), day(chance.randint(max(1, number - 4), number)), {"refresh": True}


@pytest.mark.parametrize("seed", range(6))
def test_resting_changes_neither_the_feed_nor_what_varies(seed, tmp_path, monkeypatch):
    resting, restless = LocalStore(tmp_path / "resting"), LocalStore(tmp_path / "restless")
    for scanned, date, options in some_writes(random.Random(seed)):
        History(resting, current_settings()).save(scanned, date, **options)
        with monkeypatch.context() as patch:
            patch.setattr(comparison, "_DAYS_OF_REST", 0)
            History(restless, current_settings()).save(scanned, date, **options)
        assert list(Feed(resting)) == list(Feed(restless))
        assert what_varies(resting, SITE, METRICS.split(",")) == what_varies(restless, SITE, METRICS.split(","))
    assert list(Feed(resting))
    assert len(list(resting.entries.of_kind(MEMORIES))) < 0.7 * len(list(restless.entries.of_kind(MEMORIES)))


def test_an_unchanged_site_stores_a_memory_every_sixth_day_and_on_a_months_first(store):
    for date in [*map(day, range(18, 32)), "2026-02-01", "2026-02-02"]:
        History(store, current_settings()).save(report(SITE, "page"), date)
    assert [entry["date"] for _, entry in store.entries.of_kind(MEMORIES)] == ["2026-02-01", day(30), day(24), day(18)]
    History(store, current_settings()).save(report(SITE, "page", title="Sale"), "2026-02-03")
    assert [(each.since, each.after) for each in Feed(store)] == [("2026-02-02", "Sale")]


def test_a_figure_that_stays_at_nothing_does_not_vary():
    watcher = Watcher()
    for _ in range(3):
        watcher.day(lambda: Figure("Frames", 0))
    assert watcher.varying() == {}
