"""What the comparison tells of one watched thing over many days, and what it learns to keep quiet about."""

import random
from collections import Counter

import pytest

from sitegauge.history.comparison.memory import Memory, Track
from sitegauge.model.watched import Cells, Figure, Members, Text, Texts, Tolerance

SCRIPTS = Tolerance(0.05, 10)
ADS = [f"ad{number}.example" for number in range(25)]


class Watcher:
    """Loads as the collector does: once, and once more if that shows a change, or up to three times on a new site."""

    def __init__(self):
        self.stored, self.days, self.loads = None, 0, 0

    def day(self, load, gaps=()):
        """Returns the day's lines, and the thing as the day's last load showed it."""
        self.days += 1
        self.loads += 1
        date, thing = f"day {self.days:03}", load()
        if self.stored is None:
            track, lines = Track.starting("", "", date, gaps), []
            track.adopt([thing])
        elif lines := (track := self.track()).see(date, [thing], (), gaps):
            for _ in range(3 if self.days <= 8 else 1):
                self.loads += 1
                first, thing = thing, load()
                lines = (track := self.track()).see(date, [thing], [first], gaps)
                if all(line.varies for line in lines):
                    break
        self.stored = Memory([track]).to_json()
        return lines, thing

    def track(self):
        return Memory.from_json(self.stored).tracks[0]

    def varying(self):
        return dict(Memory.from_json(self.stored).varying())


def told(things, gaps=None):
    """Returns the number of the day and the sentence of each line. A thing may be a function that loads it."""
    watcher, found = Watcher(), []
    for number, thing in enumerate(things, 1):
        load = thing if callable(thing) else lambda thing=thing: thing
        found += [(number, line.summary) for line in watcher.day(load, (gaps or {}).get(number, ()))[0]]
    return found


def scripts(amount):
    return Figure("Scripts", amount, tolerance=SCRIPTS)


def title(text):
    return Text("Title", text)


def nginx(version):
    return Texts("Technologies", [] if version is None else [Text("Nginx", version, is_version=True)])


def hosts(*names):
    return Members("Hosts", names)


def screen(looks):
    return Cells("the screen", dict(zip("abcdefghij", looks, strict=True)), least=0.1)


def test_a_rise_after_a_dip_is_the_last_word():
    assert told(map(scripts, [330, 80, 330, 330, 400])) == [
        (2, "Scripts down from 330 to 80"),
        (3, "Scripts up from 80 to 330 (varies)"),
        (5, "Scripts up from 330 to 400"),
    ]


def test_slow_growth_is_told_as_it_adds_up():
    lines = told(scripts(round(374 * 1.03**number)) for number in range(30))
    assert lines[0] == (3, "Scripts up from 374 to 397, since day 001")
    assert lines[-1][0] >= 29


def test_a_timing_must_last_and_a_cold_first_load_is_no_level():
    def lcp(*times):
        return told(Figure("LCP", time, "ms", days=3) for time in times)

    assert lcp(500, 4000, 500, 3000, 4000, 600) == []
    assert lcp(4000, 500, 500, 500, 500) == []
    assert lcp(500, 4000, 4100, 3900, 500, 500, 500) == [
        (4, "LCP up from 500 ms to 3.90 s"),
        (7, "LCP down from 3.90 s to 500 ms (varies)"),
    ]


@pytest.mark.parametrize(
    "titles",
    [
        [f"{words} | Daily Post" for words in ("The storm", "The vote", "A goal", "Rain again", "New mayor")],
        [f"({count}) Inbox" for count in (3, 7, 12, 1, 9)],
    ],
)
def test_a_title_that_varies_is_told_twice_and_its_defacement_too(titles):
    lines = told(map(title, [*titles, "Hacked", titles[3], titles[4], "Hacked"]))
    assert [(number, "(varies)" in line) for number, line in lines] == [
        (2, False),
        (3, True),
        (6, False),
        (7, True),
        (9, False),
    ]


def test_headlines_that_were_alike_by_chance_fall_silent():
    chance = random.Random(1)
    words = (("Court", "Museum", "Rail union"), ("drops", "reviews", "backs"), ("rent cap", "new bridge", "wind farm"))
    headlines = ["Court backs night buses", "Museum drops night buses", "Council reviews night buses"]
    headlines += [" ".join(map(chance.choice, words)) for _ in range(27)]
    assert [number for number, _ in told(map(title, headlines))] == [2, 3, 4, 5]


