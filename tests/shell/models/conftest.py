import pytest

from oss_desktop.training import process


@pytest.fixture(autouse=True)
def full_priority(monkeypatch):
    """Beside other tests, a child at low priority would starve."""
    monkeypatch.setattr(process, "NICENESS", 0)
