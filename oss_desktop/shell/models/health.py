"""How the model in service and the shadow are doing on recent heats."""

import time
from functools import partial

from PySide6.QtWidgets import QWidget

from oss_desktop.sdk import Model
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.job import Job, JobBar
from oss_desktop.shell.models.gallery import Gallery, from_zero
from oss_desktop.shell.models.recent import IN_SERVICE, scored
from oss_desktop.shell.models.shelf import Place, Shelf
from oss_desktop.training.drift import Running
from oss_desktop.widgets import Button, Label, column, row, scrolling, theme

FRESH_S = 600
REMEDY = "Check the instruments, then train a new model on recent data."


class Health(QWidget):
    """`notice` is for the page to place where it is always seen."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self.job = desk, Job(self)
        self._subject: tuple[Place, dict[str, Model]] | None = None
        self._checked: object = None
        self._checked_at = 0.0
        self.notice, self.remarks = Label(role="warning", wrap=True), Label(wrap=True)
        self.figures, self.again = Gallery(), Button("Check again", self.check)
        said = scrolling(column(self.remarks, None))
        said.setFixedHeight(56)
        self.setLayout(layout := column(row(said, self.again), JobBar(self.job), self.figures, spacing=2))
        layout.setContentsMargins(0, 8, 0, 0)
        layout.setStretch(2, 1)
        self.job.busy.connect(self.again.setHidden)
        self.job.cancelled.connect(lambda: self.remarks.setText("The check was cancelled."))

    def follow(self, place: Place, shelf: Shelf) -> None:
        """Check these models, unless that was done a moment ago."""
        roles = {IN_SERVICE: shelf.serving, "in shadow": shelf.listing.shadow}
        models = {role: shelf.models[one] for role, one in roles.items() if one and one in shelf.models}
        self._subject = place, models
        if self._checked != (place, roles) or time.monotonic() > self._checked_at + FRESH_S:
            self._checked = place, roles
            self.check()

    def clear(self) -> None:
        self.job.close()
        self._checked = self._subject = None
        self._say("")

    def check(self) -> None:
        self._checked_at = time.monotonic()
        if not self._subject or not self._subject[1]:
            self.job.close()
            self._say("Once a model is in service or in shadow, its error on recent heats shows here.")
            return
        place, models = self._subject
        self._say("Replaying the journal's recent heats…")
        self.job.run(partial(scored, place, self._desk.unloaded, models), self._show, self._say)

    def _say(self, text: str) -> None:
        self.notice.say("")
        self.remarks.setText(text)
        self.figures.show_pages([])

    def _show(self, found: Running) -> None:
        self.job.close()  # an operator may leave this page open all day
        if found.notices:
            more = " More signs are listed below." * (len(found.notices) > 1)
            self.notice.say(f"{theme.SHAPES['medium']} {found.notices[0]}{more} {REMEDY}")
        self.remarks.setText("\n".join([*found.notices[1:], *found.remarks]))
        pages = [(f"Running {name}", plots) for name, plots in found.plots.items()]
        self.figures.show_pages([*pages, ("Scores", [found.table])], from_zero)