@pytest.mark.parametrize("watched", [title, hosts])
def test_a_running_count_is_never_told_and_an_edited_number_is(watched):
    def days(sentence, *numbers):
        return [number for number, _ in told(watched(sentence.format(each)) for each in numbers)]

    assert days("Search {} open positions", "1,224", "1,052", 987, "1,100", "1,353") == []
    assert days("Search {} open positions", 912, 934, 934, 934) == [3]
    assert days("Search {} open positions", 912, 934, *[951] * 9) == [10]
    for sentence in ("Only ${} for members", "{} euros for members", "EUR {} for members", "Call 555 {} on weekdays"):
        assert days(sentence, 124, 137, 137) == [2], sentence
    assert days("With {} free minutes", 500, 250, 250) == days("Delivery in {} days", 3, 7, 7) == [2]
    offers = [f"{count} pots from ${price}" for count, price in ((124, 5), (137, 5), (141, 5), (152, 6))]
    assert [number for number, _ in told(map(watched, offers))] == [4]


def test_content_that_jumps_twice_varies_and_code_that_does_has_grown():
    def days(*amounts, is_content):
        figures = (Figure("Images", amount, is_content=is_content) for amount in amounts)
        return [(number, "(varies)" in line) for number, line in told(figures)]

    assert days(60, 130, 170, 120, 60, 200, is_content=True) == [(2, False), (3, True)]
    assert days(60, 130, 170, 220, is_content=False) == [(2, False), (3, False), (4, False)]


def test_noise_that_has_stopped_is_watched_again():
    lines = told(map(nginx, ["1.24", "1.26", "1.24", "1.26", "1.24", *["1.26"] * 20, "1.24"]))
    assert [number for number, _ in lines] == [2, 3, 13, 26]


def test_upgrades_in_a_row_are_all_told():
    assert [number for number, _ in told(map(nginx, ["1.1", "1.2", "1.3", "1.4", None]))] == [2, 3, 4, 5]


def test_what_differs_between_two_loads_is_noise_and_costs_no_further_load():
    watcher, servers = Watcher(), iter(["1.24", "1.26"] * 20)
    assert [watcher.day(lambda: nginx(next(servers)))[0] for _ in range(20)] == [[]] * 20
    assert (watcher.loads, watcher.varying()) == (21, {"Nginx": "between “1.24” and “1.26”"})
    assert [line.after for line in watcher.day(lambda: nginx("1.28"))[0]] == ["1.28"]


def test_a_gap_holds_back_a_loss_for_one_day_and_nothing_else():
    gaps = {number: [f"Script https://{name}.example/a.js: 503"] for number, name in ((2, "a"), (3, "b"))}
    assert told(map(nginx, ["1.24", None, "1.24"]), gaps) == []
    assert told(map(nginx, ["1.24", None, None]), gaps) == [(3, "Nginx removed")]
    assert [number for number, _ in told(map(nginx, ["1.24", "1.26"]), gaps)] == [2]
    assert told(map(scripts, [80, 330]), {1: gaps[2]}) == []


def test_cells_that_vary_are_left_out_and_the_others_are_watched():
    loads = iter(range(100))

    def with_carousel(rest):
        return lambda: screen([next(loads)] * 3 + list(rest))

    days = [*[with_carousel("aaaaaaa")] * 5, with_carousel("aaaaabb")]
    assert told(days) == [(6, "20% of the screen looks different")]
    assert [number for number, _ in told(screen([number] * 4 + [0] * 6) for number in range(9))] == [2, 3]
    assert [number for number, _ in told(screen(look * 10) for look in "abac")] == [2, 3, 4]


NOISE = {
    "advertisers": lambda rng, changed: hosts("cdn.example", *rng.sample(ADS, 3), *["tracker.example"] * changed),
    "servers": lambda rng, changed: nginx("1.28" if changed else rng.choice(["1.24", "1.26"])),
    "two bundles": lambda rng, changed: scripts(rng.choice([300, 360]) + 200 * changed),
    "any weight": lambda rng, changed: scripts(rng.uniform(300, 500) + 900 * changed),
    "pictures": lambda rng, changed: Figure("Images", rng.uniform(60, 220) + 900 * changed, is_content=True),
    "headlines": lambda rng, changed: title("Hacked" if changed else f"{''.join(rng.sample('ghijklmn', 6))} | Post"),
}


