"""Starts the installed product: as the `oss-desktop` command, or with `--from-menu` from a shortcut."""

import os
import sys

lazy from PySide6.QtCore import Qt
lazy from PySide6.QtWidgets import QApplication, QMessageBox

from oss_desktop.cli import main

for stream in ("stdout", "stderr"):  # pythonw.exe has neither, and nor have its child processes
    if getattr(sys, stream) is None:
        setattr(sys, stream, os.fdopen(os.open(os.devnull, os.O_WRONLY), "w", encoding="utf-8"))


def show_why_it_stopped(message: str) -> None:
    _app = QApplication.instance() or QApplication(["oss-desktop"])
    box = QMessageBox(QMessageBox.Icon.Critical, "OSS Desktop cannot start", message)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.exec()


def start_from_menu() -> None:
    """There is no terminal to print a refusal in."""
    try:
        main()
    except SystemExit as stop:
        if isinstance(stop.code, str):
            show_why_it_stopped(stop.code)
        raise


if __name__ == "__main__":
    if "--from-menu" in sys.argv:
        sys.argv.remove("--from-menu")
        start_from_menu()
    else:
        main()
