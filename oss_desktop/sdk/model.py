"""A trained model, and its `.ossmodel` file."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from oss_desktop.sdk.figures import Figure
from oss_desktop.sdk.plain import LARGEST_UNPACKED_BYTES, from_plain, pack, to_plain, unpack
from oss_desktop.sdk.refusal import Refusal

FORMAT = 1


@dataclass(frozen=True)
class Score:
    """One prediction against what was measured, in plant units. The bounds of the error are at 95%."""

    name: str
    unit: str
    count: int
    answered: float
    mae: float
    mae_low: float
    mae_high: float
    bias: float
    r2: float
    coverage: float


@dataclass(frozen=True, eq=False)
class Model:
    """Immutable. `scores` come from later heats than those of the fit that they judge."""

    unit: str
    method: str
    parameters: Any
    settings: Mapping[str, Any] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 0
    simulated: bool = False
    data_hash: str = ""
    data_start: float = 0.0
    data_end: float = 0.0
    heats: int = 0
    scores: tuple[Score, ...] = ()
    figures: tuple[Figure, ...] = ()

    def load[T](self, kind: type[T]) -> T:
        """The dataclass that the method returned as its parameters."""
        try:
            return from_plain(kind, self.parameters)
        except ValueError as error:
            raise Refusal(
                f"The {self.method} model does not fit this version of {self.unit}. Train it again."
            ) from error

    @cached_property
    def content(self) -> bytes:
        return pack({"format": FORMAT, **to_plain(self)})

    @cached_property
    def id(self) -> str:
        return hashlib.sha256(self.content).hexdigest()[:12]

    @classmethod
    def from_content(cls, content: bytes, name: str) -> Model:
        try:
            plain = unpack(content)
            version = int(plain.pop("format"))
            model = from_plain(cls, plain) if version <= FORMAT else None
        except Exception as error:  # zipfile, zlib, json, numpy and pydantic each have their own
            raise Refusal(f"{name} is damaged, edited or no model file. Copy or train it again.") from error
        if model is None:
            raise Refusal(f"{name} has the newer model format {version}. Upgrade OSS Desktop to open it.")
        vars(model)["content"] = content  # its id stays that of the file, whatever zlib is installed
        return model

    @classmethod
    def read(cls, path: Path) -> Model:
        try:
            if path.stat().st_size > LARGEST_UNPACKED_BYTES:
                raise Refusal(f"{path} is over 1 GB, too large for a model. Choose the .ossmodel file.")
            return cls.from_content(path.read_bytes(), str(path))
        except OSError as error:
            raise Refusal(f"Cannot read the model {path}: {error.strerror}. Check the path.") from error
