import pytest

from sitegauge.page.css.counting import read_sheet


@pytest.mark.parametrize(
    ("selector", "specificity"),
    [
        ("*", (0, 0, 0)),
        ("ul li>a.b#c", (1, 1, 3)),
        ("svg|a *|*", (0, 0, 1)),
        ('a[href="#x.y" i]', (0, 1, 1)),
        (r".sm\:w-1\/2.\31 0", (0, 2, 0)),
        (r"#a\.b", (1, 0, 0)),
        ("a:hover::before", (0, 1, 2)),
        ("a:BEFORE", (0, 0, 2)),
        (":is(a,#b) :not(.c,d)", (1, 1, 0)),
        (":where(#a) b", (0, 0, 1)),
        (":is(.a,.1)", (0, 1, 0)),
        ("a:has(>b.c)", (0, 1, 2)),
        ("li:nth-child(2n + 1)", (0, 1, 1)),
        ("li:nth-child(2n of #a,.b)", (1, 1, 1)),
        (":host(.a)::slotted(b)", (0, 2, 2)),
        ("::view-transition-old(*)", (0, 0, 0)),
        ("::view-transition-old(root)", (0, 0, 1)),
        (".café", (0, 1, 0)),
    ],
)
def test_specificity(selector, specificity):
    assert [each.specificity for each in read_sheet(selector + "{}").selectors] == [specificity]


@pytest.mark.parametrize(
    ("css", "specificity"),
    [
        ("#a{&:hover{}}", (1, 1, 0)),
        ("#a{b{}}", (1, 0, 1)),
        ("#a,b{>.c{}}", (1, 1, 0)),
        (".a{& + &{}}", (0, 2, 0)),
        (".a{:where(&) b c d{}}", (0, 0, 3)),
        (".a{@media print{.b{.c{}}}}", (0, 3, 0)),
        ("@scope (#a){>b{}}", (0, 0, 1)),
    ],
)
def test_a_nested_selector_includes_its_parent(css, specificity):
    assert specificity in [each.specificity for each in read_sheet(css).selectors]


@pytest.mark.parametrize(
    "selector", ["", "a,", "a,,b", ">a", "a>", "a>>b", ".1a", "#1", ".", "[a=1]", "[]b", ":not(.1)"]
)
def test_one_invalid_selector_drops_its_rule(selector):
    sheet = read_sheet(selector + "{top:0}")
    assert (sheet.rules.total(), sheet.declarations.total(), sheet.invalid_rules) == (0, 0, {selector: 1})
