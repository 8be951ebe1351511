"""Measure websites from one page load."""

from importlib import import_module
from typing import TYPE_CHECKING

from sitegauge.model.version import __version__ as __version__

if TYPE_CHECKING:
    from sitegauge.checking.checker import Checker as Checker
    from sitegauge.checking.checker import Item as Item
    from sitegauge.checking.formats.text import format_findings as format_findings
    from sitegauge.checking.options import CrawlOptions as CrawlOptions
    from sitegauge.checking.report import CheckReport as CheckReport
    from sitegauge.checking.report_files import load_report as load_report
    from sitegauge.checking.report_files import save_report as save_report
    from sitegauge.checking.result import CheckResult as CheckResult
    from sitegauge.checking.run import check as check
    from sitegauge.checking.site import Site as Site
    from sitegauge.model.failure import ErrorCode as ErrorCode
    from sitegauge.model.failure import Failure as Failure
    from sitegauge.model.failure import UsageError as UsageError
    from sitegauge.model.finding import Finding as Finding
    from sitegauge.model.finding import Place as Place
    from sitegauge.model.report import Outcome as Outcome
    from sitegauge.model.report import Report as Report
    from sitegauge.scanning.scanner import scan as scan
    from sitegauge.scanning.scanner import scan_async as scan_async
    from sitegauge.scanning.sign_in import SignIn as SignIn

# Loaded on first use, so that a command or a handler imports only what it runs.
_HOMES = {
    "ErrorCode": "model.failure",
    "Failure": "model.failure",
    "UsageError": "model.failure",
    "Outcome": "model.report",
    "Report": "model.report",
    "scan": "scanning.scanner",
    "scan_async": "scanning.scanner",
    "SignIn": "scanning.sign_in",
    "Checker": "checking.checker",
    "Item": "checking.checker",
    "format_findings": "checking.formats.text",
    "CheckReport": "checking.report",
    "CheckResult": "checking.result",
    "Site": "checking.site",
    "Finding": "model.finding",
    "Place": "model.finding",
    "check": "checking.run",
    "load_report": "checking.report_files",
    "save_report": "checking.report_files",
    "CrawlOptions": "checking.options",
}

if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'sitegauge' has no attribute {name!r}")
        return getattr(import_module(f"sitegauge.{_HOMES[name]}"), name)
