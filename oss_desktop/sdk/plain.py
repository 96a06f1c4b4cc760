"""Dataclasses to JSON values and arrays, and back with their types checked. Nothing here runs code."""

import dataclasses
import json
import zipfile
from collections.abc import Hashable, Mapping
from functools import cache
from io import BytesIO
from typing import Any, TypeVar, cast

import numpy as np
from pydantic import BaseModel, ConfigDict, TypeAdapter

T = TypeVar("T")

LARGEST_UNPACKED_BYTES = 2**30
MANIFEST = "manifest.json"


def to_plain(value: Any) -> Any:
    """Nested dataclasses, tuples and mappings as dicts and lists. Arrays stay arrays."""
    if dataclasses.is_dataclass(value):
        return {field.name: to_plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if isinstance(value, Mapping):
        return {key: to_plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_plain(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def from_plain(kind: type[T], plain: Any) -> T:
    """The inverse of `to_plain`, guided by the annotations of `kind`."""
    return _adapter(cast(Hashable, kind)).validate_python((plain,))[0]


def pack(plain: Any) -> bytes:
    """A zip of one JSON manifest and a .npy file for each array. Equal data gives equal bytes."""
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:

        def store(array: Any) -> dict[str, str]:
            if not isinstance(array, np.ndarray):
                raise TypeError(f"a {type(array).__name__} cannot be stored; use dataclasses and arrays")
            name, content = f"arrays/{len(archive.filelist)}.npy", BytesIO()
            np.save(content, array, allow_pickle=False)
            archive.writestr(zipfile.ZipInfo(name), content.getvalue(), zipfile.ZIP_DEFLATED, 1)
            return {"$array": name}

        archive.writestr(zipfile.ZipInfo(MANIFEST), json.dumps(plain, default=store), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def unpack(content: bytes) -> Any:
    with zipfile.ZipFile(BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.filelist) > LARGEST_UNPACKED_BYTES:
            raise ValueError("it unpacks to more than 1 GB")

        def restore(item: dict[str, Any]) -> Any:
            if "$array" not in item:
                return item
            return np.load(BytesIO(archive.read(item["$array"])), allow_pickle=False)

        return json.loads(archive.read(MANIFEST), object_hook=restore)


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(tuple[kind], config=ConfigDict(arbitrary_types_allowed=True))
