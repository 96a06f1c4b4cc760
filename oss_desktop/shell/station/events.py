"""This heat's events, where a probe can be rejected; and how the recent heats ended."""

import math
from datetime import tzinfo

from PySide6.QtCore import Signal

from oss_desktop.engine.messages import Snapshot
from oss_desktop.sdk import ACCEPTED, GAP, LINK, OVERRIDDEN, SIMULATED, Kind, Quality, Sample, Signals, Unit
from oss_desktop.sdk.digits import decimals_for
from oss_desktop.shell.summary import phrase
from oss_desktop.widgets import Button, DataTable, Label, Panel, clock, number, theme

MOST_EVENTS = 300
FAILED = "failed"


def spelled(sample: Sample, signals: Signals, zone: tzinfo) -> tuple[str, str]:
    """The sample's title, and its value with the unit."""
    signal = signals.find(sample.signal)
    title = signal.label(sample.signal) if signal else phrase(sample.signal)
    if signal and signal.form == "time" and math.isfinite(sample.value) and sample.usable:
        return title, clock(sample.value, zone, "%H:%M")
    if sample.text:
        return title, sample.text if math.isnan(sample.value) else f"{sample.text} {number(sample.value)}"
    if signal and not signal.unit and signal.kind is Kind.EVENT and sample.value == 1:
        return title, ""
    if signal and not signal.unit and (signal.low, signal.high) == (0, 1) and sample.value in (0, 1):
        return title, "yes" if sample.value else "no"
    if math.isnan(sample.value) and not sample.usable:
        return title, FAILED
    value = f"{sample.value:.6g}" if abs(sample.value) < 1e4 else number(sample.value)
    return title, f"{value} {signal.unit if signal else ''}".strip()


def _identity(sample: Sample) -> tuple[float, str, str]:
    return sample.time, sample.heat, sample.signal


class Events(Panel):
    """`retracted` gives the sample, and whether it is to be reinstated."""

    retracted = Signal(object, bool)

    def __init__(self, unit: Unit) -> None:
        super().__init__(f"This {unit.heat_word}")
        self._signals, self._word = unit.signals, unit.heat_word
        self._shown = ""
        self.samples: list[Sample] = []
        self.table = DataTable(("Time", "Event", "Value"), "There are no events yet.", sortable=False)
        self.table.horizontalHeader().hide()
        self.table.horizontalHeader().setMaximumSectionSize(190)
        self.table.chosen.connect(self._offer)
        self.enter = Button("Enter value", role="quiet", key="F7")
        self.undo = Button("Undo", role="quiet", key="Ctrl+Z")
        self.reject = Button("Reject", self._retract, "quiet", "F8")
        for button in (self.enter, self.undo, self.reject):
            self.head.addWidget(button)
        self.head.setSpacing(2)
        self.body.addWidget(self.table)
        self.body.setContentsMargins(12, 5, 8, 6)
        self.body.setSpacing(2)
        self._offer()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        heat, zone = snapshot.scene.heat, snapshot.scene.zone
        fingerprint = repr((heat.id, len(heat.log), heat.log[-1:]))  # NaN never equals itself
        if fingerprint == self._shown:
            return
        self._shown, chosen = fingerprint, self._subject()
        self.caption.setText(f"THIS {self._word.upper()}" if heat.id else "EVENTS")
        self.samples = [s for s in heat.samples[: -MOST_EVENTS - 1 : -1] if s.signal != SIMULATED]
        rows = []
        for sample in self.samples:
            title, value = spelled(sample, self._signals, zone)
            if sample.signal in (ACCEPTED, OVERRIDDEN) and not sample.usable:
                title = f"{title}, undone"
            elif sample.quality != Quality.GOOD:
                doubt = "uncertain" if sample.usable else "not used"
                value = f"{theme.SHAPES['medium']} {value}{',' * (value == FAILED)} {doubt}"
            rows.append((clock(sample.time, zone), title, value))
        self.table.set_rows(rows)
        if chosen and self.table.selected() is None:  # a rejected value reads differently, but stays chosen
            same = (i for i, s in enumerate(self.samples) if _identity(s) == _identity(chosen))
            if (index := next(same, None)) is not None:
                self.table.select(index)
        self._offer()

    def _subject(self) -> Sample | None:
        selected = self.table.selected()
        return None if selected is None else self.samples[selected]

    def _offer(self) -> None:
        sample = self._subject()
        self.reject.setText("Reinstate" if sample and not sample.usable else "Reject")
        self.reject.setShortcut("F8")
        self.reject.setToolTip("Stop using the selected value, or use it again  F8")
        self.reject.setEnabled(sample is not None and sample.signal not in (LINK, GAP))

    def _retract(self) -> None:
        if sample := self._subject():
            self.retracted.emit(sample, not sample.usable)


class Recent(Panel):
    def __init__(self, unit: Unit) -> None:
        main = unit.trends[0] if unit.trends else None
        word = unit.heat_word if unit.has_heats else "hour"
        super().__init__(f"Recent {word}s")
        self.head.addWidget(Label(", ".join(filter(None, (main.title, main.unit))) if main else "", "muted"))
        columns = (word.capitalize(), "Predicted", "Measured", "Outcome")
        self.table = DataTable(columns, f"No {word} has finished yet.", sortable=False)
        self.body.addWidget(self.table)
        self.body.setContentsMargins(12, 7, 8, 6)
        self.body.setSpacing(2)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        values = (value for heat in snapshot.recent for value in (heat.predicted, heat.measured))
        size = max((abs(value) for value in values if value and math.isfinite(value)), default=0.0)
        rows = (
            (
                heat.heat or clock(heat.time, snapshot.scene.zone, "%H:%M"),
                heat.predicted,
                heat.measured,
                f"{theme.SHAPES['medium']} {heat.outcome}" if heat.good is False else heat.outcome,
            )
            for heat in sorted(snapshot.recent, key=lambda heat: -heat.time)
        )
        self.table.set_rows(rows, decimals=decimals_for(size, 3 if size < 1000 else 4))
