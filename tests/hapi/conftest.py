import secrets

import pytest

from chaos.cable import Cable
from chaos.hapi_hub import RealHub
from tests.hapi.space import Space
from tests.support import need

VARIABLES = ("HAPI_API_URL", "CLI_API_TOKEN", "HAPI_EXTRA_HEADERS_JSON", "HAPI_SESSION_ID", "HAPI_DISABLE_PEER_TOOLS")


@pytest.fixture(autouse=True)
def no_inherited_hub(monkeypatch):
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def hub(tmp_path_factory):
    need("hapi")
    with RealHub(tmp_path_factory.mktemp("hub")) as running:
        yield running


@pytest.fixture
def space(hub, monkeypatch):
    """A namespace of the hub for this test alone, whose token is in the environment."""
    with Space(hub, f"{hub.secret}:{secrets.token_hex(4)}") as space:
        monkeypatch.setenv("CLI_API_TOKEN", space.token)
        yield space


@pytest.fixture
def cable(hub):
    with Cable(hub.port) as cable:
        yield cable
