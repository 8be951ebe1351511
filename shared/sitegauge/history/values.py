"""Stores the full values of metrics as compressed blobs, each named by its hash."""

import json
from collections.abc import Mapping
from hashlib import sha256
from typing import TYPE_CHECKING, Any, NamedTuple

from sitegauge.model.stored.blob_names import VALUES
from sitegauge.model.stored.compression import decompress
from sitegauge.store.protocol import Blobs

if TYPE_CHECKING:
    from sitegauge.metrics.metric import Metric

_MAX_SUMMARY_BYTES = 4000  # so that a day of all metrics stays far below DynamoDB's 400 KB, whatever a site sends


class StoredValue(NamedTuple):
    """A value as it is stored: its blob with the plain content, and what its record says of it."""

    blob: str
    content: bytes
    summary: dict[str, Any]
    basis: str | None


def stored_value(metric: "Metric[Any]", value: Any) -> StoredValue:
    """Makes a value ready to be stored, unless the process that measured it has done so."""
    if isinstance(value, StoredValue):
        return value
    return StoredValue(*value_blob(value), _bounded(dict(metric.summarize(value))), basis_of(metric, value))


def value_blob(value: Any) -> tuple[str, bytes]:
    """Returns the name and the plain content of the blob for a value."""
    content = json.dumps(value, separators=(",", ":"), check_circular=False).encode()
    return _name_of(content), content


def read_value(blobs: Blobs, name: str | None, at_hand: Mapping[str, bytes] | None = None) -> Any:
    """Returns the value in a blob, or None if it is missing or damaged. A blob that is `at_hand` costs no request."""
    if name and at_hand and name in at_hand:
        return json.loads(at_hand[name])
    content = name and decompress(name, blobs.get(name))
    return json.loads(content) if content and name == _name_of(content) else None


def basis_of(metric: "Metric[Any]", value: Any) -> str | None:
    """Returns a hash of what the value depends on besides the site, if the metric declares anything."""
    return metric.basis and sha256(json.dumps(metric.basis(value)).encode()).hexdigest()[:16]


def _name_of(content: bytes) -> str:
    return f"{VALUES}{sha256(content).hexdigest()}.json.gz"


def _bounded(summary: dict[str, Any]) -> dict[str, Any]:
    """Drops a summary's largest entries until it fits in a record. The blob still has everything."""
    while len(json.dumps(summary)) > _MAX_SUMMARY_BYTES:
        del summary[max(summary, key=lambda name: len(json.dumps(summary[name])))]
    return summary
