"""Serves twins over OPC UA on loopback, in real time, and writes the plant file that reads them."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import tomlkit
from asyncua import Server, ua

from oss_desktop.history.output import whole_file
from oss_desktop.sdk import HOUR_S, History, Refusal, Sample, Signals
from oss_desktop.sources.demo.tags import StationTags
from oss_desktop.sources.opcua.certificates import Certificate, own_identity

HOST = "127.0.0.1"  # asyncua's server is not hardened for a network
PAST_S = 13 * HOUR_S  # more than a station reads at first contact
TICK_S = 0.2
HEADER = "# Written by `oss-desktop demo-server` at each start. All its data are simulated.\n"


@dataclass(frozen=True)
class DemoStation:
    """`entry` is its table in the plant file, less the sources. `play` simulates on from a time."""

    name: str
    entry: Mapping[str, Any]
    signals: Signals
    play: Callable[[float], Iterator[History]]


async def serve(
    stations: Sequence[DemoStation], plant_file: Path, port: int, ready: Callable[[Mapping[str, str]], None]
) -> None:
    """Runs until it is cancelled. `ready` gets the `url` and the certificate's `fingerprint`."""
    logging.getLogger("asyncua").setLevel(logging.CRITICAL + 1)
    if plant_file.exists() and not plant_file.read_bytes().startswith(HEADER.strip().encode()):
        raise Refusal(f"{plant_file} is another plant's file. Choose another folder with --out.")
    identity, start = own_identity(plant_file.parent, "oss-desktop-demo-server"), time.time() - PAST_S
    server = Server()
    await server.init()
    await server.set_application_uri(identity.uri)
    await server.load_certificate(identity.certificate)
    await server.load_private_key(identity.key)
    server.set_server_name("OSS Desktop demo plant (simulated)")
    server.set_endpoint(f"opc.tcp://{HOST}:{port}")
    server.set_identity_tokens([ua.AnonymousIdentityToken])
    server.set_security_policy(
        [
            ua.SecurityPolicyType.Aes256Sha256RsaPss_SignAndEncrypt,
            ua.SecurityPolicyType.Basic256Sha256_SignAndEncrypt,
        ]
    )
    players = [_Player(server, station, plant_file.parent, start) for station in stations]
    for player in players:
        await player.prepare(start)
    try:
        await server.start()
    except OSError as error:
        raise Refusal(
            f"Cannot listen on port {port}: {error.strerror}. Choose another with --port."
        ) from None
    try:
        started = ua.DataValue(ua.Variant.date_time(datetime.fromtimestamp(start, UTC)))
        await server.write_attribute_value(ua.NodeId(ua.ObjectIds.Server_ServerStatus_StartTime), started)
        assert server.bserver
        access = {
            "url": f"opc.tcp://{HOST}:{server.bserver.port}",
            "fingerprint": Certificate(identity.certificate.read_bytes()).fingerprint,
        }
        plant = {
            "name": "Demo plant over OPC UA (simulated)",
            "stations": dict(p.entry(access) for p in players),
        }
        with whole_file(plant_file) as temporary:
            temporary.write_text(HEADER + tomlkit.dumps({"format": 1, **plant}), "utf-8")
        ready(access)
        await asyncio.gather(*(player.run() for player in players))
    finally:
        await server.stop()


class _Player:
    def __init__(self, server: Any, station: DemoStation, base: Path, start: float) -> None:
        self._station = station
        self._folder = Path("lab") / station.name
        self._tags = StationTags(server, station.name, station.signals, base / self._folder)
        self._chunks = station.play(start)
        self._coming: deque[Sample] = deque()

    async def prepare(self, start: float) -> None:
        await self._simulate_past(time.time())
        await self._tags.add(self._coming, start - HOUR_S)
        await self._show_due()

    async def run(self) -> None:
        while True:
            await self._simulate_past(time.time() + HOUR_S)
            await self._show_due()
            await asyncio.sleep(TICK_S)

    def entry(self, access: Mapping[str, str]) -> tuple[str, dict[str, Any]]:
        tags = tomlkit.table()
        for name, tag in self._tags.mapping.items():
            if isinstance(tag, dict):
                tags[name] = tomlkit.inline_table()
                tags[name].update(tag)
            else:
                tags[name] = tag
        sources = [
            {"kind": "opcua", **access, "tags": tags},
            {"kind": "folder", "path": self._folder.as_posix()},
        ]
        return self._station.name, {**self._station.entry, "sources": sources}

    async def _simulate_past(self, moment: float) -> None:
        while not self._coming or self._coming[-1].known_at < moment:
            chunk = await asyncio.to_thread(next, self._chunks)
            self._coming = deque(
                sorted([*self._coming, *chunk.samples()], key=lambda sample: sample.known_at)
            )

    async def _show_due(self) -> None:
        due, now = [], time.time()
        while self._coming and self._coming[0].known_at <= now:
            due.append(self._coming.popleft())
        await self._tags.show(due)
