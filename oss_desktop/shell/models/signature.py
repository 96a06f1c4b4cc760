"""Asks who answers for a change of model, and has them confirm a doubtful approval."""

import getpass

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from oss_desktop.sdk import Model, Refusal
from oss_desktop.shell.desk import Desk
from oss_desktop.widgets import Label, column, row, theme

TWIN_TRAINED = "It was trained on a twin, not on this plant's data."
NAMES_KEPT = 8


class Signature(QWidget):
    """The name starts empty, since a control room's PC is shared. Earlier names are on offer."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.name = QComboBox(editable=True, minimumContentsLength=20)
        self.name.setAccessibleName("Your name")
        self.name.addItems(list(dict.fromkeys([*self._earlier(), getpass.getuser()])))
        self.name.setCurrentIndex(-1)
        self.doubts, self.anyway = Label(role="warning", wrap=True), QCheckBox("Approve it all the same")
        self.line = row(Label("Your name"), self.name, self.anyway)
        self.line.addStretch()
        self.setLayout(column(self.doubts, self.line))
        self.doubt(None)

    def doubt(self, model: Model | None, reason: str = "") -> None:
        """Show what speaks against approving this model."""
        reasons = [text for text in (reason, TWIN_TRAINED if model and model.simulated else "") if text]
        self.doubts.say(" ".join([theme.SHAPES["medium"], *reasons]) if reasons else "")
        self.anyway.setVisible(bool(reasons))
        self.anyway.setChecked(False)

    def signed(self, approving: bool = False) -> str:
        name = " ".join(self.name.currentText().split())
        if not name:
            raise Refusal("A change of model needs the name of the person who makes it. Give your name.")
        if approving and self.doubts.text() and not self.anyway.isChecked():
            raise Refusal(
                f"{self.doubts.text()[2:]} Tick “{self.anyway.text()}”, or run it as the shadow first."
            )
        names = list(dict.fromkeys([name, *self._earlier()]))[:NAMES_KEPT]
        self._desk.remembered.setValue("approvers", "\n".join(names))
        return name

    def _earlier(self) -> list[str]:
        return str(self._desk.remembered.value("approvers") or "").splitlines()
