"""The top of the station page: which station and heat, in which mode, and how old the data is."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from oss_desktop.engine.messages import Mode, Snapshot
from oss_desktop.sdk import Unit
from oss_desktop.shell import summary
from oss_desktop.widgets import Button, Label, clock, literal, row


class Header(QWidget):
    """`heat_chosen` gives a heat to stay on, or None to follow the latest."""

    heat_chosen = Signal(object)

    def __init__(self, unit: Unit) -> None:
        super().__init__()
        self._unit = unit
        self._heats: tuple[str, ...] = ()
        self.pinned: str | None = None
        self.title, self.facts, self._clock = Label(role="title"), Label(), Label(role="heading")
        self.mode, self.age, self.alarms = Label(), Label(), Label()
        self.facts.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.chooser = Button("", role="heat")
        self.chooser.setMenu(QMenu(self))
        self.chooser.menu().aboutToShow.connect(self._fill_menu)
        self.chooser.setToolTip("Choose the heat  F4")
        layout = row(
            self.title, self.chooser, self.facts, self.alarms, self.age, self._clock, self.mode, spacing=12
        )
        layout.setStretch(2, 1)
        layout.setContentsMargins(2, 0, 0, 0)
        for badge in (self.alarms, self.age, self.mode):
            layout.setAlignment(badge, Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(layout)
        self.setFixedHeight(34)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        scene, self._heats = snapshot.scene, snapshot.heats
        others = len(set(snapshot.heats) - {scene.heat.id})
        notes = "  (held)" * (self.pinned is not None) + f"  +{others}" * (others > 0)
        text = f"{literal(summary.subject(snapshot, self._unit)[:40]) or 'Choose'}{notes} ▾"
        if text != self.chooser.text():
            self.chooser.setText(text)
            self.chooser.setShortcut("F4")
        self.chooser.setVisible(bool(scene.heat.id or snapshot.heats))
        self.facts.setText("  ·  ".join((*scene.display.facts, *["viewing"] * snapshot.viewer)))
        self._clock.setText(
            clock(scene.now, scene.zone, "%H:%M:%S" if snapshot.mode is Mode.LIVE else "%d %b %Y  %H:%M")
        )
        summary.show_mode(self.mode, snapshot)
        summary.show_age(self.age, snapshot)
        summary.show_alarms(self.alarms, snapshot)

    def _fill_menu(self) -> None:
        menu = self.chooser.menu()
        menu.clear()
        for heat in (None, *self._heats):
            action = menu.addAction("Follow the latest" if heat is None else literal(heat))
            action.setCheckable(True)
            action.setChecked(heat == self.pinned)
            action.triggered.connect(lambda _=False, heat=heat: self.choose(heat))

    def choose(self, heat: str | None) -> None:
        self.pinned = heat
        self.heat_chosen.emit(heat)
