"""The view of a unit that has none of its own: each signal on a range bar."""

from PySide6.QtWidgets import QGridLayout, QWidget

from oss_desktop.engine.messages import Snapshot
from oss_desktop.sdk import Kind, Quality, Unit
from oss_desktop.widgets import Label, RangeBar, column, duration, scrolling

MOST_BARS = 24
OLD_S = 120


class SignalView(QWidget):
    def __init__(self, unit: Unit) -> None:
        super().__init__()
        self._unit = unit
        self.bars: list[RangeBar] = []
        self._empty = Label("No values have arrived yet.", "muted")
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(24)
        self.setLayout(column(scrolling(column(self._empty, self._grid, None, margin=6))))

    def show_snapshot(self, snapshot: Snapshot) -> None:
        scene = snapshot.scene
        newest = {sample.signal: sample for sample in (*scene.heat.samples, *snapshot.latest)}
        found = ((self._unit.signals.find(name), sample) for name, sample in newest.items())
        numbers = [(signal, sample) for signal, sample in found if signal and signal.form == "number"]
        numbers.sort(key=lambda pair: (self._unit.signals.declared.index(pair[0]), pair[1].signal))
        targets = {target.name: (target.low, target.high) for target in scene.display.targets}
        while len(self.bars) < min(len(numbers), MOST_BARS):
            self.bars.append(RangeBar(""))
            self._grid.addWidget(self.bars[-1], *divmod(len(self.bars) - 1, 2))
        for index, bar in enumerate(self.bars):
            bar.setVisible(index < len(numbers))
        self._empty.setVisible(not numbers)
        for bar, (signal, sample) in zip(self.bars, numbers, strict=False):
            value, note = sample.value, ""
            if signal.kind is Kind.EVENT and sample.heat:
                value, note = scene.heat.total(sample.signal), "in all"
            elif signal.kind is Kind.READING and scene.now - sample.time > OLD_S:
                note = f"{duration(scene.now - sample.time)} old"
            doubtful = sample.quality != Quality.GOOD
            note = Quality(sample.quality).name.lower() if doubtful else note
            bar.title, bar.unit = signal.label(sample.signal), signal.unit
            bar.show_value(value, targets.get(sample.signal), None, (signal.low, signal.high), note, doubtful)
            bar.update()
