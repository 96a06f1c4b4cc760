"""The furnace's state view."""

from oss_fecr.view.panel import FurnaceView

__all__ = ["FurnaceView"]
