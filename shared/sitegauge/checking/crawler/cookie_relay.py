"""Passes the cookies that the crawl's own requests were given on to the browser, where a page's scripts need them."""

from dataclasses import replace

from sitegauge.model.response import Headers, Response
from sitegauge.page.urls import origin_of, path_of

_MAX_COOKIES_PER_ORIGIN = 150


class CookieRelay:
    """Keeps the latest Set-Cookie header for each cookie, whether a page, a redirect or robots.txt sent it."""

    def __init__(self) -> None:
        self._by_origin: dict[str, dict[tuple[str, str], str]] = {}

    def note(self, url: str, header: str) -> None:
        pair, _, attributes = header.partition(";")
        # The header will come with another URL, so it must name its default path. A later Path overrides that.
        folder = path_of(url).partition("?")[0].rpartition("/")[0].partition(";")[0] or "/"
        cookies = self._by_origin.setdefault(origin_of(url), {})
        key = pair.partition("=")[0], folder
        cookies.pop(key, None)
        cookies[key] = f"{pair}; Path={folder}; {attributes}"
        if len(cookies) > _MAX_COOKIES_PER_ORIGIN:
            del cookies[next(iter(cookies))]

    def add_to(self, response: Response) -> Response:
        """Returns a copy that sets the origin's cookies, oldest first. Only the browser may see it."""
        others = [(name, value) for name, value in response.headers if name != "set-cookie"]
        cookies = [("set-cookie", header) for header in self._by_origin.get(origin_of(response.url), {}).values()]
        return replace(response, headers=Headers(others + cookies))
