"""The gas unit: its reservoir beside reservoirpy's on the same weights, and the speed of its advice."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from pydantic_core import to_json
lazy from reservoirpy import nodes
lazy from scipy.sparse import csr_array

from benchmarks.measure import Result, cpu_seconds
from oss_bfgas import oss_unit
from oss_bfgas.frame import Frame, Layout
from oss_bfgas.methods.cascade import Standard, variable
from oss_bfgas.methods.pages import nrmse_percent
from oss_desktop.learning.reservoir import Readout, Reservoir
from oss_desktop.sdk import DAY_S, Model, Simulation, Station, Tags, Training
from oss_desktop.sdk.plain import to_plain
from oss_desktop.training.replay import answers, moments

UNIT = oss_unit()
STEPS, WASHOUT, TESTED, LIVE = 21_600, 120, 5_000, 500
LEAK, RIDGE = 0.5, 10.0
PEER = "reservoirpy"


def stove_task() -> tuple[np.ndarray, np.ndarray]:
    """The paper's third network: the stoves' gas over 120 steps."""
    history = UNIT.twin(Simulation(UNIT.settings(), 20))
    layout = Layout(60, ("blast_flow", "stove_bfg", "stove_cog"), schedules=("schedule.stoves_on_gas",))
    frame = Frame.read(layout, Tags(history.tags, UNIT.signals), history.end, 19 * DAY_S)
    steps = np.arange(STEPS + TESTED + 120)
    columns = [variable(frame, name, steps) for name in (*layout.names, *layout.schedules)]
    inputs = np.hstack([Standard.of(column)(column) for column in columns])
    labels = np.lib.stride_tricks.sliding_window_view(inputs[1:, 1], 120)
    return inputs[: STEPS + TESTED], labels[: STEPS + TESTED].copy()


def peer_model(reservoir: Reservoir) -> Any:
    layers = [
        nodes.Reservoir(W=csr_array(loop.T.astype(float)), Win=feed.T.astype(float), lr=LEAK, bias=0.0)
        for feed, loop in zip(reservoir.feeds, reservoir.loops, strict=True)
    ]
    chain = layers[0] >> layers[1] >> layers[2] >> layers[3] >> layers[4]
    return chain & (layers >> nodes.Ridge(RIDGE))


def against_reservoirpy() -> Iterator[Result]:
    inputs, labels = stove_task()
    reservoir = Reservoir.random(inputs.shape[1], 5, 200, leak=LEAK)
    peer, readouts = peer_model(reservoir), []
    wide_inputs, wide_labels = inputs.astype(float), labels.astype(float)

    def fit() -> None:
        readouts.append(Readout.fit(reservoir.states(inputs[:STEPS])[WASHOUT:], labels[WASHOUT:STEPS], RIDGE))

    ours = cpu_seconds(fit, 3)
    theirs = cpu_seconds(lambda: peer.fit(wide_inputs[:STEPS], wide_labels[:STEPS], warmup=WASHOUT), 2)
    yield Result("Fit 5 x 200 neurons on 21,600 steps", ours, "s", theirs, PEER, "4 times faster")
    readout, states = readouts[-1], reservoir.states(inputs)
    errors = [
        nrmse_percent(rows, labels[STEPS:])
        for rows in (readout(states[STEPS:]), peer.run(wide_inputs[STEPS:]))
    ]
    yield Result("Its test error (NRMSE)", errors[0], "%", errors[1], PEER, "within 1% of it")

    def live() -> None:
        state = states[-1]
        for row in inputs[:LIVE, None]:
            state = reservoir.states(row, state)[0]
            readout(state)

    ours, theirs = (
        cpu_seconds(live, 3),
        cpu_seconds(lambda: [peer.step(row) for row in wide_inputs[:LIVE]], 3),
    )
    yield Result("A live step of it", ours / LIVE * 1e6, "µs", theirs / LIVE * 1e6, PEER, "twice as fast")


def advice() -> Iterator[Result]:
    method, fits = UNIT.method("default"), []
    history = UNIT.twin(Simulation(UNIT.settings(), UNIT.twin_size))
    job = Training(history, UNIT.signals, UNIT.settings(), method.options())
    yield Result("Fit the default method on 7 days", cpu_seconds(lambda: fits.append(method.train(job))), "s")
    model = Model(UNIT.name, method.name, to_plain(fits[0].parameters), fits[0].inferred)
    yield Result("Its model", len(model.content) / 1000, "kB", goal="under 500")
    later = UNIT.twin(Simulation(UNIT.settings(), 3, seed=1))
    questions = moments(UNIT, later)
    for per_half_hour in (1, 2):
        asked = questions[1::2] if per_half_hour == 1 else questions
        station = Station(UNIT, model)
        replayed = answers(station, later, asked)
        seconds = cpu_seconds(lambda said=replayed: [to_json(one.as_json()) for _, one in said])
        name = f"Replay of one-minute data, asked every {30 // per_half_hour} min"
        yield Result(name, len(questions) / 2 / seconds, "half hours/s", goal="at least 50")
    now = later.end
    seconds = cpu_seconds(lambda: station.display("", now, station.advise("", now)), 10)
    yield Result("Advise and display between samples", seconds * 1000, "ms", goal="under 10")


def run() -> Iterator[Result]:
    yield from against_reservoirpy()
    yield from advice()
