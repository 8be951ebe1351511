"""A signed-in check or crawl of real admin pages reads them, and leaves the application as it was."""

import json
import re

import pytest

from tests.applications.dokuwiki import DokuWiki
from tests.applications.wordpress import WordPress

_CONTENT = """
foreach (['First', 'Second', 'How to delete a post'] as $title)
    $post = wp_insert_post(['post_title' => $title, 'post_content' => 'Text', 'post_status' => 'publish']);
wp_trash_post(wp_insert_post(['post_title' => 'Old', 'post_status' => 'publish']));
wp_insert_comment(['comment_post_ID' => $post, 'comment_content' => 'Waiting', 'comment_approved' => 0]);
wp_insert_term('News', 'category');
wp_create_user('writer', 'only-for-tests', 'writer@site.test');
"""
# WordPress writes these as anyone opens its screens: its schedule, the files last viewed, and empty widget lists.
_BOOKKEEPING = {"cron", "recently_edited", "widget_categories", "widget_rss", "widget_text"}


def visit(command, application, path, cli, folder, depth=2):
    """Runs the command signed in, and returns what it printed."""
    session = application.session()
    if command == "crawl":
        (folder / "search_config.csv").write_text(f"Domain,Path,parameters,Login\n{application.url('')},{path},,yes")
        (folder / "config.json").write_text(json.dumps({"DEPTH": depth, "SESSION": str(session), "RETRY_COUNT": 0}))
        result = cli("crawl", "--config", folder / "config.json")
    else:
        options = ["-d", depth, "-v", "--ignore-robots", "--no-external", "--session", session]
        result = cli(*command.split(), application.url(path), *options)
    print(result.output)
    return result.stdout


def missing(patterns, paths):
    return [pattern for pattern in patterns if not any(re.search(pattern, path) for path in paths)]


@pytest.mark.parametrize(("command", "depth"), [("check", 2), ("check --render", 0), ("crawl", 2)])
def test_wordpress(command, depth, cli, tmp_path):
    with WordPress() as site:
        site.run(_CONTENT)
        before = site.dump()
        printed = visit(command, site, "/wp-admin/edit.php", cli, tmp_path, depth)
        after, paths = site.dump(), site.paths
    settings, settings_after = before.pop("settings"), after.pop("settings")
    assert [post["post_status"] for post in after["posts"]] == [post["post_status"] for post in before["posts"]]
    assert after == before
    assert {name for name in settings if settings_after.get(name) != settings[name]} <= _BOOKKEEPING
    reading = ["/users.php$", "/plugins.php$", "/options-general.php$", "orderby=title", "post_status=trash"]
    assert missing([*reading, r"post=\d+&action=edit", "/edit-comments.php$"], paths) == []
    assert [path for path in paths if re.search("action=(trash|delete|logout|activate|approve)", path)] == []
    assert "action=trash&_wpnonce=[redacted]" in printed


@pytest.mark.parametrize("command", ["check", "crawl"])
def test_dokuwiki(command, cli, tmp_path):
    with DokuWiki() as wiki:
        wiki.save_page("start", "The first text")
        wiki.save_page("start", "The second text, and [[how_to_delete_a_page]]")
        wiki.save_page("how_to_delete_a_page", "Save it empty.")
        before = wiki.dump()
        printed = visit(command, wiki, "/doku.php?id=start&do=admin", cli, tmp_path)
        assert wiki.dump() == before
        reading = ["page=usermanager", "page=config", "page=acl", "do=revisions", "id=how_to_delete_a_page"]
        assert missing(reading, wiki.paths) == []
        assert [path for path in wiki.paths if re.search(r"sectok=\w", path)] == []
    assert "do=logout&sectok=[redacted]" in printed
