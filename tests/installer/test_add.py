import os
import shutil
import sysconfig
import venv
from pathlib import Path

import pip
import pytest


@pytest.fixture
def site(tmp_path):
    """The site-packages of an empty Python that borrows this one's pip."""
    venv.create(tmp_path / "runtime", symlinks=os.name != "nt")
    site = Path(sysconfig.get_path("purelib", "venv", {"base": tmp_path / "runtime"}))
    shutil.copytree(Path(pip.__file__).parent, site / "pip")
    return site


@pytest.fixture
def here(script, site, tmp_path):
    (tmp_path / "bundled.txt").write_text("Bundled.Maths==2.0\n")
    python = Path(sysconfig.get_path("scripts", "venv", {"base": tmp_path / "runtime"})) / "python"
    return script("add").Installation(python, tmp_path / "bundled.txt", tmp_path / "added")


def test_a_folder_is_added_without_touching_a_bundled_package(here, site, wheel):
    wheel("dryer")
    wheel("bundled_maths", "1.0")
    here.add([wheel("oss_kiln", needs=["dryer"]).parent])
    assert sorted(path.stem for path in site.glob("*.py")) == ["dryer", "oss_kiln"]
    assert list(here.kept()) == ["dryer", "oss-kiln"]


def test_the_wheel_added_last_is_the_one_installed_and_kept(here, site, wheel):
    for version, code in [("2.0", "first"), ("1.0", "older"), ("1.0", "rebuilt")]:
        here.add([wheel("oss_kiln", version, code=code)])
        assert (site / "oss_kiln.py").read_text() == code
        assert [path.name for path in here.added.iterdir()] == [f"oss_kiln-{version}-py3-none-any.whl"]
    here.remove("OSS_Kiln")
    assert not (site / "oss_kiln.py").exists()
    assert here.kept() == {}


@pytest.mark.parametrize("need", ["absent", "bundled-maths<2"])
def test_a_need_that_cannot_be_met_is_named_and_nothing_is_added(here, site, wheel, need):
    with pytest.raises(SystemExit, match=rf"(?s){need}.*Nothing was added"):
        here.add([wheel("dryer"), wheel("oss_kiln", needs=[need])])
    assert not list(site.glob("*.py"))
    assert here.kept() == {}


def test_an_upgrade_restores_what_still_fits_and_names_the_rest(here, site, wheel):
    wheel("dryer", needs=["oss-kiln"], folder="added")
    wheel("oss_kiln", folder="added")
    wheel("oss_old", needs=["bundled-maths<2"], folder="added")
    with pytest.raises(SystemExit, match=r"^oss_old-1\.0\S+ could not be added again"):
        here.restore()
    assert sorted(path.stem for path in site.glob("*.py")) == ["dryer", "oss_kiln"]
    assert "oss-old" in here.kept()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("typo.whl", "does not exist"),
        (".", "holds no wheel"),
        ("kiln-1-py3-none-any (1).zip", "not named as"),
    ],
)
def test_what_is_no_wheel_is_refused(script, tmp_path, name, message):
    (tmp_path / "kiln-1-py3-none-any (1).zip").touch()
    with pytest.raises(SystemExit, match=message):
        script("add").find_wheels([tmp_path / name])
