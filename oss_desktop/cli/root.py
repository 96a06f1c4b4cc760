"""Gathers the commands and runs one."""

import importlib
import io
import pkgutil
import sys

import typer

from oss_desktop import cli
from oss_desktop.cli.launch import reporting_errors
lazy from oss_desktop.training.process import give_way

HEAVY = {"evaluate", "export", "import", "report", "simulate", "train"}


def gather() -> typer.Typer:
    root = typer.Typer(
        help="Operator support for steel and ferroalloy plants. With no command, it opens the window.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for module in pkgutil.iter_modules(cli.__path__):
        if app := getattr(importlib.import_module(f"{cli.__name__}.{module.name}"), "app", None):
            root.add_typer(app)
    return root


def run() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # redirected on Windows, it could not take every script
        sys.stdout.reconfigure(encoding="utf-8")
    with reporting_errors():
        if HEAVY.intersection(sys.argv[1:2]):
            give_way()
        gather()(prog_name="oss-desktop")
