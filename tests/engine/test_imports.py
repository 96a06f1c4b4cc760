import builtins
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from oss_desktop.engine.imports import ImportsInTurn
from oss_desktop.sdk import Lazy


@pytest.fixture
def library(tmp_path, monkeypatch):
    """A package that is slow to get to its own part, as SciPy is."""
    (tmp_path / "slow_library").mkdir()
    (tmp_path / "slow_library/__init__.py").write_text(
        "import time\ntime.sleep(0.3)\nfrom slow_library.part import answer\n"
    )
    (tmp_path / "slow_library/part.py").write_text("import slow_library\ndef answer(): return 42\n")
    (tmp_path / "stuck_library.py").write_text("import builtins\nbuiltins.unstick.wait()\n")
    monkeypatch.syspath_prepend(tmp_path)
    yield
    for name in [name for name in sys.modules if name.startswith(("slow_library", "stuck_library"))]:
        del sys.modules[name]


def test_two_threads_can_begin_at_different_parts_of_a_library(library, monkeypatch):
    monkeypatch.setattr(builtins, "__import__", ImportsInTurn())
    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(Lazy("slow_library:answer"))
        time.sleep(0.1)
        second = pool.submit(Lazy("slow_library.part:answer"))
    assert (first.result(), second.result()) == (42, 42)


def test_an_import_that_hangs_does_not_stop_the_others(library, monkeypatch):
    monkeypatch.setattr(builtins, "__import__", ImportsInTurn(patience_s=0.2))
    monkeypatch.setattr(builtins, "unstick", unstick := threading.Event(), raising=False)
    with ThreadPoolExecutor(1) as pool:
        stuck = pool.submit(builtins.__import__, "stuck_library")
        time.sleep(0.1)
        answer, was_stuck = Lazy("slow_library:answer")(), not stuck.done()
        unstick.set()
    assert (answer, was_stuck) == (42, True)
