"""A form built from a pydantic model."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from oss_desktop.sdk import Refusal, validated
from oss_desktop.widgets.controls import Label, column
from oss_desktop.widgets.editors import Editor, Editors


class SettingsForm(QWidget):
    """It says what is wrong as the user types. It does not scroll: put it in `scrolling`."""

    changed = Signal()

    def __init__(self, kind: type[BaseModel], values: Mapping[str, Any] | None = None) -> None:
        super().__init__()
        self.kind = kind
        self.problem = Label(role="problem", wrap=True)
        self._layout = column(self.problem, None)
        self.setLayout(self._layout)
        self._defaults = {
            field.alias or name: to_jsonable_python(
                field.get_default(call_default_factory=True), fallback=str
            )
            for name, field in kind.model_fields.items()
            if not field.is_required()
        }
        self._editor = self._build(values or {})

    def values(self) -> dict[str, Any]:
        """Every field as plain data. Raises `Refusal` unless they are valid."""
        values: dict[str, Any] = self._editor.read()
        validated(self.kind, values, "Settings")
        return values

    def changes(self) -> dict[str, Any]:
        """The valid values that were given or differ from the defaults, as a settings file holds them."""
        return {
            name: value
            for name, value in self.values().items()
            if name in self._given or name not in self._defaults or value != self._defaults[name]
        }

    def _build(self, values: Mapping[str, Any]) -> Editor:
        self._given = set(values)
        schema = self.kind.model_json_schema()
        plain = self._defaults | to_jsonable_python(dict(values), fallback=str)
        editor = Editors(schema.get("$defs", {}), self._check).make(schema, plain)
        self._layout.insertWidget(0, editor.widget)
        self.problem.say("")
        return editor

    def _check(self) -> None:
        try:
            self.values()
            self.problem.say("")
        except Refusal as refusal:
            self.problem.say(str(refusal))
        self.changed.emit()
