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


@lru_cache(4096)
def is_secret_name(name: str) -> bool:
    """The end of a name says what it holds: `X-CSRFToken` holds a token, and `session_language` does not."""
    words = _words(name[-100:])
    return bool(words) and (words[-1] in _SHORT_SECRET_WORDS or bool(_SECRET_ENDING.search("".join(words))))


def is_secret_parameter(name: str) -> bool:
    """In a URL, `code` is what a sign-in or a function's key is called."""
    return name.lower() == "code" or is_secret_name(name)


def is_setting_name(name: str) -> bool:
    """Whether it holds a preference, a version or a test group, which is no secret however random it looks."""
    words = [word for word in _words(name) if word not in ("id", "hash", "name", "key")]
    return bool(words and _SETTING.fullmatch(words[-1]))


def looks_random(text: str) -> bool:
    """Words, dates and versions seldom change between digits, small letters and capitals. A token keeps doing so."""
    if len(text) < 12 or len(set(text)) <= 5:
        return False
    if len(_CHANGE_OF_KIND.findall(text)) > len(text) / 4 or _LONG_RUN.search(text):
        return True
    return any(map(_is_unreadable, _UNBROKEN.findall(text)))


def _is_unreadable(run: str) -> bool:
    """It has more letters than a timestamp has, and much of it spells no word."""
    return sum(map(str.isalpha, run)) > 2 and len(_SPELLED.sub("", run)) > len(run) / 3


def _words(name: str) -> list[str]:
    """Without what says nothing of the content: a hash that makes the name unique, and the word "cookie"."""
    return [word for word in map(str.lower, _WORD.findall(_HASH.sub("", name))) if word != "cookie"]
