import shutil
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the Linux bundle's own set-up")


@pytest.fixture
def setup(script):
    return script("linux_setup")


@pytest.fixture
def places(setup, tmp_path):
    return setup.Places(tmp_path / "opt", tmp_path / "bin", tmp_path / "menu/e", tmp_path / "login/e")


@pytest.fixture
def bundle(setup, tmp_path):
    for file in (*setup.FILES, setup.MARK):
        (path := tmp_path / "bundle" / file).parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
    return tmp_path / "bundle"


@pytest.fixture
def folder(setup, places, bundle):
    setup.copy_program(bundle, places.default_folder)
    setup.register(places.default_folder, places, at_login=True)
    return places.default_folder


def test_upgrade_and_uninstall_keep_the_plants_files(setup, places, bundle, folder):
    theirs = {folder / name for name in ("works.toml", "works-home/journal.db", "added/a.whl", "bin/backup")}
    for path in (*theirs, folder / "runtime/stale.py"):
        path.parent.mkdir(exist_ok=True)
        path.touch()
    setup.copy_program(bundle, folder)
    assert not (folder / "runtime/stale.py").exists()
    setup.uninstall(folder, places)
    assert {path for path in folder.rglob("*") if path.is_file()} == theirs
    assert not any([*places.commands.iterdir(), places.menu_entry.exists(), places.login_entry.exists()])


def test_operators_can_read_what_was_unpacked_privately(setup, folder):
    assert (folder / setup.MARK).stat().st_mode & 0o777 == 0o644


def test_start_at_login_stays_as_it_was_unless_it_is_asked_for(setup, places, folder):
    for asked, expected in [(None, True), (False, False), (None, False), (True, True)]:
        setup.register(folder, places, asked)
        assert places.login_entry.exists() == expected


def test_a_folder_that_belongs_to_something_else_is_left_alone(setup, bundle, tmp_path):
    (tmp_path / "runtime").mkdir()
    with pytest.raises(SystemExit, match="not part of OSS Desktop"):
        setup.copy_program(bundle, tmp_path)


def test_a_running_program_is_neither_upgraded_nor_removed(setup, places, bundle, folder):
    program = shutil.copy(shutil.which("cat"), folder / "runtime")
    with subprocess.Popen([program], stdin=subprocess.PIPE):
        with pytest.raises(SystemExit, match="is running"):
            setup.copy_program(bundle, folder)
        with pytest.raises(SystemExit, match="is running"):
            setup.uninstall(folder, places)


def test_the_desktop_entry_quotes_its_program(setup, tmp_path):
    assert '/50%% \\\\$off/bin/oss-desktop" --from-menu\n' in setup.desktop_entry(tmp_path / "50% $off")
