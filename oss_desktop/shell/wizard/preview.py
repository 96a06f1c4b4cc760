"""The files' first rows, with the choices that say how to read them."""

from collections.abc import Sequence
from functools import cached_property

from PySide6.QtCore import Signal

from oss_desktop.history.importer import Preview
from oss_desktop.history.mapping import FileMapping
from oss_desktop.shell.wizard.plan import Plan
from oss_desktop.shell.wizard.step import chooser, offer
from oss_desktop.shell.wizard.table_editor import TableEditor
from oss_desktop.widgets import Button, DataTable, Label, Panel, row

NO_FILES = "Add the plant's exports as they are: CSV, Excel or Parquet.\nTheir first rows show here."
MOST_COLUMNS = 40
ENCODINGS = {
    "": "Unicode or Western",
    "cp1256": "Arabic (cp1256)",
    "cp1257": "Baltic (cp1257)",
    "cp1250": "Central European (cp1250)",
    "gb18030": "Chinese (GBK, GB18030)",
    "cp950": "Chinese (Big5)",
    "cp1251": "Cyrillic (cp1251)",
    "cp866": "Cyrillic, DOS (cp866)",
    "cp1253": "Greek (cp1253)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (cp949)",
    "cp874": "Thai (cp874)",
    "cp1254": "Turkish (cp1254)",
    "cp1258": "Vietnamese (cp1258)",
    "cp1252": "Western (cp1252)",
}


class PreviewPanel(Panel):
    """`edited` carries the plan's mapping with another encoding or table rule."""

    edited = Signal(object)

    def __init__(self, plan: Plan) -> None:
        super().__init__("Preview")
        self._plan, self._wanted, self._title = plan, True, ""
        self._previews: list[Preview] = []
        self.tables, self.encoding = chooser(), chooser()
        self.rows, self.unreadable = DataTable((), NO_FILES, sortable=False), Label("", "warning", True)
        self.unfold = Button("Table rules", self._show_table)
        self.unfold.setCheckable(True)
        self.tables.setAccessibleName("File or sheet")
        self.encoding.setAccessibleName("Encoding")
        self.encoding.setToolTip("Choose another if the names look wrong.")
        self.encoding.setFixedWidth(210)
        self._bar = self.tables, Label("Encoding"), self.encoding, self.unfold
        self.body.addLayout(bar := row(*self._bar))
        bar.setStretch(0, 1)
        self.body.addWidget(self.unreadable)
        self.body.addWidget(self.rows, 1)
        self.tables.activated.connect(self._show_table)
        self.encoding.activated.connect(
            lambda: self.edited.emit(plan.mapping.changed(encoding=self.encoding.currentData()))
        )
        self.show_found([])

    @cached_property
    def editor(self) -> TableEditor:
        editor = TableEditor(self._plan)
        editor.edited.connect(self.edited)
        self.body.addWidget(editor)
        return editor

    def show_found(self, found: Sequence[Preview | str]) -> None:
        """A text says why a file cannot be read. The table that was open stays open."""
        self._previews = [one for one in found if isinstance(one, Preview)]
        self._reasons = "\n".join([one for one in found if isinstance(one, str)][:3])
        titles = [one.title for one in self._previews]
        self.tables.clear()
        self.tables.addItems(titles)
        self.tables.setCurrentIndex(titles.index(self._title) if self._title in titles else 0)
        offer(self.encoding, ENCODINGS, self._plan.mapping.encoding)
        self._show_table()

    def set_wanted(self, wanted: bool) -> None:
        """It stays empty while the data is to come from elsewhere."""
        self._wanted = wanted
        self._show_table()

    def _show_table(self) -> None:
        shown = self._previews[self.tables.currentIndex()] if self._wanted and self._previews else None
        for part in self._bar:
            part.setVisible(shown is not None)
        width = len(shown.columns) if shown else 0
        self.caption.setText("PREVIEW" + f" OF {MOST_COLUMNS} OF {width:,} COLUMNS" * (width > MOST_COLUMNS))
        self.unreadable.say(self._reasons * self._wanted)
        if shown and self.unfold.isChecked():
            self.editor.show_table(shown)
        elif "editor" in vars(self):
            self.editor.hide()
        if shown:
            self._title, self.rows.empty = shown.title, "No rows were found."
            lines = zip(shown.lines, shown.rows, strict=False)
            rows = [(str(line), *cells[:MOST_COLUMNS]) for line, cells in lines]
            self.rows.set_rows(rows, ("Line", *shown.columns[:MOST_COLUMNS]))
        else:
            self.rows.empty = NO_FILES if self._wanted else "The next step shows this data."
            self.rows.set_rows((), ())
        self.rows.viewport().update()


def layout_of(mapping: FileMapping) -> FileMapping:
    """The part of a mapping that decides what the preview shows."""
    tables = {
        key: rule.model_dump(include={"skip", "header_line"})
        for key, rule in mapping.tables.items()
        if rule.skip or rule.header_line
    }
    return FileMapping().changed(encoding=mapping.encoding, tables=tables)
