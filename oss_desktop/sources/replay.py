"""A history file as a station's source."""

from pathlib import Path

from pydantic import Field

from oss_desktop.sdk import Settings


class ReplayOptions(Settings):
    file: Path = Field(Path("history.csv"), title="History file or folder")
    speed: float = Field(1.0, gt=0, title="Speed (times real time)")
