"""Knows an error page by its looks. The phrases are model-written.

A phrase counts only as the page's headline: its title, its first heading or its first line. An article may have the
same headline, so a sign is conclusive only on a page that has little else to read or to follow.
"""

import re
from functools import cache
from typing import NamedTuple

from sitegauge.metrics.content.value import Kind, Sign, quote
from sitegauge.page.document import Document, attribute, spaced_text
from sitegauge.page.urls import host_of, path_of


class _Look(NamedTuple):
    kind: Kind
    headline: str
    """A pattern for a whole sentence of a headline, in lower case."""
    max_characters: int = 800
    max_own_links: int = 2


_SITE = r"(?:(?:this|the|our) )?(?:web ?site|site|page|store|shop|service|server|system|app|application|forum|wiki)"
_IS_NOW = rf"(?:(?:{_SITE}|\S+)(?: is)? |we(?: are|'re) )?(?:currently |temporarily |now )?"
_DOMAIN = r"(?:(?:this|the|your) domain(?: name)?(?: \S+\.\S+)?|\S+\.[a-z]{2,20})"
_ERROR_NUMBER = r"(?:(?:http )?(?:error |status )?[45]\d\d\W{0,3})?"
_NEVER_CONCLUSIVE = -1

_LOOKS = (
    _Look(
        "database",
        r"error establishing a (?:database|redis) connection"
        r"|(?:database|db|mysqli?|sql)(?: connection)? (?:error|fail\w+)"
        r"|a database error (?:has )?occurred|(?:could not|couldn't|unable to|cannot|can't|failed to) connect to "
        r"(?:the |local )?(?:database|db|mysql|postgres).*|too many connections|access denied for user '.*"
        r"|fehler beim aufbau einer datenbankverbindung|erreur lors de la connexion à la base de données"
        r"|error al establecer una conexión con la base de datos|データベース接続確立エラー"
        r"|ошибка установки соединения с базой данных|建立数据库连接时出错",
    ),
    _Look(
        "maintenance",
        rf"{_IS_NOW}(?:(?:down|offline|closed|unavailable) for|under(?:going)?|in|performing) "
        r"(?:\w+ ){0,2}maintenance"
        r"(?: mode)?(?:,.*)?|briefly unavailable for scheduled maintenance"
        rf"|{_SITE} (?:is )?(?:currently |temporarily )?offline"
        r"|(?:site |website |scheduled )?maintenance(?: mode(?: is on)?| in progress)|(?:site|website) maintenance"
        r"|we(?:'ll| will) be (?:right back|back (?:soon|shortly))|wartungsmodus|wartungsarbeiten"
        r"|(?:\w+ ){0,3}(?:en (?:cours de )?maintenance|en mantenimiento|in manutenzione|em manutenção|in onderhoud)"
        r"|przerwa techniczna|(?:ведутся )?технические работы|сайт на (?:техническом )?обслуживании"
        r"|.{0,12}(?:メンテナンス中|[维維][护護]中|점검 ?중).{0,8}",
    ),
    # A site may not have been launched yet, and a firm may sell maintenance.
    _Look("maintenance", rf"maintenance|{_IS_NOW}(?:coming soon|under construction)", _NEVER_CONCLUSIVE),
    _Look(
        "crash",
        rf"{_ERROR_NUMBER}(?:(?:internal )?server error|bad gateway|service (?:temporarily )?unavailable"
        r"|gateway time-?out)(?: \(500\))?|(?:unexpected )?application error"
        r"|a (?:client|server)-side exception has occurred.*"
        r"|(?:(?:oops|whoops|sorry|we're sorry),? )?(?:but |looks like )?something(?: has|'s)? (?:went|gone) wrong"
        r"|there has been a critical error on (?:this|your) website|the site is experiencing technical difficulties"
        r"|the website encountered an unexpected error|there has been an error processing your request"
        r"|an (?:unexpected |internal )?error (?:has )?occurred|\w+ setup error|no input file specified"
        r"|no healthy upstream|upstream connect error.*|backend fetch failed|composer detected issues in your platform",
    ),
    _Look(
        "crash",
        r"whitelabel error page|server error in '.*' application|.* // werkzeug debugger|\w+(?:error|exception) at /\S*"
        r"|exception caught|unexpected application error|http status 5\d\d",
        max_characters=50_000,
    ),
    _Look("not-found", rf"{_ERROR_NUMBER}(?:(?:page|file|site) )?not found|403 forbidden|cannot get /\S*"),
    _Look(
        "default",
        r"welcome to (?:nginx|openresty|tengine|centos)(?: on .*)?|apache2 \w+ default page|it works"
        r"|(?:apache )?http server test page.*|test page for the (?:apache|nginx|http) .*|apache tomcat/[\d.]+"
        r"|iis windows(?: server)?|iis\d+|caddy works|welcome to xampp.*|(?:web server's|domain) default page"
        r"|default web ?site page|the install worked successfully|yay! you're on rails"
        r"|your (?:app service app|web app) is (?:up and )?running.*|welcome to firebase hosting"
        r"|future home of something quite cool|congratulations! you've successfully started the nginx proxy manager",
        max_characters=5000,
        max_own_links=12,
    ),
    _Look(
        "parked",
        rf"{_DOMAIN} (?:is |may be |might be |has been |has )?(?:for sale|parked|expired).*|buy this domain"
        r"|parked domain.*|domain (?:is )?(?:for sale|parked|expired)|diese domain (?:steht zum verkauf|kaufen)",
        max_characters=4000,
        max_own_links=12,
    ),
    _Look(
        "suspended",
        rf"(?:{_SITE}|(?:this |your )?(?:hosting )?(?:account|domain)) (?:has been |is )?(?:temporarily )?suspended"
        r"|bandwidth limit exceeded|website expired|(?:sorry, )?this (?:store|shop) is (?:currently )?unavailable",
    ),
)
_LISTING = re.compile(r"(?:index of|directory listing for|listing directory) /.*|\S+ - /(?:.*/)?", re.I)
_PARKING_SERVICE = re.compile(
    r"//(?:[\w-]+\.)*(?:sedoparking\.com|parkingcrew\.net|bodis\.com|parklogic\.com)/|/parking-lander/|/adsense/domains/"
)
_BETWEEN_SENTENCES = re.compile(r"[.!:。！](?: |$)| [-|–—·›»] ")
_MAX_HEADLINE_LENGTH = 200
_MAX_PARKED_CHARACTERS = 4000


