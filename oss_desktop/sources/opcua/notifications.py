"""Reads a server's notifications. Plain numbers skip asyncua's objects, which cost most of a link's CPU."""

import math
import struct
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from asyncua import ua
from asyncua.common.utils import Buffer
from asyncua.ua.ua_binary import Primitives, from_binary, nodeid_from_binary

Raw = tuple[float, float | str, int]  # a timestamp (0 for none), a value and a status code

DATA_CHANGE = ua.NodeId(ua.ObjectIds.DataChangeNotification_Encoding_DefaultBinary)
EPOCH_US = 11_644_473_600_000_000  # from 1601 to 1970
NUMBERS = dict(enumerate("BbBhHiIqQfd", 1))  # Boolean to Double, by the number of the built-in type
VALUE, STATUS, SOURCE_TIME, SERVER_TIME, SOURCE_PICO, SERVER_PICO = (1 << bit for bit in range(6))


class Message(NamedTuple):
    """`items` pairs a handle with a value. `sequence` is 0 if it only keeps the link alive."""

    sequence: int
    items: list[tuple[int, Raw]]


def raw_of(data: Any) -> Raw:
    """A data value that is not one number, text or time gets a bad status."""
    moment, variant = data.SourceTimestamp or data.ServerTimestamp, data.Value
    stamp, code = moment.timestamp() if moment else 0.0, data.StatusCode.value if data.StatusCode else 0
    value = variant.Value
    if isinstance(value, datetime):
        return (
            stamp,
            value.isoformat() if value.year > 1990 else "",
            code,
        )  # an unset PLC date is 1970 or 1990
    if isinstance(value, int | float):
        return stamp, int(value) if isinstance(value, int) else value, code
    if isinstance(value, ua.LocalizedText):
        value = value.Text or ""
    if isinstance(value, str) or (value is None and variant.VariantType == ua.VariantType.String):
        return stamp, (value or "").partition("\0")[0].strip(), code
    fault = ua.StatusCodes.BadWaitingForInitialData if value is None else ua.StatusCodes.BadTypeMismatch
    return stamp, math.nan, code if code >> 31 else fault


def read_published(data: Buffer) -> Message:
    """The body of a PublishResponse (OPC 10000-4, 5.13.5). Raises if the subscription has ended."""
    nodeid_from_binary(data)
    from_binary(ua.ResponseHeader, data).ServiceResult.check()
    _, available = struct.unpack("<Ii", data.read(8))
    data.skip(4 * max(available, 0) + 1)
    sequence, _, count = struct.unpack("<Iqi", data.read(16))
    items: list[tuple[int, Raw]] = []
    for _ in range(count):
        if nodeid_from_binary(data) != DATA_CHANGE:  # no events are asked for, so it is a status change
            raise ConnectionError
        data.skip(1)
        items += _changes(Primitives.Bytes.unpack(data) or b"")
    return Message(sequence if count > 0 else 0, items)


def _changes(body: bytes) -> list[tuple[int, Raw]]:
    items: list[tuple[int, Raw]] = []
    at = 4
    for _ in range(struct.unpack_from("<i", body)[0]):
        if layout := _layout(body[at + 4], body[at + 5]):
            found = layout.unpack_from(body, at)
            code = found[2] if len(found) == 4 else 0
            items.append((found[0], ((found[-1] // 10 - EPOCH_US) / 1e6, found[1], code)))
            at += layout.size
        else:
            rest = Buffer(body, at)
            items.append((Primitives.UInt32.unpack(rest), raw_of(from_binary(ua.DataValue, rest))))
            at = len(body) - len(rest)
    return items


@cache
def _layout(mask: int, kind: int) -> struct.Struct | None:
    """A handle and a DataValue (OPC 10000-6, 5.2.2.17), if that holds one number with its source time."""
    if not (mask & VALUE and mask & SOURCE_TIME and kind in NUMBERS):
        return None
    parts = ((STATUS, "I"), (SOURCE_TIME, "q"), (SOURCE_PICO, "2x"), (SERVER_TIME, "8x"), (SERVER_PICO, "2x"))
    return struct.Struct(f"<I2x{NUMBERS[kind]}{''.join(code for bit, code in parts if mask & bit)}")
