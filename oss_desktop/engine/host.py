"""The engine process: starts the stations, hands them commands, and replaces one that hangs."""

import ctypes
import logging
import sys
import threading
import time
import traceback
from multiprocessing.connection import Connection

from oss_desktop import store
from oss_desktop.engine import messages as m
from oss_desktop.engine.busy import Board
from oss_desktop.engine.feed import Place
from oss_desktop.engine.housekeeping import keep_house
from oss_desktop.engine.imports import import_in_turn
from oss_desktop.engine.outbox import Outbox
from oss_desktop.engine.plant import Plant, SourceEntry, StationEntry, read_plant
from oss_desktop.engine.plugins import Plugins, describe
from oss_desktop.engine.site import Site
from oss_desktop.engine.stand_in import stand_in
from oss_desktop.engine.worker import Order, Worker
from oss_desktop.sdk import Refusal
from oss_desktop.store.keeper import Keeper

MOST_REPLAYS = 8
RETRY_S = 5.0
COLD_PATIENCE = 4  # until its first advice, a plugin may be importing large libraries from a cold disk
HUNG = "The plugin stopped answering and was shut out. Tell your integrator; a restart tries it again."

log = logging.getLogger(__name__)


class Host:
    """`frozen` names the stations and plugins that froze an earlier engine."""

    def __init__(
        self, site: Site, pipe: Connection, board: Board, frozen: frozenset[str], hang_s: float
    ) -> None:
        self._site, self._pipe, self._board, self._frozen, self._hang_s = site, pipe, board, frozen, hang_s
        self._send = Outbox(pipe).send
        self._workers: dict[str, Worker] = {}
        self._keeper: Keeper | None = None
        self._watch = m.Watch("")
        self._stopped = threading.Event()
        self._trouble = ""
        try:
            self._plant = read_plant(site.plant_file)
        except Refusal as refusal:
            self._plant = Plant()
            self._send(m.Notice(str(refusal), fatal=True))
        self._plugins = Plugins.load(self._plant.disabled_plugins, hang_s, board, frozen)
        self._send(m.PluginsLoaded(tuple(self._plugins.states)))

    def run(self) -> None:
        """Until the window says stop or goes away."""
        import_in_turn()
        tried_at = -RETRY_S
        try:
            while True:
                if self._keeper is None and self._plant.stations and time.monotonic() - tried_at >= RETRY_S:
                    tried_at = time.monotonic()
                    self._start_plant()
                if self._pipe.poll(0.5):
                    if (order := self._pipe.recv()) is None:
                        return
                    self._dispatch(Order(*order))
                self._replace_hung()
        except EOFError, OSError:
            log.info("the window has gone")
        finally:
            self._stop()

    def _start_plant(self) -> None:
        plant, site = self._plant, self._site
        try:
            self._keeper = Keeper(plant.database, site.home, list(plant.stations), plant.may_run_here)
        except (Refusal, OSError) as error:
            if self._trouble != (trouble := f"No station can run. {describe(error)}."):
                self._trouble = trouble
                self._send(m.Notice(trouble, fatal=True))
            return
        site.label_home()
        for name, entry in plant.stations.items():
            self._start(name, entry, HUNG if f"station {name}" in self._frozen else None)
        chores = (plant, site, self._keeper, self._send, self._stopped)
        threading.Thread(target=keep_house, args=chores, name="housekeeping", daemon=True).start()

    def _start(
        self, name: str, entry: StationEntry, quarantine: str | None, opening: Order | None = None
    ) -> Worker:
        keeper = self._keeper if name in self._plant.stations else None
        try:
            unit = self._plugins.unit(entry.unit)
        except Refusal as refusal:
            unit, quarantine = None, str(refusal)
        if quarantine or unit is None:
            unit, entry = stand_in(name, entry.unit, unit, keeper), entry.model_copy(update={"settings": {}})
        place = Place(name, entry, unit, self._plant, self._site, self._plugins, keeper, threading.Event())
        worker = Worker(place, self._send, self._board.slot(f"station {name}"), quarantine, opening)
        worker.attention.watch = self._watch if self._watch.station == name else None
        self._workers[name] = worker
        worker.start()
        return worker

    def _dispatch(self, order: Order) -> None:
        command = order.command
        self._workers = {name: worker for name, worker in self._workers.items() if not worker.stopped}
        worker = self._workers.get(command.station)
        try:
            if isinstance(command, m.Watch):
                self._turn_to(command)
            elif isinstance(command, m.OpenReplay | m.CloseReplay):
                if command.station in self._plant.stations:
                    raise Refusal(
                        f"{command.station} is a station of the plant. Give the replay another name."
                    )
                if worker:
                    worker.stop()
                if isinstance(command, m.OpenReplay):
                    self._open_replay(command, order)
                    return
            elif worker is None:
                raise Refusal(self._trouble or f"The station {command.station} is not running.")
            else:
                worker.orders.append(order)
                worker.place.wake.set()
                return
        except Refusal as refusal:
            self._send(m.Reply(order.ticket, str(refusal)))
        else:
            self._send(m.Reply(order.ticket))

    def _turn_to(self, watch: m.Watch) -> None:
        earlier, self._watch = self._watch, watch
        for name, worker in self._workers.items():
            worker.attention.watch = watch if name == watch.station else None
            if (earlier.station, earlier.heat) != (watch.station, watch.heat):
                worker.attention.trying = None
            if name == watch.station:
                worker.refresh()

    def _open_replay(self, command: m.OpenReplay, order: Order) -> None:
        self._plugins.unit(command.unit)
        if sum(w.place.keeper is None and not w.stopped for w in self._workers.values()) >= MOST_REPLAYS:
            raise Refusal(f"{MOST_REPLAYS} replays are open already. Close one.")
        source = SourceEntry.model_validate({"kind": "replay", "file": command.history.resolve()})
        model = command.model and command.model.resolve()
        entry = StationEntry(unit=command.unit, model=model, settings=command.settings, sources=(source,))
        self._start(command.station, entry, None, order)

    def _replace_hung(self) -> None:
        for name, worker in list(self._workers.items()):
            limit_s = self._hang_s * (1 if worker.warm else COLD_PATIENCE)
            if worker.slot.busy_s > limit_s and not worker.stopped and not worker.quarantine:
                if _waits_for_store(worker):
                    worker.slot.__enter__()  # the plugin's time starts again
                    continue
                log.error("%s has hung", name)
                worker.stop()
                worker.close_feed()
                # Ends a loop in Python code, which would otherwise slow every other station.
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(worker.ident or 0), ctypes.py_object(SystemExit)
                )
                worker.slot.__exit__()
                self._start(name, worker.place.entry, HUNG).orders.extend(worker.orders)

    def _stop(self) -> None:
        self._stopped.set()
        for worker in self._workers.values():
            worker.stop()
        deadline = time.monotonic() + 3
        for worker in self._workers.values():
            worker.join(max(deadline - time.monotonic(), 0))
        if self._keeper:
            self._keeper.close()


def _waits_for_store(worker: Worker) -> bool:
    frame = sys._current_frames().get(worker.ident or 0)
    packages = (one.f_globals.get("__package__") for one, _ in traceback.walk_stack(frame))
    return store.__name__ in packages
