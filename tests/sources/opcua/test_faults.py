import pytest

from tests.sources.drill import PASSWORD_VARIABLE, Drill
from tests.sources.servers import COMMANDS, PASSWORD

CAUSES = {
    "untrusted certificate": "is not trusted yet (SHA-256",
    "bad status": "has the status BadSensorFailure",
    "freeze": "has stopped sending",
    "kill": "There is no connection",
    "late tags": "is not on the server",
    "operation limits": "There is no connection",
}


@pytest.mark.parametrize("kind", COMMANDS)
def test_at_each_fault_the_station_goes_stale_stops_advising_and_recovers(kind, tmp_path, monkeypatch):
    monkeypatch.setenv(PASSWORD_VARIABLE, PASSWORD)
    drill = Drill(kind, tmp_path)
    problems = {fault: outcome.problem for fault, outcome in drill.run()}

    assert {fault: cause for fault, cause in CAUSES.items() if cause in problems[fault]} == CAUSES, problems
    samples = [sample for sample in drill.journal().samples() if sample.usable]
    assert [s.value for s in samples if s.signal == "analysis.C"] == drill.carbons
    assert [s.value for s in samples if s.signal == "temperature"] == [1590]
    written = (path for path in drill.site.home.rglob("*") if path.is_file())
    assert not any(PASSWORD.encode() in path.read_bytes() for path in written)
