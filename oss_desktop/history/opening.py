"""Opens whatever a user names as a history."""

from pathlib import Path
from zoneinfo import ZoneInfo

from oss_desktop.history.files import read_history
from oss_desktop.sdk import History, Signals


def open_history(path: Path, signals: Signals, zone: ZoneInfo | None = None) -> History:
    return read_history(path, signals)
