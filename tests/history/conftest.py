"""Makes plant files and imports them."""

import math
from textwrap import dedent

import pytest

from oss_desktop.history.importer import import_files
from oss_desktop.history.mapping import FileMapping
from oss_desktop.sdk import to_iso


class Exports:
    def __init__(self, folder):
        self.folder = folder

    def write(self, text, name="export.csv", encoding="utf-8"):
        path = self.folder / name
        path.write_bytes(dedent(text).lstrip("\n").encode(encoding))
        return path

    def read(self, text=None, signals=None, suggested=False, **mapping):
        """Imports the text, or else every file written so far."""
        path = self.folder if text is None else self.write(text)
        return import_files([path], FileMapping(**mapping), signals, suggested=suggested)

    @staticmethod
    def usable(imported, signal=None):
        """Sorted (UTC time, heat, signal, value or text), or (time of day, heat, value) of one signal."""
        samples = [s for s in imported.history.samples() if s.usable and (s.text or not math.isnan(s.value))]
        rows = [(to_iso(s.time)[:-6], s.heat, s.signal, s.text or s.value) for s in samples]
        return sorted(rows if signal is None else [(t[11:], h, v) for t, h, n, v in rows if n == signal])

    @staticmethod
    def lines(imported, reason):
        return sorted(n for f in imported.report.findings if reason in f.reason for n in f.lines.tolist())


@pytest.fixture
def exports(tmp_path):
    return Exports(tmp_path)
