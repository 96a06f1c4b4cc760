"""Sets a report on A4 pages, so that no heading, picture or table row is cut from what it belongs to."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, Qt, QUrl
from PySide6.QtGui import QPageLayout, QPageSize, QPainter, QPdfWriter, QTextDocument

from oss_desktop.reports.document import Block, Report
from oss_desktop.reports.drawing import WIDTH_PX, Drawn, application, picture
from oss_desktop.reports.markup import macros
from oss_desktop.sdk import Table, Text
from oss_desktop.widgets import theme

PAGE_HEIGHT_PX = 995
FOOTER_PX = 30
GAP_PX = 10
PICTURE = "picture:own"
FEWEST_ROWS_APART = 6


def write_pdf(report: Report, path: Path) -> None:
    application()
    pages = _paginated(report)
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(report.title)
    writer.setCreator("OSS Desktop")
    writer.setResolution(96)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(15, 15, 15, 12), QPageLayout.Unit.Millimeter)
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        for count, page in enumerate(pages, 1):
            if count > 1:
                writer.newPage()
            painter.resetTransform()
            painter.scale(writer.width() / WIDTH_PX, writer.width() / WIDTH_PX)
            _footer(painter, report, f"Page {count} of {len(pages)}")
            for part in page:
                part.drawContents(painter)
                painter.translate(0, _height(part))
    path.write_bytes(buffer.data().data())


def _footer(painter: QPainter, report: Report, page: str) -> None:
    line = QRectF(0, PAGE_HEIGHT_PX + FOOTER_PX / 2, WIDTH_PX, FOOTER_PX / 2)
    painter.setFont(theme.font(10))
    painter.setPen(Qt.GlobalColor.darkGray)
    painter.drawText(
        line, Qt.AlignmentFlag.AlignLeft, "SIMULATED DATA  ·  " * report.simulated + report.title[:70]
    )
    painter.drawText(line, Qt.AlignmentFlag.AlignRight, page)


def _paginated(report: Report) -> list[list[QTextDocument]]:
    pages = [[_set(macros().opening(report))]]
    for section in report.sections:
        heading = macros().heading(section.title)
        for block in section.blocks:
            rest: Block | None = block
            while rest is not None:
                room = PAGE_HEIGHT_PX - sum(map(_height, pages[-1]))
                if (
                    room < PAGE_HEIGHT_PX / 4
                    and heading
                    and isinstance(block, str)
                    and len(section.blocks) > 2
                ):
                    pages.append([])
                    continue
                part, rest = _fitted(heading, rest, room, must=not pages[-1])
                if part:
                    if isinstance(block, Drawn):
                        part.addResource(
                            QTextDocument.ResourceType.ImageResource, QUrl(PICTURE), picture(block)
                        )
                    pages[-1].append(part)
                    heading = ""
                if rest is not None:
                    pages.append([])
    return pages


def _fitted(heading: str, block: Block, room: float, must: bool) -> tuple[QTextDocument | None, Block | None]:
    """As much of the block as fits, and what is left. If it `must`, some of it is always taken."""
    part = None
    for first, rest in _cuts(block, 1 if must else FEWEST_ROWS_APART):
        part = _set(heading + macros().part(first, PICTURE), GAP_PX * (2 if heading else 1))
        if _height(part) <= room:
            return part, rest
    return (part, rest) if must else (None, block)


def _cuts(block: Block, fewest: int) -> Iterator[tuple[Block, Block | None]]:
    """The whole block, then ever less of it."""
    lines = block.text.splitlines() if isinstance(block, Text) else []
    count = len(block.rows) if isinstance(block, Table) else len(lines)
    if count <= 100:
        yield block, None
    count = min(count - fewest, 100)
    while count >= fewest:
        if isinstance(block, Table):
            yield replace(block, rows=block.rows[:count], note=""), replace(block, rows=block.rows[count:])
        elif isinstance(block, Text):
            first, rest = "\n".join(lines[:count]), "\n".join(lines[count:])
            yield replace(block, text=first, note=""), replace(block, text=rest)
        count -= 1 + count // 8


def _set(markup: str, gap: float = 0) -> QTextDocument:
    document = QTextDocument()
    document.setDefaultFont(theme.font(11))
    document.setDefaultStyleSheet(str(macros().style()))
    document.setDocumentMargin(0)
    document.setHtml(str(markup))
    frame = document.rootFrame().frameFormat()
    frame.setTopMargin(gap)
    document.rootFrame().setFrameFormat(frame)
    document.setTextWidth(WIDTH_PX)
    return document


def _height(part: QTextDocument) -> float:
    return part.size().height()
