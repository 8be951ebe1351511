"""Each kind of loose pattern in a pack: what it must no longer match, and what it still must. All are model-written."""

import json
import random
import tomllib

import pytest

from sitegauge.model.capture import Rendering
from sitegauge.scanning.pack_files import check_pattern, read_as_written
from sitegauge.scanning.pack_vetting import DECISIONS, label_of, vet
from tests.builders import URL

CMS, ANALYTICS, WEB_SERVER, LANGUAGE, DATABASE, LIBRARY = [1], [10], [22], [27], [34], [59]


def loads(url, code="zorbix"):
    return {"scripts": {url if "//" in url else URL + url: code}}


def runs(code):
    return loads("app.js", code)


def markup(html):
    return {"html": html}


def window(*names):
    return {"rendering": Rendering("", probes={"technologies": {"window": dict.fromkeys(names, True)}})}


@pytest.mark.parametrize(
    ("rule", "false", "true"),
    [
        ({"scriptSrc": r"zorbix\.js|css"}, loads("https://css.test/a.js"), loads("zorbix.js")),
        ({"scriptSrc": r"zorbix\.js|css"}, loads("css/a.js"), loads("zorbix.js")),
        ({"scriptSrc": r"zorbix\.com"}, loads("https://not-zorbix.com/a.js"), loads("https://a.zorbix.com/a.js")),
        ({"scriptSrc": r"\.zorbix\.co"}, loads("https://a.zorbix.com/a.js"), loads("https://a.zorbix.co/a.js")),
        ({"scriptSrc": r"zorbix\.(?:co|com)"}, loads("https://zorbix.cool/a.js"), loads("https://zorbix.com/a.js")),
        ({"scriptSrc": "zorbix"}, loads("https://zorbix.other.com/a.js"), loads("https://zorbix.com/a.js")),
        ({"scriptSrc": "tag.zorbix.com"}, loads("tag/zorbix-com.js"), loads("https://tag.zorbix.com/a.js")),
        ({"scriptSrc": r"zorb.*\.js"}, loads("zorba.js"), loads("zorb-2.min.js")),
        ({"scriptSrc": r"zorb\.js"}, loads("abzorb.js"), loads("my.zorb.js")),
        ({"url": r"zorbix\.com"}, {"url": f"{URL}?from=https://zorbix.com/"}, {"url": "https://my.zorbix.com/"}),
        ({"scripts": r"\.zorb"}, runs("a.ZorbaChain"), runs("'page.zorb'")),
        ({"headers": {"server": "ZRB"}}, {"headers": {"server": "AZRB"}}, {"headers": {"server": "ZRB/2"}}),
        ({"dom": "div[class*='zorb']"}, markup("<div class=zorba>"), markup("<div class='a zorb-b'>")),
        ({"dom": ["[class*='wheelbarrow']", "#zorbix"]}, markup("<i class=fa-wheelbarrow>"), markup("<p id=zorbix>")),
        ({"cats": CMS, "scriptSrc": "/zorbix"}, loads("chunks/zorbix-Cz5b.js"), loads("zorbix/app.js")),
        ({"dom": ".main-menu, .zorbix"}, markup("<p class=main-menu>"), markup("<p class=zorbix>")),
        ({"dom": ["img[alt*='Zorbix']", "#zorbix"]}, markup("<img alt=Zorbix>"), markup("<p id=zorbix>")),
        (
            {"dom": "a[href*='zorbix.com/'], iframe[src*='zorbix.com/']"},
            markup("<a href=https://zorbix.com/>"),
            markup("<iframe src=https://zorbix.com/></iframe>"),
        ),
        ({"css": [r"\.zorbix-editor", "--zorbix-gap"]}, {"css": ".zorbix-editor-like{}"}, {"css": "a{--zorbix-gap:0}"}),
        ({"scripts": [r"api\.zorbix\.com", r"zorbix\("]}, runs("allow=['api.zorbix.com']"), runs("zorbix()")),
        (
            {"js": {"baseUrl": "", "_z": "", "List": "", "zorbixUrl": ""}},
            window("baseUrl", "_z", "List"),
            window("zorbixUrl"),
        ),
        (
            {"cookies": {"frontend": "", "zb_session": ""}},
            {"headers": {"set-cookie": "frontend=1"}},
            {"headers": {"set-cookie": "zb_session=1"}},
        ),
    ],
)
def test_a_loose_pattern_loses_its_false_match_and_keeps_its_true_one(detect, pack, rule, false, true):
    rules = {"Zorbix": {"cats": ANALYTICS, **rule}}
    packs = (pack(rules, vet=True),)
    assert detect(packs=packs, **false) == {}
    assert detect(packs=packs, **true)["Zorbix"]["confidence"] == 100