def error_sign(document: Document, text: str, own_links: int) -> Sign | None:
    """Returns the sign of an error page, and a conclusive one if there is any."""
    heading = document.tree.select_one("h1") or document.tree.select_one("h2")
    # A stand-in page often opens with the bare domain, and says what it is in the next line.
    name = host_of(document.url).removeprefix("www.")
    first_lines = text[: 4 * _MAX_HEADLINE_LENGTH].split("\n")[:2]
    opening = (line for line in first_lines if line.lower().removeprefix("www.") != name)
    written = (spaced_text(heading) if heading else "", document.title or "", next(opening, ""))
    headlines = [quote(headline) for headline in dict.fromkeys(written) if headline]
    signs = [
        Sign(
            kind=look.kind,
            text=headline,
            conclusive=len(text) <= look.max_characters and own_links <= look.max_own_links,
        )
        for headline in headlines
        for look, pattern in _patterns()
        if any(map(pattern.fullmatch, _sentences(headline)))
    ]
    if _LISTING.fullmatch(title := quote(document.title or "")):
        # People publish folders of downloads on purpose, but seldom as their front page.
        signs.append(Sign(kind="listing", text=title, conclusive=path_of(document.url) == "/"))
    if len(text) <= _MAX_PARKED_CHARACTERS:
        sources = (attribute(element, "src") for element in document.elements(("script", "iframe", "frame")))
        if any(_PARKING_SERVICE.search(source[:_MAX_HEADLINE_LENGTH]) for source in sources):
            signs.append(Sign(kind="parked", text=title, conclusive=True))
    return max(signs, key=lambda sign: sign["conclusive"], default=None)


def _sentences(headline: str) -> list[str]:
    plain = headline[:_MAX_HEADLINE_LENGTH].lower().replace("\u2019", "'")
    return [plain.rstrip(".!"), *(sentence.strip(" .…") for sentence in _BETWEEN_SENTENCES.split(plain))]


@cache
def _patterns() -> list[tuple[_Look, re.Pattern[str]]]:
    return [(look, re.compile(look.headline)) for look in _LOOKS]
