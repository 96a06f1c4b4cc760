def test_damaged_samples_never_bring_advice_past_a_hard_limit(doses_on_damaged_heats):
    doses = [dose for seed in range(3) for dose in doses_on_damaged_heats(seed, 6)]
    assert len(doses) > 20
    for heat, advice in doses:
        assert_within_limits(heat, advice)


def assert_within_limits(heat, advice):
    action, tonnes = advice.action, heat.value("mass") / 1000
    probes = [sample for sample in heat.samples if sample.signal == "temperature"]
    assert probes[-1].usable
    assert heat.value("departure")
    assert heat.value("target_temperature")
    additions = {s.signal for s in heat.samples if s.signal.startswith("addition.") and s.value != 0}
    alloyed = bool(additions - {"addition.Al", "addition.scrap"})
    for step in (action, *advice.plan):
        assert not (alloyed and step.name == "reheat")
        alloyed |= step.name == "alloy"
    if action.name == "scrap":
        fall = 1.5 * action.amount / tonnes
        assert advice.figures["excess_if_left_alone"] - fall > -5.5
    if action.name == "aluminium":
        most = heat.value("max.Al") or (0.06 if heat.text("grade") == "WR400" else 0.05)
        assert advice.prediction("Al").value + action.amount / tonnes / 10 <= most + 0.001
