"""What the window's pages and the units' views share."""

from oss_desktop.sdk.digits import number
from oss_desktop.widgets import theme
from oss_desktop.widgets.controls import Button, Label, Panel, column, literal, row, scrolling, tip
from oss_desktop.widgets.drawing import CENTRE, LEFT, RIGHT, Drawing, Pen
from oss_desktop.widgets.figure_view import FigureView
from oss_desktop.widgets.files import ask_to_open, ask_to_save
from oss_desktop.widgets.plot import ThemedPlot, TimeAxis
from oss_desktop.widgets.range_bar import RangeBar
from oss_desktop.widgets.settings_form import SettingsForm
from oss_desktop.widgets.state_view import StateView
from oss_desktop.widgets.table import DataTable
from oss_desktop.widgets.words import clock, duration, read_number, with_interval

__all__ = [
    "CENTRE",
    "LEFT",
    "RIGHT",
    "Button",
    "DataTable",
    "Drawing",
    "FigureView",
    "Label",
    "Panel",
    "Pen",
    "RangeBar",
    "SettingsForm",
    "StateView",
    "ThemedPlot",
    "TimeAxis",
    "ask_to_open",
    "ask_to_save",
    "clock",
    "column",
    "duration",
    "literal",
    "number",
    "read_number",
    "row",
    "scrolling",
    "theme",
    "tip",
    "with_interval",
]
