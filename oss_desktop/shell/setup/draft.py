"""The plant file while it is being edited. Whatever is not changed keeps its comments and its order."""

import shutil
import tomllib
from collections.abc import Mapping, MutableMapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import AoT, InlineTable

from oss_desktop.engine.plant import FORMAT, Plant, read_plant
from oss_desktop.history.output import whole_file
from oss_desktop.sdk import Refusal, validated


class Draft:
    def __init__(self, path: Path) -> None:
        read_plant(path)
        self.path = path
        self._saved = path.read_text("utf-8-sig")
        self._document: Any = tomlkit.parse(self._saved)

    @property
    def stations(self) -> dict[str, dict[str, Any]]:
        return tomllib.loads(self._document.as_string()).get("stations", {})

    def add_station(self, name: str, unit: str) -> None:
        if name.casefold() in map(str.casefold, self.stations):
            raise Refusal(f"There is already a station {name}. Choose another name.")
        try:
            validated(Plant, {"stations": {name: {"unit": unit}}}, "")
        except Refusal:
            raise Refusal("Name the station with up to 64 letters, digits, spaces, dots or dashes.") from None
        self._document.setdefault("stations", tomlkit.table(is_super_table=True))[name] = {"unit": unit}

    def remove_station(self, name: str) -> None:
        del self._document["stations"][name]

    def set_station(self, name: str, title: str, settings: Mapping[str, Any]) -> None:
        wanted = self.stations[name] | {"title": title, "settings": settings}
        self._update(self._document["stations"][name], wanted, self.stations[name])

    def add_source(self, station: str, kind: str) -> None:
        table = self._document["stations"][station]
        if not table.get("sources"):
            table.pop("sources", None)
            table["sources"] = tomlkit.array() if isinstance(table, InlineTable) else tomlkit.aot()
        sources = table["sources"]
        sources.append({"kind": kind} if isinstance(sources, AoT) else _inline({"kind": kind}))

    def remove_source(self, station: str, index: int) -> None:
        del self._document["stations"][station]["sources"][index]

    def set_source(self, station: str, index: int, options: Mapping[str, Any]) -> None:
        present = self.stations[station]["sources"][index]
        table = self._document["stations"][station]["sources"][index]
        self._update(table, {"kind": present["kind"], **options}, present)

    def set_disabled_plugins(self, names: list[str]) -> None:
        self._document["disabled_plugins"] = names

    def save(self) -> None:
        """The former file is kept beside the new one, as .bak."""
        read_plant(self.path).require_engineer("change the set-up")
        if self.path.read_text("utf-8-sig") != self._saved:
            raise Refusal(f"{self.path} was changed by someone else. Discard, and make your changes again.")
        text = self._document.as_string()
        if "format" not in self._document:
            text = f"format = {FORMAT}\n{text}"
        validated(Plant, tomllib.loads(text), str(self.path))
        with whole_file(self.path) as temporary:
            temporary.write_text(text, "utf-8")
            shutil.copymode(self.path, temporary)
            shutil.copy(self.path, self.path.with_name(f"{self.path.name}.bak"))
        self._saved, self._document = text, tomlkit.parse(text)

    def _update(
        self,
        table: MutableMapping[str, Any],
        wanted: Mapping[str, Any],
        present: Mapping[str, Any],
        tags: bool = False,
    ) -> None:
        """An empty value is left out, unless the file has it. Each entry of `tags` takes one line."""
        for key in [key for key in present if wanted.get(key) is None]:
            del table[key]
        for key, value in wanted.items():
            if value is None or value == present.get(key) or (key not in present and value in ("", {})):
                continue
            if not isinstance(value, Mapping):
                table[key] = _without_nones(value)
            elif tags or isinstance(table, InlineTable):
                table[key] = _inline(value)
            else:
                if not isinstance(present.get(key), Mapping):
                    table[key] = tomlkit.table()
                self._update(table[key], value, present.get(key) or {}, tags=key == "tags")


def _inline(values: Mapping[str, Any]) -> InlineTable:
    table = tomlkit.inline_table()
    table.update(_without_nones(values))
    return table


def _without_nones(value: Any) -> Any:
    """TOML has no null."""
    if isinstance(value, Mapping):
        return {key: _without_nones(each) for key, each in value.items() if each is not None}
    return [_without_nones(each) for each in value] if isinstance(value, list) else value
