"""The furnace's state view."""

from oss_eaf.view.panel import EafView

__all__ = ["EafView"]
