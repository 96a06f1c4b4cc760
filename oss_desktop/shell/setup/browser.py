"""A server's nodes as a tree, read one level at a time."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from oss_desktop.shell.background import Background
from oss_desktop.shell.setup.words import shown
from oss_desktop.sources.opcua.inspector import MOST_CHILDREN, ROOT, Child, Inspector, Present
from oss_desktop.widgets import tip

CHILD = Qt.ItemDataRole.UserRole
Indicator = QTreeWidgetItem.ChildIndicatorPolicy


class Browser(QTreeWidget):
    """`picked` gives the node of a variable that was double-clicked or entered."""

    picked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._inspector: Inspector | None = None
        self._loading = Background(self)
        self._wanted: list[QTreeWidgetItem] = []
        self.setHeaderLabels(["Name", "Value"])
        self.setAccessibleName("The server's nodes")
        self.setUniformRowHeights(True)
        self.setIndentation(14)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.itemExpanded.connect(self._load)
        self.itemActivated.connect(self._pick)

    @property
    def node(self) -> str:
        """That of the selected variable, or nothing."""
        return _variable(self.currentItem())

    def browse(self, inspector: Inspector | None) -> None:
        self._inspector, self._wanted = inspector, []
        self._loading.cancel()
        self.clear()
        self._load(self.invisibleRootItem())

    def visible_nodes(self) -> list[str]:
        return [node for item in self._visible() if (node := _variable(item))]

    def show_values(self, values: Mapping[str, Present]) -> None:
        for item in self._visible():
            present = values.get(_variable(item))
            item.setText(1, shown(present) if present else "")

    def _pick(self) -> None:
        if self.node:
            self.picked.emit(self.node)

    def _visible(self) -> list[QTreeWidgetItem]:
        items, item = [], self.itemAt(0, 0)
        while item and self.visualItemRect(item).top() < self.viewport().height():
            items.append(item)
            item = self.itemBelow(item)
        return items

    def _load(self, item: QTreeWidgetItem) -> None:
        if not item.childCount():
            self._wanted.append(item)
        self._load_next()

    def _load_next(self) -> None:
        if self._inspector and self._wanted and not self._loading.running:
            item = self._wanted.pop(0)
            node = item.data(0, CHILD)[1] if item.data(0, CHILD) else ROOT
            failed = partial(self._fill, item, [])
            self._loading.run(partial(self._inspector.children, node), partial(self._fill, item), failed)

    def _fill(self, parent: QTreeWidgetItem, children: list[Child], problem: str = "") -> None:
        parent.takeChildren()
        for child in children:
            item = QTreeWidgetItem(parent, [child.name])
            item.setData(0, CHILD, list(child))
            item.setToolTip(0, tip(child.node))
            item.setChildIndicatorPolicy(
                Indicator.ShowIndicator
            )  # a PLC's structure is a variable with parts
        if len(children) >= MOST_CHILDREN:
            QTreeWidgetItem(parent, [f"Only {MOST_CHILDREN:,} are shown. Type the node of any other."])
        if problem:
            parent.setExpanded(False)
        else:
            parent.setChildIndicatorPolicy(Indicator.DontShowIndicatorWhenChildless)
        self._load_next()


def _variable(item: QTreeWidgetItem | None) -> str:
    child = Child(*item.data(0, CHILD)) if item and item.data(0, CHILD) else None
    return child.node if child and child.is_variable else ""
