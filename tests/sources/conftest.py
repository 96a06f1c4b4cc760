import itertools

import pytest

from tests.sources.rig import Opened
from tests.sources.servers import COMMANDS, Cable, PlantServer, node

STATIONS = (f"S{number}" for number in itertools.count())


@pytest.fixture(scope="session", params=COMMANDS)
def server(request, tmp_path_factory):
    """Shared by the tests that leave it running."""
    server = PlantServer(request.param, tmp_path_factory.mktemp("server")).launch().start()
    yield server
    server.kill()


@pytest.fixture
def open_source(tmp_path):
    opened = []

    def open_one(kind, journal=(), **options):
        opened.append(Opened(kind, tmp_path, journal, **options))
        return opened[-1]

    yield open_one
    for each in opened:
        each.source.close()


@pytest.fixture
def cable(server):
    cable = Cable(server)
    yield cable
    cable.close()


class Tags:
    """A test's own tags on the shared server, each named after its signal."""

    def __init__(self, server):
        self.server, self.prefix, self.mapping = server, next(STATIONS), {}

    def node(self, name):
        return node(f"{self.prefix}.{name}")

    def write(self, values, **how):
        self.mapping |= {name: self.node(name) for name in values if name not in self.mapping}
        return self.server.write({f"{self.prefix}.{name}": value for name, value in values.items()}, **how)

    def read(self, name):
        return self.server.read(f"{self.prefix}.{name}")


@pytest.fixture
def tags(server):
    return Tags(server)
