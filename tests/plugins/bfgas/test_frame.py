import numpy as np
import pytest

from oss_bfgas.frame import Frame, Layout, sampling_period_s
from oss_bfgas.parameters import Parameters
from oss_bfgas.signals import BY_NAME, SIGNALS
from oss_desktop.sdk import Series, Tags


def tags_of(time, **values):
    return Tags({name: Series.of(time, np.broadcast_to(v, len(time))) for name, v in values.items()}, SIGNALS)


@pytest.mark.parametrize(("oxygen", "flow"), [({}, 474_000), ({"blast_oxygen": 25}, 450_000)])
def test_flow_and_calorific_value_follow_from_the_gas_analysis(oxygen, flow):
    tags = tags_of(np.arange(5) * 60.0, blast_flow=300_000, co=24, co2=22, h2=4, **oxygen)
    frame = Frame.read(Layout(60, tuple(BY_NAME)), tags, 240, 240)
    assert frame["bfg_flow"] == pytest.approx(flow)
    assert frame["bfg_ncv"] == pytest.approx(0.1263 * 24 + 0.1079 * 4)


@pytest.mark.parametrize(("spacing", "period"), [(5, 60), (60, 60), (300, 300), (3600, 3600)])
def test_the_sampling_period_survives_jitter_and_lost_rows(spacing, period):
    rng = np.random.default_rng(0)
    time = (np.arange(500) * spacing + rng.uniform(-1, 1, 500))[rng.random(500) > 0.2]
    assert sampling_period_s(tags_of(time, bfg_flow=1.0)) == period


def test_a_live_frame_ends_like_the_training_frame(model, later):
    layout, tags = model.load(Parameters).layout, Tags(later.tags, SIGNALS)
    whole = Frame.read(layout, tags, later.end, 86_340)
    for step in (500, 900, 1300):
        now = whole.times[step]
        live = Frame.read(layout, tags.as_of(now), now, step * 60)
        np.testing.assert_allclose(live.values, whole.values[:, : step + 1])
        for name in layout.schedules:
            then = whole.planned(name, np.array([step]), layout.horizons)
            np.testing.assert_array_equal(live.planned(name, live.last, layout.horizons), then)