def test_hints_of_two_signals_add_up_and_a_rule_may_ask_to_be_taken_as_written(detect, pack):
    rules = {"Moon": {"js": {"Moon": ""}, "scriptSrc": r"/moon\.js"}}
    packs = (pack(rules, vet=True),)
    assert detect(packs=packs, **window("Moon")) == {}
    assert detect(packs=packs, **window("Moon"), **loads("moon.js"))["Moon"]["confidence"] == 50
    assert detect(packs=(pack(rules, "trusted"),), **window("Moon"))["Moon"]["confidence"] == 100


def test_a_header_that_names_another_product_shows_only_that_one(detect, pack):
    packs = (pack({"Zorbix": {"headers": {"server": r"Werkzeug/([\d.]+)\;version:\1"}}}, vet=True),)
    assert list(detect(headers={"server": "Werkzeug/3.1"}, packs=packs)) == ["Python", "Werkzeug"]


def test_a_pattern_that_rules_share_proves_only_the_one_that_it_names(detect, pack):
    rules = {name: {"js": {"zorbixQueue": ""}} for name in ("Zorbix", "Zorbix Mail", "Other")}
    assert list(detect(packs=(pack(rules, vet=True),), **window("zorbixQueue"))) == ["Zorbix"]


@pytest.mark.parametrize(
    ("source", "target", "is_kept"),
    [
        (CMS, LANGUAGE, True),
        (LIBRARY, LIBRARY, True),
        (CMS, DATABASE, False),
        (CMS, WEB_SERVER, False),
        (CMS, LIBRARY, False),
        (LIBRARY, LANGUAGE, False),
        (ANALYTICS, CMS, False),
    ],
)
def test_an_implication_that_is_a_guess_is_dropped(detect, pack, source, target, is_kept):
    rules = {"Zorbix": {"cats": source, "headers": {"x-zorbix": ""}, "implies": "Other"}, "Other": {"cats": target}}
    assert ("Other" in detect(headers={"x-zorbix": "1"}, packs=(pack(rules, vet=True),))) is is_kept


def test_a_decision_demotes_one_pattern_and_the_committed_ones_quote_none(pack):
    written, _ = read_as_written(pack({"Zorbix": {"js": {"zorbix": "", "Zorbix": ""}}}, vet=True))
    vetted, _ = vet(written, decisions={"Zorbix": {label_of("global", written.patterns["global"][0]): "it is loose"}})
    assert [each.is_hint for each in vetted.patterns["global"]] == [True, False]
    labels = [label for lines in tomllib.loads(DECISIONS.read_text()).values() for label in lines]
    assert {len(label.split()[1]) for label in labels} == {8}


def test_whatever_can_be_read_can_be_vetted_and_still_runs(tmp_path):
    chance = random.Random(1)
    pieces = r"""zorb css a . .* \.js \. | ( ) (?: (?! (?<= ? * {2} [a.|(] \w \\ \| ^ $ é , [b*='c.d'] img #e""".split()
    fields = ("scriptSrc", "scripts", "html", "css", "url", "dom")
    rules = {
        f"Rule {number}": {chance.choice(fields): "".join(chance.choices(pieces, k=chance.randint(1, 7)))}
        for number in range(4000)
    }
    (tmp_path / "rules.json").write_text(json.dumps(rules))
    patterns = [each for patterns in vet(*read_as_written(tmp_path))[0].patterns.values() for each in patterns]
    assert len(patterns) > 1000
    for pattern in patterns:
        check_pattern(pattern)
