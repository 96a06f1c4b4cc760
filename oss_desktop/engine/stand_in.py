"""A unit with none of its plugin's code, so that a broken station still journals its samples."""

from typing import Any, NoReturn

from oss_desktop.sdk import API_VERSION, Refusal, Signal, Signals, Unit
from oss_desktop.sdk.plain import from_plain
from oss_desktop.store.keeper import Keeper
from oss_desktop.store.records import SETTINGS


def stand_in(station: str, name: str, unit: Unit | None, keeper: Keeper | None) -> Unit:
    """Where the plugin did not even load, the signals are those that the journal last saw it declare."""
    signals = unit.signals if unit else _journalled_signals(station, keeper)
    return Unit(
        name,
        unit.title if unit else name,
        API_VERSION,
        signals,
        (),
        _shut,
        _shut,
        _shut,
        unit.trends if unit else (),
    )


def _journalled_signals(station: str, keeper: Keeper | None) -> Signals:
    try:
        records = keeper.open_store().journal.records(station, SETTINGS, latest=1) if keeper else []
    except Refusal:
        records = []
    return Signals(*(from_plain(Signal, signal) for record in records for signal in record.body["signals"]))


def _shut(*_: Any) -> NoReturn:
    raise Refusal("The plugin is shut out.")
