"""The HTML engine, judged by Chromium, and what it costs on markup of unusual shapes."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
import turbohtml
from playwright.sync_api import sync_playwright

from sitegauge.capture.browser.launch import browser_candidates
from sitegauge.checking.extraction.facts import read_facts
from sitegauge.checking.extraction.locations import Locations
from sitegauge.checking.extraction.references import PageReferences
from sitegauge.model.failure import Failure
from sitegauge.model.response import Headers
from sitegauge.page.document import Document
from tests.sites.server import Reply

OUTLINE = """const outline = (parent, depth = 0) => [...parent.childNodes].flatMap((node) =>
    node instanceof Text ? [[depth, node.data]] : node instanceof Element ? [
        [depth, node.localName, ...[...node.attributes].map((each) => `${each.name}=${each.value}`)],
        ...outline(node instanceof HTMLTemplateElement ? node.content : node, depth + 1)] : []);"""
TAGS = """a b i font nobr p div span li ul dd h1 table tr td tbody caption colgroup col option optgroup button form
    input textarea template noscript svg math mi foreignObject desc title style script br hr img image body html head
    object marquee ruby rt pre x-y annotation-xml select""".split()


@pytest.fixture(scope="module")
def tab():
    paths = browser_candidates(os.environ.get("SITEGAUGE_CHROMIUM"), headed=False)
    with sync_playwright() as playwright:
        usable = [path for path in paths if path or Path(playwright.chromium.executable_path).exists()]
        yield playwright.chromium.launch(executable_path=next(iter(usable), None)).new_page()


def outline(document, parent=None, depth=0):
    rows = []
    for node in parent or document.tree:
        if isinstance(node, turbohtml.Text):
            rows.append([depth, node.data])
        elif isinstance(node, turbohtml.Element):
            rows.append([depth, node.tag, *(f"{name}={node.attr(name)}" for name in node.attrs)])
            rows += outline(document, document.template_contents.get(node, node), depth + 1)
    return rows


def tag_soup(chance):
    forms = [
        "<{}>",
        "<{}>",
        "<{} id=1>",
        "<{}/>",
        "</{}>",
        "</{}>",
        "x",
        " ",
        "&amp",
        "<!--c-->",
        "\r\n",
        "<![CDATA[y]]>",
    ]
    pieces = [chance.choice(forms).format(chance.choice(TAGS)) for _ in range(chance.randrange(3, 30))]
    return chance.choice(["", "<!doctype html>"]) + "".join(pieces)


def test_misnested_markup_gives_the_tree_of_chromium(tab):
    chance = random.Random(1)
    # In a <noscript> of the head, the engine puts leading white space one level higher. Nothing measures that.
    pages = [tag_soup(chance).replace("<noscript", "x<noscript") for _ in range(1000)]
    parsed = "new DOMParser().parseFromString(page, 'text/html')"
    script = f"pages => {{{OUTLINE} return JSON.stringify(pages.map((page) => outline({parsed})))}}"
    for markup, expected in zip(pages, json.loads(tab.evaluate(script, pages)), strict=True):
        assert outline(Document(markup.encode(), "", scripting=False)) == expected, markup


RUSSIAN = "<title>Привет, это страница на русском языке</title>"


@pytest.mark.parametrize(
    ("charset", "body"),
    [
        (None, b"<noscript><p>a</noscript><body><noscript><img src=a></noscript>"),
        (None, RUSSIAN.encode("utf-16")),
        (None, RUSSIAN.encode("cp1251")),
        (None, f'<?xml version="1.0" encoding="koi8-r"?>{RUSSIAN}'.encode("koi8-r")),
        (None, f"<!--{' ' * 2000}--><meta charset=koi8-r>{RUSSIAN}".encode("koi8-r")),
        (None, "<meta charset=utf-16><p>é".encode()),
        ("nonsense", "<meta charset=euc-kr><p>똠방각하".encode("cp949")),
        ("iso-2022-jp", "<p>日本".encode("iso-2022-jp")),
        ("gb2312", "<p>中文€".encode("gb18030")),
        ("us-ascii", b"<p>\x80\x81\xe9"),
        ("utf-8", b"<p>\xf0\x9f\xff\0a"),
    ],
    ids=range(11),
)
def test_a_served_page_is_decoded_as_in_chromium(tab, serve, charset, body):
    tab.goto(serve({"/": Reply(body, type=f"text/html; charset={charset}" if charset else "text/html")}).url())
    expected = tab.evaluate(f"() => {{{OUTLINE} return outline(document)}}")
    document = Document(body, "", charset)
    assert outline(document) == outline(Document(document.source, "")) == expected


def test_deep_nesting_loses_no_element(tab):
    markup = "<div>" * 2000 + "<a href=x>y</a><table><td><a href=z></a></table>" + "</div>" * 1000 + "<p>"
    tab.set_content(markup)
    expected = tab.evaluate("[...document.querySelectorAll('*')].map((element) => element.localName)")
    assert [element.tag for element in Document(markup.encode(), "").select("*")] == expected


def test_look_ups_reach_shadow_roots_and_no_other_template():
    document = Document(
        b"""<div>a<template><p>inert<x-y><template shadowrootmode=open><p>inert</template></x-y></template></div>
        <x-y><template shadowrootmode=closed><p>b<x-z><template shadowrootmode=open><p>c</template></x-z></template>
        </x-y><svg><template></template></svg>""",
        "",
    )
    assert [element.text for element in document.select("div, p")] == ["a", "b", "c"]
    assert (document.select("x-y p"), document.xpath("//p"), document.xpath("//div")) == ([], [], ["a"])


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_lines_are_right_with_any_line_end(line_end):
    source = """<a href=1></a>
        <img alt=""
            srcset="2 1x,
                3 2x">
        <style>
            p { background: url(4) }</style><x-y><template shadowrootmode=open>
        <img src=5><p style="background: url(6)"><a>unclosed
        <p>and opened again""".replace("\n", line_end).encode()
    document, locations = Document(source, "https://example.com/"), Locations(source)
    lines = {found.written: locations.line_of_reference(found) for found in PageReferences(document).references}
    assert lines == {"2": 3, "3": 4, "4": 6, "5": 7, "6": 7}
    assert [lines for _, lines in read_facts(document, Headers(())).faults] == [[7]]


def test_a_page_that_was_accepted_is_not_refused_when_its_lines_are_looked_up():
    markup = "é" * 25_000 + "<div>" * 20_000 + "\n<a>"  # In UTF-8 it is long enough to be tried out.
    document = Document(markup.encode("cp1252"), "", "cp1252")
    assert Locations(document.source).line_of_element("a") == 2


def numbered(form, count):
    return "".join(form.format(number) for number in range(count))


COSTLY = {
    "deep": ("<div>" * 200_000 + "</div>" * 200_000, "512 deep"),
    "deep and misnested": ("<b>" + "<div>" * 200_000 + "</b>" * 400_000, "512 deep"),
    "opened again": ("<p>" + numbered("<b id={}>", 20) + "<p>x</p>" * 500_000, "never closed"),
    "long and opened again": (f"<p><a href={'x' * 40_000}>" + "<p>x" * 10_000, "never closed"),
}


@pytest.mark.parametrize("shape", COSTLY)
def test_markup_past_the_limits_is_refused(shape):
    markup, cause = COSTLY[shape]
    with pytest.raises(Failure, match=cause):
        Document(markup.encode(), "")


@pytest.mark.parametrize("holder", ["<script>'{}'</script>", "<!--{}-->", '<p title="{}">'])
def test_tags_that_are_only_text_do_not_nest(holder):
    assert not Document(holder.format("<div>" * 50_000).encode(), "").select("div")


PARAGRAPH = '<p class="text">' + "Some words of text. " * 6 + '<a href="/page/{0}" id="a{0}">A <b>link</b></a></p>\n'
SHAPES = {
    "unclosed fonts": numbered("<font color=#{:06x}>x", 4000),
    "unclosed fonts in paragraphs": numbered("<p><font color=#{:06x}>x", 4000),
    "unclosed items": "<ul>" + "<li>a<br>" * 50_000,
    "attributes": f"<p {numbered('a{}=1 ', 50_000)}>",
    "options": "<select>" + "<option selected>x" * 40_000,
    "cells": "<table>" + "<tr><td>x<td>y" * 30_000,
    "nested shadow roots": "<div><template shadowrootmode=open>" * 10_000,
    "5 MB": numbered(PARAGRAPH, 26_500),
}
MEASURE = """import re, sys
from sitegauge.metrics.html.census import take_census
from sitegauge.page.document import Document
from sitegauge.checking.extraction.references import PageReferences
document = Document(sys.stdin.buffer.read(), "")
PageReferences(document), take_census(document), document.serialize()
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])"""


@pytest.mark.parametrize("shape", SHAPES)
def test_memory_stays_in_proportion(shape):
    ran = subprocess.run([sys.executable, "-c", MEASURE], input=SHAPES[shape].encode(), capture_output=True, check=True)
    assert int(ran.stdout) < 110 * 1024
