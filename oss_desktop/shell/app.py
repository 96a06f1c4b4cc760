"""Opens the window. The engine starts first, and loads its models while Qt is imported."""

from oss_desktop.engine.client import Engine
from oss_desktop.engine.messages import OpenReplay
from oss_desktop.engine.site import Site


def open_window(site: Site, replay: OpenReplay | None = None) -> int:
    """Run until the user closes the window. A bad plant file is refused before anything shows."""
    wanted: Site | None = site
    while wanted:
        engine = Engine(wanted)
        try:
            from oss_desktop.shell.event_loop import run_window

            wanted, replay = run_window(wanted, engine, replay), None
        finally:
            engine.close()
    return 0
