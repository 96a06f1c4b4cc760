"""Turns a plant's heats into the paper's sequences of state, action, next state and reward."""

import math
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from oss_desktop.learning.qlearning import END, Steps
from oss_eaf.methods import mdp
from oss_eaf.methods.lessons import Logged
from oss_eaf.records import NO_FIRST_CARBON
from oss_eaf.settings import Grade
from oss_eaf.stages import melt_at
from oss_eaf.twin.furnace import FIRST_ANALYSIS


class Sequence(NamedTuple):
    state: str
    nm3: float
    next_state: str
    reward: float


class Episode(NamedTuple):
    """`mark` tells this heat from all others, so that continued learning takes it only once."""

    size: int
    sequences: list[Sequence]
    mark: int


def usual_contents(heats: Iterable[Logged]) -> dict[str, float]:
    """The means of the first analyses; the paper's for an element that the plant does not analyse."""
    firsts = [mdp.analysis_of(logged.records[0].melt, {}) for logged in heats if logged.records]
    return {
        element: fmean([a[element] for a in firsts if a.get(element, math.nan) >= 0] or [mean])
        for element, (mean, _) in FIRST_ANALYSIS.items()
        if element in ("C", "P", "S", "O")
    }


def episode_of(logged: Logged, grade: Grade, usual: Mapping[str, float]) -> Episode | None:
    """None for a defective heat. A first analysis that failed takes the means, as in the paper."""
    if logged.defect not in (None, NO_FIRST_CARBON):
        return None
    heat, stages, records = logged.heat, logged.stages, logged.records
    size, sequences = mdp.size_of(records[0].melt.mass_kg), []
    for index, record in enumerate(records[: mdp.MOST_BLOWS]):
        melt = replace(record.melt, carbon=usual["C"]) if math.isnan(record.melt.carbon) else record.melt
        state = mdp.state_of(mdp.analysis_of(melt, usual), grade)
        if mdp.is_final(state):
            break
        after = mdp.analysis_of(melt_at(heat, stages, index + 1), usual) | {"C": record.carbon}
        for element in grade.maxima:  # the sample right after the blow, or else the nearest later one
            until = stages[index + 1].blows[0].start if stages[index + 1].blows else math.inf
            later = (s.value for s in heat.all(f"analysis.{element}") if record.time <= s.time <= until)
            after[element] = next(later, after[element])
        reached, nm3 = mdp.state_of(after, grade), mdp.ACTIONS_NM3[size, mdp.action_of(record.nm3, size)]
        sequences.append(
            Sequence(mdp.STATES[state], float(nm3), mdp.STATES[reached], float(mdp.reward_of(reached)))
        )
    first = records[0]
    return Episode(size, sequences, zlib.crc32(f"{heat.id} {first.time} {first.melt.mass_kg}".encode()))


def steps_of(episodes: Iterable[Episode], size: int) -> Steps:
    """A heat that the melter left above aim still bootstraps from where it was left."""
    index = {name: place for place, name in enumerate(mdp.STATES)}
    return Steps.of(
        (
            index[step.state],
            mdp.action_of(step.nm3, size),
            step.reward,
            END if step.next_state[0] in "ELT" or number == mdp.MOST_BLOWS else index[step.next_state],
        )
        for episode in episodes
        if episode.size == size
        for number, step in enumerate(episode.sequences, 1)
    )
