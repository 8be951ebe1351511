"""The rules `error-page`, `leaked-error` and `redirects-away`. The pages are model-written."""

import pytest

import sitegauge
from sitegauge.metrics.content import METRIC
from sitegauge.model.capture import Capture, Rendering
from sitegauge.model.report import Outcome, Report
from sitegauge.model.response import Headers, Redirect, Response
from sitegauge.model.rule import EarlierDay
from sitegauge.page.page import Page
from sitegauge.scanning.findings import Past, judge

URL = "https://example.com/"
MENU = "<nav>" + "".join(f'<a href="/{number}">Section {number}</a>' for number in range(15)) + "</nav>"
PROSE = "<p>High water is at noon, and low water is at six in the evening.</p>" * 20
HOME = f"<!doctype html><title>Tides</title>{MENU}<h1>Tides</h1>{PROSE}"
LOGIN = '<title>Log in</title><form><input name="user"><input type="password"><button>Log in</button></form>'
NOTICE = "<title>Tiedote</title><h1>Palaamme pian</h1><p>Sivustoa päivitetään."
PHP = "<br />\n<b>Warning</b>:  Undefined variable $a in <b>/srv/{}/head.php</b> on line <b>{}</b><br />\n"
TRACEBACK = (
    "Traceback (most recent call last):\n  File \"/srv/app.py\", line 3, in offers\n    a[0]\nKeyError: 'offers'\n"
)


def value_of(markup, at=URL, *, asked=URL, rendered=False):
    redirects = () if at == asked else (Redirect(asked, 302, Headers(), at),)
    headers = Headers([("content-type", "text/html; charset=utf-8")])
    response = Response(at, 200, headers, markup.encode(), redirects)
    return METRIC.measure(Page(Capture(response, rendering=Rendering(markup) if rendered else None)))


def findings(today, *earlier, url=URL, still_open=(), gaps=()):
    """Judges today's page after the earlier ones, newest first. Each is markup or a value."""
    today, *earlier = (value_of(day, url, asked=url) if isinstance(day, str) else day for day in (today, *earlier))
    days = [EarlierDay("2027-01-01", METRIC.summarize(value), lambda: None) for value in earlier]
    outcome = Outcome("ok", METRIC.version, "served", today, gaps)
    report = Report(url, today["address"], "2027-01-02T00:00:00Z", {"content": outcome})
    return judge(report, Past(lambda _: days, still_open)).findings


def rules(*days, **options):
    return [finding.rule for finding in findings(*days, **options)]


@pytest.mark.parametrize(
    ("markup", "told"),
    [
        ("<title>Database Error</title><h1>Error establishing a database connection</h1>", "database"),
        ("Connection failed: Too many connections", "database"),
        ("SQLSTATE[HY000] [2002] Connection refused", "database"),
        ("<h1>We\u2019re currently down for scheduled maintenance.</h1>", "maintenance"),
        ("<title>Boulangerie \u2013 Site en maintenance</title>Revenez demain", "maintenance"),
        ("<title>Welcome to nginx!</title><p>Further configuration is required.", "default page"),
        ("<title>Apache2 Debian Default Page: It works</title>" + PROSE, "default page"),
        (f"<title>Index of /</title>{MENU}", "list of files"),
        ("<h1>example.com is for sale!</h1>" + PROSE, "parked"),
        ("<h1>example.com</h1><p>This domain may be for sale.<h2>Related searches</h2>", "parked"),
        ('<script src="https://img.sedoparking.com/js/park.js"></script><div></div>', "parked"),
        ("<h1>This Account has been suspended.</h1>", "suspension"),
        ("<h2>Application error: a client-side exception has occurred (see the console).</h2>", "error message"),
        ("<h1>404 Not Found</h1>", "not there"),
        (PHP.format("www", 3).replace("Warning", "Fatal error"), "head.php"),
        ("<!doctype html><title>Tides</title><div></div>", "blank"),
    ],
)
def test_an_error_page_is_known_by_its_looks(markup, told):
    [finding] = findings(markup)
    assert finding.rule == "error-page"
    assert told in finding.message


@pytest.mark.parametrize(
    "markup",
    [
        HOME,
        "<h1>Hello</h1>",
        "<title>Reserved</title>",
        '<img src="poster.png">',
        '<body style="background: url(poster.png)">',
        '<frameset><frame src="/menu"></frameset>',
        "<title>Harbour Maintenance Ltd</title><p>We look after quays.",
        "<h1>Coming soon</h1>",
        f"{MENU}<h1>Error establishing a database connection</h1>{PROSE}",
        f"<h1>Internal Server Error</h1>{PROSE}",
        '<div id="app">Loading</div><div class="error">Something went wrong.</div><script src="/app.js"></script>',
    ],
)
def test_a_real_page_is_none_on_its_first_day_or_later(markup):
    assert rules(markup) == rules(markup, markup) == []


def test_a_shell_is_blank_only_in_a_browser():
    shell = '<title>App</title><div id="root"></div><script src="/app.js"></script>'
    assert rules(shell, HOME) == []
    assert rules(value_of(shell, rendered=True)) == ["error-page"]
    assert rules(value_of(shell, rendered=True), HOME, gaps=("It was still loading",)) == []


