"""Opens the window. The engine starts first, and loads its models while Qt is imported."""

import sys

from oss_desktop.engine.client import Engine
from oss_desktop.engine.site import Site
lazy from oss_desktop.engine.messages import OpenReplay
lazy from oss_desktop.sdk import Refusal
lazy from oss_desktop.shell.event_loop import ask_for_plant, run_window


def open_window(site: Site, replay: OpenReplay | None = None, remember: bool = True) -> int:
    """Run until the user closes the window. A bad plant file is refused before anything shows."""
    wanted: Site | None = site
    while wanted:
        if not wanted.plant_file.exists():  # or the engine would make an empty home where it was
            raise Refusal(f"The plant file {wanted.plant_file} is not there. Check its name and its drive.")
        engine = Engine(wanted)
        try:
            wanted, replay = run_window(wanted, engine, replay, remember or wanted != site), None
        finally:
            engine.close()
    return 0


def open_last_plant(site: Site) -> int:
    """As from an icon, where there is no terminal: a refusal is shown in a window, with the ways out.

    The demo is not remembered in the refused plant's place, so the next start asks again.
    """
    wanted: Site | None = site
    while wanted:
        try:
            return open_window(wanted, remember=wanted == site or wanted != Site.demo())
        except Refusal as error:
            print(error, file=sys.stderr)
            wanted = ask_for_plant(wanted, str(error))
    return 1
