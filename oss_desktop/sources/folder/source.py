"""Watches a folder, and reads each file once it has stopped changing."""

import fnmatch
import logging
import math
import os
import threading
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from oss_desktop.history.importer import import_files, is_table
from oss_desktop.history.mapping import FileMapping, read_mapping
from oss_desktop.history.questions import Question
from oss_desktop.history.report import Fate
from oss_desktop.sdk import HOUR_S, Connection, Health, History, Refusal, Sample
from oss_desktop.sources.folder.options import FolderOptions
from oss_desktop.sources.folder.results import REMEMBERED_S, Results

POLL_S = 0.5
UNFINISHED_LINE = 5  # times the settling time, for a text file that stops within a line
BINARY = (".parquet", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
LARGEST_BYTES = 20_000_000
MOST_WAITING = 1_000
RETRY_S = 30.0

log = logging.getLogger(__name__)


class Stamp(NamedTuple):
    modified: float
    size: int


class FolderSource:
    """It polls, since change notifications are not reliable on network shares. It never alters a file."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._options: FolderOptions = connection.options
        self._folder = connection.base / self._options.path
        self._results = Results(connection.recent.rows.samples(), time.time())
        self._batches: deque[History] = deque()
        self._read: dict[Path, Stamp] | None = None
        self._settling: dict[Path, tuple[Stamp, float]] = {}
        self._faults: dict[Path, tuple[float, str]] = {}
        self._health = Health(True)
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._watch, name=f"folder {connection.station}", daemon=True)
        self._thread.start()

    def drain(self) -> History:
        """One file at a time, so that a correction becomes known later than what it corrects."""
        return self._batches.popleft() if self._batches else History()

    def health(self) -> Health:
        return self._health

    def close(self) -> None:
        self._closing.set()
        self._thread.join(1.0)

    def _watch(self) -> None:
        tidied = time.time()
        while not self._closing.is_set():
            began = time.thread_time()
            try:
                self._scan()
                faults = [fault for _, fault in self._faults.values()]
                more = f" {len(faults) - 1} more files have faults." if len(faults) > 1 else ""
                self._health = Health(True, "".join(faults[-1:]) + more)
            except Refusal as refusal:
                self._health = Health(False, str(refusal))
            except OSError as error:
                self._health = Health(
                    False, f"Cannot read {self._folder}: {error.strerror}. Check the folder."
                )
            except Exception as error:  # the watch must never end unnoticed
                self._health = Health(False, _explained(self._folder, error))
            if time.time() - tidied > HOUR_S:
                tidied = time.time()
                self._results.forget(tidied - REMEMBERED_S)
            self._closing.wait(min(max(POLL_S, 10 * (time.thread_time() - began)), 10 * POLL_S))

    def _scan(self) -> None:
        files, mapping, now = self._listing(), self._mapping(), time.monotonic()
        if self._read is None:  # what is older cannot be checked against the journal, and its heats are over
            self._read = {p: s for p, s in files.items() if s.modified < time.time() - REMEMBERED_S}
        self._faults = {path: fault for path, fault in self._faults.items() if path in files}
        again = {path for path, (retry, _) in self._faults.items() if now > retry}
        self._read = {
            path: stamp for path, stamp in self._read.items() if path in files and path not in again
        }
        unread = {path: stamp for path, stamp in files.items() if self._read.get(path) != stamp}
        self._settling = {
            path: self._settling[path] if self._settling.get(path, (None,))[0] == stamp else (stamp, now)
            for path, stamp in unread.items()
        }
        for path in sorted(unread, key=lambda path: (unread[path].modified, path)):
            if len(self._batches) >= MOST_WAITING or self._closing.is_set():
                return
            if self._has_settled(path, now - self._settling[path][1]) and self._take(
                path, unread[path], mapping
            ):
                self._read[path] = unread[path]

    def _listing(self) -> dict[Path, Stamp]:
        files = {}
        with os.scandir(self._folder) as entries:
            for entry in entries:
                path = Path(entry.path)
                if is_table(path) and fnmatch.fnmatch(
                    entry.name.casefold(), self._options.pattern.casefold()
                ):
                    with suppress(FileNotFoundError):
                        if entry.is_file() and (status := entry.stat()).st_size:
                            files[path] = Stamp(status.st_mtime, status.st_size)
        return files

    def _mapping(self) -> FileMapping:
        file = self._options.mapping
        mapping = read_mapping(self._connection.base / file) if file else FileMapping()
        return mapping if mapping.timezone else mapping.changed(timezone=str(self._connection.zone))

    def _has_settled(self, path: Path, still_s: float) -> bool:
        settle_s = self._options.settle_s
        if still_s < settle_s:
            return False
        if still_s >= UNFINISHED_LINE * settle_s or path.suffix.lower() in BINARY:
            return True
        with suppress(OSError), path.open("rb") as file:
            file.seek(-2, os.SEEK_END)
            return file.read().rstrip(b"\0").endswith((b"\n", b"\r"))
        return False

    def _take(self, path: Path, stamp: Stamp, mapping: FileMapping) -> bool:
        """False if the file changed while it was read. One with a fault is tried again now and then."""
        self._faults.pop(path, None)
        try:
            if stamp.size > LARGEST_BYTES:
                raise Refusal(
                    f"{path.name} is over {LARGEST_BYTES // 10**6} MB. Use `oss-desktop import` for it."
                )
            samples = self._samples(path, mapping)
            if path.stat().st_size != stamp.size:
                return False
            if news := self._results.news(path, samples, time.time()):
                self._batches.append(History.of(news))
        except Exception as error:  # no file may stop those that come after it
            self._faults[path] = time.monotonic() + RETRY_S, _explained(path, error)
        return True

    def _samples(self, path: Path, mapping: FileMapping) -> list[Sample]:
        signals = self._connection.signals
        imported = import_files([path], mapping, signals)
        history = imported.history
        samples = [sample for sample in history.samples() if signals.find(sample.signal)]
        if not samples:
            names = ", ".join(sorted(history.signals)[:6])
            raise Refusal(
                f"{path.name} has no signal of this unit, only {names}. Give the source a mapping file."
            )
        placed = [sample for sample in samples if sample.heat or signals.is_plantwide(sample.signal)]
        if len(placed) < len(samples):
            fault = f"{path.name} has results without a heat, which were left out. Add their heats."
            self._faults[path] = math.inf, fault
        for finding in imported.report.findings:
            if finding.fate is Fate.DROPPED and not finding.harmless:
                self._faults[path] = math.inf, f"{finding}. Correct the file."
        return placed


def _explained(path: Path, error: Exception) -> str:
    if isinstance(error, Question):
        choices = " or ".join(f'"{choice.value}"' for choice in error.choices)
        return f"{error.text} Set {error.key} = {choices} in the source's mapping file."
    if isinstance(error, Refusal):
        return str(error)
    log.warning("Cannot read %s", path, exc_info=error)
    return f"Cannot read {path.name} ({type(error).__name__}). Check the file, or export it again."
