import os
import sys
import threading

import pytest

from oss_desktop.sdk import Refusal
from oss_desktop.training import process
from oss_desktop.training.process import Child, Stage, part_of


class Script:
    """Work that the child can unpickle without importing this file: `progress` is a name in the code."""

    def __init__(self, code):
        self.code = code

    def __reduce__(self):
        return eval, (f"lambda progress: {self.code}",)


@pytest.fixture
def child(monkeypatch):
    monkeypatch.setattr(process, "NICENESS", 1)
    child = Child()
    yield child
    child.stop()


def test_work_runs_elsewhere_and_the_process_outlives_its_faults(child):
    stages = []
    work = Script("(progress(0.5, 'a'), progress(0.2, 'b'), progress(7, 'c'), __import__('os').getpid())[-1]")
    pid = child.call(work, stages.append)
    assert pid != os.getpid()
    assert [stage[:2] for stage in stages] == [(0.5, "a"), (0.5, "b"), (1.0, "c")]
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        child.call(Script("1 / 0"))
    with pytest.raises(Refusal, match="x is damaged"):
        child.call(Script("__import__('oss_desktop.sdk').sdk.Model.from_content(b'', 'x')"))
    with pytest.raises(RuntimeError, match="pickle"):
        child.call(Script("lambda: 0"))
    assert child.call(work) == pid
    if sys.platform != "win32":
        assert os.getpriority(os.PRIO_PROCESS, pid) == min(19, os.nice(0) + 1)


def test_stopping_ends_work_that_never_reports_again(child):
    def stop(stage):
        threading.Thread(target=child.stop).start()

    with pytest.raises(Refusal, match="stopped before it was done"):
        child.call(Script("(progress(0.1, 'stuck'), sum(iter(int, 1)))"), stop)


def test_time_left_follows_the_pace_once_there_is_one():
    assert Stage(0.25, "", 10).left_s == 30
    assert Stage(0.0, "", 10).left_s is None
    assert Stage(0.5, "", 0.1).left_s is None


def test_a_part_reports_within_its_span():
    heard = []
    part_of(lambda *said: heard.append(said), 0.5, 0.75, "paper")(0.5, "Fitting")
    assert heard == [(0.625, "paper: Fitting")]
