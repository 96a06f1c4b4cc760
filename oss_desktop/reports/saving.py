"""Writes a report in the format that its file's name asks for."""

from pathlib import Path

from oss_desktop.history.output import whole_file
from oss_desktop.reports.document import Report
from oss_desktop.sdk import Lazy, Refusal

WRITERS = {
    ".pdf": Lazy("oss_desktop.reports.pdf:write_pdf"),
    ".html": Lazy("oss_desktop.reports.markup:write_html"),
    ".xlsx": Lazy("oss_desktop.reports.workbook:write_workbook"),
}


def check_report_name(path: Path) -> None:
    if path.suffix.lower() not in WRITERS:
        raise Refusal(f"Cannot write a report to {path}. End its name in .html, .pdf or .xlsx.")


def write_report(report: Report, path: Path) -> None:
    check_report_name(path)
    with whole_file(path) as temporary:
        WRITERS[path.suffix.lower()](report, temporary)
