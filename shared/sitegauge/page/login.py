"""Finds a form to log in with. Structure and `autocomplete` decide first, then the words of the page's language."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Literal

from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.page.document import Document, Element, attribute, spaced_text
from sitegauge.page.login_words import WORDS
from sitegauge.page.page import Page

Purpose = Literal["log_in", "sign_up", "other"]

_PASSWORDS = 'input:is([type="password" i], [autocomplete~="current-password" i]):not([disabled], [type="hidden" i])'
_TEXT_FIELDS = 'input:is(:not([type]), [type="text" i], [type="email" i], [type="tel" i]):not([disabled], [hidden])'
_BUTTONS = 'input:is([type="submit" i], [type="button" i], [type="image" i]), button, [role="button"]'
_HEADINGS = "h1, h2, h3, h4, legend"
_NAMES_A_PERSON = re.compile(r"user|login|e-?mail|identi|account|phone|mobile", re.I)
_REVEALS_PASSWORD = re.compile(r"show|reveal|toggle|visib|eye", re.I)
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")
_WRITTEN_WITHOUT_SPACES = ("ja", "ko", "th", "zh")
_MAX_FIELDS = 40
_MAX_CLIMB = 12


@dataclass(frozen=True, slots=True)
class _Form:
    """The fields that are sent together. That may be a part of a `<form>`, or need none."""

    root: Element
    passwords: list[Element]
    fields: list[Element]
    buttons: list[Element]


def has_login_form(document: Document) -> bool:
    language = re.split("[-_]", document.language.lower())[0]
    passwords = document.select(_PASSWORDS)[:_MAX_FIELDS]
    if any(_is_login(_form_around(field), language) for field in passwords):
        return True
    names = [field for field in document.select(_TEXT_FIELDS) if _names_a_person(field)][:_MAX_FIELDS]
    return any(_is_first_step(_form_around(field), document.title or "", language) for field in names)


def shows_login_form(page: Page) -> bool:
    """Returns `has_login_form` of a page. Metrics share it with `page.view`."""
    return has_login_form(page.document)


def was_sent_elsewhere(page: Page) -> bool:
    """Tells whether the visitor ends on another page than the one that was asked for."""
    return _path(_asked_for(page)) != _path(page.location)


def sign_in_failure(page: Page) -> Failure | None:
    """Returns a failure if the page that was asked for sent the visitor on to a sign-in form."""
    if page.capture.failure or not was_sent_elsewhere(page) or not page.view(shows_login_form):
        return None
    asked, shown = _asked_for(page), page.location
    # Without the query, which may hold a one-time code.
    return Failure(ErrorCode.SIGN_IN, f"{asked} leads to the sign-in form at {re.split('[?#]', shown)[0]}")


def _asked_for(page: Page) -> str:
    redirects = page.capture.response.redirects
    return redirects[0].url if redirects else page.url


def _is_login(form: _Form, language: str) -> bool:
    if len(form.passwords) != 1:  # a second is a confirmation, or the new one
        return False
    hint = _autocomplete(form.passwords[0])
    purpose = _first_purpose(language, *_button_texts(form))
    if "current-password" in hint:
        return purpose != "other"  # changing an address or deleting an account asks for it too
    if "new-password" in hint:
        return purpose == "log_in"  # some log-ins say this to keep browsers from filling them in
    purpose = purpose or _first_purpose(language, *_labels(form))
    return purpose == "log_in" if purpose else len(form.fields) <= 2 and not any(map(_is_personal_name, form.fields))


def _is_first_step(form: _Form, title: str, language: str) -> bool:
    """Tells whether the form asks for a name now, and leaves the password to the next screen."""
    if form.passwords or len(form.fields) != 1 or not form.buttons or form.root.select_one("textarea"):
        return False
    texts = (*_button_texts(form), *_labels(form))
    if any("other" in _purposes(text, language) for text in texts):  # "Anmelden" is also how one joins a newsletter
        return False
    purpose = _first_purpose(language, *texts, title)
    return purpose == "log_in" if purpose else "username" in _autocomplete(form.fields[0])


def _form_around(field: Element) -> _Form:
    """Returns the smallest element with a button and another field, but no more than the `<form>`."""
    is_password, root = field.matches(_PASSWORDS), field
    for _ in range(_MAX_CLIMB):
        if root.tag in ("form", "body") or not isinstance(root.parent, Element):
            break
        root = root.parent
        if _buttons(root) and (not is_password or len(root.select(f":is({_TEXT_FIELDS}, {_PASSWORDS})")) > 1):
            break
    passwords = root.select(_PASSWORDS)
    fields = [text for text in root.select(_TEXT_FIELDS) if "current-password" not in _autocomplete(text)]
    return _Form(root, passwords, fields, _buttons(root))


def _buttons(root: Element) -> list[Element]:
    """Returns the buttons, with those that submit first and without those that only reveal the password."""
    buttons = [
        button
        for button in root.select(_BUTTONS)[:_MAX_FIELDS]
        if not _REVEALS_PASSWORD.search(f"{attribute(button, 'class')} {_caption(button)}") or _submits(button)
    ]
    return sorted(buttons, key=lambda button: not _submits(button))


def _submits(button: Element) -> bool:
    return (button.attr("type", "submit" if button.tag == "button" else "") or "").lower() in ("submit", "image")


def _caption(button: Element) -> str:
    named = (attribute(button, name) for name in ("value" if button.tag == "input" else "title", "aria-label", "alt"))
    return " ".join((spaced_text(button)[:200], *named))


def _button_texts(form: _Form) -> list[str]:
    """Returns the caption of the main button alone: others lead to the sign-up, or to the reset of a password."""
    return [_caption(button) for button in form.buttons[:1]]


def _labels(form: _Form) -> Iterator[str]:
    """Yields what else names the form: its heading, then its address and id."""
    names = []
    for node in [form.root, *islice(form.root.ancestors, 2)]:
        if isinstance(node, Element):
            if node.tag == "html":
                break
            names += [attribute(node, name) for name in ("action", "id", "name", "aria-label")]
        if heading := node.select_one(_HEADINGS):
            yield spaced_text(heading)[:200]
            break
    yield _WORD_START.sub(" ", " ".join(name.partition("?")[0] for name in names)[:400])


def _first_purpose(language: str, *texts: str) -> Purpose | None:
    """Returns the purpose of the first text that has one. "Log in or sign up" lets a person log in."""
    return next((found[0] for text in texts if (found := _purposes(text, language))), None)


def _purposes(text: str, language: str) -> list[Purpose]:
    # Many pages name no language, or keep their template's "en".
    own = (language, "en") if language in WORDS and language != "en" else tuple(WORDS)
    words = " ".join(text.lower().replace("-", " ").replace("\u200c", " ").split())
    return [purpose for purpose, pattern in _patterns(own) if pattern.search(words)]


@lru_cache(maxsize=8)
def _patterns(languages: tuple[str, ...]) -> list[tuple[Purpose, re.Pattern[str]]]:
    def pattern(purpose: Purpose) -> re.Pattern[str]:
        spaced, unspaced = (
            "|".join(getattr(WORDS[name], purpose) for name in languages if (name in _WRITTEN_WITHOUT_SPACES) is kind)
            for kind in (False, True)
        )
        whole_words = spaced.replace("*", r"\w*")
        return re.compile(rf"(?<!\w)(?:{whole_words})(?!\w)" + (f"|{unspaced}" if unspaced else ""))

    purposes: tuple[Purpose, ...] = ("log_in", "sign_up", "other")
    return [(purpose, pattern(purpose)) for purpose in purposes]


def _autocomplete(field: Element) -> list[str]:
    return attribute(field, "autocomplete").lower().split()


def _names_a_person(field: Element) -> bool:
    return any(_NAMES_A_PERSON.search(attribute(field, name)) for name in ("type", "autocomplete", "name", "id"))


def _is_personal_name(field: Element) -> bool:
    return bool({"name", "given-name", "family-name"} & set(_autocomplete(field)))


def _path(url: str) -> str:
    """Returns the URL without what a redirect to the same page changes: scheme, `www.`, a last slash, the query."""
    return re.split("[?#]", url)[0].partition("://")[2].removeprefix("www.").rstrip("/")
