"""Small pages for tests of whole sites."""

from itertools import count

from tests.sites.server import Reply

IMAGE = Reply(b"\x89PNG\r\n\x1a\n", type="image/png")

_numbers = count()


def html(body="", title=None):
    """The body starts on line 2. Unless it is given, the title is one that no other page has."""
    return f"<!doctype html><title>{title or f'Page {next(_numbers)}'}</title>\n{body}"


def links(*hrefs, title=None):
    return html("\n".join(f'<a href="{href}">link</a>' for href in hrefs), title)


def sitemap(*urls, index=False):
    outer, inner = ("sitemapindex", "sitemap") if index else ("urlset", "url")
    entries = "".join(f"<{inner}><loc>{url}</loc></{inner}>\n" for url in urls)
    return f'<?xml version="1.0"?><{outer} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n{entries}</{outer}>'


def in_turn(*replies):
    """A route that answers with each reply in turn, and then stays with the last."""
    left = list(replies)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]


FIVE_LONG_TASKS = """<!doctype html><title>Busy</title><h1>Hello</h1><script>
function work(left) {
  for (const end = Date.now() + 400; Date.now() < end; );
  if (left > 1) setTimeout(work, 50, left - 1);
}
new PerformanceObserver(() => setTimeout(work, 50, 5)).observe({type: "largest-contentful-paint"});
</script>"""
"""Each blocks for 350 ms even without Lighthouse's slowing of the processor."""
