"""Loads what metrics need to know besides the page, such as fingerprint packs, so that they read no files."""

from collections.abc import Iterable
from typing import Any

from sitegauge.metrics.metric import Metric
from sitegauge.model.settings import Settings
from sitegauge.page.page import ReferenceData
from sitegauge.scanning.packs import load_added_packs

# A loader is called for every page, so it keeps what it has read for as long as the files stay the same.
_LOADERS = {"fingerprints": load_added_packs}


def load_reference_data(metrics: Iterable[Metric[Any]], settings: Settings) -> ReferenceData:
    """Loads only the kinds that these metrics ask for."""
    return {kind: _LOADERS[kind](settings) for metric in metrics for kind in metric.reference_data}
