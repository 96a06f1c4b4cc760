"""A station in a real engine, taken through each fault of its server. A benchmark times the same drill."""

import asyncio
import time
from contextlib import closing
from typing import NamedTuple

from oss_desktop.engine.client import Engine
from oss_desktop.engine.messages import Snapshot
from oss_desktop.engine.site import DEMO_PLANT, Site
from oss_desktop.sdk import Model
from oss_desktop.sources.opcua.certificates import TrustList
from oss_desktop.sources.opcua.connecting import server_certificate
from oss_desktop.sources.opcua.options import Access
from oss_desktop.store.database import Store
from tests.sources.servers import USER, PlantServer, node, wait_for

PASSWORD_VARIABLE = "OSS_TEST_PASSWORD"
LIMIT = 3  # fewer than the station has tags
FROZEN_ON_S = 1.5  # long enough for the source to give the session up


class Outcome(NamedTuple):
    """What the station said while it was stale, and how long it took each way."""

    problem: str
    stale_after_s: float
    back_after_s: float


class Drill:
    """The login is encrypted throughout. `PASSWORD_VARIABLE` must hold the password."""

    def __init__(self, kind, folder):
        self.server = PlantServer(kind, folder / "server").launch()
        self.site = Site(folder / "plant.toml", folder / "home")
        self.model = Model.read(DEMO_PLANT.parent / "eaf.ossmodel")
        grade = next(iter(self.model.settings["grades"]))
        self.tags = {"heat": "4711", "grade": grade, "mass": 5300.0, "oxygen": 0.0, "temperature": 1590.0}
        self.tags["analysis.C"] = 0.9
        self.carbons = [0.9]
        self.snapshot = self.engine = None

    def run(self):
        """Each fault's name and outcome. After each, the station has advised again."""
        with closing(self):
            self._set_up()
            yield "untrusted certificate", self._untrusted()
            yield "bad status", self._bad_status()
            yield "freeze", self._fault(self.server.freeze, self.server.thaw, lambda: time.sleep(FROZEN_ON_S))
            yield "kill", self._killed()
            yield "late tags", self._late_tags()
            yield "operation limits", self._limited()

    def close(self):
        if self.engine:
            self.engine.close()
        self.server.kill()

    def journal(self):
        with Store.open(None, self.site.home) as store:
            return store.journal.history("eaf1")

    def _set_up(self):
        tags = "".join(f'{name} = "{node(name)}"\n' for name in self.tags)
        login = f'user = "{USER}"\npassword_env = "{PASSWORD_VARIABLE}"'
        self.site.plant_file.write_text(
            f'[stations.eaf1]\nunit = "eaf"\n[[stations.eaf1.sources]]\nkind = "opcua"\n'
            f'url = "{self.server.url}"\n{login}\n[stations.eaf1.sources.tags]\n{tags}'
        )
        with Store.open(None, self.site.home) as store:
            store.models.approve("eaf1", self.model, "drill")
        self.engine = Engine(self.site)
        self.server.write({name: type(value)() for name, value in self.tags.items()})
        self.server.start()

    def _untrusted(self):
        problem = self._wait_stale("not trusted")
        certificate = asyncio.run(server_certificate(Access(url=self.server.url)))
        back = self._recover(lambda: TrustList(self.site.home).trust(self.server.url, certificate), False)
        self.server.write(self.tags)
        self._wait(lambda snapshot: snapshot.scene.advice.action)
        return Outcome(problem, 0.0, back)

    def _bad_status(self):
        carbon = {"analysis.C": self.tags["analysis.C"]}
        return self._fault(
            lambda: self.server.write(carbon, status="BadSensorFailure"), lambda: self.server.write(carbon)
        )

    def _killed(self):
        return self._fault(self.server.kill, self.server.start, lambda: self.server.launch().write(self.tags))

    def _late_tags(self):
        def come_back_empty():
            self.server.launch().start()
            return self._wait_stale("not on the server")

        return self._fault(self.server.kill, lambda: self.server.write(self.tags), come_back_empty)

    def _limited(self):
        self.server.limit = LIMIT
        return self._killed()

    def _fault(self, cause, cure, meanwhile=lambda: None):
        began = time.monotonic()
        cause()
        problem = self._wait_stale()
        stale_after_s = time.monotonic() - began
        later = meanwhile()
        return Outcome(later if isinstance(later, str) else problem, stale_after_s, self._recover(cure))

    def _recover(self, cure, measure=True):
        cure()
        began = time.monotonic()
        self._wait(lambda snapshot: not snapshot.stale)
        back_after_s = time.monotonic() - began
        if measure:
            self.carbons.append(round(self.carbons[-1] + 0.01, 2))
            self.tags["analysis.C"] = self.carbons[-1]
            self.server.write({"analysis.C": self.carbons[-1]})
            self._wait(
                lambda s: s.scene.advice.action and s.scene.heat.value("analysis.C") == self.carbons[-1]
            )
        return back_after_s

    def _wait_stale(self, words=""):
        self._wait(lambda snapshot: snapshot.stale and words in " ".join(snapshot.problems))
        assert self.snapshot.scene.advice.action is None
        assert self.snapshot.scene.advice.abstained
        return " ".join(self.snapshot.problems)

    def _wait(self, condition):
        def holds():
            snapshots = [event for event in self.engine.poll() if isinstance(event, Snapshot)]
            self.snapshot = snapshots[-1] if snapshots else self.snapshot
            return snapshots and condition(self.snapshot)

        wait_for(holds, lambda: self.snapshot and (self.snapshot.problems, self.snapshot.scene.advice))
