"""Installs, upgrades or removes OSS Desktop on Linux: for everyone if run as root, or else for this user."""

import argparse
import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

BUNDLE = Path(__file__).resolve().parents[2]
COMMANDS = ("oss-desktop", "oss-desktop-add", "oss-desktop-uninstall")
FILES = ("THIRD-PARTY-LICENCES.txt", *(f"bin/{command}" for command in COMMANDS))
MARK = Path("runtime/shipped/bundled.txt")


@dataclass(frozen=True)
class Places:
    default_folder: Path
    commands: Path
    menu_entry: Path
    login_entry: Path

    @classmethod
    def for_this_user(cls) -> Places:
        if os.geteuid() == 0:
            top, local, data, config = (
                Path("/"),
                Path("/usr/local"),
                Path("/usr/local/share"),
                Path("/etc/xdg"),
            )
        else:
            top = local = Path.home() / ".local"
            data = Path(os.environ.get("XDG_DATA_HOME") or local / "share")
            config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        entry = "oss-desktop.desktop"
        return cls(
            top / "opt/oss-desktop",
            local / "bin",
            data / "applications" / entry,
            config / "autostart" / entry,
        )


def desktop_entry(folder: Path) -> str:
    program = re.sub(r'(["`$\\])', r"\\\1", str(folder / "bin" / "oss-desktop"))
    program = program.replace("\\", "\\\\").replace("%", "%%")
    return (
        "[Desktop Entry]\nType=Application\nName=OSS Desktop\n"
        "Comment=Operator support for steel and ferroalloy plants\n"
        f'Exec="{program}" --from-menu\nIcon={folder / "runtime" / "icon.svg"}\n'
        "Terminal=false\nCategories=Science;Engineering;\nStartupWMClass=oss-desktop\n"
    )


def require_closed(folder: Path) -> None:
    running = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if int(process.name) != os.getpid() and (process / "exe").readlink().is_relative_to(
                folder / "runtime"
            ):
                running.append(process.name)
    if running:
        sys.exit(f"OSS Desktop is running (process {', '.join(running)}). Close it, then try again.")


def copy_program(bundle: Path, folder: Path) -> None:
    """The earlier version stays until the new one is whole."""
    if not (folder / MARK).exists() and (folder / "runtime").exists():
        sys.exit(f"{folder / 'runtime'} is not part of OSS Desktop. Choose another folder.")
    if folder.is_relative_to(bundle):
        sys.exit(f"{folder} is where this bundle was unpacked. Unpack it somewhere else, such as /tmp.")
    require_closed(folder)
    incoming, outgoing = folder / "runtime.incoming", folder / "runtime.outgoing"
    for left_over in (incoming, outgoing):
        shutil.rmtree(left_over, ignore_errors=True)
    shutil.copytree(bundle / "runtime", incoming, symlinks=True)
    for path in (incoming, *incoming.rglob("*")):  # it may have been unpacked under a strict umask
        if not path.is_symlink():
            path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)
    if (folder / MARK).exists():
        (folder / "runtime").rename(outgoing)
    incoming.rename(folder / "runtime")
    shutil.rmtree(outgoing, ignore_errors=True)
    (folder / "bin").mkdir(exist_ok=True)
    for file in FILES:
        shutil.copyfile(bundle / file, folder / file)
        (folder / file).chmod(0o755 if file.startswith("bin/") else 0o644)


def register(folder: Path, places: Places, at_login: bool | None) -> None:
    """`at_login` of None keeps the earlier choice."""
    places.commands.mkdir(parents=True, exist_ok=True)
    for command in COMMANDS:
        if (link := places.commands / command).is_symlink() or not link.exists():
            link.unlink(missing_ok=True)
            link.symlink_to(folder / "bin" / command)
    if at_login is False:
        places.login_entry.unlink(missing_ok=True)
    for entry in [places.menu_entry] + [places.login_entry] * (at_login or places.login_entry.exists()):
        entry.parent.mkdir(parents=True, exist_ok=True)
        entry.write_text(desktop_entry(folder), "utf-8")


def uninstall(folder: Path, places: Places) -> None:
    """Only what was installed goes: plant files, homes and added wheels stay, even inside the folder."""
    require_closed(folder)
    shutil.rmtree(folder / "runtime")
    for file in FILES:
        (folder / file).unlink(missing_ok=True)
    for command in COMMANDS:
        if (link := places.commands / command).is_symlink() and link.readlink() == folder / "bin" / command:
            link.unlink()
    for entry in (places.menu_entry, places.login_entry):
        if entry.exists() and f"Icon={folder / 'runtime'}/" in entry.read_text("utf-8"):
            entry.unlink()
    for emptied in (folder / "bin", folder / "added", folder):
        with suppress(OSError):
            emptied.rmdir()


def missing_libraries(folder: Path) -> list[str]:
    (plugin,) = folder.glob("runtime/lib/python3.*[0-9][0-9]/site-packages/PySide6/Qt/plugins/*/libqxcb.so")
    listing = subprocess.run(["ldd", plugin], capture_output=True, text=True, check=False).stdout
    return sorted(set(re.findall(r"(\S+) => not found", listing)))


def install(folder: Path, places: Places, at_login: bool | None) -> int:
    print(f"Installing in {folder}. This takes a minute or two.", flush=True)
    copy_program(BUNDLE, folder)
    register(folder, places, at_login)
    # Operators cannot write here, so Python would otherwise compile every module at every start.
    compiling: list[str | Path] = [
        folder / "runtime/bin/python3",
        "-I",
        "-m",
        "compileall",
        "-qq",
        "-j0",
        folder / "runtime/lib",
    ]
    subprocess.run(compiling, capture_output=True, check=False)
    restored = subprocess.run([folder / "bin" / "oss-desktop-add", "--restore"], check=False)
    print(f"Installed. Open OSS Desktop from the menu, or run {folder / 'bin' / 'oss-desktop'}.")
    if missing := missing_libraries(folder):
        print(f"The window needs libraries that this PC lacks: {', '.join(missing)}.")
    return 4 if restored.returncode else 0


def main() -> None:
    places = Places.for_this_user()
    parser = argparse.ArgumentParser(prog="install", description=__doc__)
    parser.add_argument("--folder", type=Path, help=f"by default the earlier one, or {places.default_folder}")
    parser.add_argument("--start-at-login", action=argparse.BooleanOptionalAction)
    parser.add_argument("--uninstall", action="store_true", help=argparse.SUPPRESS)
    asked = parser.parse_args()
    os.umask(0o022)
    try:
        if asked.uninstall:
            uninstall(BUNDLE, places)
            print("OSS Desktop is removed. The plant's data and any added wheels are kept.")
            return
        command = places.commands / COMMANDS[0]
        earlier = command.resolve().parents[1]
        folder = asked.folder or (earlier if (earlier / MARK).exists() else places.default_folder)
        sys.exit(install(folder.resolve(), places, asked.start_at_login))
    except PermissionError as error:
        sys.exit(f"{error.filename} is closed to you. Run this with sudo.")
    except OSError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
