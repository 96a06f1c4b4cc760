"""Moved."""

from oss_desktop.history.importer import SUFFIXES

__all__ = ["SUFFIXES"]
