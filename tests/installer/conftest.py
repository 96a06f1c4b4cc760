import zipfile
from pathlib import Path

import pytest

INSTALLER = Path(__file__).parents[2] / "installer"


@pytest.fixture
def script(monkeypatch):
    """Imports one of the installer's scripts, which are not a package."""
    monkeypatch.syspath_prepend(INSTALLER)
    monkeypatch.syspath_prepend(INSTALLER / "shipped")
    return __import__


@pytest.fixture
def wheel(tmp_path):
    def build(name, version="1.0", needs=(), code="", folder="usb stick"):
        path = tmp_path / folder / f"{name}-{version}-py3-none-any.whl"
        path.parent.mkdir(exist_ok=True)
        info = f"{name}-{version}.dist-info"
        about = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
        files = {
            f"{name}.py": code,
            f"{info}/METADATA": "\n".join([*about, *(f"Requires-Dist: {need}" for need in needs)]),
            f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
        }
        files[f"{info}/RECORD"] = "".join(f"{file},,\n" for file in [*files, f"{info}/RECORD"])
        with zipfile.ZipFile(path, "w") as archive:
            for file, text in files.items():
                archive.writestr(file, text)
        return path

    return build
