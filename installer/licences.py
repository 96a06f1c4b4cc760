"""Writes the licences of everything that an installer carries into one file."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

LICENCE_FILE = re.compile(r"(licen[cs]e|copying|notice)s?([-_.].*)?", re.IGNORECASE)
COMMON_LICENCES = Path("/usr/share/common-licenses")
# PySide6's wheels and QtAwesome's fonts name their licences without carrying the texts.
COMMON_TEXTS = ("LGPL-3", "GPL-3", "Apache-2.0")
PREFACE = """OSS Desktop is installed with the components below, each under its own licence.

Qt, PySide6, shiboken6, asyncua and psycopg are used unmodified under the GNU LGPL version 3, whose text
is at the end. Each is a set of separate files in the runtime folder, which you may replace. The source of
Qt and PySide6 is at https://download.qt.io/official_releases/, and Qt's own third-party code is credited
at https://doc.qt.io/qt-6/licenses-used-in-qt.html. The source of the other Python packages is at
https://pypi.org/, and that of Python and its libraries is named at https://github.com/conda-forge/.

QtAwesome carries these icon fonts: Font Awesome and Elusive Icons (SIL Open Font License,
https://scripts.sil.org/OFL), Phosphor (MIT), Material Design Icons and Remix Icon (Apache-2.0), and
Microsoft's Codicons (CC BY 4.0, https://creativecommons.org/licenses/by/4.0/).
"""


@dataclass(frozen=True)
class Component:
    name: str
    version: str
    licence: str
    texts: tuple[Path, ...]


def conda_component(record: dict[str, Any]) -> Component:
    files = (Path(record["extracted_package_dir"]) / "info" / "licenses").rglob("*")
    return Component(record["name"], record["version"], record["license"], _texts(files))


def wheel_component(wheel: metadata.Distribution) -> Component:
    about = wheel.metadata
    stated = [*about.get_all("License-Expression", [])]
    stated += [line.split(" :: ")[-1] for line in about.get_all("Classifier", []) if "License ::" in line]
    stated += [text.strip().partition("\n")[0] for text in about.get_all("License", [])]
    files = [file for file in wheel.files or () if any(map(LICENCE_FILE.fullmatch, file.parts))]
    texts = _texts(Path(str(file.locate())) for file in files if file.suffix not in (".py", ".pyc"))
    return Component(wheel.name, wheel.version, next(iter(stated), "see its text"), texts)


def write_licences(path: Path, programs: list[Component], site_packages: Path) -> None:
    wheels = [
        each for each in metadata.distributions(path=[str(site_packages)]) if each.name != "oss-desktop"
    ]
    components = sorted([*programs, *map(wheel_component, wheels)], key=lambda each: each.name.lower())
    sections = [PREFACE, *(f"{each.name} {each.version}: {each.licence}" for each in components)]
    for each in components:
        sections += [_section(f"{each.name} {each.version}: {text.name}", text) for text in each.texts]
    sections += [_section(name, COMMON_LICENCES / name) for name in COMMON_TEXTS]
    path.write_text("\n".join(sections), "utf-8")


def _texts(files: Iterable[Path]) -> tuple[Path, ...]:
    return tuple(sorted(file for file in files if file.is_file()))


def _section(title: str, text: Path) -> str:
    return f"\n{'=' * 79}\n{title}\n{'=' * 79}\n{text.read_text('utf-8', errors='replace')}"
