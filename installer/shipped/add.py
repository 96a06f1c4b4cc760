"""Adds plugin wheels or torch to this installation, with no network. An upgrade keeps them."""

import argparse
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

SHIPPED = Path(__file__).resolve().parent
WHEEL_NAME = re.compile(r"[\w.]+-[\w.!+]+(-\d\w*)?(-[\w.]+){3}\.whl")


def project(name: str) -> str:
    """A project's name as pip compares it."""
    return re.sub(r"[-_.]+", "-", name).lower()


def project_of(wheel: Path) -> str:
    return project(wheel.name.partition("-")[0])


def find_wheels(paths: list[Path]) -> list[Path]:
    wheels = []
    for path in paths:
        if not path.exists():
            sys.exit(f"{path} does not exist.")
        if not (found := sorted(path.glob("*.whl")) if path.is_dir() else [path]):
            sys.exit(f"{path} holds no wheel. Build one with `pip wheel --no-deps {path}`.")
        wheels += [wheel.resolve() for wheel in found]
    for wheel in wheels:
        if not WHEEL_NAME.fullmatch(wheel.name):
            sys.exit(f"{wheel} is not named as a wheel is. Give the .whl file the name it was built with.")
    return list(dict.fromkeys(wheels))


@dataclass(frozen=True)
class Installation:
    """`pins` lists the bundled packages, which never change. `added` holds a copy of each added wheel."""

    python: Path
    pins: Path
    added: Path

    def kept(self) -> dict[str, Path]:
        return {project_of(wheel): wheel for wheel in sorted(self.added.glob("*.whl"))}

    def bundled(self) -> set[str]:
        return {project(pin.partition("==")[0]) for pin in self.pins.read_text("utf-8").split()}

    def add(self, paths: list[Path]) -> None:
        wheels, bundled = [], self.bundled()
        for wheel in find_wheels(paths):
            if project_of(wheel) in bundled:
                print(f"Left out {wheel.name}: the installer's own {project_of(wheel)} stays.")
            else:
                wheels.append(wheel)
        if not wheels:
            sys.exit("Nothing was added. To change a package that the installer brought, upgrade.")
        self.added.mkdir(exist_ok=True)
        if error := self._install(wheels):
            sys.exit(
                f"{error}\nNothing was added. Give wheels for Python {sys.version_info.major}."
                f"{sys.version_info.minor} on this system, together with the wheels that they need. "
                f"They must accept the versions in {self.pins}."
            )
        for wheel in wheels:
            earlier = self.kept().get(project_of(wheel))
            if wheel.parent != self.added.resolve():
                shutil.copyfile(wheel, self.added / wheel.name)
            if earlier and earlier.name != wheel.name:
                earlier.unlink()
            print(f"Added {wheel.name}")

    def remove(self, name: str) -> None:
        if not (wheel := self.kept().get(project(name))):
            sys.exit(f"{name} has not been added. These have: {', '.join(self.kept()) or 'none'}.")
        if project(name) not in self.bundled() and (error := self._pip("uninstall", "--yes", project(name))):
            sys.exit(f"{error}\nClose OSS Desktop, then try again.")
        wheel.unlink()
        print(f"Removed {wheel.name}")

    def restore(self) -> None:
        """One wheel that no longer fits does not hold back the others."""
        bundled = self.bundled()
        wheels = [wheel for name, wheel in self.kept().items() if name not in bundled]
        if not wheels or not self._install(wheels):
            return
        errors = {wheel: self._install([wheel], "--find-links", self.added) for wheel in wheels}
        failures = [f"{wheel.name} could not be added again:\n{why}" for wheel, why in errors.items() if why]
        if failures:
            sys.exit("\n".join([*failures, "Add a newer wheel with oss-desktop-add, or remove this one."]))

    def _install(self, wheels: list[Path], *options: str | Path) -> str:
        offline = ("install", "--no-index", "--no-warn-script-location")
        trial = self._pip(*offline, "--dry-run", "--constraint", self.pins, *options, *wheels)
        # Forced, since a rebuilt wheel often keeps its version number.
        return trial or self._pip(*offline, "--force-reinstall", "--no-deps", *wheels)

    def _pip(self, *arguments: str | Path) -> str:
        """What pip says if it fails. This PC's pip settings play no part."""
        command = [self.python, "-I", "-X", "utf8", "-m", "pip", "--isolated", "--no-cache-dir", *arguments]
        settings = {**os.environ, "PIP_CONFIG_FILE": os.devnull}
        done = subprocess.run(
            command, env=settings, capture_output=True, encoding="utf-8", errors="replace", check=False
        )
        cause = re.search(r"The conflict is caused by:(\n .*)+", done.stdout)
        return f"{done.stderr}{cause[0] if cause else ''}".strip() or "pip failed." if done.returncode else ""


def main() -> None:
    parser = argparse.ArgumentParser(prog="oss-desktop-add", description=__doc__)
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument("wheels", nargs="*", default=[], type=Path, help="wheels, or folders of them")
    choice.add_argument("--list", action="store_true", help="list what has been added")
    choice.add_argument("--remove", metavar="NAME", help="take one out again")
    choice.add_argument("--restore", action="store_true", help="add everything again, as an upgrade does")
    asked = parser.parse_args()
    here = Installation(Path(sys.executable), SHIPPED / "bundled.txt", SHIPPED.parents[1] / "added")
    os.umask(0o022)  # operators must be able to read what an administrator adds
    try:
        if asked.list:
            lines = [f"{name}  {wheel.name}" for name, wheel in here.kept().items()]
            print("\n".join(lines) or "Nothing has been added.")
        elif asked.restore:
            here.restore()
        else:
            here.pins.open("a").close()  # fails early for someone who may not change the installation
            if asked.remove:
                here.remove(asked.remove)
            else:
                here.add(asked.wheels)
            print("Restart OSS Desktop for this to take effect. `oss-desktop units` shows what loads.")
    except PermissionError as error:
        sys.exit(f"{error.filename} is closed to you. Run this as an administrator (with sudo on Linux).")
    except OSError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
