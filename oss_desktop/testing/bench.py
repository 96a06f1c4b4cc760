"""A unit with a trained model, fresh heats and questions: what the conformance tests work on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oss_desktop.sdk import Advice, History, Model, Simulation, Station, Unit
from oss_desktop.training.replay import Question, answers, moments
from oss_desktop.training.scoring import reviews
from oss_desktop.training.train import Recipe, train
from oss_desktop.training.twins import simulate

QUESTIONS = 24


class Nonconformance(AssertionError):
    """What a unit did wrong, and what its author should change."""


def require(condition: object, remedy: str) -> None:
    if not condition:
        raise Nonconformance(remedy)


@dataclass(eq=False)
class Bench:
    """Data comes from the unit's twin, unless a `given` history is split into earlier and later heats."""

    unit: Unit
    method: str = "default"
    given: History | None = None
    given_model: Model | None = None

    @cached_property
    def _histories(self) -> tuple[History, History]:
        settings = self.unit.settings()
        if self.given is not None:
            heats = reviews(self.unit, settings, self.given)
            require(len(heats) > 1, "The history has fewer than two heats. Check its heat column.")
            cut = heats[-min(30, len(heats) // 3 + 1)].start - 1
            return self.given.between(until=cut), self.given.between(cut)
        require(
            self.unit.twin, "The checks need data. Give the unit a twin, or pass a history with --history."
        )
        size = 1 if self.given_model else self.unit.twin_size
        earlier = simulate(self.unit, Simulation(settings, size, seed=1))
        later = Simulation(settings, 16 if self.unit.has_heats else 1, 2, 0, earlier.end + 600, 100_000)
        return earlier, simulate(self.unit, later)

    @property
    def history(self) -> History:
        return self._histories[1]

    @cached_property
    def model(self) -> Model:
        return self.given_model or train(self.unit, self._histories[0], Recipe(self.method)).model

    @cached_property
    def questions(self) -> list[Question]:
        """Spread over the history: half at the instant of a sample, half a little later."""
        every = moments(self.unit, self.history)
        require(every, "The history has no reading or event of any heat. Check the signals' names and kinds.")
        chosen = np.unique(np.linspace(0, len(every) - 1, QUESTIONS).astype(int))
        return sorted(every[i]._replace(time=every[i].time + 20 * (n % 2)) for n, i in enumerate(chosen))

    @cached_property
    def expected(self) -> list[Advice]:
        return self.ask(self.history)

    def station(self) -> Station:
        return Station(self.unit, self.model)

    def ask(
        self, history: History, station: Station | None = None, questions: Sequence[Question] | None = None
    ) -> list[Advice]:
        asked = self.questions if questions is None else questions
        return [advice for _, advice in answers(station or self.station(), history, asked)]


def require_same(found: Sequence[Advice], expected: Sequence[Advice], remedy: str) -> None:
    for ours, theirs in zip(found, expected, strict=True):
        (words, numbers), (other_words, other_numbers) = _parts(ours), _parts(theirs)
        same = words == other_words and np.allclose(numbers, other_numbers, 1e-6, 1e-9, equal_nan=True)
        require(same, f"{remedy}\n  got      {_brief(ours)}\n  expected {_brief(theirs)}")


def _parts(advice: Advice) -> tuple[object, list[float]]:
    action = advice.action
    words = advice.abstained, action and action.name, [(p.name, p.for_time) for p in advice.predictions]
    amount = action.amount if action and action.amount is not None else math.nan
    return words, [amount, *(number for p in advice.predictions for number in (p.value, p.low, p.high))]


def _brief(advice: Advice) -> str:
    return f"{advice.action or advice.abstained}; {advice.predictions[:2]}"
