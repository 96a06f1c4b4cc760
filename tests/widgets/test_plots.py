import csv
import gc
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QRectF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QCheckBox, QRadioButton

from oss_desktop.sdk import Bars, Curve, HeatMap, Line, Plot, Refusal, Table, Trend, from_iso
from oss_desktop.widgets import DataTable, FigureView, TimeAxis, theme
from oss_desktop.widgets.canvas import Canvas, KeptCurves
from oss_desktop.widgets.traces import Picture, Trace
from oss_desktop.widgets.trend import TrendPlot

EVIL = "=HYPERLINK(<b>1</b>)"
ONE_TWO = np.array([1.0, -2.0])


def read(path):
    return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))


FIGURES = pytest.mark.parametrize(
    "figure",
    [
        Plot("t", "x", "y", (Line(EVIL, ONE_TWO, ONE_TWO), Line("b", ONE_TWO, ONE_TWO, points=True))),
        Bars("t", "v", (EVIL, "b"), ONE_TWO),
        HeatMap("t", "v", (EVIL, "b"), ("c", "d"), np.array([[1, np.nan], [-2, 3]])),
        Table("t", ("a", "b"), ((EVIL, 1.0), ("b", -2.0))),
    ],
    ids=lambda figure: figure.kind,
)


@FIGURES
def test_a_deleted_figure_leaves_no_widget_waiting_for_the_garbage_collector(qapp, figure):
    gc.disable()
    before = set(qapp.allWidgets())
    view = FigureView(figure)
    view.grab()
    view.deleteLater()
    for _ in ("the view", "its menus"):
        qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    left = set(qapp.allWidgets()) - before
    gc.enable()
    assert not left


@FIGURES
def test_a_figure_exports_its_numbers_and_no_formula(qtbot, tmp_path, figure):
    view = FigureView(figure)
    qtbot.addWidget(view)
    view.show()
    view.grab()
    view.body.export_csv(tmp_path / "out.csv")
    rows = read(tmp_path / "out.csv")
    assert rows[1][0] == f"'{EVIL}"
    assert "-2.0" in rows[2]
    with pytest.raises(Refusal, match="Cannot write"):
        view.body.export_csv(tmp_path / "missing" / "out.csv")


def test_a_sorted_table_answers_with_the_rows_that_it_was_given(qtbot):
    table = DataTable(("heat", "error"))
    qtbot.addWidget(table)
    table.set_rows([("a", 10.0), ("b", None), ("c", 9.0)])
    table.model().sort(1)
    table.selectRow(0)
    assert table.selected() == 2
    table.set_rows([("d", 1.0), ("c", 9.0)])
    assert table.selected() == 1


@pytest.mark.parametrize(
    ("start", "labels"),
    [
        ("2025-10-25T23:00Z", ["02:00 EEST", "03:00 EEST", "03:00 EET", "04:00 EET"]),
        ("2025-03-29T23:00Z", ["01:00 EET", "02:00 EET", "04:00 EEST", "05:00 EEST"]),
    ],
)
def test_the_time_axis_is_right_across_a_change_of_the_clocks(qapp, start, labels):
    axis, low = TimeAxis(ZoneInfo("Europe/Helsinki")), from_iso(start)
    ((step, ticks),) = axis.tickValues(low, low + 3 * 3600, 250)
    assert axis.tickStrings(ticks, 1, step) == labels


def test_a_trend_leaves_a_gap_blank_on_screen_and_in_its_read_out(qtbot, tmp_path):
    theme.apply("light")
    time, value = 1.7e9 + np.arange(10_000.0), np.full(10_000, 5.013)
    value[4000:6000] = np.nan
    trace, plot = Trace(Curve("t", "Flow", time, value)), TrendPlot(Trend("t", "T", "kg"), ZoneInfo("UTC"))
    qtbot.addWidget(plot)
    plot.resize(1056, 200)
    plot.show()
    plot.draw(Picture([trace]), (time[0], time[-1]))
    plot.export_png(tmp_path / "trend.png")
    image = QImage(str(tmp_path / "trend.png"))

    def drawn(x):
        return any(image.pixelColor(x, y) == trace.colour for y in range(30, 170))

    assert [drawn(54 + x) for x in (200, 390, 410, 590, 610)] == [True, True, False, False, True]
    for moment, text in ((time[100], "Flow 5.013"), (time[5000], "Flow")):
        plot.point_at(moment)
        assert plot.readout() == [(trace, text)]


def test_a_last_column_of_numbers_stays_beside_the_rest(qtbot):
    table = DataTable(("Model", "Checks"))
    qtbot.addWidget(table)
    table.resize(900, 200)
    table.show()
    table.set_rows([("default", "many")])
    assert table.columnWidth(1) > 700
    table.set_rows([("default", 3598)])
    assert table.columnWidth(1) < 150


@pytest.mark.parametrize("kind", [QCheckBox, QRadioButton])
def test_an_unticked_box_shows_in_the_dark_theme(qtbot, kind):
    theme.apply("dark")
    box = kind()
    qtbot.addWidget(box)
    image = box.grab().toImage()
    lightest = max(image.pixelColor(x, image.height() // 2).lightness() for x in range(image.width()))
    ground = theme.colours().panel.lightness()
    theme.apply("light")
    assert lightest > ground + 80


@pytest.mark.parametrize("ratio", [1, 1.5, 2])
def test_kept_curves_slide_to_where_fresh_ones_are_drawn(qapp, ratio):
    time, value = 1.7e9 + np.arange(40_000.0), np.zeros(40_000)
    value[500::1500], value[9000:11_000] = 1, np.nan
    picture, kept = Picture([Trace(Curve("t", "Flow", time, value))]), KeptCurves()

    def inked(start, paint):
        """The columns of the screen that have a spike, and those that have a gap."""
        image = QImage(round(400 * ratio), round(60 * ratio), QImage.Format.Format_ARGB32_Premultiplied)
        image.setDevicePixelRatio(ratio)
        image.fill(0)
        with QPainter(image) as painter:
            paint(Canvas(painter, QRectF(0, 0, 400, 60), (start, start + 20_000), (-0.2, 1.2)), picture)
        pixels = np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1) > 0
        return np.flatnonzero(pixels[: image.height() // 2].any(0)), np.flatnonzero(~pixels.any(0))

    for start in time[[1000, 1000, 1333, 3400, 4700, 7100, 2900]]:
        for slid, fresh in zip(inked(start, kept.paint), inked(start, Canvas.curves), strict=True):
            apart = np.abs(slid[:, None] - fresh)
            assert max(apart.min(0).max(), apart.min(1).max()) <= 1


def test_kept_curves_give_way_to_new_data_and_to_the_other_theme(qtbot):
    time, plot = 1.7e9 + np.arange(2000.0), TrendPlot(Trend("t", "T", ""), ZoneInfo("UTC"))
    qtbot.addWidget(plot)
    plot.resize(400, 200)
    plot.show()

    def shows(colour):
        plot.grab()  # the second painting is of the kept image
        image = plot.viewport().grab().toImage()
        return colour.rgb() in np.frombuffer(image.constBits(), np.uint32)

    theme.apply("light")
    for index in (1, 2):
        curve = Curve("t", "Flow", time, np.sin(time), role="measured")
        plot.draw(Picture([Trace(curve, index)]), (time[0], time[-1]))
        assert shows(theme.colours().series[index])
    theme.apply("dark")
    follows = shows(theme.colours().series[2])
    theme.apply("light")
    assert follows
