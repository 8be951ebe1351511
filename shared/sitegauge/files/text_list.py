"""Writes a list of texts into one cell of a spreadsheet, and reads it back."""

import json
from collections.abc import Sequence

from sitegauge.model.failure import UsageError


def write_texts(texts: Sequence[str]) -> str:
    """One ordinary text stands as it is. Anything else is a JSON array, since a text may hold any separator."""
    is_plain = len(texts) == 1 and texts[0][0].isalnum() and texts[0].isprintable() and "##" not in texts[0]
    if is_plain or not texts:
        return "".join(texts)
    return json.dumps(list(texts), ensure_ascii=not all(map(str.isprintable, texts)))


def read_texts(cell: str, column: str) -> list[str]:
    """Reads what `write_texts` wrote, or a text on each line of the cell."""
    if cell != "[]" and not cell.replace(" ", "").startswith(('["', "[“")):
        return [line for line in cell.splitlines() if line.strip()]
    try:
        texts = json.loads(cell)
    except (ValueError, RecursionError):
        texts = None
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise UsageError(f'In the column {column}, write several texts as ["one", "another"], not as {cell[:40]!r}')
    return texts
