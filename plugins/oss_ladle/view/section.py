"""The ladle's cross-section, shaded by temperature."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QLinearGradient, QPainter

from oss_desktop.sdk import Floats
from oss_desktop.widgets import theme
from oss_ladle.state import Field
from oss_ladle.view.pen import CENTRE, LINE, RIGHT, write

SCALE_C = (200.0, 700.0, 1200.0, 1650.0)
SHADES = np.array([(52, 62, 78), (112, 112, 122), (186, 160, 132), (240, 226, 198)])
INK = QColor("#1b2026")  # on the steel, which is pale in both themes
PIXELS = 120
LINING_SHARE = 0.3  # of the half width: the layers are drawn thicker than life


def draw_section(painter: QPainter, box: QRectF, field: Field, bath_c: float) -> None:
    colours = theme.colours()
    write(painter, box.left(), box.top(), box.width(), "Section (lining enlarged)", colours.muted)
    height = min(box.height() - 3.6 * LINE, 1.15 * box.width())
    ladle = QRectF(box.left(), box.top() + LINE + 4, box.width(), height)
    painter.drawImage(ladle, _image(field))
    painter.setPen(colours.equipment)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(ladle)
    middle = field.temperatures[field.heights.searchsorted(field.bath_depth / 2)]
    write(
        painter, ladle.left(), ladle.center().y() - LINE, ladle.width(), f"{bath_c:.0f} °C", INK, CENTRE, True
    )
    write(painter, ladle.left(), ladle.center().y(), ladle.width(), f"shell {middle[-1]:.0f} °C", INK, CENTRE)

    bar = QRectF(box.left(), ladle.bottom() + 8, box.width(), 7)
    gradient = QLinearGradient(QPointF(bar.left(), 0), QPointF(bar.right(), 0))
    for temperature, shade in zip(SCALE_C, SHADES.tolist(), strict=True):
        gradient.setColorAt((temperature - SCALE_C[0]) / (SCALE_C[-1] - SCALE_C[0]), QColor(*shade))
    painter.fillRect(bar, gradient)
    write(painter, bar.left(), bar.bottom() + 1, bar.width(), f"{SCALE_C[0]:.0f}", colours.muted)
    write(painter, bar.left(), bar.bottom() + 1, bar.width(), f"{SCALE_C[-1]:.0f} °C", colours.muted, RIGHT)


def _image(field: Field) -> QImage:
    across, down = np.abs(np.linspace(-1, 1, PIXELS)), np.linspace(0, 1, PIXELS)
    radii = np.interp(across, (0, 1 - LINING_SHARE, 1), (0, field.bore_radius, field.radii[-1]))
    levels = (field.heights[-1], field.bath_depth, 0, field.heights[0])
    heights = np.interp(down, (0, 0.08, 1 - LINING_SHARE / 2, 1), levels)
    values = _resampled(_resampled(field.temperatures, field.heights, heights).T, field.radii, radii).T
    pixels = np.stack([np.interp(values, SCALE_C, shade) for shade in SHADES.T], axis=-1).astype(np.uint8)
    return QImage(pixels.tobytes(), PIXELS, PIXELS, 3 * PIXELS, QImage.Format.Format_RGB888).copy()


def _resampled(rows: Floats, places: Floats, wanted: Floats) -> Floats:
    position = np.interp(wanted, places, np.arange(len(places)))
    low = np.minimum(position.astype(int), len(places) - 2)
    return rows[low] + (rows[low + 1] - rows[low]) * (position - low)[:, None]
