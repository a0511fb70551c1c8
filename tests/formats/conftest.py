from contextlib import ExitStack
from pathlib import Path

import pytest
from attrs import frozen

from chaos.hapi_hub import RealHub
from chaos.nats_server import NatsServer
from session_messaging.testing import DshRig, EmbeddedRig
from tests.formats import snapshot
from tests.formats.rows import home_rows, peer_rows
from tests.hapi.conftest import no_inherited_hub  # noqa: F401
from tests.hapi.space import Space
from tests.support import need


class UpgradingRig(DshRig):
    def start(self):
        """Also wait for the child, because the tests read columns that the old format does not have."""
        super().start()
        self.js("await ctx.get('sessionMessaging').settled()")


@frozen
class Restored:
    """A home that has not been started yet, and what runs around it."""

    rig: DshRig
    rows: dict
    peer: EmbeddedRig
    space: Space
    #: The ids of the sessions that the home knows, by title.
    ids: dict[str, str]


@pytest.fixture(params=sorted(Path(__file__).parent.glob("dsh-*")), ids=lambda folder: folder.name)
def home(request, tmp_path, monkeypatch, no_inherited_hub):  # noqa: F811
    """The NATS server is new and empty, so only the two stores can bring back the mail that was on its way."""
    need("nats-server", "hapi")
    root = tmp_path.resolve()
    with ExitStack() as running:
        server, hub = running.enter_context(NatsServer(root / "nats")), running.enter_context(RealHub(root / "hub"))
        hub.kill()
        snapshot.restore(request.param, root, server.url, hub)
        hub.start()
        monkeypatch.setenv("CLI_API_TOKEN", hub.secret)
        monkeypatch.setenv("XDG_CACHE_HOME", str(root / "cache"))
        space = running.enter_context(Space(hub, hub.secret))
        peer = running.enter_context(EmbeddedRig(root / "peer", peer_rows(server.url)))
        rows = home_rows(server.url, hub.url)
        rig = UpgradingRig(root / "home", rows, patches=snapshot.PATCHES)
        running.push(rig)
        yield Restored(rig, rows, peer, space, dict(rig.query("SELECT title, id FROM sessions")))
