"""The agent's second school: heats of the twin, many side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from oss_desktop.learning.qlearning import END, Ints, QTable, Steps, learn
from oss_desktop.sdk import Floats, Progress, quietly
from oss_eaf.methods import mdp
from oss_eaf.physics import Bath, blow
from oss_eaf.records import Record
from oss_eaf.settings import Grade, PaperOptions
from oss_eaf.twin.furnace import BLOWING_FROM, FIRST_ANALYSIS, Furnace

HYDROGEN_MEASURED = 0.2  # the share of samples after a blow that have it


class Played(NamedTuple):
    """For each heat: its last state, its blows and their oxygen."""

    state: Ints
    blows: Ints
    nm3: Floats


@dataclass(frozen=True)
class School:
    furnace: Furnace
    grade: Grade
    size: int
    flow_nm3_min: float

    def practise(
        self, table: QTable, options: PaperOptions, rng: np.random.Generator, progress: Progress = quietly
    ) -> tuple[QTable, Played]:
        """Epsilon falls in a straight line, to zero halfway through."""
        epsilon = options.epsilon * np.maximum(1 - 2 * np.arange(options.twin_heats) / options.twin_heats, 0)
        batches = []
        for start in range(0, options.twin_heats, options.heats_at_once):
            table, played = self.play(table, epsilon[start : start + options.heats_at_once], rng, options)
            batches.append(played)
            progress(start / options.twin_heats, "Blowing heats of the twin")
        return table, Played._make(map(np.concatenate, zip(*batches, strict=True)))

    def play(
        self, table: QTable, epsilon: Floats, rng: np.random.Generator, options: PaperOptions | None = None
    ) -> tuple[QTable, Played]:
        """A heat for each epsilon. With `options`, the table learns after each round of blows."""
        count, furnace = len(epsilon), self.furnace
        bath = furnace.charges(rng, rng.uniform(*mdp.MASSES_KG[self.size], count))
        lance = rng.normal(1, furnace.heat_scatter, count) + furnace.lance_wear * rng.uniform(
            -0.5, 0.5, count
        )
        state = mdp.state_of(furnace.analysis(rng, bath) | {"H": np.nan}, self.grade)
        played = Played(state, np.zeros(count, np.int64), np.zeros(count))
        heats = np.flatnonzero(~mdp.is_final(state))
        bath = bath.take(heats)
        for number in range(1, mdp.MOST_BLOWS + 1):
            if not len(heats):
                break
            before = state[heats]
            action = table.explore(before, epsilon[heats], rng)
            nm3 = mdp.ACTIONS_NM3[self.size, action]
            scatter = rng.normal(1, furnace.blow_scatter, len(heats))
            bath = blow(bath, nm3, self.flow_nm3_min, furnace.kinetics, lance[heats] * scatter)
            state[heats] = after = self._sampled(bath, rng)
            played.blows[heats] += 1
            played.nm3[heats] += nm3
            over = mdp.is_final(after) | (number == mdp.MOST_BLOWS)
            if options:
                steps = Steps(before, action, mdp.reward_of(after), np.where(over, END, after))
                table = learn(table, steps, options.alpha, options.gamma)
            heats, bath = heats[~over], bath.take(~over)
        return table, played

    def _sampled(self, bath: Bath, rng: np.random.Generator) -> Ints:
        """A heat's last state has the hydrogen that refining will measure; the others seldom have any."""
        found = self.furnace.analysis(rng, bath)
        known = (found["C"] <= self.grade.carbon_high) | (rng.random(len(bath.C)) < HYDROGEN_MEASURED)
        return mdp.state_of(found | {"H": np.where(known, found["H"], np.nan)}, self.grade)


def furnace_like(records: Sequence[Record], flow_nm3_min: float) -> Furnace:
    """The twin with the history's charges, and the efficiency at which it ends their first blows alike."""
    firsts = [record for record in records if record.melt.first]
    if len(firsts) < 5:
        return Furnace()
    charge, columns = dict(FIRST_ANALYSIS), {}
    for element in charge:
        values = np.array([mdp.analysis_of(r.melt, {}).get(element, np.nan) for r in firsts])
        if (known := values[values > 0]).size >= 5:
            charge[element] = float(known.mean()), float(known.std())
        columns[element] = np.where(np.isnan(values), charge[element][0], values)
    furnace = Furnace(charge=charge)
    columns["Al"] = columns["Al"] * furnace.real_aluminium
    mass_kg, nm3, after = np.array([(r.melt.mass_kg, r.nm3, r.carbon) for r in firsts]).T
    bath, tried = Bath(mass_kg, BLOWING_FROM[0], H=7.5, **columns), np.linspace(0.4, 1.3, 46)
    ends = blow(bath, nm3, flow_nm3_min, replace(furnace.kinetics, efficiency=1.0), tried[:, None]).C
    efficiency = float(tried[np.abs(ends - after).mean(axis=1).argmin()])
    return replace(furnace, kinetics=replace(furnace.kinetics, efficiency=efficiency))
