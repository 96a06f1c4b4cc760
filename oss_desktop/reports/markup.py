"""A report as HTML: one file that holds its own pictures. The PDF is set from the same parts."""

import base64
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2

from oss_desktop.reports.document import Cell, Report, numeric_columns
from oss_desktop.reports.drawing import WIDTH_PX, Drawn, height_of, png
from oss_desktop.sdk.digits import number


def write_html(report: Report, path: Path) -> None:
    path.write_text(macros().page(report), encoding="utf-8")


@cache
def macros() -> Any:
    """Those of report.html. They escape whatever text they are given."""
    environment = jinja2.Environment(autoescape=True, trim_blocks=True)
    names = {
        "source": _source,
        "width": WIDTH_PX,
        "height": height_of,
        "spelled": _spelled,
        "numeric_columns": numeric_columns,
    }
    text = (resources.files(__package__) / "report.html").read_text(encoding="utf-8")
    return environment.from_string(text, names).module


def _source(figure: Drawn) -> str:
    return f"data:image/png;base64,{base64.b64encode(png(figure)).decode()}"


def _spelled(cell: Cell) -> str:
    return cell if isinstance(cell, str) else f"{cell:,}" if isinstance(cell, int) else number(cell)
