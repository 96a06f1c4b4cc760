"""The conformance tests that every unit passes."""

from oss_desktop.testing.cases import UnitConformance

__all__ = ["UnitConformance"]
