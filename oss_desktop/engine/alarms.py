"""A station's alarms, after ISA-18.2."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from oss_desktop.engine.messages import AlarmState
from oss_desktop.sdk import DAY_S, Alarm, Refusal
from oss_desktop.store.records import ALARM, Record

LINK_LOST = Alarm(
    "link lost",
    "No data from the plant",
    "Work from the plant's own screens, and call support.",
    "high",
    0,
    5,
)
NO_ADVICE = Alarm(
    "plugin failed",
    "The station has failed",
    "Work without its advice, and call an engineer.",
    "medium",
    0,
    5,
)
NO_JOURNAL = Alarm(
    "journal failed", "The journal is not being kept", "Call support; advice goes on.", "low", 0, 30
)
LONGEST_SHELF_S = DAY_S


class Alarms:
    """Each change of state is added to `changes`, for the journal."""

    def __init__(self, station: str, declared: Iterable[Alarm]) -> None:
        self._station = station
        self._alarms = {alarm.name: alarm for alarm in (*declared, LINK_LOST, NO_ADVICE, NO_JOURNAL)}
        self._states: dict[str, AlarmState] = {}
        self._over_since: dict[str, float] = {}
        self.changes: list[Record] = []

    @property
    def states(self) -> tuple[AlarmState, ...]:
        return tuple(self._states.values())

    def jump(self) -> None:
        """After a seek, how long a condition has held is not known, so what holds shows without its delay."""
        self._states, self._over_since = {}, dict.fromkeys(self._alarms, -math.inf)

    def restore(self, records: Iterable[Record]) -> None:
        """Take on the states that the journal ends with."""
        latest = {record.body["name"]: record for record in records}
        self._states = {
            name: AlarmState(
                self._alarms[name], r.body["state"], r.body["since"], r.heat, r.body["shelved_until"]
            )
            for name, r in latest.items()
            if name in self._alarms and r.body["state"] != "normal"
        }

    def update(self, now: float, margins: Mapping[str, tuple[float, str]], blind: bool) -> None:
        """`margins` has each alarm's worst margin and heat. While `blind`, one without stays as it is."""
        for name, alarm in self._alarms.items():
            state = self._states.get(name)
            if state and state.shelved_until is not None:
                if now < state.shelved_until:
                    continue
                self._set(name, state := None, now)
            if blind and name not in margins:
                continue
            margin, heat = margins.get(name, (-alarm.deadband - 1, ""))
            if margin <= 0:
                self._over_since.pop(name, None)
            active = state is not None and state.state != "returned"
            if margin > 0 and now - self._over_since.setdefault(name, now) >= alarm.on_delay_s:
                if state is None or not active or (state.state == "acknowledged" and heat != state.heat):
                    self._set(name, AlarmState(alarm, "unacknowledged", now, heat), now)
            elif state and active and margin < -alarm.deadband:
                self._set(
                    name, replace(state, state="returned") if state.state == "unacknowledged" else None, now
                )

    def check(self, order: Mapping[str, Any]) -> Alarm:
        """The alarm of an order: its `alarm`, and `seconds` to shelve it for, or None to acknowledge."""
        if order["alarm"] not in self._states:
            raise Refusal("That alarm is no longer shown.")
        if not 0 <= (order["seconds"] or 0) <= LONGEST_SHELF_S:
            raise Refusal("An alarm can be shelved for at most 24 hours.")
        return self._alarms[order["alarm"]]

    def obey(self, order: Mapping[str, Any], now: float, who: str, shift: str) -> None:
        name, seconds = order["alarm"], order["seconds"]
        state = self._states.get(name)
        if state is None:
            return
        if seconds is not None:
            self._set(name, replace(state, state="shelved", shelved_until=now + seconds), now, who, shift)
        elif state.state in ("unacknowledged", "returned"):
            acknowledged = None if state.state == "returned" else replace(state, state="acknowledged")
            self._set(name, acknowledged, now, who, shift)

    def _set(self, name: str, state: AlarmState | None, now: float, who: str = "", shift: str = "") -> None:
        shown = state or self._states.pop(name)
        if state:
            self._states[name] = state
        body = {
            "name": name,
            "title": shown.alarm.title,
            "since": shown.since,
            "shelved_until": shown.shelved_until,
        }
        body["state"] = state.state if state else "normal"
        self.changes.append(Record(self._station, ALARM, now, body, shown.heat, who, shift))
