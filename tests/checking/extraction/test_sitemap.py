import contextlib
import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitegauge.checking.extraction.sitemap import MAX_SITEMAP_BYTES, SitemapError, read_sitemap
from tests.sites.pages import sitemap

URLS = ["https://a.test/表", "https://a.test/a b"]
XML, TEXT = sitemap(*URLS), "\r\n".join(URLS)
SAVED = {
    "blank first line": f"\n{XML}".encode(),
    "byte-order mark": XML.encode("utf-8-sig"),
    "utf-16": XML.encode("utf-16"),
    "another declaration": XML.replace("?>", ' encoding="ISO-8859-1"?>').encode(),
    "with an image": XML.replace("</url>", "<image:image><image:loc>x</image:loc></image:image></url>").encode(),
    "text": TEXT.encode("utf-16"),
    "joined gzip": b"".join(gzip.compress(f"{url}\n".encode()) for url in URLS),
    "rss": ("<rss><channel>" + "<item><link>{}</link></item>" * 2 + "</channel></rss>").format(*URLS).encode(),
    "atom": ("<feed>" + "<entry><link href='{}'/><link rel='edit' href='x'/></entry>" * 2 + "</feed>")
    .format(*URLS)
    .encode(),
}
WRONG = {
    "50 MB": gzip.compress(b" " * (MAX_SITEMAP_BYTES + 1), 1),
    "entities": b'<!DOCTYPE a [<!ENTITY b "c">]><urlset/>',
    "truncated": gzip.compress(TEXT.encode())[:-12],
    "Line 2 is not in UTF-8": "https://a.test/\nhttps://a.test/é".encode("cp1252"),
    "protocol requires": XML.replace("?>", ' encoding="Shift_JIS"?>').encode("shift_jis"),
    "line 3 is not a full URL": f"{TEXT}\nTotal: 2".encode(),
    "Line 4 is not valid XML": f"\n\n{sitemap('https://a.test/?a&b')}".encode(),
    "empty": b"\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_sitemap_as_it_may_be_saved(form):
    assert read_sitemap(SAVED[form]).urls == URLS


@pytest.mark.parametrize("cause", WRONG)
def test_a_refusal_names_its_cause(cause):
    with pytest.raises(SitemapError, match=cause):
        read_sitemap(WRONG[cause])


@given(
    st.lists(st.sampled_from([b"<urlset>", b"</urlset>", b"<url><loc>", b"</loc></url>", b"\x1f\x8b", b"&", b"\xff"]))
)
def test_a_sitemap_is_read_or_refused(pieces):
    with contextlib.suppress(SitemapError):
        assert all(read_sitemap(b"".join(pieces)).urls)
