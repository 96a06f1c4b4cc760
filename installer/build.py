"""Builds an offline installer from this checkout, into dist/. It runs on Debian or Ubuntu."""

import argparse
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path

from bootstrap import ROOT, run
from licences import write_licences
from runtime import HERE, LINUX, WINDOWS, Target, add_packages, add_python, download_torch

VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
DIST = ROOT / "dist"
ICON = ROOT / "resources" / "oss_resources" / "icon.svg"
ICON_SIZES = (16, 24, 32, 48, 256)
DEBIAN_PACKAGES = {"makensis": "nsis", "rsvg-convert": "librsvg2-bin", "icotool": "icoutils"}


def require_tools(target: Target) -> None:
    if not shutil.which("micromamba"):
        sys.exit("The bundled Python comes from conda-forge. Put micromamba on the PATH, then try again.")
    missing = [package for tool, package in DEBIAN_PACKAGES.items() if not shutil.which(tool)]
    if target is WINDOWS and missing:
        sys.exit(f"Run this once, then try again:\n  sudo apt-get install -y {' '.join(missing)}")


def assemble(target: Target, work: Path) -> Path:
    """The folder as it will lie on the plant's PC."""
    folder = work / f"oss-desktop-{VERSION}"
    shutil.copytree(HERE / target.name, folder)
    runtime = folder / "runtime"
    shutil.copytree(HERE / "shipped", runtime / "shipped", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(ROOT / "docs", runtime / "docs")
    programs = add_python(target, runtime, work)
    add_packages(target, runtime, work)
    write_licences(folder / "THIRD-PARTY-LICENCES.txt", programs, runtime / target.site_packages)
    return folder


def pack_for_linux(folder: Path) -> Path:
    archive = folder.with_name(f"{folder.name}-linux-x86_64.tar.gz")
    shutil.copyfile(ICON, folder / "runtime" / "icon.svg")
    ownership = ("--owner=0", "--group=0", "--numeric-owner", "--mode=u+w,go-w,a+rX")
    run("tar", "--create", "--gzip", *ownership, "--file", archive, "-C", folder.parent, folder.name)
    return archive


def pack_for_windows(folder: Path) -> Path:
    setup = folder.with_name(f"{folder.name}-windows-setup.exe")
    pictures = {size: folder.with_name(f"icon-{size}.png") for size in ICON_SIZES}
    for size, picture in pictures.items():
        run("rsvg-convert", f"--width={size}", f"--height={size}", "--output", picture, ICON)
    run("icotool", "--create", "--output", folder / "runtime" / "icon.ico", *pictures.values())
    for text in (*folder.glob("*.cmd"), *folder.glob("*.txt")):
        text.write_text(text.read_text("utf-8"), "utf-8", newline="\r\n")
    defines = (f"-DVERSION={VERSION}", f"-DFOLDER={folder}", f"-DSETUP={setup}")
    run("makensis", "-V2", "-WX", *defines, HERE / "windows.nsi")
    return setup


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("system", choices=["windows", "linux"])
    parser.add_argument("--torch", action="store_true", help="gather torch's wheels for oss-desktop-add")
    asked = parser.parse_args()
    target = WINDOWS if asked.system == "windows" else LINUX
    if not asked.torch:
        require_tools(target)
    DIST.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="building-", dir=DIST) as work:
        if asked.torch:
            made = download_torch(target, Path(work))
            shutil.rmtree(DIST / made.name, ignore_errors=True)
        else:
            pack = pack_for_windows if target is WINDOWS else pack_for_linux
            made = pack(assemble(target, Path(work)))
        print(f"Built {made.replace(DIST / made.name)}")


if __name__ == "__main__":
    main()
