"""`demo --team`."""

import pytest

from tests.cli.support import running


@pytest.mark.parametrize("host", ["embedded", "dsh"])
def test_the_team_demo_takes_five_turns_at_most(host):
    with running("demo", "--team", *(["--embedded"] if host == "embedded" else [])) as demo:
        output = demo.stdout.read()
        assert demo.wait() == 0

    assert output.count("reads a message from Release") == 3
    assert "That took 5 turns" in output or "That took 4 turns" in output
