"""The contract between OSS Desktop and its plugins."""

from oss_desktop.sdk.advice import Action, Advice, Alarm, Prediction
from oss_desktop.sdk.display import Curve, Display, Scene, Target, Trend
from oss_desktop.sdk.figures import Bars, Figure, HeatMap, Line, Plot, Table, Text
from oss_desktop.sdk.heats import Heat, heats_of
from oss_desktop.sdk.history import Floats, History, Rows, Series
from oss_desktop.sdk.hooks import hookimpl
from oss_desktop.sdk.known import Known
from oss_desktop.sdk.methods import Fit, Method, Progress, Settings, Training, quietly
from oss_desktop.sdk.model import Model, Score
from oss_desktop.sdk.phrases import chance, counted, listed, named, spelling
from oss_desktop.sdk.refusal import Refusal
from oss_desktop.sdk.review import Check, Checked, Kpi, Outcome, Review, checks_before_readings
from oss_desktop.sdk.samples import (
    ABORTED,
    ACCEPTED,
    GAP,
    LINK,
    OVERRIDDEN,
    SIMULATED,
    TRUTH,
    Quality,
    Sample,
)
from oss_desktop.sdk.settings import settings_for, validated
from oss_desktop.sdk.shifts import ShiftSettings
from oss_desktop.sdk.signals import Kind, Signal, Signals
from oss_desktop.sdk.simulation import Advisor, Recorder, Simulation
from oss_desktop.sdk.sources import Connection, Health, Publisher, Source, SourceKind
from oss_desktop.sdk.station import Station
from oss_desktop.sdk.tags import Tags, Window
from oss_desktop.sdk.times import DAY_S, HOUR_S, MINUTE_S, from_iso, to_iso
from oss_desktop.sdk.toml import read_toml
from oss_desktop.sdk.unit import API_VERSION, Lazy, Tracker, Unit

__all__ = [
    "ABORTED",
    "ACCEPTED",
    "API_VERSION",
    "DAY_S",
    "GAP",
    "HOUR_S",
    "LINK",
    "MINUTE_S",
    "OVERRIDDEN",
    "SIMULATED",
    "TRUTH",
    "Action",
    "Advice",
    "Advisor",
    "Alarm",
    "Bars",
    "Check",
    "Checked",
    "Connection",
    "Curve",
    "Display",
    "Figure",
    "Fit",
    "Floats",
    "Health",
    "Heat",
    "HeatMap",
    "History",
    "Kind",
    "Known",
    "Kpi",
    "Lazy",
    "Line",
    "Method",
    "Model",
    "Outcome",
    "Plot",
    "Prediction",
    "Progress",
    "Publisher",
    "Quality",
    "Recorder",
    "Refusal",
    "Review",
    "Rows",
    "Sample",
    "Scene",
    "Score",
    "Series",
    "Settings",
    "ShiftSettings",
    "Signal",
    "Signals",
    "Simulation",
    "Source",
    "SourceKind",
    "Station",
    "Table",
    "Tags",
    "Target",
    "Text",
    "Tracker",
    "Training",
    "Trend",
    "Unit",
    "Window",
    "chance",
    "checks_before_readings",
    "counted",
    "from_iso",
    "heats_of",
    "hookimpl",
    "listed",
    "named",
    "quietly",
    "read_toml",
    "settings_for",
    "spelling",
    "to_iso",
    "validated",
]
