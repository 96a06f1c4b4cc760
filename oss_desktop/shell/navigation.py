"""The side bar: the pages and stations, the shift's name, the theme and the plant file."""

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtWidgets import QFrame, QLineEdit, QListWidget, QListWidgetItem

from oss_desktop.engine.messages import Snapshot
from oss_desktop.shell.alarms import standing
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.icons import icon
from oss_desktop.shell.pages import ENGINEERING, OPERATING, PAGES, STATION
from oss_desktop.widgets import Button, Label, column, theme, tip

WIDTH_PX = 172
_PAGE = Qt.ItemDataRole.UserRole
_ALARM_ICONS = {"high": "square", "medium": "triangle", "low": "rhombus"}


class Navigation(QFrame):
    theme_wanted = Signal()
    plant_wanted = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._items: dict[str, QListWidgetItem] = {}
        self._icons: dict[str, tuple[str, str]] = {}
        self._plant_name = Label(role="muted")
        self.list = QListWidget()
        self.list.setAccessibleName("Pages")
        self.list.setIconSize(QSize(18, 18))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.currentItemChanged.connect(self._chosen)
        self.shift = QLineEdit(placeholderText="Shift name", maxLength=40)
        self.shift.setAccessibleName("Shift name")
        self.shift.setToolTip("Journalled with every response, entry and acknowledgement")
        self.shift.textChanged.connect(self._shift_typed)
        self._theme = Button("", self.theme_wanted.emit, "quiet", "Ctrl+D")
        self._open = Button("Open plant…", self.plant_wanted.emit, "quiet", "Ctrl+Shift+O")
        brand = column(Label("OSS Desktop", "heading"), self._plant_name, spacing=1, margin=8)
        self.setLayout(column(brand, self.list, self.shift, self._theme, self._open, spacing=4, margin=8))
        self.setObjectName("navigation")
        self.setFixedWidth(WIDTH_PX)
        desk.snapshot.connect(self._mark)
        self.fill()

    @property
    def pages(self) -> list[str]:
        return list(self._items)

    def fill(self) -> None:
        plant = self._desk.plant
        self._plant_name.setText(plant.name or self._desk.site.plant_file.stem)
        self._items, self._icons = {}, {}
        self.list.blockSignals(True)
        self.list.clear()
        for name, entry in OPERATING.items():
            self._add(name, name, entry.key)
        self._add_caption("STATIONS")
        for count, (name, station) in enumerate(plant.stations.items(), 1):
            self._add(STATION + name, station.title or name, f"Ctrl+{count}" if count < 10 else "")
        self._add_caption("ENGINEERING")
        for name, entry in ENGINEERING.items():
            self._add(name, name, entry.key)
        self.list.blockSignals(False)
        self._restyle()

    def select(self, page: str) -> None:
        self.list.blockSignals(True)
        self.list.setCurrentItem(self._items[page])
        self.list.blockSignals(False)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self._items:
            self._restyle()

    def _add(self, page: str, title: str, key: str) -> None:
        item = self._items[page] = QListWidgetItem(title, self.list)
        item.setData(_PAGE, page)
        item.setToolTip(tip(f"{title}  {key}"))
        entry = PAGES.get(page)
        locked = entry and entry.engineers_only and not self._desk.plant.user_is_engineer
        self._icons[page] = "lock-outline" if locked else entry.icon if entry else "circle-small", "muted"

    def _add_caption(self, text: str) -> None:
        item = QListWidgetItem(text, self.list)
        item.setFlags(Qt.ItemFlag.NoItemFlags)
        item.setFont(theme.font(10, bold=True))
        item.setTextAlignment(Qt.AlignmentFlag.AlignBottom)
        item.setSizeHint(QSize(0, 36))

    def _restyle(self) -> None:
        for page in self._items:
            self._draw_icon(page)
        self._theme.setText("Dark theme" if theme.name() == "light" else "Light theme")
        self._theme.setShortcut("Ctrl+D")
        self._theme.setIcon(icon("theme-light-dark"))
        self._open.setIcon(icon("folder-open-outline"))

    def _draw_icon(self, page: str) -> None:
        name, colour = self._icons[page]
        self._items[page].setIcon(icon(name, getattr(theme.colours(), colour)))

    def _mark(self, snapshot: Snapshot) -> None:
        page, alarms = STATION + snapshot.station, standing(snapshot.alarms)
        mark = "circle-small", "muted"
        if snapshot.stale or snapshot.failure:
            mark = "close-octagon", "high"
        elif alarms:
            mark = _ALARM_ICONS[alarms[0].alarm.priority], alarms[0].alarm.priority
        if self._icons.get(page, mark) != mark:
            self._icons[page] = mark
            self._draw_icon(page)

    def _chosen(self, item: QListWidgetItem | None) -> None:
        if item and item.data(_PAGE):
            self._desk.show_page(item.data(_PAGE))

    def _shift_typed(self, text: str) -> None:
        self._desk.shift = text.strip()
