import gc
import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings
lazy from plants import install
lazy from postgres import Postgres, programs

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
for threads in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(threads, "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_user_folder(tmp_path_factory):
    """Tests never touch the real user's last plant or layout."""
    folder = str(tmp_path_factory.mktemp("user"))
    os.environ.update(XDG_DATA_HOME=folder, XDG_CONFIG_HOME=folder, WIN_PD_OVERRIDE_LOCAL_APPDATA=folder)


@pytest.fixture(scope="module", autouse=True)
def no_garbage_left():
    """Qt objects must not wait to be collected by some later test's background thread."""
    yield
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def postgres():
    if sys.platform != "linux" and not programs():
        pytest.skip("PostgreSQL's programs are not on the PATH")
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    """The plant file's `database`: none, and a fresh PostgreSQL one."""
    return request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None


@pytest.fixture
def dense_plugin(tmp_path, monkeypatch):
    """Installs the unit `dense` and the source `ticking`, here and in child processes."""
    folder = install(tmp_path / "site", dense="dense_unit:dense", ticking="dense_unit")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(folder), str(Path(__file__).with_name("kit"))]))
    return folder
