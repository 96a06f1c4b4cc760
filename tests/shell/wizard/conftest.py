import pytest

from oss_desktop.training import process


@pytest.fixture(autouse=True)
def full_priority(monkeypatch):
    """Beside other tests, a child at low priority would starve."""
    monkeypatch.setattr(process, "NICENESS", 0)


@pytest.fixture
def wizard(window):
    page = window.page("Train")
    window.show_page("Train")
    yield page
    page.shut_down()


@pytest.fixture
def onward(wizard, wait):
    """Clicks Next, and expects to reach that step."""

    def to(step):
        wait(lambda: not wizard.job.running)
        wizard.next.click()
        wait(lambda: not wizard.job.running)
        assert wizard.current is step, wizard.problem.text()

    return to


@pytest.fixture
def pick():
    def choose(box, value):
        index = box.findData(value)
        assert index >= 0
        box.setCurrentIndex(index)
        box.activated.emit(index)

    return choose
