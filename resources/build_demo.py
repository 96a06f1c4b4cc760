"""Trains the demo plant's models on the twins: `python resources/build_demo.py [UNIT...]`."""

import sys

from oss_desktop.engine.plant import read_plant
from oss_desktop.engine.plugins import Plugins
from oss_desktop.engine.site import DEMO_PLANT
from oss_desktop.sdk import Simulation, settings_for
from oss_desktop.training.train import Recipe, train
from oss_desktop.training.twins import simulate


def build(names: list[str]) -> None:
    plugins = Plugins.load()
    entries = {entry.model: entry for entry in read_plant(DEMO_PLANT).stations.values()}
    for file, entry in entries.items():
        if file and (not names or entry.unit in names):
            unit = plugins.unit(entry.unit)
            history = simulate(unit, Simulation(settings_for(unit, entry.settings), unit.twin_size))
            content = train(unit, history, Recipe(settings=entry.settings)).model.content
            (DEMO_PLANT.parent / file).write_bytes(content)
            print(f"{file}: {len(content) / 1000:.0f} kB")


if __name__ == "__main__":
    build(sys.argv[1:])
