"""Writes a new plugin from the template."""

import re
import tempfile
from importlib import resources
from pathlib import Path
from string import Template

from oss_desktop.sdk import API_VERSION, Refusal

TEMPLATE = Path(str(resources.files("oss_resources"))) / "template"


def write_plugin(name: str, folder: Path) -> None:
    if not re.fullmatch(r"[a-z]([a-z0-9_]{0,30}[a-z0-9])?", name) or name in ("desktop", "resources"):
        raise Refusal(
            f"{name!r} cannot name a unit. Use lower-case letters, digits and _, as in vacuum_tank."
        )
    words = {"name": name, "title": name.replace("_", " ").capitalize(), "api": API_VERSION}
    try:
        if folder.exists() and any(folder.iterdir()):
            raise Refusal(f"{folder} is not empty. Choose a new folder for the plugin.")
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as draft:
            for source in TEMPLATE.rglob("*.in"):
                target = Path(
                    draft,
                    str(source.relative_to(TEMPLATE).with_suffix("")).replace("package", f"oss_{name}", 1),
                )
                target.parent.mkdir(exist_ok=True)
                target.write_text(Template(source.read_text("utf-8")).substitute(words), "utf-8")
            for written in Path(draft).iterdir():
                written.rename(folder / written.name)
    except OSError as error:
        raise Refusal(f"Cannot write to {folder}: {error.strerror}. Choose another folder.") from error
