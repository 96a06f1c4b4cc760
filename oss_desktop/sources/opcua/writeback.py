"""Shows the advice on the plant's own screens, through advisory tags."""

import math
import struct
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from asyncua import ua

from oss_desktop.sdk import Advice
from oss_desktop.sources.opcua.options import WriteBack
from oss_desktop.sources.opcua.problems import tag_fault
from oss_desktop.sources.opcua.session import Session, in_parts

EXPIRES_S = 3.0
BEAT_S = 1.0
WRAPS_AT = 32_767  # fits any PLC's integer
TYPES = ua.VariantType
WHOLE = {getattr(TYPES, name) for name in ("Int16", "UInt16", "Int32", "UInt32", "Int64", "UInt64")}

Values = dict[str, float | str]


class Offer(NamedTuple):
    """What the station last published, and when by the monotonic clock."""

    heat: str
    advice: Advice | None
    at: float


class Writer:
    """One session's writes. `valid` is off while the other tags change from one action to the next."""

    def __init__(self, session: Session, tags: WriteBack) -> None:
        self.problem = ""
        self._session = session
        self._tags = tags
        self._types: dict[str, Any] = {}
        self._shown: Values | None = None
        self._sequence = self._beats = 0
        self._written = -math.inf

    async def show(self, offer: Offer | None) -> None:
        """Nothing is written until the station has published, and the heartbeat stops when it stops."""
        if offer is None:
            return
        now = time.monotonic()
        is_current = now - offer.at < EXPIRES_S
        values = _values(offer if is_current else Offer("", None, now), self._tags.prediction_name)
        is_new = self._shown is None or any(
            values[k] != self._shown[k] for k in ("valid", "heat", "action", "amount")
        )
        if not is_new and (now - self._written < BEAT_S or not is_current):
            return
        self._written, self._shown, self.problem = now, values, ""
        if len(self._types) < len(self._tags.nodes):
            await self._learn_types()
        if is_new:
            self._sequence = self._sequence % WRAPS_AT + 1
            await self.withdraw()
        await self._write({k: v for k, v in values.items() if k != "valid"} | {"sequence": self._sequence})
        self._beats = self._beats % (WRAPS_AT - 1) + 1
        beat = self._beats % 2 if self._types.get("heartbeat") == TYPES.Boolean else self._beats
        await self._write({"valid": bool(values["valid"]) and not self.problem, "heartbeat": beat})

    async def withdraw(self) -> None:
        if self._shown is not None:
            await self._write({"valid": False})

    async def _learn_types(self) -> None:
        nodes = self._tags.nodes
        ids = [self._session.node_id(node) for node in nodes.values()]
        kinds, values = await self._session.read(ids, ua.AttributeIds.DataType), await self._session.read(ids)
        for name, kind, value in zip(nodes, kinds, values, strict=True):
            if kind.StatusCode.is_bad():
                self._complain(name, kind.StatusCode)
                continue
            declared = kind.Value.Value
            is_plain = declared.NamespaceIndex == 0 and declared.Identifier <= TYPES.String.value
            self._types[name] = TYPES(declared.Identifier) if is_plain else value.Value.VariantType
            if name == "sequence" and not self._sequence and isinstance(value.Value.Value, int | float):
                self._sequence = int(value.Value.Value)

    async def _write(self, values: Values) -> None:
        writes, nodes = {}, self._tags.nodes
        for name in (name for name in values if name in self._types):
            if (variant := _variant(values[name], self._types[name])) is None:
                self._complain(name, ua.StatusCode(ua.StatusCodes.BadTypeMismatch))
            else:
                node_id = self._session.node_id(nodes[name])
                writes[name] = ua.WriteValue(node_id, ua.AttributeIds.Value, Value=ua.DataValue(variant))
        try:
            results = await in_parts(self._request, [*writes.values()], self._session.limits.write)
        except ua.uaerrors.UaStatusCodeError as error:  # a refusal to be written to must not stop the reading
            results = [ua.StatusCode(error.code)] * len(writes)
        for name, status in zip(writes, results, strict=True):
            if status.is_bad():
                self._complain(name, status)

    async def _request(self, writes: Sequence[Any]) -> list[Any]:
        return await self._session.service.write(ua.WriteParameters(list(writes)))

    def _complain(self, name: str, status: Any) -> None:
        self.problem = (
            self.problem or f"The write-back tag {name} ({self._tags.nodes[name]}) {tag_fault(status.value)}."
        )


def _values(offer: Offer, prediction_name: str) -> Values:
    advice = offer.advice if offer.advice and not offer.advice.abstained else Advice()
    action = advice.action
    prediction = (
        advice.prediction(prediction_name) if prediction_name else next(iter(advice.predictions), None)
    )
    return {
        "valid": bool(action or prediction),
        "heat": offer.heat,
        "action": action.name if action else "",
        "amount": (action.amount or 0.0) if action else 0.0,
        "unit": (action.unit or "") if action else "",
        "prediction": prediction.value if prediction else 0.0,
        "low": prediction.low if prediction else 0.0,
        "high": prediction.high if prediction else 0.0,
    }


def _variant(value: float | str, kind: Any) -> Any:
    """The value in the node's own type; None if that type cannot hold it."""
    try:
        if kind == TYPES.String:
            return ua.Variant(str(value), kind)
        if kind in (TYPES.Float, TYPES.Double):
            return ua.Variant(float(value or 0), kind)
        if kind == TYPES.Boolean and value in (0, 1):
            return ua.Variant(bool(value), kind)
        if kind in WHOLE:
            whole = int(value or 0) if isinstance(value, str) else round(value)
            variant = ua.Variant(whole, kind)
            ua.ua_binary.variant_to_binary(variant)
            return variant if abs(whole - float(value or 0)) <= 0.01 * abs(whole) else None
    except ValueError, struct.error:
        pass
    return None
