"""What a row with a mistake in its config does to the others."""

import pytest

from tests.support import refused

PLUGIN = """
from session_messaging import Refusal, hookimpl

class Policy:
    @hookimpl
    def admit_message(self):
        raise Refusal("never", "Not today.")

class Gate:
    def __init__(self, context, config):
        context.register(Policy())
"""


@pytest.fixture
def gate(tmp_path, monkeypatch):
    """Install a plugin whose class does not show that it has a policy."""
    package = tmp_path / "site" / "gate-1.0.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: gate\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text("[session_messaging]\ngate = gate:Gate\n")
    (package.parent / "gate.py").write_text(PLUGIN)
    monkeypatch.syspath_prepend(package.parent)
    monkeypatch.setenv("PYTHONPATH", str(package.parent), prepend=":")


def test_a_typo_in_a_row_that_registers_a_policy_lets_nothing_pass(gate, start):
    rig = start({"gate": {"typo": 1}})
    sender, recipient = rig.session("A"), rig.session("B")
    with refused("invalid_config", '"gate"', '"typo"'):
        rig.send(sender, recipient, "hi")

    rig.configure({"gate": {}})
    with refused("never"):
        rig.send(sender, recipient, "hi")


def test_typos_in_our_optional_rows_leave_messaging_working(start):
    rig = start({row: {"typo": 1} for row in ("handoff", "team", "tasks", "coordination", "nats", "hapi")})
    assert rig.send(rig.session("A"), rig.session("B"), "hi")["outcome"] == "started"
