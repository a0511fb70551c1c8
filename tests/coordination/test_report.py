from click.testing import CliRunner

from session_messaging.cli import main
from session_messaging.testing import Call, FakeClock
from tests.coordination.support import HOUR, ON, claim, report
from tests.support import refused


def run(home, *options):
    return CliRunner().invoke(main, ["report", "--home", str(home), *options])


def test_turns_are_set_against_catches_within_the_period(start_embedded):
    clock = FakeClock()
    clock.advance(-10 * 24 * HOUR)
    rig = start_embedded(ON, clock=clock)
    a, b = rig.session("甲"), rig.session("乙")
    claim(rig, a, "api")
    with refused("claimed"):
        claim(rig, b, "api")
    claim(rig, a, "api", release=True)
    rig.idle()

    clock.advance(10 * 24 * HOUR)
    rig.send(a, b, "read with the next", "context")
    rig.send(a, b, "starts a turn")
    rig.idle()
    rig.busy(a)
    rig.send(b, a, "joins a person's turn")
    rig.model.resume()
    rig.idle()

    nothing = {"caught": 0, "collisions": 0, "refutations": 0, "deadlocks": 0, "loops": 0}
    assert report(rig, "--days", "7").items() >= ({"days": 7, "turns": 1} | nothing).items()
    assert run(rig.home).output.startswith("In the last 30 days:\n\n")
    assert run(rig.home).output.endswith(
        "\n\nTurns spent          2  turns that a message or a notice started\n"
        "Problems caught      1\n"
        "  collisions         1  claims and file writes refused, because another session held the resource\n"
        "  refutations        0  statements that a peer checked and found false\n"
        "  deadlocks          0  cycles of sessions waiting for each other\n"
        "  loops              0  messages held for going past maxHops\n"
    )


def test_a_loop_is_counted(start_embedded):
    rig = start_embedded(ON | {"session-messaging": {"maxHops": 3}})
    a, b = rig.session("甲"), rig.session("乙")
    rig.model.script = lambda step: (
        step.relays and Call("session_send_message", session_id=step.relays[0][0], message="再说一遍")
    )
    rig.send(a, b, "你好")
    rig.idle()
    assert report(rig)["loops"] == 1


def test_it_says_why_there_is_nothing_to_report(start_embedded, tmp_path):
    rig = start_embedded()
    assert run(rig.home).output.endswith("No prompt has set off a turn in another session.\n")
    for result, advice in [
        (run(tmp_path / "nowhere"), "--home"),
        (run(rig.home, "--days", "0"), "1<=x<=365"),
    ]:
        assert result.exit_code != 0
        assert advice in result.output
