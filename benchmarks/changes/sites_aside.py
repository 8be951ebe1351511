"""Sites with kinds of noise and of real change that those who designed the comparison did not see. Model-written."""

import json
from functools import partial

from benchmarks.changes import edits, noise
from benchmarks.changes.edits import LOOKS, TEXT, TOTALS, reworded, script_resized, upgrade
from benchmarks.changes.originals import Original
from benchmarks.changes.page import padded
from benchmarks.changes.staging import SITES, Growth, Real, StagedSite
from tests.sites.server import Reply

_SAYINGS = (
    "Measure twice and cut once.",
    "A watched pot never boils.",
    "Many hands make light work.",
    "Still waters run deep.",
    "Every cloud has a silver lining.",
    "Rome was not built in a day.",
    "The early bird catches the worm.",
)
_PRICES = edits.paragraph("Delivery is free on all orders, and returns are accepted for a full year.")


def edges_differ(page):
    """One load in three misses the cache, and comes with the origin's own headers."""
    if page.each_load.random() < 1 / 3:
        page.headers |= {"X-Powered-By": "Express", "X-Origin-Region": "north", "Cache-Control": "no-cache"}
    else:
        page.headers["Cache-Control"] = f"public, max-age={page.each_load.randint(1, 600)}"


def random_saying(page):
    page.add_to_top(f"<blockquote>{page.each_load.choice(_SAYINGS)}</blockquote>")


def weekend_notice(page):
    if page.day % 7 in (5, 6):
        page.add_to_top("<p>Our telephone lines are closed at the weekend. Please write to us instead.</p>")


def lead_story(page):
    """The main heading and the description are those of the day's lead story."""
    story = noise.headline(page.on_day("lead"))
    page.add_to_top(f"<h1>{story}</h1>")
    edits.description(f"Today: {story}. Independent news from the valley.")(page)


def daily_build(page):
    """Each night's build gives the bundle a new name and a slightly different size."""
    chance = page.on_day("build")
    page.add_script(f"/static/main.{chance.getrandbits(32):08x}.js", 140 + chance.uniform(-4, 4))


def sampled_monitoring(page):
    """One visit in five gets a session recorder."""
    if page.each_load.random() < 0.2:
        page.add_script(f"https://widgets.test/{page.host}/recorder.js", 70)


def recommendations(page):
    """Each load has other products, with their images and inline data."""
    products = page.each_load.sample(range(40), page.each_load.randint(3, 6))
    for product in products:
        page.add_to_end(page.image(f"/products/{product}.png", 8 + product, noise.COLOURS[product % 10], 80, 60))
    page.add_to_end(f'<script type="application/json">{json.dumps([["." * 3000, each] for each in products])}</script>')


def heavier_sheet(page):
    page.serve("/extra.css", Reply(padded("p { margin-left: 0 }", 75), type="text/css"))
    page.add_to_head('<link rel="stylesheet" href="/extra.css">')


def own_widget(page):
    page.add_script(f"https://assets.test/{page.host}/chat.js", 110)


def lost_panel(page):
    page.replace('<div id="offer".*?</div>', "")


def offer(page):
    page.add_to_top('<div id="offer" style="height:280px;background:#c33"></div>')


def swelling_markup(page, kilobytes):
    page.add_to_end(f"<script>{padded('', kilobytes - len(page.markup) / 1000)}</script>")


def policy(sources):
    return edits.header("Content-Security-Policy", f"default-src 'self'; script-src {sources}")


def no_returns(day):
    new = "costs nine pounds, and all sales are final"
    return reworded("Terms of sale", day, "is free on all orders.*?full year", new, "nine pounds|are final|Delivery")


aside = partial(StagedSite, is_kept_aside=True)
SITES += [
    aside(
        "nightly",
        Original("git", "git-clean.html"),
        noise=(daily_build, sampled_monitoring),
        changes=(
            Real("A new style sheet of 75 kB", 14, heavier_sheet, "style|css", 75, TOTALS),
            Real("A chat widget", 23, own_widget, r"assets\.test|script", 110, rf"{TOTALS}|assets\.test"),
        ),
        browser=True,
    ),
    aside(
        "emporium",
        Original("postgresql", "tutorial-update.html"),
        setup=(edits.own_script(200), offer),
        noise=(recommendations,),
        changes=(
            script_resized(10, 200, 120),
            Real("The first screen loses its panel", 21, lost_panel, LOOKS, also="colou?r|palette"),
        ),
        browser=True,
    ),
    aside(
        "swelling",
        Original("postgresql", "tutorial-delete.html"),
        noise=(noise.rotating_advertisements,),
        growth=Growth(200, 0.02, swelling_markup),
        browser=True,
    ),
    aside(
        "edge",
        Original("apache", "en/invoking.html"),
        noise=(edges_differ,),
        changes=(
            Real(
                "A shorter HSTS",
                15,
                edits.header("Strict-Transport-Security", "max-age=300"),
                "strict-transport|hsts",
                also="security|grade",
            ),
            Real("Another web server", 24, edits.header("Server", "Caddy"), "caddy", also="nginx|^technologies"),
        ),
    ),
    aside(
        "almanac",
        Original("git", "git-tag.html"),
        setup=(_PRICES, edits.jquery("3.6.4")),
        noise=(random_saying,),
        changes=(
            Real("A downgrade", 8, edits.jquery("3.6.0"), r"jquery.*3\.6\.0", until=17),
            upgrade(17, "jQuery", "3.6.4", None),
            no_returns(25),
        ),
    ),
    aside(
        "helpline",
        Original("sqlite", "serverless.html"),
        setup=(_PRICES, policy("'self'")),
        noise=(weekend_notice,),
        changes=(
            Real("A looser policy", 16, policy("'self' 'unsafe-eval'"), "unsafe-eval", also="security|grade"),
            no_returns(22),
        ),
    ),
    aside(
        "valley",
        Original("postgresql", "tutorial-table.html"),
        noise=(lead_story,),
        changes=(
            reworded("Spam in a description that varies", 19, "Today: .*?valley[.]", "Buy cheap pills online", "pills"),
            Real("A new name", 26, lambda page: page.set_title("The Valley Courier"), "valley courier"),
        ),
    ),
    aside(
        "bilingual",
        Original("apache", "en/handler.html"),
        noise=(random_saying, edges_differ),
        changes=(
            Real("Another language", 13, lambda page: page.replace('<html lang="en"', '<html lang="de"'), "language"),
            Real(
                "A log-in form",
                27,
                lambda page: page.add_to_end('<form><input name="user"><input type="password"></form>'),
                "log.?in|password",
                also=TEXT,
            ),
        ),
    ),
    aside(
        "parish",
        Original("wordpress", "twentytwentytwo"),
        setup=(edits.wordpress("6.5.5"),),
        noise=(weekend_notice, lead_story),
        changes=(
            Real("A version is hidden", 18, lambda page: page.headers.update(Server="nginx"), "server|nginx"),
            upgrade(29, "WordPress", "6.6", edits.wordpress("6.6")),
        ),
    ),
]
