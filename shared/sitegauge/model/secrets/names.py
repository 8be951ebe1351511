"""Tells which names and values look secret, for headers, cookies, a browser's storage and URL parameters.

The word lists are model-written.
"""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HASH = re.compile(r"[0-9a-f]{16,}")
_SECRET_ENDING = re.compile(
    r"""(?: token | secret | session | (?<![ao]s)sess | nonce | jwt | [cx]srf | (?<!no)auth | authcode | bearer
          | authori[sz]ation | authentication(?:info)? | (?<!allow)credential | passw(?:or)?d | passphrase | passcode
          | signature | hmac | ticket | antiforgery | assertion | saml(?:request|response) | accesscode
          | (?<!cache)(?<!surrogate)(?<!public)(?<!idempotency)(?<!variant)(?<!sort)(?<!meta)(?<!mon)(?<!tur)key
        ) s? (?: id | value | hash | data | v )? $""",
    re.X,
)
_SHORT_SECRET_WORDS = {"sid", "sig", "pw", "pwd", "pass", "otp", "pin", "tok"}
_SETTING = re.compile(
    r"""lang(?:uage)? | locale | region | country | city | currency | tz | (?:time)?zone | theme | skin | colou?r
      | accent | version | ver | build | release | revision | commit | date | ab | abtest | bucket | variant
      | variation | experiments? | exp | cohort | segment | flags?""",
    re.X,
)
_CHANGE_OF_KIND = re.compile(r"[a-z](?=[A-Z0-9])|[A-Z](?=[0-9])|[0-9](?=[A-Za-z])")
_UNBROKEN = re.compile(r"[A-Za-z0-9+]{16,}")
_SPELLED = re.compile(r"[A-Z]?[a-z]{3,}")
_LONG_RUN = re.compile(r"[a-z0-9]{20}|[A-Z0-9]{20}|[a-fA-F0-9-]{32}")

NONCE_NAME = re.compile(r"nonce|[cx]srf|sectok|sesskey", re.I)
"""Unlike a token or a signature, these are never what lets a visitor download a file."""
PAGING_NAME = re.compile(r"page|paging|next|prev|continu|cursor|skip|^utm_", re.I)
_KEY_NAME = re.compile(r"token|sess(?:ion)?[-_]?(?:key|id)|^(?:sid|sesc|sig)$|form[-_]?key|secret|signature", re.I)
_UUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.I)
_HEXADECIMAL = re.compile(r"(?=.*\d)(?=.*[a-f])[\da-f]{8,}", re.I)
_TOKEN_LETTERS = re.compile(r"[\w+/=.:\\-]{10,}", re.A)
_RUN = re.compile(r"\d+|[A-Z]?[a-z]+|[A-Z]+")


@lru_cache(4096)
def is_secret_name(name: str) -> bool:
    """Judges a name by its end: `X-CSRFToken` holds a token, and `session_language` does not."""
    words = _words(name[-100:])
    return bool(words) and (words[-1] in _SHORT_SECRET_WORDS or bool(_SECRET_ENDING.search("".join(words))))


def is_secret_parameter(name: str) -> bool:
    """Also counts `code`, which in a URL holds a sign-in code or a function's key."""
    return name.lower() == "code" or is_secret_name(name)


def is_setting_name(name: str) -> bool:
    """Tells whether the name is of a preference, version or test group, which is no secret however random it looks."""
    words = [word for word in _words(name) if word not in ("id", "hash", "name", "key")]
    return bool(words and _SETTING.fullmatch(words[-1]))


def looks_random(text: str) -> bool:
    """Tells a token from words, dates and versions by how often it changes between digits and cases."""
    if len(text) < 12 or len(set(text)) <= 5:
        return False
    if len(_CHANGE_OF_KIND.findall(text)) > len(text) / 4 or _LONG_RUN.search(text):
        return True
    return any(map(_is_unreadable, _UNBROKEN.findall(text)))


def is_named_nonce(name: str, value: str) -> bool:
    """Whether a link's parameter is called a nonce or a session key. Unlike secrets, `key` and `ticket` are not."""
    is_long_enough = len(value) >= (8 if value.isdigit() and name.lower().endswith("id") else 3)
    is_named = NONCE_NAME.search(name) or _KEY_NAME.search(name)
    return is_long_enough and bool(is_named) and not PAGING_NAME.search(name)


def is_nonce_as_name(name: str) -> bool:
    """Whether the name of a parameter is itself the nonce, as in Joomla's links."""
    return len(name) >= 32 and bool(_HEXADECIMAL.fullmatch(name))


def looks_like_nonce(value: str) -> bool:
    """Whether a link's value is random. Unlike `looks_random`, it accepts short values, and no UUID or long word."""
    if _HEXADECIMAL.fullmatch(value):
        return True
    if _UUID.fullmatch(value) or not _TOKEN_LETTERS.fullmatch(value) or sum(map(str.isalpha, value)) < 4:
        return False
    changes = sum(max(0, len(_RUN.findall(part)) - 1) for part in re.split(r"[\W_]", value))
    return changes >= max(3, len(value) / 5)


def is_identifier(text: str) -> bool:
    """Whether it could name one record: a number, a UUID or a hash."""
    return text.isdigit() or bool(_UUID.fullmatch(text) or _HEXADECIMAL.fullmatch(text))


def _is_unreadable(run: str) -> bool:
    """Tells whether a run has more letters than a timestamp, and much of it spells no word."""
    return sum(map(str.isalpha, run)) > 2 and len(_SPELLED.sub("", run)) > len(run) / 3


def _words(name: str) -> list[str]:
    """Splits a name into words, without the word "cookie" or a hash that only makes it unique."""
    return [word for word in map(str.lower, _WORD.findall(_HASH.sub("", name))) if word != "cookie"]