def test_a_page_that_lost_nearly_all_is_an_error_until_it_counts_as_the_site():
    [finding] = findings(NOTICE, HOME)
    assert "Tiedote" in finding.message
    assert "dismiss" in finding.advice
    assert findings(NOTICE, still_open=[finding]) == [finding]
    assert rules(HOME, still_open=[finding]) == []
    assert rules(NOTICE, NOTICE, HOME, HOME) == []
    assert rules(f"{MENU}<p>No tides today.", HOME) == []


def test_earlier_days_decide_where_the_looks_cannot():
    listing, folder = f"<title>Index of /files</title>{MENU}", f"{URL}files/"
    assert rules(listing, url=folder) == rules(listing, listing, url=folder) == []
    assert rules(listing, HOME, url=folder) == ["error-page"]
    assert rules(f"{MENU}<h1>Page not found</h1>", HOME) == ["error-page"]


LEAKS = {
    "PHP: a.php": "\nWarning: Division by zero in /srv/a.php on line 7\n",
    "PHP: foot.html": "Deprecated: strlen(): Passing null is deprecated in C:\\My Sites\\foot.html on line 1",
    "Python: KeyError": TRACEBACK,
    "Ruby: cart.rb": "/srv/app/cart.rb:12:in `total': undefined method `sum' for nil (NoMethodError)",
    "Java: java.lang.NullPointerException": "java.lang.NullPointerException<br>at shop.Cart.total(Cart.java:41)",
    ".NET: System.FormatException": "System.FormatException: Bad input.\n at Shop.Cart.Total(String id)",
    "Node.js: TypeError": "TypeError: a is not a function<br> &nbsp;at total (/srv/cart.js:4:11)",
    "Perl: cart.pl": "Use of uninitialized value $a in addition at /srv/cart.pl line 9.",
    "Database": "You have an error in your SQL syntax; check the manual that corresponds to your server",
    "Template": "Liquid error (sections/cart line 3): Could not find asset snippets/total.liquid",
}


@pytest.mark.parametrize("name", LEAKS)
def test_an_error_counts_when_it_is_printed_and_not_when_it_is_quoted(name):
    error = LEAKS[name]
    for markup in (error + HOME, f"{HOME}<footer><div>{error}</div></footer>"):
        assert [finding.key for finding in findings(markup)] == [("leaked-error", name)]
    pasted = error.replace("\n", "<br>\n")
    for quoted in (
        f"<pre>{error}</pre>",
        f"<div><code>{error}</code></div>",
        f'<div class="comment-body"><p>{pasted}</p></div>',
        f"<p>After the upgrade I got this:</p><p>{pasted}</p>",
    ):
        assert rules(HOME + quoted) == []


def test_a_program_s_own_layout_counts_inside_an_article_or_a_tag():
    for place in (f"<article>{TRACEBACK}</article>", f"<div><pre>{TRACEBACK}</pre></div>"):
        assert rules(HOME + place) == ["leaked-error"]
    assert rules(f'{HOME}<img alt="{PHP.format("www", 3)}">') == ["leaked-error"]


def test_a_leak_keeps_its_subject_and_loses_its_secrets():
    [first], [second] = (findings(PHP.format(*place) + HOME) for place in (("release-1", 3), ("release-2", 9)))
    assert first.subject == second.subject
    [finding] = findings(f"{HOME}SQLSTATE[08006] no route to postgres://shop:hunter2@db/?api_key=hunter2")
    assert "hunter2" not in finding.message


def test_thousands_of_leaks_give_a_short_list():
    value = value_of(HOME + "".join(PHP.format("www", 1).replace("head", f"f{n}x") for n in range(5000)))
    assert len(value["leaked_errors"]) == 5
    assert value["leaked_errors_left_out"] > 0


def test_a_redirect_to_another_domain_counts_only_when_it_is_new():
    away = value_of(HOME, "https://prizes.example.net/?id=1")
    [finding] = findings(away, HOME)
    assert (finding.rule, finding.subject) == ("redirects-away", URL)
    assert "example.net" in finding.message
    assert findings(away, still_open=[finding]) == [finding]
    assert rules(away) == rules(away, away) == rules(HOME, away) == []
    assert rules(value_of(HOME, "https://shop.example.com/en/"), HOME) == []


def test_a_log_in_form_counts_only_when_it_took_the_page_s_place():
    locked = value_of(LOGIN, f"{URL}login?next=/")
    assert rules(locked, HOME) == rules(LOGIN, HOME) == ["redirects-away"]
    assert rules(locked) == rules(locked, locked) == rules(LOGIN, LOGIN) == []
    assert rules(value_of(HOME + LOGIN, f"{URL}en/"), HOME) == []


def test_an_app_that_crashes_in_the_browser_is_an_error_page(serve):
    crash = "<script>document.body.innerHTML = '<h2>Unexpected Application Error!</h2>'</script>"
    [finding] = sitegauge.scan(serve({"/": HOME + crash}).url(), metrics=["content"], browser=True).findings
    assert finding.rule == "error-page"


def test_a_leaked_error_is_no_part_of_the_wording():
    broken = value_of(HOME + PHP.format("site", 12))
    assert broken["leaked_errors"]
    assert broken["blocks"] == value_of(HOME)["blocks"]
