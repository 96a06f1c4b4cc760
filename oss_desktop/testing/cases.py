"""The conformance tests as pytest cases to inherit."""

from functools import cache
from pathlib import Path
from typing import Any

from oss_desktop.engine.plugins import Plugins
from oss_desktop.history.opening import open_history
from oss_desktop.testing.bench import Bench
from oss_desktop.testing.checks import CHECKS


class UnitConformance:
    """Inherit, and set `unit` to an installed unit's name. Set `history` if it has no twin."""

    unit: str
    method: str = "default"
    history: Path | None = None

    @classmethod
    @cache
    def bench(cls) -> Bench:
        unit = Plugins.load().unit(cls.unit)
        return Bench(unit, cls.method, open_history(cls.history, unit.signals) if cls.history else None)

    def pytest_generate_tests(self, metafunc: Any) -> None:
        if "check" in metafunc.fixturenames:
            metafunc.parametrize("check", list(CHECKS))

    def test_unit(self, check: str) -> None:
        CHECKS[check](self.bench())
