"""Rotating log files, one for each kind of process."""

import logging
import re
from logging.handlers import RotatingFileHandler
from pathlib import Path

LARGEST_BYTES = 2_000_000
FILES_KEPT = 5
SECRET = re.compile(r"(?<=://)([^\s:/@]*:)\S*(?=@)|(password\s*=\s*)\S+", re.IGNORECASE)


def without_secrets(text: str) -> str:
    """The text with any password in a URL or an assignment masked."""
    return SECRET.sub(lambda found: f"{found[1] or found[2]}***", text)


class _Masking(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return without_secrets(super().format(record))


def log_to_file(home: Path, process: str) -> Path:
    """Send this process's log to its file in the home folder, in place of any earlier one."""
    path = home / "logs" / f"{process}.log"
    root = logging.getLogger()
    for earlier in [h for h in root.handlers if isinstance(h, RotatingFileHandler)]:
        root.removeHandler(earlier)
        earlier.close()
    logging.raiseExceptions = False  # a full disk is reported once, by the journal
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError:
        root.addHandler(logging.NullHandler())
        return path
    handler = RotatingFileHandler(path, "a", LARGEST_BYTES, FILES_KEPT - 1, "utf-8", delay=True)
    handler.setFormatter(_Masking("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    root.addHandler(handler)
    logging.getLogger("oss_desktop").setLevel(logging.INFO)
    return path
