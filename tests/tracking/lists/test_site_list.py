import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitegauge.model.failure import UsageError
from sitegauge.tracking.lists import site_list
from sitegauge.tracking.lists.site_list import UnusableRow, read_site_list

KEYS = ["example.com", "xn--mnchen-3ya.de", "http://example.org/shop"]
CSV = "Name,URL\nOne,example.com\nTwo,münchen.de\nThree,http://example.org/shop\n"


def read(content):
    rows = read_site_list(content.encode() if isinstance(content, str) else content)
    return [(row.line, row.problem) if isinstance(row, UnusableRow) else row.key for row in rows]


@pytest.mark.parametrize(
    "content",
    [
        "example.com\nmünchen.de\nhttp://example.org/shop",
        "# mine, 2027\r\n\r\n HTTPS://Example.com/ \r\nmünchen.de\xa0\r\nhttp://example.org/shop\r\n",
        "1,example.com\n2,münchen.de\n3,http://example.org/shop\n",
        "example.com\rmünchen.de\rhttp://example.org/shop\r",
        "#N/A,example.com\n#0,example.net\n2,münchen.de\n3,http://example.org/shop\n",
        "Rank;Host\n#1;example.com\n#2;münchen.de\n#3;http://example.org/shop\n",
        "1. example.com\n2) münchen.de\n3 http://example.org/shop\n",
        "example.com\twebsite\nmünchen.de\t3.5\nhttp://example.org/shop\tann@example.com\n",
        CSV,
        CSV.replace(",", ";"),
        CSV.replace(",", "\t").encode("utf-16"),
        CSV.replace(",", " | ").encode("utf-8-sig"),
        "sep=;\n" + CSV.replace(",", ";"),
        "Websites\nExported 2 January, by hand\nSite:,example.net\n,,\n" + CSV.replace("\n", ",,\n,,,\n"),
        CSV.replace("Two", "Name,URL\nTwo"),
        '#, " Domain Name ", Notes\n1,"example.com" ,"a, b\nc"\n2,münchen.de\n3,http://example.org/shop,example.net\n',
        "Site;Share;Domain\nOne;1,5;example.com\nTwo;2,5;münchen.de\nThree;3,5;http://example.org/shop\n",
    ],
)
def test_files_as_people_save_them(content):
    assert read(content) == KEYS


@pytest.mark.parametrize(
    "content",
    ["a.com\n{}\nb.com", "1,a.com\n2,{}\n3,b.com", "url\na.com\n{}\nb.com", 'url,n\na.com,1\n"{}",2\nb.com,3'],
)
def test_a_url_keeps_its_commas(content):
    url = "maps.example/@52.1,4.3,9z"
    assert read(content.format(url)) == ["a.com", url, "b.com"]


def test_switches():
    rows = read_site_list(b"Lighthouse;URL;BROWSER\nTRUE;a.com;no\n;b.com\n0;c.com; Yes")
    assert [(row.browser, row.lighthouse) for row in rows] == [(False, True), (None, None), (True, False)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a.com\nTotal", "'Total' is not a domain"),
        ("a.com\n3.5", "'3.5' is not a domain"),
        ("a.com\n#REF!", "'#REF!' is not a domain"),
        ("a.com\nn/a", "'n/a' is not a domain"),
        ("a.com\nb.com/x, my shop", "is not a domain"),
        ("a.com\nftp://b.com", "not an http or https URL"),
        ("a.com\nhttps://ann:s3cret@b.com", "never stored"),
        ("a.com\nann:s3cret@b.com", "is not a domain"),
        ("a.com\nb.com,c.com", "several sites"),
        ("a.com,1\nb.com/x,2", "unclear whether the URL ends"),
        ("1,a.com\n2,", "is not a domain"),
        ("url,n\na.com,1\nb.com/x,y,2", "more cells than the header"),
        ("url,n\na.com,1\n,2", "names no site"),
        ("url,browser\na.com\nb.com,maybe", "must say yes or no, not 'maybe'"),
    ],
)
def test_an_unusable_row_is_reported_with_its_line(content, cause):
    first, (line, problem) = read(content)
    assert (first, line) == ("a.com", len(content.splitlines()))
    assert cause in problem
    assert "s3cret" not in problem


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("name;url\nCafé;a.com".encode("cp1252"), "Line 2 is not in UTF-8. Save it as UTF-8"),
        (b"PK\x03\x04\x14\0\0\0", "workbook"),
        ('url,note\na.com,"oops\nb.com,fine\n', "Line 2 opens a quote"),
        ('a.com\n"' + "b.com\n" * 50_000, "Line 2 opens a quote"),
        ("url,URL\na.com,b.com", "two columns called 'url'"),
        (b" " * (site_list.MAX_LIST_BYTES + 1), "larger than 64 MB"),
    ],
    ids=range(6),
)
def test_an_unusable_file_is_refused(content, cause):
    with pytest.raises(UsageError, match=cause):
        read(content)


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(site_list, "MAX_ROWS", 3)
    assert len(read("a.com\n" * 3)) == 3
    with pytest.raises(UsageError, match="more than 3 rows"):
        read("a.com\n" * 4)


@given(
    rows=st.lists(
        st.tuples(
            st.text(' \n",;|\tab', max_size=6), st.from_regex(r"a[a-c]{0,4}\.com(/[a-c,;]{1,4})?", fullmatch=True)
        ),
        min_size=1,
    ),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_spreadsheet_writes_is_read_back(rows, separator, encoding, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([("Note", "URL"), *rows])
    assert read(text.getvalue().encode(encoding)) == [url for _, url in rows]


@given(st.binary(max_size=60) | st.text('url,;"\n\r a.com/#=sep', max_size=60))
def test_any_file_is_read_or_refused(content):
    try:
        rows = read(content)
    except UsageError:
        rows = []
    assert len(rows) <= len(content.splitlines())
