"""Runs a plant with no window, printing each change of advice."""

import math
import signal
import threading
import time
from datetime import datetime

from oss_desktop.engine.client import Engine
from oss_desktop.engine.messages import Mode, Notice, Snapshot
from oss_desktop.engine.plant import read_plant
from oss_desktop.engine.site import Site
from oss_desktop.sdk import Refusal
from oss_desktop.sdk.digits import number


def run_headless(site: Site, seconds: float | None = None) -> None:
    """Until the time is up, or an interrupt or a termination signal comes."""
    if not read_plant(site.plant_file).stations:
        raise Refusal(f"{site.plant_file} has no station. Add a [stations.NAME] table with a unit.")
    stopped = threading.Event()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: stopped.set())
    engine, said = Engine(site), dict[str, object]()
    end = math.inf
    try:
        while time.monotonic() < end and not stopped.is_set():
            time.sleep(0.2)
            for event in engine.poll():
                if isinstance(event, Notice):
                    if event.fatal:
                        raise Refusal(event.message)
                    print(event.message, flush=True)
                elif isinstance(event, Snapshot) and said.get(event.station) != _gist(event):
                    said[event.station] = _gist(event)
                    print(_line(event), flush=True)
                    end = end if seconds is None else min(end, time.monotonic() + seconds)
    finally:
        engine.close()


def _gist(snapshot: Snapshot) -> object:
    scene, alarms = snapshot.scene, [(alarm.alarm.name, alarm.state) for alarm in snapshot.alarms]
    action = scene.advice.action and scene.advice.action.name
    return (
        scene.heat.id,
        action,
        bool(scene.advice.abstained),
        snapshot.failure,
        snapshot.problems,
        alarms,
        snapshot.stale,
        snapshot.viewer,
    )


def _line(snapshot: Snapshot) -> str:
    scene = snapshot.scene
    advice, first = scene.advice, scene.advice.predictions[:1]
    parts = [
        f"{datetime.fromtimestamp(scene.now, scene.zone):%Y-%m-%d %H:%M:%S}",
        snapshot.title,
        "" if snapshot.mode is Mode.LIVE else f"[{snapshot.mode}]",
        "[viewer]" if snapshot.viewer else "",
        scene.heat.id,
        str(advice.action or ""),
        *(f"{p.name} {number(p.value)} {p.unit} ({number(p.low)} to {number(p.high)})" for p in first),
        advice.abstained or "",
        *snapshot.problems,
        *(f"ALARM {one.alarm.title}" for one in snapshot.alarms if one.state == "unacknowledged"),
    ]
    return "  ".join(filter(None, parts))
