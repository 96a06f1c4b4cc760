"""Test plugins installed through real entry points, and plants run by a real engine."""

import time
from functools import cache

import dense_unit

from oss_desktop.engine.client import Engine
from oss_desktop.engine.messages import Notice, PluginsLoaded, Reply, Snapshot
from oss_desktop.engine.site import Site
from oss_desktop.sdk import Simulation
from oss_desktop.store.database import Store
from oss_desktop.training.train import Recipe, train
from oss_desktop.training.twins import simulate

PATIENCE_S = 90


def install(folder, **plugins):
    """Make `folder` hold a distribution with these entry points; it takes effect on `sys.path`."""
    info = folder / "test_plugins-1.0.dist-info"
    info.mkdir(parents=True, exist_ok=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: test-plugins\nVersion: 1.0\n")
    lines = "".join(f"{name} = {target}\n" for name, target in plugins.items())
    (info / "entry_points.txt").write_text(f"[oss_desktop]\n{lines}")
    return folder


def dense_history(size, seed=0):
    return simulate(dense_unit.UNIT, Simulation(dense_unit.DenseSettings(), size, seed))


@cache
def dense_model(method="default"):
    return train(dense_unit.UNIT, dense_history(60), Recipe(method)).model


def live_station(name, unit="dense", source="ticking"):
    sources = f'[[stations.{name}.sources]]\nkind = "{source}"\n' if source else ""
    return f'[stations.{name}]\nunit = "{unit}"\n{sources}'


def site_with(folder, text, database=None, **models):
    """A plant file, with a model approved for each named station."""
    folder.mkdir(exist_ok=True)
    (folder / "plant.toml").write_text((f'database = "{database}"\n' if database else "") + text)
    site = Site(folder / "plant.toml", folder / "home")
    if models:
        with Store.open(database, site.home) as store:
            for station, model in models.items():
                store.models.approve(station, model, "the test")
    return site


def eventually(condition, what=lambda: ""):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still waiting: {what()}"
        time.sleep(0.02)
    return result


class Running:
    """An engine, and what it has said."""

    def __init__(self, site, **options):
        self.engine = Engine(site, **options)
        self.snapshots, self.replies, self.notices, self.plugins = {}, {}, [], {}

    def poll(self):
        for event in self.engine.poll():
            match event:
                case Snapshot():
                    self.snapshots[event.station] = event
                case Reply():
                    self.replies[event.ticket] = event
                case Notice():
                    self.notices.append(event.message)
                case PluginsLoaded():
                    self.plugins = {plugin.name: plugin for plugin in event.plugins}

    def until(self, station, condition=lambda snapshot: snapshot.scene.advice.action):
        """The next snapshot of the station that meets the condition."""
        self.poll()
        self.snapshots.pop(station, None)

        def met():
            self.poll()
            snapshot = self.snapshots.get(station)
            return snapshot if snapshot and condition(snapshot) else None

        return eventually(met, lambda: (self.snapshots.get(station), self.notices))

    def reply(self, command, shift=""):
        ticket = self.engine.send(command, shift)
        return eventually(lambda: self.poll() or self.replies.get(ticket))

    def do(self, command, shift=""):
        reply = self.reply(command, shift)
        assert reply.error is None, reply.error
        return reply

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.engine.close()
