"""The sites that were known while the comparison was designed. Their noise and their changes are model-written."""

from benchmarks.changes import edits, noise
from benchmarks.changes.edits import ANYTHING, LOOKS, TOTALS, removed_header, reworded, script_resized, upgrade
from benchmarks.changes.originals import Original
from benchmarks.changes.page import padded, picture
from benchmarks.changes.staging import SITES, Growth, Real, StagedSite
from tests.sites.server import Reply

OPENING_HOURS = edits.paragraph("Our office on Quay Street is open on weekdays, and visitors need no appointment.")
DESCRIPTION = edits.description("Guides and reference for people who run their own servers.")


def closed_office(day):
    new = "has closed for good, and all enquiries now go to our partners in Leeds"
    return reworded("Steady text", day, "is open on weekdays.*?appointment", new, "closed for good|Leeds|Quay Street")


def new_description(day):
    return reworded("Description", day, "Guides and reference for", "Managed hosting for", "managed hosting")


def new_heading(day):
    return reworded("Main heading", day, "<h1.*?</h1>", "<h1>We are moving to a new home</h1>", "we are moving")


def new_header(day, name, value):
    return Real(f"{name} added", day, edits.header(name, value), name, also="security|grade")


def server_upgrade(day, version):
    return upgrade(day, "nginx", version, edits.header("Server", f"nginx/{version}"))


def php(version):
    return edits.header("X-Powered-By", f"PHP/{version}")


def grow_scripts_and_images(page, kilobytes):
    rest = kilobytes - len(page.markup) / 1000
    page.add_script("/app.js", rest * 0.4)
    page.add_to_end(page.image("/gallery.png", rest * 0.6))


def consent_banner(page):
    page.add_to_end(
        '<div class="veil" style="position:fixed;inset:0;z-index:90;background:#222"></div>'
        '<div role="dialog" style="position:fixed;inset:10%;z-index:91;background:white;padding:2em">'
        "<h2>Your privacy</h2><p>We use cookies to measure visits and to personalise advertising.</p>"
        "<button>Accept all cookies</button> <button>Reject</button></div>"
    )


def panel(page):
    page.add_to_top('<div style="height:320px;background:#2a7">&nbsp;</div>')


def theme_switch(page):
    page.markup = Original("wordpress", "twentytwentythree").markup()


def redesign(page):
    page.markup = Original("apache", "en/dso.html").markup()
    page.markup = page.markup.replace('"../', '"https://assets.test/')
    for path in ("style/css/manual.css", "style/css/prettify.css", "style/scripts/prettify.min.js"):
        page.serve(f"https://assets.test/{path}", Reply(Original("apache").resource(f"/{path}")))
    page.replace(r"<img [^>]*>|<link [^>]*(?:loose|print|favicon)[^>]*>", "", count=0)
    page.add_to_head("<style>body { background: #102030; color: #fe9; font-family: Georgia }</style>")
    edits.description("A whole new look.")(page)
    page.add_script("/bundle.js", 400)
    page.headers = {"Server": "Apache/2.4.62", "X-Powered-By": "PHP/8.3.1", "Cache-Control": "no-store"}


def inline_script(page):
    page.add_to_end(f"<script>{padded('window.state = {};', 90)}</script>")


def heavier_json(page):
    page.serve("/catalogue.json", Reply(f'["{"." * 900_000}"]', type="application/json"))


def heavier_image(page):
    page.serve("/gallery.png", picture(150, "gray"))


def sheet_fails(page):
    page.serve("/stylesheet.css", Reply("Service unavailable", 503, type="text/plain"))


