"""Decides which advice goes into the journal."""

import math
from collections.abc import Mapping, Sequence

from oss_desktop.engine.service import Service
from oss_desktop.sdk import Advice, Heat, Station
from oss_desktop.sdk.plain import to_plain
from oss_desktop.store.records import ADVICE, SETTINGS, Record
from oss_desktop.training.replay import ANSWER_EVERY_S


class Minutes:
    """Advice is written when its heat has news, when its action or refusal changes, and every 15 minutes."""

    def __init__(self, station: str) -> None:
        self._name = station
        self._written: dict[str, tuple[object, ...]] = {}
        self._settings: set[str] = set()

    def of(
        self, service: Service, heats: Sequence[Heat], advice: Mapping[str, Advice], now: float
    ) -> list[Record]:
        records = []
        written: dict[str, tuple[object, ...]] = {}
        for heat in heats:
            running, said = service.running_for(heat), advice[heat.id]
            station = running.station
            gist = (
                heat.log[-1:],
                said.action and said.action.name,
                bool(said.abstained),
                now // ANSWER_EVERY_S,
            )
            written[heat.id] = (id(station), *gist)
            if written[heat.id] != self._written.get(heat.id):
                records += self._records(station, heat, said, now, shadow=False, after=running.after)
                if shadow := service.shadow:
                    records += self._shadowed(shadow, heat, now)
        self._written = written
        return records

    def _shadowed(self, shadow: Station, heat: Heat, now: float) -> list[Record]:
        try:
            said = shadow.advise(heat.id, now)
        except Exception as error:  # a candidate must never cost the operator their advice
            said = Advice(abstained=f"The shadow model failed: {error!r}")
        return self._records(shadow, heat, said, now, shadow=True)

    def _records(
        self, station: Station, heat: Heat, said: Advice, now: float, shadow: bool, after: float = -math.inf
    ) -> list[Record]:
        records, settings = [], station.settings_hash
        if settings not in self._settings:
            self._settings.add(settings)
            values = {
                "values": to_plain(station.settings),
                "signals": to_plain(station.unit.signals.declared),
            }
            records.append(Record(self._name, SETTINGS, now, {"hash": settings, **values}))
        if station.model:
            body = said.as_json() | {"model": station.model.id, "settings": settings, "shadow": shadow}
            if math.isfinite(after):
                body["learned_after"] = after
            records.append(Record(self._name, ADVICE, now, body, heat.id))
        return records
