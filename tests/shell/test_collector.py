import gc
import sys
import weakref
from types import ModuleType

from oss_desktop.shell.collector import MANY_MODULES, Collector


class Knot:
    def __init__(self):
        self.itself = self


def test_garbage_is_collected_but_what_a_library_brought_is_not_looked_through(qapp, monkeypatch):
    monkeypatch.setattr(gc, "get_threshold", lambda: (0, 10, 10))
    collector = Collector(qapp)
    collector.collect()
    knot = weakref.ref(Knot())
    collector.collect()
    assert knot() is None

    library = [ModuleType(f"part_{number}") for number in range(MANY_MODULES)]
    for module in library:
        monkeypatch.setitem(sys.modules, module.__name__, module)
    collector.collect()
    assert id(library[0]) not in map(id, gc.get_objects())
    collector.deleteLater()
