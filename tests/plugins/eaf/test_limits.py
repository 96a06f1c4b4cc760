def test_damaged_samples_never_bring_advice_past_a_hard_limit(doses_on_damaged_heats):
    doses = [dose for seed in range(6) for dose in doses_on_damaged_heats(seed, 8)]
    assert len(doses) > 20
    for heat, advice in doses:
        assert_within_limits(heat, advice)


def assert_within_limits(heat, advice):
    carbon, tonnes = heat.latest("analysis.C"), heat.value("mass") / 1000
    silicon = max([0.3, *(sample.value for sample in heat.all("analysis.Si"))])
    assert heat.text("grade") == "G22Mn7"
    assert carbon.value > 0.235
    assert 1 <= advice.action.amount <= tonnes * min(20, 2 * (9.33 * (carbon.value - 0.1) + 7.98 * silicon))
    for later in (sample for sample in heat.samples if sample.time > carbon.time and sample.value != 0):
        assert later.signal != "oxygen"
        assert not (later.signal == "oxygen_on" and later.usable)
