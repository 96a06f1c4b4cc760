"""Dataclasses to JSON values and arrays, and back with their types checked. Nothing here runs code."""

import dataclasses
import hashlib
import json
import zipfile
from collections.abc import Hashable, Mapping
from functools import cache
from io import BytesIO
from typing import Any, cast

import numpy as np
from pydantic import BaseModel, ConfigDict, TypeAdapter

LARGEST_UNPACKED_BYTES = 2**30
MANIFEST, CHECKSUM = "manifest.json", "SHA256SUMS"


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


def from_plain[T](kind: type[T], plain: Any) -> T:
    """The inverse of `to_plain`, guided by the annotations of `kind`."""
    return _adapter(cast(Hashable, kind)).validate_python((plain,))[0]


def pack(plain: Any) -> bytes:
    """A zip of a JSON manifest, a .npy file for each array, and a checksum. Equal data gives equal bytes."""
    members: dict[str, bytes] = {}

    def store(array: Any) -> dict[str, str]:
        if not isinstance(array, np.ndarray):
            raise TypeError(f"a {type(array).__name__} cannot be stored; use dataclasses and arrays")
        name, content = f"arrays/{len(members)}.npy", BytesIO()
        np.save(content, array, allow_pickle=False)
        members[name] = content.getvalue()
        return {"$array": name}

    members[MANIFEST] = json.dumps(plain, default=store).encode()
    members[CHECKSUM] = _checksum(members)
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            level = None if name == MANIFEST else 1
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, level)
    return buffer.getvalue()


def unpack(content: bytes) -> Any:
    """An edit is refused, since a model's scores would no longer be those of its numbers."""
    with zipfile.ZipFile(BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.filelist) > LARGEST_UNPACKED_BYTES:
            raise ValueError("it unpacks to more than 1 GB")
        members = {one.filename: archive.read(one) for one in archive.filelist if not one.is_dir()}
    if members.pop(CHECKSUM) != _checksum(members):
        raise ValueError("it has been edited")

    def restore(item: dict[str, Any]) -> Any:
        return np.load(BytesIO(members.pop(item["$array"])), allow_pickle=False) if "$array" in item else item

    return json.loads(members[MANIFEST], object_hook=restore)


def _checksum(members: Mapping[str, bytes]) -> bytes:
    lines = (f"{hashlib.sha256(members[name]).hexdigest()}  {name}\n" for name in sorted(members))
    return "".join(lines).encode()


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(tuple[kind], config=ConfigDict(arbitrary_types_allowed=True))
