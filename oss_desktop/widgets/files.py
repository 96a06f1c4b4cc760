"""Choosing files without blocking the window, and saving what is on screen."""

import math
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QBuffer, QIODevice, QSaveFile, Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from oss_desktop.sdk import Refusal, Table
from oss_desktop.widgets import theme


def ask_to_open(parent: QWidget, title: str, kinds: str, chosen: Callable[[Path], object]) -> QFileDialog:
    """`kinds` is a Qt filter, such as "Models (*.ossmodel)". The dialog is not modal."""
    dialog = _dialog(parent, title, kinds, chosen)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.show()
    return dialog


def ask_to_open_several(
    parent: QWidget, title: str, kinds: str, chosen: Callable[[list[Path]], object]
) -> None:
    dialog = ask_to_open(parent, title, kinds, lambda _: None)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    dialog.filesSelected.connect(lambda names: chosen(list(map(Path, names))))


def ask_to_save(parent: QWidget, title: str, suffix: str, chosen: Callable[[Path], object]) -> QFileDialog:
    """`suffix` has no dot. The dialog is not modal."""
    dialog = _dialog(parent, title, f"{suffix.upper()} (*.{suffix})", chosen)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    dialog.show()
    return dialog


def save_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A missing number stays empty."""
    table = Table("", tuple(columns), tuple(tuple(map(_cell, row)) for row in rows))
    _save(path, table.as_csv().encode("utf-8-sig"))


def save_png(path: Path, widget: QWidget) -> None:
    buffer = QBuffer()
    widget.grab().save(buffer, "PNG")
    _save(path, bytes(buffer.data().data()))


def _cell(value: Any) -> Any:
    return "" if value is None or (isinstance(value, float) and math.isnan(value)) else value


def _save(path: Path, content: bytes) -> None:
    file = QSaveFile(str(path))
    if not (file.open(QIODevice.OpenModeFlag.WriteOnly) and file.write(content) >= 0 and file.commit()):
        raise Refusal(f"Cannot write {path}: {file.errorString()}. Choose another folder.")


def _dialog(parent: QWidget, title: str, kinds: str, chosen: Callable[[Path], object]) -> QFileDialog:
    dialog = QFileDialog(parent, title, "", kinds)
    dialog.setOption(QFileDialog.Option.DontUseNativeDialog)  # native ones are always modal
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    theme.restyle(dialog)
    dialog.fileSelected.connect(lambda name: chosen(Path(name)))
    return dialog
