"""Edits one OPC UA source: its connection, the trust in its certificate, and its tags."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any, cast

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QLineEdit, QSplitter, QTabWidget, QWidget

from oss_desktop.sdk import Refusal, Unit, validated
from oss_desktop.shell.background import Background
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.setup.browser import Browser
from oss_desktop.shell.setup.mapper import Mapper
from oss_desktop.sources.opcua.certificates import TrustList, Untrusted
from oss_desktop.sources.opcua.connecting import Target
from oss_desktop.sources.opcua.inspector import Inspector, Present
from oss_desktop.sources.opcua.options import Access, OpcUaOptions, ServerOptions, TagTable
from oss_desktop.sources.opcua.passwords import store_password
from oss_desktop.widgets import Button, Label, Panel, SettingsForm, column, row, scrolling

REFRESH_MS = 1_000
SECURITY = {
    "encrypt": "signed and encrypted",
    "sign": "signed but NOT encrypted",
    "none": "NOT signed or encrypted",
}
FIRST_CONTACT = (
    "This is the first contact with {}. Trust it only if the server itself shows this fingerprint."
)
CHANGED = (
    "The certificate of {} has CHANGED. Unless it was renewed, something else may be answering at this "
    "address. Trust it only if the server itself shows this fingerprint."
)


class ServerEditor(QWidget):
    """It holds a session of its own while it is on screen, and never writes to the server."""

    changed = Signal()

    def __init__(self, desk: Desk, unit: Unit, options: Mapping[str, Any]) -> None:
        super().__init__()
        self._desk, self._given = desk, options
        self._inspector: Inspector | None = None
        self._untrusted: Untrusted | None = None
        self._reading, self._storing = Background(self), Background(self)
        self._timer = QTimer(self, interval=REFRESH_MS)
        self._timer.timeout.connect(self._refresh)
        self._read_tags = validated(
            TagTable, {"tags": options.get("tags", {})}, str(desk.site.plant_file)
        ).tags
        self.form = SettingsForm(ServerOptions, _without_secrets(options))
        self._address = cast(QLineEdit, self.form.findChild(QLineEdit, "url"))
        self._address.setPlaceholderText("opc.tcp://host:4840")
        self.browser = Browser()
        self.mapper = Mapper(unit, self._read_tags, desk.plant.timezone, lambda: self.browser.node)
        self.browser.picked.connect(self.mapper.map_to)
        self.form.changed.connect(self.changed)
        self.mapper.changed.connect(self.changed)
        self.status = Label("Give the server's address, then test the connection.", "muted", wrap=True)
        self.password = QLineEdit(
            echoMode=QLineEdit.EchoMode.Password, placeholderText="kept only in the keyring"
        )
        self.password.setAccessibleName("Password")
        self.tabs = QTabWidget()
        self.tabs.addTab(self._connection_tab(), "Connection")
        self.tabs.addTab(self._tags_tab(), "Tags")
        self.tabs.setCurrentIndex(1 if "url" in options else 0)
        top = row(Button("Test connection", self.test), self.status)
        top.setStretch(1, 1)
        self.setLayout(column(top, self._trust_prompt(), self.tabs))

    def _connection_tab(self) -> QWidget:
        store = row(Label("User's password"), self.password, Button("Store in keyring", self.store_password))
        tab = QWidget()
        tab.setLayout(column(scrolling(column(self.form, margin=4)), store, margin=4))
        return tab

    def _tags_tab(self) -> QWidget:
        left, splitter = QWidget(), QSplitter()
        hint = Label("Choose a signal on the right, then double-click its variable here.", "muted", wrap=True)
        left.setLayout(column(self.browser, hint))
        splitter.addWidget(left)
        splitter.addWidget(self.mapper)
        splitter.setSizes([320, 620])
        splitter.setChildrenCollapsible(False)
        return splitter

    def _trust_prompt(self) -> QWidget:
        self._question, self.certificate = Label(role="warning", wrap=True), Label(wrap=True)
        self.certificate.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        answers = row(
            Button("Trust this server", self.trust), Button("Not now", lambda: self.prompt.hide()), None
        )
        self.prompt = Panel("Server certificate", self._question, self.certificate, answers)
        self.prompt.hide()
        return self.prompt

    def options(self) -> dict[str, Any]:
        """Raises `Refusal` unless they are valid."""
        untouched = self.mapper.tags == self._read_tags
        options = self.form.changes() | {
            "tags": self._given.get("tags", {}) if untouched else self.mapper.written()
        }
        validated(OpcUaOptions, options, "The OPC UA source")
        return options

    def test(self) -> None:
        """Connect with what the form holds now."""
        self.disconnect_server()
        try:
            access = self._access()
        except Refusal as refusal:
            self.status.say(str(refusal), "problem")
            return
        site = self._desk.site
        self._inspector = Inspector(
            Target(access, site.home, site.plant_file.parent, self.password.text() or None)
        )
        self.destroyed.connect(self._inspector.close)
        self.status.say(f"Connecting to {access.url}…", "muted")
        self._refresh()

    def trust(self) -> None:
        """It is the certificate that was shown which is trusted, whatever the server has by now."""
        self._desk.plant.require_engineer("trust a server")
        if self._untrusted:
            TrustList(self._desk.site.home).trust(self._untrusted.url, self._untrusted.certificate)
        self.test()

    def store_password(self) -> None:
        self._desk.plant.require_engineer("change a password")
        access = self._access()
        if not (access.user and self.password.text()):
            self.status.say("Give a user and a password first.", "problem")
            return
        store = partial(store_password, access, self.password.text())
        self._storing.run(
            store, lambda _: self._stored(), lambda problem: self.status.say(problem, "problem")
        )

    def disconnect_server(self) -> None:
        self._timer.stop()
        self._reading.cancel()
        self.prompt.hide()
        self.browser.browse(None)
        self.mapper.show_values({})
        if self._inspector:
            self._inspector.close()
            self._inspector = None

    def showEvent(self, event: Any) -> None:
        if self._inspector is None and self._address.text():
            self.test()

    def hideEvent(self, event: Any) -> None:
        self.disconnect_server()

    def _access(self) -> Access:
        return validated(ServerOptions, self.form.values(), "The connection")

    def _stored(self) -> None:
        self.password.clear()
        self._desk.notify("The password is in this account's keyring.")
        self.test()

    def _refresh(self) -> None:
        if self._inspector and not self._reading.running:
            nodes = list(dict.fromkeys([*self.mapper.nodes, *self.browser.visible_nodes()]))
            self._reading.run(partial(_look, self._inspector, nodes), self._show, self._fail)

    def _show(self, values: Mapping[str, Present] | Untrusted) -> None:
        if isinstance(values, Untrusted):
            self._fail("Not connected: the server's certificate is not trusted.")
            self._untrusted = values
            self._question.setText((CHANGED if values.changed else FIRST_CONTACT).format(values.url))
            self.certificate.setText(values.certificate.describe())
            self.prompt.show()
        elif self._inspector:
            if not self._timer.isActive():
                self._timer.start()
                self.browser.browse(self._inspector)
            self.browser.show_values(values)
            self.mapper.show_values(values)
            access, mapped, faults = self._inspector.target.access, len(self.mapper.tags), self.mapper.faults
            tags = f"{mapped - faults} of {mapped} tags are good." if mapped else "Now map the tags."
            role = "warning" if faults or access.security != "encrypt" else "muted"
            self.status.say(f"Connected to {access.url}, {SECURITY[access.security]}. {tags}", role)

    def _fail(self, problem: str) -> None:
        self.disconnect_server()
        self.status.say(problem, "problem")


def _without_secrets(options: Mapping[str, Any]) -> dict[str, Any]:
    """The form's values. A password that was written into the plant file is neither shown nor saved."""
    shown = {key: value for key, value in options.items() if key not in ("tags", "password")}
    return shown | ({"url": re.sub(r"(?<=//).*@", "", str(shown["url"]))} if "url" in shown else {})


def _look(inspector: Inspector, nodes: list[str]) -> Mapping[str, Present] | Untrusted:
    try:
        return inspector.values(nodes)
    except Untrusted as untrusted:
        return untrusted
