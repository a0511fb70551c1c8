import pytest
from attrs import frozen

from chaos.nats_server import NatsServer, connected, online
from session_messaging.testing import EmbeddedRig, Rig
from tests.nats.network import Stranger
from tests.support import need


@pytest.fixture
def server(tmp_path):
    need("nats-server")
    with NatsServer(tmp_path / "server") as running:
        yield running


@pytest.fixture
def rows(server):
    """`rows(name)` gives the rows of a machine that trusts the others. `main` is the config of the first row."""

    def rows(name, main=None, **nats):
        nats = {"servers": [server.url], "machine": name, "trust": True} | nats
        return {"session-messaging": main or {}, "handoff": {}, "nats": nats}

    return rows


@pytest.fixture
def machine(rows, start_host, tmp_path):
    """`machine(name)` starts a process in the home of that name."""
    return lambda name, host=EmbeddedRig, **settings: start_host(host, rows(name, **settings), tmp_path / name)


@frozen
class Side:
    rig: Rig
    session: str
    #: The session's id on the other machine.
    address: str

    def send(self, other, message, delivery="steer"):
        return self.rig.send(self.session, other.address, message, delivery)

    def call(self, tool, **arguments):
        return self.rig.call(self.session, tool, **arguments)

    @property
    def received(self):
        return self.rig.received(self.session)

    @property
    def notices(self):
        return self.rig.notices(self.session)


@pytest.fixture
def pair(machine):
    """Two machines that have met, `east` and `west`, with a session each. Each argument is one's settings."""

    def pair(east=None, west=None):
        sides = []
        for name, title, settings in (("east", "规划师", east), ("west", "工程师", west)):
            rig = machine(name, **settings or {})
            session = rig.session(title)
            sides.append(Side(rig, session, f"{session}@{name}"))
        online(sides[0].rig, sides[1].address)
        online(sides[1].rig, sides[0].address)
        return sides

    return pair


@pytest.fixture
def stranger(server):
    with Stranger(server) as stranger:
        stranger.listen()
        yield stranger


@pytest.fixture
def home(machine):
    """`home()` gives a connected machine named `home`, and a session of it."""

    def home(**settings):
        rig = machine("home", **settings)
        connected(rig)
        return rig, rig.session("Near")

    return home
