"""A value from the rules file that knows where it stands, so that each complaint names the key and the entry."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NoReturn

from sitegauge.model.failure import UsageError
from sitegauge.page.document import Document

_NAMED_GROUP = re.compile(r"(?<!\\)\(\?<(?=[^=!])")  # as JavaScript writes it
_GROUP = re.compile(r"\(\$(\d+)\)")


class Setting:
    def __init__(self, value: object, name: str) -> None:
        self.value = value
        self.name = name

    def refuse(self, cause: str) -> NoReturn:
        raise UsageError(f"{self.name}: {cause}" if self.name else f"It {cause}")

    def pairs(self) -> "dict[str, Setting]":
        if not isinstance(self.value, Mapping):
            self._expect("keys with values")
        return {str(key): self._inner(value, str(key)) for key, value in self.value.items()}

    def fields(self, required: Sequence[str] = (), optional: Sequence[str] = ()) -> "dict[str, Setting]":
        fields, allowed = self.pairs(), (*required, *optional)
        for key in fields:
            if key not in allowed:
                from difflib import get_close_matches

                hint = "".join(f" Did you mean {close}?" for close in get_close_matches(key, allowed, 1))
                self.refuse(f"has the unknown key {key!r}.{hint} The keys are {', '.join(allowed)}")
        for key in required:
            if key not in fields:
                self.refuse(f"lacks the key {key}")
        return fields

    def entries(self) -> "list[Setting]":
        if not isinstance(self.value, list | tuple):
            self._expect("a list")
        return [self._inner(value, f"entry {number}") for number, value in enumerate(self.value, 1)]

    def text(self) -> str:
        return self.value if isinstance(self.value, str) else self._expect("text, in quotes")

    def switch(self) -> bool:
        return self.value if isinstance(self.value, bool) else self._expect("true or false")

    def whole_number(self, least: int = 0, most: int | None = None) -> int:
        number = self.value
        if (isinstance(number, float) and number.is_integer()) or (isinstance(number, str) and number.isdecimal()):
            number = int(number)
        if type(number) is not int or number < least or (most and number > most):
            self._expect(f"a whole number from {least} to {most}" if most else f"a whole number of at least {least}")
        return number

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

    def template(self, pattern: re.Pattern[str]) -> str:
        """Text in which `($1)` stands for a group of the pattern."""
        for group in _GROUP.finditer(self.text()):
            if int(group[1]) > pattern.groups:
                self.refuse(f"uses {group[0]}, but the url pattern has no such group")
        return self.text()

    def xpath(self) -> str:
        expression = self.text()
        try:
            Document(b"", "").xpath(expression)
        except ValueError as error:
            self.refuse(f"is not valid XPath: {error}")
        return expression

    def _inner(self, value: object, name: str) -> "Setting":
        return Setting(value, f"{self.name}, {name}" if self.name else name)

    def _expect(self, wanted: str) -> NoReturn:
        kinds = {list: "a list", dict: "keys with values", type(None): "empty"}
        self.refuse(f"must be {wanted}, but is {kinds.get(type(self.value)) or repr(self.value)[:60]}")


def filled(template: str, match: re.Match[str], quote: Callable[[str], str] = str) -> str:
    return _GROUP.sub(lambda group: quote(match[int(group[1])] or ""), template)
