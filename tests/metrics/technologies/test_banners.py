import pytest

from sitegauge.metrics.technologies import measure
from tests.builders import URL, page

MIGRATE = 'warn("JQMIGRATE: "+e)'
VALIDATION = """warn("Nothing selected, can't validate, returning nothing.")"""


def versions_in(*scripts):
    found = measure(page(scripts={f"{URL}{number}.js": text for number, text in enumerate(scripts)}))
    return {each["name"]: each["version"] for each in found["technologies"] if each["name"] != "jQuery"}


@pytest.mark.parametrize(
    "banner",
    [
        "/*! jQuery Validation Plugin - v1.19.1 - 6/15/2019\n */",
        "/*!\r\n * jQuery Validation Plugin v1.19.1\r\n */",
        "/*!\n * jQuery Validation\n * https://example.org/\n * Version: 1.19.1\n */",
        "a();/* jquery-validation.js 1.19.1 | MIT */",
        "/**\n jquery.validation.plugin\n\n Version 1.19.1\n*/",
        "/*! Bundled license information:\n\na.js:\n  (*!\n   * jQuery Validation v1.19.1\n   *)\n*/",
        "//! jquery-validation.js\n//! version : 1.19.1\n",
        "/** @license jQuery Validation (v1.19.1) */",
        "/**\n * jQuery Validation - checks forms\n * @author A\n * @version v1.19.1\n */",
        'a={"./node_modules/.pnpm/jquery-validation@1.19.1_jquery@3.7.1/node_modules/a.js":b};',
        "/**\n * Minified by jsDelivr.\n * Original file: /npm/jquery-validation@1.19.1/dist/a.js\n */",
        'a={name:"jquery-validation",version:"1.19.1"};',
    ],
)
def test_a_banner_gives_the_version_of_the_library_in_its_file(banner):
    assert versions_in(banner + VALIDATION) == {"jQuery Validation": "1.19.1"}


@pytest.mark.parametrize(
    ("scripts", "version"),
    [
        (["/*! jQuery Migrate v1.2.1 */a()", MIGRATE], None),
        ([f"/*! jQuery Migrate Helper v1.2.1 */{MIGRATE}"], None),
        ([f"/*! Needs jQuery Migrate v1.2.1 */{MIGRATE}"], None),
        ([f"/*! jQuery Migrate\n */ /* Other\n * @version 1.2.1 */{MIGRATE}"], None),
        ([f'a="https://cdn.test/npm/jquery-migrate@1.2.1/a.js";{MIGRATE}'], None),
        ([f"// jQuery Migrate 1.2.11 has a bug\n{MIGRATE}"], None),
        ([f"/* jQuery Migrate 1.2.1+ */{MIGRATE}"], None),
        ([f"/*! jQuery Migrate v1.2 */{MIGRATE}"], None),
        ([f"/*! jQuery Migrate v1.2.1 */ /*! jQuery Migrate v1.4.1 */{MIGRATE}"], None),
        ([f'/*! jQuery Migrate v1.2.1 */{MIGRATE};e.migrateVersion="3.3.2"'], "3.3.2"),
    ],
)
def test_a_banner_that_may_be_of_something_else_gives_none(scripts, version):
    assert versions_in(*scripts) == {"jQuery Migrate": version}


@pytest.mark.parametrize("distance", [0, 300, 680, 720, 1380, 1420, 5000])
def test_a_long_banner_is_read_at_any_distance_from_other_versions(distance):
    banner = f"/*!{' ' * 39}@license jQuery Validation\n{'.' * 190}\n * @version 1.19.1\n */"
    filler = ";" * distance
    script = f"a='2.0.0';{filler}{banner}{filler}b='3.0.0';{VALIDATION}"
    assert versions_in(script) == {"jQuery Validation": "1.19.1"}


def test_a_banner_alone_proves_nothing():
    assert versions_in("/*! jQuery Migrate v1.2.1 */a()") == {}


def test_a_sheet_is_a_copy_of_its_own_only_if_it_is_of_another_release(detect):
    scripts = {f"{URL}a.js": 'a.VERSION="3.4.1",a.TRANSITION_DURATION=150'}
    for sheet, expected in (("3.3.7", ["3.3.7", "3.4.1"]), ("3.4.1", ["3.4.1"])):
        found = detect(css=f"/*! Bootstrap v{sheet} */.modal-backdrop.in{{opacity:.5}}", scripts=scripts)
        assert sorted(copy["version"] for copy in found["Bootstrap"]["copies"]) == expected


def test_a_library_that_only_the_markup_shows_takes_its_banner_from_any_file(detect):
    found = detect('<svg class="lucide"></svg>', scripts={f"{URL}a.js": "/** @license lucide-react v0.400.0 */a()"})
    assert found["Lucide"]["version"] == "0.400.0"


def test_a_banner_that_the_next_release_kept_gives_none():
    code = 'a={controllerAttribute:"data-controller",actionAttribute:"data-action"}'
    assert versions_in(f"/*\nStimulus 3.2.1\n*/{code}") == {"Stimulus": None}
    assert versions_in(f"/*\nStimulus 3.1.0\n*/{code}") == {"Stimulus": "3.1.0"}


@pytest.mark.parametrize(
    ("path", "version"),
    [
        ("js/jquery-migrate-1.2.1.min.js", "1.2.1"),
        ("npm/jquery-migrate@1.2.1/dist/a.js", "1.2.1"),
        ("libs/jquery-migrate/1.2.1/a.js", "1.2.1"),
        ("wp-includes/js/jquery/jquery-migrate.min.js?ver=1.2.1", "1.2.1"),
        ("wp-includes/js/jquery/jquery-migrate.min.js?ver=6.4.2", None),
        ("wp-content/themes/a/jquery-migrate.min.js?ver=1.2.1", None),
        ("static/1.2.1/jquery-migrate.js", None),
        ("site-1.2.1/jquery-migrate.js", None),
    ],
)
def test_an_address_gives_only_the_librarys_own_version(detect, path, version):
    found = detect(scripts={URL + path: MIGRATE, f"{URL}wp-includes/js/embed.js?ver=6.4.2": "a()"})
    assert found["jQuery Migrate"]["version"] == version
