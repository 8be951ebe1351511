"""Turns each fetched page into a document, and reads its facts."""

from sitegauge.capture.http.client import HttpClient
from sitegauge.checking.checker import Item
from sitegauge.checking.extraction.facts import read_facts
from sitegauge.model.response import Response
from sitegauge.page.document import Document


def served_document(response: Response) -> Document:
    """Parses a page without scripting, so that what is in `<noscript>` is checked too."""
    return Document.served(response, scripting=False)


class PageParser:
    """Parses pages as they were served, at once and in this process."""

    runs_scripts = False

    def close(self) -> None:
        pass

    def listen_to(self, client: HttpClient) -> None:
        """Is told, before the first request, which client fetches the pages."""

    @property
    def pending(self) -> int:
        """The number of pages that were handed over, and have not come back yet."""
        return 0

    @property
    def is_full(self) -> bool:
        """Whether the crawl should fetch no more pages for now."""
        return False

    def document_of(self, response: Response) -> Document:
        """Returns the document that the checkers see, or raises a `Failure`."""
        return served_document(response)

    def parse(self, item: Item) -> None:
        """Gives the item its document, its facts and its source."""
        item.document = self.document_of(item.response)
        item.facts, item.source = read_facts(item.document, item.response.headers), item.document.source

    def hand_over(self, item: Item) -> bool:
        """Returns True if the page is loaded in the background. It then comes back from `finished`."""
        return False

    def finished(self, *, wait: bool) -> Item | None:
        """Returns a page that was handed over and is now ready for `parse`, if there is one."""
        return None
