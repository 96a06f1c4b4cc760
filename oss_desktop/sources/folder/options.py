"""What a plant file says about a watched folder."""

from pathlib import Path

from pydantic import Field

from oss_desktop.sdk import Settings


class FolderOptions(Settings):
    path: Path = Field(title="Folder")
    pattern: str = Field("*", title="File names", description="Such as EAF1_*.csv", min_length=1)
    mapping: Path | None = Field(None, title="Mapping file", description="As for the import command")
    settle_s: float = Field(
        2, title="Settling time (s)", description="How long a file must stay unchanged", gt=0, le=600
    )
