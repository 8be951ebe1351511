"""Keeps the advisories as one JSON file: in the home folder, or in the bucket if the store is on AWS."""

import json
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from sitegauge.files.atomic import write_whole
from sitegauge.model.advisories import Advisory, AdvisoryData, Cycle, Known, Revision, Source
from sitegauge.model.failure import StoreError
from sitegauge.model.secrets.logs import get_logger
from sitegauge.model.settings import Settings
from sitegauge.model.stored.formats import require_known_format

if TYPE_CHECKING:
    from sitegauge.store.cloud.bucket import BucketBlobs

FILE_NAME = "advisories.json"
BLOB_NAME = f"advisories/{FILE_NAME}"
_FORMAT = 1

# A server or a warm Lambda parses the file once. The tag of its place tells when it has changed.
_last_read: dict[str, tuple[str, AdvisoryData]] = {}


class DamagedAdvisoriesError(StoreError):
    """The stored file is not as sitegauge wrote it."""


def advisories_to_judge_by(settings: Settings) -> AdvisoryData | None:
    """Returns None if the file is damaged, which must stop no scan. Open findings then stay as they are."""
    try:
        return AdvisoryData() if settings.advisories == "off" else read_advisories(settings)
    except DamagedAdvisoriesError as error:
        _warn_once(str(error))
        return None


def read_advisories(settings: Settings) -> AdvisoryData:
    """Returns the stored advisories, which are empty before the first update."""
    place = f"s3://{settings.bucket}/{BLOB_NAME}" if settings.bucket else str(settings.home / FILE_NAME)
    known_tag, data = _last_read.get(place, ("", AdvisoryData()))
    if settings.bucket:
        tag, content = _bucket(settings.bucket).get_if_changed(BLOB_NAME, known_tag)
    else:
        tag, content = _read_if_changed(settings, known_tag)
    if tag != known_tag:
        data = AdvisoryData() if content is None else _from_json(content, place)
        _last_read[place] = tag, data
    return data


def write_advisories(settings: Settings, data: AdvisoryData) -> None:
    content = _to_json(data)
    if settings.bucket:
        _bucket(settings.bucket).put({BLOB_NAME: content})
        return
    try:
        write_whole(settings.home / FILE_NAME, content, private=True)  # a mirror's address may hold a password
    except OSError as error:
        raise StoreError(f"{settings.home / FILE_NAME} cannot be written: {error.strerror}") from error


def _read_if_changed(settings: Settings, known_tag: str) -> tuple[str, bytes | None]:
    path = settings.home / FILE_NAME
    try:
        status = path.stat()
        tag = f"{status.st_ino} {status.st_mtime_ns} {status.st_size}"
        return tag, None if tag == known_tag else path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return "", None
    except OSError as error:
        raise StoreError(f"{path} cannot be read: {error.strerror}") from error


@lru_cache(maxsize=1)
def _bucket(name: str) -> "BucketBlobs":
    from sitegauge.store.cloud.bucket import BucketBlobs

    return BucketBlobs(name)


@lru_cache(maxsize=1)
def _warn_once(problem: str) -> None:
    get_logger(__name__).warning("%s. No version is checked until `sitegauge advisories update` replaces it", problem)


def _to_json(data: AdvisoryData) -> bytes:
    document = {
        "format": _FORMAT,
        "sources": {name: source._asdict() for name, source in data.sources.items()},
        "revisions": [revision._asdict() for revision in data.revisions],
        "facts": {
            key: [
                {"since": since, "until": until, "cycle" if isinstance(fact, Cycle) else "advisory": fact._asdict()}
                for fact, since, until in known
            ]
            for key, known in data.facts.items()
        },
    }
    return json.dumps(document, separators=(",", ":")).encode()


def _from_json(content: bytes, place: str) -> AdvisoryData:
    try:
        document = json.loads(content)
        require_known_format(document["format"], _FORMAT)
        return AdvisoryData(
            {name: Source(**source) for name, source in document["sources"].items()},
            {key: list(map(_known_from, known)) for key, known in document["facts"].items()},
            [Revision(**revision) for revision in document["revisions"]],
        )
    except (ValueError, LookupError, TypeError, AttributeError):
        raise DamagedAdvisoriesError(f"{place} is damaged") from None


def _known_from(entry: dict[str, Any]) -> Known:
    if "cycle" in entry:
        return Known(Cycle(**entry["cycle"]), entry["since"], entry["until"])
    fields: dict[str, Any] = {
        name: tuple(each) if isinstance(each, list) else each for name, each in entry["advisory"].items()
    }
    return Known(Advisory(**fields), entry["since"], entry["until"])
