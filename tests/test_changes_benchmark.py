"""The benchmark of changes must not give credit for a line that says something else."""

import pytest

from benchmarks.changes.edits import script_resized, upgrade
from benchmarks.changes.scoring import score, score_alarms, tells, tells_growth
from benchmarks.changes.staging import Growth, Real, StagedSite

HEAVIER = script_resized(16, 120, 180)


def line(summary, day=16, before=None, after=None):
    return {"metric": "", "subject": "", "summary": summary, "day": day, "before": before, "after": after}


def site(*changes):
    return StagedSite("example", None, changes=changes)


@pytest.mark.parametrize(
    ("told", "is_match"),
    [
        (line("Scripts up 61 kB, to 181 kB", before=120_000, after=181_000), True),
        (line("Own scripts grew from 120 kB to 180 kB"), True),
        (line("Scripts down 60 kB"), False),
        (line("Scripts up 140 kB"), False),
        (line("Scripts up 20 kB, to 60 kB", before=40_000, after=60_000), False),
        (line("Images up 60 kB"), False),
    ],
)
def test_a_step_in_weight_needs_its_subject_size_and_direction(told, is_match):
    assert tells(told, HEAVIER) == is_match


def test_a_version_must_be_whole():
    change = upgrade(16, "WordPress", "6.7", None)
    assert tells(line("WordPress 6.4 to 6.7"), change)
    assert not tells(line("WordPress 6.4 to 6.7.1"), change)


def test_a_late_line_is_a_miss_and_a_repeat_is_false():
    late, repeat = line("Scripts up 60 kB", 17), line("Scripts up 60 kB", 20)
    result = score(site(HEAVIER), [repeat, late], [])
    assert (result.missed, result.false_lines) == ([(HEAVIER, "told on day 17")], [repeat])


def test_noise_on_the_day_of_a_real_change_is_false():
    noise = line("Title changed")
    result = score(site(HEAVIER), [noise, line("Scripts up 60 kB")], [])
    assert (result.told, result.false_lines) == ([HEAVIER], [noise])


def test_a_large_change_must_come_early():
    change = Real("Grade", 16, None, "grade", among_first=1)
    assert score(site(change), [line("Fonts changed"), line("Grade down")], []).missed


def test_an_alarm_counts_by_its_day():
    result = score_alarms(site(HEAVIER), [3, 16])
    assert (result.told, result.false_count(learning=True)) == ([HEAVIER], 1)


def test_a_swing_of_one_day_does_not_pass_for_slow_growth():
    growth = Growth(374, 0.03, None)
    assert tells_growth(line("Page weight up 60 kB", day=6) | {"since_day": 1}, growth)
    assert not tells_growth(line("Page weight up 60 kB", day=6) | {"since_day": 5}, growth)
