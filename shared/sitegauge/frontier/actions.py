"""Tells the links that may act (delete, switch, log out) from those that only read.

Each `why_...` function returns the reason as the rest of a sentence, or None.
"""

import re
from collections.abc import Iterator, Mapping
from urllib.parse import unquote, unquote_plus

from sitegauge.frontier import action_words as words
from sitegauge.model.secrets.names import (
    NONCE_NAME,
    PAGING_NAME,
    is_identifier,
    is_named_nonce,
    is_nonce_as_name,
    looks_like_nonce,
)
from sitegauge.model.secrets.redaction import REDACTED
from sitegauge.model.target import without_credentials
from sitegauge.page.document import Document, all_attributes, spaced_text
from sitegauge.page.urls import is_web_url, page_address, path_of

OTHER_METHOD = "its markup names the method"

_MAX_COMMAND_WORDS = 4
_MAX_CAPTION = 60
_WORD = re.compile(r"[^\s!-@\[-`{-~«»“”„…×✕✖]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PARAMETER = re.compile(r"(?<=[?&;])([^?&;=#]*)(?:=([^&;#]*))?")
_KEY_IN_PATH = re.compile(r"/(?:key|\w*(?:nonce|token|csrf|sesskey))/([^/?#;]+)", re.I)
_STATIC_FILE = re.compile(
    r"\.(?:css|m?js|map|png|jpe?g|gif|svg|webp|avif|ico|woff2?|ttf|otf|eot|mp[34]|webm|pdf)$", re.I
)
_SCRIPT_EXTENSION = re.compile(r"\.(?:php|aspx?|jsp|do|action|cgi|html?|json)$", re.I)
_RUN_TOGETHER = re.compile(r"(?:do)?(?:delete|remove|trash|(?:un)?approve|(?:un)?spam)(?:comment|user|post|item|all)?")
_LIST_WITH_COUNT = re.compile(r"(?:trash|spam|archive)\s*\(\s*[\d,.]+\s*\)", re.I)
_QUOTED = re.compile(r'[“„«"].*[”“»"]')
_DATE_IN_PATH = re.compile(r"/(?:19|20)\d\d/[01]\d/")
_CONFIRMING_SCRIPT = re.compile(r"confirm|\.submit\(", re.I)
_METHOD_ATTRIBUTE = re.compile(r"(?:data-)?(?:hx|ic)-(post|put|patch|delete)")
_METHODS = ("post", "put", "patch", "delete")


def why_address_acts(url: str) -> str | None:
    """Looks for a verb in the path, the query and the route of a normalised URL."""
    segments = _telling_segments(url)
    parameters = list(_parameters(url))
    commands = [f"{name}={value}" for name, value in parameters if name not in ("q", "s", "query", "search")]
    if words.LOG_OUT_IN_ADDRESS.search(" ".join(["/".join(segments), *commands])):
        return "its address logs out"
    has_number = any(map(is_identifier, [*segments, *(value for _, value in parameters)]))
    # In /archive/2024 the word names a section. In /orders/7/archive it is done to something.
    verbs = [
        _verb(_SCRIPT_EXTENSION.sub("", segment), ambiguous_too=index > 0 and is_identifier(segments[index - 1]))
        for index, segment in enumerate(segments)
    ]
    verbs += words.VERBS_ENDING_A_PATH.intersection(segments[1:][-1:])
    verbs += [_verb_of_parameter(name, value, has_number) for name, value in parameters]
    verb = next(filter(None, verbs), None)
    return f'its address says "{verb}"' if verb else None


def _telling_segments(url: str) -> list[str]:
    """Returns the parts of the path and of the route, without those that only name a file or an article."""
    segments = [unquote(part) for part in re.split("[/#!]", re.sub(r"[?;][^#]*", "", path_of(url))) if part]
    if _is_static_file(url):  # /files/delete/report.pdf acts, and /plugins/duplicate-post/delete.png does not
        is_code = segments[-1].lower().endswith(("css", "js"))
        return [] if is_code else [folder for folder in segments[:-1] if folder in words.VERBS]
    return segments[:-1] if _is_article(url) else segments


def _verb_of_parameter(name: str, value: str, has_number: bool) -> str | None:
    name_words = _words(name) or [""]
    ends = {name_words[0], name_words[-1]}
    is_action = not words.ACTION_PARAMETERS.isdisjoint(name_words)
    names_a_list = ends & words.SCREEN_PARAMETERS and value in ("trash", "publish")
    if is_action or not (ends & words.TEXT_PARAMETERS or names_a_list):
        opens_a_form = not has_number and _words(value)[:1] in (["add"], ["start"], ["archive"])
        for part in value.split("/")[-2:]:
            if verb := _verb(part, ambiguous_too=is_action and not opens_a_form):
                return verb
    return _verb(name, ambiguous_too=False)


def why_address_is_keyed(url: str, *, by_name_only: bool = False) -> str | None:
    """Looks for a nonce or a session key: applications put one on exactly the links that change something."""
    parameters = list(_parameters(url))
    if _is_sign_on_step(dict(parameters)):
        return None
    if is_file := _is_static_file(url):  # its address is often signed, or ends in a hash
        parameters = [(name, value) for name, value in parameters if NONCE_NAME.search(name)]
    for name, value in parameters:
        if is_named_nonce(name, value) or (not by_name_only and _is_unnamed_key(name, value)):
            return f"its parameter {name[:40]} looks like a nonce or a session key"
        if not by_name_only and is_nonce_as_name(name):
            return "its address holds what looks like a nonce"
    if not is_file and any(map(looks_like_nonce, _KEY_IN_PATH.findall(path_of(url)))):
        return "its path holds what looks like a nonce or a session key"
    return None


def without_keys(url: str) -> str:
    """Returns the URL with each nonce and session key masked, for showing and storing."""

    def mask_parameter(parameter: re.Match[str]) -> str:
        name, value = unquote_plus(parameter[1]), unquote(parameter[2] or "")
        if is_nonce_as_name(name):
            return f"{REDACTED}={REDACTED}"
        is_key = is_named_nonce(name, value) or _is_unnamed_key(name, value)
        holds_key = "?" in value and any(is_named_nonce(*inner) for inner in _parameters(value))
        return f"{parameter[1]}={REDACTED}" if is_key or holds_key else parameter[0]

    def mask_segment(found: re.Match[str]) -> str:
        return found[0].removesuffix(found[1]) + REDACTED if looks_like_nonce(found[1]) else found[0]

    return _KEY_IN_PATH.sub(mask_segment, _PARAMETER.sub(mask_parameter, url))


def judge_links(document: Document) -> Iterator[tuple[str, str | None]]:
    """Yields the target of each link, with the reason if its caption or markup says that it acts."""
    for link in document.select("a[href], area[href]"):
        attributes = all_attributes(link)
        url = document.resolve((attributes.get("href") or "").strip())
        if url and is_web_url(url) and (url := page_address(without_credentials(url))) != document.url:
            icons = [all_attributes(icon) for icon in link.select("img, i, svg, span")[:3]]
            text = spaced_text(link)
            yield url, _why_markup_acts(attributes) or _why_label_acts(url, text, [attributes, *icons])


def _why_markup_acts(attributes: Mapping[str, str | None]) -> str | None:
    values = {name: (value or "").strip().lower() for name, value in attributes.items()}
    for name, value in values.items():
        method = value if name.endswith("method") else (named := _METHOD_ATTRIBUTE.fullmatch(name)) and named[1]
        if method in _METHODS:
            return f"{OTHER_METHOD} {method.upper()}"
    for name, value in values.items():
        asks = "confirm" in name and value != "false"
        if asks or (name.endswith(("click", "class")) and _CONFIRMING_SCRIPT.search(value.replace("confirmed", ""))):
            return "its markup asks for confirmation or submits a form"
    return None


def _why_label_acts(url: str, text: str, elements: list[Mapping[str, str | None]]) -> str | None:
    """`elements` are the attributes of the link and of the icons in it."""
    if _is_article(url) or _LIST_WITH_COUNT.fullmatch(text.strip()):
        return None
    labels = [text, *(element.get(name) or "" for element in elements for name in ("aria-label", "title", "alt"))]
    has_number = any(map(is_identifier, re.split("[/?&=#]", path_of(url))))
    for label in labels:
        caption = " ".join(_QUOTED.sub(" ", label).replace("İ", "i").lower().replace("-", " ").split())
        if not caption or len(caption) > _MAX_CAPTION:
            continue
        if words.LOG_OUT_CAPTION.match(caption):
            return "its caption logs out"
        if _is_command(caption, has_number):
            return f'its caption says "{caption}"'
    names = " ".join(element.get(name) or "" for element in elements for name in ("id", "class"))
    if words.LOG_OUT_IN_ADDRESS.search(names):
        return "its icon logs out"
    if not any(map(str.isalnum, text)) and (verbs := words.ENGLISH_VERBS.intersection(_words(names)) - {"toggle"}):
        return f'its icon says "{min(verbs)}"'
    return None


def _is_command(caption: str, has_number: bool) -> bool:
    first, *others = caption.split()
    for phrase in words.VERB_PHRASES:
        starts = caption.startswith(f"{phrase} ") or (caption.startswith(phrase) and len(caption) <= len(phrase) + 4)
        if starts or caption.endswith(phrase):
            return True
    if others:
        is_ambiguous = len(others) == 1 and first in words.VERBS_BEFORE_A_NOUN
    else:
        is_ambiguous = first[0] in words.SYMBOLS or first in words.AMBIGUOUS_VERBS - {"add", "start"}
    return (has_number and is_ambiguous) or _verb(caption, ambiguous_too=False) is not None


def _verb(text: str, *, ambiguous_too: bool) -> str | None:
    """Returns the verb of a short command, such as `delete`, `deleteUser` or "Beitrag löschen"."""
    found = _words(text)
    if not found or _is_prose(found):
        return None
    if found[0] == "del" and (len(found) == 1 or not re.search("[ -]", text)):  # between words it is Spanish
        return "del"
    for word in (found[0], found[-1]):
        if word in words.VERBS or (ambiguous_too and word in words.AMBIGUOUS_VERBS):
            return word
        if word != "spam" and _RUN_TOGETHER.fullmatch(word):
            return word
    return None


def _is_prose(found: list[str]) -> bool:
    """A few words that start with the verb, such as "Delete your account", are a command all the same."""
    return len(found) > _MAX_COMMAND_WORDS or (found[0] not in words.VERBS and not words.PROSE.isdisjoint(found))


def _words(text: str) -> list[str]:
    return [word for word in _WORD.findall(_CAMEL_HUMP.sub(" ", text).lower()) if not word.isascii() or word.isalpha()]


def _parameters(url: str) -> Iterator[tuple[str, str]]:
    return ((unquote_plus(name), unquote(value)) for name, value in _PARAMETER.findall(url))


def _is_sign_on_step(parameters: Mapping[str, str]) -> bool:
    """The redirects of OAuth, SAML and CAS carry random values, and a session cannot be renewed without them."""
    names = parameters.keys()
    is_oauth = "client_id" in names or {"code", "state"} <= names
    return is_oauth or "SAMLRequest" in names or parameters.get("ticket", "").startswith("ST-")


def _is_static_file(url: str) -> bool:
    return bool(_STATIC_FILE.search(url.partition("?")[0]))


def _is_article(url: str) -> bool:
    """Whether the address ends in the words of a title, as `/blog/delete-old-branches` does."""
    *folders, last = path_of(url).rstrip("/").split("/")
    title = _words(_SCRIPT_EXTENSION.sub("", unquote(last)))
    if "?" in url or len(title) < 2 or not re.search("[-_]", last) or words.LOG_OUT_IN_ADDRESS.fullmatch(last):
        return False
    is_managed = "all" in title or any("admin" in folder for folder in folders) or is_identifier(folders[-1])
    is_in_section = not (is_managed or words.READING_SECTIONS.isdisjoint(folders))
    return is_in_section or _is_prose(title) or bool(_DATE_IN_PATH.search(url))


def _is_unnamed_key(name: str, value: str) -> bool:
    identifies = (_words(name) or [""])[-1] in words.IDENTIFYING_PARAMETERS or PAGING_NAME.search(name)
    return not identifies and looks_like_nonce(value)
