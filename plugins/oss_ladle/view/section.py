"""The ladle's cross-section, shaded by temperature."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QLinearGradient

from oss_desktop.widgets import CENTRE, LEFT, RIGHT, Pen, theme
from oss_ladle.state import Field, interpolated

LINE = 16.0
SCALE_C = (200.0, 700.0, 1200.0, 1650.0)
SHADES = np.array([(52, 62, 78), (112, 112, 122), (186, 160, 132), (240, 226, 198)])
INK = QColor("#1b2026")  # on the steel, which is pale in both themes
PIXELS = 120
LINING_SHARE = 0.3  # of the half width: the layers are drawn thicker than life


def draw_section(pen: Pen, box: QRectF, field: Field, bath_c: float) -> None:
    def line(top: float) -> QRectF:
        return QRectF(box.left(), top, box.width(), LINE)

    colours = theme.colours()
    width = pen.write(line(box.top()), "Section", LEFT, colours.text, bold=True)
    pen.write(line(box.top()).adjusted(width + 4, 0, 0, 0), "lining enlarged", pixels=10)
    height = min(box.height() - 3.6 * LINE, 1.15 * box.width())
    ladle = QRectF(box.left(), box.top() + LINE + 4, box.width(), height)
    pen.drawImage(ladle, _image(field))
    pen.shape(ladle, None, colours.equipment)
    shell_c = field.temperatures[field.heights.searchsorted(field.bath_depth / 2), -1]
    pen.write(line(ladle.center().y() - LINE), f"{bath_c:.0f} °C", CENTRE, INK, bold=True)
    pen.write(line(ladle.center().y()), f"shell {shell_c:.0f} °C", CENTRE, INK)

    bar = QRectF(box.left(), ladle.bottom() + 8, box.width(), 7)
    gradient = QLinearGradient(bar.topLeft(), bar.topRight())
    for temperature, shade in zip(SCALE_C, SHADES.tolist(), strict=True):
        gradient.setColorAt((temperature - SCALE_C[0]) / (SCALE_C[-1] - SCALE_C[0]), QColor(*shade))
    pen.fillRect(bar, gradient)
    pen.write(line(bar.bottom() + 1), f"{SCALE_C[0]:.0f}")
    pen.write(line(bar.bottom() + 1), f"{SCALE_C[-1]:.0f} °C", RIGHT)


def _image(field: Field) -> QImage:
    across, down = np.abs(np.linspace(-1, 1, PIXELS)), np.linspace(0, 1, PIXELS)
    radii = np.interp(across, (0, 1 - LINING_SHARE, 1), (0, field.bore_radius, field.radii[-1]))
    levels = (field.heights[-1], field.bath_depth, 0, field.heights[0])
    heights = np.interp(down, (0, 0.08, 1 - LINING_SHARE / 2, 1), levels)
    values = interpolated(interpolated(field.temperatures, field.heights, heights).T, field.radii, radii).T
    pixels = np.stack([np.interp(values, SCALE_C, shade) for shade in SHADES.T], axis=-1).astype(np.uint8)
    return QImage(pixels.tobytes(), PIXELS, PIXELS, 3 * PIXELS, QImage.Format.Format_RGB888).copy()
