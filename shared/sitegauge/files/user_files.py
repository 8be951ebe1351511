"""Reads and writes the files that a user names. An error about one starts with its name."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

import webencodings

from sitegauge.files.atomic import write_whole
from sitegauge.model.failure import UsageError

File = str | PathLike[str]

_BINARY = "The file is a workbook or other binary file, or text in an encoding that cannot be read"
_REMEDY = "Save it as UTF-8, which a spreadsheet calls CSV UTF-8"


@contextmanager
def about(file: File) -> Iterator[Path]:
    """Gives the file's path, and puts its name before any error that reading it raises."""
    try:
        yield Path(file)
    except OSError as error:
        raise UsageError(f"{file} cannot be read: {error.strerror}") from None
    except UsageError as error:
        raise UsageError(f"{file}: {error}") from None


def read_text(path: Path) -> str:
    return decode_text(path.read_bytes())


def decode_text(content: bytes) -> str:
    """Decodes UTF-8, or UTF-16 with a byte-order mark. Anything else is refused, since a guess could change a URL."""
    try:
        text: str = webencodings.decode(content, "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        cause = _BINARY if b"\0" in content else f"Line {line} is not in UTF-8"
        raise UsageError(f"{cause}. {_REMEDY}") from None
    if "\0" in text:
        raise UsageError(f"{_BINARY}. {_REMEDY}")
    return text


def write_file(file: File, content: bytes, *, private: bool = False) -> None:
    """Writes the file whole or not at all. A symbolic link stays, and its target is written."""
    path = Path(file)
    try:
        if path.exists() and not path.is_file():  # /dev/stdout, or a pipe
            path.write_bytes(content)
        else:
            write_whole(path.resolve(), content, private=private)
    except OSError as error:
        raise UsageError(f"{file} cannot be written: {error.strerror}") from None
