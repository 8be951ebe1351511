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
        ([f"/*! jQuery Migrate v1.2 */{MIGRATE}"], None),
        ([f"/*! jQuery Migrate v1.2.1 */ /*! jQuery Migrate v1.4.1 */{MIGRATE}"], None),
        ([f'/*! jQuery Migrate v1.2.1 */{MIGRATE};e.migrateVersion="3.3.2"'], "3.3.2"),
    ],
)
def test_a_banner_that_may_be_of_something_else_gives_none(scripts, version):
    assert versions_in(*scripts) == {"jQuery Migrate": version}


def test_a_banner_alone_proves_nothing():
    assert versions_in("/*! jQuery Migrate v1.2.1 */a()") == {}
