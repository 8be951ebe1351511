"""Parses JSON that a person wrote, in which a repeated key is a mistake."""

import json
from typing import Any

from sitegauge.model.failure import UsageError
from sitegauge.model.target import printable_url


class JsonSyntaxError(UsageError):
    """The text is not JSON at all, so it may be in another format."""


def parse_json(text: str) -> object:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        cause = "JSON has no comments" if text.startswith(("//", "/*", "#"), error.pos) else error.msg
        raise JsonSyntaxError(f"It is not valid JSON in line {error.lineno}: {cause}") from None
    except UsageError:
        raise
    except ValueError:  # Python refuses to read thousands of digits
        raise UsageError("It holds a number that is too long") from None
    except RecursionError:
        raise UsageError("It nests too deeply") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise UsageError(f"The key {printable_url(key)} is given twice, and the first would be lost")
        fields[key] = value
    return fields
