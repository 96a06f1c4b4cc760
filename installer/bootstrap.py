"""Sets up a checkout, then opens the demo plant; or, given `test`, runs every check.

It needs only Python 3.15 or later.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
LOCK = ROOT / "installer" / "locked.txt"
NODE_SERVER = ROOT / "tests" / "sources" / "node"

QT_PACKAGES = (
    "fonts-dejavu-core libdbus-1-3 libegl1 libfontconfig1 libgl1 libglib2.0-0 libgomp1 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-xkb1 "
    "libxkbcommon-x11-0 libxkbcommon0"
)


def run(*command: str | Path, folder: Path = ROOT) -> None:
    if subprocess.run(command, cwd=folder, check=False).returncode:
        sys.exit(f"This step failed: {' '.join(map(str, command))}\nIts own message is above.")


def install_system_packages(testing: bool) -> None:
    if not shutil.which("dpkg-query"):
        return
    wanted = QT_PACKAGES.split()
    if Path(sys.base_prefix) == Path("/usr"):
        wanted.append("python3-venv")
    if testing:
        wanted += [] if any(Path("/usr/lib/postgresql").glob("*/bin/initdb")) else ["postgresql"]
    listing = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package} ${Provides}\n"]
    lines = subprocess.run(listing, capture_output=True, text=True, check=True).stdout.splitlines()
    present = {name.rstrip(",") for line in lines if line.startswith("installed") for name in line.split()}
    if not (missing := [name for name in wanted if name not in present]):
        return
    if os.geteuid():
        sys.exit(f"Run this once, then try again:\n  sudo apt-get install -y {' '.join(missing)}")
    os.environ["DEBIAN_FRONTEND"] = "noninteractive"
    run("apt-get", "update", "-qq")
    run("apt-get", "install", "-y", "-qq", "--no-install-recommends", *missing)


def install_python_packages(testing: bool) -> None:
    """Does nothing if the same files were installed from this folder before."""
    recipe = hashlib.sha256(
        LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    ).hexdigest()
    stamps = [VENV / "installed-for-tests", *([] if testing else [VENV / "installed"])]
    if any(stamp.exists() and stamp.read_text() == recipe for stamp in stamps):
        return
    print("Installing into .venv. The first time takes a few minutes.", flush=True)
    if not shutil.which("pip{}.{}".format(*sys.version_info), path=PROGRAMS):  # or made by another Python
        venv.create(VENV, clear=True, with_pip=True)
    pip: list[str | Path] = [PROGRAMS / "python", "-m", "pip", "install", "--quiet", "--constraint", LOCK]
    run(*pip, "--editable", ".[dev,deep]" if testing else ".")
    run(PROGRAMS / "python", "-m", "compileall", "-q", "oss_desktop", "plugins")  # as pip does for a wheel
    stamps[-1].write_text(recipe)


def test() -> None:
    if not (npm := shutil.which("npm")):
        sys.exit("The OPC UA tests need Node.js 26 or later. Install it, then try again.")
    if not (NODE_SERVER / "node_modules" / ".package-lock.json").exists():
        run(npm, "ci", "--no-audit", "--no-fund", folder=NODE_SERVER)
    run(PROGRAMS / "ruff", "check")
    run(PROGRAMS / "ruff", "format", "--check")
    run(PROGRAMS / "mypy")
    run(PROGRAMS / "lint-imports")
    run(PROGRAMS / "pytest", "--numprocesses=3", "--dist=loadscope")


def demo() -> None:
    if sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        run(PROGRAMS / "oss-desktop")
        return
    print(
        "There is no display, so here is the demo plant's advice as text. All of it is simulated.", flush=True
    )
    with tempfile.TemporaryDirectory() as home:
        run(PROGRAMS / "oss-desktop", "run", "--headless", "--seconds", "20", "--home", home)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 15):  # noqa: UP036 (this script runs on whatever Python there is)
        sys.exit("OSS Desktop needs Python 3.15 or later.")
    if arguments not in ([], ["test"]):
        sys.exit("Usage: python installer/bootstrap.py [test]")
    install_system_packages(testing=bool(arguments))
    install_python_packages(testing=bool(arguments))
    (test if arguments else demo)()


if __name__ == "__main__":
    main(sys.argv[1:])
