import pytest

from sitegauge.page.document import Document
from sitegauge.page.visible_text import text_of


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("", ""),
        (
            "<title>Shop</title><h1>Fresh\n  <b>br</b>ead</h1><p>Add&nbsp;to cart<br>now",
            "Fresh bread\nAdd to cart\nnow",
        ),
        ("<table><tr><td>a<td>b</table>c", "a\nb\nc"),
        ("<p>Back&shy;stube<!-- note --><script>x()</script><style>p{}</style><noscript>No</noscript>", "Backstube"),
        ('a<p hidden>b</p><p style="color:red; DISPLAY: none">c</p><dialog>d</dialog><template>e</template>', "a"),
        ('<p hidden="until-found">a</p><dialog open>b</dialog>', "a\nb"),
        ('<x-a><template shadowrootmode="open"><p>in</p><p hidden>no</p></template>out</x-a>', "in\nout"),
        ("<div>" * 3000 + "deep", "deep"),
    ],
    ids=range(8),
)
def test_the_text_is_what_a_visitor_reads(markup, text):
    assert text_of(Document(markup.encode(), "https://example.com/")) == text
