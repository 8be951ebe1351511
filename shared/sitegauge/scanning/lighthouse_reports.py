"""Stores Lighthouse's full report, and reads it back."""

import gzip
from dataclasses import replace
from hashlib import sha256

from sitegauge.model.failure import StoreError, UsageError
from sitegauge.model.report import NO_GIST, REPORT_NOT_STORED, Outcome
from sitegauge.model.settings import Settings
from sitegauge.model.stored.blob_names import lighthouse_blob
from sitegauge.store.opening import open_store

REPORTS_ROUTE = "/api/v1/lighthouse/reports"


def store_report(outcome: Outcome, report: bytes, url: str, settings: Settings) -> Outcome:
    """Stores the report and adds its links to the outcome. The scores stand even if storing fails."""
    from sitegauge.scanning import gist

    digest, stored, viewer, problems = sha256(report).hexdigest(), None, None, []
    try:
        open_store(settings).blobs.put({lighthouse_blob(digest): gzip.compress(report, compresslevel=6, mtime=0)})
        stored = f"{REPORTS_ROUTE}/{digest}"
    except (StoreError, UsageError) as error:
        problems.append(f"{REPORT_NOT_STORED}: {error}")
    try:
        viewer = gist.publish(report, url, settings) if gist.is_configured(settings) else None
    except gist.GistError as error:
        problems.append(f"{NO_GIST}: {error}")
    links = {"report_url": viewer or stored, "stored_report": stored}
    return replace(outcome, value=outcome.value | links, incomplete=(*outcome.incomplete, *problems))


def stored_report(digest: str, settings: Settings) -> bytes | None:
    packed = open_store(settings).blobs.get(lighthouse_blob(digest))
    return packed and gzip.decompress(packed)
