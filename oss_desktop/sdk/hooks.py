"""The hooks that a plugin can implement."""

from pathlib import Path

import pluggy

from oss_desktop.sdk.history import History
from oss_desktop.sdk.sources import SourceKind
from oss_desktop.sdk.unit import Unit

PROJECT = "oss_desktop"

hookimpl = pluggy.HookimplMarker(PROJECT)
hookspec = pluggy.HookspecMarker(PROJECT)


@hookspec
def oss_unit() -> Unit | None:
    """Describe the unit that this plugin supplies."""


@hookspec
def oss_source() -> SourceKind | None:
    """Describe a kind of live source."""


@hookspec
def oss_read_file(path: Path) -> History | None:
    """Read a plant file of a layout that this plugin knows; return None for any other."""
