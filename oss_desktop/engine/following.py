"""A viewer's feed: the journal, as another process writes it."""

import time
from collections.abc import Sequence

from oss_desktop.engine.feed import Place
from oss_desktop.engine.past import JournalPast, Past
from oss_desktop.sdk import History, Sample
from oss_desktop.store import blocks
from oss_desktop.store.connection import StoreError
from oss_desktop.store.keeper import Beat, Keeper
from oss_desktop.store.records import ALARM, POSTED, SAMPLES, Record

SILENT_RUNNER_S = 4.0
ALARM_RECORDS = 200


class Following:
    journalling = False

    def __init__(self, place: Place, keeper: Keeper) -> None:
        self._name, self._keeper, self._post = place.name, keeper, keeper.posts[place.name]
        self._journal = keeper.open_store().journal
        self.past: Past = JournalPast(self._journal, place.name, place.plugin_version, saves=False)
        self.delivered = self._journal.end(place.name)
        self.now = max(self.delivered, 0.0) or time.time()
        self.alarm_changes: list[Record] = []
        self._followed: Beat | None = None
        self._failed = False

    @property
    def stale(self) -> bool:
        silent = time.monotonic() - self._post.heard_at > SILENT_RUNNER_S
        running = self._post.beat is not None and self._post.beat.taking_in
        return silent or not running or self._failed or not self._keeper.in_touch

    @property
    def problems(self) -> Sequence[str]:
        if not self._keeper.in_touch:
            return ()
        if self.stale or self._post.beat is None:
            return ["This station's runner is silent or has failed. Check its PC, or start a standby."]
        return self._post.beat.problems

    def take(self) -> History:
        beat = self._post.beat
        if beat is None or beat is self._followed or not self._keeper.in_touch:
            return History()
        seen = self._followed.latest if self._followed else {}
        news = {kind for kind, key in beat.latest.items() if key != seen.get(kind)}
        try:
            if ALARM in news:
                self.alarm_changes = self._journal.records(self._name, ALARM, latest=ALARM_RECORDS)
            batch = self._journal.history(self._name, self.delivered) if SAMPLES in news else History()
        except StoreError:
            self._failed = True
            return History()
        self._followed, self._failed = beat, False
        self.delivered = max(self.delivered, batch.end)
        self.now = max(beat.now, self.delivered)
        return batch

    def post(self, samples: Sequence[Sample], records: Sequence[Record]) -> None:
        sent = (
            [Record(self._name, POSTED, self.now, data=blocks.encode([History.of(samples)]))]
            if samples
            else []
        )
        self._journal.append([*sent, *records])

    def close(self) -> None:
        pass
