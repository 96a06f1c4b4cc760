"""Fields that have no label beside them, named for screen readers."""

from PySide6.QtWidgets import QComboBox, QLineEdit


def choice(name: str, prompt: str = "") -> QComboBox:
    box = QComboBox(placeholderText=prompt)
    box.setAccessibleName(name)
    return box


def line(name: str, prompt: str) -> QLineEdit:
    field = QLineEdit(placeholderText=prompt, maxLength=2000)
    field.setAccessibleName(name)
    return field
