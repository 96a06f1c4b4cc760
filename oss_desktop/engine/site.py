"""Where a plant's file and data are. This loads nothing heavy, so that the engine can start first."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

import platformdirs

lazy from oss_desktop.sdk import Refusal

DEMO_PLANT = Path(str(resources.files("oss_resources"))) / "demo" / "plant.toml"
LABEL = "plant-file.txt"
LAST_PLANT = "last-plant.txt"


@dataclass(frozen=True)
class Site:
    """A plant file, and the home folder that holds its journal and models."""

    plant_file: Path
    home: Path

    @classmethod
    def find(cls, plant_file: Path | None = None, home: Path | None = None) -> Site:
        """What was asked for; or else the plant last run in that home, or last opened; or the demo plant."""
        if plant_file is None:
            return cls._known(home) if home else _last_site() or cls.demo()
        plant_file = plant_file.resolve()
        return cls(plant_file, (home or plant_file.with_name(f"{plant_file.stem}-home")).resolve())

    @classmethod
    def _known(cls, home: Path) -> Site:
        """The demo plant must never write into a real plant's journal."""
        label = home / LABEL
        plant_file = Path(label.read_text("utf-8", "replace")) if label.exists() else None
        if plant_file and plant_file.parent != home.resolve() / "demo":
            return cls(plant_file, home.resolve())
        if any(home.glob("*.sqlite")) and not (home / "demo").exists():
            raise Refusal(f"{home} holds a plant's journal. Name its plant file with --plant.")
        return cls.demo(home)

    @classmethod
    def demo(cls, home: Path | None = None) -> Site:
        """The demo plant, copied into its home so that it can be edited."""
        home = (home or user_folder() / "demo").resolve()
        shutil.copytree(DEMO_PLANT.parent, home / "demo", dirs_exist_ok=True, copy_function=_copy_demo_file)
        return cls(home / "demo" / DEMO_PLANT.name, home)

    def moved_to(self, plant_file: Path) -> Site:
        """The same plant. Its home stays where it was, unless that has moved too."""
        if (self.home / LABEL).exists():
            return Site.find(plant_file, self.home)
        beside = plant_file.with_name(self.home.name)
        return Site.find(plant_file, beside if (beside / LABEL).exists() else None)

    def label_home(self) -> None:
        """Note in the home whose it is."""
        with suppress(OSError):  # the journal reports a disk that cannot be written
            (self.home / LABEL).write_text(str(self.plant_file), "utf-8")

    def remember(self) -> None:
        note, text = user_folder() / LAST_PLANT, f"{self.plant_file}\n{self.home}".encode()
        with suppress(OSError):  # a locked profile must not keep the window shut
            if not note.exists() or note.read_bytes() != text:
                note.parent.mkdir(parents=True, exist_ok=True)
                note.with_suffix(".part").write_bytes(text)
                note.with_suffix(".part").replace(note)


def user_folder() -> Path:
    return platformdirs.user_data_path("oss-desktop", appauthor=False)


def _last_site() -> Site | None:
    note = user_folder() / LAST_PLANT
    if not note.exists():
        return None
    paths = note.read_text("utf-8", "replace").splitlines()
    if len(paths) != 2 or "\0" in "".join(paths):
        raise Refusal(f"{note}, which names the last plant, is damaged. Open it with: run --plant FILE")
    site = Site(*map(Path, paths))
    return Site.demo(site.home) if site.plant_file == site.home / "demo" / DEMO_PLANT.name else site


def _copy_demo_file(source: str, target: str) -> None:
    """The models follow the installed version; an edited plant file is kept."""
    if not Path(target).exists() or (
        source.endswith(".ossmodel") and Path(source).read_bytes() != Path(target).read_bytes()
    ):
        shutil.copyfile(source, target)
