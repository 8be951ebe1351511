from hypothesis import given, settings
from hypothesis import strategies as st

from sitegauge.metrics.technologies.selectors import selector_literals
from tests.builders import page

DOCUMENT = page(
    """<main id="Site"><a class="button w-1.5" href="https://a.test/x?y=1&z" target="_blank" data-role="go">a</a>
    <input wire:model="a" title='say "hello"' disabled></main>"""
).document
MARKUP = DOCUMENT.serialize().decode().lower()
SIMPLE = st.sampled_from(
    r"""#Site .button .w-1\.5 .absent [href] [href*='a.test/x'] [href$="1&z"] [href*='a\.test'] [target=_blank]
    [data-role=go] [wire\:model] [title*='"hello"'] :not(.absent) :not([data-none]) :is(.absent,a) :disabled
    :first-child .\62 utton""".replace("62 ", "000062").split()
)
COMPOUND = st.tuples(st.sampled_from(["*", "a", "INPUT", "main"]), st.lists(SIMPLE, max_size=2).map("".join)).map(
    "".join
)
SELECTORS = st.tuples(st.sampled_from([" ", " > ", ", "]), st.lists(COMPOUND, min_size=1, max_size=2))


@settings(max_examples=400)
@given(SELECTORS.map(lambda parts: parts[0].join(parts[1])))
def test_the_filter_never_drops_a_selector_that_matches(selector):
    literals = selector_literals(selector, ())
    assert not (literals and DOCUMENT.select(selector)) or any(word in MARKUP for word in literals)


def test_prefers_the_words_that_few_pages_hold():
    assert selector_literals("a[href*='.acme.test/'][target='_blank'], div.shop", ()) == (".acme.test/", "shop")
    assert selector_literals("iframe[allowfullscreen]", ("acme", "a&other")) == ("acme", "other")
    assert selector_literals("acme-player", ()) == ("acme-player",)
