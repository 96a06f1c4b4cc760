"""The window that stands in for a plant that cannot be opened."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from oss_desktop.engine.plant import read_plant
from oss_desktop.engine.site import Site
from oss_desktop.sdk import Refusal
from oss_desktop.widgets import Button, Label, Panel, ask_to_open, column, row, theme

MEANWHILE = "No advice is being given. Use the plant's own screens, and give an engineer the text below."


class NoPlant(QDialog):
    """`chosen` is the plant to open instead: one whose file has been read, or the demo."""

    def __init__(self, site: Site, cause: str) -> None:
        super().__init__()
        self.chosen: Site | None = None
        self.cause = Label(cause, "problem", wrap=True)
        self.cause.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.again = Button("Try again", lambda: self.choose(site), "primary")
        self.demo = Button("Look at the demo plant", lambda: self.choose(Site.demo()))
        self.moved = Button("Find the moved file…", partial(self._ask, site.moved_to))
        other = Button("Open another plant…", partial(self._ask, Site.find))
        self.setLayout(
            column(
                Label(f"{theme.SHAPES['high']} The plant could not be opened", "title"),
                Label(MEANWHILE, wrap=True),
                Panel("", self.cause),
                None,
                row(self.again, self.moved, other, self.demo, None, Button("Quit", self.reject)),
                spacing=12,
                margin=20,
            )
        )
        self.moved.setHidden(site.plant_file.exists())
        self.setWindowTitle("OSS Desktop")
        self.resize(780, 240)

    def choose(self, site: Site) -> None:
        try:
            read_plant(site.plant_file)
        except Refusal as refusal:
            self.cause.setText(str(refusal))
        else:
            self.chosen = site
            self.accept()

    def _ask(self, site_of: Callable[[Path], Site]) -> None:
        ask_to_open(self, "Open a plant file", "Plant files (*.toml)", lambda at: self.choose(site_of(at)))
