"""A real WordPress, watched on a phone and by the weekly check."""

import json

from tests.applications.wordpress import WordPress
from tests.days import day

_FAULTS = '<table class="prices" style="width: 700px; max-width: none"><tr><td><a href="/?p=999">Prices</a></table>'


def test_a_wide_table_and_a_dead_link_are_found_and_then_mended(cli):
    def write(content):
        site.run(f"kses_remove_filters(); wp_update_post(['ID' => 2, 'post_content' => '{content}']);")

    def lives():
        listed = map(json.loads, cli("findings", "--all", "--format", "json").stdout.splitlines())
        ours = (each for each in listed if each["rule"] == "overflow" or each["severity"] == "error")
        return {(each["rule"], each["subject"], each["profile"], each["until"]) for each in ours}

    with WordPress() as site:
        write(_FAULTS)
        cli("sites", "add", "--mobile", "--check", site.url("/?page_id=2"))
        assert cli("daily", "--date", day(1)).exit_code == 0
        expected = [("overflow", "table.prices", "mobile"), ("http-error", site.url("/?p=999"), "desktop")]
        assert lives() == {(*each, None) for each in expected}
        write("Our prices are on request.")
        cli("daily", "--date", day(8))
        assert lives() == {(*each, day(8)) for each in expected}
