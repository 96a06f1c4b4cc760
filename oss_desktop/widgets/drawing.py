"""A widget that paints itself, and the few strokes that it is painted with."""

from collections.abc import Iterable
from functools import cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from oss_desktop.widgets import theme

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
Point = QPointF | tuple[float, float]
_ELIDED, _UNCLIPPED = Qt.TextElideMode.ElideRight, Qt.TextFlag.TextDontClip.value
_font = cache(theme.font)


class Pen(QPainter):
    """A QPainter with strokes that each set their own colour and font."""

    def write(
        self,
        box: QRectF,
        text: str,
        align: Qt.AlignmentFlag = LEFT,
        colour: QColor | None = None,
        pixels: float = 12,
        bold: bool = False,
    ) -> float:
        """One line, shortened to fit, in the theme's `muted` unless given a colour. Returns its width."""
        self.setFont(_font(round(pixels), bold))
        self.setPen(colour or theme.colours().muted)
        metrics = self.fontMetrics()
        shown = metrics.elidedText(" ".join(text.split()), _ELIDED, round(box.width()))
        self.drawText(box, align.value | _UNCLIPPED, shown)
        return metrics.horizontalAdvance(shown)

    def line(self, points: Iterable[Point], colour: QColor, width: float = 1, dashed: bool = False) -> None:
        self.setPen(_stroke(colour, width, dashed))
        self.drawPolyline(_points(points))

    def shape(
        self,
        outline: QRectF | Iterable[Point],
        fill: QColor | None,
        edge: QColor | None = None,
        width: float = 1,
        dashed: bool = False,
        radius: float = 0,
    ) -> None:
        """A rectangle, whose corners have the `radius`, or a polygon."""
        self.setBrush(fill or Qt.BrushStyle.NoBrush)
        self.setPen(_stroke(edge, width, dashed) if edge else QPen(Qt.PenStyle.NoPen))
        if isinstance(outline, QRectF):
            self.drawRoundedRect(outline, radius, radius)
        else:
            self.drawPolygon(_points(outline))

    def dot(self, centre: Point, radius: float, colour: QColor, hollow: bool = False) -> None:
        self.setBrush(theme.colours().panel if hollow else colour)
        self.setPen(QPen(colour, 1.4) if hollow else QPen(Qt.PenStyle.NoPen))
        self.drawEllipse(_points([centre])[0], radius, radius)


class Drawing(QWidget):
    """Override `draw`. With a `design_size`, it is scaled so that its box is at least that large."""

    design_size: tuple[float, float] | None = None

    def draw(self, pen: Pen, box: QRectF) -> None:
        """Paint within the box. Call `update` when there is something new to show."""

    def paintEvent(self, event: QPaintEvent) -> None:
        width, height = self.design_size or (self.width(), self.height())
        scale = min(self.width() / width, self.height() / height)
        with (pen := Pen(self)):
            pen.setRenderHints(Pen.RenderHint.Antialiasing | Pen.RenderHint.SmoothPixmapTransform)
            pen.scale(scale, scale)
            self.draw(pen, QRectF(0, 0, self.width() / scale, self.height() / scale))


def _stroke(colour: QColor, width: float, dashed: bool) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(colour, width, style, j=Qt.PenJoinStyle.RoundJoin)


def _points(points: Iterable[Point]) -> list[QPointF]:
    return [point if isinstance(point, QPointF) else QPointF(*point) for point in points]
