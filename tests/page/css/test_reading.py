from collections import Counter

import pytest
import tinycss2
from hypothesis import given, settings
from hypothesis import strategies as st

from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.page.css.counting import read_sheet, read_style_attributes
from sitegauge.page.css.masking import MAX_RULE_DEPTH, mask, repaired, unmasked
from sitegauge.page.css.syntax import components, split_list


def declarations(sheet):
    return sorted(f"{name}:{unmasked(value)}" for name, value, _ in sheet.declarations.elements())


@pytest.mark.parametrize(
    ("css", "rules", "expected"),
    [
        ("a{top:0;undefined;left:1px}", 1, ["left:1px", "top:0"]),
        ("\ufeffa{top:0}", 1, ["top:0"]),
        ("A {\r\n\tTOP : 0 ! IMPORTANT ;\r\n}", 1, ["top:0"]),
        ("a{--Case:{b:c;d:e} f;top:0}", 1, ["--Case:{b:c;d:e} f", "top:0"]),
        ("a{--empty:;top:}", 1, ["--empty:"]),
        ('a{content:"};/*";top:0}', 1, ['content:"};/*"', "top:0"]),
        ("a{background:url(a;b{c/*.png);top:0}", 1, ["background:url(a;b{c/*.png)", "top:0"]),
        ("a{background:url(it's.png);top:0}", 1, ["top:0"]),
        ('a{content:"cut\n;top:0}', 1, ["top:0"]),
        (r".a\{b\,c{top:0}", 1, ["top:0"]),
        ("a{margin:1px/**/2px}", 1, ["margin:1px 2px"]),
        ("a{top:0};b{top:1px}i{top:2px}", 2, ["top:0", "top:2px"]),
        ("a{top:0}}b{top:1px}i{top:2px}", 2, ["top:0", "top:2px"]),
        ("// note\na{top:0}b{top:1px}", 1, ["top:1px"]),
        (".1{top:0;a{top:1px}}", 0, []),
        ("a{top:calc(1px;left:0}b{top:0}", 1, []),
        ("a{top:calc(1px", 1, ["top:calc(1px)"]),
        ('a{content:"open', 1, ['content:"open"']),
        ("a{top:0}/* open b{top:1px}", 1, ["top:0"]),
        ("<!-- a{top:0} --> b{top:1px}", 2, ["top:0", "top:1px"]),
        ("@media print{top:0}", 0, []),
        ("a{@media print{top:0}}", 1, ["top:0"]),
        ("@unknown{a{top:0}}", 0, []),
        ("a{b:hover{top:0}left:0}", 2, ["left:0", "top:0"]),
        ("a{\xa0top:0}", 1, ["\xa0top:0"]),
        ("a{top:0\x01left:0}", 1, ["top:0\ufffdleft:0"]),
    ],
)
def test_what_survives(css, rules, expected):
    sheet = read_sheet(css)
    assert (sheet.rules.total(), declarations(sheet)) == (rules, expected)


def test_style_attributes_cannot_spill_into_each_other():
    sheet = read_style_attributes(["top:0", "top:0", "left:calc(1px", "content:'a", "a{top:9px} right:0", "/* x"])
    assert declarations(sheet) == ["content:'a'", "left:calc(1px)", "right:0", "top:0", "top:0"]
    assert sheet.rules.total() == 0


def test_rules_nest_up_to_the_limit():
    assert read_sheet("a{" * MAX_RULE_DEPTH + "top:0").rule_depths[MAX_RULE_DEPTH - 1] == 1
    with pytest.raises(Failure, match="more than 128 deep") as refusal:
        read_sheet("a{" * (MAX_RULE_DEPTH + 1) + "}" * (MAX_RULE_DEPTH + 1))
    assert refusal.value.code == ErrorCode.TOO_LARGE


def test_a_sheet_of_more_rules_than_are_read_at_once():
    sheet = read_sheet("".join(f".c{n}{{top:{n}px;left:{n}px}}" for n in range(51_000)))
    assert (sheet.rules, len(sheet.selector_texts), len(sheet.declarations)) == ({(1, 2): 51_000}, 51_000, 102_000)


def test_lists_and_components():
    assert split_list("a , f(b,g(c,d)),e") == ["a", "f(b,g(c,d))", "e"]
    assert components("1px solid#fff,f(g(h(i)) j)/50% 'k l'") == [
        "1px",
        "solid",
        "#fff",
        "f(g(h(i)) j)",
        "50%",
        "'k l'",
    ]


def joined(parts, separator="", most=4):
    return st.lists(parts, max_size=most).map(separator.join)


GAP = st.sampled_from(["", "", " ", "\r\n", "/**/", "/* };{ \" ' */"])
WORD = st.sampled_from(
    [
        "0",
        "red",
        "#fff",
        '"};"',
        r"'\'{'",
        '"a\\\nb"',
        "url(a;b})",
        "URL( '(' )",
        "f(a;b)",
        "[x;y]",
        r"\;",
        "é",
        "(({}))",
    ]
)
VALUE = st.lists(WORD, min_size=1, max_size=3).map(" ".join)
DECLARATION = st.tuples(
    GAP, st.sampled_from(["top", "COLOR", "--x", r"t\6fp", "*zoom"]), GAP, st.just(":"), GAP, VALUE, GAP,
    st.sampled_from([";", ";", "!important;", "! /**/ Important ;", ";;", ";junk;"]),
).map("".join)  # fmt: skip
PRELUDE = st.sampled_from(["a", ".b,#c", "a:hover", '[x="{,"]', r".d\:e\{", ":is(a,b) c", "@media (a:b)", "@layer x"])


def rules_of(contents):
    return st.tuples(GAP, PRELUDE, GAP, contents).map(lambda parts: "{}{}{}{{{}}}".format(*parts))


CONTENTS = st.recursive(joined(DECLARATION), lambda inner: joined(DECLARATION | rules_of(inner)), max_leaves=6)


def tokens_of(value):
    return tinycss2.serialize(token for token in value if token.type != "whitespace")


def count_with_tinycss2(nodes, found):
    for node in nodes:
        if node.type == "declaration":
            found[node.lower_name, tokens_of(node.value), node.important] += 1
        elif node.type != "error":
            if node.type == "qualified-rule":
                found.update(rules=1, selectors=1 + node.prelude.count(","))
            count_with_tinycss2(tinycss2.parse_blocks_contents(node.content, True, True), found)
    return found


@settings(max_examples=200)
@given(joined(CONTENTS.map("p{{{}}}".format), most=2))
def test_the_splitter_agrees_with_tinycss2(css):
    sheet = read_sheet(css)
    ours = Counter(rules=sheet.rules.total(), selectors=sheet.selectors.total())
    for (name, value, important), count in sheet.declarations.items():
        ours[name, tokens_of(tinycss2.parse_component_value_list(unmasked(value))), important] += count
    assert ours == count_with_tinycss2(tinycss2.parse_stylesheet(css, True, True), Counter())


@given(st.text("{}()[];\"'\\/*a \n", max_size=30))
def test_masked_text_needs_no_more_repair(css):
    text = mask(css).text
    assert repaired(text) == text
