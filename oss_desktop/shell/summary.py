"""A snapshot in the operator's words, as both the tile and the station page show it."""

from dataclasses import replace
from typing import NamedTuple

from oss_desktop.engine.messages import AlarmState, Snapshot
from oss_desktop.sdk import MINUTE_S, Action, Prediction, Scene, Unit, counted
from oss_desktop.shell.alarms import standing, worded_alarm
from oss_desktop.widgets import Label, clock, duration, number, theme

TWIN_TRAINED = "TWIN-TRAINED MODEL"
NOW_WITHIN_S = 1.0


class Expected(NamedTuple):
    title: str
    prediction: Prediction
    target: tuple[float, float] | None


class Headline(NamedTuple):
    """`colour` names one of the theme's. `action` is what may be accepted."""

    text: str
    detail: str
    colour: str
    action: Action | None = None
    alarm: AlarmState | None = None


def is_current(snapshot: Snapshot) -> bool:
    return not (snapshot.stale or snapshot.failure)


def headline(snapshot: Snapshot, unit: Unit) -> Headline:
    advice, shape = snapshot.scene.advice, theme.SHAPES["high"]
    if snapshot.failure:
        return Headline(f"{shape} STATION FAILED", snapshot.failure, "high")
    if snapshot.stale:
        cause = advice.abstained or "The data is not current. Use the plant's own screens until it is back."
        return Headline(f"{shape} STALE: NO ADVICE", cause, "high")
    if advice.action:
        return Headline(worded(advice.action), _extras(advice.action), "text", advice.action)
    alarms = [state for state in standing(snapshot.alarms) if _is_here(state, snapshot)]
    if advice.predictions and not advice.abstained and alarms:
        alarm = alarms[0].alarm
        title = f"{theme.SHAPES[alarm.priority]} {alarm.title}"
        return Headline(title, alarm.response, alarm.priority, alarm=alarms[0])
    figures = expected(snapshot, unit)
    if figures and figures[0].target and not advice.abstained:
        main = figures[0].prediction
        return Headline(f"{_title(main, unit)} {_against(main, *figures[0].target)}", "", "muted")
    if figures:
        return Headline("No action advised", advice.abstained or "", "muted")
    return Headline("No advice", advice.abstained or "", "muted")


def cautions(snapshot: Snapshot, unit: Unit) -> list[str]:
    """Each with its shape. An alarm of another heat says which, so that it is not taken for this one's."""
    top = headline(snapshot, unit)
    alarms = [
        f"{theme.SHAPES[state.alarm.priority]} "
        + ("" if _is_here(state, snapshot) else f"{unit.heat_word.capitalize()} {state.heat}: ")
        + worded_alarm(state)
        for state in standing(snapshot.alarms)
        if state is not top.alarm
    ]
    told = {top.detail, *map(worded_alarm, standing(snapshot.alarms))}
    warnings = (*snapshot.problems, *(snapshot.scene.advice.warnings if is_current(snapshot) else ()))
    return alarms + [
        f"{theme.SHAPES['medium']} {text}" for text in dict.fromkeys(warnings) if text not in told
    ]


def expected(snapshot: Snapshot, unit: Unit) -> list[Expected]:
    """The main figure first, and its last forecast; then the first prediction of every other name."""
    scene = snapshot.scene
    by_name: dict[str, list[Prediction]] = {trend.name: [] for trend in unit.trends}
    for prediction in scene.advice.predictions if is_current(snapshot) else ():
        by_name.setdefault(prediction.name, []).append(prediction)
    series = [same for same in by_name.values() if same]
    chosen = [same[0] for same in series]
    if series and len(series[0]) > 1:
        chosen.insert(1, series[0][-1])
    targets = {target.name: (target.low, target.high) for target in scene.display.targets}
    return [Expected(f"{_title(p, unit)} {_when(p, scene)}", p, targets.get(p.name)) for p in chosen]


def worded(action: Action) -> str:
    if action.unit == "min" and (minutes := action.amount) is not None:
        if minutes < 2 and minutes % 1:
            action = replace(action, amount=max(1, round(minutes * MINUTE_S)), unit="s")
        elif action.name == "wait":
            action = replace(action, amount=round(minutes))
    return str(action).replace("Nm3", "Nm³")


def subject(snapshot: Snapshot, unit: Unit) -> str:
    heat = snapshot.scene.heat.id
    return f"{unit.heat_word.capitalize()} {heat}" if heat else ""


def phrase(name: str) -> str:
    return name[:1].upper() + name[1:].replace("_", " ")


def show_mode(badge: Label, snapshot: Snapshot) -> None:
    badge.setText(snapshot.mode.upper())
    theme.mark(badge, "badge", snapshot.mode.value)


def show_age(badge: Label, snapshot: Snapshot) -> None:
    age = "no data" if snapshot.data_age_s is None else f"data {duration(max(0, snapshot.data_age_s))} old"
    badge.setText(f"{theme.SHAPES['high']} STALE · {age}" if snapshot.stale else age)
    theme.mark(badge, "badge", "high" if snapshot.stale else "quiet")


def show_alarms(badge: Label, snapshot: Snapshot) -> None:
    alarms = standing(snapshot.alarms)
    priority = alarms[0].alarm.priority if alarms else "low"
    badge.say(f"{theme.SHAPES[priority]} {counted(len(alarms), 'alarm').upper()}" if alarms else "")
    theme.mark(badge, "badge", priority)


def show_model(badge: Label, snapshot: Snapshot) -> None:
    badge.say(TWIN_TRAINED if snapshot.model and snapshot.model.simulated else "")
    theme.mark(badge, "badge", "twin")


def _is_here(state: AlarmState, snapshot: Snapshot) -> bool:
    return not state.heat or state.heat == snapshot.scene.heat.id


def _title(prediction: Prediction, unit: Unit) -> str:
    return next((t.title for t in unit.trends if t.name == prediction.name), phrase(prediction.name))


def _against(prediction: Prediction, low: float, high: float) -> str:
    """It is sure only if the whole interval says the same."""
    values = prediction.value, prediction.low, prediction.high
    places = ["above" if value > high else "below" if value < low else "on" for value in values]
    return f"{'probably ' * (len(set(places)) > 1)}{places[0]} target"


def _when(prediction: Prediction, scene: Scene) -> str:
    if prediction.for_time is None:
        return "expected"
    if abs(prediction.for_time - scene.now) < NOW_WITHIN_S:
        return "now"
    return f"at {clock(prediction.for_time, scene.zone, '%H:%M')}"


def _extras(action: Action) -> str:
    """The contract gives materials in kg and oxygen in Nm³."""
    parts = []
    for name, value in action.extras.items():
        if isinstance(value, int | float):
            parts.append(f"{phrase(name)} {number(value)}{' Nm³' * (name == 'oxygen')}")
        else:
            parts += [
                f"{item} {number(amount)}{' kg' * (name == 'materials')}" for item, amount in value.items()
            ]
    return "  ·  ".join(parts)
