"""Shows a piece of journalled advice with its inputs, and works it out again."""

import json
import math
from collections.abc import Iterator, Mapping
from datetime import tzinfo
from functools import partial
from typing import Any

from oss_desktop.engine import curves
from oss_desktop.reports.document import Block, Reproduction, moment, spelled_prediction
from oss_desktop.reports.findings import Finding
from oss_desktop.reports.runs import model_version
from oss_desktop.reports.study import Study
from oss_desktop.sdk import (
    HOUR_S,
    TRUTH,
    Action,
    History,
    Known,
    Prediction,
    Progress,
    Quality,
    Refusal,
    Station,
    Table,
    Tags,
    Unit,
    quietly,
)
from oss_desktop.sdk.heats import FORGOTTEN_AFTER_S
from oss_desktop.store.database import Store
from oss_desktop.store.records import ADVICE, SETTINGS, Record

TOLERANCE = 1e-9  # another processor may round differently
MOST_DIFFERENCES = 20
SECONDS = "%Y-%m-%d %H:%M:%S"


def advice_on(store: Store, station: str, study: Study, finding: Finding) -> list[Record]:
    """With what a continuous unit said since the heat before; and after it too, if it is the latest."""
    given = partial(store.journal.records, station, ADVICE)
    if not study.unit.has_heats:
        return given(finding.start, finding.end, "")
    records = given(finding.start - HOUR_S, finding.end + HOUR_S, finding.name)
    if study.unit.continuous:
        since = study.findings[finding.place - 1].start if finding.place else study.subject.since
        records += given(since, math.inf if finding is study.findings[-1] else finding.start, "")
    return sorted(records, key=lambda record: record.time)


def gist(record: Record) -> tuple[str, str]:
    """Its action or refusal, and its first prediction."""
    action, predictions = record.body["action"], record.body["predictions"]
    said = (
        str(Action(action["name"], action["amount"], action["unit"])) if action else record.body["abstained"]
    )
    first = [f"{p['name']} {spelled_prediction(Prediction(**p))}" for p in predictions[:1]]
    return said or "No action", "".join(first)


def evidence(store: Store, unit: Unit, record: Record, history: History, zone: tzinfo) -> list[Block]:
    """The advice, the model, the settings, and the heat's samples and the latest tags as known then."""
    body, model = record.body, store.models.get(record.body["model"])
    began = body.get("learned_after", 0)
    facts = (
        ("Given", moment(record.time, zone, SECONDS) + ", in shadow: no operator saw it" * body["shadow"]),
        *zip(("Advice", "Prediction"), gist(record), strict=True),
        *(("Reason", reason) for reason in body["reasons"]),
        *(("Warning", warning) for warning in body["warnings"]),
        ("Model", model_version(model)),
        ("Settings", body["settings"]),
        *[("Learned from", f"{moment(began, zone)} on; the journal before was still being read")]
        * (began > 0),
    )
    past = history.between(record.time - max(unit.memory_s, FORGOTTEN_AFTER_S), record.time)
    own = past.rows.take(past.rows.heat == record.heat).samples()
    tags = curves.latest(Known(record.time, {}, Tags(past.tags, unit.signals, record.time)))
    inputs = tuple(
        (moment(s.time, zone, SECONDS), s.signal, s.text or s.value, Quality(s.quality).name.lower())
        for s in (*own, *tags)
        if not s.signal.startswith(TRUTH)
    )
    settings = tuple((name, str(value)) for name, value in _leaves(_settings(store, record)))
    note = "The model also draws on earlier values, and on what it had learned from earlier heats."
    return [
        Table("The advice", ("", "As journalled"), facts),
        Table("Inputs known then", ("Time", "Signal", "Value", "Quality"), inputs, note),
        Table("Settings", ("Setting", "Value"), settings),
    ]


def reproduce(store: Store, unit: Unit, record: Record, progress: Progress = quietly) -> Reproduction:
    """Folds the journal from the first sample that the model had, so that no checkpoint is taken on trust."""
    station = Station(unit, store.models.get(record.body["model"]), _settings(store, record), tolerant=True)
    start = math.inf
    for stretch in store.journal.stretches(
        record.station, record.body.get("learned_after", -math.inf), record.time
    ):
        station.update(stretch)
        start = min(start, stretch.start)
        progress((station.latest - start) / (record.time - start + 1) if stretch else 0.0, "Reproducing")
    answer = json.loads(json.dumps(station.advise(record.heat, record.time).as_json(), default=float))
    then, now = dict(_leaves({name: record.body.get(name) for name in answer})), dict(_leaves(answer))
    rows = [
        (name, str(then.get(name, "")), str(now.get(name, "")))
        for name in then | now
        if not _same(then.get(name), now.get(name))
    ]
    table = Table("Differences", ("Field", "Journalled", "Reproduced"), tuple(rows[:MOST_DIFFERENCES]))
    if not rows:
        return Reproduction(True, "It matches: the same action, predictions and reasons.", table)
    verdict = (
        f"It does not match, in {len(rows):,} of {len(then | now):,} fields. "
        "Check whether the plugin was upgraded or old samples were deleted since."
    )
    return Reproduction(False, verdict, table)


def _settings(store: Store, advice: Record) -> Mapping[str, Any]:
    for record in store.journal.records(advice.station, SETTINGS):
        if record.body["hash"] == advice.body["settings"]:
            return record.body["values"]
    raise Refusal("The settings of that advice are not in the journal. Restore it from a backup.")


def _leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping | list):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value, 1):
            yield from _leaves(item, f"{path}.{key}" if path else str(key))
    else:
        yield path, value


def _same(then: Any, now: Any) -> bool:
    if isinstance(then, float) and isinstance(now, float):
        return math.isclose(then, now, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    return then == now
