"""Validates the values of a configuration file, such as the rules of `check` or the config.json of `crawl`."""

import re
from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from typing import NoReturn

from sitegauge.model.failure import UsageError

_NAMED_GROUP = re.compile(r"(?<!\\)\(\?<(?=[^=!])")  # JavaScript writes it without the P.
_WHOLE_NUMBER = re.compile(r"\s*(-?\d{1,20})(?:\.0)?\s*")


class ConfigValue:
    """A value that knows where in the file it stands. A reader raises a `UsageError` that names place and cause."""

    def __init__(self, value: object, name: str) -> None:
        self.value = value
        self.name = name

    def refuse(self, cause: str) -> NoReturn:
        raise UsageError(f"{self.name}: {cause}" if self.name else f"It {cause}")

    def pairs(self) -> "dict[str, ConfigValue]":
        """Returns a mapping whose keys are the user's to choose."""
        if not isinstance(self.value, Mapping):
            self._expect("keys with values")
        return {str(key): self._inner(value, str(key)) for key, value in self.value.items()}

    def fields(
        self, required: Sequence[str] = (), optional: Sequence[str] = (), *, spelling: Callable[[str], str] = str
    ) -> "dict[str, ConfigValue]":
        """Returns a mapping that may have only these keys. `spelling` brings a written key to its proper form."""
        written, allowed = self.pairs(), (*required, *optional)
        fields = {spelling(key): value for key, value in written.items()}
        if len(fields) < len(written):
            self.refuse("has a key twice, in different spellings")
        for key in fields:
            if key not in allowed:
                hint = "".join(f" Did you mean {close}?" for close in get_close_matches(key, allowed, 1))
                self.refuse(f"has the unknown key {key[:60]!r}.{hint} The keys are {', '.join(allowed)}")
        for key in required:
            if key not in fields:
                self.refuse(f"lacks the key {key}")
        return fields

    def entries(self) -> "list[ConfigValue]":
        """Returns the values of a list."""
        if not isinstance(self.value, list | tuple):
            self._expect("a list")
        return [self._inner(value, f"entry {number}") for number, value in enumerate(self.value, 1)]

    def text(self) -> str:
        return self.value if isinstance(self.value, str) else self._expect("text, in quotes")

    def switch(self) -> bool:
        word = str(self.value).strip().lower()
        return word == "true" if word in ("true", "false") else self._expect("true or false")

    def whole_number(self, least: int = 0, most: int | None = None, unit: str = "") -> int:
        digits = _WHOLE_NUMBER.fullmatch(str(self.value))
        if not digits or int(digits[1]) < least or (most and int(digits[1]) > most):
            bounds = f"from {least:,} to {most:,}" if most else f"of at least {least:,}"
            self._expect(f"a whole number of {unit} {bounds}" if unit else f"a whole number {bounds}")
        return int(digits[1])

    def share(self) -> float:
        if isinstance(self.value, bool) or not isinstance(self.value, int | float) or not 0 <= self.value <= 1:
            self._expect("a share from 0 to 1")
        return self.value

    def pattern(self) -> re.Pattern[str]:
        if isinstance(self.value, re.Pattern):
            return self.value
        try:
            return re.compile(_NAMED_GROUP.sub("(?P<", self.text()))
        except (re.error, OverflowError) as error:
            self.refuse(f"{self.value!r} is not a valid pattern: {error}")

    def _inner(self, value: object, name: str) -> "ConfigValue":
        return ConfigValue(value, f"{self.name}, {name}" if self.name else name)

    def _expect(self, wanted: str) -> NoReturn:
        kinds = {list: "a list", dict: "keys with values", type(None): "empty"}
        self.refuse(f"must be {wanted}, but is {kinds.get(type(self.value)) or repr(self.value)[:60]}")
