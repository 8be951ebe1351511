"""Tells whether a page's scripts may give a meaning to a fragment that its markup has no anchor for."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote

from sitegauge.page.document import Document, attribute, spaced_text

_STATE = re.compile(r"[/=&?@]")
# `id="a"`, `id: "a"`, `setAttribute("id", "a")` and `hash == "#a"`. The second group shows that more is appended.
_ID_IN_SCRIPT = re.compile(
    r"""(?:id(?<![\w-]id)\\?["']?\s*[=:,]|hash\s*===?)\s*\\?["'`]#?([\w.:-]+)(\$\{|["']+\s*\+)?"""
)
_NOT_A_LETTER = re.compile(r"[\W_]+")
_EMPTY_CONTAINER = "body :is(div[id], main, canvas):empty"
_MAX_TEXT_OF_AN_APP = 200


class ScriptedAnchors(NamedTuple):
    """What is known of a page that has scripts."""

    is_app: bool
    """The scripts draw the page, which is next to empty without them."""
    ids: frozenset[str]
    """The ids that the scripts write. One that ends in `*` is completed when they run."""
    headings: frozenset[str]
    """The letters of each heading without an id, from which scripts commonly make one."""
    has_unread_scripts: bool

    def may_handle(self, fragment: str) -> bool:
        name = unquote(fragment)
        if self.is_app or name in self.ids or _letters(name) in self.headings or is_state(name):
            return True
        return any(each.endswith("*") and name.startswith(each[:-1]) for each in self.ids)


def is_state(fragment: str) -> bool:
    """Whether the fragment reads like an application's state, as `map=5/51.5/-0.1` does."""
    return bool(_STATE.search(fragment))


def script_urls(document: Document) -> list[str]:
    sources = (attribute(script, "src") for script in document.scripts)
    return [url for source in sources if source and (url := document.resolve(source))]


def ids_in_script(script: str) -> frozenset[str]:
    return frozenset(name + ("*" if more else "") for name, more in _ID_IN_SCRIPT.findall(script))


def read_scripted_anchors(document: Document, ids_in_files: Iterable[frozenset[str]] = ()) -> ScriptedAnchors | None:
    """Returns None for a page without scripts. This takes the scripts and styles out of the document."""
    if not document.scripts:
        return None
    files = list(ids_in_files)
    ids = frozenset[str]().union(*files, *(ids_in_script(script.text) for script in document.select("script")))
    has_unread_scripts = len(files) < len(script_urls(document))
    bare_headings = document.select(":is(h1, h2, h3, h4, h5, h6):not([id], section[id] > :first-of-type)")
    headings = frozenset(filter(None, (_letters(heading.text) for heading in bare_headings)))
    has_container = bool(document.select(_EMPTY_CONTAINER))
    text = "".join(spaced_text(document.tree.remove("script, style, noscript, title")).split())
    is_app = not text or (has_container and len(text) <= _MAX_TEXT_OF_AN_APP)
    return ScriptedAnchors(is_app, ids, headings, has_unread_scripts)


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", text.lower())
