"""The paper's agent: Q-learning on the history, then on the twin, then on each new real heat."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from oss_desktop.learning.qlearning import QTable, converge, convergence_plot, learn
from oss_desktop.sdk import Figure, Fit, Refusal, Training
from oss_eaf.methods import mdp, pages
from oss_eaf.methods.default import fit_forecaster
from oss_eaf.methods.episodes import Episode, episode_of, steps_of, usual_contents
from oss_eaf.methods.lessons import Lessons
from oss_eaf.methods.practice import School, furnace_like
from oss_eaf.parameters import Agent, Parameters
from oss_eaf.settings import PaperOptions

HEAT_MASSES_KG = (3000, 9000)  # what the fixed actions can serve


def train(training: Training) -> Fit:
    lessons = Lessons.of(training)
    if training.previous is not None:
        return _continued(training, lessons, training.previous.load(Parameters))
    parameters, _ = lessons.parameters(fit_forecaster)
    if not HEAT_MASSES_KG[0] <= (mass_kg := lessons.inferred["heat_mass_kg"]) <= HEAT_MASSES_KG[1]:
        raise Refusal(
            f"The paper's doses are for heats of 3 to 9 t, and these weigh {mass_kg / 1000:.1f} t. "
            "Train the default method instead."
        )
    options: PaperOptions = training.options
    usual, flow = usual_contents(lessons.heats), lessons.settings.oxygen_flow_nm3_min
    episodes, grade_name = _episodes(lessons, usual)
    furnace, rng = furnace_like(lessons.records, flow), np.random.default_rng(training.seed)
    tables: list[QTable] = []
    figures: list[Figure] = []
    for size, name in enumerate(mdp.SIZES):
        table = QTable.empty(len(mdp.STATES), mdp.ACTIONS_NM3.shape[1], options.visit_floor, mdp.WORST_RETURN)
        steps = steps_of(episodes, size)
        table, changes = converge(
            table, steps, options.history_alpha, options.history_gamma, options.tolerance
        )
        if len(changes):
            figures += [
                convergence_plot(changes, f"Convergence: {name} heats"),
                pages.values(table, size, f"{name} heats, history"),
            ]
        if options.twin_heats:

            def progress(share: float, step: str, done: int = size) -> None:
                training.progress((done + share) / len(mdp.SIZES), step)

            school = School(furnace, lessons.settings.grades[grade_name], size, flow)
            table, played = school.practise(table, options, rng, progress)
            figures += pages.practice(played, name)
        figures += pages.table(table, size, f"{name} heats")
        tables.append(table)

    scope = parameters.scope
    if options.twin_heats:
        lightest, heaviest = mdp.MASSES_KG[mdp.MEDIUM][0], mdp.MASSES_KG[mdp.LARGE][1]
        scope = replace(
            scope, lightest_kg=min(scope.lightest_kg, lightest), heaviest_kg=max(scope.heaviest_kg, heaviest)
        )
    agent = Agent(tuple(tables), usual, tuple(episode.mark for episode in episodes), grade_name)
    return Fit(
        replace(parameters, scope=scope, agent=agent), (*figures, *lessons.figures()), lessons.inferred
    )


def _continued(training: Training, lessons: Lessons, previous: Parameters) -> Fit:
    """One update for each blow of the heats that the agent has not seen, as if it had watched them."""
    if (agent := previous.agent) is None:
        raise Refusal("Only a model of the paper method can go on learning. Choose one, or train afresh.")
    seen = set(agent.seen)
    episodes = [e for e in _episodes(lessons, agent.usual, agent.grade)[0] if e.mark not in seen]
    tables = tuple(
        learn(table, steps_of(episodes, size), training.options.alpha, training.options.gamma)
        for size, table in enumerate(agent.tables)
    )
    figures: list[Figure] = [pages.changes(agent.tables, tables, len(episodes))]
    for size, name in enumerate(mdp.SIZES):
        figures += pages.table(tables[size], size, f"{name} heats")
    agent = replace(agent, tables=tables, seen=(*agent.seen, *(episode.mark for episode in episodes)))
    return Fit(replace(previous, agent=agent), (*figures, *lessons.figures()), lessons.inferred)


def _episodes(lessons: Lessons, usual: dict[str, float], name: str = "") -> tuple[Sequence[Episode], str]:
    """Those of one grade, the commonest unless named: a state says nothing of how far another aim is."""
    settings = lessons.settings
    grades = [settings.grade(logged.heat.text("grade")) for logged in lessons.heats]
    name = name or max(settings.grades, key=lambda known: grades.count(settings.grades[known]))
    episodes = [
        episode
        for logged, grade in zip(lessons.heats, grades, strict=True)
        if grade and grade == settings.grade(name) and (episode := episode_of(logged, grade, usual))
    ]
    if not episodes:
        raise Refusal(
            f"The paper method needs sound heats of the grade {name}, and this history has none. "
            "Add the history's grade to the settings."
        )
    return episodes, name
