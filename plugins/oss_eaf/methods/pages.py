"""The wizard's pages for the paper's agent."""

from collections.abc import Sequence

import numpy as np

from oss_desktop.learning.qlearning import NO_ACTION, Ints, QTable
from oss_desktop.sdk import Figure, Floats, HeatMap, Line, Plot, Table, counted
from oss_eaf.methods import mdp
from oss_eaf.methods.practice import Played

MOST_STATES = 14
LEGEND = "States spell C, P, S, H and O: T target, C close, F far (for H: not measured)."


def values(learned: QTable, size: int, name: str) -> HeatMap:
    shown = np.where(learned.visits > 0, learned.values, np.nan)
    note = f"{LEGEND} An action is advised only after {learned.floor} visits."
    return _map(f"Q-values: {name}", "Q-value", learned, shown, size, note)


def table(learned: QTable, size: int, name: str) -> list[Figure]:
    if not learned.visits.any():
        return []
    digits = np.log10(np.where(learned.visits > 0, learned.visits, np.nan))
    visits = _map(f"Visits: {name}", "Visits (1 is ten, 3 a thousand)", learned, digits, size, LEGEND)
    return [values(learned, size, name), visits]


def practice(played: Played, name: str) -> list[Figure]:
    carbon, reward = np.array([state[0] for state in mdp.STATES])[played.state], mdp.reward_of(played.state)
    ends = {
        "On aim, all in range": reward == mdp.ON_AIM,
        "Under aim, all in range": reward == mdp.UNDER_AIM,
        "Carbon right, but not P, S, H or O": mdp.is_final(played.state) & (reward == mdp.NOT_THERE),
        "Overblown": carbon == "E",
        "Out of blows": ~mdp.is_final(played.state),
    }
    heats = np.arange(len(carbon))
    halves, parts = np.array_split(heats, min(2, len(heats))), np.array_split(heats, min(30, len(heats)))
    means = {f"{end} (%)": 100.0 * was for end, was in ends.items()}
    means |= {"Blows a heat": played.blows, "Oxygen a heat (Nm³)": played.nm3}
    rows: tuple[tuple[str | float, ...], ...] = tuple(
        (title, *(round(float(column[half].mean()), 2) for half in (halves[0], halves[-1])))
        for title, column in means.items()
    )
    done = np.array([part[-1] + 1.0 for part in parts])
    lines = tuple(
        Line(end, done, np.array([100 * was[p].mean() for p in parts])) for end, was in ends.items()
    )
    return [
        Table(f"Outcomes on the twin: {name} heats", ("", "Exploring", "Greedy"), rows, "Simulated."),
        Plot(f"Learning on the twin: {name} heats", "Heats", "% of heats", lines, "Simulated."),
    ]


def changes(before: Sequence[QTable], after: Sequence[QTable], heats: int) -> Table:
    """The states whose advice continued learning has changed."""
    states, rows = np.arange(len(mdp.STATES)), []
    for size, (old, new) in enumerate(zip(before, after, strict=True)):
        was, now = old.best(states), new.best(states)
        doses = {NO_ACTION: "none", **{k: f"{nm3:g}" for k, nm3 in enumerate(mdp.ACTIONS_NM3[size])}}
        rows += [(mdp.SIZES[size], mdp.STATES[s], doses[was[s]], doses[now[s]]) for s in states[was != now]]
    columns = ("Heats", "State", "Was (Nm³)", "Is (Nm³)")
    return Table(
        "Advice that changed", columns, tuple(rows), f"Learned from {counted(heats, 'new heat')}. {LEGEND}"
    )


def _map(title: str, label: str, learned: QTable, shown: Floats, size: int, note: str) -> HeatMap:
    states = _busiest(learned)
    columns = tuple(f"{nm3:g} Nm³" for nm3 in mdp.ACTIONS_NM3[size])
    return HeatMap(title, label, tuple(mdp.STATES[state] for state in states), columns, shown[states], note)


def _busiest(learned: QTable) -> Ints:
    visits = learned.visits.sum(axis=1)
    return np.argsort(-visits, kind="stable")[: min(MOST_STATES, np.count_nonzero(visits))]
