import gc
import multiprocessing
import threading
from types import SimpleNamespace

import pytest
from plants import dense_model, eventually, live_station, site_with

from oss_desktop.engine.client import Engine
from oss_desktop.shell.collector import collect_garbage
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.window import Window


@pytest.fixture
def wait(qapp):
    """Runs the event loop until the condition holds, and returns its value."""

    def until(condition):
        def met():
            qapp.processEvents()
            collect_garbage()
            return condition()

        return eventually(met)

    gc.disable()  # as in the application: a background thread must never collect Qt objects
    yield until
    gc.collect()
    gc.enable()


@pytest.fixture
def site(tmp_path, dense_plugin):
    """One live station, `one`, with a model in service. Override this for another plant."""
    return site_with(tmp_path / "plant", live_station("one"), one=dense_model())


@pytest.fixture
def desk(qapp, site, wait):
    """A desk on a real engine. A thread or process that outlives the test fails it."""
    threads, processes = set(threading.enumerate()), set(multiprocessing.active_children())
    desk = Desk(site, Engine(site))
    try:
        wait(lambda: desk.plugin_states is not None)
        yield desk
    finally:
        desk.close()
    for thread in set(threading.enumerate()) - threads:
        thread.join(30)
    assert set(threading.enumerate()) <= threads
    assert set(multiprocessing.active_children()) <= processes


@pytest.fixture
def window(desk, qtbot):
    """`window.page(name)` builds a page at once; `window.show_page(name)` shows it."""
    window = Window(desk)
    qtbot.addWidget(window)
    window.resize(1366, 768)
    window.show()
    return window


@pytest.fixture
def desk_without_engine(qapp, site):
    """For pages that need none, as an engine is slow to start."""
    desk = Desk(site, SimpleNamespace(poll=list, send=lambda *_: 0, close=list))
    desk.plugin_states = ()
    yield desk
    desk.close()
