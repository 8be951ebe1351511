"""The files that a user names. A complaint about one starts with its name."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from sitegauge.model.failure import UsageError

File = str | PathLike[str]


@contextmanager
def about(file: File) -> Iterator[Path]:
    try:
        yield Path(file)
    except OSError as error:
        raise UsageError(f"{file} cannot be read: {error.strerror}") from None
    except UsageError as error:
        raise UsageError(f"{file}: {error}") from None


def read_text(path: Path) -> str:
    import webencodings

    text: str = webencodings.decode(path.read_bytes(), "utf-8")[0]
    if "\ufffd" in text or "\0" in text:
        raise UsageError("It is not text in UTF-8. Save it as that")
    return text


def write_file(file: File, content: bytes, *, private: bool = False) -> None:
    """A write that fails leaves what was there. A symbolic link stays, and its target is written."""
    from sitegauge.files.atomic import write_whole

    path = Path(file)
    try:
        if path.exists() and not path.is_file():  # /dev/stdout, or a pipe
            path.write_bytes(content)
        else:
            write_whole(path.resolve(), content, private=private)
    except OSError as error:
        raise UsageError(f"{file} cannot be written: {error.strerror}") from None
