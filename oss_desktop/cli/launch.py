"""Opens the window, and turns any failure of a command into one message."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from oss_desktop.engine.logs import log_to_file
from oss_desktop.engine.site import Site, user_folder
lazy from oss_desktop.engine.plugins import describe
lazy from oss_desktop.sdk import Refusal
lazy from oss_desktop.shell.app import open_last_plant, open_window


def has_display() -> bool:
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform != "linux" or any(os.environ.get(name) for name in screens)


def require_display(remedy: str) -> None:
    if not has_display():
        sys.exit(f"There is no display to open the window on. {remedy}")


def launch(plant_file: Path | None, home: Path | None) -> int:
    require_display("Use `oss-desktop run --headless`, or see `oss-desktop --help`.")
    site = Site.find(plant_file, home)
    return open_window(site) if plant_file or home else open_last_plant(site)


@contextmanager
def reporting_errors() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        if isinstance(error, Refusal):
            sys.exit(str(error))
        path = log_to_file(user_folder(), "command")
        logging.getLogger(__name__).exception("unexpected error")
        sys.exit(
            f"Unexpected error: {describe(error)}. The details are in {path}; send it to your integrator."
        )
