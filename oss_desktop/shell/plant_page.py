"""The whole plant at a glance, with a tile for each station."""

import math

from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from oss_desktop.engine.messages import Snapshot
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.tile import LEAST_SIZE, Tile
from oss_desktop.widgets import Label, column, row, scrolling

EMPTY = "This plant has no stations yet. Add one on the Set-up page, or open another plant file."
_GAP_PX = 10


class PlantPage(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.tiles: dict[str, Tile] = {}
        self._title, self._note = Label(role="title"), Label(role="muted")
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(_GAP_PX)
        self.setLayout(column(row(self._title, None, self._note), scrolling(self._grid), margin=12))
        desk.snapshot.connect(self._show)
        desk.plant_changed.connect(self._fill)
        self._fill()

    def showEvent(self, event: QShowEvent) -> None:
        for snapshot in self._desk.snapshots.values():
            self._show(snapshot)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _fill(self) -> None:
        for tile in self.tiles.values():
            self._grid.removeWidget(tile)
            tile.deleteLater()
        plant = self._desk.plant
        self.tiles = {
            name: Tile(self._desk, name, entry.title or name) for name, entry in plant.stations.items()
        }
        self._title.setText(plant.name or "Plant")
        self._note.setText(f"Plant time: {plant.timezone}" if self.tiles else EMPTY)
        self._arrange()

    def _arrange(self) -> None:
        """As square a grid as the width allows, and never less than two by two."""
        fitting = max(1, (self.width() - 24) // (LEAST_SIZE[0] + _GAP_PX))
        columns = min(fitting, max(2, math.ceil(math.sqrt(len(self.tiles)))))
        rows = max(2, math.ceil(len(self.tiles) / columns))
        for index, tile in enumerate(self.tiles.values()):
            self._grid.removeWidget(tile)
            self._grid.addWidget(tile, *divmod(index, columns))
        for index in range(max(columns, self._grid.columnCount())):
            self._grid.setColumnStretch(index, int(index < columns))
        for index in range(max(rows, self._grid.rowCount())):
            self._grid.setRowStretch(index, int(index < rows))

    def _show(self, snapshot: Snapshot) -> None:
        if self.isVisible() and snapshot.station in self.tiles:
            self.tiles[snapshot.station].show_snapshot(snapshot)
