"""Moved."""

from oss_desktop.history.saving import write_import

__all__ = ["write_import"]
