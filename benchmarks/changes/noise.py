"""Kinds of noise: what differs between loads or days of a site that nobody would say has changed."""

import json

from benchmarks.changes.page import ADVERTISERS, padded, picture
from benchmarks.findings.front import script
from tests.sites.server import Reply

COLOURS = ("crimson", "teal", "gold", "navy", "forestgreen", "darkorange", "purple", "skyblue", "sienna", "pink")
_WHO = ("Council", "Harbour board", "Rail union", "Museum", "Farmers' market", "University", "Water company", "Court")
_DOES = ("approves", "delays", "rejects", "reviews", "announces", "defends", "drops", "questions", "backs")
_WHAT = ("new bridge", "winter timetable", "rent cap", "flood plan", "night buses", "school merger", "wind farm")


def headline(chance):
    return " ".join(map(chance.choice, (_WHO, _DOES, _WHAT)))


def rotating_advertisements(page):
    """An exchange's script brings in 3 of 25 advertisers, each with a script and a banner."""
    scripts = []
    for slot, host in enumerate(page.each_load.sample(ADVERTISERS, 3)):
        folder = f"https://{host}/{page.host}/{page.each_load.getrandbits(32):x}"
        banner = picture(page.each_load.randint(10, 90), page.each_load.choice(COLOURS))
        code = f"document.getElementById('slot-{slot}').src = '{page.serve(f'{folder}/banner.png', banner)}';"
        scripts.append(page.serve(f"{folder}/show.js", script(padded(code, page.each_load.randint(5, 80)))))
    slots = "".join(f'<img id="slot-{slot}" alt="" style="width:30%;height:90px">' for slot in range(3))
    page.add_to_top(f"<div>{slots}</div>")
    add = "document.head.append(Object.assign(document.createElement('script'), {src}))"
    page.add_script(f"https://exchange.test/{page.host}/tag.js", 4, f"for (const src of {json.dumps(scripts)}) {add}")


def failing_advertisement(page):
    """Of five advertisers' scripts, another fails each day."""
    for number, host in enumerate(ADVERTISERS[:5]):
        page.add_script(address := f"https://{host}/{page.host}/tag.js", 12)
        if number == page.day % 5:
            page.serve(address, Reply("", 503))


def servers_take_turns(page):
    page.headers["Server"] = ("nginx/1.24.0", "nginx/1.26.2")[page.turn % 2]


def servers_at_random(page):
    """Other visitors come in between, so a second load may well reach the same server."""
    page.headers["Server"] = page.each_load.choice(("nginx/1.24.0", "nginx/1.26.2"))


def tested_wording(page):
    """An A/B test of the title and the main heading."""
    wording = page.each_load.choice(("Start your free trial", "See plans and prices"))
    page.set_title(f"Ledgerline: {wording}")
    page.add_to_top(f"<h1>{wording}</h1>")


def tested_layout(page):
    """An A/B test in which one arm has a panel and a script of its own."""
    if page.each_load.random() < 0.5:
        page.add_to_top('<div style="height:160px;background:#1a5fb4;color:white">Try the new planner</div>')
        page.add_script("/planner.js", 35)


def random_hero(page):
    number = page.each_load.randrange(6)
    page.add_to_top(page.image(f"/hero-{number}.png", 40 + 25 * number, COLOURS[number], 700, 220))


def nonces(page):
    nonce = f"{page.each_load.getrandbits(128):x}"
    page.headers["Content-Security-Policy"] = f"script-src 'self' 'nonce-{nonce}'; object-src 'none'"
    page.headers["Set-Cookie"] = f"session={nonce[::-1]}; Secure; HttpOnly; SameSite=Lax"
    page.add_to_head(f'<meta name="csrf-token" content="{nonce}"><script nonce="{nonce}">let id = "{nonce}"</script>')


def headline_in_title(page):
    page.set_title(f"{headline(page.on_day('headline'))} | The Harbour Post")


def count_in_title(page):
    count = page.on_day("count").randint(900, 1400)
    page.set_title(f"{count:,} open positions | Workbench Jobs")
    page.add_to_top(f"<p>Search {count:,} positions at {count // 7} employers.</p>")


def dates(page):
    page.set_title(f"Tide tables for {page.date:%A, %d %B %Y}")
    page.add_to_end(f"<p>Last updated on {page.date:%d %b %Y} at {page.on_day('hour').randint(1, 9)}:15.</p>")


def photo_of_the_day(page):
    chance = page.on_day("photo")
    page.add_to_top(page.image(f"/photos/{page.date}.png", chance.randint(60, 220), chance.choice(COLOURS), 600, 240))


def feed(page):
    """Each day two stories come in at the top, and two leave at the bottom."""
    stories = [headline(page.on_day(f"story {story}", days_ago)) for days_ago in range(4) for story in range(2)]
    items = "".join(f'<li><a href="/{story.replace(" ", "-")}">{story}</a></li>' for story in stories)
    page.add_to_end(f"<section><h2>Latest</h2><ul>{items}</ul></section>")
