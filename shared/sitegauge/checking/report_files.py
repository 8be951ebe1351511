"""Loads and saves the files of a check."""

from sitegauge.checking.report import CheckReport
from sitegauge.files.user_files import File, about, write_file


def write_text(file: File, text: str) -> None:
    write_file(file, text.encode(errors="replace"))


def load_report(file: File) -> CheckReport:
    with about(file) as path:
        return CheckReport.from_csv(path.read_bytes())


def save_report(report: CheckReport, file: File) -> None:
    write_text(file, report.to_csv())