RENDERED = [
    StagedSite(
        "gazette",
        Original("git", "git-gc.html"),
        setup=(edits.own_script(120),),
        noise=(noise.rotating_advertisements, noise.headline_in_title),
        changes=(script_resized(16, 120, 180), removed_header(21, "X-Frame-Options"), edits.defaced_title(27)),
        browser=True,
    ),
    StagedSite(
        "recipes",
        Original("wordpress", "twentytwentythree"),
        setup=(edits.wordpress("6.4"),),
        noise=(noise.failing_advertisement,),
        changes=(
            upgrade(9, "WordPress", "6.7", edits.wordpress("6.7")),
            Real("Inline script of 90 kB", 19, inline_script, "inline|markup|html|document", 90, TOTALS),
        ),
        browser=True,
    ),
    StagedSite(
        "catalogue",
        Original("postgresql", "tutorial-join.html"),
        setup=(edits.own_script(330), edits.own_json(5), edits.own_image(60)),
        changes=(
            script_resized(5, 330, 80, until=6),
            Real("The dip's end", 6, None, "script", 250, TOTALS),
            Real("Images from 60 to 150 kB", 11, heavier_image, "image", 90, TOTALS),
            Real("JSON up 895 kB", 17, heavier_json, "json|data|fetch|xhr", 895, f"{TOTALS}|script"),
            Real("Scripts up 15 kB beside it", 17, script_resized(17, 330, 345).stage, "", also="script"),
            Real("A style sheet answers 503", 24, sheet_fails, "failed-resource", until=25, is_finding=True),
        ),
        browser=True,
    ),
    StagedSite(
        "creeper",
        Original("git", "git-prune.html"),
        noise=(noise.nonces,),
        growth=Growth(374, 0.03, grow_scripts_and_images),
        browser=True,
    ),
    StagedSite(
        "outfitter",
        Original("postgresql", "tutorial-agg.html"),
        setup=(edits.own_script(90),),
        noise=(noise.random_hero, noise.tested_layout),
        changes=(script_resized(18, 90, 290), removed_header(25, "Strict-Transport-Security")),
        browser=True,
    ),
    StagedSite(
        "observatory",
        Original("git", "git-mv.html"),
        noise=(noise.photo_of_the_day,),
        changes=(
            Real(
                "A dark background",
                20,
                lambda page: page.add_to_head("<style>body { background: #223 }</style>"),
                LOOKS,
                also="colou?r|palette",
            ),
        ),
        browser=True,
    ),
    StagedSite(
        "insurer",
        Original("postgresql", "tutorial-views.html"),
        setup=(consent_banner,),
        changes=(
            Real("A new panel behind a consent banner", 8, panel, LOOKS, also="colou?r|palette"),
            Real("A redesign's scripts", 22, redesign, "script", 400, ANYTHING, among_first=5),
            Real("A redesign's security grade", 22, None, r"\bgrade", among_first=5),
        ),
        browser=True,
    ),
]

SERVED = [
    StagedSite(
        "balanced",
        Original("apache", "en/bind.html"),
        noise=(noise.servers_take_turns,),
        changes=(removed_header(10, "X-Content-Type-Options"), new_heading(22)),
    ),
    StagedSite(
        "pooled",
        Original("sqlite", "about.html"),
        setup=(php("8.2.7"),),
        noise=(noise.servers_at_random,),
        changes=(upgrade(14, "PHP", "8.2.9", php("8.2.9")), server_upgrade(24, "1.28.0")),
    ),
    StagedSite(
        "post",
        Original("postgresql", "tutorial-fk.html"),
        setup=(DESCRIPTION,),
        noise=(noise.headline_in_title, noise.feed),
        changes=(new_description(7), edits.defaced_title(18)),
    ),
    StagedSite(
        "jobs",
        Original("git", "git-init.html"),
        setup=(OPENING_HOURS,),
        noise=(noise.count_in_title,),
        changes=(closed_office(15), edits.defaced_title(26)),
    ),
    StagedSite(
        "tides",
        Original("apache", "en/stopping.html"),
        setup=(DESCRIPTION,),
        noise=(noise.dates,),
        changes=(server_upgrade(6, "1.22.2"), new_description(20)),
    ),
    StagedSite(
        "ledgerline",
        Original("postgresql", "tutorial-select.html"),
        setup=(OPENING_HOURS,),
        noise=(noise.tested_wording,),
        changes=(removed_header(13, "Referrer-Policy"), closed_office(23)),
    ),
    StagedSite(
        "portal",
        Original("git", "git-rm.html"),
        setup=(edits.jquery("3.7.0"),),
        noise=(noise.nonces,),
        changes=(upgrade(12, "jQuery", "3.7.1", edits.jquery("3.7.1")), new_heading(28)),
    ),
    StagedSite(
        "handbook",
        Original("dokuwiki"),
        setup=(OPENING_HOURS,),
        noise=(noise.feed,),
        changes=(closed_office(17), new_header(25, "Permissions-Policy", "camera=()")),
    ),
    StagedSite(
        "journal",
        Original("wordpress", "twentytwentyone"),
        setup=(edits.wordpress("6.7"),),
        noise=(noise.feed, noise.dates),
        changes=(upgrade(16, "WordPress", "6.7.1", edits.wordpress("6.7.1")),),
    ),
    StagedSite(
        "studio",
        Original("wordpress", "twentytwentyone"),
        changes=(Real("A theme switch", 14, theme_switch, "twenty.?twenty.?three", also=ANYTHING),),
    ),
    StagedSite(
        "digest",
        Original("python", "about.html"),
        noise=(noise.feed, noise.servers_take_turns, noise.nonces),
        changes=(new_heading(11), removed_header(19, "Strict-Transport-Security")),
    ),
    StagedSite(
        "vacancies",
        Original("flask", "shell.html"),
        setup=(DESCRIPTION, php("8.1.2")),
        noise=(noise.count_in_title, noise.servers_at_random),
        changes=(upgrade(4, "PHP", "8.3.0", php("8.3.0")), new_description(29)),
    ),
    StagedSite("archive", Original("django", "glossary.html")),
]

SITES += RENDERED + SERVED
