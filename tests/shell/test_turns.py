from PySide6.QtCore import QObject

from oss_desktop.shell.turns import Turns


def test_steps_run_once_each_in_order_and_one_a_turn(qapp, wait):
    parent, taken, counts = QObject(), [], set()
    turns = Turns(parent)
    first, second = (lambda: taken.append(1)), (lambda: taken.append(2))
    for step in (first, second, first):
        turns.add(step)
    assert taken == []
    wait(lambda: counts.add(len(taken)) or not turns.waiting)
    assert taken == [1, 2]
    assert 1 in counts
