"""Run as a program: prints the heavy libraries that merely describing a unit imports."""

import sys
from importlib.metadata import entry_points

from oss_desktop.engine.plugins import Plugins
from oss_desktop.sdk.hooks import PROJECT

HEAVY = (
    "PySide6",
    "asyncua",
    "lightgbm",
    "matplotlib",
    "optuna",
    "pandas",
    "pyarrow",
    "scipy",
    "sklearn",
    "torch",
)

if __name__ == "__main__":
    Plugins.load(disabled=entry_points(group=PROJECT).names - {sys.argv[1]})
    print(*(library for library in HEAVY if library in sys.modules))
