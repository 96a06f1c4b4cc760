import dataclasses
import re
from pathlib import Path

import pytest
import typer

from oss_desktop.cli.root import gather
from oss_desktop.engine.plant import JournalEntry, Plant, StationEntry
from oss_desktop.sdk import Unit
from oss_desktop.testing.checks import CHECKS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def command_names():
    for name, command in typer.main.get_command(gather()).commands.items():
        yield name
        yield from getattr(command, "commands", ())


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("commands.md", list(command_names())),
        ("sdk.md", [*CHECKS, *(field.name for field in dataclasses.fields(Unit))]),
        ("plant-file.md", [*Plant.model_fields, *StationEntry.model_fields, *JournalEntry.model_fields]),
    ],
)
def test_the_reference_names_everything(page, names):
    quoted = " ".join(re.findall(r"`([^`\n]+)`", (ROOT / "docs" / page).read_text("utf-8")))
    assert [name for name in names if not re.search(rf"\b{name}\b", quoted)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