@pytest.mark.parametrize("changes_daily", [False, True], ids=["each load", "each day"])
@pytest.mark.parametrize("kind", NOISE)
def test_noise_is_quiet_and_cheap_and_hides_no_real_change(kind, changes_daily):
    counts, sites = Counter(), 40
    for seed in range(sites):
        watcher, rng = Watcher(), random.Random(seed)
        for number in range(1, 32):
            fixed = NOISE[kind](rng, number == 31)
            loads = watcher.loads
            lines, _ = watcher.day(lambda: fixed if changes_daily else NOISE[kind](rng, number == 31))  # noqa: B023
            counts["early" if number <= 12 else "late" if number <= 30 else "real"] += len(lines)
            counts["later loads"] += (watcher.loads - loads) * (12 < number <= 30)
    # Scripts that grow twice in a row are taken at their word, which can cost a third line.
    most_by_day = 2.8 if kind == "any weight" else 2.2
    assert counts["early"] <= (most_by_day if changes_daily else 0.7) * sites, counts
    assert counts["late"] <= 0.2 * sites, counts
    assert counts["later loads"] <= 1.2 * 18 * sites, counts
    assert counts["real"] >= 0.95 * sites, counts


def generated_history(rng, draw):
    """Yields a load for each day: spells of calm, of daily noise and of noise at every load, and then a long calm."""
    for _ in range(rng.randint(1, 6)):
        variants, at_every_load = [draw() for _ in range(rng.choice([1, 1, 2, 3, 9]))], rng.random() < 0.4
        for _ in range(rng.choice([1, 1, 2, 5, 12])):
            of_the_day = variants if at_every_load else [rng.choice(variants)]
            yield lambda of_the_day=of_the_day: rng.choice(of_the_day)
    last = draw()
    yield from [lambda: last] * 60


@pytest.mark.parametrize("kind", ["figure", "text", "version", "members"])
def test_the_last_word_is_true_of_the_site_today(kind):
    """A reader who knows the first day and reads the feed is right every day, apart from what is shown to vary."""
    for seed in range(60):
        rng, watcher, belief, stated = random.Random(seed), Watcher(), None, set()
        draw = {
            "figure": lambda rng=rng: scripts(rng.choice([0, 80, 330, rng.randint(300, 400)])),
            "text": lambda rng=rng: title(rng.choice([None, "Shop", "Sale | Shop", f"Shop {rng.randint(1, 5)}", "X"])),
            "version": lambda rng=rng: nginx(rng.choice([None, "1.24", "1.26", "1.28"])),
            "members": lambda rng=rng: hosts(*rng.sample("abcdefg", rng.randint(0, 4))),
        }[kind]
        for load in generated_history(rng, draw):
            lines, thing = watcher.day(load)
            truth = facts_of(thing)
            belief = truth if belief is None else belief
            for line in lines:
                said = {"": line.after}
                if kind == "members":
                    said = dict.fromkeys(line.before, False) | dict.fromkeys(line.after, True)
                assert said.items() <= truth.items(), seed
                belief, stated = belief | said, set() if line.varies else stated | said.keys()
            wrong = {name for name in truth if differ(kind, belief[name], truth[name])}
            assert not wrong or watcher.varying(), (seed, watcher.days)
            # Only a figure may stray from a plain last word, within the noise that was known when it was told.
            assert kind == "figure" or not wrong & stated, (seed, watcher.days)
        assert (wrong, watcher.varying()) == (set(), {}), seed


def facts_of(thing):
    if isinstance(thing, Members):
        return {name: name in thing.members for name in "abcdefg"}
    if isinstance(thing, Texts):
        return {"": thing.texts[0].text if thing.texts else None}
    return {"": thing.amount if isinstance(thing, Figure) else thing.text}


def differ(kind, one, other):
    return SCRIPTS.is_exceeded(one, other) if kind == "figure" else one != other
