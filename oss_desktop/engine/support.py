"""The support bundle: logs, versions and settings, with no secret and no plant data."""

import json
import platform
import re
import sys
import zipfile
from collections.abc import Iterable
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from oss_desktop.engine.logs import without_secrets
from oss_desktop.engine.messages import PluginState
from oss_desktop.engine.site import Site, user_folder
from oss_desktop.history.output import whole_file
from oss_desktop.sdk import Refusal, read_toml

SECRET_KEY = re.compile(r"pass|secret|token|credential|database|(^|_)(pwd|key)$", re.IGNORECASE)


def write_support_bundle(site: Site, plugins: Iterable[PluginState], path: Path) -> None:
    packages = sorted({f"{package.name} {package.version}" for package in distributions()}, key=str.lower)
    texts = {
        "versions.txt": "\n".join([platform.platform(), f"Python {sys.version}", *packages]),
        "plugins.txt": "\n".join(f"{p.name} ({p.package} {p.version}): {p.state} {p.error}" for p in plugins),
        "plant.json": _settings(site.plant_file),
    }
    with whole_file(path) as temporary, zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED) as bundle:
        for log in (*(user_folder() / "logs").glob("*.log*"), *(site.home / "logs").glob("*.log*")):
            texts[f"logs/{log.name}"] = log.read_text("utf-8", "replace")
        for name, text in texts.items():
            bundle.writestr(name, without_secrets(text))


def _settings(plant_file: Path) -> str:
    """Parsed, so that comments stay behind; a file that does not parse cannot be cleaned, and stays too."""
    try:
        return json.dumps(_masked(read_toml(plant_file)), indent=2, ensure_ascii=False, default=str)
    except Refusal as refusal:
        return json.dumps(str(refusal))


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: "***" if SECRET_KEY.search(key) else _masked(item) for key, item in value.items()}
    return [_masked(item) for item in value] if isinstance(value, list) else value
