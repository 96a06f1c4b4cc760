"""Gathers what an installer carries: conda-forge's Python, and the product with its locked wheels."""

import json
import re
import shutil
import subprocess
import sys
import venv
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from bootstrap import LOCK, ROOT, run
from licences import Component, conda_component

HERE = ROOT / "installer"
PYTHON = (ROOT / ".python-version").read_text("utf-8").strip()
PIP = "pip==26.3.1"
UV = "uv==0.14.0"  # unlike pip, it judges a dependency's markers by the target, not by this machine
TORCH_FOR_CPU = "https://download.pytorch.org/whl/cpu"  # PyPI's build for Linux brings several GB of CUDA

# Qt's X11 plugin needs these, and many desktops lack them.
X11_HELPERS = tuple(f"xcb-util{part}" for part in ("", "-cursor", "-image", "-keysyms", "-renderutil", "-wm"))
UNUSED_PROGRAMS = re.compile(r"ld_impl.*|ncurses|packaging|pip|libedit|readline|setuptools|tk|wheel")
UNUSED_FILES = re.compile(
    r"(compiler_compat|include|libs|Scripts|Tools|share/(man|doc|info)|Library/(include|lib))/.*|bin/(?!python[\d.]*$).*"
    r"|.*\.(a|pdb|pyc)|.*/(ensurepip|idlelib|tkinter|turtledemo|pkgconfig|cmake)/.*"
)
UNUSED_QT = re.compile(
    r"(lib)?(Qt6?|pyside6)(Qml|Quick|Labs|Lottie|Designer|Help|Wayland\w*Compositor)|qml|metatypes$|libexec$"
    r"|(assistant|designer|linguist|lrelease|lupdate|svgtoqml)(\.exe)?$",
    re.IGNORECASE,
)
WITH_TEST_SUITES = ("numpy", "pandas", "pyarrow", "scipy", "sklearn")


@dataclass(frozen=True)
class Target:
    name: str
    conda_platform: str
    conda_packages: tuple[str, ...]
    uv_platform: str
    wheel_platforms: tuple[str, ...]
    site_packages: str

    @property
    def uv_options(self) -> tuple[str | Path, ...]:
        platform = ("--python-platform", self.uv_platform, "--python-version", PYTHON)
        return (*platform, "--python", sys.executable, "--only-binary=:all:", "--constraint", LOCK, "--quiet")


WINDOWS = Target("windows", "win-64", (), "x86_64-pc-windows-msvc", ("win_amd64",), "Lib/site-packages")
LINUX = Target(
    "linux",
    "linux-64",
    ("libgomp", *X11_HELPERS),
    "x86_64-manylinux_2_34",
    ("manylinux_2_28_x86_64", "manylinux2014_x86_64"),
    f"lib/python{PYTHON}/site-packages",
)


@cache
def tools(work: Path) -> Path:
    """The folder that holds pip and uv."""
    venv.create(work / "tools", with_pip=True)
    run(work / "tools" / "bin" / "pip", "install", "--quiet", UV)
    return work / "tools" / "bin"


def add_python(target: Target, runtime: Path, work: Path) -> list[Component]:
    prefix = work / "conda"
    source = ("--platform", target.conda_platform, "--override-channels", "--channel", "conda-forge")
    packages = (f"python={PYTHON}", *target.conda_packages)
    run("micromamba", "create", "--yes", "--quiet", "--no-pyc", "--prefix", prefix, *source, *packages)
    components = []
    for path in sorted((prefix / "conda-meta").glob("*.json")):
        record = json.loads(path.read_text("utf-8"))
        name = record["name"]
        if name in X11_HELPERS:  # Qt looks for them only beside its own libraries
            beside_qt = runtime / target.site_packages / "PySide6" / "Qt" / "lib"
            places = {file: beside_qt / Path(file).name for file in record["files"] if ".so." in file}
        elif UNUSED_PROGRAMS.fullmatch(name) or re.match(r"libxcb|xorg-|pthread-stubs", name):
            continue  # the X11 client libraries must be the desktop's own
        else:
            places = {file: runtime / file for file in record["files"] if not UNUSED_FILES.fullmatch(file)}
        for file, place in places.items():
            place.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(prefix / file, place, follow_symlinks=False)
        if places:
            components.append(conda_component(record))
    return components


def add_packages(target: Target, runtime: Path, work: Path) -> None:
    uv, site = tools(work) / "uv", runtime / target.site_packages
    run(uv, "build", "--quiet", "--wheel", "--python", sys.executable, "--out-dir", work, ROOT)
    (wheel,) = work.glob("*.whl")
    run(uv, "pip", "install", "--link-mode=copy", "--target", site, *target.uv_options, wheel, PIP)
    unused = [site / "bin", *site.glob("*.dist-info/direct_url.json")]  # these name the build's folders
    unused += [path for path in (site / "PySide6").rglob("*") if UNUSED_QT.match(path.name)]
    unused += [path for package in WITH_TEST_SUITES for path in (site / package).rglob("tests")]
    for path in unused:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    pins = sorted(f"{each.name}=={each.version}\n" for each in metadata.distributions(path=[str(site)]))
    (runtime / "shipped" / "bundled.txt").write_text("".join(pins), "utf-8")


def download_torch(target: Target, work: Path) -> Path:
    """A folder with torch's CPU build and all that it needs."""
    wanted, folder = work / "torch.txt", work / f"torch-{target.name}"
    (work / "torch.in").write_text("torch", "utf-8")
    # On Windows, PyPI's torch is the CPU build, so its needs there are that build's on either system.
    resolve = (tools(work) / "uv", "pip", "compile", "--no-annotate", "--no-header", *WINDOWS.uv_options)
    run(*resolve, "--output-file", wanted, work / "torch.in")
    pins = wanted.read_text("utf-8").split()
    platforms = [f"--platform={platform}" for platform in target.wheel_platforms]
    download: list[str | Path] = [tools(work) / "pip", "download", "--quiet", "--no-deps", "--dest", folder]
    download += ["--python-version", PYTHON, *platforms]
    if target is LINUX:
        torch = next(pin for pin in pins if pin.startswith("torch=="))
        pins.remove(torch)
        if subprocess.run([*download, f"{torch}+cpu"], capture_output=True, check=False).returncode:
            run(*download, f"{torch}+cpu", "--index-url", TORCH_FOR_CPU)
    run(*download, *pins)
    return folder
