"""Opens a history, even one that a spreadsheet has saved in its own way."""

from pathlib import Path

from oss_desktop.history.files import OtherLayout, read_history
from oss_desktop.sdk import History, Refusal, Signals
lazy from oss_desktop.history.importer import import_files
lazy from oss_desktop.history.mapping import FileMapping
lazy from oss_desktop.history.questions import Question


def open_history(path: Path, signals: Signals, zone: str = "") -> History:
    """Refuses rather than lose a row, or guess which column is which signal."""
    try:
        history = read_history(path, signals)
    except OtherLayout as strict:
        history = _through_importer(path, signals, zone, strict)
    if history and signals.declared and not any(map(signals.find, history.signals)):
        raise Refusal(
            f"{path} has none of this unit's signals, only {', '.join(sorted(history.signals)[:6])}. "
            "Map it with `oss-desktop import --unit`, or choose another unit."
        )
    return history


def _through_importer(path: Path, signals: Signals, zone: str, strict: OtherLayout) -> History:
    try:
        imported = import_files([path], FileMapping(timezone=zone), signals)
    except Question as question:
        raise Refusal(
            f"{question.text} Convert it with `oss-desktop import`, which takes the answer."
        ) from None
    except Refusal:
        raise strict from None
    for finding in imported.report.findings:
        if not finding.harmless:
            raise Refusal(f"{finding}. Correct it, or let `oss-desktop import` leave it out.")
    return imported.history
