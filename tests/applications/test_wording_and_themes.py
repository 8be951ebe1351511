"""What the feed says about real applications as their owners publish, edit and switch themes."""

import pytest

import sitegauge
from sitegauge.history.changes import Feed
from sitegauge.history.days import History
from tests.applications.dokuwiki import DokuWiki
from tests.applications.wordpress import WordPress
from tests.days import day
from tests.environment import current_settings, open_store


def collect(number, url, browser):
    """Stores a day, and returns its lines."""
    store = open_store()
    report = sitegauge.scan(url, metrics="content,technologies,resources,network", browser=browser)
    History(store, current_settings()).save(report, day(number))
    return [change.summary for change in Feed(store, since=day(number))]


def publish(site, number):
    site.run(
        f"wp_insert_post(['post_title' => 'Walk {number}', 'post_content' => 'We went {number} miles.', "
        "'post_status' => 'publish']);"
    )


@pytest.mark.parametrize("browser", [False, True])
def test_wordpress(browser):
    with WordPress() as site:
        site.run("switch_theme('twentytwentyone'); update_option('posts_per_page', 3);")
        site.run("update_option('blogdescription', 'Walks in the hills, every week of the year');")
        for number in range(3):
            publish(site, number)
        for number in range(1, 5):
            publish(site, number + 10)
            assert collect(number, site.url(), browser) == []
        site.run("update_option('blogdescription', 'Walks in the hills, every month of the year');")
        assert collect(5, site.url(), browser) == [
            "Text changed from “…the hills, every week of the year” to “…the hills, every month of the year”"
        ]
        site.run("switch_theme('twentytwentythree');")
        lines = collect(6, site.url(), browser)
        print(*lines, sep="\n")
        assert "WordPress theme changed from “twentytwentyone” to “twentytwentythree”" in lines


def test_dokuwiki():
    with DokuWiki() as wiki:
        wiki.save_page("start", "The club meets in the old library.")
        assert collect(1, wiki.url("/doku.php"), browser=False) == []
        assert collect(2, wiki.url("/doku.php"), browser=False) == []
        wiki.save_page("start", "The club meets in the town hall.")
        assert collect(3, wiki.url("/doku.php"), browser=False) == [
            "Text changed from “…meets in the old library.” to “…meets in the town hall.”"
        ]
