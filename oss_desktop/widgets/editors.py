"""An editor for each kind of value in a JSON schema. Pydantic, not the editor, judges the result."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from oss_desktop.sdk import Refusal
from oss_desktop.widgets.controls import Button, Label, column, literal, row, tip
from oss_desktop.widgets.words import read_number

Schema = Mapping[str, Any]
UNSET: Any = sentinel("UNSET")  # left empty: the default applies


@dataclass(frozen=True)
class Editor:
    widget: QWidget
    read: Callable[[], Any]


@dataclass(frozen=True)
class Editors:
    """Makes the editors of one form. `definitions` resolves the schema's references."""

    definitions: Schema
    changed: Callable[[], None]

    def make(self, schema: Schema, value: Any = UNSET) -> Editor:
        schema, optional = self._resolved(schema)
        if value is UNSET:
            value = schema.get("default", UNSET)
        kind = schema.get("type")
        if "enum" in schema or "const" in schema or (kind == "boolean" and optional):
            choices = schema.get("enum") or ([schema["const"]] if "const" in schema else [True, False])
            return self._choice([None] * optional + choices, value)
        if kind == "boolean":
            box = QCheckBox()
            box.setChecked(value is True)
            box.toggled.connect(lambda: self.changed())
            return Editor(box, box.isChecked)
        if kind not in ("object", "array"):
            return self._line(schema, value, optional)
        given = value if isinstance(value, dict | list) else None
        if "properties" in schema:
            editor = self._fields(schema["properties"], given if isinstance(given, dict) else {})
        elif "prefixItems" in schema:
            editor = self._side_by_side(schema["prefixItems"], list(given or ()))
        else:
            editor = self._collection(schema, given or ())
        return self._switched(editor, given is not None) if optional else editor

    def _resolved(self, schema: Schema) -> tuple[Schema, bool]:
        """The schema without its reference and its null choice, and whether it had the latter."""
        choices = [choice for choice in schema.get("anyOf", ()) if choice.get("type") != "null"]
        optional = len(choices) < len(schema.get("anyOf", ()))
        if len(choices) == 1:
            schema = {**choices[0], **schema}
        if "$ref" in schema:
            schema = {**self.definitions[schema["$ref"].rpartition("/")[2]], **schema}
        return schema, optional

    def _choice(self, choices: list[Any], value: Any) -> Editor:
        if value is not UNSET and value not in choices:
            choices.append(value)
        box = QComboBox()
        box.addItems(["" if choice is None else str(choice) for choice in choices])
        box.setCurrentIndex(0 if value is UNSET else choices.index(value))
        box.currentIndexChanged.connect(lambda: self.changed())
        return Editor(box, lambda: choices[box.currentIndex()])

    def _line(self, schema: Schema, value: Any, optional: bool) -> Editor:
        kind = schema.get("type")
        shown = (
            "" if value is UNSET or value is None else value if isinstance(value, str) else json.dumps(value)
        )
        line = QLineEdit(shown.removesuffix(".0") if isinstance(value, float) else shown)
        line.setPlaceholderText("not set" if optional else "")
        if schema.get("format") == "password":
            line.setEchoMode(QLineEdit.EchoMode.Password)
        if kind in ("number", "integer"):
            line.setMaximumWidth(160)
        line.textChanged.connect(lambda: self.changed())

        def read() -> Any:
            text = line.text()
            if not line.isModified() and text == shown and shown:
                return value
            if not text.strip():
                return None if optional else "" if kind == "string" else UNSET
            with suppress(Refusal, ValueError):
                if kind in ("number", "integer"):
                    typed = read_number(text)
                    return int(typed) if kind == "integer" and typed.is_integer() else typed
                if kind is None:
                    return json.loads(text)
            return text

        return Editor(line, read)

    def _fields(self, properties: Schema, values: Mapping[str, Any]) -> Editor:
        widget = QWidget()
        form = QFormLayout(widget)
        form.setContentsMargins(0, 0, 0, 0)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        editors = {}
        for name, schema in properties.items():
            title, value = _title(name, schema), values.get(name, UNSET)
            make = partial(self._named, name, schema, value)
            resolved = self._resolved(schema)[0]
            if resolved.get("type") in ("object", "array") and "prefixItems" not in resolved:
                editors[name] = _section(title, make, value)
                form.addRow(editors[name].widget)
            else:
                editors[name], label = make(), Label(title)
                label.setToolTip(editors[name].widget.toolTip())
                form.addRow(label, editors[name].widget)

        def read() -> dict[str, Any]:
            typed = {name: editor.read() for name, editor in editors.items()}
            return {name: value for name, value in {**values, **typed}.items() if value is not UNSET}

        return Editor(widget, read)

    def _named(self, name: str, schema: Schema, value: Any) -> Editor:
        editor = self.make(schema, value)
        editor.widget.setObjectName(name)
        editor.widget.setAccessibleName(_title(name, schema))
        editor.widget.setToolTip(tip(schema.get("description", "")))
        return editor

    def _side_by_side(self, schemas: list[Schema], values: list[Any]) -> Editor:
        padded = values + [UNSET] * len(schemas)
        editors = [self.make(schema, value) for schema, value in zip(schemas, padded, strict=False)]
        widget = QWidget()
        widget.setLayout(row(*(editor.widget for editor in editors), None))
        return Editor(widget, lambda: [v for editor in editors if (v := editor.read()) is not UNSET])

    def _collection(self, schema: Schema, values: Any) -> Editor:
        """A list, or a table by name, whose entries can be added and removed."""
        named = schema["type"] == "object"
        patterned = next(iter(schema.get("patternProperties", {}).values()), None)
        item = patterned or schema.get("additionalProperties" if named else "items")
        entries: dict[QWidget, tuple[QLineEdit, Editor]] = {}
        widget, rows = QWidget(), column(spacing=4)

        def add(key: str = "", value: Any = UNSET) -> None:
            entry, editor = QWidget(), self.make(item if isinstance(item, dict) else {}, value)
            name = QLineEdit(key, entry, placeholderText="name")
            name.setFixedWidth(140)
            name.setVisible(named)
            name.textChanged.connect(lambda: self.changed())
            drop = Button("Remove", lambda: remove(entry), "quiet")
            line = row(name, editor.widget, drop)
            line.setStretch(1, 1)
            for part in (name, drop):
                line.setAlignment(part, Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft)
            entry.setLayout(line)
            entries[entry] = name, editor
            rows.addWidget(entry)

        def remove(entry: QWidget) -> None:
            del entries[entry]
            entry.hide()
            entry.deleteLater()
            self.changed()

        def read() -> Any:
            pairs = [(name.text().strip(), editor.read()) for name, editor in entries.values()]
            if not named:
                return [value for _, value in pairs if value is not UNSET]
            pairs = [
                (key, None if value is UNSET else value) for key, value in pairs if key or value is not UNSET
            ]
            keys = [key for key, _ in pairs]
            if "" in keys or len(set(keys)) < len(keys):
                raise Refusal(f"{widget.accessibleName()}: give each entry a name of its own.")
            return dict(pairs)

        more = Button("+ Add", add, "quiet")
        more.clicked.connect(lambda: self.changed())
        widget.setLayout(column(rows, row(more, None), spacing=4))
        for key, value in values.items() if isinstance(values, dict) else (("", each) for each in values):
            add(key, value)
        return Editor(widget, read)

    def _switched(self, editor: Editor, on: bool) -> Editor:
        widget, box = QWidget(), QCheckBox("Set")
        box.setChecked(on)
        widget.setLayout(column(box, editor.widget))
        editor.widget.setVisible(on)
        box.toggled.connect(editor.widget.setVisible)
        box.toggled.connect(lambda: self.changed())
        return Editor(widget, lambda: editor.read() if box.isChecked() else None)


def _title(name: str, schema: Schema) -> str:
    """The field's own title, or else its name as a phrase."""
    phrase = name.replace("_", " ")
    title = schema.get("title", phrase.title())
    return phrase[:1].upper() + phrase[1:] if title == phrase.title() else title


def _section(title: str, make: Callable[[], Editor], value: Any) -> Editor:
    """Several values, folded away under their title. Hundreds of editors wait until they are unfolded."""
    section, button = QWidget(), Button(f"▸ {literal(title)}", role="section")
    layout, made = column(button, spacing=2), list[Editor]()

    def unfold(is_open: bool) -> None:
        if not made:
            made.append(make())
            made[0].widget.setContentsMargins(16, 0, 0, 4)
            layout.addWidget(made[0].widget)
        made[0].widget.setVisible(is_open)
        button.setText(f"{'▾' if is_open else '▸'} {literal(title)}")

    section.setLayout(layout)
    button.setCheckable(True)
    button.toggled.connect(unfold)
    if value is UNSET:  # only its editors know its defaults
        unfold(False)
    return Editor(section, lambda: made[0].read() if made else value)
